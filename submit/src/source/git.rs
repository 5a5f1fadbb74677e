//! Running the git command, with no prompt, hook or setting left over from a caller.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{SubmitError, os};

/// Variables by which a hook that started us would steer git to its own repository.
const INHERITED: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const ENVIRONMENT: [(&str, &str); 8] = [
    // Other transports, such as `ext::`, run commands.
    ("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // Makes ssh put its questions to a program that declines, and not to the terminal.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

const CONFIGURATION: [&str; 12] = [
    "apply.ignoreWhitespace=no",
    "clone.defaultRemoteName=origin",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.looseCompression=0",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "gc.auto=0",
    // Without a limit, a host that stops sending would block a form's request for ever.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
    "log.showSignature=false",
    "maintenance.auto=false",
];

/// Where git runs, and where it may write.
#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
    redirections: Vec<(&'static str, PathBuf)>,
}

impl Git {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            redirections: Vec::new(),
        }
    }

    /// The same, with `folder` in place of the repository's own objects.
    pub fn with_objects(&self, folder: &Path) -> Self {
        self.redirected("GIT_OBJECT_DIRECTORY", folder)
    }

    /// The same, with `file` in place of the repository's own index.
    pub fn with_index(&self, file: &Path) -> Self {
        self.redirected("GIT_INDEX_FILE", file)
    }

    fn redirected(&self, variable: &'static str, path: &Path) -> Self {
        let mut git = self.clone();
        git.redirections.push((variable, path.to_owned()));
        git
    }

    /// A command that reads `input`. A file holds it, so that no pipe can fill up.
    pub fn command(
        &self,
        args: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Command, SubmitError> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.folder);
        for setting in CONFIGURATION {
            command.args(["-c", setting]);
        }
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.envs(ENVIRONMENT).envs(self.redirections.clone());
        command.args(args).stdin(Stdio::null());
        if !input.is_empty() {
            let mut file = tempfile::tempfile()?;
            file.write_all(input)?;
            file.rewind()?;
            command.stdin(file);
        }
        Ok(command)
    }

    /// What git prints when given `input`.
    pub fn feed(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>, SubmitError> {
        let output = self.command(args, input)?.output();
        let output = output.map_err(SubmitError::NoGit)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let subcommand = args.first().map(|arg| arg.as_ref().display().to_string());
        Err(SubmitError::Git {
            command: subcommand.unwrap_or_default(),
            message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        })
    }

    /// What git prints.
    pub fn run(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, SubmitError> {
        self.feed(args, &[])
    }

    /// What git prints, as trimmed text.
    pub fn text(&self, args: &[impl AsRef<OsStr>]) -> Result<String, SubmitError> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim().to_owned())
    }

    /// What git prints, or `None` if it fails, for commands that say "no" by their exit status.
    pub fn ask(&self, args: &[&str]) -> Option<String> {
        self.text(args).ok().filter(|answer| !answer.is_empty())
    }

    /// The path that `git rev-parse` prints for these options.
    pub fn path(&self, options: &[&str]) -> Result<PathBuf, SubmitError> {
        let output = self.run(&[&["rev-parse"], options].concat())?;
        let path = os::path_from_bytes(output.strip_suffix(b"\n").unwrap_or(&output));
        Ok(self.folder.join(path))
    }

    /// Makes an object of a file as it is, and gives its name.
    pub fn store_file(&self, path: &Path) -> Result<String, SubmitError> {
        let args = ["hash-object", "-w", "--no-filters", "--"].map(OsStr::new);
        self.text(&[&args[..], &[path.as_os_str()]].concat())
    }

    /// The full name of the commit that `revision` stands for.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let verify = |name: &str| self.ask(&["rev-parse", "--verify", "--quiet", name]);
        if revision.starts_with(['-', '^']) || revision.contains(char::is_control) {
            return None;
        }
        verify(&format!("{revision}^{{commit}}"))
    }
}

/// The records of output that was asked for with `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|it| !it.is_empty())
}
