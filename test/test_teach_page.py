"""The page of `gamma teach`, in Chromium."""

import json
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import yaml

from rig.browser import CHROMIUM, browser
from rig.episodes import assert_refused, gamma
from rig.videos import QUICKLY, TABLETOP, TABLETOP_MARKS, TABLETOP_TASK

MARKUP = '<img src=x onerror="throw 1">'
ROLES = ["object", "cover", "fixture"]
IS_IDLE = "document.querySelector('#working').hidden"


@pytest.fixture
def teaching(tmp_path, monkeypatch):
    """The process, and the address that it has asked the desktop to open."""
    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" >"{tmp_path}/opened"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    subprocess.run(["mkfifo", tmp_path / "opened"], check=True)
    command = ["gamma", "teach", TABLETOP, "--out", tmp_path / "pack", *QUICKLY, "--steps", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = process.stdout.readline()
            assert said.startswith("The page is at http://127.0.0.1:")
            address = (tmp_path / "opened").read_text().strip()
            assert said.endswith(f" {address}\n")
            yield process, address
        finally:
            process.kill()


def on_screen(page, x, y):
    place = page.value(f"new DOMPoint({x}, {y}).matrixTransform(picture.getScreenCTM()).toJSON()")
    return place["x"], place["y"]


def draw(page, box):
    page.drag(on_screen(page, *box[:2]), on_screen(page, *box[2:]))


def show_frame(page, key):
    page.value("scrubber.focus()")
    page.press(key)
    page.wait_for("picture.dataset.masksOf === `0/${scrubber.value}`")


def run(page, button, until):
    page.click(button)
    page.wait_for(f"hint.textContent.includes('{until}') && {IS_IDLE}")


@pytest.mark.skipif(not CHROMIUM, reason="neither chromium nor google-chrome is installed")
def test_from_the_first_box_to_a_pack_that_replays(teaching, tmp_path):
    (process, address), pack = teaching, tmp_path / "pack"
    marks = [mark | {"name": MARKUP} if mark["name"] == "red cube" else mark for mark in TABLETOP_MARKS]
    with browser(tmp_path / "profile") as page:
        page.open(address)
        page.wait_for("picture.dataset.masksOf")
        draw(page, [10, 10, 40, 40])
        page.click("#follow")
        assert "no name yet" in page.wait_for("error.textContent")
        page.click("#things .remove")
        for mark in marks:
            draw(page, mark["box"])
            page.type(mark["name"])
            page.press("Tab")
            for _ in range(ROLES.index(mark["role"])):
                page.press("ArrowDown")
        # A name that is cleared comes back, or the thing would be lost.
        page.click("#things .name")
        page.value("document.activeElement.select()")
        page.type(" ")
        page.click("#things .count")
        page.type("1")
        page.click("#outline")
        for corner in [(0, 60), (480, 60), (480, 270), (0, 270)]:
            draw(page, corner * 2)
        page.click("#outline")
        run(page, "#follow", until="Scrub through")
        show_frame(page, "End")
        assert page.texts("#masks text") == [mark["name"] for mark in marks]

        # The red cube is said to be gone in the last frame, and then its box is drawn there again.
        page.click("#things li:nth-child(2) .absent")
        page.wait_for("document.querySelectorAll('#masks path').length === 3")
        page.click("#things li:nth-child(2) .correct")
        draw(page, marks[1]["box"])
        page.wait_for("fetch('lesson').then((it) => it.json()).then((it) => it.marks[2].box)")

        # The marks outlive the page.
        page.value("window.isOld = true")
        page.open(address)
        page.wait_for("!window.isOld && picture.dataset.masksOf")
        assert page.texts("#things li:nth-child(2) .times button") == ["box at 0.0 s", "×", "box at 11.2 s", "×"]  # noqa: RUF001
        run(page, "#train", until="The pack is ready")
        show_frame(page, "End")
        assert len(page.texts("#masks path")) == 4
        assert page.value("steps.scrollWidth <= steps.clientWidth && document.body.scrollHeight <= innerHeight")
        assert page.texts("#score td:first-child") == sorted(mark["name"] for mark in marks)
        assert all(text.endswith("%") for text in page.texts("#score td:nth-child(n+3)"))
        assert (page.texts("img"), page.errors) == ([], [])
        page.click("#finish")
        assert process.wait(600) == 0

    written = yaml.safe_load((pack / "pack.yaml").read_text())
    assert {name: it["role"] for name, it in written["classes"].items()} == {it["name"]: it["role"] for it in marks}
    assert (written["classes"]["blue cube"]["count"], len(written["work_area"])) == (1, 4)
    assert json.loads((pack / "teach/marks.json").read_text())[0]["box"] == pytest.approx(marks[0]["box"], abs=1)
    replayed = gamma("replay", TABLETOP, "--pack", pack, "--instruction", TABLETOP_TASK, "--json")
    assert json.loads(replayed.stdout.splitlines()[-1])["subgoal"] == "all tasks completed"


def test_only_a_hand_is_a_persons(teaching, tmp_path):
    saved = "fetch('lesson').then((it) => it.json()).then((it) => it.marks[0] ?? {})"
    with browser(tmp_path / "profile") as page:
        page.open(teaching[1])
        page.wait_for("picture.dataset.masksOf")
        draw(page, [10, 10, 40, 40])
        page.type("helper")
        page.press("Tab")
        assert page.value("document.querySelector('#things .whose').hidden")
        for _ in ROLES:
            page.press("ArrowDown")
        page.click("#things .person")
        page.wait_for(f"{saved}.then((it) => it.role === 'hand' && it.person)")
        page.value("document.querySelector('#things .role').focus()")
        page.press("ArrowDown")
        page.wait_for(f"{saved}.then((it) => it.role === 'arm' && !it.person)")
        assert page.errors == []


def test_only_its_own_page_is_answered(teaching, tmp_path):
    def ask(method, path, **headers):
        connection = HTTPConnection(host)
        connection.request(method, path, marks, {name.replace("_", "-"): it for name, it in headers.items()})
        return connection.getresponse()

    host = urlsplit(teaching[1]).netloc
    marks = json.dumps([TABLETOP_MARKS[0] | {"source": TABLETOP.name}])
    edit = f"/marks/{json.load(ask('GET', '/lesson'))['revision']}"
    for method, path in [("GET", "/"), ("GET", "/frames/0/0"), ("PUT", edit), ("POST", "/jobs/finish")]:
        assert ask(method, path, Origin="http://example.org").status == 403
        assert ask(method, path, Origin="http://127.0.0.1:1").status == 403
        assert ask(method, path, Origin="null").status == 403
        assert ask(method, path, Host="127.0.0.1.example.org").status == 403
        assert ask(method, path, Sec_Fetch_Site="cross-site").status == 403
    assert json.loads((tmp_path / "pack/teach/marks.json").read_text()) == []
    assert ask("PUT", edit, Origin=f"http://{host}").status == 200
    assert b"changed in another tab" in ask("PUT", edit).read()
    assert "frame-ancestors 'none'" in ask("GET", "/").headers["content-security-policy"]
    assert ask("GET", "/frames/0/999").status == ask("GET", "/masks/7/0").status == 400
    assert_refused(gamma("teach", "--out", tmp_path / "pack"), "another `gamma teach` is at work")
