"""What the small base learns from: prompts and answers of generated films, and of a corpus's training records."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from film import MISTAKEN_CLASSES, SIDE, UNKNOWN, Fact, Film, Form, Frame, Point, Thing, printed
from stories import STORIES
from stories.parts import COLOURS

PICTURE, FINISHED, NOTHING = "<|vision_start|><|image_pad|><|vision_end|>", "all tasks completed", "NONE"
POINT, COLOUR = re.compile(r"<(\d+), (\d+)>"), re.compile(rf"\b({'|'.join(COLOURS)})\b")
# The harness raises most of these at once if the writer does not. The highlights' order is the steps'.
NEVER_LATE = re.compile("initial|execution|demo showed: (touch|go|come|carry)|completed: remain|.* a highlight")
# Lessons for each film. Few are recorded ones, which would soon be learnt by heart.
BANKS, WINDOWS, RECORDED = 3, 2, 0.1


class Lesson(NamedTuple):
    role: str
    prompt: str
    answer: str


class Moment(NamedTuple):
    """As a tick leaves it. The subgoal is empty while the bank cannot ground one."""

    bank: list[str]
    subgoal: str


class Detection(dict[str, str]):
    """Jinja tries an attribute first, and is slow when that fails."""

    __getattr__ = dict.__getitem__


class Episode:
    """A film with its bank. A writer misses some lines, which then come up to two ticks late."""

    def __init__(self, rng: random.Random) -> None:
        self.film, [story] = Film(rng), rng.choices(list(STORIES), list(STORIES.values()))
        story(self.film)
        self.start = self.film.execution_tick or 0
        self.written: list[tuple[int, Fact]] = []
        misses, last_ticks = rng.choice([0, 0.2, 0.6]), dict[object, int]()
        for fact in self.film.facts:
            is_missed = rng.random() < misses and not fact.is_stray and not NEVER_LATE.match(fact.text)
            tick = fact.tick + (rng.randint(1, 2) if is_missed else 0)
            tick = min(tick, self.start) if fact.tick <= self.start else tick
            # One object's lines keep their order, and so do the steps.
            threads = [*fact.places, *[fact.form] * (fact.form in (Form.COMPLETED, Form.SHOWN))]
            tick = max([tick, *(last_ticks.get(it, 0) for it in threads)])
            last_ticks |= dict.fromkeys(threads, tick)
            self.written.append((tick, fact))
        self.written.sort(key=lambda it: (it[0], it[1].form))

    def after(self, tick: int) -> Moment:
        facts, places = [fact for at, fact in self.written if at <= tick], dict[Thing, Point]()
        for fact in facts:
            places |= fact.places
        left = self.film.steps[sum(it.form == Form.COMPLETED for it in facts) :]
        subgoal = left[0].text(places) if left else FINISHED
        return Moment([it.text for it in facts], "" if tick < self.start or UNKNOWN in subgoal else subgoal)

    def banks(self, count: int) -> list[Moment]:
        ticks = sorted({at for at, _ in self.written if at >= self.start})
        return [it for it in map(self.after, self.film.rng.sample(ticks, min(count, len(ticks)))) if it.subgoal]

    def news(self, tick: int) -> list[str]:
        """What the frames have shown by this tick, and the bank lacks. Only one step is under way."""
        facts = [fact for at, fact in self.written if fact.tick <= tick <= at and not fact.is_stray]
        facts.sort(key=lambda it: it.form)
        return [it.text for it in facts[: 1 + sum(it.form != Form.COMPLETED for it in facts)]]

    def detections(self, frame: Frame, is_exact: bool) -> list[Detection]:
        """The arm hides and shifts what is behind it, and passes for other things."""
        film, (row, col), chance, found = self.film, frame.hand, self.film.rng.random, []
        for kind, point in frame.objects:
            if not is_exact and point[0] < row - 8 and abs(point[1] - col) < 24 and chance() < 0.6:
                if chance() < 0.6:
                    continue
                point = film.near(point, 6)
            elif not is_exact and chance() < 0.25:
                point = film.near(point, 1 if abs(point[0] - row) + abs(point[1] - col) > 30 else 3)
            found.append((kind, point))
        extras = [("gripper", frame.hand)] * (row > 4 and chance() < 0.98)
        extras += [("arm", film.near((0.52 * row, col), 5))] * (row > 4)
        extras += [("arm", film.near((0.55 * (row - 60), col + 26), 5))] * (row > 64 and chance() < 0.8)
        if row > 50 and not is_exact and chance() < 0.2:
            extras.append((film.rng.choice(MISTAKEN_CLASSES), film.near((row - 18, col), 24)))
        # They are in the order of the detector's scores, which vary.
        for _ in range(0 if is_exact else film.rng.randint(0, len(found) // 2)):
            extras.append(found.pop(film.rng.randrange(len(found))))
        for extra in extras:
            found.insert(int(chance() * (len(found) + 1)), extra)
        return [Detection({"class": kind, "point": printed(point)}) for kind, point in found]

    def window(self, tick: int) -> dict[str, Any]:
        """The variables of the writer's prompt."""
        frames, (bank, subgoal) = self.film.windows[tick], self.after(tick - 1)
        is_opening = len(frames) == 1
        first = self.film.rng.choice([0.05, 0.1, 0.15, 0.2, 0.0]) if is_opening and tick else 0.0
        shown = [
            {"image": PICTURE, "seconds": round(first + 0.2 * at, 2), "detections": self.detections(it, is_opening)}
            for at, it in enumerate(frames)
        ]
        phase = "execution" if tick >= self.start else "demonstration"
        return {"phase": phase, "subgoal": subgoal, "bank": bank, "frames": shown}


def recorded_in(corpus: Path, role: str) -> list[Lesson]:
    lessons = []
    for file in sorted(corpus.glob("train/*.jsonl")):
        for line in file.read_text().splitlines():
            *_, asked, answered = (it["content"] for it in json.loads(line)["messages"])
            lessons.append(Lesson(role, "".join(it.get("text", PICTURE) for it in asked).strip(), answered))
    return lessons


def varied(lesson: Lesson, rng: random.Random) -> Lesson:
    """The same scene, moved and stretched, with its colours swapped, so that a point must be copied to be right."""
    moves = [(rng.uniform(0.85, 1.15), rng.uniform(-20, 20)) for _ in "rc"]
    colours = dict(zip(COLOURS, rng.sample(COLOURS, len(COLOURS)), strict=True))

    def moved(point: re.Match[str]) -> str:
        at = [
            SIDE / 2 + (int(it) - SIDE / 2) * scale + by for it, (scale, by) in zip(point.groups(), moves, strict=True)
        ]
        return printed((at[0], at[1]))

    return Lesson(lesson.role, *(COLOUR.sub(lambda it: colours[it[0]], POINT.sub(moved, text)) for text in lesson[1:]))


def lessons(pack: Path, recorded: list[Lesson], seed: int) -> Iterator[Lesson]:
    """Without end."""
    rng = random.Random(seed)
    prompts = jinja2.Environment(loader=jinja2.FileSystemLoader(pack / "prompts"), trim_blocks=True, lstrip_blocks=True)
    writers, reasoners = (prompts.get_template(f"{it}_user.jinja") for it in ("writer", "reasoner"))
    while True:
        episode = Episode(rng)
        instruction, ticks = episode.film.instruction, range(len(episode.film.windows))
        for bank, subgoal in episode.banks(BANKS):
            yield Lesson("reasoner", reasoners.render(instruction=instruction, bank=bank, phase="execution"), subgoal)
        # The harness holds an early claim until its evidence comes, while a late one stalls the arm.
        eventful = {fact.tick for fact in episode.film.facts}
        for tick in rng.choices(ticks, [1 + (it in eventful) for it in ticks], k=WINDOWS):
            prompt = writers.render(instruction=instruction, **episode.window(tick)).strip()
            known = [it for it in episode.news(tick) if all(point[0] in prompt for point in POINT.finditer(it))]
            yield Lesson("writer", prompt, "\n".join(known) or NOTHING)
        if recorded and rng.random() < RECORDED:
            yield varied(rng.choice(recorded), rng)


def write_banks(file: Path, films: int, seed: int) -> None:
    """For `gamma corpus plan`."""
    rng = random.Random(seed)
    with file.open("w") as out:
        for episode in (Episode(rng) for _ in range(films)):
            for moment in episode.banks(BANKS):
                print(json.dumps({"instruction": episode.film.instruction, **moment._asdict()}), file=out)
