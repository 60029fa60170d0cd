"""A benchmark whose policy or simulator fails says so, and prints no figure."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

NOT_SCORED_EXIT_CODE = 2


class NotScored(Exception):
    """The benchmark itself has failed, so the episode is neither won nor lost."""


@contextmanager
def episode_named(name: object) -> Iterator[None]:
    """gamma loses an episode by its result, and never by an exception. So any exception is the benchmark's own."""
    try:
        yield
    except Exception as error:
        raise NotScored(f"{name}: {type(error).__name__}: {error}") from error


@contextmanager
def stopping_if_not_scored() -> Iterator[None]:
    try:
        yield
    except NotScored as why:
        print(f"The policy or the simulator failed, so nothing is scored: {why}", file=sys.stderr)
        sys.exit(NOT_SCORED_EXIT_CODE)


def print_figures(measure: Callable[[], dict[str, Any]]) -> None:
    with stopping_if_not_scored():
        print(json.dumps(measure()))
