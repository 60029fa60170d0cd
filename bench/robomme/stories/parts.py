"""What the stories share: instructions, things on the table, and single steps."""

import re

from film import PACK, Area, Film, Point, Thing, above

COLOURS = ["red", "green", "blue"]
CARDINALS, ORDINALS = ["one", "two", "three", "four", "five"], ["first", "second", "third", "fourth", "fifth"]
BY_THE_ROBOT: Area = ((52, 76), (78, 178))


def instruct(film: Film, mark: str, **slots: object) -> None:
    """One of the pack's instructions that has just those slots. Evaluations use the first.

    `mark` is a regular expression, which only that task's instructions or the name of its script have.
    """
    slots = {name: it.kind if isinstance(it, Thing) else it for name, it in slots.items() if it}
    tasks = [
        it for it in PACK["tasks"] if any(re.search(mark, text) for text in [it.get("script", ""), *it["instructions"]])
    ]
    patterns = [pattern for task in tasks for pattern in task["instructions"]]
    # With one container, the pack leaves the instruction to the grammar.
    patterns += [it.partition(", finally pick up another")[0] for it in patterns]
    fitting = [it for it in dict.fromkeys(patterns) if set(re.findall(r"{(\w+)}", it)) == set(slots)]
    film.instruction = film.rng.choice([fitting[0], *fitting]).format(**slots)


def repeats(film: Film, most: int) -> tuple[list[str], str | None]:
    count = film.rng.randint(1, most)
    spellings = [f"{CARDINALS[count - 1]} times", *["twice"] * (count == 2)]
    return ORDINALS[:count], film.rng.choice(spellings) if count > 1 else None


def cubes(film: Film, fewest: int = 1) -> list[Thing]:
    return [film.put(f"{it} cube") for it in film.rng.sample(COLOURS, film.rng.choice([fewest, 3]))]


def a_button(film: Film) -> Thing:
    return film.put("button", film.free_place(BY_THE_ROBOT))


def on_the_table(forward: float, left: float) -> Point:
    """In metres from the table's middle, as the benchmark's camera shows it."""
    row = -256 / (forward - 1.21) - 128
    return row, 128 + left * (row + 128) / 0.894


def press(film: Film, sentence: str, button: Thing, **slots: object) -> None:
    with film.step(sentence, button=button, **slots):
        film.press(button)


def pick(film: Film, sentence: str, cube: Thing, **slots: object) -> None:
    with film.step(sentence, cube=cube, **slots):
        film.pick(cube)


def place(film: Film, sentence: str, cube: Thing, point: Point, **slots: object) -> None:
    with film.step(sentence, cube=cube, **slots):
        film.set_down(film.near(point, 3))
        film.settle(cube)


def show_a_move(film: Film, cube: Thing, point: Point, target: Thing | None = None) -> None:
    film.pick(cube)
    film.show("pick", cube=cube)
    film.wait(0, 1)
    film.show("carry", cube=cube)
    if film.rng.random() < 0.15:
        film.show("carry", is_stray=True, cube=cube)
    film.set_down(film.near(point, 3))
    film.fly(above(film.hand, 0.5), 3)
    for sentence in film.rng.sample(["drop", "drop_on_target"], 2):
        if film.rng.random() < 0.9 if sentence == "drop" else target:
            film.show(sentence, cube=cube, target=target)
    film.settle(cube)
