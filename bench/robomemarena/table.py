"""Task and stage success by category, under both scorings."""

from statistics import mean
from typing import Any

from robomemarena.job import Setting
from robomemarena.tasks import TASKS, TOP

Results = dict[Setting, dict[str, Any]]


def _means(results: list[dict[str, Any]]) -> dict[str, Any]:
    scores = {
        scoring: {key: round(mean(it[scoring][key] for it in results), 4) for key in ("task", "stage")}
        for scoring in ("strict", "own")
    }
    return {"episodes": len(results), **scores}


def summary(results: Results) -> dict[str, Any]:
    """An episode whose object was moved counts under `moved` alone. The benchmark's own score is blind to the move."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for setting, result in sorted(results.items()):
        names = ["all", TASKS[setting.task].category, f"task {setting.task}"] if setting.occupied == TOP else ["moved"]
        for name in names:
            groups.setdefault(name, []).append(result)
    return {name: _means(it) for name, it in groups.items()}


def best_of(summaries: dict[str, dict[str, Any]], methods: tuple[str, ...]) -> float | None:
    """The strict share of wins, if each task may have the best of these methods. None if none of them has run."""
    rows = [summaries[it] for it in methods if it in summaries]
    if not rows:
        return None
    tasks = [name for name in rows[0] if name.startswith("task")]
    return round(float(mean(max(row[task]["strict"]["task"] for row in rows) for task in tasks)), 4)


def as_text(summaries: dict[str, dict[str, Any]]) -> str:
    lines = [f"{'':30}episodes  strict task, stage  own task, stage"]
    for method, groups in summaries.items():
        for name in sorted((it for it in groups if not it.startswith("task")), key=lambda it: (it == "moved", it)):
            shares = [f"{groups[name][it][key]:9.1%}" for it in ("strict", "own") for key in ("task", "stage")]
            lines.append(f"{method:16}{name:14}{groups[name]['episodes']:8}  {''.join(shares)}")
    return "\n".join(lines)
