"""The tasks that hide cubes."""

from collections.abc import Iterator

from film import Area, Film, Thing, above
from stories.parts import BY_THE_ROBOT, COLOURS, ORDINALS, instruct, press


def unmask(film: Film) -> None:
    rng, presses = film.rng, film.rng.choice([0, 0, 1, 2])
    sides: list[Area] = [((58, 72), (135, 160)), ((58, 72), (95, 120))]
    buttons = [film.put("button", film.free_place(it)) for it in (sides if presses == 2 else [BY_THE_ROBOT] * presses)]
    swaps = {0: rng.randint(0, 3), 1: 0, 2: rng.randint(1, 3)}[presses]
    hidden = [film.put(f"{it} cube", film.free_place(gap=27)) for it in COLOURS]
    covers = [Thing("container", film.near(above(it.rest, 0.08), 1), None, it) for it in hidden]
    wanted = rng.sample(covers, rng.randint(1, 2))
    film.things += covers
    for _ in range(rng.randint(0, 1 if swaps else 5)):
        covers.append(film.put("container", film.free_place(gap=27)))
        covers[-1].drawn = None

    def covering() -> Iterator[bool]:
        yield from [True] * rng.choice([7, 7, rng.randint(3, 10)])
        for cover in covers:
            cover.drawn = cover.rest
        for cube in hidden:
            cube.drawn = None
        yield from [True] * 2
        for cover in sorted(covers, key=lambda it: 0 if it.hides else 1 + film.things.index(it)):
            film.cover(cover)
        yield from [True] * rng.randint(6, 8)
        yield from film.swaps(covers, swaps)

    mark = ["video.*hiding", "press the button.*hiding", "both buttons"][presses]
    instruct(film, mark, **{nth: it.hides for nth, it in zip(ORDINALS, wanted, strict=False)})
    film.open(is_execution=bool(presses))
    film.background = covering()
    for nth, button in zip(ORDINALS, buttons, strict=False):
        press(film, "press_nth" if presses == 2 else "press", button, nth=nth)
    film.wait_for_background()
    if not presses:
        film.wait(0, 4)
        film.open(is_execution=True)
    for cover in wanted:
        with film.step("pick_container", container=cover, cube=cover.hides):
            film.reach(cover.rest, 7)
            film.lift(cover, height=0.9)
            if cover.hides and rng.random() < 0.9:
                film.appear(cover.hides)
        if cover is not wanted[-1]:
            with film.step("put_down_container"):
                film.set_down(cover.rest)
                film.wait(1)
                film.cover(cover)
