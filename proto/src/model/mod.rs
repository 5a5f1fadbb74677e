//! The validated counterparts of the messages that both coordinator and workers handle.

mod environment;
mod extra_settings;
mod game;
mod ids;
mod launch;
pub(crate) mod machine;
mod match_settings;
mod openings;
mod pin;
mod preparation;
pub(crate) mod product;
mod program;
mod rules;
mod setup;

pub use environment::{inherited_variables, is_variable_among};
#[doc(hidden)]
pub use extra_settings::ExtraSettings;
pub use game::{decode_ending, decode_side, encode_ending, encode_side};
pub use ids::{LeaseId, TestId, WorkerId};
pub use machine::{SandboxLevel, this_platform};
pub use openings::Openings;
pub use pin::Pin;
pub use preparation::{
    BenchPlan, Failure, FailureKind, Measurement, decode_bench_plan, decode_failure_kind,
    encode_bench_plan, encode_failure_kind,
};
pub use program::{Build, BuildTool, Input, Location, Program, RelativePath};
pub use setup::{Contestant, Setup};
#[doc(hidden)]
pub use {
    launch::{ExtraFile, Launch},
    match_settings::{MatchSettings, OpeningOrder, PgnExtra, PgnExtras, ScaleBy},
};
