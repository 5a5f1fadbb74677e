//! What benches have shown, kept so that later tests need not wait for them.

use std::fmt::Display;
use std::{fs, path::PathBuf};

use elomill_arena::{Side, Sides};
use elomill_proto::{Digest, Failure, inherited_variables};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::prepare::{Resources, cache::Cache};
use crate::{assignment::PrepareRequest, failure, os};

/// What does not depend on the machine's load, as the speed does.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    /// One node count, which is `None` for an engine with no bench, or several if they vary.
    pub counts: Vec<Option<u64>>,
    pub peak_bytes: u64,
}

/// The entries for the engines of one test.
pub struct BenchMemory<'a> {
    cache: &'a Cache,
    keys: Sides<Digest>,
    expected: Sides<Option<u64>>,
}

impl<'a> BenchMemory<'a> {
    /// A path among `programs` that is in the cache of builds and downloads names its content.
    pub fn new(
        resources: &'a Resources,
        request: &PrepareRequest,
        programs: &Sides<PathBuf>,
    ) -> Self {
        let variables = resources.sandbox.is_none().then(inherited_variables);
        let key = |side| {
            let local = request.setup.engines[side].program.local_executable();
            let local = local.map(|path| (os::file_identity(path), &request.pins));
            let engine = (&programs[side], &request.launches[side], local, &variables);
            Digest::of(format!("bench {engine:?}"))
        };
        Self {
            cache: &resources.benches,
            keys: Sides::from_fn(key),
            expected: request.expected,
        }
    }

    /// What a side's bench shows, and its speed if `run` was called. That happens for an engine that
    /// is new, whose speed is wanted and can be had, or that is stated to give another count.
    pub fn get(
        &self,
        side: Side,
        wants_speed: bool,
        cancel: &CancellationToken,
        run: impl Fn() -> Result<(Shown, Option<u64>), Failure>,
    ) -> Result<(Shown, Option<u64>), Failure> {
        let trouble = |error: &dyn Display| failure::machine("keep what a bench showed", error);
        let mut fresh = None;
        let mut open = || {
            self.cache
                .get(self.keys[side], "bench.json", cancel, |target| {
                    let (shown, _) = fresh.insert(run()?);
                    fs::write(target, serde_json::json!(shown).to_string())
                        .map_err(|it| trouble(&it))
                })
                .map(|file| (file, fresh.take()))
        };
        let file = match open()? {
            (_, Some(fresh)) => return Ok(fresh),
            (file, None) => file,
        };
        let bytes = fs::read(file.path()).map_err(|error| trouble(&error))?;
        let shown: Shown = serde_json::from_slice(&bytes).map_err(|error| trouble(&error))?;
        let is_doubted = self.expected[side].is_some_and(|nodes| shown.counts != [Some(nodes)]);
        if is_doubted || (wants_speed && matches!(shown.counts[..], [Some(_)])) {
            Cache::discard(file);
            return open()?.1.map_or_else(&run, Ok);
        }
        Ok((shown, None))
    }
}
