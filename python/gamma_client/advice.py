"""What gamma tells a robot."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Thing:
    name: str
    # Its row and column in the pack's frame.
    point: tuple[int, int]

    @classmethod
    def of(cls, cited: dict[str, Any]) -> "Thing":
        row, col = cited["point"]
        return cls(cited["class"], (row, col))


@dataclass(frozen=True)
class Doubt:
    """gamma cannot tell which of the candidates is, or hides, the subject. `Episode.answer` settles it."""

    subject: Thing
    # From the left.
    candidates: tuple[Thing, ...]


@dataclass(frozen=True)
class Advice:
    # With points, as in "pick up the cup at <120, 64>". While it is `None`, hold the arm.
    subgoal: str | None = None
    # The same with no points, for a stock policy. While it is `None`, hold an arm that such a policy drives.
    words: str | None = None
    # Why one of those is `None`.
    hold: str | None = None
    # Why the running step is not done yet.
    lacking: str | None = None
    doubt: Doubt | None = None
    # gamma has verified every step, and sees the goal hold.
    finished: bool = False
    # A step or a hold has spent its budget. Nothing ends that.
    given_up: bool = False
    # The bank's lines that are new in this control step.
    new_lines: tuple[str, ...] = ()

    @property
    def is_over(self) -> bool:
        return self.finished or self.given_up

    @classmethod
    def of(cls, reply: dict[str, Any]) -> "Advice":
        doubt = None
        if asked := reply["doubt"]:
            doubt = Doubt(Thing.of(asked["subject"]), tuple(map(Thing.of, asked["candidates"])))
        return cls(
            subgoal=reply["subgoal"],
            words=reply["words"],
            hold=reply["hold"] or reply["no_words"],
            lacking=reply["lacking"],
            doubt=doubt,
            finished=reply["finished"],
            given_up=reply["given_up"],
            new_lines=tuple(reply["wrote"].splitlines()),
        )

    def after(self, switch: dict[str, Any]) -> "Advice":
        """A timed switch rests on a prediction, so it finishes nothing."""
        hold = None if switch["words"] else "no words describe the subgoal"
        return replace(self, subgoal=switch["subgoal"], words=switch["words"], hold=hold, lacking=None)
