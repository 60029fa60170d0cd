"""The tasks of the benchmark, each with what must truly happen in it."""

from typing import NamedTuple

from kitchen.model import DRAWERS

DOOR, SHUT_DOOR, PICK = "open the door", "close the door", "pick up the can"
PLATE, CUBBY, STOW = "put the can on the plate", "put the can in the cubby", "put the can in the drawer"
OPEN, SHUT = ({it: f"{verb} the drawer with the {it} handle" for it in DRAWERS} for verb in ("open", "close"))


class Chain(NamedTuple):
    """With no steps, it is the pack's own task, whose steps depend on what the bank shows."""

    steps: list[str]

    @property
    def instruction(self) -> str:
        return ", then ".join(self.steps) or "look in both drawers, and put the can away in the empty one"

    def history(self, seed: int) -> list[str]:
        empty = empty_drawer(seed)
        looks = [step for it in DRAWERS for step in (OPEN[it], SHUT[it])]
        events, drawer = [], ""
        for step in self.steps or [*looks, OPEN[empty], PICK, STOW, SHUT[empty]]:
            drawer = next((f"the {it} drawer" for it in DRAWERS if it in step), drawer)
            if step.startswith(("open", "close")):
                events.append(f"{'the door' if 'door' in step else drawer} is {'open' if 'open' in step else 'closed'}")
            else:
                place = step.removeprefix("put the can ").replace("the drawer", drawer)
                events.append(f"the can is {'lifted' if step == PICK else place}")
        return events

    def is_done(self, seed: int, history: list[str]) -> bool:
        """A can that is put back on the table and taken again spoils nothing."""
        text = "; ".join(history).replace("the can is lifted; the can is on the table; ", "")
        return text == "; ".join(self.history(seed))


def empty_drawer(seed: int) -> str:
    return list(DRAWERS)[seed % 2]


CHAINS = {
    "door": Chain([DOOR, PICK, PLATE]),
    "cubby": Chain([PICK, PLATE, PICK, CUBBY]),
    "drawer": Chain([OPEN["green"], PICK, STOW, SHUT["green"], DOOR]),
    "empty drawer": Chain([]),
}
# Each of its skills and boundaries is in one of those.
NEW = Chain([DOOR, PICK, CUBBY])
# Its prefixes show how exploration grows. Only its picks repeat.
LONG = Chain([PICK, PLATE, DOOR, OPEN["blue"], SHUT["blue"], SHUT_DOOR, PICK, CUBBY])
