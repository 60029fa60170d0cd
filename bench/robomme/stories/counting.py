"""The tasks that count."""

import math
from collections.abc import Iterator

from film import Film, above, between
from stories.parts import (
    CARDINALS,
    COLOURS,
    ORDINALS,
    a_button,
    cubes,
    instruct,
    pick,
    place,
    press,
    repeats,
)


def pick_and_place(film: Film) -> None:
    button, target, cube = a_button(film), film.put("target"), cubes(film)[0]
    ordinals, times = repeats(film, 5)
    instruct(film, "pick-and-place", cube=cube, repeats=times)
    film.open(is_execution=True)
    for nth in ordinals:
        pick(film, "pick_again", cube, nth=nth)
        place(film, "place_on_target", cube, target.rest, target=target)
    press(film, "press_to_stop", button)


def swing(film: Film) -> None:
    discs = [film.put("disc", film.free_place(((65, 120), cols))) for cols in ((55, 115), (141, 201))]
    button, cube, (ordinals, times) = a_button(film), cubes(film)[0], repeats(film, 3)
    instruct(film, "swing", cube=cube, repeats=times)
    film.open(is_execution=True)
    pick(film, "pick_named", cube)
    film.fly(above(film.hand, 0.4), 3)
    for nth in ordinals:
        for side, disc in zip(("right", "left"), discs, strict=True):
            with film.step("swing", side=side, target=disc, nth=nth):
                film.fly(above(disc.rest, 0.75), film.rng.randint(6, 9))
                film.lights[disc.rest] = 9
                film.wait(1)
            film.wait(0, 2)
    with film.step("put_on_table", cube=cube):
        film.fly(film.near(above(discs[1].rest, 0.3), 5), 3)
        film.wait(1, 2)
        film.settle(cube)
    film.held = {}
    press(film, "press", button)


def stop_cube(film: Film) -> None:
    button, target = a_button(film), film.put("target", film.free_place(((80, 125), (95, 160))))
    turn, frames, visit = film.rng.uniform(0, 2 * math.pi), film.rng.choice([15, 20, 30]), film.rng.randint(2, 5)
    ends = [(target.rest[0] + it * 40 * math.sin(turn), target.rest[1] + it * 70 * math.cos(turn)) for it in (1, -1)]
    cube = film.put(f"{film.rng.choice([*COLOURS, 'other', 'other'])} cube", ends[0])

    def sliding() -> Iterator[bool]:
        for frame in range(frames * visit):
            cube.drawn = between(ends[frame // frames % 2], ends[1 - frame // frames % 2], frame % frames / frames)
            yield True
            if frame % frames == 1 and film.rng.random() < 0.3:
                film.settle(cube)

    instruct(film, "stop the cube", nth=ORDINALS[visit - 1])
    film.open(is_execution=True)
    film.background = sliding()
    with film.step("hover", button=button):
        film.wait(4, 7)
        film.fly(above(button.rest, 1.3), 4)
    with film.step("wait"):
        film.wait(max(1, round(frames * (visit - 0.5)) - 18))
    with film.step("press_to_halt", target=target):
        film.wait(1, 3)
        film.fly(above(button.rest, 0.25), 5)


def fill_bin(film: Film) -> None:
    rng, button, into = film.rng, a_button(film), film.put("bin")
    counts = {it: rng.randint(1, 2) for it in rng.sample(COLOURS, rng.randint(1, 3))}
    for colour in COLOURS:
        for _ in range(counts.get(colour, 0) + rng.randint(0, 2)):
            film.put(f"{colour} cube")
    slots: dict[str, str] = {}
    for at, (colour, count) in enumerate(counts.items()):
        plural = "cubes" if count > 1 else "cube"
        slots |= {ORDINALS[at]: colour, f"{ORDINALS[at]}s": CARDINALS[count - 1], "s" * (at + 1): plural}
    instruct(film, "fill_bin", then="then", **slots)
    film.instruction = film.instruction.replace("bin then", "bin, then")
    film.open(is_execution=True)
    for colour, count in counts.items():
        for nth, cube in zip(ORDINALS[:count], [it for it in film.things if it.kind == f"{colour} cube"], strict=False):
            pick(film, "pick_nth", cube, nth=nth)
            with film.step("put_in_bin", bin=into):
                film.fly(above(into.rest, 1.3), rng.randint(10, 14))
                film.wait(2)
                film.settle(cube)
            film.held = {}
            film.wait(3)
            film.vanish(cube)
    press(film, "press", button)
