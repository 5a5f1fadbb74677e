//! Matching tests to machines, and saying why there is no match.

use axum::http::HeaderMap;
use elomill_model::{FrozenSpec, Requirements, Spec, State};
use elomill_proto::{
    Build, BuildTool, Digest, FailureKind, Peer, Program, RelativePath, internal::Machine, v1,
};

use super::samples::{LEVEL, endless, failure, games, machine, with_option};
use super::simulation::Simulation;
use crate::scheduler::{Assignment, Notice, Policy};

/// The games at once that the machine is told to play, or why it stays idle.
fn fit(spec: &Spec, machine: Machine) -> Result<u32, String> {
    let mut sim = Simulation::new();
    sim.submit(spec.clone());
    let worker = sim.join(machine);
    match sim.ask(worker, &[]) {
        Assignment::Prepare { games_at_once, .. } => Ok(games_at_once.get()),
        Assignment::Idle { reason, .. } => Err(reason),
        Assignment::Batch { .. } => panic!("it has not built the test"),
    }
}

fn needs(what: &str) -> Result<u32, String> {
    Err(format!("test 1 needs {what}"))
}

fn one_persons_machine() -> Simulation {
    Simulation::with_policy(Policy {
        followed_only: true,
        ..Policy::default()
    })
}

#[test]
fn threads_divide_the_cores() {
    let spec = with_option(endless(), "Threads", 4);
    assert_eq!(fit(&spec, machine(11)), Ok(2));
    assert_eq!(fit(&spec, machine(3)), needs("4 cores for one game"));
}

#[test]
fn a_machine_that_is_short_of_memory_uses_fewer_cores_before_it_refuses() {
    let spec = with_option(endless(), "Hash", 1024);
    let with_memory = |memory_mb| {
        fit(
            &spec,
            Machine {
                memory_mb,
                ..machine(8)
            },
        )
    };
    assert_eq!(with_memory(64_000), Ok(8));
    assert_eq!(with_memory(8192), Ok(3));
    assert_eq!(with_memory(2048), needs("2176 MB of memory for one game"));
}

#[test]
fn platform_features_and_tools_must_all_be_there() {
    let requirements = Requirements {
        platform: Some("linux-aarch64".to_owned()),
        cpu_features: vec!["neon".to_owned()],
        tools: vec!["g++>=12.1".parse().unwrap()],
    };
    let spec = Spec {
        requirements,
        ..endless()
    };
    let mut machine = machine(1);
    assert_eq!(fit(&spec, machine.clone()), needs("linux-aarch64"));
    machine.platform = "linux-aarch64".to_owned();
    assert_eq!(fit(&spec, machine.clone()), needs("neon"));
    machine.cpu_features.insert("neon".to_owned());
    assert_eq!(fit(&spec, machine.clone()), needs("g++>=12.1"));

    for (version, fits) in [
        ("9.4", false),
        ("12", false),
        ("12.1.0", true),
        ("13", true),
    ] {
        machine.tools.insert("g++".to_owned(), version.to_owned());
        assert_eq!(fit(&spec, machine.clone()).is_ok(), fits, "{version}");
    }
}

#[test]
fn an_urgent_test_that_does_not_fit_keeps_no_worker_from_another() {
    let mut sim = Simulation::new();
    sim.submit(Spec {
        priority: 9,
        ..with_option(endless(), "Threads", 2)
    });
    let ordinary = sim.submit(endless());
    let [worker] = sim.workers();
    assert_eq!(sim.batch(worker).test, ordinary);
}

#[test]
fn a_test_says_what_it_is_waiting_for() {
    let mut sim = Simulation::new();
    let test = sim.submit(with_option(games(1), "Threads", 2));
    assert_eq!(sim.waiting(test), "no worker is online");
    sim.workers::<20>();
    assert_eq!(
        sim.waiting(test),
        "no online worker fits: it needs 2 cores for one game"
    );

    let [broken, sound] = [2, 2].map(|cores| sim.join(machine(cores)));
    assert_eq!(sim.waiting(test), "waiting for its turn on a worker");
    sim.ask(broken, &[]);
    sim.scheduler
        .note_step(broken, test, "building dev".to_owned());
    assert_eq!(sim.waiting(test), "building dev on worker 21 (box)");

    sim.scheduler
        .decline(broken, test, failure(FailureKind::Machine));
    sim.batch(sound);
    sim.scheduler.disconnect(sound);
    assert!(sim.waiting(test).contains("have left it"));
    sim.join(machine(2));
    assert_eq!(
        sim.waiting(test),
        "its last pairs are with a worker that is offline"
    );
}

#[test]
fn an_idle_worker_says_why_and_is_woken_by_a_new_test() {
    let mut sim = Simulation::new();
    let [busy, idle] = sim.workers();
    assert_eq!(sim.work(idle, &[]).unwrap_err(), "no test is running");
    sim.submit(games(1));
    assert_eq!(sim.notices(idle), [Notice::Wake]);

    sim.batch(busy);
    sim.ask(idle, &[]);
    let statuses = sim
        .scheduler
        .online_workers()
        .into_iter()
        .map(|worker| worker.status);
    let expected = [
        "playing test 1",
        "idle: test 1 has handed out its last pairs",
    ];
    assert_eq!(statuses.collect::<Vec<_>>(), expected);
}

#[test]
fn an_order_to_prepare_that_was_lost_is_not_taken_for_a_build() {
    let mut sim = Simulation::new();
    let forgotten = sim.submit(endless());
    let [worker] = sim.workers();
    sim.ask(worker, &[]);
    sim.submit(Spec {
        priority: 1,
        ..endless()
    });
    sim.batch(worker);
    assert_eq!(
        sim.waiting(forgotten),
        "tests of a higher priority have the workers"
    );
}

#[test]
fn on_one_persons_machine_a_test_that_does_not_fit_fails_at_once() {
    let mut sim = one_persons_machine();
    let test = sim.submit(with_option(games(1), "Threads", 2));
    let [worker] = sim.workers();
    sim.ask(worker, &[]);
    assert!(sim.waiting(test).contains("elomill resume 1"));

    sim.scheduler.watch(test);
    sim.ask(worker, &[]);
    assert_eq!(sim.state(test), State::Error);
}

#[test]
fn on_one_persons_machine_a_test_whose_worker_is_excluded_fails_at_once() {
    let mut sim = one_persons_machine();
    let test = sim.submit(games(2));
    let [worker] = sim.workers();
    sim.scheduler.watch(test);
    sim.play(worker, [LEVEL; 2]);

    sim.scheduler
        .set_excluded(test, worker, true, "admin")
        .unwrap();
    sim.ask(worker, &[]);
    let reason = sim.rows(test).progress.reason.clone().unwrap();
    assert!(reason.contains("elomill restore 1 1"), "{reason}");

    sim.scheduler
        .set_excluded(test, worker, false, "admin")
        .unwrap();
    sim.scheduler.resume(test, "author").unwrap();
    assert_eq!((sim.state(test), sim.counted(test)), (State::Finished, 2));
}

#[test]
fn a_released_worker_is_told_why_it_does_not_get_a_test_with_pins() {
    let mut sim = Simulation::new();
    let mut spec = FrozenSpec::from(endless());
    let pin = v1::Pin {
        path: "/engine".to_owned(),
        sha256: vec![0; 32],
    };
    spec.frozen.pins.push(pin.try_into().unwrap());
    let submitted = sim.submit_frozen(spec);
    sim.scheduler
        .tests
        .get_mut(&submitted)
        .unwrap()
        .submitted
        .author = "owner".to_owned();
    let beside = Machine {
        local: true,
        ..machine(1)
    };
    let new = sim.join(beside.clone());
    sim.peer = Peer::of(&HeaderMap::new());
    let old = sim.join(beside);

    assert_eq!(sim.batch(new).test, submitted);
    assert!(sim.work(old, &[]).is_err());
    let shown = &sim.scheduler.online_workers()[1];
    assert_eq!(shown.version, "0.1.0");
    assert_eq!(
        shown.status,
        "idle: test 1 needs a newer worker, which checks that local files have not changed"
    );
    let plain = sim.submit_as("owner", endless());
    assert_eq!(sim.batch(old).test, plain);
}

#[test]
fn a_released_worker_in_a_test_from_source_leaves_a_caveat() {
    let mut spec = endless();
    spec.setup.engines.dev.program = Program::Build(Build {
        snapshot: Digest::of("source"),
        folder: RelativePath::default(),
        tool: BuildTool::Cargo { binary: None },
        network: None,
        needs_network: false,
    });
    let mut sim = Simulation::new();
    let test = sim.submit(spec);
    for (peer, is_old) in [
        (sim.peer.clone(), false),
        (Peer::of(&HeaderMap::new()), true),
    ] {
        sim.peer = peer;
        let [worker] = sim.workers();
        sim.play(worker, [LEVEL]);
        assert_eq!(sim.rows(test).progress.caveats.has_old_worker, is_old);
    }
}
