"""The labels, as lerobot has read them, against the simulator's truth."""

from collections import Counter
from itertools import pairwise
from typing import Any

TOLERANCE_SECONDS = 1.0


def ends_of(changes: list[dict[str, Any]]) -> list[tuple[str, float]]:
    """Each subtask's verb, and when it gives way to the next. An empty one is no subtask."""
    return [(it["words"].split()[0], after["time"]) for it, after in pairwise(changes) if it["words"]]


def tally(boundaries: list[dict[str, Any]], ends: list[tuple[str, float]]) -> Counter[str]:
    """A boundary that is due and not labelled counts against the labels, and so does a label where none is."""
    unmatched, counts = list(ends), Counter[str]()
    for boundary in boundaries:
        near = (end for end in unmatched if abs(end[1] - boundary["time"]) <= TOLERANCE_SECONDS)
        if match := next((end for end in near if end[0] == boundary["verb"]), None):
            unmatched.remove(match)
            counts["within"] += 1
        elif boundary["is_due"]:
            counts["missed"] += 1
    counts["spurious"] = len(unmatched)
    return counts


def score(truths: list[dict[str, Any]], read: list[dict[str, Any]], outcomes: list[str]) -> dict[str, float]:
    counts, verdicts = Counter[str](), Counter[str]()
    for truth, episode, outcome in zip(truths, read, outcomes, strict=True):
        counts += tally(truth["boundaries"], ends_of(episode["changes"]))
        verdicts["successes" if truth["succeeded"] else "failures"] += 1
        verdicts["false_successes"] += episode["succeeded"] and not truth["succeeded"]
        verdicts["false_failures"] += outcome == "failure" and truth["succeeded"]
        verdicts["unsure_successes"] += outcome == "unsure" and truth["succeeded"]
        verdicts["unsure_failures"] += outcome == "unsure" and not truth["succeeded"]
    figures = {f"{name}_boundaries": counts[name] for name in ("within", "missed", "spurious")}
    return {"boundaries_within_a_second": counts["within"] / max(counts.total(), 1), **figures, **verdicts}
