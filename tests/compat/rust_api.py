#!/usr/bin/env python3
"""Writes a program that uses every public Rust item of the release, and compiles it against today's.

Each line of the program relies on one item as far as any program could: it passes and takes the
exact types, names every field and variant of what is closed, and implements each trait.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rig import ROOT, TARGET, cargo_in_release
from rust_syntax import Syntax

# No program on stable Rust can rely on these.
UNSTABLE_TRAITS = {"Drop", "Freeze", "StructuralPartialEq", "UnsafeUnpin"}
PROTOCOL = "::elomill_proto::v1::"


class Crate:
    def __init__(self, file: Path, exports: dict[str, str]) -> None:
        document = json.loads(file.read_text())
        self.index = {int(key): item for key, item in document["index"].items()}
        self.syntax = Syntax(document["paths"], exports)
        self.public = list(self.exported(document["root"], ""))
        for path, item in self.public:
            exports["::".join(document["paths"][str(item["id"])]["path"])] = path

    def exported(
        self, number: int, module: str, name: str = ""
    ) -> Iterator[tuple[str, Any]]:
        item = self.index[number]
        path = f"{module}::{name or item['name']}"
        match item["inner"]:
            case {"use": {"id": target, "is_glob": True}}:
                for inner in self.index[target]["inner"]["module"]["items"]:
                    yield from self.exported(inner, module)
            case {"use": {"id": target, "name": alias}}:
                yield from self.exported(target, module, alias)
            case {"module": {"items": items}}:
                for inner in items:
                    yield from self.exported(inner, path)
            case _:
                yield path, item

    def uses(self) -> Iterator[str]:
        for path, item in self.public:
            yield f"use {path} as _;"
            yield from self.item(self.syntax, path, item)
        for item in self.index.values():
            if (block := item["inner"].get("impl")) and not block["blanket_impl"]:
                yield from self.implementation(block)

    def item(self, syntax: Syntax, path: str, item: Any, *scopes: Any) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        match kind:
            case "function":
                yield call(syntax, path, item, *scopes)
            case "constant" | "assoc_const":
                yield f"const _: {syntax.type(inner['type'])} = {path};"
            case "static":
                yield f"fn f() {{ let _: *const {syntax.type(inner['type'])} = &raw const {path}; }}"
            case "type_alias":
                yield f"fn f(it: {path}) {{ let _: {syntax.type(inner['type'])} = it; }}"
            case "struct" | "enum":
                yield from self.data(path, item, inner)
            case "trait":
                yield from self.trait(path, inner)
            case _:
                assert kind == "macro", kind

    def data(self, path: str, item: Any, inner: Any) -> Iterator[str]:
        names, where = self.syntax.generics(inner["generics"])
        listed = ", ".join(names)
        syntax = replace(self.syntax, own=f"{path}<{listed}>")
        is_open = "non_exhaustive" in item["attrs"]
        if "variants" in inner:
            variants = [self.index[it] for it in inner["variants"]]
            arms = [
                self.arm(syntax, f"{path}::{it['name']}", it, False) for it in variants
            ]
            if is_open or inner["has_stripped_variants"]:
                arms.append("_ => {}")
            elif all(it["inner"]["variant"]["kind"] == "plain" for it in variants):
                value = -1
                for it in variants:
                    given = it["inner"]["variant"]["discriminant"]
                    value = int(given["value"]) if given else value + 1
                    yield f"const _: () = assert!({path}::{it['name']} as i128 == {value});"
        else:
            # The protocol's messages may gain fields. Its enums, oneofs and services are closed.
            is_message = path.startswith(PROTOCOL) and not names
            arms = [self.arm(syntax, path, item, is_message)]
            if is_message:
                yield f"fn f() {{ {path} {{ ..Default::default() }}; }}"
        yield f"fn f<{listed}>(it: &{syntax.own}) {where} {{ match it {{ {' '.join(arms)} }} }}"

    def arm(self, syntax: Syntax, path: str, item: Any, may_grow: bool) -> str:
        """Matches a struct or a variant, and pins the type of each public field."""
        (inner,) = item["inner"].values()
        match inner["kind"]:
            case {"tuple": fields}:
                is_partial = None in fields
            case {"plain": shape} | {"struct": shape}:
                fields, is_partial = shape["fields"], shape["has_stripped_fields"]
            case _:
                return f"{path} => {{}}"
        names, checks = [], []
        for field in (self.index[it] for it in fields if it is not None):
            name = field["name"] if field["name"].isdigit() else f"r#{field['name']}"
            names.append(f"{name}: _{field['id']}")
            expected = syntax.type(field["inner"]["struct_field"])
            checks.append(f"let _: *const {expected} = _{field['id']};")
        if may_grow or is_partial or "non_exhaustive" in item["attrs"]:
            names.append("..")
        return f"{path} {{ {', '.join(names)} }} => {{ {' '.join(checks)} }}"

    def trait(self, path: str, trait: Any) -> Iterator[str]:
        required, types = [], []
        for item in (self.index[it] for it in trait["items"]):
            if function := item["inner"].get("function"):
                if not function["has_body"]:
                    required.append(f"{signature(self.syntax, item)} {{ loop {{}} }}")
            else:
                bounds = self.syntax.bounds(item["inner"]["assoc_type"]["bounds"])
                types.append(f"{item['name']} = std::pin::Pin<Box<dyn {bounds}>>")
        body = " ".join([*(f"type {it};" for it in types), *required])
        yield f"#[derive(Debug)] struct Own; impl {path} for Own {{ {body} }}"
        if trait["is_dyn_compatible"]:
            yield f"fn f(_: &dyn {path}<{', '.join(types)}>) {{}}"

    def implementation(self, block: Any) -> Iterator[str]:
        syntax = replace(self.syntax, own=self.syntax.type(block["for"]))
        items, trait = [self.index[it] for it in block["items"]], block["trait"]
        if not trait:
            for item in items:
                yield from self.item(
                    syntax, f"<{syntax.own}>::{item['name']}", item, block["generics"]
                )
        elif not block["is_negative"] and trait["path"] not in UNSTABLE_TRAITS:
            types = [
                f"{item['name']} = {syntax.type(item['inner']['assoc_type']['type'])}"
                for item in items
                if "assoc_type" in item["inner"]
            ]
            names, where = syntax.generics(block["generics"])
            listed = ", ".join(names)
            # A supertrait cannot leave a lifetime out.
            bound = replace(syntax, elided="'e").path(trait, *types)
            yield (
                f"trait Needs<'e, {listed}>: {bound} + Sized {where} {{}} "
                f"impl<'e, {listed}> Needs<'e, {listed}> for {syntax.own} {where} {{}}"
            )


def signature(syntax: Syntax, item: Any) -> str:
    """A trait's method, as an implementation has to declare it."""
    function = item["inner"]["function"]
    names, where = syntax.generics(function["generics"])
    inputs = [f"{name}: {syntax.type(it)}" for name, it in function["sig"]["inputs"]]
    output = syntax.type(function["sig"]["output"])
    return f"fn {item['name']}<{', '.join(names)}>({', '.join(inputs)}) -> {output} {where}"


def call(syntax: Syntax, path: str, item: Any, *scopes: Any) -> str:
    """A function with the released signature, which hands its arguments on to today's."""
    function = item["inner"]["function"]
    names, where = syntax.generics(*scopes, function["generics"])
    inputs = function["sig"]["inputs"]
    types = [syntax.type(it) for _, it in inputs]
    arguments = [f"a{place}" for place in range(len(inputs))]
    parameters = list(arguments)
    if inputs and inputs[0][0] == "self":
        path = f"{arguments.pop(0)}.{item['name']}"
        parameters[0] = "mut a0"
        if "borrowed_ref" in inputs[0][1]:
            # A method's result borrows from `self`.
            syntax, names = replace(syntax, elided="'s"), ["'s", *names]
            types[0] = syntax.type(inputs[0][1])
    own_types = [it for it in syntax.generics(function["generics"])[0] if it[0] != "'"]
    is_const, is_async = function["header"]["is_const"], function["header"]["is_async"]
    return (
        f"{'const ' * is_const}{'async ' * is_async}fn f<{', '.join(names)}>"
        f"({', '.join(map(': '.join, zip(parameters, types)))})"
        f" -> {syntax.type(function['sig']['output'])} {where}"
        f" {{ {path}::<{', '.join(own_types)}>({', '.join(arguments)}){'.await' * is_async} }}"
    )


def libraries() -> dict[str, str]:
    """The metadata of each of today's crates and dependencies, which CI's lint has made already."""
    command = "cargo clippy --locked --all-targets --message-format=json-render-diagnostics -- -D warnings"
    lines = subprocess.check_output(command.split(), cwd=ROOT).splitlines()
    return {
        it["target"]["name"]: it["filenames"][0]
        for it in map(json.loads, lines)
        if it["reason"] == "compiler-artifact"
        and not it["profile"]["test"]
        and it["filenames"][0].endswith(".rmeta")
    }


def main() -> None:
    rustdoc = str(Path(__file__).resolve().with_name("rustdoc-json.sh"))
    documents = (
        cargo_in_release("doc", "--quiet", "--no-deps", "--lib", RUSTDOC=rustdoc)
        / "doc"
    )
    exports: dict[str, str] = {}
    crates = [Crate(file, exports) for file in sorted(documents.glob("*.json"))]
    lines = [line for crate in crates for line in crate.uses()]
    assert lines, f"rustdoc wrote nothing in {documents}"
    text = "".join(
        f"mod m{number} {{ {line} }}\n" for number, line in enumerate(lines, 1)
    )
    program = TARGET / "released_api.rs"
    program.write_text(text)

    named = set(re.findall(r"(?<![\w>])::(\w+)", text))
    externs = [
        f"--extern={name}={file}" for name, file in libraries().items() if name in named
    ]
    rustc = "rustc --edition=2024 --crate-type=lib --emit=metadata --cap-lints=allow"
    folders = [f"--out-dir={TARGET}", f"-Ldependency={TARGET}/debug/deps"]
    command = [*rustc.split(), *folders, *externs, str(program)]
    if subprocess.run(command, check=False).returncode:
        sys.exit("A program that was written against the release no longer compiles.")
    print(
        f"{len(lines)} uses of {len(exports)} released items in {len(crates)} crates compile."
    )


if __name__ == "__main__":
    main()
