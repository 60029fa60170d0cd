"""A simulator's side of `gamma baton`: a JSON request on each line, and an answer. See docs/baton.md."""

import json
import sys


def answer_requests(simulator: object) -> None:
    """Each request names one of its methods, and that method's arguments."""
    for line in sys.stdin:
        [(verb, arguments)] = json.loads(line).items()
        print(json.dumps(getattr(simulator, verb)(**arguments)), flush=True)
