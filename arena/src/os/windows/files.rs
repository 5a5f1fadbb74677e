//! Files' owners, identities and durability.

use std::fs::{self, File, Metadata};
use std::os::windows::ffi::OsStrExt;
use std::path::{self, Component, Path, Prefix};
use std::{ffi::CStr, io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidA, ConvertStringSecurityDescriptorToSecurityDescriptorW as parse_rights,
    SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, SECURITY_ATTRIBUTES, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;

use super::call::{checked, size};

/// Makes a folder that only this user can enter. One that exists stays as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    // Nothing is inherited, and all within is for this user, the system and administrators. The
    // user is named, because what an elevated command creates is owned by the administrators.
    let rights = format!(
        "D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)\0",
        user_id()?
    );
    let rights: Vec<u16> = rights.encode_utf16().collect();
    let path = path::absolute(path)?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut attributes = SECURITY_ATTRIBUTES::default();
    attributes.nLength = size(&attributes);
    // SAFETY: both strings end in a zero, and the descriptor is freed after its only use.
    let created = unsafe {
        let descriptor = &raw mut attributes.lpSecurityDescriptor;
        checked(parse_rights(
            rights.as_ptr(),
            SDDL_REVISION_1,
            descriptor,
            ptr::null_mut(),
        ))?;
        let created = checked(CreateDirectoryW(name.as_ptr(), &raw const attributes));
        LocalFree(attributes.lpSecurityDescriptor);
        created
    };
    if path.is_dir() { Ok(()) } else { created }
}

/// The security identifier of this process's user, such as `S-1-5-21-1-2-3-1001`.
fn user_id() -> io::Result<String> {
    /// What `GetCurrentProcessToken` gives, which is an inline function and so in no DLL.
    const OWN_TOKEN: HANDLE = ptr::without_provenance_mut((-4_isize).cast_unsigned());
    let (mut room, mut bytes, mut text) = ([0_usize; 32], 0, ptr::null_mut());
    let (capacity, user) = (size(&room), room.as_mut_ptr());
    // SAFETY: `room` is aligned for a `TOKEN_USER` and has space for the longest identifier. The
    // text ends in a zero, and is freed after it has been copied.
    unsafe {
        checked(GetTokenInformation(
            OWN_TOKEN,
            TokenUser,
            user.cast(),
            capacity,
            &raw mut bytes,
        ))?;
        checked(ConvertSidToStringSidA(
            (*user.cast::<TOKEN_USER>()).User.Sid,
            &raw mut text,
        ))?;
        let id = CStr::from_ptr(text.cast()).to_string_lossy().into_owned();
        LocalFree(text.cast());
        Ok(id)
    }
}

/// Makes a file durable. A folder cannot be synced, and NTFS journals its names.
pub fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    File::options().write(true).open(path)?.sync_all()
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path).map(drop)
}

/// Does nothing: a new file takes its rights from its folder.
pub fn copy_ownership(_old: &Metadata, _new: &File) {}

/// The device or named pipe that `path` names, such as `NUL`, if it names one.
pub fn open_stream(path: &Path) -> io::Result<Option<File>> {
    let opened =
        is_descriptor(&path::absolute(path)?).then(|| File::options().write(true).open(path));
    opened.transpose()
}

pub fn is_descriptor(path: &Path) -> bool {
    let first = path.components().next();
    matches!(first, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::DeviceNS(_)))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}
