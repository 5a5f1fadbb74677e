//! What benches have shown, kept so that later tests need not wait for them.

use std::fmt::Display;
use std::time::{Duration, SystemTime};
use std::{fs, num::NonZeroU32, path::Path, path::PathBuf};

use elomill_arena::{Side, Sides};
use elomill_proto::{Digest, Failure, inherited_variables};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::prepare::{Resources, cache::Cache};
use crate::{assignment::PrepareRequest, failure, os};

/// For how long a speed may scale clocks. A machine's other load comes and goes.
const SPEED_LIFE: Duration = Duration::from_mins(15);

/// What a bench has shown.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    /// One node count, which is `None` for an engine with no bench, or several if they vary.
    pub counts: Vec<Option<u64>>,
    pub peak_bytes: u64,
    pub nps: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    shown: Shown,
    /// The machine and the copies with which the speed was measured, and when. Machines may share
    /// a folder.
    timed: Option<(String, SystemTime)>,
}

impl Entry {
    fn has_speed(&self, load: &str, of_any_age: bool) -> bool {
        let is_recent = |at: &SystemTime| at.elapsed().is_ok_and(|age| age < SPEED_LIFE);
        (self.timed.as_ref())
            .is_some_and(|(then, at)| then == load && (of_any_age || is_recent(at)))
    }
}

/// The entries for the engines of one test.
pub struct BenchCache<'a> {
    resources: &'a Resources,
    keys: Sides<Digest>,
    expected: Sides<Option<u64>>,
    any_speed: bool,
}

impl<'a> BenchCache<'a> {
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
            resources,
            keys: Sides::from_fn(key),
            expected: request.expected,
            any_speed: request.any_speed,
        }
    }

    /// What a side's bench shows, with the speed of so many `copies` at once if that is wanted. `run`
    /// is called for an engine that is new, has no recent speed, or is stated to give another count.
    pub fn get(
        &self,
        side: Side,
        copies: Option<NonZeroU32>,
        cancel: &CancellationToken,
        run: impl Fn() -> Result<Shown, Failure>,
    ) -> Result<Shown, Failure> {
        let Resources {
            machine, benches, ..
        } = self.resources;
        let load = copies.map(|copies| format!("{copies} on {}, {}", machine.name, machine.cpu));
        let trouble = |error: &dyn Display| failure::machine("keep what a bench showed", error);
        let mut fresh = None;
        let mut open = || {
            let make = |target: &Path| {
                let (shown, timed) = (run()?, load.clone().map(|it| (it, SystemTime::now())));
                let entry = serde_json::json!(fresh.insert(Entry { shown, timed }));
                fs::write(target, entry.to_string()).map_err(|it| trouble(&it))
            };
            let file = benches.get(self.keys[side], "bench.json", cancel, make);
            file.map(|file| (file, fresh.take().map(|it: Entry| it.shown)))
        };
        let file = match open()? {
            (_, Some(fresh)) => return Ok(fresh),
            (file, None) => file,
        };
        let bytes = fs::read(file.path()).map_err(|error| trouble(&error))?;
        let entry: Entry = serde_json::from_slice(&bytes).map_err(|error| trouble(&error))?;
        let lacks_speed = load
            .as_ref()
            .is_some_and(|load| !entry.has_speed(load, self.any_speed));
        let shown = entry.shown;
        let is_doubted = self.expected[side].is_some_and(|nodes| shown.counts != [Some(nodes)]);
        if is_doubted || (lacks_speed && matches!(shown.counts[..], [Some(_)])) {
            Cache::discard(file);
            return open()?.1.map_or_else(&run, Ok);
        }
        Ok(shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_serves_the_same_load_and_scales_clocks_only_while_it_is_recent() {
        let mut entry: Entry = serde_json::from_str(r#"{"counts": [7], "peak_bytes": 1}"#).unwrap();
        assert!(!entry.has_speed("2", true));
        for (age, is_recent) in [(SPEED_LIFE / 2, true), (SPEED_LIFE * 2, false)] {
            entry.timed = Some(("2".to_owned(), SystemTime::now() - age));
            assert_eq!(entry.has_speed("2", false), is_recent);
            assert!(entry.has_speed("2", true) && !entry.has_speed("4", true));
        }
    }
}
