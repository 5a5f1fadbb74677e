#!/usr/bin/env python3
"""Checks that no released flag, route, JSON key or protobuf field has gone or changed.

A line of a list has places, a colon, and what each of those places has. What is new passes, and
`--add` puts it in the lists.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any
from urllib.error import HTTPError

from rig import PATIENCE_SECONDS, ROOT, Team, project, run, use_every_command

# A place, and something that it has.
Fact = tuple[str, str]


def flags(program: Path, folder: Path, *words: str) -> Iterator[Fact]:
    """Each flag, argument, variable and choice in the help, with the command that has it."""
    command = ".".join(words) or "elomill"
    text = run(program, " ".join([*words, "-h"]), folder).stdout
    arguments = 0
    for entry in re.split(r"\n(?= {2,6}[-<\[])", text)[1:]:
        if flag := re.match(r" +(-\w)?,? ?(--[\w-]+)( <)?", entry):
            name = flag[2] + "=" * bool(flag[3])
            yield from [(f"{name},{flag[1]}", command)] if flag[1] else []
        else:
            arguments += 1
            name = f"argument{arguments}"
            yield from (
                [(f"{name},optional", command)] if entry.startswith("  [") else []
            )
        yield name, command
        for variable in re.findall(r"\[env: (\w+)", entry):
            yield f"{name},${variable}", command
        for choices in re.findall(r"\[possible values: (.*?)]", entry):
            yield from ((f"{name},{choice}", command) for choice in choices.split(", "))
    for commands in re.findall(r"^\w.*:\n((?:  [a-z].*\n)+)", text, re.MULTILINE):
        for name in set(re.findall(r"^  (\S+)", commands, re.MULTILINE)) - {"help"}:
            yield from flags(program, folder, *words, name)


def settings(program: Path, folder: Path) -> Iterator[Fact]:
    """The keys of files, by how each is refused when it has a value that no key takes."""

    def refusal(file: str, text: str) -> str:
        (folder / file).write_text(text)
        return run(
            program, "test" if file == "elomill.toml" else f"test {file}", folder
        ).stderr

    helps = [
        run(program, f"{it} -h", folder).stdout
        for it in ["test", "tune", "datagen", "race"]
    ]
    keys = set(re.findall(r"^ +--([\w-]+)", "".join(helps), re.MULTILINE))
    for file in ["test.toml", "elomill.toml"]:
        refusals = {key: refusal(file, f"{key} = [[]]") for key in ["zzz", *keys]}
        known = [
            key
            for key, text in refusals.items()
            if not re.search("no such|cannot set", text)
        ]
        assert "zzz" not in known, refusals["zzz"]
        yield from ((file, key) for key in known)
    for table in ["build", "requires"]:
        names = refusal("elomill.toml", f"{table}.zzz = 1").partition("it has ")[2]
        yield from ((f"[{table}]", name) for name in re.findall(r"[\w-]+", names))
    names = refusal("elomill.toml", "preset = 'zzz'").partition("The presets are ")[2]
    yield from (("presets", name) for name in re.findall(r"[\w-]+", names))
    # Some are read without clap, so that no help names them. Builds get one too.
    for path in [*ROOT.glob("src/**/*.rs"), *ROOT.glob("*/src/**/*.rs")]:
        if "tests" not in str(path.relative_to(ROOT)):
            for name in re.findall(r'"(ELOMILL_\w+)"', path.read_text()):
                yield "variables", name


def routes(team: Team) -> Iterator[Fact]:
    """The methods that each path allows. The tests' table of rights has a row for every path."""
    table = (ROOT / "tests/e2e/dashboard/matrix.rs").read_text()
    for path in {"/metrics", *re.findall(r'\("[A-Z]+ (/\S*)", [A-Z]+, \d+\)', table)}:
        try:
            team.ask("OPTIONS", re.sub(r"{\w+}", "1", path))
        except HTTPError as refusal:
            methods = re.findall(r"\w+", refusal.headers.get("Allow", ""))
            yield from (
                (re.sub(r"{\w+}", "{}", path), it) for it in methods if it != "HEAD"
            )


def schema(place: str, node: Any) -> Iterator[Fact]:
    """A JSON Schema. `?` marks a key that may be left out."""
    for part in node.get("allOf", []):
        yield from schema(place, part)
    if "$ref" in node:
        yield place, "=" + node["$ref"].split("/")[-1]
    yield from ((place, f"={value}") for value in node.get("enum", []))
    if "items" in node:
        yield from schema(place + "[]", node["items"])
    for key, inner in node.get("properties", {}).items():
        types = inner.get("$ref", "").split("/")[-1] or inner.get("type", "any")
        types = types if isinstance(types, str) else "|".join(sorted(types))
        yield place, f"{key}{'' if key in node.get('required', []) else '?'}={types}"
        if "$ref" not in inner:
            yield from schema(f"{place}.{key}", inner)


def api(team: Team) -> Iterator[Fact]:
    """The API's description, to which the end-to-end tests hold every answer."""
    document = json.load(team.ask("GET", "/api/v1/openapi.json"))
    for name, node in document["components"]["schemas"].items():
        yield from schema(name, node)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            place = method.upper() + re.sub(r"{\w+}", "{}", path)
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "query":
                    yield place + "?", parameter["name"]
            bodies = operation["responses"] | {"body": operation.get("requestBody", {})}
            for status, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from schema(f"{place}>{status}", content.get("schema", {}))


def keys(place: str, value: Any) -> Iterator[Fact]:
    """The keys of real output, with their types. Tests and series are listed only once."""
    if isinstance(value, list):
        for item in value:
            yield from keys(place + "[]", item)
    elif isinstance(value, dict):
        if {"pentanomial", "settings"} <= value.keys():
            yield place, "=detailed-test" if "events" in value else "=test"
            place = "test"
        elif {"members", "kind"} <= value.keys():
            yield place, "=series"
            place = f"series-{value['kind']}"
        for key, inner in value.items():
            kind = (
                type(inner).__name__.replace("float", "number").replace("int", "number")
            )
            yield place, f"{key}={'null' if inner is None else kind}"
            yield from keys(f"{place}.{key}", inner)


def output(team: Team) -> Iterator[Fact]:
    """What commands print with `--json`, and what webhooks are sent."""
    formats = ["json", "discord", "slack"]
    messages: dict[str, Queue[Any]] = {name: Queue() for name in formats}

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            messages[self.path[1:]].put(json.loads(body))
            self.send_response_only(204)
            self.end_headers()

    receiver = HTTPServer(("127.0.0.1", 0), Receiver)
    Thread(target=receiver.serve_forever, daemon=True).start()
    for name in formats:
        url = f"http://127.0.0.1:{receiver.server_port}/{name}"
        team.ask("POST", "/api/v1/webhooks", {"url": url, "format": name})
    team.add_worker(team.client, "worker")
    answers = use_every_command(team)
    (team.folder / "games.pgn").write_text(answers["pgn"]["pgn"])
    (team.folder / "bad.epd").write_text(
        (team.folder / "book.epd").read_text() + "8/8 w - -\n"
    )
    for name, line in {
        "stats": "stats --ptnml 10,200,500,300,20 --sprt 0,5",
        "stats-pgn": "stats --pgn games.pgn",
        "book-check": "book check bad.epd",
        "doctor": "doctor ./engine.sh",
    }.items():
        answers[name] = json.loads(
            run(team.client, f"{line} --json", team.folder).stdout
        )
    for name, queue in messages.items():
        answers[f"webhook-{name}"] = queue.get(timeout=PATIENCE_SECONDS)
    for name, answer in answers.items():
        yield from keys(name, answer)


def protobuf() -> Iterator[Fact]:
    """Each field, enum value and call, in the message, oneof, enum or service that holds it."""
    for path in ROOT.glob("proto/elomill/v1/*.proto"):
        scope: list[str] = []
        for text, end in re.findall(
            r"([^{};]*)([{};])", re.sub("//.*", "", path.read_text())
        ):
            words = re.findall(r"[\w.]+", text)
            if end == "{":
                scope.append(words[1])
            elif end == "}":
                scope.pop()
            elif scope or words[0] == "package":
                yield ".".join(scope) or "file", ",".join(words)


def read(path: Path) -> set[Fact]:
    lines = (line.split(": ") for line in path.read_text().splitlines())
    return {
        (place, it)
        for left, right in lines
        for place in left.split()
        for it in right.split()
    }


def write(path: Path, facts: Iterable[Fact]) -> None:
    items, places = defaultdict(list), defaultdict(list)
    for place, item in sorted(facts):
        items[place].append(item)
    for place, own in items.items():
        places[" ".join(own)].append(place)
    path.write_text(
        "".join(f"{' '.join(left)}: {right}\n" for right, left in places.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "program", type=Path, help="elomill, built from this working tree"
    )
    parser.add_argument(
        "--add", action="store_true", help="add what is new to the lists"
    )
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    found = {"protobuf": set(protobuf())}
    with project() as folder:
        found["flags"] = {*flags(program, folder), *settings(program, folder)}
    with project() as folder, Team(folder, program, program) as team:
        found |= {
            "routes": set(routes(team)),
            "api": set(api(team)),
            "json": set(output(team)),
        }

    gone = []
    for name, facts in found.items():
        path = Path(__file__).with_name("released") / f"{name}.txt"
        listed = read(path)
        print(f"{name}: {len(listed)} listed, {len(facts - listed)} new")
        # A key that was null may have a value now.
        lost = (
            listed
            - facts
            - {(place, item.split("=")[0] + "=null") for place, item in facts}
        )
        gone += [f"{path.name}: {place}: {item}" for place, item in sorted(lost)]
        if arguments.add:
            write(path, listed | facts)
    if gone:
        sys.exit("\n".join(["These were released, and have gone or changed:", *gone]))


if __name__ == "__main__":
    main()
