//! What process groups use of the machine, and what this process may use.

use std::collections::BTreeMap;
use std::{fs, path::Path, process::Child};

use elomill_arena::ProcessGroup;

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
        group_of(child.id().cast_signed()).map(Self)
    }

    pub fn kill(self) {
        #[cfg(unix)]
        {
            use elomill_arena::signals::{Recipient, send_signal};
            let _ = send_signal(
                Recipient::Group(self.0),
                Some(rustix::process::Signal::KILL),
            );
        }
        #[cfg(windows)]
        let _ = self;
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

/// The bytes that a group is using, or on Windows the most that it has used.
pub fn memory_of(group: &mut ProcessGroup) -> u64 {
    #[cfg(windows)]
    return group.peak_memory();
    #[cfg(unix)]
    if let Some(group) = Group::of(group.child_mut()) {
        usage_of(&[group])
            .remove(&group)
            .unwrap_or_default()
            .memory_bytes
    } else {
        // With no list of a group's processes, only the program itself counts.
        let (mut system, id) = (
            sysinfo::System::new(),
            sysinfo::Pid::from_u32(group.child_mut().id()),
        );
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[id]), true);
        system.process(id).map_or(0, sysinfo::Process::memory)
    }
}

/// The processor time that a group has used, in some unit, unless it is running or that is unknown.
pub fn ticks_if_asleep(group: &mut ProcessGroup) -> Option<u64> {
    #[cfg(windows)]
    return group.processor_time();
    #[cfg(unix)]
    ticks_in_proc(Group::of(group.child_mut())?)
}

#[cfg(unix)]
fn ticks_in_proc(Group(group): Group) -> Option<u64> {
    // Counted from the field after the command's name; see proc_pid_stat(5).
    const STATE: usize = 0;
    const GROUP: usize = 2;
    const TIMES: std::ops::Range<usize> = 11..15;

    let group = group.to_string();
    let mut ticks = None;
    for process in fs::read_dir("/proc").ok()?.flatten() {
        let stat = fs::read_to_string(process.path().join("stat")).unwrap_or_default();
        let after_name = stat.rsplit_once(") ").unwrap_or_default().1;
        let fields: Vec<_> = after_name.split(' ').collect();
        if fields.get(GROUP) != Some(&group.as_str()) {
            continue;
        }
        if matches!(fields[STATE], "R" | "D") {
            return None;
        }
        let times = fields.get(TIMES)?.iter();
        *ticks.get_or_insert(0) += times.flat_map(|time| time.parse::<u64>()).sum::<u64>();
    }
    ticks
}

/// The tightest memory limit, in bytes, on this process's control groups and those above them.
pub fn memory_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    memory_limit_in(Path::new("/sys/fs/cgroup"), &groups)
}

fn memory_limit_in(root: &Path, groups: &str) -> Option<u64> {
    let tightest = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            "memory" => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        Path::new(group.trim_start_matches('/'))
            .ancestors()
            .flat_map(|group| fs::read_to_string(root.join(group).join(file)))
            .flat_map(|limit| limit.trim().parse::<u64>())
            .min()
    };
    groups.lines().filter_map(tightest).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_memory_limit_above_the_process_holds() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("jobs/memory.max", "4096\n"),
            ("jobs/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "2048\n"),
        ] {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        let limit = |groups| memory_limit_in(root.path(), groups);
        assert_eq!(limit("0::/jobs/step\n"), Some(4096));
        assert_eq!(limit("5:cpu:/\n4:memory:/not/mounted\n0::/\n"), Some(2048));
        assert_eq!(limit("0::/other\n"), None);
    }
}
