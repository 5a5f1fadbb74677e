//! The environment variables under which a local test began. Its builds and engines see them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::{fs, io};

use anyhow::Context;
use elomill_proto::{Digest, inherited_variables};
use elomill_server::DataDir;

use crate::endpoint::worker_folder;
use crate::job::Job;

/// This command's variables, one to a line. Only hashes of the values are kept, since some are secrets.
pub fn own() -> String {
    let line = |(name, value): (OsString, OsString)| {
        let hash = Digest::of(value.as_encoded_bytes());
        format!("{hash} {:?}", name.to_string_lossy())
    };
    let lines: Vec<String> = inherited_variables().into_iter().map(line).collect();
    lines.join("\n")
}

/// Remembers the variables `now` if the job has not run before. Otherwise gives a warning if they
/// differ from the remembered ones.
pub fn check(dir: &DataDir, job: &Job, now: &str) -> anyhow::Result<Option<String>> {
    let id = match job {
        Job::Test(test) => test.series.unwrap_or(test.id),
        Job::Series(_) => job.id(),
    };
    let folder = worker_folder(dir).join("variables");
    let path = folder.join(id.to_string());
    let first = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(&folder)
                .and_then(|()| fs::write(&path, now))
                .with_context(|| format!("cannot write {}", path.display()))?;
            return Ok(None);
        }
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let [now, first]: [BTreeSet<&str>; 2] = [now, &first].map(|text| text.lines().collect());
    let changed = now.symmetric_difference(&first);
    let names: BTreeSet<&str> = changed
        .filter_map(|line| Some(line.split_once(' ')?.1))
        .collect();
    let names: Vec<&str> = names.into_iter().collect();
    Ok((!names.is_empty()).then(|| {
        format!(
            "these environment variables differ from those that it began with: {}; if they matter \
             to a build or an engine, its result mixes two tests, so submit it again",
            names.join(", ")
        )
    }))
}
