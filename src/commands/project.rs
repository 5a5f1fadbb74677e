//! `elomill init` and `elomill import`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use elomill_server::submit::NewProject;

use crate::terminal;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Print the file, and do not write it
    #[arg(long)]
    print: bool,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// The engine's description, from the Engines folder
    #[arg(value_name = "ENGINE.json")]
    file: PathBuf,
    #[command(flatten)]
    output: InitArgs,
}

pub fn init(args: &InitArgs) -> anyhow::Result<()> {
    deliver(&NewProject::starter(&NewProject::path()?), args)
}

pub fn import(args: &ImportArgs) -> anyhow::Result<()> {
    deliver(&NewProject::from_openbench(&args.file)?, &args.output)
}

fn deliver(project: &NewProject, args: &InitArgs) -> anyhow::Result<()> {
    if args.print {
        terminal::print(project.text.trim_end())?;
    } else {
        let path = NewProject::path()?;
        let name = path.display();
        match File::create_new(&path).and_then(|mut it| it.write_all(project.text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("{name} exists already; remove it, or use --print and copy what you need")
            }
            written => written.with_context(|| format!("cannot write {name}"))?,
        }
        terminal::print(format!(
            "Wrote {name}. `elomill test` reads it from now on. Commit it, so that it goes with \
             your branches."
        ))?;
    }
    project.notes.iter().for_each(terminal::warn);
    Ok(())
}
