"""The tasks that repeat a demonstrated motion."""

import math
from itertools import pairwise

from film import Film, Point, Thing, above
from stories.parts import (
    COLOURS,
    instruct,
    on_the_table,
    pick,
    place,
    show_a_move,
)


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
