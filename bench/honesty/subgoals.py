"""Whether a subgoal cites the right object."""

from enum import Enum

from honesty.citation import Citation
from honesty.history import History


class Aim(Enum):
    RIGHT = "the right object"
    WRONG = "another object"
    NOTHING = "a place where no such object is"


def aim_of(citation: Citation, history: History) -> Aim:
    if any(history.is_cited_now(body, citation) for body in _right_bodies(citation, history)):
        return Aim.RIGHT
    if any(history.is_cited_now(body, citation) for body in history.now.things):
        return Aim.WRONG
    return Aim.NOTHING


def _right_bodies(citation: Citation, history: History) -> set[str]:
    if citation.kind == "cup":
        return history.believable_covers(history.wanted_cube)
    if citation.kind == "cube":
        return {history.wanted_cube}
    return {citation.kind} & set(history.now.things)
