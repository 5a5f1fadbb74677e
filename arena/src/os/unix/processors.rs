//! Linux's processors, as sysfs describes them.

use std::collections::BTreeMap;
use std::{fs, io, path::Path};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::os::topology::Core;

/// A core below this share of another's capacity or frequency is of a slower class. Smaller
/// differences are those between the favoured and the other cores of one kind.
const SAME_CLASS: f64 = 0.85;

/// The cores that this process may use.
pub fn cores() -> Vec<Core> {
    // The main thread's set, since this thread may have been pinned.
    let allowed = sched_getaffinity(Some(rustix::process::getpid())).unwrap_or_default();
    let allowed = (0..CpuSet::MAX_CPU).filter(|&number| allowed.is_set(number));
    read_cores(Path::new("/sys/devices"), allowed)
}

/// Keeps this thread, and the processes that it starts from now on, to these processors.
pub fn set_affinity(threads: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    for &number in threads {
        set.set(number);
    }
    Ok(sched_setaffinity(None, &set)?)
}

/// Where a file is missing, as in some containers, each processor is a core and all are alike.
fn read_cores(devices: &Path, allowed: impl Iterator<Item = usize>) -> Vec<Core> {
    let read = |name: &str| fs::read_to_string(devices.join(name)).ok();
    // Some of Intel's efficiency cores have nearly the frequency of its performance cores.
    let efficient = read("cpu_atom/cpus").unwrap_or_default();
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for number in allowed {
        let own = |name| read(&format!("system/cpu/cpu{number}/{name}"));
        let figure = |name| own(name).and_then(|text| text.trim().parse::<u32>().ok());
        let speed = ["cpu_capacity", "cpufreq/cpuinfo_max_freq"].map(figure);
        let siblings = own("topology/thread_siblings_list").ok_or(number);
        let key = (!is_listed(&efficient, number), speed, siblings);
        found.entry(key).or_default().push(number);
    }
    let (mut cores, mut class, mut fastest) = (Vec::new(), usize::MAX, None);
    for ((is_performance, speed, _), threads) in found.into_iter().rev() {
        let speed = speed.map(|figure| f64::from(figure.unwrap_or(0)));
        let is_alike = |(kind, best): (bool, [f64; 2])| {
            kind == is_performance && (0..2).all(|it| speed[it] >= SAME_CLASS * best[it])
        };
        if !fastest.is_some_and(is_alike) {
            (class, fastest) = (class - 1, Some((is_performance, speed)));
        }
        cores.push(Core { threads, class });
    }
    cores
}

/// Whether `number` is in a list such as `0-3,8`.
fn is_listed(list: &str, number: usize) -> bool {
    list.trim().split(',').any(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        matches!((first.parse(), last.parse()), (Ok(a), Ok(b)) if (a..=b).contains(&number))
    })
}

#[cfg(test)]
#[path = "processors/tests.rs"]
mod tests;
