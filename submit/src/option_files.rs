//! UCI options whose values are the user's files.

use std::path::{self, Component, Path, PathBuf};

use elomill_proto::{Contestant, Digest, Program};

use super::inputs::Inputs;
use super::pins::may_name_input;
use super::settings::parse;
use super::source::Source;
use super::{Placement, SettingError, Settings, SubmitError};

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
            // An engine may silently use its built-in network when the file is missing, so warn.
            let is_relative = text.starts_with("./") || text.starts_with("../");
            if is_relative && own_file(&engine.program, source, &text)?.is_none() {
                warnings.push(format!(
                    "{name}={text} names no file, here or among the engine's own"
                ));
            }
            continue;
        };
        let is_bare = !text.contains(path::is_separator);
        let has_extension = text.contains('.') && text.contains(char::is_alphabetic);
        // A word such as `cpu` or `10` may be the name of a file by chance.
        let is_word = is_bare && !has_extension && !name.to_lowercase().contains("file");
        let is_explicit = text.starts_with(['.', '~']) || Path::new(&text).is_absolute();
        let own = own_file(&engine.program, source, &text)?;
        let differs = |own| Digest::of_file(path).is_ok_and(|typed| Some(typed) != own);
        if is_word || own.is_some_and(|own| !(is_explicit && differs(own))) {
            continue;
        }
        if own.is_some() && source.is_none() {
            let problem = format!(
                "{name}={text} could be the file here or the other one beside the engine; give \
                 its full path"
            );
            return Err(SettingError::new("option", problem).into());
        } else if source.is_some() && !is_explicit {
            // The value is left as it is, because each side's build may produce a file of that name.
            warnings.push(format!(
                "{name}={text} is looked for where the engine is built; write ./{text} if you \
                 mean the one here"
            ));
        } else if inputs.placement == Placement::Local {
            option.value = Some(parse::absolute(path).display().to_string());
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

/// What the engine finds by the relative path `text` in its own source or folder, if anything: the
/// hash of a file, or none for a folder.
#[expect(clippy::option_option, reason = "as described")]
fn own_file(
    program: &Program,
    source: Option<&Source<'_>>,
    text: &str,
) -> Result<Option<Option<Digest>>, SubmitError> {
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
        let content = source.read(&inner)?;
        return Ok(source.has(&inner).then(|| content.map(Digest::of)));
    }
    let folder = program.local_executable().and_then(Path::parent);
    let path = folder.map(|folder| folder.join(text));
    Ok(path
        .filter(|path| path.exists())
        .map(|path| Digest::of_file(&path).ok()))
}
