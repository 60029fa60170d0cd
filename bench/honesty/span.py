"""When a disturbance lasts, in seconds from the episode's first frame."""

from dataclasses import dataclass

import numpy as np

# The scene is first seen in peace.
EARLIEST = 1.0


@dataclass(frozen=True)
class Span:
    start: float
    seconds: float

    @classmethod
    def drawn(cls, rng: np.random.Generator, latest: float, shortest: float, longest: float) -> "Span":
        return cls(rng.uniform(EARLIEST, latest), rng.uniform(shortest, longest))

    def __contains__(self, time: float) -> bool:
        return self.start <= time < self.start + self.seconds

    def share(self, time: float) -> float:
        """0 before it, and 1 after it."""
        return min(max((time - self.start) / self.seconds, 0.0), 1.0)

    def __str__(self) -> str:
        return f"from {self.start:.1f} to {self.start + self.seconds:.1f} s"
