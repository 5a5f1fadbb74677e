//! What the coordinator needs of the operating system.

use std::fs::File;
use std::path::Path;
use std::{env, io};

/// Opens a file for writing without emptying it. A new file is readable by its owner alone, or on
/// Windows by those who may read its folder.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

pub(crate) fn user_name() -> String {
    let name = ["USER", "LOGNAME", "USERNAME"]
        .into_iter()
        .flat_map(env::var)
        .next();
    name.filter(|name| !name.is_empty())
        .unwrap_or_else(|| "local".to_owned())
}

/// Allows as many open files as the system will, since each worker has a connection of its own.
pub fn raise_open_file_limit() -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum;
        setrlimit(Resource::Nofile, limit)?;
    }
    Ok(())
}
