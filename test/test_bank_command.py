"""`gamma bank`, on a stored bank of each format."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from rig.client import Client
from rig.episodes import ROOT, assert_refused, gamma
from rig.graph import Graph


def stored(folder, version=2):
    return shutil.copy(ROOT / f"test/data/bank_format_{version}.sqlite", folder / "bank.sqlite")


def alter(file, sql):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(f"DROP TRIGGER lines_never_change; DROP TRIGGER lines_never_go; {sql}")


def exported(file):
    run = gamma("bank", "export", "--file", file)
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


@pytest.mark.parametrize(("version", "count"), [(1, 16), (2, 15), (3, 15)])
def test_a_bank_of_each_format_is_read_untouched_and_is_the_same_once_a_node_has_opened_it(tmp_path, version, count):
    file = stored(tmp_path, version)
    before, lines = file.read_bytes(), exported(file)
    shown = gamma("bank", "show", "--file", file).stdout.splitlines()[1:]
    assert shown == [f"{line['index']:3}  {line['entry']['text']}" for line in lines]
    assert (len(lines), lines[-1]["entry"]["text"][:10]) == (count, "completed:")
    assert f"{len(lines)} lines  {lines[0]['instruction']}" in gamma("bank", "list", "--file", file).stdout
    assert file.read_bytes() == before

    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        graph.start("bank")
        client.await_nodes(["bank"])
    assert exported(file) == lines
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("SELECT lines, user_version FROM episodes, pragma_user_version").fetchall() == [
            (len(lines), 3)
        ]


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        ("UPDATE lines SET entry = replace(entry, 'cup', 'can') WHERE line_index = 1", "line 1 is changed"),
        ("UPDATE lines SET seq = 'x' WHERE line_index = 1", "line 1 is changed"),
        ("DELETE FROM lines WHERE line_index = 1", "line 1 is changed, moved or missing"),
        ("UPDATE lines SET line_index = -1 WHERE line_index = 2", "line 0 is changed, moved"),
        ("DELETE FROM lines WHERE line_index = (SELECT max(line_index) FROM lines)", "lines were written, and"),
        ("DELETE FROM episodes", "it has lines, and is not listed"),
    ],
)
def test_a_changed_removed_or_reordered_line_is_found(tmp_path, sql, finding):
    file = stored(tmp_path)
    assert gamma("bank", "verify", "--file", file).stdout == "1 episodes checked, 0 damaged.\n"
    alter(file, sql)
    run = gamma("bank", "verify", "--file", file)
    assert (run.returncode, finding in run.stdout) == (1, True), run.stdout


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(tmp_path):
    file = stored(tmp_path)
    alter(file, """UPDATE episodes SET instruction = ' =SUM(1, 2) "é";@A1' || char(10) || '-1' || char(27) || '[2J'""")
    text = gamma("bank", "export", "--format", "csv", "--file", file).stdout
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [row["text"] for row in rows] == [line["entry"]["text"] for line in exported(file)]
    assert rows[0]["instruction"] == "' =SUM(1, 2) \"é\";'@A1\n'-1\x1b[2J"
    assert "\x1b" not in gamma("bank", "show", "--file", file).stdout


def test_a_newer_bank_a_missing_one_and_an_unknown_episode_are_refused_untouched(tmp_path):
    assert_refused(gamma("bank", "list", "--file", tmp_path / "bank.sqlite"), "No such file")
    assert not list(tmp_path.iterdir())
    file = stored(tmp_path)
    assert_refused(gamma("bank", "show", "' OR 1 --", "--file", file), "has no episode")
    alter(file, "PRAGMA user_version = 4")
    before = file.read_bytes()
    assert_refused(gamma("bank", "export", "--file", file), "it has format 4", "upgrade gamma")
    assert file.read_bytes() == before
