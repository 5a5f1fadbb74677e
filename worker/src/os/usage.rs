//! What process groups use of the machine.

use std::collections::BTreeMap;
use std::{fs, path::Path, process::Child};

use rustix::process::{Pid, Signal, kill_process_group};

use super::confine::group_of;

/// A process group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group(i32);

/// The sum over a group's processes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Resident or swapped out, and not backed by a file on a disk.
    pub memory_bytes: u64,
    /// Processes and threads.
    pub tasks: u64,
}

impl Group {
    /// The group of a child that has not been reaped.
    pub fn of(child: &Child) -> Option<Self> {
        group_of(Pid::from_child(child).as_raw_pid()).map(Self)
    }

    pub fn kill(self) {
        if let Some(leader) = Pid::from_raw(self.0) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// The usage of those of `groups` that have a process.
pub fn usage_of(groups: &[Group]) -> BTreeMap<Group, Usage> {
    let mut usages = BTreeMap::<_, Usage>::new();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let id = process.file_name().to_str().and_then(|id| id.parse().ok());
        let group = id.and_then(group_of).map(Group);
        if let Some(group) = group.filter(|group| groups.contains(group)) {
            let (own, sum) = (usage(&process.path()), usages.entry(group).or_default());
            sum.memory_bytes += own.memory_bytes;
            sum.tasks += own.tasks;
        }
    }
    usages
}

fn usage(process: &Path) -> Usage {
    // A main thread that has ended shows no memory, but any other shows the whole process's.
    let threads = fs::read_dir(process.join("task")).into_iter().flatten();
    let mut usages = threads.flatten().map(|thread| {
        let status = fs::read(thread.path().join("status")).unwrap_or_default();
        parse(&String::from_utf8_lossy(&status))
    });
    let first = usages.next().unwrap_or_default();
    let mut all = [first].into_iter().chain(usages);
    all.find(|usage| usage.memory_bytes > 0).unwrap_or(first)
}

fn parse(status: &str) -> Usage {
    let field = |name| {
        let value = status.lines().find_map(|line| line.strip_prefix(name));
        let number = value.and_then(|value: &str| value.split_whitespace().next()?.parse().ok());
        number.unwrap_or(0_u64)
    };
    Usage {
        memory_bytes: 1024 * (field("RssAnon:") + field("RssShmem:") + field("VmSwap:")),
        tasks: field("Threads:"),
    }
}
