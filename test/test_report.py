"""A run's report, in Chromium, with a mouse and a keyboard."""

import random
import re
import shutil

import pytest

from rig import browser
from rig.defects import Bed, early_completion
from rig.episodes import gamma
from rig.legibility import SIZES, assert_legible
from rig.records import Run, audit
from rig.runs import RELEASE, cut_short

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="neither chromium nor google-chrome is installed")

BOXES = "[...document.querySelectorAll('%s')].map((it) => it.getBoundingClientRect().toJSON())"
FOCUSED = "document.activeElement.id || document.activeElement.innerText"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with browser.browser(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture
def page(chromium):
    chromium.resize(*SIZES[0])
    yield chromium
    errors, chromium.errors = chromium.errors, []
    assert errors == []


@pytest.fixture(scope="module")
def demo_report(recorded, tmp_path_factory):
    """Its address, and the bank."""
    report = tmp_path_factory.mktemp("report") / "demo.html"
    return report.as_uri(), audit(recorded("demo"), "--report", report)["bank"]


def load(page, bag, folder, *flags):
    found = audit(bag, "--report", folder / "report.html", *flags)
    page.load((folder / "report.html").as_uri())
    return found


def when(page):
    return page.shown("#when")[0]


def line(number):
    return f"#bank li:nth-child({number + 1}) button"


def test_a_failed_run_leads_with_its_outcome_its_episode_and_its_cause(page, tmp_path):
    found = load(page, RELEASE / "timed", tmp_path)
    opening = page.value("document.body.innerText")
    parts = ["Failed", found["instruction"], found["episode"], "Marked a failure", "Likeliest cause", "Verified"]
    places = [opening.index(part) for part in parts]
    assert (places[0], sorted(places)) == (0, places)
    assert found["cause"]["what"] in page.shown("#cause")[0]
    assert when(page).endswith(f"execution tick {found['cause']['tick']}")


def test_it_opens_at_the_defect_and_a_click_on_a_line_shows_its_evidence(page, recorded, tmp_path):
    planted = early_completion(Bed("demo", recorded("demo"), tmp_path, random.Random(0)))
    found = load(page, planted.bag, tmp_path, "--reference", planted.reference)
    bank = [f"{index}{text}" for index, text in enumerate(found["bank"])]
    assert when(page).endswith(f"execution tick {planted.tick}")
    assert page.shown('#bank [aria-current="true"]') == [bank[found["defects"][0]["line"]]]
    assert "unverified, as `defer` is switched off" in page.shown("#evidence")[0]
    assert min(len(page.texts(it)) for it in [".detection", "#marks .admit", "#references button"]) >= 3
    assert_legible(page)

    page.press("Escape")
    page.press("Home")
    assert page.shown("#bank li") == bank[:1]
    page.press("End")
    assert page.shown("#bank li") == bank
    page.click(line(next(at for at, text in enumerate(bank) if "placed over the blue cube" in text)))
    assert re.fullmatch(r"[12]\.\d s: (after )?demonstration tick [123]", when(page))
    assert ("holds from" in page.shown("#evidence")[0], len(page.texts("circle.cited"))) == (True, 2)


def test_the_bank_and_the_subgoal_are_those_of_the_frame_that_is_shown(page, demo_report, demo_ticks):
    page.load(demo_report[0])
    page.press("Home")
    seen = {}
    for _ in range(int(page.value("scrubber.max")) + 1):
        seen[float(when(page).split()[0])] = len(page.shown("#bank li")), page.shown("#subgoal")[0]
        page.press("ArrowRight")
    assert len(seen) > 3 * len(demo_ticks)
    # The recording ends within its last window, so that tick is decided on an earlier frame than its end's.
    seen[demo_ticks[-1]["time"]] = seen.pop(max(seen))
    for time, (lines, subgoal) in seen.items():
        decided = [tick for tick in demo_ticks if tick["time"] < time + 0.06]
        assert subgoal.endswith(decided[-1]["subgoal"] or decided[-1]["hold"]), time
        assert lines == sum(len(tick["wrote"]) for tick in decided), time


def test_a_label_names_what_its_frame_shows_there(page, demo_report):
    page.load(f"{demo_report[0]}#t=12.6")
    assert when(page) == "12.6 s: after execution tick 5"
    page.press("Home")
    # Each label's leader starts at its thing, which must be a box of the class that the label begins with.
    mislabelled = """[...document.querySelectorAll("line.label")].flatMap((leader, at) => {
        const text = document.querySelectorAll("g.label text")[at].textContent;
        const [x, y] = [leader.x1.baseVal.value, leader.y1.baseVal.value];
        const isUnder = (box) => Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < box.width / 2;
        const boxes = [...document.querySelectorAll("rect.detection")].filter((it) => isUnder(it.getBBox()));
        const names = boxes.map((it) => it.textContent.replace(/ [\\d.]+$/, ""));
        const isRight = names.some((name) => text.replace(/^\\d+ /, "").startsWith(name));
        return isRight || text.endsWith("(out of sight)") ? [] : [text];
    })"""
    labels = set()
    for _ in range(int(page.value("scrubber.max"))):
        assert page.value(mislabelled) == [], when(page)
        labels |= set(page.texts("g.label text"))
        (picture,), plates = page.value(BOXES % "#picture"), page.value(BOXES % "g.label")
        for at, a in enumerate(plates):
            assert picture["left"] - 1 <= a["left"] < a["right"] <= picture["right"] + 1, when(page)
            for b in plates[:at]:
                assert (
                    min(a["right"], b["right"]) - max(a["left"], b["left"]) < 1
                    or abs(a["top"] - b["top"]) >= a["height"] - 1
                )
        page.press("ArrowRight")
    assert any(re.fullmatch(r"\d container, hides blue cube", it) for it in labels)


def test_the_address_holds_the_moment_and_the_line_through_a_reload(page, demo_report):
    address, bank = demo_report
    page.load(address)
    page.click(line(4))
    page.press("ArrowRight")
    moment = when(page)
    page.wait_for(f"location.hash.startsWith('#t=' + {float(moment.split()[0])}) && location.hash.endsWith('line=4')")
    page.reload()
    assert (when(page), page.shown("#evidence h2")[0][:7]) == (moment, "Line 4:")
    assert bank[4] in page.shown('#bank [aria-current="true"]')[0]

    page.value("location.hash = 't=0'")
    page.wait_for("document.getElementById('when').innerText.startsWith('0.0 s')")
    assert page.shown("#evidence") == []
    page.load(f"{address}#t=soon&line=999&tick=-1")
    assert when(page)


def test_it_plays_and_keys_work_with_no_click(page, demo_report):
    page.load(f"{demo_report[0]}#t=8.8")
    page.press("ArrowRight", shift=True)
    assert when(page) == "9.2 s: execution tick 1"
    page.press("ArrowLeft")
    assert when(page) == "9.0 s: after execution tick 0"
    page.press(" ")
    page.wait_for("parseFloat(document.getElementById('when').innerText) > 9.5")
    page.press("End")
    last = when(page)
    assert page.shown("#play") == ["Play"]
    page.press("ArrowLeft")
    page.click("#play")
    page.wait_for(f"document.getElementById('when').innerText === {last!r} && play.innerText === 'Play'")


def test_the_focus_and_the_chosen_line_are_kept(page, demo_report):
    address, bank = demo_report
    page.load(address)
    page.press("End")
    page.click(line(6))
    for key in ["Home", "ArrowRight", "End"]:
        page.press(key)
        assert bank[6] in page.value(FOCUSED)
    page.click("#show-detections")
    assert (page.texts("rect.detection"), page.value(FOCUSED)) == ([], "show-detections")
    assert page.shown("#evidence h2")[0].startswith("Line 6:")
    before = when(page)
    page.press("ArrowLeft")
    assert when(page) != before


def test_the_frame_is_in_view_with_no_scrolling_and_each_colour_has_its_key(page, tmp_path):
    load(page, RELEASE / "timed", tmp_path)
    for width, height in SIZES:
        page.resize(width, height)
        (picture,), (key,) = page.value(BOXES % "#picture"), page.value(BOXES % "#picture-key")
        assert (picture["width"] >= 300, key["bottom"] <= height) == (True, True), (width, height)
    assert page.shown("#verdict-key .tag") == ["admit", "defer", "correct", "reject"]
    assert [it.strip(" ◯") for it in page.shown("#picture-key > *")] == ["boxes", "labels", "subgoal", "line"]
    assert_legible(page)


def test_a_what_if_names_its_change_keeps_the_runs_word_and_opens_at_the_first_difference(page, recorded, tmp_path):
    bag = shutil.copytree(recorded("button_unmask"), tmp_path / "bag")
    assert gamma("mark", "failure", "--episode", bag, "--note", "wrong cup").returncode == 0
    change = "sentences.press.evidence.0.dipped_in.below=0.001"
    found = load(page, bag, tmp_path, "--set", change, "--without", "reject")
    first = found["what_if"]["difference"]["changes"][0]
    assert f"--set {change}; --without reject" in page.shown("#what-if")[0]
    assert (page.shown("#badge"), page.shown("#mark")) == (["Failed"], ["Marked a failure: wrong cup."])
    assert when(page).endswith(f"{first['phase']} tick {first['tick']}")
    assert page.shown("#subgoal")[0].startswith("Subgoal: press the button")
    assert page.shown("#recorded")[0].startswith("As recorded: pick up the container")
    assert len(page.shown("#recorded-subgoals button")) > len(page.shown("#subgoals button")) > 0
    assert_legible(page)


def test_a_what_if_keeps_the_runs_warnings(page, recorded, tmp_path):
    load(page, cut_short(shutil.copytree(recorded("demo"), tmp_path / "bag")), tmp_path, "--without", "defer")
    assert page.shown("header .alarm")[0].startswith("Not whole")
    assert page.shown("#badge") == ["Not known"]


def test_it_shows_the_wrist_camera_the_policys_words_and_the_joints(page, tmp_path):
    run = Run.read(RELEASE / "baton")
    start = run.on("window")[0].tick.end
    records = [((it.stamp - start.sec * 10**9 - start.nanosec) / 1e9, it) for it in run.records]
    asked, call = next((time, it.message) for time, it in records if it.topic == "/gamma/policy")
    load(page, RELEASE / "baton", tmp_path)
    page.load(f"{(tmp_path / 'report.html').as_uri()}#t={asked + 0.2}")
    assert all(f"{it.name}: {it.value}" in page.shown("#told")[0] for it in call.texts)
    assert any("wrist" in caption for caption in page.shown("#cameras figcaption"))
    page.wait_for("[...document.querySelectorAll('#cameras img')].every((it) => it.naturalWidth > 100)")

    shown = float(when(page).split()[0])
    measured = [it.message for time, it in records if it.topic == "/gamma/arm/measured" and abs(time - shown) < 0.3]
    assert page.shown("#joints > span:not(.reading)") == measured[0].name
    for kind in ("measured", "commanded"):
        for at, reading in enumerate(page.shown(f".reading .{kind}")[:7]):
            positions = [it.position[at] for it in measured]
            assert min(positions) - 0.05 <= float(reading) <= max(positions) + 0.05
        assert page.value(f"document.querySelector('#joints path.{kind}').getTotalLength()") > 1
    assert_legible(page)


def test_text_from_an_instruction_a_model_or_a_mark_stays_text(page, recorded, tmp_path):
    markup = """</script><!--<script><img id="injected" src=x onerror="throw 1">&amp;{{ 7 * 7 }}"""
    run = Run.read(recorded("button_unmask")).marked(succeeded=False)
    for window, claims in zip(run.on("window"), run.on("claims"), strict=True):
        window.instruction = claims.raw_answer = markup
    run.on("new_lines")[0].lines[0].entry.text = run.on("mark")[0].note = markup
    load(page, run.write(tmp_path / "bag"), tmp_path)
    assert page.texts("#injected") == []
    assert [page.shown(it)[0] for it in ("h1", "#verdicts pre", "#bank li")] == [markup, markup, f"0{markup}"]
    assert markup in page.shown("#mark")[0]
    assert_legible(page)
