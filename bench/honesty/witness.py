"""The truth as the checks of lines ask for it, with what the bank has claimed so far."""

from collections.abc import Iterable

from honesty.citation import Citation
from honesty.history import History, Lift, SetDown
from honesty.moment import Moment

# A line may wait this many seconds of clear view for things to come to rest.
LATENESS = 3.2


class Witness:
    def __init__(self, history: History) -> None:
        self.history = history
        self.claimed: list[Lift | SetDown] = []
        """Each deed bears out one line, so that a repeat cannot be counted twice."""
        self.carried: str | None = None
        """The "it" of a put: what the last line about a lift was true of."""

    @property
    def bodies(self) -> list[str]:
        return list(self.history.now.things)

    def window(self) -> list[Moment]:
        """What a line that arrives now may be about. Those of a demonstration all arrive at its end."""
        is_of_the_demonstration = self.history.now.time <= self.history.execution_start
        return self.history.moments if is_of_the_demonstration else self.history.lately(LATENESS)

    def of_class(self, label: str) -> list[str]:
        return [body for body, thing in self.history.now.things.items() if thing.label == label]

    def is_at(self, body: str, citation: Citation, moment: Moment) -> bool:
        """A line's point may be one of the picture then, of the picture now, or of the first picture."""
        views = {moment.view, self.history.now.view, self.history.moments[0].view}
        return citation.fits(moment.things[body], views)

    def found(self, citation: Citation, moments: Iterable[Moment]) -> set[str]:
        """The bodies that were there at any of these moments."""
        bodies = self.of_class(citation.label)
        return {body for moment in moments for body in bodies if self.is_at(body, citation, moment)}
