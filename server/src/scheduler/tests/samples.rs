//! Tests, machines and results to fill a scheduler with.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU32, NonZeroU64};

use axum::http::HeaderMap;
use elomill_arena::{Ending, EngineOption, OptionOrigin, Rules, Side, Sides, Timeouts};
use elomill_model::{GameScore, Goal, Origin, PairScore, Points, Requirements, Spec};
use elomill_proto::{
    Contestant, Digest, Failure, FailureKind, Input, Location, Measurement, Peer, Program,
    SandboxLevel, Setup, internal::Machine,
};
use elomill_stats::{Bounds, Model, Sprt};

pub const WON: PairScore = pair(Points::Win, Points::Win, Ending::Checkmate);
pub const LOST: PairScore = pair(Points::Loss, Points::Loss, Ending::Checkmate);
pub const LEVEL: PairScore = pair(Points::Win, Points::Loss, Ending::Checkmate);
pub const LOST_ON_TIME: PairScore = pair(Points::Loss, Points::Loss, Ending::TimeLoss);

/// The speed and node count of every bench, unless a test says otherwise.
pub const NPS: u64 = 1_000_000;
pub const NODES: u64 = 4242;

pub const fn pair(first: Points, second: Points, ending: Ending) -> PairScore {
    PairScore([
        GameScore {
            points: first,
            ending,
        },
        GameScore {
            points: second,
            ending,
        },
    ])
}

/// A test of so many pairs on a clock, at which a pair is expected to take 6.8 seconds.
pub fn games(pairs: u64) -> Spec {
    let program = Input::new("engine".to_owned(), Location::Blob(Digest::of("engine"))).unwrap();
    Spec {
        name: "sample".to_owned(),
        engine: "engine".to_owned(),
        setup: Setup {
            engines: Sides::from_fn(|_| Contestant {
                program: Program::Executable(program.clone()),
                limit: "1+0.01".parse().unwrap(),
                options: Vec::new(),
            }),
            book: Digest::of("book"),
            seed: 1,
            rules: Rules::default(),
            timeouts: Timeouts::default(),
            openings: elomill_proto::Openings::Paired,
            tablebases: Vec::new(),
        },
        origins: Sides::from_fn(|_| Origin::default()),
        book_name: "book".to_owned(),
        goal: Goal::Games {
            pairs: NonZeroU64::new(pairs).unwrap(),
        },
        priority: 0,
        weight: NonZeroU32::MIN,
        reference_nps: None,
        requirements: Requirements::default(),
    }
}

/// A test that no simulation reaches the end of.
pub fn endless() -> Spec {
    games(elomill_model::MAX_PAIRS)
}

/// An SPRT with bounds so wide that a few dozen pairs decide it.
pub fn sprt() -> Spec {
    let bounds = Bounds {
        elo0: 0.0,
        elo1: 50.0,
    };
    let goal = Goal::Sprt {
        sprt: Sprt::new(bounds, 0.05, 0.05, Model::Normalized).unwrap(),
        max_pairs: None,
    };
    Spec { goal, ..games(1) }
}

pub fn with_limit(mut spec: Spec, limit: &str) -> Spec {
    for side in Side::BOTH {
        spec.setup.engines[side].limit = limit.parse().unwrap();
    }
    spec
}

pub fn with_option(mut spec: Spec, name: &str, value: u32) -> Spec {
    for side in Side::BOTH {
        spec.setup.engines[side].options.push(EngineOption {
            name: name.to_owned(),
            value: Some(value.to_string()),
            origin: OptionOrigin::User,
        });
    }
    spec
}

pub fn machine(cores: u32) -> Machine {
    Machine {
        name: "box".to_owned(),
        platform: "linux-x86_64".to_owned(),
        cpu: "cpu".to_owned(),
        cpu_features: BTreeSet::new(),
        cores: NonZeroU32::new(cores).unwrap(),
        memory_mb: 1 << 20,
        tools: BTreeMap::new(),
        local: false,
        sandbox: SandboxLevel::Full,
        allows_build_network: false,
        only_engines: Vec::new(),
        preferred_engines: Vec::new(),
    }
}

/// A worker of this release.
pub fn peer() -> Peer {
    let mut headers = HeaderMap::new();
    Peer::announce(&mut headers);
    Peer::of(&headers)
}

pub fn bench(nodes: u64, nps: u64) -> Measurement {
    Measurement {
        nodes: Sides::from_fn(|_| Some(nodes)),
        nps: NonZeroU64::new(nps),
    }
}

pub fn failure(kind: FailureKind) -> Failure {
    Failure {
        kind,
        side: Some(Side::Dev),
        message: "dev broke".to_owned(),
    }
}
