#!/usr/bin/env python3
"""Uses the Windows build under Wine, alone and beside the Linux one. `.ci/windows` runs it.

tests/platforms/windows.py WINDOWS_BUILD_FOLDER LINUX_BUILD_FOLDER [SCENARIO...]
"""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

WINDOWS_FOLDER, LINUX_FOLDER = (Path(it).resolve() for it in sys.argv[1:3])
WINDOWS = ["wine", str(WINDOWS_FOLDER / "elomill.exe")]
LINUX = [str(LINUX_FOLDER / "elomill")]
# A wait that only a broken program exhausts, however busy the machine is.
PATIENCE_SECONDS = 300
ENGINE = r"'.\my éngines\engine'"
READY_MADE = f"--dev-cmd {ENGINE} --base-cmd {ENGINE}"
ON_LINUX = READY_MADE.replace("\\", "/")
ODDS = "--dev-nodes 2000 --base-nodes 500 --seed 1"
MAKEFILE = '$(EXE):\n\tgcc launcher.c -o $(EXE) -DEVALFILE=\\"$(EVALFILE)\\"\n'
STOPPED = 3


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.2)


def moves(pgn: str) -> list[str]:
    """The games without their tags and comments, which have times in them."""
    words = re.sub(r"\[.*\]|{[^}]*}", "", pgn).split()
    assert len(words) > 100, pgn
    return words


class Scene(ExitStack):
    """A folder with a space and an accent in its name, and the programs that run in it."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(" José")))
        self.engines = self.folder / "my éngines"
        self.engines.mkdir()
        shutil.copy(LINUX_FOLDER / "elomill-engine", self.engines / "engine")
        shutil.copy(WINDOWS_FOLDER / "elomill-engine.exe", self.engines / "engine.exe")
        shutil.copy(WINDOWS_FOLDER / "bcryptprimitives.dll", self.engines)
        self.url = self.remote = ""

    def start(
        self,
        program: list[str],
        line: str,
        stdin: int = subprocess.DEVNULL,
        stdout: int | None = None,
    ) -> subprocess.Popen[bytes]:
        log = self.enter_context((self.folder / "log").open("ab"))
        words = program + shlex.split(line)
        process = subprocess.Popen(
            words, cwd=self.folder, stdin=stdin, stdout=stdout or log, stderr=log
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def run(self, program: list[str], line: str, status: int = 0) -> str:
        process = self.start(program, line, stdout=subprocess.PIPE)
        output = process.communicate(timeout=PATIENCE_SECONDS)[0].decode()
        assert process.returncode == status, f"{line}: {process.returncode}\n{output}"
        return output

    def json(self, program: list[str], line: str, status: int = 0) -> Any:
        return json.loads(self.run(program, f"{line} --json", status))

    def serve(self, program: list[str]) -> None:
        token = self.run(program, "token create --role admin --data served").strip()
        self.start(program, "serve --listen 127.0.0.1:0 --data served")
        wait_until(lambda: "Elomill serves" in self.log())
        self.url = re.findall(r"Elomill serves .* at (\S+)", self.log())[0]
        self.remote = f"--server {self.url} --token {token}"

    def worker(self, program: list[str], name: str) -> subprocess.Popen[bytes]:
        flags = f"--name {name} --data {name} --concurrency 1 --no-sandbox"
        return self.start(program, f"worker {self.remote} {flags}")

    def commit(self, files: dict[str, str]) -> str:
        """Commits a C program that starts our engine, and gives the flags that test it."""
        source = self.folder / "source"
        if not source.exists():
            shutil.copytree(self.engines, source)
            shutil.copy(Path(__file__).with_name("launcher.c"), source)
            (source / "data").mkdir()
            (source / "linked").symlink_to("data")
            (self.folder / "my net.txt").write_text("42\n")
        for name, text in (
            {"Makefile": MAKEFILE, "data/weights.txt": "w"} | files
        ).items():
            (source / name).write_text(text)
        git = "[ -d .git ] || git init -qb main; git add .; git -c user.name=t -c user.email=t@example.org commit -qm Edit"
        subprocess.run(["sh", "-ec", git], cwd=source, check=True)
        return f"--repo source --dev main --base main --network './my net.txt' {ODDS} {self.remote}"

    def running_engines(self) -> int:
        count = 0
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_here = (process / "cwd").readlink().is_relative_to(self.folder)
                # Not by `comm`, which holds the program's name only until it names its main thread.
                program = (process / "cmdline").read_bytes().split(b"\0")[0]
                count += is_here and program.endswith(b"engine.exe")
        return count


def a_local_sprt_plays_the_games_that_linux_does(scene: Scene) -> None:
    flags = f"{ODDS} --sprt 0,50"
    found = scene.json(
        WINDOWS, f"test {READY_MADE} {flags} --data w --pin --pgn 'é w.pgn'"
    )
    expected = scene.json(LINUX, f"test {ON_LINUX} {flags} --data l --pgn l.pgn")
    assert (found["state"], found["pentanomial"]) == ("passed", expected["pentanomial"])
    pgn = [(scene.folder / name).read_text() for name in ["é w.pgn", "l.pgn"]]
    assert moves(pgn[0]) == moves(pgn[1])
    scene.run(WINDOWS, "backup 'é copy' --data w")
    assert moves(scene.run(WINDOWS, "pgn 1 --data 'é copy'")) == moves(pgn[1])
    gauntlet = f'gauntlet "{ENGINE}.exe nodes=9" --dev-cmd {ENGINE} --nodes 99 --games 2 --pgn NUL --data w'
    assert scene.json(WINDOWS, gauntlet)["games"] == 2


def a_killed_test_leaves_no_engine_and_resumes(scene: Scene) -> None:
    flags = f"{ODDS} --games 40"
    test = scene.start(WINDOWS, f"test {READY_MADE} {flags} --data w")
    wait_until(scene.running_engines)
    wait_until(lambda: scene.json(WINDOWS, "show 1 --data w")["games"] > 0)
    assert test.poll() is None
    test.kill()
    wait_until(lambda: scene.running_engines() == 0)
    found = scene.json(WINDOWS, "resume 1 --data w")
    expected = scene.json(LINUX, f"test {ON_LINUX} {flags} --data l")
    assert (found["games"], found["pentanomial"]) == (40, expected["pentanomial"])


def ctrl_c_stops_a_test_and_costs_no_game(scene: Scene) -> None:
    keyboard, terminal = pty.openpty()
    line = f"test {READY_MADE} --nodes 2000 --games 100000 --data w"
    test = scene.start(["setsid", "--ctty", *WINDOWS], line, stdin=terminal)
    wait_until(scene.running_engines)
    wait_until(lambda: scene.json(WINDOWS, "show 1 --data w")["games"] > 0)
    os.write(keyboard, b"\x03")
    assert test.wait(PATIENCE_SECONDS) == STOPPED
    shown = scene.json(WINDOWS, "show 1 --data w")
    assert (shown["state"], shown["faults"], scene.running_engines()) == (
        "stopped",
        [],
        0,
    )


def a_detached_test_goes_on(scene: Scene) -> None:
    scene.run(WINDOWS, f"test {READY_MADE} --tc 1+0.01 --games 2 --detach --data w")
    wait_until(lambda: scene.json(WINDOWS, "show 1 --data w")["state"] == "finished")
    wait_until(lambda: scene.running_engines() == 0)


def a_coordinator_serves_pages_and_a_linux_worker(scene: Scene) -> None:
    scene.serve(WINDOWS)
    scene.worker(LINUX, "linux")
    line = f"test {ON_LINUX} {ODDS} --games 8 --name Crème {scene.remote}"
    assert scene.json(LINUX, line)["games"] == 8
    assert scene.json(WINDOWS, f"show 1 {scene.remote}")["name"] == "Crème"
    page = build_opener(ProxyHandler({})).open(f"{scene.url}/tests/1").read()
    assert "Crème" in page.decode()


def a_mixed_fleet_builds_and_plays_one_test(scene: Scene) -> None:
    scene.serve(LINUX)
    scene.run(WINDOWS, f"worker {scene.remote} --data refused", status=2)
    assert "--no-sandbox" in scene.log()
    windows = scene.worker(WINDOWS, "windows")
    scene.worker(LINUX, "linux")
    games = []
    for system in ["windows", "linux"]:
        flags = scene.commit({"elomill.toml": f"[requires]\nsystems = '{system}'"})
        test = scene.json(LINUX, f"test {flags} --games 8")
        assert [it["name"] for it in test["workers"]] == [system]
        games.append(moves(scene.run(LINUX, f"pgn {test['id']} {scene.remote}")))
    assert games[0] == games[1]

    scene.run(
        LINUX, f"test {scene.commit({'elomill.toml': ''})} --games 100000 --detach"
    )

    def have_both_played() -> bool:
        workers = scene.json(LINUX, f"show 3 {scene.remote}")["workers"]
        return sum(any(it["pentanomial"]) for it in workers) == 2

    wait_until(have_both_played)
    windows.kill()
    wait_until(lambda: scene.running_engines() == 0)


def a_worker_runs_a_custom_command_and_explains_a_forbidden_name(scene: Scene) -> None:
    scene.serve(LINUX)
    scene.worker(WINDOWS, "windows")
    project = """[build]\ncommand = 'mkdir out && copy "engine.exe" out'\nbinary = 'out\\engine'"""
    test = scene.json(
        LINUX, f"test {scene.commit({'elomill.toml': project})} --games 2"
    )
    assert (test["games"], test["faults"]) == (2, [])
    test = scene.json(LINUX, f"test {scene.commit({'aux.c': ''})} --games 2", status=3)
    assert "Windows forbids the name `aux.c`" in test["reason"]


SCENARIOS = [
    a_local_sprt_plays_the_games_that_linux_does,
    a_killed_test_leaves_no_engine_and_resumes,
    ctrl_c_stops_a_test_and_costs_no_game,
    a_detached_test_goes_on,
    a_coordinator_serves_pages_and_a_linux_worker,
    a_mixed_fleet_builds_and_plays_one_test,
    a_worker_runs_a_custom_command_and_explains_a_forbidden_name,
]

if __name__ == "__main__":
    by_name = {it.__name__: it for it in SCENARIOS}
    for name in sys.argv[3:] or by_name:
        began = time.monotonic()
        with Scene() as scene:
            try:
                by_name[name](scene)
            except Exception:
                print(scene.log())
                raise
        print(f"ok {name} ({time.monotonic() - began:.0f} s)", flush=True)
