"""The report, in Chromium."""

import html
import json
import random
import re
import subprocess

import pytest

from rig import browser
from rig.defects import Bed, early_completion
from rig.records import Run, audit

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="neither chromium nor google-chrome is installed")

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((it) => it.textContent);
const scrub = (value) => Object.assign(all("#scrubber")[0], { value }).dispatchEvent(new Event("input"));
"""


def in_browser(report, script):
    """What the script returns, once the page has run its own. An error on the page comes back in its place."""
    runner = f"""<script>(async () => {{ {HELPERS} {script} }})().catch(String).then((result) =>
        document.documentElement.dataset.result = JSON.stringify(window.failure ?? result))</script>"""
    page = report.read_text().replace("<body>", "<body><script>onerror = (it) => window.failure = it</script>", 1)
    report.with_name("driven.html").write_text(page + runner)
    command = [*browser.command(report.with_name("profile")), "--virtual-time-budget=5000", "--dump-dom"]
    dom = subprocess.run(
        [*command, report.with_name("driven.html").as_uri()], capture_output=True, text=True, check=True
    )
    return json.loads(html.unescape(re.search(r'data-result="(.*?)"', dom.stdout)[1]))


def test_it_opens_at_the_defect_and_a_click_on_a_line_shows_its_evidence(recorded, tmp_path):
    planted = early_completion(Bed("demo", recorded("demo"), tmp_path, random.Random(0)))
    found = audit(planted.bag, "--reference", planted.reference, "--report", tmp_path / "report.html")
    seen = in_browser(
        tmp_path / "report.html",
        """
        const state = () => ({ when: texts("#when")[0], evidence: texts("#evidence")[0] });
        const opened = { ...state(), line: texts("#bank [aria-current]")[0] };
        scrub(0);
        const first = texts("#bank li");
        scrub(9999);
        const last = texts("#bank li");
        all("#bank button").find((it) => it.textContent.includes("placed over the blue cube")).click();
        const picture = Object.assign(new Image(), { src: all("#picture image")[0].getAttribute("href") });
        await new Promise((resolve) => (picture.onload = resolve));
        const clicked = { ...state(), rings: all("circle.cited").length };
        const counts = [".detection", "#marks .admit", "#references button"].map((it) => all(it).length);
        const subgoals = texts("#subgoals button");
        return { opened, first, last, clicked, counts, subgoals, width: picture.naturalWidth };
        """,
    )
    assert isinstance(seen, dict), seen
    defect, bank = found["defects"][0], [f"{index}{text}" for index, text in enumerate(found["bank"])]
    assert seen["opened"]["when"].endswith(f"execution tick {planted.tick}")
    assert seen["opened"]["line"] == bank[defect["line"]]
    assert "unverified, as `defer` is switched off" in seen["opened"]["evidence"]
    assert (seen["first"], seen["last"], seen["width"]) == (bank[:1], bank, 256)
    assert re.fullmatch(r"[12]\.\d s: demonstration tick [23]", seen["clicked"]["when"])
    assert ("holds from" in seen["clicked"]["evidence"], seen["clicked"]["rings"]) == (True, 2)
    assert min(seen["counts"]) >= 3
    assert "put down the container" in seen["subgoals"]


def test_text_from_an_instruction_or_a_model_stays_text(recorded, tmp_path):
    markup = """</script><!--<script><img id="injected" src=x onerror="window.failure = 1">&amp;{{ 7 * 7 }}"""
    run = Run.read(recorded("button_unmask"))
    for window, claims in zip(run.on("window"), run.on("claims"), strict=True):
        window.instruction = claims.raw_answer = markup
    run.on("new_lines")[0].lines[0].entry.text = markup
    audit(run.write(tmp_path / "bag"), "--report", tmp_path / "report.html")
    script = 'return [all("#injected").length, texts("h1")[0], texts("#verdicts pre")[0], texts("#bank li")[0]];'
    assert in_browser(tmp_path / "report.html", script) == [0, markup, markup, f"0{markup}"]
