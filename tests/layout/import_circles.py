#!/usr/bin/env python3
"""Fails if source files import each other, directly or through others, and prints those imports.

A file imports another when it names an item that the other defines. A re-export is followed to the
definition, so a module that only gathers its children's items is in no circle. Tests do not count.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
# rustfmt ends a top-level item with a brace in the first column.
TEST_MODULE = re.compile(
    r"^#\[cfg\((?:all\()?test\b.*\n(?:#.*\n)*.*mod \w+(?:;| \{\n(?:.*\n)*?\})",
    re.MULTILINE,
)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")

Names = tuple[str, ...]


def leaves(tree: str) -> Iterator[tuple[Names, str]]:
    """Each path of a `use` tree, with the name that it binds."""
    stack: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\w+|[*{},]", tree), ","]:
        if token == "{":
            stack.append(stack[-1] + path)
        elif token not in ",}":
            path.append(token)
            continue
        elif path:
            names = stack[-1] + (path[:-2] if "as" in path else path)
            names = names[:-1] if names[-1] == "self" else names
            yield tuple(names), path[-1] if "as" in path else names[-1]
        if token == "}":
            stack.pop()
        path = []


class Module:
    def __init__(self, file: Path, parent: "Module | None") -> None:
        self.file = file
        self.parent = parent or self
        self.root: Module = parent.root if parent else self
        text = TEST_MODULE.sub("", COMMENT_OR_LITERAL.sub("", file.read_text()))
        self.body = re.sub(r"\bmod \w+;", "", USE.sub("", text))
        self.uses = [
            (path, name, bool(public))
            for public, tree in USE.findall(text)
            for path, name in leaves(tree)
        ]
        folder = file.with_suffix("") if parent and file.stem != "mod" else file.parent
        self.children = {
            name: Module(child, self)
            for name in re.findall(r"\bmod (\w+);", text)
            for child in (folder / f"{name}.rs", folder / name / "mod.rs")
            if child.exists()
        }

    def definer(self, path: Names, depth: int = 0) -> "Module":
        """The module that defines what `path` means here, or this one for another crate's item."""
        if not path or depth > 20:
            return self
        known = {
            "crate": self.root,
            "super": self.parent,
            "self": self,
            **self.children,
        }
        if path[0] in known:
            return known[path[0]].definer(path[1:], depth + 1)
        for target, name, _ in self.uses:
            if name == path[0] and target[0] != name:
                return self.definer(target + path[1:], depth + 1)
        return self

    def imports(self) -> dict["Module", str]:
        """The modules that this one imports, each with one of the names."""
        words = set(re.findall(r"\w+", self.body))
        paths = [
            path for path, name, public in self.uses if not public or name in words
        ]
        paths += [tuple(p.split("::")) for p in re.findall(r"\w+(?:::\w+)+", self.body)]
        found = {self.definer(path): path[-1] for path in paths}
        return {module: name for module, name in found.items() if module is not self}

    def all(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.all()


def main() -> int:
    roots = [
        *ROOT.glob("src/main.rs"),
        *ROOT.glob("*/src/lib.rs"),
        *ROOT.glob("*/src/main.rs"),
    ]
    graph = {m: m.imports() for root in roots for m in Module(root, None).all()}

    def reached(start: Module) -> set[Module]:
        seen, todo = {start}, [start]
        while todo:
            new = graph[todo.pop()].keys() - seen
            seen |= new
            todo += new
        return seen

    reach = {module: reached(module) for module in graph}
    in_circles = [
        f"{a.file.relative_to(ROOT)} imports {name} from {b.file.relative_to(ROOT)}"
        for a, imports in graph.items()
        for b, name in imports.items()
        if a in reach[b]
    ]
    print(
        *sorted(in_circles),
        f"{len(in_circles)} imports in circles among {len(graph)} files",
        sep="\n",
    )
    return 1 if in_circles or not graph else 0


if __name__ == "__main__":
    sys.exit(main())
