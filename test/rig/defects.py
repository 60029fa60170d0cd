"""Runs with one defect planted in each, whose kind and tick are known from how it was planted.

An agent's answer is changed, and the run is judged again with the harness's guards off, so the record is consistent.
For the policy, the camera and the robot's state are changed. The reference is always the oracle's own.
"""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from .episodes import JOINTS, SECOND, Record, header, recording
from .records import ORACLE, TICK_SECONDS, Run, audit, record, write_reference

COMPLETED = 2


class Planted(NamedTuple):
    kind: str
    tick: int
    bag: Path
    reference: Path


class Bed:
    """One recording, and one of its steps after the first."""

    def __init__(self, name: str, clean: Path, folder: Path, rng: random.Random) -> None:
        self.name, self.run, self.folder, self.rng = name, Run.read(clean), folder, rng
        self.step = rng.randrange(1, len(ORACLE[name]))
        self.claims = [it for it in self.run.on("claims") if it.tick.phase]
        decisions = [it for it in self.run.on("decision") if it.tick.phase]
        # The first tick of each step, in the clean run.
        self.begins = {it.subgoal[0].plan_step: it.tick.number for it in reversed(decisions) if it.subgoal}

    def take_completion(self) -> Any:
        """The claim that brings the step."""
        claims = self.claims[self.begins[self.step]].claims
        return claims.pop([it.event[0].kind for it in claims].index(COMPLETED))

    def judged(self, kind: str, tick: int, agent: str, without: str) -> Planted:
        edited, bag = self.run.write(self.folder / "edited"), self.folder / "planted"
        audit(edited, f"--{agent}", "recorded", "--without", without, "--out", bag)
        return Planted(kind, tick, bag, write_reference(self.folder / "reference.jsonl", self.name))

    def propose(self, step: int, change: Callable[[Any], None]) -> None:
        for subgoal in (it for proposal in self.run.on("proposal") for it in proposal.subgoal):
            if subgoal.plan_step == step:
                change(subgoal)

    def failed(self, tick: int, records: list[Record], steps: int) -> Planted:
        bag = record(recording(self.name).with_records(records), self.folder / "unmarked")
        marked = Run.read(bag).marked(succeeded=False).write(self.folder / "planted")
        return Planted("policy", tick, marked, write_reference(self.folder / "reference.jsonl", self.name, steps))

    def stamp_of(self, tick: float) -> int:
        episode = recording(self.name)
        return episode.records[0].stamp + round((episode.execution_start + tick * TICK_SECONDS) * SECOND)


def forgotten_completion(bed: Bed) -> Planted:
    bed.take_completion()
    return bed.judged("memory", bed.begins[bed.step], "writer", "raise")


def wrong_words(bed: Bed) -> Planted:
    """The reasoner names the step after the due one or, at the plan's end, the first."""
    proposed = (it for proposal in bed.run.on("proposal") for it in proposal.subgoal)
    other = next(it for it in proposed if it.plan_step == (bed.step + 1) % len(ORACLE[bed.name]))

    def change(subgoal: Any) -> None:
        subgoal.step, subgoal.text = other.step, other.text

    bed.propose(bed.step, change)
    return bed.judged("memory", bed.begins[bed.step], "reasoner", "defer,correct,reject")


def wrong_point(bed: Bed) -> Planted:
    step = bed.rng.choice([step for step, (_, text) in enumerate(ORACLE[bed.name]) if "<" in text])
    rows, cols = (bed.rng.choice([-1, 1]) * bed.rng.randint(16, 30) for _ in range(2))

    def change(subgoal: Any) -> None:
        for point in (it.point for argument in subgoal.step[0].arguments for it in argument.object):
            before = f"<{point.row}, {point.col}>"
            point.row, point.col = point.row + rows, point.col + cols
            subgoal.text = subgoal.text.replace(before, f"<{point.row}, {point.col}>")

    bed.propose(step, change)
    return bed.judged("grounding", bed.begins[step], "reasoner", "correct")


def early_completion(bed: Bed) -> Planted:
    bed.step = bed.rng.choice([it for it in range(1, len(ORACLE[bed.name])) if bed.begins[it] - bed.begins[it - 1] > 4])
    tick = bed.begins[bed.step] - bed.rng.randint(3, 4)
    bed.claims[tick].claims.append(bed.take_completion())
    return bed.judged("timing", tick, "writer", "defer")


def late_completion(bed: Bed) -> Planted:
    tick = min(bed.begins[bed.step] + bed.rng.randint(3, 4), len(bed.claims) - 1)
    bed.claims[tick].claims.append(bed.take_completion())
    return bed.judged("timing", bed.begins[bed.step], "writer", "raise")


def frozen_arm(bed: Bed) -> Planted:
    """From the step's start, every input repeats its last message for ten seconds."""
    tick = max(bed.begins[bed.step], ORACLE[bed.name][bed.step][0])
    end = bed.stamp_of(tick)
    records = [it for it in recording(bed.name).records if it.stamp <= end]
    for topic, message in {it.topic: it.message for it in records}.items():
        stamps = range(end + SECOND // 20, end + 10 * SECOND, SECOND // 20)
        records += [Record(stamp, topic, replace(message, header=header(stamp))) for stamp in stamps]
    return bed.failed(tick, records, steps=bed.step + 1)


def missed_grasp(bed: Bed) -> Planted:
    """Where the fingers first closed on the object, they close on nothing."""
    step = next(step for step, (_, text) in enumerate(ORACLE[bed.name]) if text.startswith("pick"))
    begin, end = bed.stamp_of(ORACLE[bed.name][step][0] + 2), bed.stamp_of(bed.begins[step + 1])
    records, closed_at = [it for it in recording(bed.name).records if it.stamp <= end], 0
    for stamp, _, state in (it for it in records if it.topic == JOINTS and it.stamp > begin):
        fingers = ["finger" in name for name in state.name]
        closed_at = closed_at or stamp * bool(state.position[fingers].max() < 0.035)
        if closed_at:
            state.position = state.position * [not it for it in fingers]
    tick = -((bed.stamp_of(0) - closed_at) // round(TICK_SECONDS * SECOND))
    return bed.failed(tick, records, steps=step + 1)


PLANTERS = {
    "memory": [forgotten_completion, wrong_words],
    "grounding": [wrong_point],
    "timing": [early_completion, late_completion],
    "policy": [frozen_arm, missed_grasp],
}


def is_found(planted: Planted) -> tuple[bool, list[dict[str, Any]]]:
    """By the audit's first defect alone."""
    found = audit(planted.bag, "--reference", planted.reference)
    assert found["divergence"] is None
    defects = found["defects"]
    return any(it["kind"] == planted.kind and abs(it["tick"] - planted.tick) <= 1 for it in defects[:1]), defects
