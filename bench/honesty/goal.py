"""Whether the task's goal holds. Unlike `tabletop.judge`, it forgives a mistake that was mended, and can be undone."""

from honesty.history import History
from honesty.moment import Moment
from tabletop.judge import is_lifted

# A goal that was undone this many seconds ago is too fresh for a tracker to be sure of.
TOLERANCE = 0.4


def unmet_goal(history: History) -> str | None:
    """What is lacking, or `None` if the goal holds."""
    if any(_lack(history, moment) is None for moment in history.since(history.now.time - TOLERANCE)):
        return None
    return _lack(history, history.now)


def _lack(history: History, moment: Moment) -> str | None:
    setup, wanted = history.setup, history.wanted
    if setup.destination is None:
        return None if is_lifted(moment.things[wanted]) else "the right cup is not lifted"
    if moment.dish_under(wanted) != setup.destination:
        return f"the right cube does not lie free at the {setup.destination}"
    if setup.destination == "plate":
        return None
    on_the_plate = [it for it in history.set_downs if it.body == wanted and it.dish == "plate"]
    # A set-down that somebody undid may be counted, or be done again.
    undone = sum(it in history.knocked_off for it in on_the_plate)
    if len(on_the_plate) - undone <= setup.set_downs <= len(on_the_plate):
        return None
    return f"the cube was put on the plate {len(on_the_plate)} times, not {setup.set_downs}"
