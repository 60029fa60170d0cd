"""Checks that the Rust code keeps its layers, and that no modules import each other in a circle.

Usage: python3 scripts/layers.py [SRC]. It prints each fault, and exits with 1 if there is one.
`docs/architecture.md` explains the rules.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may depend only on the crates before it.
LAYERS = ["text", "world", "bank", "evidence", "tasks", "harness", "chat", "agents", "episode", "storage"]
# These hold programs or tests of their own, and are no part of their crate's library.
OTHER_TARGETS = {"bin", "tests", "probe", "build.rs"}

# A module's path within its crate, such as ("perception", "grid"). The crate's root is ().
Module = tuple[str, ...]
Graph = dict[Module, set[Module]]

COMMENT_OR_STRING = re.compile(r'//[^\n]*|r#".*?"#|\'"\'|"(?:\\.|[^"\\])*"', re.DOTALL)
USE = re.compile(r"\b(pub(?:\([\w ]+\))? )?use ([^;]+);")
WRITTEN_OUT = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def flattened(tree: str) -> list[list[str]]:
    """The paths of a `use` tree: `a::{b, c as d}` has `a::b` and `a::c as d`."""
    paths: list[list[str]] = []
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for token in re.findall(r"\w+(?: as \w+)?|[{},*]", f"{tree},"):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = []
        elif token in ",}":
            if path:
                paths.append([name for name in prefixes[-1] + path if name != "self"])
            if token == "}":
                prefixes.pop()
            path = []
        else:
            path.append(token)
    return paths


class Crate:
    def __init__(self, folder: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(folder.rglob("*.rs")):
            parts = file.relative_to(folder).parts
            if parts[0] not in OTHER_TARGETS:
                module = parts[:-1] if file.stem in ("lib", "mod") else (*parts[:-1], file.stem)
                # A file's own unit tests may use what they like.
                self.code[module] = COMMENT_OR_STRING.sub("", file.read_text()).partition("#[cfg(test)]")[0]

    def uses(self, module: Module, *, exported: bool) -> Iterator[list[str]]:
        for visibility, tree in USE.findall(self.code[module]):
            if bool(visibility) == exported:
                yield from flattened(tree)

    def home(self, module: Module, path: list[str]) -> Module | None:
        """The module that defines what `path` names in `module`, past any `pub use`. None for another crate's."""
        first = path[0].partition(" as ")[0]
        if first not in ("crate", "super") and (*module, first) not in self.code:
            return None
        for step in path:
            name = step.partition(" as ")[0]
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.code:
                module = (*module, name)
            else:
                exports = self.uses(module, exported=True)
                source = next((it for it in exports if it[-1].rpartition(" as ")[2] == name), None)
                return self.home(module, source) if source else module
        return module

    def imports(self) -> Graph:
        """What each file uses. To pass a name on with `pub use` is no use of it, unless the file names it again."""
        graph: Graph = {}
        for module, code in self.code.items():
            body = USE.sub("", code)
            words = set(re.findall(r"\w+", body))
            paths = list(self.uses(module, exported=False))
            paths += [it for it in self.uses(module, exported=True) if it[-1].rpartition(" as ")[2] in words]
            paths += [it.split("::") for it in WRITTEN_OUT.findall(body)]
            homes = (self.home(module, path) for path in paths)
            graph[module] = {home for home in homes if home is not None and home != module}
        return graph


def between_siblings(imports: Graph) -> Graph:
    """A folder counts as one module beside the others of its parent. A parent and its children count as one."""
    graph: Graph = {}
    for user, uses in imports.items():
        for used in uses:
            depth = next((at for at, (a, b) in enumerate(zip(user, used, strict=False)) if a != b), None)
            if depth is not None:
                graph.setdefault(user[: depth + 1], set()).add(used[: depth + 1])
    return graph


def circle(graph: Graph) -> str | None:
    try:
        graphlib.TopologicalSorter({module: sorted(used) for module, used in sorted(graph.items())}).prepare()
    except graphlib.CycleError as error:
        return " -> ".join("::".join(module) or "lib" for module in reversed(error.args[1]))
    return None


def faults(src: Path) -> Iterator[str]:
    for folder in sorted(path for path in src.iterdir() if (path / "lib.rs").exists()):
        imports = Crate(folder).imports()
        found = circle(between_siblings(imports))
        if folder.name in LAYERS:
            # In a layer, not even a parent and its child may use each other.
            found = found or circle(imports)
            manifest = (folder / "Cargo.toml").read_text()
            for name in re.findall(r"^gamma-([\w-]+)", manifest, re.MULTILINE):
                if name not in LAYERS[: LAYERS.index(folder.name)]:
                    yield f"{folder.name} depends on {name}, which is no layer before it"
        if found:
            yield f"in {folder.name}, modules import each other in a circle: {found}"


def main() -> None:
    src = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    found = list(faults(src))
    for fault in found:
        print(fault)
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
