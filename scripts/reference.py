#!/usr/bin/env python3
"""Prints docs/parameters.md from the declarations: the nodes' parameters, and the comments on the files' keys.

It reads the structs that serde reads the files with, as rustfmt lays them out. `gamma` must be on the PATH.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).parents[1] / "src"
# Each file's root struct, and where that and the structs within it are declared.
FILES = {
    "pack.yaml": ("PackSpec", ["tasks/spec.rs", "world/classes.rs", "world/sampling.rs"]),
    "A robot file": ("Robot", ["arm/robot.rs"]),
    "An embodiment file": ("Embodiment", ["arm/embodiment.rs"]),
}
FIELD = re.compile(r"((?: +///.*\n)*)((?: +#\[.*\n)*) +(?:pub\S* )?(\w+): (.*),\n")
INTRODUCTION = """# Reference

Every [node's parameters](#node-parameters), [file's keys](#files) and [predicate](#predicates).
`scripts/reference.py` generates this page from the source. Each command's flags and JSON are in its `--help`.
"""
FILES_INTRODUCTION = """# Files

These are YAML. An unknown key is an error, with its file and line.
"""
PREDICATES_INTRODUCTION = """# Predicates

A sentence's `evidence` lists these, as in `resting_on: {object: cube, target: plate}`. `object`, `target` and `by` name
slots. A `radius` is in pixels, and follows the objects' sizes unless given. A number in brackets is a default. Evidence
counts only if it came after the last completed step, and a demonstration is read from pixels alone.
"""


class Field(NamedTuple):
    key: str
    rust_type: str
    comment: str


def joined(comment: str) -> str:
    return " ".join(line.strip().lstrip("/!").strip() for line in comment.splitlines())


def fields_of(struct: str, source: str) -> list[Field]:
    """Empty for a name that is no struct of this source."""
    body = re.search(rf"^(?:pub )?struct {struct} \{{\n(.*?)^\}}", source, re.S | re.M)
    fields = []
    for comment, attributes, name, rust_type in FIELD.findall(body[1] if body else ""):
        renamed = re.search(r'rename = "(\w+)"', attributes)
        if "serde(skip)" not in attributes:
            fields.append(Field(renamed[1] if renamed else name, rust_type, joined(comment)))
    return fields


def key_rows(struct: str, source: str, path: str = "") -> Iterator[str]:
    for key, rust_type, comment in fields_of(struct, source):
        if comment:
            yield f"| `{path}{key}` | {comment} |"
        inner = re.findall(r"\w+", rust_type)[-1]
        suffix = {"IndexMap": ".NAME.", "Vec": "[]."}.get(rust_type.partition("<")[0], ".")
        if not comment and not fields_of(inner, source):
            raise SystemExit(f"{struct}.{key} needs a comment")
        yield from key_rows(inner, source, path + key + suffix)


def predicate_rows() -> Iterator[str]:
    folder = SOURCE / "evidence/predicates"
    listed = (folder / "mod.rs").read_text().partition("\npredicates! {")[2].partition("}")[0]
    for name, struct in re.findall(r"(\w+)::(\w+),", listed):
        source = (folder / name / "mod.rs" if (folder / name).is_dir() else folder / f"{name}.rs").read_text()
        keys = ", ".join(field.key for field in fields_of(struct, source))
        meaning = joined(source.partition("\n\n")[0]).removeprefix(f"`{name}`: ")
        yield f"| `{name}: {{{keys}}}` | {meaning[0].upper()}{meaning[1:]} |"


def main() -> None:
    nodes = subprocess.check_output(["gamma", "node", "--parameters"], text=True)
    parts = [nodes, FILES_INTRODUCTION]
    for title, (struct, paths) in FILES.items():
        rows = key_rows(struct, "".join((SOURCE / path).read_text() for path in paths))
        parts.append("\n".join([f"## {title}\n", "| Key | Meaning |", "|---|---|", *rows, ""]))
    parts += [PREDICATES_INTRODUCTION, "\n".join(["| Predicate | Holds when |", "|---|---|", *predicate_rows(), ""])]
    print(INTRODUCTION, re.sub(r"^#", "##", "\n".join(parts), flags=re.M), sep="\n", end="")


if __name__ == "__main__":
    main()
