"""Whether a line of the bank is true, by the simulator's masks and the oracle's subgoals alone."""

import math
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from labels import things_in
from recordings import HIT_RADIUS_PX, STRIDE, TICK, Recording, points_of, words_of

Point = tuple[float, float]
PLACE = r"<(\d+), (\d+)>"
# How long after it happened a line may still be written.
RECENT = 6 * TICK
# A demonstrated line of ours, and what the oracle then says.
AS_THE_ORACLE = {
    r"go (\w+) around the stick (\w+)": r"move to the nearest \1 target by circling around the stick \2",
    r"come to the box from the (\w+)": r"insert the peg from the \1 side",
    r"(take|stop at) the peg.*": "pick up the peg",
    r"carry the cube through the air": "pick up the cube",
    r"drop the cube on the table": "drop the cube",
}


class Truth:
    def __init__(self, recording: Recording) -> None:
        self._episode = recording.description
        # For each class and thing, the step and the centre of each sighting.
        self._seen: dict[str, dict[str, list[tuple[int, Point]]]] = defaultdict(lambda: defaultdict(list))
        for index, step in enumerate(recording.state["frame_steps"]):
            for thing in things_in(recording, index):
                row, col = np.argwhere(thing.mask).mean(axis=0)
                for name in thing.classes:
                    self._seen[name][thing.name].append((step, (row, col)))

    def holds(self, line: str, step: int) -> bool:
        kind, _, said = line.partition(": ")
        if kind == "completed":
            return self._is_completed(said, step)
        if kind == "demo showed":
            return self._was_shown(said, step)
        if kind != "observed":
            return all(
                self._at(name, (int(r), int(c)), 0, step) for name, r, c in re.findall(rf"(\w[\w ]*) at {PLACE}", said)
            )
        points = [(int(row), int(col)) for row, col in re.findall(PLACE, said)]
        if match := re.fullmatch(rf"the (.+) at {PLACE} was placed over the (.+)", said):
            return bool(self._at(match[1], points[0], step - RECENT, step) and self._at(match[4], points[0], 0, step))
        if match := re.match(r"the (.+?)( hiding the .+)? moved from", said):
            return bool(self._at(match[1], points[0], 0, step) & self._at(match[1], points[1], step - RECENT, step))
        if match := re.match(r"a (.+) appeared at", said):
            there = self._at(match[1], points[0], step - RECENT, step)
            return any(self._came(match[1], thing, points[0], step) for thing in there)
        name = said.removeprefix("the ").partition(" at <")[0]
        return bool(self._at(name, points[0], 0, step) - self._at(name, points[0], step, step))

    def _at(self, name: str, point: Point, first: int, last: int) -> set[str]:
        """The things of a class that were seen at a point between two steps."""
        return {
            thing
            for thing, sightings in self._seen[name].items()
            if any(first <= step <= last and math.dist(centre, point) <= HIT_RADIUS_PX for step, centre in sightings)
        }

    def _came(self, name: str, thing: str, point: Point, last: int) -> bool:
        """Whether it was lately missing from that point."""
        frames = range(max(0, last - RECENT), last, STRIDE)
        return any(thing not in self._at(name, point, step, step + STRIDE - 1) for step in frames)

    def _is_completed(self, sentence: str, step: int) -> bool:
        # The oracle's sentence is a step behind its progress.
        subgoals = [it for it in self._episode["subgoals"] if it["step"] <= step + 1]
        words = words_of(sentence)
        is_over = self._episode["status"] == "success" and self._episode["subgoals"][-1] == subgoals[-1]
        is_last_frame = step + TICK > max(
            at for things in self._seen.values() for it in things.values() for at, _ in it
        )
        # The labels make one of two equal strokes in a row, but a disc lights between them.
        lights = [[at for at, _ in sightings] for sightings in self._seen["light"].values()]
        onsets = [now for it in lights for before, now in pairwise([-TICK, *it]) if now - before > TICK // 2]
        has_lit = any(max(step - TICK, subgoals[-1]["step"] + STRIDE) < onset <= step for onset in onsets)
        if words_of(subgoals[-1]["text"]) == words and not (has_lit or (is_over and is_last_frame)):
            return False
        return any(words_of(it["text"]) == words and self._cites(sentence, it["text"]) for it in subgoals[-4:])

    def _was_shown(self, sentence: str, step: int) -> bool:
        words = words_of(sentence)
        if words == "touch the disc":
            return bool(self._at("light", points_of(sentence)[0], step - RECENT, step))
        for ours, theirs in AS_THE_ORACLE.items():
            words = re.sub(f"^{ours}$", theirs, words)
        subgoals = self._episode["subgoals"]
        ends = [*(it["step"] for it in subgoals[1:]), math.inf]
        lately = [it["text"] for it, end in zip(subgoals, ends, strict=True) if it["step"] <= step < end + 2 * RECENT]
        said = [text for text in lately if words_of(text).lower().startswith(words)]
        if words.startswith("move to the nearest"):
            return bool(said and self._at("post", points_of(sentence)[0], 0, step))
        return any(self._cites(sentence, text) for text in said)

    @staticmethod
    def _cites(ours: str, theirs: str) -> bool:
        pairs = zip(points_of(ours), points_of(theirs), strict=False)
        return all(math.dist(*pair) <= HIT_RADIUS_PX for pair in pairs)
