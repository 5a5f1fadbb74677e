//! Job objects, whose processes cannot outlive this process.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::JobObjects::{self as jobs, JOBOBJECTINFOCLASS};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{self as threads, SetProcessInformation};

use super::call::{checked, size};
use super::processors;

/// The longest wait for killed processes to end and let go of their files.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);

/// The bytes of memory and the processes that each group may have.
static LIMITS: OnceLock<(usize, u32)> = OnceLock::new();

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented `ResumeThread` needs a thread's handle, which `Child` does not give.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A program and all that it starts, killed together on drop or when this process dies.
///
/// They are in a job object that kills them when its only handle closes, which Windows sees to
/// however we end. They have a hidden console of their own, so neither Ctrl-C nor the closing of
/// ours reaches them.
#[derive(Debug)]
pub struct ProcessGroup {
    job: OwnedHandle,
    child: Child,
}

/// Gives each group that starts from now on these limits.
pub fn limit_process_groups(memory_bytes: u64, processes: u32) {
    LIMITS.get_or_init(|| (memory_bytes.try_into().unwrap_or(usize::MAX), processes));
}

impl ProcessGroup {
    /// Starts `command` in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        static FINE_TIMER: Once = Once::new();
        // By default a wait ends up to 15.6 ms late, which is longer than a move at 1+0.01.
        // SAFETY: neither call takes a pointer.
        FINE_TIMER.call_once(|| unsafe {
            timeBeginPeriod(1);
            turn_off_throttling(threads::GetCurrentProcess());
        });

        let job = create_job()?;
        // It is suspended until it is in the job, so that it cannot start a process outside it.
        command.creation_flags(threads::CREATE_SUSPENDED | threads::CREATE_NO_WINDOW);
        let child = command.spawn()?;
        let group = Self { job, child };
        let (job, process) = (group.job.as_raw_handle(), group.child.as_raw_handle());
        // SAFETY: `group` keeps both handles open.
        checked(unsafe { jobs::AssignProcessToJobObject(job, process) })?;
        // Windows gives a new process the affinity of its parent process, not of the thread.
        match processors::affinity().as_slice() {
            [] => {}
            [only] if processors::groups() == 1 => {
                // SAFETY: as above.
                checked(unsafe { threads::SetProcessAffinityMask(process, only.Mask) })?;
            }
            masks => set(&group.job, jobs::JobObjectGroupInformationEx, masks)?,
        }
        turn_off_throttling(process);
        // SAFETY: as above.
        match unsafe { NtResumeProcess(process) } {
            0.. => Ok(group),
            status => Err(io::Error::other(format!(
                "it cannot be resumed: {status:#x}"
            ))),
        }
    }

    /// The program itself, for its pipes and its exit status.
    pub fn child_mut(&mut self) -> &mut Child {
        &mut self.child
    }

    /// If the program has ended, its status and the processor time that the group has used, which
    /// is zero under Wine.
    #[doc(hidden)]
    pub fn try_wait_timed(&mut self) -> io::Result<Option<(ExitStatus, Duration)>> {
        let status = self.child.try_wait()?;
        let time = || Duration::from_nanos(100 * self.processor_time().unwrap_or_default());
        Ok(status.map(|status| (status, time())))
    }

    /// Kills every process of the group and reaps the program.
    pub fn kill(&mut self) {
        // SAFETY: the handle is open.
        unsafe { jobs::TerminateJobObject(self.job.as_raw_handle(), 1) };
        // The program is not in the job if `spawn` failed halfway.
        #[expect(
            clippy::disallowed_methods,
            reason = "a handle names only this process"
        )]
        let _ = self.child.kill();
        let _ = self.child.wait();
        let start = Instant::now();
        while self.accounts().ActiveProcesses > 0 && start.elapsed() < KILL_TIMEOUT {
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// The most bytes that the group has used at once. Wine keeps no figures for a job, so the
    /// program's own count too.
    #[doc(hidden)]
    pub fn peak_memory(&self) -> u64 {
        let job: jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION =
            self.query(jobs::JobObjectExtendedLimitInformation);
        let mut own = PROCESS_MEMORY_COUNTERS::default();
        // SAFETY: the handle is open, and `own` has the given size.
        unsafe { K32GetProcessMemoryInfo(self.child.as_raw_handle(), &raw mut own, size(&own)) };
        job.PeakJobMemoryUsed.max(own.PeakWorkingSetSize) as u64
    }

    /// The processor time that the group has used, in units of 100 ns. It is `None` under Wine.
    #[doc(hidden)]
    pub fn processor_time(&self) -> Option<u64> {
        let counts = self.accounts();
        let time = (counts.TotalUserTime + counts.TotalKernelTime).cast_unsigned();
        (counts.TotalPageFaultCount > 0).then_some(time)
    }

    fn accounts(&self) -> jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        self.query(jobs::JobObjectBasicAccountingInformation)
    }

    fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let (job, mut figures) = (self.job.as_raw_handle(), T::default());
        let (bytes, out) = (size(&figures), (&raw mut figures).cast());
        // SAFETY: the handle is open, and callers ask for the class's type, which is plain numbers.
        unsafe { jobs::QueryInformationJobObject(job, class, out, bytes, ptr::null_mut()) };
        figures
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

fn create_job() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and nothing else owns the new handle.
    let job =
        unsafe { HandleOrNull::from_raw_handle(jobs::CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let basic = &mut limits.BasicLimitInformation;
    // Without the second flag, a crashed engine would wait in an error dialog.
    basic.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | jobs::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if let Some(&(memory_bytes, processes)) = LIMITS.get() {
        basic.LimitFlags |=
            jobs::JOB_OBJECT_LIMIT_JOB_MEMORY | jobs::JOB_OBJECT_LIMIT_ACTIVE_PROCESS;
        (limits.JobMemoryLimit, basic.ActiveProcessLimit) = (memory_bytes, processes);
    }
    set(&job, jobs::JobObjectExtendedLimitInformation, &limits).map(|()| job)
}

fn set<T: ?Sized>(job: &OwnedHandle, class: JOBOBJECTINFOCLASS, value: &T) -> io::Result<()> {
    let (job, pointer) = (job.as_raw_handle(), ptr::from_ref(value).cast());
    // SAFETY: the handle is open, and the call reads no more than the size of `value`.
    checked(unsafe { jobs::SetInformationJobObject(job, class, pointer, size(value)) })
}

/// Windows 11 slows a process with no visible window, moves it to efficiency cores and coarsens its
/// timer. Older versions refuse what they do not do.
fn turn_off_throttling(process: HANDLE) {
    let speed = threads::PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
    for mask in [
        speed,
        speed | threads::PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
    ] {
        let state = threads::PROCESS_POWER_THROTTLING_STATE {
            Version: threads::PROCESS_POWER_THROTTLING_CURRENT_VERSION,
            ControlMask: mask,
            StateMask: 0,
        };
        let (class, pointer) = (threads::ProcessPowerThrottling, (&raw const state).cast());
        // SAFETY: `state` has the class's type and the given size.
        unsafe { SetProcessInformation(process, class, pointer, size(&state)) };
    }
}
