"""Completion in a real bash, and `gamma pack list`."""

import json
import subprocess

import pytest

from rig.episodes import gamma

COMPLETE = """
source <(gamma completions bash)
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_TYPE=9
$(complete -p gamma | sed -E 's/.* -F ([^ ]+) .*/\\1/') gamma "${@: -1}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ru", ["run", "runs"]),
        ("runs --compare po", ["policy"]),
        ("mark fa", ["failure"]),
        ("replay bag --pack tab", ["tabletop"]),
        ("pack check cu", ["cups/"]),
        # Other programs read these.
        ("run --epi", ["--episodes"]),
        ("teach --mar", ["--marks"]),
        ("demo --ra", ["--rate"]),
    ],
)
def test_bash_completes(typed, expected, tmp_path):
    (tmp_path / "cups").mkdir()
    command = ["bash", "-c", COMPLETE, "bash", "gamma", *typed.split()]
    assert sorted(subprocess.check_output(command, cwd=tmp_path, text=True).split()) == expected


def test_packs_are_listed_and_a_broken_one_is_named(tmp_path):
    for name in ("cups", "broken"):
        gamma("pack", "new", tmp_path / name)
    (tmp_path / "broken/pack.yaml").write_text("classes: [")
    packs = {it["name"]: it for it in json.loads(gamma("pack", "list", tmp_path, "--json").stdout)}
    assert [name for name, it in packs.items() if it["is_bundled"]] == [
        "kitchen",
        "robomemarena",
        "robomme",
        "tabletop",
    ]
    assert (packs["robomme"]["detector"], len(packs["robomme"]["tasks"])) == ("compact", 16)
    assert "plate" in packs[str(tmp_path / "cups")]["classes"]
    assert "pack.yaml" in packs[str(tmp_path / "broken")]["error"]
    assert "broken (yours) cannot be read" in gamma("pack", "list", tmp_path).stdout
