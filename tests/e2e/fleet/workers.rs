//! Workers that come, go and share a machine.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use rustix::process::Signal;
use serde_json::Value;

use super::fixture::{
    BOOK, ENDLESS, MATE, engine_that, finished, metric, outbox_size, pairs, submit, test_when,
};
use crate::support::{Running, Team, wait_until};

const SLOW_MATE: &str = "sleep 0.2; echo bestmove a1a8";
const AMPLE_TIME: &str = "--tc 600+0";

fn worker_with(team: &Team, name: &str, flags: &str) -> Running {
    let (address, token) = (&team.address, &team.worker_token);
    let joining = format!("worker --server {address} --token {token} --data {name}");
    team.workspace
        .start(&format!("{joining} --concurrency 1 {flags}"))
}

fn pairs_by(test: &Value, name: &str) -> u64 {
    let workers = test["workers"].as_array().unwrap().iter();
    let own = workers.filter(|worker| worker["name"] == name);
    let counts = own.flat_map(|worker| worker["pentanomial"].as_array().unwrap());
    counts.map(|count| count.as_u64().unwrap()).sum()
}

/// Submits a build of an uncommitted edit, and deletes the repository that it came from.
fn submit_source(team: &Team, flags: &str) {
    let workspace = &team.workspace;
    workspace.write("book.epd", BOOK);
    workspace.write(
        "repo/Makefile",
        "all:\n\tcp engine.sh $(EXE)\n\tchmod +x $(EXE)\n",
    );
    workspace.write("repo/engine.sh", engine_that(MATE));
    let identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
    for line in [
        "init -b main",
        "add .",
        &format!("{identity} commit -m Start"),
    ] {
        let mut git = Command::new("git");
        git.args(line.split(' '))
            .current_dir(workspace.path("repo"));
        Running::start(git).finish().with_code(0);
    }
    workspace.write(
        "repo/engine.sh",
        engine_that(MATE).replace("7 nodes", "8 nodes"),
    );

    let inputs = format!("--repo repo --book book.epd {AMPLE_TIME}");
    let line = format!("test {inputs} {flags} --detach {}", team.remote());
    workspace.run(&line).with_code(0);
    fs::remove_dir_all(workspace.path("repo")).unwrap();
}

#[test]
fn a_worker_builds_source_that_no_repository_has_and_exits_when_idle() {
    let team = Team::start("");
    submit_source(&team, "--games 4");
    assert_eq!(team.show(1)["activity"]["waiting"], "no worker is online");

    let worker = worker_with(&team, "worker", "--exit-when-idle 3");
    let test = finished(&team);
    assert_eq!([&test["bench"]["dev"], &test["bench"]["base"]], [8, 7]);
    assert_eq!([&test["wins"], &test["losses"]], [2, 2]);
    (worker.finish().with_code(0))
        .saying("builds and runs code")
        .saying("trimmed to 4096 MB")
        .saying("playing test 1")
        .saying("which played 4 games")
        .saying("nothing to do")
        .saying("played 4 games in all, and none is left");
}

#[test]
fn a_volunteers_slips_are_answered_with_what_to_do() {
    let team = Team::start("");
    let address = &team.address;
    let link = format!("http://{address}/join/code");
    for (server, flags, advice) in [
        (address, "wrong", &*format!("http://{address}/tokens")),
        (address, &link, "is an invitation"),
        (&link, "any", "is an invitation"),
        (address, "any --concurrency 0", "1 or more"),
        (address, "any --memory 2G", "2048 for 2 GB"),
        (address, "any --memory 2", "only 2 MB"),
    ] {
        let line = format!("worker --data worker --server {server} --token {flags}");
        team.workspace.run(&line).with_code(2).saying(advice);
    }
    let help = team.workspace.run("worker --help").stdout;
    assert!(help.contains("Where its cache"), "{help}");
}

#[test]
fn a_worker_explains_trouble_with_tls_and_has_no_pairs_to_finish() {
    let team = Team::start("");
    let workspace = &team.workspace;
    for name in ["own", "other"] {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        workspace.write(&format!("{name}.pem"), made.cert.pem());
        workspace.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    }
    let tls = "--tls-cert own.pem --tls-key own.key";
    let mut secure = workspace.start(&format!("serve --data secure --listen 127.0.0.1:0 {tls}"));
    let secure_address = secure.wait_for(" at https://");
    for (address, advice) in [
        (&*team.address, "no TLS; use http://"),
        (&*secure_address, "not trusted; pass --ca-cert"),
    ] {
        let joining = format!("worker --server https://{address} --token any");
        let mut worker = workspace.start(&format!("{joining} --data worker --ca-cert other.pem"));
        let reason = worker.wait_for("will keep trying");
        assert!(reason.contains(advice), "{reason}");
        worker.signal(Signal::INT);
        let said = worker.finish().with_code(0).stderr;
        assert!(!said.contains("in play"), "{said}");
    }
}

#[test]
fn two_workers_share_a_folder() {
    let team = Team::start("");
    submit_source(&team, ENDLESS);
    let _workers = [team.worker("shared"), team.worker("shared")];
    let test = test_when(&team, |test| test["workers"][1].is_object());
    assert_eq!(test["crashes"], 0);
    let mut events = test["events"].as_array().unwrap().iter();
    assert!(events.all(|event| event["severity"] == "info"), "{test:#}");
}

#[test]
fn workers_join_and_leave_in_the_middle_of_a_test() {
    let team = Team::start("");
    submit(&team, SLOW_MATE, &format!("{AMPLE_TIME} {ENDLESS}"));
    let early = team.worker("early");
    test_when(&team, |test| pairs_by(test, "early") > 0);
    let _late = team.worker("late");
    test_when(&team, |test| pairs_by(test, "late") > 0);

    early.signal(Signal::TERM);
    early.finish().with_code(0);
    let before = team.show(1);
    let after = test_when(&team, |test| pairs(test) > pairs(&before) + 1);
    assert_eq!(
        pairs_by(&after, "early") + pairs_by(&after, "late"),
        pairs(&after)
    );
    assert_eq!(after["activity"]["workers"], 1);
}

#[test]
fn the_first_sigterm_finishes_the_pair_in_play_and_gives_back_the_rest() {
    let team = Team::start("");
    submit(&team, SLOW_MATE, &format!("{AMPLE_TIME} {ENDLESS}"));
    let worker = team.worker("worker");
    let before = pairs(&test_when(&team, |test| pairs(test) >= 3));

    worker.signal(Signal::TERM);
    worker
        .finish()
        .with_code(0)
        .saying("in play before leaving");
    assert!(pairs(&team.show(1)) > before);
    assert_eq!(metric(&team, "leased_pairs"), 0);
    assert_eq!(outbox_size(&team, "worker"), 0);
}

#[test]
fn the_second_sigterm_abandons_the_pair_in_play() {
    let team = Team::start("");
    let sign = team.workspace.path("searching");
    let never_answer = format!("touch {}", crate::support::word(&sign));
    submit(&team, &never_answer, "--tc 3600+0 --games 100");
    let mut worker = team.worker("worker");
    wait_until("a pair is in play", || sign.exists());

    worker.signal(Signal::TERM);
    worker.wait_for("in play before leaving");
    worker.signal(Signal::TERM);
    worker.finish().with_code(0);
    assert_eq!(pairs(&team.show(1)), 0);
}

#[test]
fn pairs_that_were_played_during_a_long_outage_count_after_it() {
    let mut team = Team::start("--lease-timeout 1");
    submit(&team, SLOW_MATE, &format!("{AMPLE_TIME} {ENDLESS}"));
    let worker = team.worker("worker");
    test_when(&team, |test| pairs(test) >= 3);

    team.kill();
    let mut size = outbox_size(&team, "worker");
    wait_until("it has played on", || {
        let before = std::mem::replace(&mut size, outbox_size(&team, "worker"));
        size > before
    });
    thread::sleep(Duration::from_secs(2));
    drop(worker);
    team.serve();
    let stored = pairs(&team.show(1));

    // With no memory to lend, it can only hand in what it has.
    let worker = worker_with(&team, "worker", "--memory 1 --exit-when-idle 1");
    let said = worker.finish().with_code(0).saying("MB of memory").stderr;
    assert!(!said.contains("refused"), "{said}");
    assert!(pairs(&team.show(1)) > stored);
}
