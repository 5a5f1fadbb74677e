//! `elomill doctor`.

use std::path::PathBuf;
use std::{env, process};

use elomill_arena::{EngineCommand, Finding, Grade, check_conformance};
use elomill_worker::check_machine;

use crate::endpoint::{DataArgs, variable, worker_folder};
use crate::exit::Exit;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// An engine whose UCI to check, in place of this machine
    engine: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let findings = if let Some(program) = args.engine {
        check_conformance(&EngineCommand {
            program,
            working_dir: env::current_dir()?,
            ..EngineCommand::default()
        })
    } else {
        let data = args.data.open()?;
        let is_named = args.data.data.is_some() || variable("ELOMILL_DATA").is_some();
        // The machine's checks write files, and a folder that is checked must stay as it is.
        let mut findings = if is_named {
            check_machine(tempfile::tempdir()?.path())?
        } else {
            check_machine(&worker_folder(&data))?
        };
        let folder = data.root().display().to_string();
        findings.extend([git(), Finding::of("data", Grade::Ok, Ok(folder))]);
        if is_named {
            findings.extend(data.check().await?);
        }
        findings
    };
    if args.json {
        terminal::print_json(&findings)?;
    } else {
        let lines: Vec<_> = findings.iter().map(line).collect();
        terminal::print(lines.join("\n"))?;
    }
    let has_problem = findings.iter().any(|it| it.grade == Grade::Problem);
    Ok(if has_problem {
        Exit::Failed
    } else {
        Exit::Success
    })
}

fn git() -> Finding {
    let output = process::Command::new("git").arg("--version").output();
    let version = output
        .map(|output| {
            String::from_utf8_lossy(&output.stdout)
                .trim()
                .replace("git version ", "")
        })
        .map_err(|error| format!("{error}; a worker needs none, but a test of source code does"));
    Finding::of("git", Grade::Warning, version)
}

fn line(finding: &Finding) -> String {
    let grade = match finding.grade {
        Grade::Ok => "ok",
        Grade::Warning => "warning",
        Grade::Problem => "PROBLEM",
    };
    let lead = format!("{grade:9}{:10}", finding.check);
    let indent = format!("\n{}", " ".repeat(lead.len()));
    lead + &finding.detail.replace('\n', &indent)
}
