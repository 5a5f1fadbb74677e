//! Job objects, whose processes cannot outlive this process.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::JobObjects::{self as jobs, JOBOBJECTINFOCLASS};
use windows_sys::Win32::System::Threading::{self as threads, SetProcessInformation};

use super::call::{checked, size};
use super::processors;

/// The longest wait for killed processes to end and let go of their files.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);
/// The clipboard, other programs' windows, desktops, system settings and shutting down.
const DESKTOP_RESTRICTIONS: u32 = 0xff;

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

/// Gives each group that starts from now on these limits, and keeps it from the desktop.
pub fn limit_process_groups(memory_bytes: u64, processes: u32) {
    LIMITS.get_or_init(|| (memory_bytes.try_into().unwrap_or(usize::MAX), processes));
}

impl ProcessGroup {
    /// Starts `command` in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        static FINE_TIMER: Once = Once::new();
        // By default a wait ends up to 15.6 ms late, which is longer than a move at 1+0.01.
        // SAFETY: it takes no pointer.
        FINE_TIMER.call_once(|| _ = unsafe { timeBeginPeriod(1) });

        let job = create_job()?;
        // It is suspended until it is in the job, so that it cannot start a process outside it.
        command.creation_flags(threads::CREATE_SUSPENDED | threads::CREATE_NO_WINDOW);
        let child = command.spawn()?;
        let group = Self { job, child };
        let (job, process) = (group.job.as_raw_handle(), group.child.as_raw_handle());
        // SAFETY: `group` keeps both handles open.
        checked(unsafe { jobs::AssignProcessToJobObject(job, process) })?;
        if LIMITS.get().is_some() {
            // Windows may refuse this for a job within a job, such as that of a CI runner.
            let class = jobs::JobObjectBasicUIRestrictions;
            _ = set(&group.job, class, &DESKTOP_RESTRICTIONS);
        }
        // Windows gives a new process the affinity of its parent process, not of the thread.
        match processors::affinity().as_slice() {
            [] => {}
            [only] if processors::groups() == 1 => {
                // SAFETY: as above.
                checked(unsafe { threads::SetProcessAffinityMask(process, only.Mask) })?;
            }
            masks => set(&group.job, jobs::JobObjectGroupInformationEx, masks)?,
        }
        turn_off_throttling(&group.child);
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
        while self.has_processes() && start.elapsed() < KILL_TIMEOUT {
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn has_processes(&self) -> bool {
        let mut counts = jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (job, bytes) = (self.job.as_raw_handle(), size(&counts));
        let (class, out) = (jobs::JobObjectBasicAccountingInformation, &raw mut counts);
        // SAFETY: the handle is open, and `counts` has the class's type and the given size.
        unsafe { jobs::QueryInformationJobObject(job, class, out.cast(), bytes, ptr::null_mut()) };
        counts.ActiveProcesses > 0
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

/// Windows 11 slows a process with no window, and moves it to efficiency cores. Older versions
/// refuse this call, and do not need it.
fn turn_off_throttling(child: &Child) {
    let state = threads::PROCESS_POWER_THROTTLING_STATE {
        Version: threads::PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        ControlMask: threads::PROCESS_POWER_THROTTLING_EXECUTION_SPEED,
        StateMask: 0,
    };
    let (class, pointer) = (threads::ProcessPowerThrottling, (&raw const state).cast());
    // SAFETY: the handle is open, and `state` has the class's type and the given size.
    unsafe { SetProcessInformation(child.as_raw_handle(), class, pointer, size(&state)) };
}
