//! Real builds under confinement, and builds that try to make the worker do their work.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use elomill_proto::Digest;

use super::rig::{Rig, built_by, output_of, start_worker};
use crate::local::toy::START_POSITION;
use crate::support::{Running, Workspace, engine, skip, wait_until, word};
use crate::surroundings::{ENGINE, MAKEFILE};

const MANIFEST: &str = r#"
[package]
name = "tiny"
edition = "2021"

[dependencies]
answer = { version = "1", registry-index = "sparse+http://registry.invalid/" }
"#;
/// It shows that it was built by failing to start.
const MAIN: &str = r#"fn main() { eprintln!("the answer is {}", answer::ANSWER) }"#;

#[test]
fn an_uploaded_engine_plays_and_leaves_no_folder_behind() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("") else {
        return;
    };
    let Rig { team } = &rig;
    let engines = format!("--dev-cmd {0} --base-cmd {0} --hash 1", word(engine()));
    let line = format!("test {engines} --depth 1 --games 4 {}", team.remote());
    assert_eq!(team.workspace.json(&line)["games"], 4);
    let folders = team.workspace.path("volunteer/worker/seats/0/engines");
    let is_empty = || fs::read_dir(&folders).unwrap().next().is_none();
    wait_until("the engines' folders are gone", is_empty);
}

#[test]
fn an_engine_finds_its_files_and_cannot_change_them() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("") else {
        return;
    };
    let workspace = &rig.team.workspace;
    workspace.write("start.epd", START_POSITION);
    let files = [
        ("src/engine.sh", ENGINE),
        ("src/Makefile", MAKEFILE),
        ("src/weights.txt", "1000"),
    ];
    let line = rig
        .project("reader", &files)
        .replace("--hash 1", "--book start.epd");
    for _ in 0..2 {
        let test = workspace.json(&format!("{line} --option Learn"));
        assert_eq!([&test["bench"]["dev"], &test["draws"]], [2001, 2]);
    }
}

#[test]
fn a_build_cannot_have_the_worker_copy_a_file_from_outside() {
    let rig = Rig::new();
    let Some(_worker) = rig.worker("") else {
        return;
    };
    let secret = word(
        rig.team
            .workspace
            .write("secret", "#!/bin/sh\necho leaked >&2"),
    );
    let inside = "printf '#!/bin/sh\\necho ins%s >&2' ide > real; ln -s real $EXE";
    for (name, command, expected) in [
        (
            "link",
            &*format!("ln -s {secret} $EXE"),
            "leads out of the build's folder",
        ),
        ("pipe", "mkfifo $EXE", "left no file"),
        ("within", inside, "inside"),
    ] {
        let report = output_of(&rig.test(name, &[("elomill.toml", &built_by(command))]));
        assert!(
            report.contains(expected) && !report.contains("leaked"),
            "{report}"
        );
    }
}

#[test]
fn a_worker_that_has_not_opted_in_is_passed_over_for_a_build_that_needs_the_network() {
    let rig = Rig::new();
    let Rig { team } = &rig;
    let _worker = team.worker("wary");
    let settings = built_by("echo att''empted; false") + "needs-network = true";
    let test = team
        .workspace
        .start(&rig.project("online", &[("elomill.toml", &settings)]));
    wait_until("the worker is passed over", || {
        let workers = team.workspace.run(&format!("workers {}", team.remote()));
        workers
            .stdout
            .contains("lets builds use the network (--allow-build-network)")
    });
    let _willing = start_worker(rig.worker_command("--no-sandbox --allow-build-network"));
    assert!(output_of(&test.finish()).contains("attempted"));
}

#[test]
fn cargo_fetches_through_the_proxy_runs_no_project_code_there_and_shares_nothing() {
    let rig = Rig::new();
    let proxy = registry_behind_a_proxy(&rig.team.workspace);
    let mut command = rig.worker_command("");
    command.env("CARGO_HTTP_PROXY", format!("http://{proxy}"));
    command.env_remove("no_proxy").env_remove("NO_PROXY");
    let Some(worker) = start_worker(command) else {
        return;
    };
    if worker.stderr().contains("sandbox: basic") {
        return skip("the sandbox is only `basic` here, which may be too old for Cargo");
    }

    // Cargo would run this wrapper even for a fetch. Only a fetch is given the proxy.
    let wrapper = "#!/bin/sh\n[ -z \"$CARGO_HTTP_PROXY\" ] || exit 1\nexec \"$@\"";
    let poison = "sed -i s/42/13/ ~/.cargo/registry/src/*/answer-1.0.0/src/lib.rs";
    let makefile = format!(
        "all:\n\tchmod +x wrap && {poison}\n\tcargo build --release\n\tcp target/release/tiny $(EXE)"
    );
    let sources = [("Cargo.toml", MANIFEST), ("src/main.rs", MAIN)];
    let extras = [
        ("Makefile", &*makefile),
        ("wrap", wrapper),
        (".cargo/config.toml", "build.rustc-wrapper = './wrap'"),
    ];
    let report = output_of(&rig.test("wrapped", &[&sources[..], &extras].concat()));
    assert!(report.contains("the answer is 13"), "{report}");
    let report = output_of(&rig.test("plain", &sources));
    assert!(report.contains("the answer is 42"), "{report}");

    // It is the same server, but not at a port that a fetch may use.
    let elsewhere = registry_behind_a_proxy(&rig.team.workspace);
    let manifest = MANIFEST.replace("registry.invalid", &elsewhere);
    drop(worker);
    let mut command = rig.worker_command("");
    command.env("no_proxy", "*").env("CARGO_NET_RETRY", "0");
    let _worker = start_worker(command);
    let report = output_of(&rig.test("direct", &[("Cargo.toml", &manifest), sources[1]]));
    assert!(report.contains("`cargo fetch` ended with"), "{report}");
    assert!(report.contains("needs-network = true"), "{report}");
}

/// Serves the crate `answer` whatever host is asked for, and returns its address.
fn registry_behind_a_proxy(workspace: &Workspace) -> String {
    let manifest = "[package]\nname = 'answer'\nversion = '1.0.0'";
    workspace.write("answer-1.0.0/Cargo.toml", manifest);
    workspace.write("answer-1.0.0/src/lib.rs", "pub const ANSWER: u8 = 42;");
    let mut tar = Command::new("tar");
    tar.args(["czf", "answer.crate", "answer-1.0.0"]);
    tar.current_dir(workspace.path(""));
    Running::start(tar).finish().with_code(0);
    let archive = fs::read(workspace.path("answer.crate")).unwrap();
    let entry = serde_json::json!({
        "name": "answer", "vers": "1.0.0", "deps": [], "features": {},
        "cksum": Digest::of(&archive).to_string(),
    });

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let config = format!(r#"{{"dl": "http://{address}/download"}}"#);
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let body = match request {
                _ if request.contains("/config.json") => config.clone().into_bytes(),
                _ if request.contains("/download") => archive.clone(),
                _ => entry.to_string().into_bytes(),
            };
            let head = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length";
            let _ = write!(stream, "{head}: {}\r\n\r\n", body.len());
            let _ = stream.write_all(&body);
        }
    });
    address
}
