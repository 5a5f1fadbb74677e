//! The seccomp filters, which close what Landlock leaves open.
//!
//! A filter has one action, so each error number needs a filter of its own. Any of them can stop a
//! call, and of several error numbers the latest filter's is returned.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::{env, io, process, sync::mpsc::Sender};

use libc::{c_int, c_long};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::{calls, kernel};
use crate::os::policy::{Network, Policy, Purpose, SIGNAL_SCOPE_ABI};

/// The requests that only ask about a terminal or set a descriptor's own flags. Others can change
/// a file that is open for reading.
const HARMLESS_IOCTLS: [libc::Ioctl; 6] = [
    libc::TCGETS,
    libc::TIOCGWINSZ,
    libc::FIONREAD,
    libc::FIONBIO,
    libc::FIOCLEX,
    libc::FIONCLEX,
];
/// A new user namespace grants capabilities, and `CLONE_PARENT` would make a child of the worker's.
const FORBIDDEN_CLONES: [c_int; 2] = [libc::CLONE_NEWUSER, libc::CLONE_PARENT];
/// They have signals sent to another process, or make it wait for a file.
const FORBIDDEN_FCNTLS: [c_int; 3] = [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE];
const F_SETOWN_EX: c_int = 15;
const SOCKET_TYPE_BITS: c_int = 0xf;
/// The access mode that is neither for reading nor for writing, which Landlock lets pass.
const NO_ACCESS: c_int = 3;

/// Filters this thread's calls. The listener for those that the launcher answers goes to `server`.
pub fn enforce(policy: &Policy, server: &Sender<OwnedFd>) -> io::Result<()> {
    let is_served = policy.purpose != Purpose::Engine && listen(policy.purpose, server)?;
    let mut known = [calls::HARMLESS, calls::HARMLESS_HERE, calls::NETWORK].concat();
    let mut ignored = Calls::all(calls::IGNORED);
    if is_served {
        known.extend(calls::MODE_CHANGES);
    } else {
        ignored.always(calls::MODE_CHANGES);
    }
    if matches!(policy.purpose, Purpose::Build | Purpose::DotnetBuild) {
        // `touch` gives an open file the present time, which Makefiles rely on.
        known.push(libc::SYS_utimensat);
        ignored.0.remove(&libc::SYS_utimensat);
        ignored.when(libc::SYS_utimensat, [Condition::Pointer(1)]);
        ignored.when(libc::SYS_utimensat, [Condition::Pointer(2)]);
    }
    let mut refused = refusals(policy);
    if policy.purpose == Purpose::DotnetBuild {
        // MSBuild gives up if it is refused a priority for its threads.
        refused.0.remove(&libc::SYS_sched_setscheduler);
        ignored.always(&[libc::SYS_sched_setscheduler]);
    }
    let mut ioctls = Calls::default();
    #[allow(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "each request fits 32 bits"
    )]
    let is_other =
        HARMLESS_IOCTLS.map(|request| Condition::Number(1, Ne, u64::from(request as u32)));
    ioctls.when(libc::SYS_ioctl, is_other);

    let unknown = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
    kernel::add_filter(&Calls::all(&known).compile(SeccompAction::Allow, unknown)?)?;
    ignored.answer(0)?;
    ioctls.answer(libc::ENOTTY)?;
    Calls::all(calls::ATTRIBUTES).answer(libc::EOPNOTSUPP)?;
    refused.answer(libc::EPERM)
}

/// Returns whether there is a listener.
fn listen(purpose: Purpose, server: &Sender<OwnedFd>) -> io::Result<bool> {
    let mut served = Calls::all(calls::MODE_CHANGES);
    if purpose == Purpose::DotnetBuild {
        for &(call, _) in calls::OPENS {
            served.always(&[call]);
        }
    }
    // `seccompiler` has no action for a listener, so another is compiled and then replaced.
    let mut filter = served.compile(SeccompAction::Trap, SeccompAction::Allow)?;
    for instruction in &mut filter {
        if instruction.k == libc::SECCOMP_RET_TRAP {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    match kernel::add_filter_with_listener(&filter) {
        // A process can have only one listener, and some container managers have taken it.
        Err(error) if error.raw_os_error() == Some(libc::EBUSY) => Ok(false),
        // It is sent at once, because from now on this thread's own calls may wait for an answer.
        listener => (server.send(listener?).map(|()| true)).map_err(io::Error::other),
    }
}

fn refusals(policy: &Policy) -> Calls {
    // With a listener of its own, a program could approve its own changes of mode.
    let mut refused = Calls::all(&[libc::SYS_seccomp]);
    refuse_sockets(&mut refused, &policy.network);
    refuse_reaching_others(&mut refused, policy.abi);
    for &(call, flags) in calls::OPENS {
        // Landlock's first versions let a file that is opened for reading be emptied.
        let emptying = Condition::bits(flags, libc::O_TRUNC | NO_ACCESS, libc::O_TRUNC);
        refused.when(call, [emptying]);
        refused.when(call, [Condition::bits(flags, NO_ACCESS, NO_ACCESS)]);
    }
    for flag in FORBIDDEN_CLONES {
        refused.when(libc::SYS_clone, [Condition::bits(0, flag, flag)]);
    }
    refused
}

fn refuse_sockets(refused: &mut Calls, network: &Network) {
    if *network == Network::None {
        refused.always(calls::NETWORK);
    } else {
        let families = [libc::AF_INET, libc::AF_INET6];
        refused.when(
            libc::SYS_socket,
            families.map(|one| Condition::is_not(0, one)),
        );
    }
    // Stream pairs serve as pipes, but a datagram socket can send to any address.
    refused.when(libc::SYS_socketpair, [Condition::is_not(0, libc::AF_UNIX)]);
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
        let is_kind = Condition::bits(1, SOCKET_TYPE_BITS, kind);
        refused.when(libc::SYS_socketpair, [is_kind]);
    }
}

fn refuse_reaching_others(refused: &mut Calls, abi: u8) {
    const ITSELF: c_int = 0;
    for call in [
        libc::SYS_prlimit64,
        libc::SYS_sched_setaffinity,
        libc::SYS_sched_setscheduler,
    ] {
        refused.when(call, [Condition::is_not(0, ITSELF)]);
    }
    // The first argument chooses among a process, a group and a user; the second says which.
    refused.when(libc::SYS_setpriority, [Condition::is_not(0, 0)]);
    refused.when(libc::SYS_setpriority, [Condition::is_not(1, ITSELF)]);
    for command in FORBIDDEN_FCNTLS {
        refused.when(libc::SYS_fcntl, [Condition::is(1, command)]);
    }
    if abi < SIGNAL_SCOPE_ABI {
        // A filter cannot tell the program's children from other processes, so it may signal neither.
        for call in [libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill] {
            refused.when(call, [Condition::Number(0, Ne, process::id().into())]);
        }
    }
}

/// A condition on the argument at an index.
enum Condition {
    /// Compares the 32 bits that the kernel reads of an `int`.
    Number(u8, SeccompCmpOp, u64),
    /// It is not null.
    Pointer(u8),
}

impl Condition {
    fn is(index: u8, value: c_int) -> Self {
        Self::Number(index, Eq, value.cast_unsigned().into())
    }

    fn is_not(index: u8, value: c_int) -> Self {
        Self::Number(index, Ne, value.cast_unsigned().into())
    }

    fn bits(index: u8, mask: c_int, value: c_int) -> Self {
        let [mask, value] = [mask, value].map(|bits| bits.cast_unsigned().into());
        Self::Number(index, MaskedEq(mask), value)
    }

    fn compile(self) -> Result<SeccompCondition, BackendError> {
        match self {
            Self::Number(index, operator, value) => {
                SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, value)
            }
            Self::Pointer(index) => SeccompCondition::new(index, SeccompCmpArgLen::Qword, Ne, 0),
        }
    }
}

/// System calls, each with the cases in which it matches. With no case it always matches.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Condition>>>);

impl Calls {
    fn all(calls: &[c_long]) -> Self {
        let mut all = Self::default();
        all.always(calls);
        all
    }

    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    /// Adds the case that all `conditions` hold.
    fn when(&mut self, call: c_long, conditions: impl Into<Vec<Condition>>) {
        self.0.entry(call).or_default().push(conditions.into());
    }

    /// From now on these calls do nothing but return `errno`.
    fn answer(self, errno: c_int) -> io::Result<()> {
        let action = SeccompAction::Errno(errno.unsigned_abs());
        kernel::add_filter(&self.compile(action, SeccompAction::Allow)?)
    }

    fn compile(self, action: SeccompAction, otherwise: SeccompAction) -> io::Result<BpfProgram> {
        let rule = |conditions: Vec<Condition>| {
            let conditions = conditions.into_iter().map(Condition::compile);
            SeccompRule::new(conditions.collect::<Result<_, _>>()?)
        };
        let compile = || {
            let mut rules = BTreeMap::new();
            for (call, cases) in self.0 {
                rules.insert(call, cases.into_iter().map(rule).collect::<Result<_, _>>()?);
            }
            let architecture = env::consts::ARCH.try_into()?;
            SeccompFilter::new(rules, otherwise, action, architecture)?.try_into()
        };
        compile().map_err(|error: BackendError| io::Error::other(error))
    }
}
