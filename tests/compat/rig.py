"""What the compatibility checks share: the release's source, and a team that plays quick tests."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

RELEASE = "29e7c68"
ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
# A wait that only a broken program exhausts, however busy the machine is.
PATIENCE_SECONDS = 300
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("ELOMILL_")
}


def cargo_in_release(*arguments: str, **variables: str) -> Path:
    """Runs cargo on the release, which it takes from git's history, and gives its target folder."""
    source = TARGET / f"release-{RELEASE}"
    source.mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    environment = os.environ | variables | {"CARGO_TARGET_DIR": str(source / "target")}
    subprocess.run(
        ["cargo", "--locked", *arguments], cwd=source, env=environment, check=True
    )
    return source / "target"


def run(program: Path, line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, *shlex.split(line)],
        cwd=folder,
        env=ENVIRONMENT | {"ELOMILL_DATA": str(folder.parent / "data")},
        timeout=PATIENCE_SECONDS,
        capture_output=True,
        text=True,
        check=False,
    )


@contextmanager
def project() -> Iterator[Path]:
    """An engine's repository of three commits. With White it mates at Skill=5 and draws at 0."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "mater")
        folder.mkdir()
        engine = Path(shutil.copy(ROOT / "tests/stored/engine.sh", folder))
        pawns = ["1P6", "2P5", "3P4", "4P3"]
        option = "echo option name EvalFile type string default none"
        files = {
            engine.name: engine.read_text().replace(
                "echo uciok", f"{option}; echo uciok"
            ),
            "Makefile": "all:\n\tinstall engine.sh $(EXE)\n",
            "elomill.toml": 'book = "book.epd"\ntc = "600+0"\nmax-moves = 1\nseed = 1\n',
            "book.epd": "".join(
                f"7k/8/6K1/8/8/8/{row}/R7 w - - 0 1\n" for row in pawns
            ),
            "params.txt": "Skill, int, 2, 0, 5, 1, 0.05\n",
        }
        for name, text in files.items():
            (folder / name).write_text(text)
        commit = (
            "git -c user.name=test -c user.email=test@example.org commit -qm 'Bench: 7'"
        )
        commits = f"for n in 1 2 3; do echo $n >version; git add .; {commit}; done"
        subprocess.run(
            ["sh", "-ec", f"git init -qb main; {commits}"], cwd=folder, check=True
        )
        yield folder


class Team(ExitStack):
    """A coordinator on a free port of loopback, and a client. Each may be of any version."""

    def __init__(self, folder: Path, coordinator: Path, client: Path) -> None:
        super().__init__()
        self.folder, self.client = folder, client
        self.token, self.worker_token = (
            run(coordinator, f"token create --role {role}", folder).stdout.strip()
            for role in ["admin", "worker"]
        )
        server = self.start(coordinator, "serve --listen 127.0.0.1:0 --data data")
        assert server.stdout
        self.url = "http://" + server.stdout.readline().split("http://")[1].strip()

    def start(self, program: Path, line: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [program, *shlex.split(line), "--log-level", "error"],
            cwd=self.folder.parent,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def add_worker(self, program: Path, name: str) -> None:
        place = f"--server {self.url} --token {self.worker_token} --name {name} --data {name}"
        self.start(program, f"worker {place} --concurrency 1 --no-sandbox")

    def run(self, line: str) -> subprocess.CompletedProcess[str]:
        return run(
            self.client, f"{line} --server {self.url} --token {self.token}", self.folder
        )

    def json(self, line: str) -> Any:
        done = self.run(f"{line} --json")
        assert done.returncode == 0, f"{line}: status {done.returncode}\n{done.stderr}"
        return json.loads(done.stdout)

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        data = body and json.dumps(body).encode()
        request = Request(self.url + path, data, headers, method=method)
        return build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_SECONDS)


def use_every_command(team: Team) -> dict[str, Any]:
    """Gives what each command that needs a coordinator prints as JSON. A worker must be running."""
    sides = "--dev main --base main --dev-option Skill=5 --base-option Skill=0"
    lines = {
        "sprt": f"test {sides} --sprt 0,100",
        "games": f"test {sides} --games 8 --nodes 9",
        "executables": "test --dev-cmd ./engine.sh --base-cmd ./engine.sh --games 2 --depth 1",
        "faults": "test --dev main --base main --dev-option Clumsy=true --games 24",
        "tune": "tune --dev main --params params.txt --iterations 4",
        "datagen": "datagen --dev main --random-plies 0 --games 4",
        "chain": f"test {sides} --sprt 0,100 --then sprt=0,150",
        "race": "race 'main Skill=5' 'main Skill=0' --base main --base-option Skill=0 --sprt 0,100",
        "gauntlet": "gauntlet 'main Skill=0' 'main~ Skill=0' --dev main --dev-option Skill=5 --games 8",
        "history": "history main~2..main --games 2",
        "list": "list",
        "list-series": "list --series",
        "workers": "workers",
        "show": "show 1",
        "pgn": "pgn 2",
        "exclude": "exclude 2 1",
        "restore": "restore 2 1",
        "tokens": "token list",
        "accounts": "account list",
        "account-set": "account set worker --trusted",
        "invitations": "invite list",
        "audit-log": "audit-log",
    }
    team.run("invite").check_returncode()
    answers = {name: team.json(line) for name, line in lines.items()}
    # The worker has too few cores for these, so they wait until they are stopped.
    for name, line in [
        ("precision", "test --dev main --base main --precision 0.1"),
        ("bisect", "bisect main~2 main"),
    ]:
        answers[name] = team.json(f"{line} --threads 64 --detach")
        number = answers[name]["id"]
        answers[f"{name}-priority"] = team.json(f"priority {number} 3")
        answers[f"{name}-stop"] = team.json(f"stop {number}")
    return answers
