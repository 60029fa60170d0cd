"""New scenes from old ones. An episode has one layout and one set of colours, and a detector would learn those."""

from collections import defaultdict

import numpy as np

from labels import MIN_PIXELS, Thing
from recordings import Pixels

# The benchmark gives these any colour.
ANY_COLOUR = {"other cube", "post", "peg end"}
FLAT = {"target", "disc", "highlight"}
# In rows and columns. Any further, and the perspective would be wrong.
MAX_SHIFT = np.array([14, 36])


def centre(thing: Thing) -> np.ndarray:
    return np.asarray(np.argwhere(thing.mask).mean(axis=0))


class Collage:
    def __init__(self, frame: Pixels, things: list[Thing], rng: np.random.Generator) -> None:
        self.frame, self.things, self._rng = frame.copy(), things, rng

    def borrow(self, frame: Pixels, things: list[Thing], count: int) -> None:
        """Pastes a few of another frame's things. A peg's two ends go together, and a cube may land on a flat thing."""
        bodies = defaultdict(list)
        for thing in (it for it in things if it.classes != ["arm"]):
            bodies[thing.name.split("/")[0]].append(thing)
        for name in self._rng.permutation(list(bodies))[:count]:
            parts, shift = bodies[name], self._rng.integers(-MAX_SHIFT, MAX_SHIFT + 1)
            flats = [it for it in self.things if it.classes[0] in FLAT]
            if flats and parts[0].classes[0].endswith("cube") and self._rng.random() < 0.5:
                onto = centre(flats[self._rng.integers(len(flats))]) + self._rng.normal(0, 4, 2)
                shift = (onto - centre(parts[0])).astype(int)
            for part in parts:
                self._paste(np.roll(frame, shift, (0, 1)), part._replace(mask=np.roll(part.mask, shift, (0, 1))))

    def recolour(self) -> None:
        for thing in (it for it in self.things if it.classes[0] in ANY_COLOUR):
            shade = self.frame[thing.mask].max(axis=1, keepdims=True) + 1.0
            # The renderer's gamma.
            self.frame[thing.mask] = shade / shade.max() * 235 * self._rng.random(3) ** 0.45

    def _paste(self, frame: Pixels, new: Thing) -> None:
        is_flat = new.classes[0] in FLAT
        mask = new.mask.copy()
        for thing in self.things:
            # Only a cube stands on something else.
            if thing.classes == ["arm"] or (is_flat and thing.classes[0].endswith("cube")):
                mask &= ~thing.mask
            elif not new.classes[0].endswith("cube") and (mask & thing.mask).any():
                return
        if mask.sum() >= MIN_PIXELS:
            self.frame[mask] = frame[mask]
            left = [thing._replace(mask=thing.mask & ~mask) for thing in self.things]
            self.things = [thing for thing in left if thing.mask.sum() >= MIN_PIXELS] + [new._replace(mask=mask)]
