//! A real worker beside the scripted coordinator, with an engine that mates in one.

use std::path::PathBuf;
use std::{fs, num::NonZeroU32, time::Duration};

use elomill_arena::{Book, Rules, Sides, Timeouts, Variant};
use elomill_proto::v1::{self, assignment};
use elomill_proto::{Build, BuildTool, Contestant, Input, Location, Program, RelativePath, Setup};
use elomill_worker::{Config, Shutdown, WorkerError};
use rustix::process::{Pid, test_kill_process};
use tokio::task::JoinHandle;

use crate::coordinator::{Coordinator, in_time};

/// It logs its starts and searches in `$RIG`, where files also tell it how to behave.
const ENGINE: &str = r#"
[ -e "$RIG/broken" ] && exit 3
[ "$1" = bench ] && echo 123 nodes 456 nps && exit
echo $$ >> "$RIG/starts"
while read -r command _; do
    case $command in
        uci) echo uciok ;;
        isready) echo readyok ;;
        quit) exit ;;
        go) echo $$ >> "$RIG/searches"
            while [ -e "$RIG/hold" ]; do sleep 0.02; done
            echo bestmove a1a8 ;;
    esac
done"#;

pub struct Rig {
    pub coordinator: Coordinator,
    pub config: Config,
    pub setup: Setup,
    folder: tempfile::TempDir,
}

pub struct Worker {
    pub shutdown: Shutdown,
    task: JoinHandle<Result<(), WorkerError>>,
}

impl Rig {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let coordinator = Coordinator::default();
        let book = folder.path().join("book.epd");
        fs::write(&book, "7k/8/6K1/8/8/8/8/R7 w - - 0 1\n").unwrap();
        let book = Book::read(&book, Variant::Standard).unwrap().book;
        let engine = format!("#!/bin/sh\nRIG='{}'{ENGINE}", folder.path().display());
        let engine = Location::Blob(coordinator.store(engine.into_bytes()));
        let contestant = Contestant {
            program: Program::Executable(Input::new("engine".into(), engine).unwrap()),
            limit: "D=1".parse().unwrap(),
            options: Vec::new(),
        };
        let setup = Setup {
            engines: Sides::from_fn(|_| contestant.clone()),
            book: coordinator.store(book.as_bytes().to_vec()),
            seed: 1,
            rules: Rules::default(),
            timeouts: Timeouts::default(),
            openings: elomill_proto::Openings::Paired,
            tablebases: Vec::new(),
        };
        let mut config = Config::new(coordinator.serve().await, folder.path().join("data"));
        (config.cores, config.sandbox) = (NonZeroU32::new(2), None);
        Self {
            coordinator,
            config,
            setup,
            folder,
        }
    }

    /// Has dev built by a shell command, which finds the rig's folder in `$RIG`.
    pub fn build_dev_with(&mut self, command: &str) {
        let empty = tar::Builder::new(Vec::new()).into_inner().unwrap();
        let snapshot = zstd::encode_all(empty.as_slice(), 1).unwrap();
        let command = format!("RIG='{}'; {command}", self.folder.path().display());
        self.setup.engines.dev.program = Program::Build(Build {
            needs_network: false,
            snapshot: self.coordinator.store(snapshot),
            folder: RelativePath::default(),
            tool: BuildTool::Custom {
                command,
                binary: None,
            },
            network: None,
        });
    }

    /// A request to prepare test 1 for two games at once.
    pub fn prepare(&self) -> assignment::Kind {
        assignment::Kind::Prepare(assignment::Prepare {
            test_id: 1,
            test_name: "mate in one".into(),
            setup: Some(self.setup.clone().into()),
            concurrency: 2,
            bench: v1::BenchPlan::Speed.into(),
            ..Default::default()
        })
    }

    pub fn start(&self) -> Worker {
        let shutdown = Shutdown::default();
        let task = tokio::spawn(elomill_worker::run(self.config.clone(), shutdown.clone()));
        Worker { shutdown, task }
    }

    /// Starts a worker on test 1 with `batch`, and waits until its pairs are in a search on the two
    /// slots. The worker asks for more only while a slot is free.
    pub async fn start_held(&self, batch: assignment::Kind) -> Worker {
        let assignment::Kind::Batch(assignment::Batch { pairs, .. }) = batch else {
            panic!("it is no batch");
        };
        fs::write(self.file("hold"), "").unwrap();
        self.coordinator.assign([self.prepare(), batch]);
        let worker = self.start();
        eventually(|| self.processes("searches").len() == pairs.min(2) as usize).await;
        worker
    }

    pub fn release(&self) {
        fs::remove_file(self.file("hold")).unwrap();
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The process ids in a log.
    pub fn processes(&self, log: &str) -> Vec<Pid> {
        let text = fs::read_to_string(self.file(log)).unwrap_or_default();
        let ids = text.lines().map(|id| id.parse().unwrap());
        ids.filter_map(Pid::from_raw).collect()
    }

    pub fn all_ended(&self, log: &str) -> bool {
        let mut processes = self.processes(log).into_iter();
        processes.all(|process| test_kill_process(process).is_err())
    }
}

impl Worker {
    pub async fn ended(self) -> Result<(), WorkerError> {
        in_time(self.task).await.unwrap()
    }

    pub async fn stop(self) {
        self.shutdown.stop.cancel();
        self.ended().await.unwrap();
    }
}

/// A batch of test 1, whose lease is 100 more than its first pair.
pub fn batch(first_pair: u64, pairs: u32) -> assignment::Kind {
    assignment::Kind::Batch(assignment::Batch {
        trials: Vec::new(),
        lease_id: 100 + first_pair,
        test_id: 1,
        first_pair,
        pairs,
        time_scale: 1.0,
    })
}

pub async fn eventually(condition: impl Fn() -> bool) {
    in_time(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
