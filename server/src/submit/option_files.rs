//! UCI options whose values are the user's files.

use std::path::{self, Component, Path, PathBuf};

use elomill_arena::EngineOption;
use elomill_proto::{Contestant, Program};

use super::inputs::Inputs;
use super::pins::local_executable;
use super::settings::values;
use super::source::Source;
use super::{Placement, Settings, SubmitError};

/// Whether its value may be a file that the engine reads. A log is one that it writes.
pub fn may_name_input(option: &EngineOption) -> bool {
    let name = option.name.to_lowercase().replace([' ', '_', '-'], "");
    let is_log = name.ends_with("log")
        || ["debug", "logfile", "logpath"]
            .iter()
            .any(|it| name.contains(it));
    !is_log && option.value.as_ref().is_some_and(|it| !it.is_empty())
}

/// Makes each file that the user has named in an option reach the engine, which runs in another
/// folder or on another machine. `source` is what the engine is built from.
pub fn deliver(
    engine: &mut Contestant,
    source: Option<&Source<'_>>,
    settings: &Settings,
    inputs: &Inputs<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), SubmitError> {
    for option in engine.options.iter_mut().filter(|it| may_name_input(it)) {
        let (name, text) = (&option.name, option.value.clone().unwrap_or_default());
        let typed = settings.option_paths.iter().find(|(it, _)| *it == text);
        let Some((_, path)) = typed.filter(|(_, path)| path.is_file() || path.is_dir()) else {
            continue;
        };
        let is_bare = !text.contains(path::is_separator);
        let has_extension = text.contains('.') && text.contains(char::is_alphabetic);
        // A word such as `cpu` or `10` may be the name of a file by chance.
        let is_word = is_bare && !has_extension && !name.to_lowercase().contains("file");
        if is_word || has_own(&engine.program, source, &text) {
            continue;
        }
        let is_explicit = text.starts_with(['.', '~']) || Path::new(&text).is_absolute();
        if source.is_some() && !is_explicit {
            // Each side's build may produce a file of that name.
            warnings.push(format!(
                "{name}={text} is looked for where the engine is built; write ./{text} if you \
                 mean the one here"
            ));
        } else if inputs.placement == Placement::Local {
            option.value = Some(values::absolute(path).display().to_string());
        } else if path.is_file() {
            option.value = Some(inputs.option_file(path)?);
        } else {
            warnings.push(format!(
                "{name}={text} is a folder, which is not sent; each worker needs its own there"
            ));
        }
    }
    Ok(())
}

/// Whether the engine finds a file by the relative path `text` in its own source or folder.
fn has_own(program: &Program, source: Option<&Source<'_>>, text: &str) -> bool {
    if let (Program::Build(build), Some(source)) = (program, source) {
        let path = build.folder.as_ref().join(text);
        let mut inner = PathBuf::new();
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if inner.pop() => {}
                other => inner.push(other),
            }
        }
        return source.has(&inner);
    }
    let folder = local_executable(program).and_then(Path::parent);
    folder.is_some_and(|folder| folder.join(text).exists())
}
