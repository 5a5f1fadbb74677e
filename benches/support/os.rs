//! What Linux tells of a process.

use std::fs;
use std::process::Child;
use std::time::Duration;

use anyhow::Context;
use elomill_arena::signals::{Recipient, send_signal};
use rustix::process::{Pid, Signal, getpid};

/// The unit of the times in `/proc`.
const CLOCK_TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Process(Pid);

impl Process {
    pub fn current() -> Self {
        Self(getpid())
    }

    pub fn of(child: &Child) -> Self {
        Self(Pid::from_child(child))
    }

    /// The processor time that it has used, in the kernel too.
    pub fn cpu_time(self) -> anyhow::Result<Duration> {
        const USER_TIME_FIELD: usize = 11;
        let stat = self.read("stat")?;
        let (_name, fields) = stat.rsplit_once(')').context("no process name")?;
        let times = fields.split_whitespace().skip(USER_TIME_FIELD).take(2);
        Ok(CLOCK_TICK * times.map(str::parse::<u32>).sum::<Result<u32, _>>()?)
    }

    /// The most memory that it has had resident.
    pub fn peak_rss_mb(self) -> anyhow::Result<u64> {
        let status = self.read("status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes = peak.context("no peak memory")?.trim_end_matches("kB");
        Ok(kilobytes.trim().parse::<u64>()?.div_ceil(1024))
    }

    pub fn terminate(self) -> anyhow::Result<()> {
        let process = Recipient::Process(self.0.as_raw_pid());
        Ok(send_signal(process, Some(Signal::TERM))?)
    }

    fn read(self, file: &str) -> anyhow::Result<String> {
        let path = format!("/proc/{}/{file}", self.0.as_raw_nonzero());
        fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
    }
}
