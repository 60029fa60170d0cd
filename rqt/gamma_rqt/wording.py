"""An overview's parts, as rows and lines that a person reads."""

from typing import Any

from gamma_ros.msg import Entry, Episode, PlanStep, Tick, Verdict

from .text import AMBER, BLUE, GREEN, GREY, RED, Row

OUTCOMES = {
    Episode.OUTCOME_RUNNING: ("Running", BLUE),
    Episode.OUTCOME_COMPLETED: ("Completed", GREEN),
    Episode.OUTCOME_CANCELED: ("Canceled", GREY),
    Episode.OUTCOME_FAILED: ("Failed", RED),
    Episode.OUTCOME_REFUSED: ("Refused", RED),
}
PROGRESS = {
    PlanStep.PROGRESS_DONE: ("done", GREEN),
    PlanStep.PROGRESS_CURRENT: ("now", BLUE),
    PlanStep.PROGRESS_LATER: ("later", ""),
}
KINDS = {
    Verdict.KIND_ADMIT: ("admit", GREEN),
    Verdict.KIND_DEFER: ("defer", AMBER),
    Verdict.KIND_CORRECT: ("correct", BLUE),
    Verdict.KIND_REJECT: ("reject", RED),
}


def is_running(episode: Any) -> bool:
    return bool(episode.id) and episode.outcome == Episode.OUTCOME_RUNNING


def status(overview: Any) -> Row:
    episode, directive = overview.episode, overview.directive
    if not episode.id:
        return Row("No episode has run yet.", GREY)
    outcome, ground = OUTCOMES[episode.outcome]
    heading = f"{outcome}: {episode.request or episode.instruction}  ({episode.id})"
    if episode.request:
        heading += f"\nA model's plan: {episode.instruction}"
    if not is_running(episode):
        return Row(f"{heading}\n{episode.reason}", ground)
    if directive.subgoal:
        return Row(f"{heading}\nSubgoal: {directive.subgoal[0].text}", ground)
    return Row(f"{heading}\nHolding: {directive.hold}", AMBER)


def arm(executor: Any) -> Row:
    """`executor` is its status, or None."""
    if executor is None:
        return Row("No executor is found, so gamma moves no arm.")
    doing = f"holds: {executor.hold}" if executor.hold else f"acts on: {executor.prompt or 'going home'}"
    return Row(f"{'Dry run. ' * executor.is_dry_run}The arm {doing}", RED if executor.is_latched else "")


def plan(overview: Any) -> list[Row]:
    rows = []
    for number, step in enumerate(overview.plan, 1):
        progress, ground = PROGRESS[step.progress]
        if step.progress == PlanStep.PROGRESS_CURRENT and not is_running(overview.episode):
            progress, ground = "not done", AMBER
        rows.append(
            Row(f"{number}. {progress}: {step.text}" + (f"\n• {step.awaiting}" if step.awaiting else ""), ground)
        )
    return rows


def bank(overview: Any) -> list[Row]:
    """A line that rests on a model's word stands out."""
    return [
        Row(f"{line.index}  {line.entry.text}", AMBER if line.entry.source == Entry.SOURCE_MODEL else "")
        for line in overview.bank
    ]


def verdicts(overview: Any) -> list[Row]:
    return [_ruling(ruling) for ruling in overview.rulings]


def _ruling(ruling: Any) -> Row:
    verdict, tick = ruling.verdict, ruling.tick
    kind, ground = KINDS[verdict.kind]
    phase = "demonstration" if tick.phase == Tick.PHASE_DEMONSTRATION else "execution"
    when = f"{phase} tick {tick.number}" + (f", for {ruling.ticks} ticks" if ruling.ticks > 1 else "")
    corrections = [f" → {it}" for it in verdict.correction if it != verdict.claim]
    lines = [f"{kind}  {verdict.claim}{''.join(corrections)}  ({when})"]
    if not verdict.evidence or verdict.reason != "; ".join(it.detail for it in verdict.evidence):
        lines.append(verdict.reason)
    for it in verdict.evidence:
        state = "holds" if it.held_at else "is not known" if it.is_unknown else "does not hold"
        lines.append(f"{it.predicate} {state}: {it.detail}")
    return Row("\n• ".join(lines), ground)
