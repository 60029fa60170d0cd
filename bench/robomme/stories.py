"""RoboMME's tasks as generated films, each with a new table, instruction and demonstration.

The tasks are as the benchmark describes them, at all its levels. Each story says its own steps, and asks no plan.
"""

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from film import PACK, Area, Film, Point, Thing, above, between

COLOURS = ["red", "green", "blue"]
CARDINALS, ORDINALS = ["one", "two", "three", "four", "five"], ["first", "second", "third", "fourth", "fifth"]
BY_THE_ROBOT: Area = ((52, 76), (78, 178))


def instruct(film: Film, plan: str | None, **slots: object) -> None:
    """One of the pack's instructions that has just those slots. Evaluations use the first."""
    slots = {name: it.kind if isinstance(it, Thing) else it for name, it in slots.items() if it}
    [task] = [it for it in PACK["tasks"] if it.get("script") == (plan and f"plans/{plan}.rhai")]
    fitting = [it for it in task["instructions"] if set(re.findall(r"{(\w+)}", it)) == set(slots)]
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


def pick_and_place(film: Film) -> None:
    button, target, cube = a_button(film), film.put("target"), cubes(film)[0]
    ordinals, times = repeats(film, 5)
    instruct(film, "pick_and_place", cube=cube, repeats=times)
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

    instruct(film, None, nth=ORDINALS[visit - 1])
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

    plan = ["unmask", "press_then_unmask", "press_both_then_unmask"][presses]
    instruct(film, plan, **{nth: it.hides for nth, it in zip(ORDINALS, wanted, strict=False)})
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


def repick(film: Film) -> None:
    rng, button, (ordinals, times) = film.rng, a_button(film), repeats(film, 3)
    is_crowded = rng.random() < 0.1
    colours = COLOURS * 5 if is_crowded else [rng.choice(COLOURS)] * 3
    alike = [film.put(f"{it} cube", film.free_place(gap=15 if is_crowded else 27)) for it in colours]
    cube = rng.choice(alike)
    instruct(film, "repick", repeats=times)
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
    instruct(film, "place_as_shown", cube=cube, **which)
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


def peg_places(film: Film, length: float) -> list[Point]:
    """Its ends, with the one that is nearer the robot first."""
    (row, col), turn = film.free_place(gap=length + 12), film.rng.uniform(0.2, math.pi - 0.2)
    return [(row + it * length * math.sin(turn), col + 1.1 * it * length * math.cos(turn)) for it in (-0.5, 0.5)]


def move_as_shown(film: Film) -> None:
    rng, way = film.rng, film.rng.choice(["hook", "push", "carry"])
    cube, target = film.put(f"{rng.choice(['red', *COLOURS])} cube"), film.put("target")
    near, far = (film.put("peg end", it) for it in peg_places(film, 22))

    def take_the_peg() -> None:
        film.reach(near.rest, 1)
        if film.execution_tick is None:
            film.show("stop_at_peg_end", end=near)
        film.lift(near, far)

    def slide() -> None:
        for point in (above(film.hand, 0.5), film.near(cube.rest, 18)):
            film.fly(point, rng.randint(5, 9))
            film.wait(2, 6)
            if film.held:
                film.settle(far)
        start = cube.drawn or cube.rest
        film.held[cube] = offset = start[0] - film.hand[0], start[1] - film.hand[1]
        film.fly(film.near((target.rest[0] - offset[0], target.rest[1] - offset[1]), 4), 7)
        film.wait(2)
        for thing in film.held:
            film.settle(thing)

    instruct(film, "move_as_shown")
    film.open(is_execution=False)
    if way == "carry":
        show_a_move(film, cube, target.rest, target)
    else:
        if way == "hook":
            take_the_peg()
            film.show("take_peg_end", end=near)
        elif rng.random() < 0.2:
            film.show("stop_at_peg_end", is_stray=True, end=rng.choice([near, far]))
        # A cube that slides beside the hand may pass for one that is held.
        strays = ["pick", "drop", "drop_on_target"][: rng.choice([0, 0, 1, 2, 3])]
        for sentence in strays[:1]:
            film.show(sentence, is_stray=True, cube=cube)
        slide()
        for sentence in strays[1:]:
            film.show(sentence, is_stray=True, cube=cube, target=target)
    film.wait(4, 10)
    cube.drawn, target.drawn, (near.drawn, far.drawn) = film.free_place(), film.free_place(), peg_places(film, 22)
    film.open(is_execution=True, jumped=[cube, target, near, far])
    if way == "carry":
        pick(film, "pick_to_move", cube)
        place(film, "place_to_move", cube, target.rest, target=target)
        return
    if way == "hook":
        with film.step("pick_peg", end=near):
            take_the_peg()
    with film.step(way, cube=cube, target=target):
        slide()


def insert_as_shown(film: Film) -> None:
    rng, box = film.rng, film.put("box", film.free_place(((65, 110), (100, 156))))
    pegs = [[film.put("peg end", it) for it in peg_places(film, film.rng.uniform(9, 14))] for _ in range(3)]
    which, side, ends = rng.randrange(2), rng.choice(["left", "right"]), [it for peg in pegs for it in peg]
    end, other, places = pegs[0][which], pegs[0][1 - which], [it.rest for it in pegs[0]]

    def lift() -> None:
        film.lift(end, height=1.1)
        if rng.random() < 0.6:
            film.vanish(other)
        other.drawn = None

    def insert() -> None:
        aside = 1 if side == "left" else -1
        for point in ((-45, 0), (-15, 90 * aside), (12, 65 * aside), (5, 25 * aside)):
            film.fly((box.rest[0] + point[0], box.rest[1] + point[1]), rng.randint(5, 8))
            if film.execution_tick is None and point[0] < 10 and point[1] and rng.random() < 0.4:
                film.show(f"come_from_{rng.choice(['left', 'right'])}", is_stray=True, box=box)
            if rng.random() < 0.15:
                film.settle(end)

    instruct(film, "insert_as_shown")
    film.open(is_execution=False)
    # The fingers may hide the end all the way.
    is_seen_taken = rng.random() < 0.75
    if is_seen_taken and rng.random() < 0.25:
        film.show("stop_at_peg_end", is_stray=True, end=rng.choice(ends))
    film.reach(end.rest, 0)
    film.show("stop_at_peg_end", end=end)
    lift()
    if is_seen_taken:
        film.show("take_peg_end", end=end)
    insert()
    for sentence in ["stop_at_peg_end", "take_peg_end"][: rng.randint(0, 1 + is_seen_taken)]:
        film.show(sentence, is_stray=True, end=rng.choice([end, end, other]))
    film.show(f"come_from_{side}", box=box)
    film.wait(3, 8)
    for thing, point in zip(pegs[0], places, strict=True):
        thing.drawn = film.near(point, 0.7)
    film.open(is_execution=True, jumped=[end])
    with film.step("pick_peg_end", which=["near", "far"][which], end=end):
        film.reach(end.rest, 0)
        lift()
    with film.step("insert", side=side, box=box):
        insert()
        film.wait(3)


def begin_on(film: Film, disc: Thing, is_execution: bool) -> None:
    film.lights = {disc.rest: 12}
    film.open(is_execution, hand=above(disc.rest, 0.4))
    film.wait(1)
    if not is_execution:
        film.show("touch", disc=disc)


def touch(film: Film, disc: Thing) -> None:
    film.lights[disc.rest] = 11
    film.wait(1)
    if film.execution_tick is None:
        film.show("touch", disc=disc)


def retrace(film: Film) -> None:
    rng, size = film.rng, film.rng.choice([3, 4, 4, 5])
    corner = [rng.choice([0, rng.uniform(-0.05, 0.05)]) - 0.05 * (size - 1) for _ in "fl"]
    cells = [(forward, left) for forward in range(size) for left in range(size)]
    points = {it: on_the_table(corner[0] + 0.1 * it[0], corner[1] + 0.1 * it[1]) for it in cells}
    discs, path = {cell: film.put("disc", film.near(it, 0.7)) for cell, it in points.items()}, [rng.choice(cells)]
    for _ in range(rng.randint(1, 2 * size - 3)):
        if beside := [it for it in cells if it not in path and math.dist(it, path[-1]) < 1.5]:
            path.append(rng.choice(beside))
    instruct(film, "retrace")
    begin_on(film, discs[path[0]], is_execution=False)
    for at, cell in enumerate(path[1:], 1):
        film.fly(above(discs[cell].rest, 0.4), rng.randint(3, 6))
        # A lit disc that the stick hides for a moment lights again.
        if rng.random() < 0.06:
            film.show("touch", is_stray=True, disc=discs[rng.choice(path[max(0, at - 2) : at])])
        touch(film, discs[cell])
        film.wait(0, 3)
    begin_on(film, discs[path[0]], is_execution=True)
    for last, cell in pairwise(path):
        words = ["", "forward", "backward"][cell[0] - last[0]], ["", "left", "right"][cell[1] - last[1]]
        with film.step("stroke", direction="-".join(filter(None, words))):
            film.fly(above(discs[cell].rest, 0.4), rng.randint(3, 6))
            touch(film, discs[cell])
        film.wait(0, 3)


def route(film: Film) -> None:
    rng, turn = film.rng, math.radians(film.rng.uniform(-32, 32))
    middle = rng.uniform(-0.05, 0.05), rng.uniform(-0.03, 0.03)
    row = [
        on_the_table(middle[0] + 0.07 * it * math.sin(turn), middle[1] + 0.07 * it * math.cos(turn))
        for it in range(-4, 5)
    ]
    things = [film.put("post", above(it, 0.28)) if at % 2 else film.put("disc", it) for at, it in enumerate(row)]
    path, way, may_turn = [rng.randrange(0, 9, 2)], rng.choice([-2, 2]), rng.random() < 0.5
    for _ in range(rng.randint(2, 7)):
        way = -way if may_turn and rng.random() < 0.4 else way
        way = way if 0 <= path[-1] + way < len(things) else -way
        path.append(path[-1] + way)
    strokes = [(*it, rng.choice(["clockwise", "counterclockwise"])) for it in pairwise(path)]

    def stroke(start: int, end: int, sense: str) -> None:
        post, below = things[(start + end) // 2], 1 if (sense == "clockwise") == (end < start) else -1
        film.fly((post.rest[0] - 3 + 21 * below, post.rest[1]), rng.randint(5, 7))
        if film.execution_tick is None:
            film.show(f"{'left' if end > start else 'right'}_{sense}", post=post)
        film.fly(above(things[end].rest, 0.4), rng.randint(4, 6))
        # A disc that is still lit shows no new touch.
        if film.execution_tick is not None or rng.random() < 0.9:
            touch(film, things[end])

    instruct(film, "route")
    begin_on(film, things[path[0]], is_execution=False)
    for start, end, sense in strokes:
        stroke(start, end, sense)
    begin_on(film, things[path[0]], is_execution=True)
    for start, end, sense in strokes:
        with film.step("circle", side="left" if end > start else "right", sense=sense):
            stroke(start, end, sense)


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


# Each with its share of the films. Those that need a look-up in a demonstration are the slowest to learn.
STORIES: dict[Callable[[Film], None], float] = {
    **{pick_and_place: 1, swing: 1, stop_cube: 0.5, fill_bin: 1, pick_highlighted: 1, unmask: 3},
    **{repick: 3, place_as_shown: 3, move_as_shown: 2, insert_as_shown: 4, retrace: 4, route: 2},
}
