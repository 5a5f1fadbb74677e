#!/usr/bin/env python3
"""Runs every mix of the release's and today's commands, coordinator and worker on the same tests.

It builds both versions, unless RELEASED and TODAY name executables that are built already.
"""

import os
import subprocess
import time
from itertools import product
from pathlib import Path
from typing import Any

from rig import (
    PATIENCE_SECONDS,
    ROOT,
    TARGET,
    Team,
    cargo_in_release,
    project,
    run,
    use_every_command,
)

BUILD = ["build", "--bin", "elomill"]
WITH_FILE = "test --dev main --base main --games 4 --option EvalFile=../my.nnue"


def won(pairs: int, state: str) -> Any:
    """Dev mates with White and draws with Black in every pair."""
    return state, [0, 0, 0, pairs, 0]


EXPECTED = {
    "sprt": won(15, "passed"),
    "show": won(15, "passed"),
    "games": won(4, "finished"),
    "restore": won(4, "finished"),
    "executables": ("finished", [0, 0, 1, 0, 0]),
    "chain": ("passed", [won(15, "passed"), won(12, "passed")]),
    "gauntlet": ("finished", [won(4, "finished")] * 2),
    "precision-stop": won(0, "stopped"),
}


def assert_equal(found: Any, expected: Any) -> None:
    assert found == expected, f"found {found}, and not {expected}"


def build_release() -> Path:
    return cargo_in_release(*BUILD) / "debug/elomill"


def build_today() -> Path:
    subprocess.run(["cargo", "--locked", *BUILD], cwd=ROOT, check=True)
    return TARGET / "debug/elomill"


def outcome(job: Any) -> Any:
    if "members" in job:
        return job["state"], [outcome(it["test"]) for it in job["members"]]
    return job["state"], job["pentanomial"]


def check_ordinary_tests(team: Team) -> None:
    answers = use_every_command(team)
    assert_equal({name: outcome(answers[name]) for name in EXPECTED}, EXPECTED)
    assert_equal(answers["race"]["winner"], answers["race"]["members"][0]["test"]["id"])
    assert_equal(answers["faults"]["faults"][0]["ending"], "illegal_move")
    assert_equal(
        [answers[name]["games"] for name in ["tune", "datagen", "history"]], [8, 4, 4]
    )
    assert_equal(answers["pgn"]["pgn"].count('[Result "1-0"]'), 4)
    assert_equal(outcome(answers["list"][-1]), EXPECTED["sprt"])
    assert_equal([it["name"] for it in answers["workers"]], ["first"])


def check_old_coordinator_is_refused(team: Team) -> None:
    """It would drop the file of an option, and the hashes of local executables."""
    before = len(team.json("list"))
    local = "test --dev-cmd ./engine.sh --base-cmd ./engine.sh --games 2"
    for done in [team.run(WITH_FILE), run(team.client, local, team.folder)]:
        assert done.returncode == 2 and "upgrade it" in done.stderr, done
    assert_equal(len(team.json("list")), before)


def check_old_worker_is_left_out(team: Team, today: Path) -> None:
    """It would play without the file of an option, so the test waits for today's worker."""
    number = team.json(f"{WITH_FILE} --detach")["id"]
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "newer worker" not in str(team.json(f"show {number}")["activity"]["waiting"]):
        assert time.monotonic() < deadline, "the test does not say why it waits"
        time.sleep(0.1)
    # The old worker passes the waiting test by, to play a later one.
    assert_equal(team.json("test --dev main --base main --games 2")["games"], 2)
    team.add_worker(today, "second")
    test = team.json(f"resume {number}")
    assert_equal(
        (test["games"], [it["name"] for it in test["workers"]]), (4, ["second"])
    )


def main() -> None:
    versions = {
        "released": Path(os.environ.get("RELEASED") or build_release()).resolve(),
        "today's": Path(os.environ.get("TODAY") or build_today()).resolve(),
    }
    for client, coordinator, worker in product(versions, repeat=3):
        print(
            f"== {client} commands, {coordinator} coordinator, {worker} worker",
            flush=True,
        )
        with (
            project() as folder,
            Team(folder, versions[coordinator], versions[client]) as team,
        ):
            team.add_worker(versions[worker], "first")
            check_ordinary_tests(team)
            (folder.parent / "my.nnue").write_text("weights")
            if client == "today's" and coordinator == "released":
                check_old_coordinator_is_refused(team)
            elif client == "today's" and worker == "released":
                check_old_worker_is_left_out(team, versions["today's"])
    print("All mixes agree.")


if __name__ == "__main__":
    main()
