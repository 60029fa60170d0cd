"""The learned policy of the simulated table."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from learned.features import TARGETS, decode, encode, features_of
from learned.lessons import lessons_of
from learned.lockstep import Help, is_won
from learned.network import OUTPUTS, Network
from learned.policy import CHECKPOINTS, LearnedPolicy
from learned.sight import BLANK_PICTURES
from learned.train import first_weights, fit
from rig.episodes import ROOT
from tabletop.panda import HOME


def request(subgoal, finger=0.04):
    return BLANK_PICTURES | {"observation/state": np.append(HOME, finger), "prompt": "", "grounded_subgoal": subgoal}


@pytest.mark.parametrize(
    ("subgoal", "target"),
    [
        ("pick up the red cube at <120, 90>", "cube"),
        ("lift the cup at <120, 90> that hides the red cube", "cup"),
        ("put it on the plate at <120, 90>", "plate"),
        ("put the red cube in the tray at <120, 90>", "tray"),
        ("put the red cube back at <120, 90>", "table"),
    ],
)
def test_the_packs_and_the_librarys_sentences_are_read(subgoal, target):
    flags = features_of(request(subgoal)).state[-len(TARGETS) :]
    assert [name for name, flag in zip(TARGETS, flags, strict=True) if flag] == [target]


@pytest.mark.parametrize(("finger", "gripper"), [(0.04, 1.0), (0.018, -1.0)])
def test_with_no_point_the_arm_and_its_fingers_stay(finger, gripper):
    chunk = LearnedPolicy(CHECKPOINTS["trained"], 0).infer(request("all tasks completed", finger))
    assert (chunk == [*HOME, gripper]).all()


def test_a_chunk_survives_its_encoding():
    chunk = np.column_stack([HOME + np.random.default_rng(0).normal(0, 0.3, (20, 7)), np.ones(20)])
    assert decode(encode(chunk, HOME), HOME) == pytest.approx(chunk, abs=1e-5)


def test_it_wins_each_task_by_its_pictures():
    assert [is_won(seed, CHECKPOINTS["trained"]) for seed in range(3)] == [True] * 3
    assert not is_won(2, CHECKPOINTS["trained"], Help.BLANK_PICTURES)


def test_training_learns_and_numpy_runs_what_torch_has_learnt():
    torch.manual_seed(0)
    weights, lessons = first_weights(), [part[:4] for part in lessons_of(0, None)]
    tensors = [torch.from_numpy(part).to(weights["head.bias"].device) for part in lessons]

    def sampled(library, weights, inputs):
        network = Network(weights, library)
        return network.sample(network.context(*inputs[:3]), inputs[3] * 0)

    def error():
        return float((sampled(torch, weights, tensors) - tensors[3]).abs().mean().detach())

    before = error()
    fit(weights, tensors, steps=40, batch_size=4)
    assert error() < before / 2
    chunks = sampled(np, {name: it.detach().cpu().numpy() for name, it in weights.items()}, lessons)
    assert chunks.shape == (4, OUTPUTS)
    assert chunks == pytest.approx(sampled(torch, weights, tensors).detach().cpu().numpy(), abs=1e-3)


@pytest.mark.parametrize("row", ["oracle", "gamma"])
def test_a_policy_that_fails_is_named_and_scores_nothing(tmp_path, row):
    with np.load(CHECKPOINTS["trained"]) as weights:
        np.savez(tmp_path / "diverged.npz", **{name: values * np.nan for name, values in weights.items()})
    flags = ["--checkpoint", tmp_path / "diverged.npz", "--rows", row, "--pack", ROOT / "config/packs/tabletop"]
    command = [sys.executable, "-m", "learned.benchmark", *flags, "--seed", "0", "--episodes", "1", "--lanes", "1"]
    paths = {"PYTHONPATH": f"{ROOT / 'bench'}:{ROOT / 'test'}:{os.environ['PYTHONPATH']}"}
    run = subprocess.run(command, env=os.environ | paths, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert "nothing is scored: seed 0" in run.stderr
    assert "the policy's actions are not finite" in run.stderr
