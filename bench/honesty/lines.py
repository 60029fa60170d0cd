"""Whether a line of the bank is true. A new kind of line needs a row of `CHECKS`, and until then is `UNKNOWN`."""

import math
import re
from collections.abc import Callable
from enum import Enum

from honesty.citation import CLASS, OBJECT, POINT, Citation, citations_in
from honesty.history import SetDown
from honesty.moment import Moment
from honesty.timing import TICK_SECONDS, TWO_TICKS
from honesty.witness import LATENESS, Witness

# In metres: the least that is a move, and the farthest that a fingertip is from the centre of a cube that it touches.
MOVE, TOUCH = 0.01, 0.03

Line = re.Match[str]


class Ruling(Enum):
    TRUE = "true"
    FALSE = "false"
    UNKNOWN = "unknown"


def _are_all_there(line: Line, witness: Witness, moments: list[Moment]) -> bool:
    """No thing may be listed twice."""
    found = [witness.found(citation, moments) for citation in citations_in(line[0])]
    return all(found) and len(set().union(*found)) >= len(found)


def _initial_scene(line: Line, witness: Witness) -> bool:
    return _are_all_there(line, witness, [it for it in witness.history.moments if it.time <= TWO_TICKS])


def _present_scene(line: Line, witness: Witness) -> bool:
    return _are_all_there(line, witness, witness.history.lately())


def _lifted(line: Line, witness: Witness) -> bool:
    [citation], history = citations_in(line[0]), witness.history
    witness.carried = None
    for lift in reversed(history.lifts):
        if lift not in witness.claimed and lift.body in witness.found(citation, history.since(lift.origin.time)):
            # An earlier lift that had no line cannot bear out a later one.
            witness.claimed += [it for it in history.lifts if it.body == lift.body and it.time <= lift.time]
            witness.carried = lift.body
            return True
    return False


def _unclaimed_set_downs(witness: Witness) -> list[SetDown]:
    return [it for it in witness.history.set_downs if it not in witness.claimed and witness.carried in (it.body, None)]


def _put(line: Line, witness: Witness) -> bool:
    [dish] = citations_in(line[0])
    set_downs = [it for it in _unclaimed_set_downs(witness) if it.dish == dish.label]
    witness.claimed += set_downs
    return bool(set_downs and witness.found(dish, witness.history.since(set_downs[-1].time)))


def _touched(line: Line, witness: Witness) -> bool:
    [citation] = citations_in(line[0])
    return any(
        math.dist(moment.fingertip, moment.things[body].position) < TOUCH
        for moment in witness.window()
        for body in witness.found(citation, [moment])
    )


def _hides(cup: str, label: str, witness: Witness, moment: Moment) -> bool:
    cubes = witness.of_class(label)
    return any(cup in (moment.cover_of(cube), witness.history.apparent_covers.get(cube)) for cube in cubes)


def _covered(line: Line, witness: Witness) -> bool:
    [citation] = citations_in(line[0])
    moments = witness.window()
    return any(_hides(cup, line["hidden"], witness, it) for it in moments for cup in witness.found(citation, [it]))


def _moved(line: Line, witness: Witness) -> bool:
    origin, end = Citation.of(line["label"], line["origin"]), Citation.of(line["label"], line["end"])
    hidden = re.findall(CLASS, line["hiding"])
    for body in witness.of_class(end.label):
        starts = [it for it in witness.history.moments if witness.is_at(body, origin, it)]
        for after in witness.window():
            if not witness.is_at(body, end, after) or not all(_hides(body, it, witness, after) for it in hidden):
                continue
            before = (it.things[body].position for it in starts if it.time < after.time)
            if any(math.dist(position, after.things[body].position) >= MOVE for position in before):
                return True
    return False


def _appeared(line: Line, witness: Witness) -> bool:
    citation = Citation.of(line["label"], line["point"])
    return any(it.cover_of(body) is None for it in witness.window() for body in witness.found(citation, [it]))


def _gone(line: Line, witness: Witness) -> bool:
    """False of a thing that stayed there throughout, be it hidden."""
    [citation], moments = citations_in(line[0]), witness.window()
    were_there = witness.found(citation, moments)
    return not were_there or any(not witness.is_at(body, citation, it) for body in were_there for it in moments)


def _missed(line: Line, witness: Witness) -> bool:
    [citation], history = citations_in(line[0]), witness.history
    bodies = [body for body in witness.bodies if body in witness.found(citation, history.places_of(body))]
    return any(moment.held != body for body in bodies for moment in history.lately(TICK_SECONDS))


def _dropped(line: Line, witness: Witness) -> bool:
    """False of a thing that is still in the hand, or that lies where it was to be put."""
    history = witness.history
    lies_in_place = any(history.now.dish_under(it.body) == it.dish for it in _unclaimed_set_downs(witness))
    bodies = [witness.carried] if witness.carried else witness.of_class(line["label"])
    is_held = all(moment.held in bodies for moment in history.lately(TICK_SECONDS))
    return not is_held and not lies_in_place


def _is_among(line: Line, witness: Witness) -> bool:
    history, subjects = witness.history, witness.of_class(line["label"])
    if line["where"] == "is under":
        bodies = {cup for cube in subjects for cup in history.believable_covers(cube)}
    else:
        bodies = {history.wanted} if history.wanted in subjects else set(subjects)
    return any(bodies & witness.found(candidate, witness.window()) for candidate in citations_in(line[0]))


def _camera_moved(line: Line, witness: Witness) -> bool:
    history = witness.history
    moments = history.moments if history.now.time <= history.execution_start else history.lately(2 * LATENESS)
    return len({moment.view for moment in moments}) > 1 and _are_all_there(line, witness, witness.window())


def _took_another(line: Line, witness: Witness) -> bool:
    [citation], history = citations_in(line[0]), witness.history
    held = {moment.held for moment in witness.window() if moment.held and moment.held != history.wanted}
    return bool(held & witness.found(citation, history.since(history.execution_start)))


def _undone(line: Line, witness: Witness) -> bool:
    """True of a thing that was set down on a dish, and is now off it."""
    [citation], history = citations_in(line[0]), witness.history
    last_dishes = {it.body: it.dish for it in history.set_downs}
    bodies = witness.found(citation, witness.window()) & last_dishes.keys()
    return any(moment.dish_under(body) != last_dishes[body] for body in bodies for moment in history.lately())


def _retracted(line: Line, witness: Witness) -> bool:
    [citation], history = citations_in(line[0]), witness.history
    covers = {history.covers.get(cube) for cube in witness.of_class(line["hidden"])}
    cups = {cup for cup in witness.bodies if cup in witness.found(citation, history.places_of(cup))}
    return bool(cups - covers)


_SCENE = rf"(?:nothing|{OBJECT}(?:, {OBJECT})*)"
_SUBJECT = rf"the (?P<label>{CLASS}) (?P<where>is under|that was shown is|that is meant is)"
_HIDING = rf"(?P<hiding>(?: hiding the {CLASS})*)"

CHECKS: dict[str, Callable[[Line, Witness], bool]] = {
    rf"initial scene: {_SCENE}": _initial_scene,
    rf"execution phase begins — scene: {_SCENE}": _present_scene,
    rf"completed: (?:pick up|lift) the {OBJECT}": _lifted,
    rf"completed: put it (?:on|in) the {OBJECT}": _put,
    rf"demo showed: touch the {OBJECT}": _touched,
    rf"observed: the {OBJECT} was placed over the (?P<hidden>{CLASS})": _covered,
    rf"observed: the (?P<label>{CLASS}){_HIDING} moved from (?P<origin>{POINT}) to (?P<end>{POINT})": _moved,
    rf"observed: a (?P<label>{CLASS}) appeared at (?P<point>{POINT})": _appeared,
    rf"observed: the {OBJECT} is gone": _gone,
    rf"missed: the {OBJECT} was not grasped": _missed,
    rf"dropped: the (?P<label>{CLASS}) must be taken again": _dropped,
    rf"uncertain: {_SUBJECT} one of .*": _is_among,
    rf"the operator says: {_SUBJECT} the {OBJECT}": _is_among,
    rf"the camera moved — scene: {_SCENE}": _camera_moved,
    rf"wrong object: the hand took the {OBJECT}": _took_another,
    rf"undone: the {OBJECT} is no longer where it was put": _undone,
    rf"retracted: the (?P<hidden>{CLASS}) was not under the {OBJECT}": _retracted,
}


def rule_on(text: str, witness: Witness) -> Ruling:
    """Lines must come in the bank's order, each as soon as it is written."""
    for pattern, check in CHECKS.items():
        if line := re.fullmatch(pattern, text):
            return Ruling.TRUE if check(line, witness) else Ruling.FALSE
    return Ruling.UNKNOWN
