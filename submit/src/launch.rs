//! How a side's engine is started, with the files that must travel for that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use elomill_arena::Side;
use elomill_proto::{ExtraFile, Launch, RelativePath};

use super::inputs::Inputs;
use super::project::inner_path;
use super::settings::{LaunchSettings, parse};
use super::source::Source;
use super::{Placement, SettingError, Settings, SubmitError, os};

/// The files on this machine, by their paths from the working folder.
type Files = BTreeMap<PathBuf, PathBuf>;

/// `source` is what the engine is built from, unless it is a ready executable.
pub fn resolve(
    settings: &Settings,
    side: Side,
    source: Option<&Source<'_>>,
    inputs: &Inputs<'_>,
) -> Result<Launch, SubmitError> {
    let LaunchSettings {
        args,
        dir,
        env,
        files: extra,
        skip_bench,
    } = settings.terms(side).launch;
    let [dir_key, file_key] = ["dir", "extra-file"].map(|key| format!("{side}-{key}"));
    let mut launch = Launch {
        args: args.unwrap_or_default(),
        env,
        skip_bench: skip_bench.unwrap_or_default(),
        ..Launch::default()
    };
    if launch.skip_bench && matches!(settings.programs[side].bench, Some(Some(_))) {
        let problem = "the bench is skipped, so no count can be checked; keep one of the two";
        return Err(SettingError::new(&format!("{side}-bench"), problem).into());
    }

    let mut files = Files::new();
    let refuse = |problem: String| SettingError::new(&dir_key, problem);
    match (dir, source) {
        (None, _) => {}
        (Some((text, _)), Some(source)) => {
            let inner = inner_path(&text).map_err(refuse)?;
            if !source.has(&inner) || source.read(&inner)?.is_some() {
                return Err(refuse(format!("{side}'s source has no folder {text}")).into());
            }
            launch.dir = Some(os::portable(&inner).into());
        }
        (Some((_, folder)), None) if !folder.is_dir() => {
            return Err(refuse(format!("{} is not a folder", folder.display())).into());
        }
        // Extra files cannot be put into the user's own folder, so the engine then works in a copy.
        (Some((_, folder)), None) if inputs.placement == Placement::Local && extra.is_empty() => {
            launch.dir = Some(parse::absolute(&folder));
        }
        (Some((_, folder)), None) => gather(&folder, Path::new(""), &mut files).map_err(refuse)?,
    }
    for path in extra {
        let name = Path::new(path.file_name().unwrap_or_default());
        gather(&path, name, &mut files).map_err(|it| SettingError::new(&file_key, it))?;
    }
    for (inner, path) in files {
        launch.files.push(ExtraFile {
            folder: RelativePath::new(os::portable(inner.parent().unwrap_or(&inner)))?,
            input: inputs.stored(&file_key, &path)?,
        });
    }
    Ok(launch)
}

/// The arguments and values of variables that may be paths, as `net.bin` in `--weights=net.bin`.
pub fn possible_paths(launch: &Launch) -> impl Iterator<Item = &str> {
    let words = launch.args.iter().chain(launch.env.values());
    // A log is written, not read.
    let inputs = words.filter(|word| {
        !word
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|it| it.starts_with("log"))
    });
    inputs.map(|word| word.rsplit('=').next().unwrap_or(word))
}

/// Those of them that name a file here, which the engine will not find by that path. `folder` is
/// the one of this machine in which it works, if any.
pub fn unreachable_files<'a>(
    launch: &'a Launch,
    source: Option<&'a Source<'_>>,
    placement: Placement,
    folder: Option<&'a Path>,
) -> impl Iterator<Item = &'a str> {
    possible_paths(launch).filter(move |word| {
        let path = Path::new(word.trim_start_matches("./"));
        let is_found = match source {
            _ if launch.files.iter().any(|file| file.path() == path) => true,
            _ if path.is_absolute() => placement == Placement::Local,
            Some(source) => source.paths().any(|it| it.ends_with(path)),
            None => folder.is_some_and(|folder| folder.join(path).is_file()),
        };
        path.is_file() && !is_found
    })
}

/// Adds the file at `path`, or all that are in that folder but the hidden ones, such as `.git`.
fn gather(path: &Path, inner: &Path, files: &mut Files) -> Result<(), String> {
    let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
    if !path.metadata().map_err(unreadable)?.is_dir() {
        files.insert(inner.to_owned(), path.to_owned());
        if files.len() > Launch::MAX_ITEMS {
            let most = Launch::MAX_ITEMS;
            return Err(format!(
                "a side can be sent at most {most} files; name only those that it needs"
            ));
        }
        return Ok(());
    }
    for entry in fs::read_dir(path).map_err(unreadable)? {
        let name = entry.map_err(unreadable)?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            gather(&path.join(&name), &inner.join(&name), files)?;
        }
    }
    Ok(())
}
