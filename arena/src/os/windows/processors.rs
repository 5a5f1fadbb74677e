//! Windows' processors. They come in groups of up to 64, and are numbered here across the groups.

use std::{cell::RefCell, io, ptr};

use windows_sys::Win32::System::SystemInformation::{
    GROUP_AFFINITY, GetLogicalProcessorInformationEx, RelationProcessorCore,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX as Record,
};
use windows_sys::Win32::System::Threading::{
    GetActiveProcessorGroupCount, GetCurrentProcess, GetProcessAffinityMask,
};

use crate::os::topology::Core;

const GROUP_SIZE: usize = usize::BITS as usize;

thread_local! {
    static AFFINITY: RefCell<Vec<GROUP_AFFINITY>> = RefCell::default();
}

/// The cores that this process may use.
pub fn cores() -> Vec<Core> {
    let (mut allowed, mut all, mut bytes) = (usize::MAX, 0, 0);
    // SAFETY: each call writes only to the variables and the `bytes` of room that it is given.
    let records = unsafe {
        if groups() == 1 {
            GetProcessAffinityMask(GetCurrentProcess(), &raw mut allowed, &raw mut all);
        }
        GetLogicalProcessorInformationEx(RelationProcessorCore, ptr::null_mut(), &raw mut bytes);
        // The last record is shorter than its type, so there is room to read a whole one there.
        let mut records = vec![0_u8; bytes as usize + size_of::<Record>()];
        let room = records.as_mut_ptr().cast();
        GetLogicalProcessorInformationEx(RelationProcessorCore, room, &raw mut bytes);
        records
    };
    let (mut cores, mut rest) = (Vec::new(), records.as_slice());
    while rest.len() > size_of::<Record>() {
        // SAFETY: `rest` has a record's bytes, and any bytes are a valid record of a core.
        let (size, core) = unsafe {
            let record = rest.as_ptr().cast::<Record>().read_unaligned();
            (record.Size as usize, record.Anonymous.Processor)
        };
        let [
            GROUP_AFFINITY {
                Mask: mask,
                Group: group,
                ..
            },
        ] = core.GroupMask;
        let bits = (0..GROUP_SIZE).filter(|bit| ((mask & allowed) >> bit) & 1 == 1);
        cores.push(Core {
            threads: bits
                .map(|bit| usize::from(group) * GROUP_SIZE + bit)
                .collect(),
            // Windows 10 keeps a process to one group, so groups can differ in load as classes do.
            class: (usize::from(core.EfficiencyClass) << 16) + usize::from(u16::MAX - group),
        });
        rest = rest.get(size.max(1)..).unwrap_or_default();
    }
    cores.retain(|core| !core.threads.is_empty());
    cores
}

/// Keeps the process groups that this thread starts from now on to these processors.
#[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
pub fn set_affinity(threads: &[usize]) -> io::Result<()> {
    let masks = (0..groups()).map(|group| {
        let own = threads
            .iter()
            .filter(|&it| it / GROUP_SIZE == usize::from(group));
        GROUP_AFFINITY {
            Mask: own.map(|number| 1 << (number % GROUP_SIZE)).sum(),
            Group: group,
            ..Default::default()
        }
    });
    AFFINITY.set(masks.filter(|it| it.Mask != 0).collect());
    Ok(())
}

/// What this thread gave to [`set_affinity`], by group.
pub fn affinity() -> Vec<GROUP_AFFINITY> {
    AFFINITY.with_borrow(Clone::clone)
}

pub fn groups() -> u16 {
    // SAFETY: it takes no argument.
    unsafe { GetActiveProcessorGroupCount() }
}
