#!/usr/bin/env python3
"""Runs every mix of the release's and today's commands, coordinator and worker on the same tests.

It builds both versions, unless RELEASED and TODAY name executables that are built already.
"""

import os
import subprocess
from itertools import product
from pathlib import Path
from typing import Any

from rig import ROOT, TARGET, Team, cargo_in_release, project, use_every_command

BUILD = ["build", "--bin", "elomill"]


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
    print("All mixes agree.")


if __name__ == "__main__":
    main()
