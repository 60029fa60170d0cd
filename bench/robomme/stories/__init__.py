"""RoboMME's tasks as generated films, each with a new table, instruction and demonstration.

The tasks are as the benchmark describes them, at all its levels. Each story says its own steps, and asks no plan.
"""

from collections.abc import Callable

from film import Film
from stories.counting import fill_bin, pick_and_place, stop_cube, swing
from stories.imitation import insert_as_shown, move_as_shown, retrace, route
from stories.permanence import unmask
from stories.reference import pick_highlighted, place_as_shown, repick

# Each with its share of the films. Those that need a look-up in a demonstration are the slowest to learn.
STORIES: dict[Callable[[Film], None], float] = {
    **{pick_and_place: 1, swing: 1, stop_cube: 0.5, fill_bin: 1, pick_highlighted: 1, unmask: 3},
    **{repick: 3, place_as_shown: 3, move_as_shown: 2, insert_as_shown: 4, retrace: 4, route: 2},
}
