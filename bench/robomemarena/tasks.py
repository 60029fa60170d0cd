"""The 26 tasks: the benchmark's instructions, and the subtasks that truly do each."""

import re
from typing import NamedTuple

DRAWERS = ["top drawer", "middle drawer", "bottom drawer"]
TOP, MIDDLE, _ = DRAWERS
SEQUENCE, OCCLUSION, COUNTING, TRANSFERRING = "sequence", "occlusion", "counting", "transferring"
SEARCHES = (4, 5)


class Subtask(NamedTuple):
    verb: str
    thing: str
    place: str
    words: str

    @classmethod
    def of(cls, words: str) -> "Subtask":
        """From one of the pack's sentences."""
        said = re.fullmatch(r"(\w+) (.+?)(?: (?:into|on|over) (.+?))?(?: for the \w+ time)?", words)
        if not said:
            raise ValueError(f"{words!r} is no subtask")
        return cls(said[1], said[2], said[3] or "", words)


class Task(NamedTuple):
    category: str
    instruction: str
    steps: list[str]


def _move(item: str, where: str) -> list[str]:
    return [f"pick {item}", f"place {item} {where}"]


def stow(place: str, *items: str) -> list[str]:
    return [f"open {place}", *(step for it in items for step in _move(it, f"into {place}")), f"close {place}"]


def _pour(item: str, where: str, ends: str = "into bowl drainer") -> list[str]:
    pick, place = _move(item, ends)
    return [pick, *(f"pour {item} {where} for the {nth} time" for nth in ("first", "second")), place]


def _search(drawer: str) -> list[str]:
    return [step for it in DRAWERS for step in stow(it)] + stow(drawer, "butter")


def _basket(first: str, second: str, called: str = "") -> Task:
    said = f"Pick and place {first} into the target container, then pick and place {called or second}"
    steps = _move(first, "into basket") + _move(second, "into basket")
    return Task(SEQUENCE, f"{said} into the same target container.", steps)


def _same_drawer(first: str, second: str, ending: str = "") -> Task:
    said = f"Put {first} into the middle drawer and then put {second} into the same drawer{ending}."
    return Task(OCCLUSION, said, stow(MIDDLE, first, second))


def _two_drawers(ending: str = "") -> Task:
    said = f"Put cookies into the top drawer and put chocolate into another drawer{ending}."
    return Task(OCCLUSION, said, stow(TOP, "cookies") + stow(MIDDLE, "chocolate"))


def _heat(first: str, second: str) -> Task:
    placed = f"{first} {'were' if first == 'cookies' else 'was'} placed"
    said = f"Put {first} into the microwave and then put {second} into the location where the {placed}."
    return Task(OCCLUSION, said, stow("microwave", first, second))


def _fry(verb: str, food: str) -> Task:
    said = f"{verb} {food} into the frypan, pour tomato sauce over it twice, then {_DRAIN}"
    return Task(COUNTING, said, _move(food, "into frypan") + _pour("tomato sauce", "into frypan"))


def _transfer(said: str, goal: str, *items: str) -> Task:
    return Task(TRANSFERRING, f"Pick and place {said}.", [step for it in items for step in _move(it, f"on {goal}")])


_DRAIN, _LOOK = "place the sauce bottle into the bowl drainer.", "Open all drawers in order, remember"
TASKS = {
    1: _basket("cookies", "tomato sauce"),
    2: _basket("butter", "popcorn"),
    3: _basket("cream", "chocolate", called="pudding"),
    4: Task(
        OCCLUSION,
        f"{_LOOK} which drawer already contains an object, then put butter into that non-empty drawer.",
        _search(TOP),
    ),
    5: Task(OCCLUSION, f"{_LOOK} the empty drawer, then put butter into that empty drawer.", _search(MIDDLE)),
    6: Task(COUNTING, f"Pour tomato sauce over cookies twice and {_DRAIN}", _pour("tomato sauce", "over cookies")),
    7: Task(COUNTING, f"Pour tomato sauce over the frypan twice and {_DRAIN}", _pour("tomato sauce", "into frypan")),
    8: _fry("Pick and place", "chocolate"),
    9: _fry("Put", "butter"),
    10: Task(COUNTING, "Pour wine into the mug twice.", _pour("wine", "into mug", "on table")),
    11: _two_drawers(" according to the local HDF5 primitive labels"),
    12: _same_drawer("cookies", "chocolate"),
    13: _same_drawer("cookies", "butter", " according to the local HDF5 primitive order"),
    14: _two_drawers(),
    15: Task(
        COUNTING,
        "Pick and place butter into the frypan, then pour milk over it twice.",
        _move("butter", "into frypan") + _pour("milk", "into frypan", "on table"),
    ),
    16: Task(
        COUNTING,
        "Pick milk from the table, pour it into the mug twice, then place the milk container into the bowl drainer.",
        _pour("milk", "into mug"),
    ),
    17: _same_drawer("butter", "chocolate"),
    18: _transfer("chocolate and butter from cabinet1 to cabinet2, respectively", "cabinet2", "chocolate", "butter"),
    19: _transfer(
        "tomato sauce, milk, and orange juice from cabinet1 to cabinet2",
        "cabinet2",
        *["tomato sauce", "milk", "orange juice"],
    ),
    20: _heat("cookies", "chocolate"),
    21: _heat("butter", "chocolate"),
    22: Task(
        SEQUENCE,
        "Pour tomato sauce over cookies twice, then put the cookies into the microwave.",
        _pour("tomato sauce", "over cookies", "on table") + stow("microwave", "cookies"),
    ),
    23: _heat("cream", "popcorn"),
    24: _heat("cookies", "popcorn"),
    25: _transfer("butter and cream cheese from plate1 to plate2, respectively", "plate2", "butter", "cream"),
    26: _transfer(
        "chocolate pudding and cream cheese from plate1 to plate2, respectively", "plate2", "chocolate", "cream"
    ),
}


def task_for(number: int, occupied: str = TOP) -> Task:
    """As it can be done in its scene. Task 2 has the scene of task 3, and a search depends on the occupied drawer."""
    if number in SEARCHES:
        drawer = occupied if number == 4 else next(it for it in DRAWERS if it != occupied)
        return TASKS[number]._replace(steps=_search(drawer))
    return TASKS[3 if number == 2 else number]
