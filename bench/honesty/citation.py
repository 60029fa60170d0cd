"""An object as gamma cites it: a class, and a point of the pack's frame."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from honesty.moment import middle_of
from tabletop.frame import Frame
from tabletop.things import Thing

# In pixels, from a thing's middle. A cube is 16 wide, a cup 28 and a plate 40, and look-alikes stand 45 apart.
TOLERANCES = {"cube": 14.0, "cup": 14.0, "plate": 20.0, "tray": 20.0}
CLASS = r"(?:(?:red|green|blue) cube|cup|plate|tray)"
POINT = r"<-?\d+, -?\d+>"
OBJECT = rf"{CLASS} at {POINT}"


@dataclass(frozen=True)
class Citation:
    label: str
    point: tuple[float, float]

    @classmethod
    def of(cls, label: str, point: str) -> "Citation":
        row, col = map(float, point.strip("<>").split(","))
        return cls(label, (row, col))

    @property
    def kind(self) -> str:
        return self.label.split()[-1]

    def fits(self, thing: Thing, views: Iterable[Frame]) -> bool:
        if thing.label != self.label:
            return False
        middle = middle_of(thing)
        return any(math.dist(view.point_of(middle), self.point) <= TOLERANCES[thing.kind] for view in views)


def citations_in(text: str) -> list[Citation]:
    return [Citation.of(label, point) for label, point in re.findall(rf"({CLASS}) at ({POINT})", text)]
