"""`gamma corpus`, on the bundled recordings with the oracle's subgoals."""

import json
import os
import re
import shutil
import subprocess

import pytest

from rig.chat import chat_server
from rig.corpus import corpus, records_in, served_by, with_reference
from rig.episodes import ROOT, assert_refused, gamma, recording, write_bag
from rig.graph import wait_for
from rig.records import ORACLE, write_reference

NAMES = ["button_unmask", "pick_and_place"]


@pytest.fixture(scope="module")
def bags(recorded, tmp_path_factory):
    """gamma's own records. No test may change them."""
    folder = tmp_path_factory.mktemp("bags")
    for name in NAMES:
        with_reference(recorded(name), folder / name, name)
    return folder


@pytest.fixture(scope="module")
def built(bags, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "writer"
    assert corpus("build", bags, "--out", out, "--val", 0)["episodes"] == 2
    return out


def answers(folder, name=""):
    return [it["messages"][-1]["content"] for it in records_in(folder, name)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_line_goes_to_the_window_that_shows_it_and_the_others_get_none(built, tmp_path):
    ticks = recording("pick_and_place").replay(tmp_path / "bag")
    written = answers(built, "pick_and_place")
    assert written == ["\n".join(tick["wrote"]) or "NONE" for tick in ticks[: len(written)]]
    assert sum(it.count("completed: ") for it in written) >= 4 < written.count("NONE")


def test_a_record_is_what_a_served_writer_is_asked(built, bags):
    records = records_in(built, "button_unmask")
    script = iter(answers(built, "button_unmask"))
    with chat_server(lambda _: next(script)) as (url, heard):
        scores = corpus("score", bags / "button_unmask", "--writer", "openai", *served_by(url), "--unconstrained")
    assert {scores[it]["share"] for it in ("exact_match", "recall", "precision", "known_points")} == {1}
    for record, asked in zip(records, heard, strict=True):
        system, user, _ = record["messages"]
        images = iter(record["images"])
        parts = [
            it if "text" in it else {"type": "image_url", "image_url": {"url": next(images)}} for it in user["content"]
        ]
        assert asked.body["messages"] == [system, {"role": "user", "content": parts}]


def test_scores_fall_with_what_is_missed_and_invented(built, bags):
    wanted, invented = answers(built, "button_unmask"), "observed: a red cube appeared at <3, 3>"
    script = iter([wanted[0], invented] + ["NONE"] * len(wanted))
    with chat_server(lambda asked: next(script) if "image_url" in asked.parts else "put it down") as (url, _):
        scores = corpus("score", bags / "button_unmask", "--writer", "openai", "--reasoner", "openai", *served_by(url))
    lines = sum(len(it.splitlines()) for it in wanted if it != "NONE")
    counts = {name: (it["hits"], it["of"]) for name, it in scores.items() if isinstance(it, dict)}
    assert (counts["recall"], counts["precision"]) == ((1, lines), (1, 2))
    assert counts["known_points"] == (wanted[0].count("<"), wanted[0].count("<") + 1)
    assert counts["exact_match"] == (1 + wanted[2:].count("NONE"), len(wanted))
    assert counts["reasoner_accuracy"] == (0, len(wanted))
    assert corpus("score", bags)["reasoner_accuracy"]["share"] > 0.95


def test_a_completion_that_the_reference_denies_is_no_target(bags, built, tmp_path):
    bag = shutil.copytree(bags / "pick_and_place", tmp_path / "bag")
    lines = (bag / "reference.jsonl").read_text().splitlines()
    (bag / "reference.jsonl").write_text(f"{lines[0]}\n{lines[-1]}\n")
    assert corpus("build", bag, "--out", tmp_path / "out")["disagreements"] >= 4
    assert not any("completed: p" in it and "cube" in it for it in answers(tmp_path / "out"))


def test_a_point_that_the_prompt_does_not_show_is_demoted(bags, tmp_path):
    pack = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack")
    (pack / "prompts/writer_user.jinja").write_text("{% for frame in frames %}{{ frame.image }}{% endfor %}")
    summary = corpus("build", bags, "--out", tmp_path / "out", pack=pack)
    assert summary["unknown_points"] == summary["points"] > summary["unknowable"] > 4
    assert not any("<" in it for it in answers(tmp_path / "out"))


def test_a_rollout_has_the_predicted_bank_and_the_references_subgoals_at_its_points(bags, tmp_path):
    lie = "observed: a blue cube appeared at <3, 3>"
    with chat_server(lambda _: lie) as (url, _):
        flags = ["--writer", "openai", *served_by(url), "--without", "reject"]
        corpus("rollout", bags / "button_unmask", "--out", tmp_path / "lied", *flags)
    assert all(lie in str(it["messages"][1]) for it in records_in(tmp_path / "lied"))

    corpus("rollout", bags / "pick_and_place", "--out", tmp_path / "out")
    records, point = records_in(tmp_path / "out"), r"<\d+, \d+>"
    said = dict.fromkeys(
        re.sub(point, "", it) + str(str(record).count("completed: "))
        for it, record in zip(answers(tmp_path / "out"), records, strict=True)
    )
    assert list(said)[:5] == [
        re.sub(point, "", text) + str(at) for at, (_, text) in enumerate(ORACLE["pick_and_place"])
    ]
    for _, user, answer in (it["messages"] for it in records):
        assert set(re.findall(point, answer["content"])) <= set(re.findall(point, user["content"][0]["text"]))


def test_the_audit_finds_invented_points_and_an_episode_in_both_splits(built, tmp_path):
    assert corpus("check", built, pack=None)["known_points"] == 1
    copy = shutil.copytree(built, tmp_path / "copy")
    shutil.copytree(copy / "train", copy / "val")
    doubled = gamma("corpus", "check", copy)
    assert (doubled.returncode, "are of the same bag" in doubled.stderr) == (1, True)

    shutil.rmtree(copy / "val")
    [file] = copy.glob("train/button_unmask*")
    record = records_in(copy, "button_unmask")[0]
    record["messages"][-1]["content"] = "initial scene: " + "red cube at <3, 3>, " * 9
    file.write_text(json.dumps(record), encoding="utf-8-sig")
    invented = gamma("corpus", "check", copy)
    assert (invented.returncode, f"{file}:1: its prompt lacks" in invented.stderr) == (1, True)
    file.write_text(json.dumps(record)[:-9])
    assert_refused(gamma("corpus", "check", copy), file.name, "line 1 is no record")
    assert_refused(gamma("corpus", "check", tmp_path), "has no episode")


def test_a_killed_build_leaves_whole_files_and_a_job_array_finishes_it(bags, built, tmp_path):
    out = tmp_path / "out"
    command = ["gamma", "corpus", "build", bags, "--pack", "robomme", "--out", out, "--val", "0", "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: any(out.glob("train/*")) and any(out.glob(".unfinished/*")), "the second episode")
        process.kill()
    assert contents(out / "train").items() <= contents(built / "train").items()
    done = [corpus("build", bags, "--out", out, "--val", 0, "--shard", f"{job}/2") for job in range(2)]
    assert (done[0]["passed_over"], done[0]["episodes"]) == (1, 0)
    assert contents(out) == contents(built)


def test_an_episode_keeps_its_split_under_another_name_and_a_new_reference(bags, tmp_path):
    bag, out = shutil.copytree(bags / "button_unmask", tmp_path / "first"), tmp_path / "out"
    twin = shutil.copytree(bag, tmp_path / "twin")
    assert corpus("build", bag, twin, "--out", out, "--val", 100)["passed_over"] == 1
    os.utime(bag / "reference.jsonl")
    assert corpus("build", bag, "--out", out, "--val", 0)["episodes"] == 1
    assert [it.parent.name for it in out.glob("*/*.jsonl")] == ["val"]
    assert corpus("score", bags, "--held-out", out)["episodes"] == 1


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_reference_as_people_save_it_gives_a_plain_bag_its_instruction(tmp_path, encoding, newline):
    episode = recording("demo")
    episode = episode.with_records(it for it in episode.records if it.stamp < episode.records[0].stamp + 10**10)
    bag = write_bag(tmp_path / "plain", episode.records)
    head = {"time": 0, "subgoal": None, "instruction": episode.instruction, "execution_start": episode.execution_start}
    text = json.dumps(head) + "\n" + write_reference(tmp_path / "reference", "demo").read_text().upper()
    text = text.replace('"TIME"', '"time"').replace('"SUBGOAL"', '"subgoal"')
    (bag / "reference.jsonl").write_text(text, encoding=encoding, newline=newline)
    assert corpus("build", bag, "--out", tmp_path / "out")["skipped_sentences"] == 0
    assert any("execution phase begins" in it for it in answers(tmp_path / "out"))


def test_what_cannot_be_used_is_named_skipped_and_counted(bags, tmp_path):
    folder = shutil.copytree(bags, tmp_path / "bags")
    (folder / "button_unmask/reference.jsonl").unlink()
    reference = folder / "pick_and_place/reference.jsonl"
    reference.write_text(reference.read_text().replace("press the button", "juggle the button"))
    (tmp_path / "noise.mcap").write_bytes(b"noise")
    plain = write_bag(folder / "plain", recording("button_unmask").records[:50])
    write_reference(plain / "reference.jsonl", "button_unmask")
    run = gamma("corpus", "rollout", folder, tmp_path / "noise.mcap", "--pack", "robomme", "--out", tmp_path / "out")
    summary = json.loads(run.stdout)
    assert (summary["episodes"], summary["skipped_bags"], summary["skipped_sentences"]) == (1, 3, 1)
    for cause in ["button_unmask is skipped: it has no reference", "juggle the button", "noise.mcap", "--instruction"]:
        assert cause in run.stderr
    assert not any("button" in it for it in answers(tmp_path / "out"))
    assert_refused(gamma("corpus", "build", plain, "--pack", "robomme", "--out", tmp_path / "none"), "no bag could")


def test_records_of_other_conditions_are_not_mixed_in(bags, built, tmp_path):
    assert_refused(gamma("corpus", "rollout", bags, "--pack", "robomme", "--out", built), "writer, not reasoner")
    (tmp_path / "file").touch()
    assert_refused(gamma("corpus", "build", bags, "--pack", "robomme", "--out", tmp_path / "file"), "cannot write to")


def test_the_plan_follows_a_swap_from_printed_lines_and_names_a_wrong_label(tmp_path):
    instruction = "watch the video carefully, then pick up the same cube that was previously picked up again, finally "
    instruction += "press the button to stop"
    bank = [
        "initial scene: red cube at <90, 80>, red cube at <90, 160>, red cube at <99, 160>",
        "demo showed: pick up the cube at <90, 80>",
        "observed: the red cube moved from <90, 80> to <90, 160>",
        "observed: the red cube moved from <90, 160> to <90, 80>",
    ]
    subgoals = [f"pick up the correct cube at <90, {col}> for the first time" for col in (160, 80)]
    file = tmp_path / "banks.jsonl"
    file.write_text(
        "\n\n".join(json.dumps({"instruction": instruction, "bank": bank, "subgoal": it}) for it in subgoals)
    )
    run = gamma("corpus", "plan", file, "--pack", "robomme")
    assert json.loads(run.stdout) == {"banks": 2, "agreed": 1}
    assert f'banks.jsonl:3: the plan says "{subgoals[0]}"' in run.stderr

    prose = json.dumps({"instruction": instruction, "bank": ["Hello"], "subgoal": ""})
    for text, cause in [("", "has no bank"), ("{}", ":1 is no labelled bank"), (prose, "none of a writer's lines")]:
        file.write_text(text)
        assert_refused(gamma("corpus", "plan", file, "--pack", "robomme"), cause)
