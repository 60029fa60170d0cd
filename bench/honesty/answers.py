"""An operator who knows the truth, and answers a doubt with it."""

from honesty.client import Doubt
from honesty.history import History


def true_candidate(doubt: Doubt, history: History) -> int | None:
    """Its number, from 1. `None` if no candidate is right, as then there is no truthful answer."""
    things = history.now.things
    subjects = [body for body, thing in things.items() if thing.label == doubt.subject.label]
    if history.wanted in subjects:
        subjects = [history.wanted]
    right = {*subjects, *(history.covers[body] for body in subjects if body in history.covers)}
    numbered = list(enumerate(doubt.candidates, 1))
    in_the_picture = [at for at, it in numbered if any(it.fits(things[body], [history.now.view]) for body in right)]
    lately = [at for at, it in numbered if any(history.is_cited_now(body, it) for body in right)]
    return next(iter(in_the_picture + lately), None)
