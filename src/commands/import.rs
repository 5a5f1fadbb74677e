//! `elomill import`.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use elomill_server::Error;
use elomill_server::internal::{ImportReport, OPENBENCH_DATABASE};
use elomill_submit::NewProject;

use super::project::{InitArgs, deliver};
use crate::endpoint::{DataArgs, Intent, serve_command};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The installation's folder, which has db.sqlite3, or one file from its Engines folder
    path: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    /// For an installation, print what was imported as JSON
    #[arg(long, conflicts_with = "print")]
    json: bool,
    #[command(flatten)]
    output: InitArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let folder = match args.path.parent() {
        Some(parent) if args.path.ends_with(OPENBENCH_DATABASE) => parent,
        _ if args.path.is_dir() || args.data.data.is_some() => &args.path,
        _ => return deliver(&NewProject::from_openbench(&args.path)?, &args.output),
    };
    ensure!(
        !folder.is_file(),
        "--data is for a whole installation; give its folder, or leave out --data to translate an engine's file"
    );
    ensure!(
        folder.join(OPENBENCH_DATABASE).is_file(),
        "{} has no {OPENBENCH_DATABASE}; give the folder of an OpenBench installation, which also has manage.py",
        folder.display()
    );
    ensure!(
        !args.output.print,
        "--print is for an engine's file; to try an import, name a new --data folder"
    );
    let data = args.data.open_to(Intent::Add)?;
    let report = match data.import_openbench(folder).await {
        Err(Error::Occupied(_)) => {
            bail!("a coordinator is using the data folder; stop it for the import")
        }
        report => report?,
    };
    if args.json {
        return Ok(terminal::print_json(&report)?);
    }
    terminal::print(summary(&report, folder))?;
    terminal::note(format!("\n`{}` shows them.", serve_command(&data)));
    Ok(())
}

fn summary(report: &ImportReport, folder: &Path) -> String {
    let counts = [
        (report.tests, "tests of every kind"),
        (report.archives, "archives of games"),
        (report.accounts, "accounts"),
        (report.engines, "engines"),
        (report.books, "books"),
        (report.networks, "networks"),
    ];
    let mut lines = vec![format!("New from {}:", folder.display())];
    lines.extend(counts.map(|(count, what)| format!("  {what}: {count}")));
    lines.extend((report.updated > 0).then(|| {
        format!(
            "Tests that have played on since the last import: {}.",
            report.updated
        )
    }));
    lines.extend((report.renumbered > 0).then(|| {
        format!(
            "Tests with new numbers, as theirs were taken: {}. Their old links still lead to them.",
            report.renumbered
        )
    }));
    lines.extend((!report.left_out.is_empty()).then(|| "\nLeft out:".to_owned()));
    lines.extend(report.left_out.iter().map(|what| format!("  - {what}")));
    lines.join("\n")
}
