//! Limits on a whole process group, which the kernel offers only to those who own a control group.

use std::sync::{Arc, OnceLock, Weak};
use std::{io, thread, time::Duration};

use parking_lot::Mutex;
use tracing::warn;

use super::Limits;
use crate::machine::MEGABYTE;
use crate::os::{self, Group, Usage};

const ROUND: Duration = Duration::from_millis(500);

/// Looks at each watched group twice a second, and kills one that is over its limits.
#[derive(Debug)]
pub struct Warden(Arc<Mutex<Vec<Weak<Watch>>>>);

/// A group that is watched for as long as this lives.
#[derive(Debug)]
pub struct Watch {
    group: Group,
    limits: Limits,
    breach: OnceLock<String>,
}

impl Warden {
    /// Starts its thread, which ends after it is dropped.
    pub fn start() -> io::Result<Self> {
        let warden = Self(Arc::default());
        let watches = Arc::downgrade(&warden.0);
        thread::Builder::new()
            .name("warden".to_owned())
            .spawn(move || {
                while let Some(watches) = watches.upgrade() {
                    let live: Vec<_> = watches.lock().iter().filter_map(Weak::upgrade).collect();
                    inspect(&live);
                    drop(live);
                    thread::sleep(ROUND);
                }
            })?;
        Ok(warden)
    }

    pub fn watch(&self, group: Group, limits: Limits) -> Arc<Watch> {
        let watch = Arc::new(Watch {
            group,
            limits,
            breach: OnceLock::new(),
        });
        let mut watches = self.0.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&watch));
        watch
    }
}

fn inspect(watches: &[Arc<Watch>]) {
    if watches.is_empty() {
        return;
    }
    let groups: Vec<_> = watches.iter().map(|watch| watch.group).collect();
    let usages = os::usage_of(&groups);
    for watch in watches {
        let usage = usages.get(&watch.group);
        if let Some(excess) = usage.and_then(|&usage| excess(usage, watch.limits)) {
            watch.breach.get_or_init(|| {
                warn!("killing a confined program for {excess}");
                format!("The worker's sandbox killed it for {excess}.")
            });
            watch.group.kill();
        }
    }
}

fn excess(usage: Usage, limits: Limits) -> Option<String> {
    if usage.tasks > limits.tasks {
        let tasks = limits.tasks;
        return Some(format!("having over {tasks} processes and threads"));
    }
    let megabytes = limits.memory_bytes / MEGABYTE;
    (usage.memory_bytes > limits.memory_bytes)
        .then(|| format!("using over {megabytes} MB of memory"))
}

impl Watch {
    /// Why the group was killed, if it was.
    pub fn breach(&self) -> Option<String> {
        self.breach.get().cloned()
    }
}
