//! `elomill init`, and writing an `elomill.toml`.

use anyhow::{Context, ensure};
use elomill_arena::OutputFile;
use elomill_submit::NewProject;

use crate::terminal;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Print the file, and do not write it
    #[arg(long)]
    pub print: bool,
}

pub fn init(args: &InitArgs) -> anyhow::Result<()> {
    deliver(&NewProject::starter(&NewProject::path()?), args)
}

pub fn deliver(project: &NewProject, args: &InitArgs) -> anyhow::Result<()> {
    if args.print {
        terminal::print(project.text.trim_end())?;
    } else {
        let path = NewProject::path()?;
        let name = path.display();
        ensure!(
            path.symlink_metadata().is_err(),
            "{name} exists already; remove it, or use --print and copy what you need"
        );
        OutputFile::write(&path, &project.text).with_context(|| format!("cannot write {name}"))?;
        terminal::print(format!(
            "Wrote {name}. `elomill test` reads it from now on. Commit it, so that it goes with \
             your branches."
        ))?;
    }
    project.notes.iter().for_each(terminal::warn);
    Ok(())
}
