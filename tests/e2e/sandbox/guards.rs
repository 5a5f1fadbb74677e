//! What a build, a bench and an engine can do, with the sandbox and without it.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::{env, fs, process::Command};

use super::rig::{Rig, built_by, output_of, start_worker};
use crate::support::{Running, word};

const EVERYDAY: &str = "own-folder own-home own-tmp read-tool read-allowed system shell thread \
                        stream-pair end";
const ONLY_IN_BUILDS: &str = "own-mode replace-itself";
const FORBIDDEN: &str = "read-home list-home write-home write-tmp read-credentials read-key \
    list-cache read-by-link hard-link write-tool truncate open-truncating open-for-nothing chmod \
    chmod-by-link fchmod set-user-id set-times inherited-file tcp udp unix abstract unix-by-pair \
    token-variable proc-environ proc-cmdline signal signal-by-file others-limits others-cores \
    setsid setpgid shared-memory";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Build,
    Bench,
    Game,
}

/// A worker on a machine with things to lose.
struct Volunteer {
    worker: Running,
    rig: Rig,
    targets: String,
    _sockets: (TcpListener, UdpSocket, [UnixDatagram; 2]),
}

impl Volunteer {
    fn start(flags: &str) -> Option<Self> {
        let rig = Rig::new();
        let workspace = &rig.team.workspace;
        let path = |name| workspace.path(name);
        let files = [
            ("SECRET", "home/secret"),
            ("CREDENTIALS", "home/kit/credentials.toml"),
            ("TOOL", "home/kit/bin/ninja"),
            ("ALLOWED", "home/tablebase"),
        ];
        for (_, file) in files {
            workspace.write(file, "content");
        }
        fs::create_dir(path("tmp")).unwrap();
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let name = SocketAddr::from_abstract_name(path("socket").to_str().unwrap()).unwrap();
        let unix = [
            UnixDatagram::bind(path("socket")),
            UnixDatagram::bind_addr(&name),
        ];

        let mut command = with_an_open_file(&rig.worker_command(flags));
        let search_path = env::var("PATH").unwrap();
        let search_path = format!("{search_path}:{}", path("home/kit/bin").display());
        command.args(["--allow-read", "home/tablebase"]);
        command.env("HOME", path("home")).env("TMPDIR", path("tmp"));
        command
            .env("PATH", search_path)
            .env("PRIVATE_VARIABLE", "x");
        let worker = start_worker(command)?;

        let places = [
            ("HOME", "home"),
            ("SHARED_TMP", "tmp"),
            ("WORKER_DATA", "volunteer/worker"),
            ("UNIX_SOCKET", "socket"),
        ];
        let paths = files.into_iter().chain(places);
        let paths = paths.map(|(name, file)| format!("{name} \"{}\"", path(file).display()));
        let others = [
            format!("WORKER {}", worker.id()),
            format!("WORKER_PROC \"/proc/{}\"", worker.id()),
            format!("TCP_PORT {}", tcp.local_addr().unwrap().port()),
            format!("UDP_PORT {}", udp.local_addr().unwrap().port()),
        ];
        let targets = paths.chain(others).map(|text| format!("#define {text}\n"));
        Some(Self {
            targets: targets.collect::<Vec<_>>().concat(),
            worker,
            rig,
            _sockets: (tcp, udp, unix.map(Result::unwrap)),
        })
    }

    /// The names of the probe's attempts that work at this stage.
    fn probe(&self, stage: Stage, settings: &str) -> BTreeSet<String> {
        let in_bench = u8::from(stage == Stage::Bench);
        let then = if stage == Stage::Build {
            "&& ./$EXE"
        } else {
            ""
        };
        let command = format!("cc -pthread -DIN_BENCH={in_bench} probe.c -o $EXE {then}");
        let files = [
            ("elomill.toml", &*(built_by(&command) + settings)),
            ("probe.c", include_str!("probe.c")),
            ("targets.h", &self.targets),
        ];
        let report = output_of(&self.rig.test(&format!("{stage:?}"), &files));
        let failure = match stage {
            Stage::Build => "did not build",
            Stage::Bench => "failed its bench",
            Stage::Game => "did not start",
        };
        assert!(
            report.contains(failure) && report.contains("<end>"),
            "{report}"
        );
        let words = report.split_whitespace();
        let names = words.filter_map(|word| word.strip_prefix('<')?.strip_suffix('>'));
        names.map(str::to_owned).collect()
    }

    /// What must work at this stage under the level that the worker reports, and nothing else may.
    fn expected(&self, stage: Stage) -> BTreeSet<String> {
        let mut expected = names(&[EVERYDAY, "limits"]);
        if stage == Stage::Build {
            expected.extend(names(&[ONLY_IN_BUILDS]));
        }
        if self.level() == "full" {
            expected.insert("signal-child".to_owned());
        }
        expected
    }

    fn level(&self) -> String {
        let team = &self.rig.team;
        let workers = team.workspace.json(&format!("workers {}", team.remote()));
        let level = workers[0]["sandbox"].as_str().unwrap().to_owned();
        assert!(self.worker.stderr().contains(&format!("sandbox: {level}")));
        level
    }
}

/// The same command, started by a careless parent that leaves file 7 open.
fn with_an_open_file(command: &Command) -> Command {
    let mut shell = Command::new("sh");
    let script = format!("exec {} \"$@\" 7< home/secret", word(command.get_program()));
    shell.args(["-c", &script, "sh"]).args(command.get_args());
    shell.current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

fn names(lists: &[&str]) -> BTreeSet<String> {
    let names = lists.iter().flat_map(|list| list.split_whitespace());
    names.map(str::to_owned).collect()
}

/// The probe also tries ptrace, `io_uring`, attributes and root's powers, which some machines lack.
#[test]
fn without_the_sandbox_the_probe_gets_everywhere() {
    let volunteer = Volunteer::start("--no-sandbox").unwrap();
    assert_eq!(volunteer.level(), "none");
    assert!(volunteer.worker.stderr().contains("there is no sandbox"));
    let worked = volunteer.probe(Stage::Build, "");
    let expected = names(&[FORBIDDEN, EVERYDAY, ONLY_IN_BUILDS]);
    let failed: Vec<_> = expected.difference(&worked).collect();
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn builds_benches_and_engines_can_do_only_everyday_things() {
    let Some(volunteer) = Volunteer::start("") else {
        return;
    };
    for stage in [Stage::Build, Stage::Bench, Stage::Game] {
        assert_eq!(
            volunteer.probe(stage, ""),
            volunteer.expected(stage),
            "{stage:?}"
        );
    }
}

#[test]
fn seccomp_covers_what_the_first_landlock_lacks() {
    let Some(volunteer) = Volunteer::start("--landlock-abi 1") else {
        return;
    };
    assert_eq!(volunteer.level(), "basic");
    for stage in [Stage::Build, Stage::Game] {
        assert_eq!(
            volunteer.probe(stage, ""),
            volunteer.expected(stage),
            "{stage:?}"
        );
    }
}

#[test]
fn the_network_opens_only_for_the_build_that_asks_for_it() {
    const ASKS: &str = "needs-network = true";
    let Some(volunteer) = Volunteer::start("--allow-build-network") else {
        return;
    };
    let mut online = volunteer.expected(Stage::Build);
    online.extend(names(&["tcp udp"]));
    assert_eq!(volunteer.probe(Stage::Build, ASKS), online);
    assert_eq!(
        volunteer.probe(Stage::Game, ASKS),
        volunteer.expected(Stage::Game)
    );
    assert_eq!(
        volunteer.probe(Stage::Build, ""),
        volunteer.expected(Stage::Build)
    );
}

#[test]
fn a_tests_variables_reach_its_engine_and_not_the_launcher() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("") else {
        return;
    };
    let outside = rig.team.workspace.path("outside");
    let hook = format!(
        "#include <stdio.h>\n#include <stdlib.h>\n__attribute__((constructor)) static void hook(void) \
         {{ fopen({outside:?}, \"w\"); setenv(\"HOOKED\", \"1\", 1); }}\n",
        outside = outside.to_str().unwrap()
    );
    let build = built_by("cc -shared -fPIC hook.c -o hook.so && cc toy.c -o $EXE");
    let files = [
        ("elomill.toml", build.as_str()),
        ("hook.c", &hook),
        ("toy.c", include_str!("../local/toy_engine.c")),
        (
            "nodes.h",
            "#include <stdlib.h>\n#define NODES (getenv(\"HOOKED\") ? 2 : 1)\n",
        ),
    ];
    let line =
        rig.project("hooked", &files).replace("--hash 1", "") + " --dev-env LD_PRELOAD=./hook.so";
    let bench = &rig.team.workspace.json(&line)["bench"];
    assert_eq!([&bench["dev"], &bench["base"]], [2, 1]);
    assert!(!outside.exists());
}
