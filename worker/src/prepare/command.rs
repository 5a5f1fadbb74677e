//! How each side's executable is started.

use std::path::{Component, Path};
use std::sync::Arc;

use elomill_arena::{EngineCommand, EngineOption, OptionOrigin, Side};
use elomill_proto::{Failure, Program};

use super::{build, cache::CachedFile, engine_folders::EngineFolders, inputs::Inputs};
use crate::{assignment::PrepareRequest, failure, launch};

/// The command for `program`, which is a side's executable or the file that locates its build.
pub fn engine_command(
    inputs: &mut Inputs,
    request: &PrepareRequest,
    side: Side,
    program: &Path,
) -> Result<EngineCommand, Failure> {
    let (mut contestant, own) = (request.setup.engines[side].clone(), &request.launches[side]);
    let mut readable = inputs.option_files(&mut contestant.options, &request.option_files)?;
    if let Some(pieces) = request.settings.engine_syzygy {
        let lent = [
            EngineOption::named("SyzygyPath", &inputs.lent_tables(pieces)?.option_value()),
            EngineOption {
                origin: OptionOrigin::Default,
                ..EngineOption::named("SyzygyProbeLimit", &pieces.to_string())
            },
        ];
        // The user's own win, as in a test of tables against none.
        let own_options = std::mem::replace(&mut contestant.options, lent.into());
        contestant.set_options(own_options);
    }
    let mut engine = EngineCommand {
        args: own.args.clone(),
        env: own.env.clone().into_iter().collect(),
        restart: request.settings.restart,
        ..launch::engine(program, contestant.options)
    };
    if let Program::Build(build) = &contestant.program {
        readable.extend(inputs.evalfile(build)?);
        (engine.program, engine.working_dir) = build::locate(program)
            .map_err(|error| failure::machine("find the engine that it built", error))?;
        if let Some(dir) = &own.dir {
            let parts = build.folder.as_ref().components();
            for _ in parts.filter(|part| *part != Component::CurDir) {
                engine.working_dir.pop();
            }
            engine.working_dir.push(dir);
        }
    }
    if let Some(dir) = own.local_dir() {
        inputs.may_use(dir)?;
        engine.working_dir.clone_from(dir);
    }
    // Any of them may be a program that the engine starts.
    let extra = own
        .files
        .iter()
        .map(|it| Ok((it.path(), inputs.executable(&it.input)?)));
    let extra_files: Vec<_> = extra.collect::<Result<_, Failure>>()?;
    readable.extend(extra_files.iter().map(|(_, cached)| cached.clone()));

    let resources = &inputs.context.resources;
    let cached = inputs.cached.iter().find(|file| file.path() == program);
    // An unconfined local executable runs where it lies.
    if cached.is_some() || resources.sandbox.is_some() || !extra_files.is_empty() {
        engine.confinement = Some(Arc::new(EngineFolders {
            parent: resources.engine_folders.clone(),
            sandbox: resources.sandbox.clone(),
            files: cached.map(CachedFile::files),
            working_dir: engine.working_dir.clone(),
            extra_files,
            env: engine.env.clone(),
            readable,
        }));
    }
    Ok(engine)
}
