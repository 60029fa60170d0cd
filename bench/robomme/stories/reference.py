"""The tasks that mean an object or a place which was shown."""

from film import Film, above
from stories.parts import COLOURS, ORDINALS, a_button, cubes, instruct, pick, place, press, repeats, show_a_move


def repick(film: Film) -> None:
    rng, button, (ordinals, times) = film.rng, a_button(film), repeats(film, 3)
    is_crowded = rng.random() < 0.1
    colours = COLOURS * 5 if is_crowded else [rng.choice(COLOURS)] * 3
    alike = [film.put(f"{it} cube", film.free_place(gap=15 if is_crowded else 27)) for it in colours]
    cube = rng.choice(alike)
    instruct(film, "previously picked up", repeats=times)
    film.open(is_execution=False)
    show_a_move(film, cube, cube.rest)
    # A cube that is swapped under the hand may pass for one that is held.
    for sentence in ["pick", "drop"] * (rng.random() < 0.1):
        film.show(sentence, is_stray=True, cube=rng.choice(alike))
    film.fly(film.near((53, 128), 5), 10)
    film.background = film.swaps(alike, 0 if is_crowded else rng.randint(1, 3))
    film.wait_for_background()
    film.wait(1, 8)
    film.open(is_execution=True)
    for nth in ordinals:
        pick(film, "pick_correct", cube, nth=nth)
        place(film, "put_down", cube, cube.rest)
    press(film, "press_to_finish", button)


def place_as_shown(film: Film) -> None:
    rng, button, cube = film.rng, film.put("button"), cubes(film)[0]
    targets = [film.put("target", film.free_place(gap=27)) for _ in range(rng.choice([3, 4, 4]))]
    is_by_order = rng.random() < 0.6
    visited = rng.sample(targets, rng.randint(2, len(targets)) if is_by_order else 2)
    wanted, pressed_after = rng.randrange(len(visited)), rng.choice(visited) if is_by_order else visited[0]
    which = {"nth": ORDINALS[wanted]} if is_by_order else {"moment": ["before", "after"][wanted]}
    instruct(film, "where it was placed", cube=cube, **which)
    film.open(is_execution=False)
    for target in visited:
        # A hand that pauses in front of the button passes for a press.
        if rng.random() < 0.12:
            film.show("press", is_stray=True, button=button)
        show_a_move(film, cube, target.rest, target)
        if target is pressed_after:
            film.press(button)
            film.wait(3)
            film.show("press", button=button)
    show_a_move(film, cube, film.free_place())
    film.fly(film.near((53, 128), 5), 10)
    film.background = film.swaps(targets, rng.random() < 0.25)
    film.wait_for_background()
    film.wait(4, 16)
    film.open(is_execution=True)
    pick(film, "pick", cube)
    place(film, "place_on_correct", cube, visited[wanted].rest, target=visited[wanted])


def pick_highlighted(film: Film) -> None:
    rng, button, count = film.rng, a_button(film), film.rng.randint(1, 3)
    wanted = [film.put(f"{rng.choice(COLOURS)} cube", film.free_place(gap=25)) for _ in range(count + 2)][:count]
    instruct(film, "pick_highlighted")
    film.open(is_execution=True)
    film.wait(1, 2)
    highlights = [film.put("highlight", film.near(above(it.rest, -0.08), 1)) for it in wanted]
    film.wait(2)
    for highlight in highlights:
        film.appear(highlight)
    press(film, "press", button)
    for highlight in highlights:
        highlight.drawn = None
    for nth, cube in zip(ORDINALS, wanted, strict=False):
        pick(film, "pick_nth_highlighted" if count > 1 else "pick_highlighted", cube, nth=nth, color=cube.kind[:-5])
        if cube is not wanted[-1]:
            place(film, "place_on_table", cube, cube.rest)
