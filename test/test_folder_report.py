"""The audit of a folder: as text, as JSON, and in Chromium."""

import json
import shutil
from pathlib import Path

import pytest

from rig import browser
from rig.episodes import assert_refused, gamma
from rig.legibility import assert_legible
from rig.runs import day

MARKUP = """<img id="injected" src=x onerror="throw 1">"""
ODD_NAME = "a #1 & 50% ü?"
FAILED = {"impossible_time", "timed", "wrong"}


@pytest.fixture(scope="module")
def bags(recorded, tmp_path_factory):
    """With two more runs that gamma completed with no fault, of which `wrong` is marked a failure."""
    folder = day(tmp_path_factory.mktemp("day") / "bags")
    for name in (ODD_NAME, "wrong"):
        shutil.copytree(recorded("button_unmask"), folder / name)
    assert gamma("mark", "failure", "--episode", folder / "wrong", "--note", MARKUP).returncode == 0
    assert gamma("runs", folder, "--episode", "timed", "--add-tag", MARKUP).returncode == 0
    return folder


@pytest.fixture(scope="module")
def report(bags):
    assert gamma("audit", bags, "--report", bags.parent / "day #2.html").returncode == 1
    return bags.parent / "day #2.html"


@pytest.fixture
def page(report, tmp_path):
    if not browser.CHROMIUM:
        pytest.skip("neither chromium nor google-chrome is installed")
    with browser.browser(tmp_path) as page:
        page.load(report.as_uri())
        yield page
        assert page.errors == []


def listed(page):
    return page.shown("#runs td.name")


def test_only_a_run_that_succeeded_is_clean_and_each_that_failed_has_a_cause(bags):
    summary = json.loads(gamma("audit", bags, "--json").stdout)
    rows = {Path(it["bag"]).name: it for it in summary["runs"]}
    assert [name for name, it in rows.items() if it["finding"] is None] == [ODD_NAME]
    assert {name for name, it in rows.items() if it["cause"]} == FAILED
    assert {name for name, it in rows.items() if it["succeeded"] is False} == FAILED
    assert {name for name, it in rows.items() if it["damage"]} == {"truncated", "killed"}
    assert sum(task["failed"] for task in summary["tasks"]) == len(FAILED)
    refused = {Path(it["bag"]).name: it["outcome"] for it in summary["refused"]}
    assert refused == {"garbage": "damaged", "newer": "newer", "camera.mcap": "foreign"}

    lines = gamma("audit", bags).stdout.splitlines()
    assert [it for it in lines if it.endswith("clean")] == [f"{bags / ODD_NAME}: clean"]
    assert any(it.startswith(f"{bags / 'wrong'}: completed, marked a failure; memory") for it in lines)


def test_a_failed_runs_cause_is_two_clicks_away_and_the_way_back_keeps_the_filter(page):
    page.click("#filters [value=bad]")
    assert set(listed(page)) == FAILED
    assert "clean" not in "".join(page.shown("#runs td.finding"))
    page.click("#runs tr:not([hidden]) a")
    page.wait_for("document.getElementById('cause') && document.readyState === 'complete'")
    assert page.shown("#cause")[0].startswith("Likeliest cause: memory")
    page.value("history.back()")
    page.wait_for("document.querySelector('[value=bad]')?.ariaPressed === 'true'")
    assert set(listed(page)) == FAILED


def test_a_run_with_any_name_opens_and_leads_back(page):
    page.click("#search")
    page.type("50% BUTTON")
    assert listed(page) == [ODD_NAME]
    page.click("#runs tr:not([hidden]) a")
    page.wait_for("document.getElementById('badge')?.innerText === 'Succeeded'")
    page.click("#back")
    page.wait_for("document.getElementById('runs') !== null")


def test_it_shows_marks_and_damage_as_text_and_sorts_and_filters(page):
    assert (len(listed(page)), listed(page)[-1], page.texts("#injected")) == (11, "setbacks", [])
    assert MARKUP in next(it for it in page.shown("#runs tr") if "wrong" in it)
    assert_legible(page)
    page.click("#filters [value=troubled]")
    assert set(listed(page)) == {"truncated", "killed", "garbage", "newer", "camera.mcap"}
    assert len(page.shown("#runs .alarm")) == 5

    page.click("#filters [value=all]")
    for is_reversed in (False, True):
        page.click("[data-sort=length] button")
        lengths = [float(it.split()[0]) for it in page.shown("#runs td.count") if it]
        assert lengths == sorted(lengths, reverse=is_reversed)
    order = listed(page)
    page.reload()
    assert listed(page) == order
    page.value("tag.focus()")
    page.press("ArrowDown")
    assert listed(page) == ["timed"]


def test_a_report_writes_over_nothing(bags, tmp_path):
    (tmp_path / "day_runs").mkdir()
    assert_refused(gamma("audit", bags, "--report", tmp_path / "day.html"), "day_runs exists")
    assert [path.name for path in tmp_path.iterdir()] == ["day_runs"]
