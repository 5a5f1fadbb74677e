//! Applying a diff to a source, in an index of its own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use elomill_arena::decode_text;

use super::repository::Repository;
use super::snapshot::{MAX_SOURCE_BYTES, MIB};
use super::tree::Tree;
use crate::{SettingError, SubmitError};

/// Git's own diffs have `a/` and `b/` before each path, unless they are configured not to.
const PREFIX_LENGTHS: [&str; 2] = ["-p1", "-p0"];

impl Repository {
    /// `tree`, which is called `label`, with the diff that the setting `key` names by `path`.
    pub(super) fn patched(
        &self,
        tree: &Tree,
        label: &str,
        key: &str,
        path: &Path,
    ) -> Result<Tree, SubmitError> {
        let shown = path.display();
        let bytes = read(path)
            .map_err(|error| SettingError::new(key, format!("cannot read {shown}: {error}")))?;
        let git = self.git.with_index(&self.scratch_folder()?.join("index"));
        git.fill_index(tree)?;
        let apply = |diff: &[u8], options: &[&str]| {
            let args = [&["apply", "--cached", "--whitespace=nowarn"], options].concat();
            git.feed(&args, diff)
        };
        let (diff, fallback) = readings(bytes);
        let Err(error) = apply(&diff, &[]) else {
            return git.index_tree();
        };
        for diff in fallback.iter().chain([&diff]) {
            if PREFIX_LENGTHS
                .iter()
                .any(|strip| apply(diff, &[strip]).is_ok())
            {
                return git.index_tree();
            }
        }
        let remedy = if apply(&diff, &["--reverse", "--check"]).is_ok() {
            "That source has the change already; leave the patch out, or name an earlier commit"
        } else {
            "Make it again with `git diff` against that source, or name the commit that it is for"
        };
        Err(error.for_setting(key, |words| {
            format!("{shown} does not apply to {label}:\n{words}\n{remedy}")
        }))
    }
}

/// A diff, which may be as large as a source.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    // A pipe has no size, so the reading has a limit too.
    if size > MAX_SOURCE_BYTES
        || file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_SOURCE_BYTES
    {
        let limit = MAX_SOURCE_BYTES / MIB;
        return Err(io::Error::other(format!(
            "it is over the limit of {limit} MiB for a patch"
        )));
    }
    Ok(bytes)
}

/// The likeliest reading of a saved diff, and another if there is one. When every line ends in
/// CRLF, even git's own headers, saving it added them; but the patched files may have had them too.
fn readings(bytes: Vec<u8>) -> (Vec<u8>, Option<Vec<u8>>) {
    let is_wide_or_marked = bytes
        .iter()
        .take(4)
        .any(|byte| matches!(byte, 0 | 0xEF | 0xFE | 0xFF));
    let bytes = if is_wide_or_marked {
        decode_text(bytes).into_bytes()
    } else {
        bytes
    };
    let body = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
    let lines: Vec<&[u8]> = body.split(|&byte| byte == b'\n').collect();
    let joined = |keeps_cr: &dyn Fn(&[u8]) -> bool| -> Vec<u8> {
        let kept = lines.iter().map(|&line| match line.strip_suffix(b"\r") {
            Some(bare) if !keeps_cr(line) => bare,
            _ => line,
        });
        kept.flat_map(|line| [line, b"\n"])
            .flatten()
            .copied()
            .collect()
    };
    if lines
        .iter()
        .any(|line| line.starts_with(b"@@ -") && line.ends_with(b"@@\r"))
        || lines.iter().rev().skip(1).all(|line| line.ends_with(b"\r"))
    {
        (joined(&|_| false), Some(joined(&is_content)))
    } else {
        (joined(&|_| true), None)
    }
}

fn is_content(line: &[u8]) -> bool {
    let is_header = line.starts_with(b"--- ") || line.starts_with(b"+++ ");
    matches!(line.first(), Some(b' ' | b'+' | b'-')) && !is_header
}
