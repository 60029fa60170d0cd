"""Results as a Markdown table by task."""

import math
from collections.abc import Sequence
from typing import Any

from recordings import TASKS


def wilson(wins: int, episodes: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a success rate."""
    centre = wins + z * z / 2
    spread = z * math.sqrt(wins * (episodes - wins) / episodes + z * z / 4)
    return max(0.0, (centre - spread) / (episodes + z * z)), (centre + spread) / (episodes + z * z)


def cell(results: Sequence[dict[str, Any]]) -> str:
    if not results:
        return ""
    wins = sum(result["status"] == "success" for result in results)
    low, high = wilson(wins, len(results))
    return f"{wins}/{len(results)} ({100 * low:.0f} to {100 * high:.0f}%)"


def table(results: Sequence[dict[str, Any]], sources: Sequence[str]) -> str:
    groups = {task: [it for it in results if it["task"] == task] for task in TASKS} | {"All": list(results)}
    rows = [["Task", *sources], ["---"] * (1 + len(sources))]
    for name, group in groups.items():
        if group:
            rows.append([name, *(cell([it for it in group if it["source"] == source]) for source in sources)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
