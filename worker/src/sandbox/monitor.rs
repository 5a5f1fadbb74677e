//! Limits on the memory and tasks of a whole process group. The kernel enforces such limits only
//! through a control group, which an ordinary user may not own, so the worker polls instead.

use std::sync::{Arc, OnceLock, Weak};
use std::{io, process::Child, thread, time::Duration};

use elomill_arena::Enclosure;
use parking_lot::Mutex;
use tracing::warn;

use crate::machine::MEGABYTE;
use crate::os::{self, Group, Usage, policy::Limits};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Kills each watched process group that goes over its limits.
#[derive(Clone, Debug)]
pub struct UsageMonitor(Arc<Mutex<Vec<Weak<Watch>>>>);

/// Holds one program to its limits, from when it is admitted until this is dropped.
#[derive(Debug)]
pub struct LimitGuard {
    monitor: UsageMonitor,
    limits: Limits,
    watch: Option<Arc<Watch>>,
}

#[derive(Debug)]
struct Watch {
    group: Group,
    limits: Limits,
    /// Why the group was killed, if it was.
    breach: OnceLock<String>,
}

impl UsageMonitor {
    /// Starts its thread, which ends after the last clone is dropped.
    pub fn start() -> io::Result<Self> {
        let monitor = Self(Arc::default());
        let watches = Arc::downgrade(&monitor.0);
        let thread = thread::Builder::new().name("usage monitor".to_owned());
        thread.spawn(move || {
            while let Some(watches) = watches.upgrade() {
                let live: Vec<_> = watches.lock().iter().filter_map(Weak::upgrade).collect();
                inspect(&live);
                drop(live);
                thread::sleep(POLL_INTERVAL);
            }
        })?;
        Ok(monitor)
    }

    pub fn guard(&self, limits: Limits) -> LimitGuard {
        LimitGuard {
            monitor: self.clone(),
            limits,
            watch: None,
        }
    }
}

impl Enclosure for LimitGuard {
    fn admit(&mut self, program: &Child) {
        self.watch = Group::of(program).map(|group| {
            Arc::new(Watch {
                group,
                limits: self.limits,
                breach: OnceLock::new(),
            })
        });
        let mut watches = self.monitor.0.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.extend(self.watch.as_ref().map(Arc::downgrade));
    }

    fn breach(&self) -> Option<String> {
        self.watch.as_ref()?.breach.get().cloned()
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
