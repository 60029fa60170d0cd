"""Whether a replay's subgoals follow the oracle's."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from recordings import HIT_RADIUS_PX, TICK, points_of, words_of

# The oracle makes a free choice that the recording then obeys, so only a closed loop can judge these.
FREE_CHOICE = {"BinFill", "PickHighlight"}


class Span(NamedTuple):
    tick: int
    words: str
    points: list[tuple[int, int]]


def spans(stream: Iterable[tuple[int, str]]) -> list[Span]:
    found: list[Span] = []
    for tick, sentence in stream:
        if found and found[-1].words == words_of(sentence):
            found[-1] = found[-1]._replace(points=found[-1].points or points_of(sentence))
        elif sentence.lower() != "all tasks completed":
            found.append(Span(tick, words_of(sentence), points_of(sentence)))
    return found


def follows(episode: dict[str, Any], ticks: Sequence[dict[str, Any]]) -> bool:
    """The oracle's sentences in order, each begun within a tick of the oracle's and citing its objects."""
    start, subgoals = episode["execution_start"], episode["subgoals"]
    first = max(index for index, subgoal in enumerate(subgoals) if subgoal["step"] <= start)
    theirs = spans((max(0, math.ceil((it["step"] - start) / TICK)), it["text"]) for it in subgoals[first:])
    ours = spans((it["tick"], it["subgoal"] or "") for it in ticks if it["phase"] == "execution")
    return len(ours) == len(theirs) and all(
        our.words == their.words
        and abs(our.tick - their.tick) <= 1
        and len(our.points) >= len(their.points)
        and all(math.dist(*pair) <= HIT_RADIUS_PX for pair in zip(our.points, their.points, strict=False))
        for our, their in zip(ours, theirs, strict=True)
    )
