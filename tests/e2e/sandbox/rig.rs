//! A coordinator, a confined worker, and projects to send to it.

use std::process::Command;

use crate::support::{Finished, Running, Team, skip};

pub struct Rig {
    pub team: Team,
}

impl Rig {
    pub fn new() -> Self {
        let team = Team::start("");
        Self { team }
    }

    /// `elomill worker` as a volunteer would type it, with its data in `volunteer`.
    pub fn worker_command(&self, flags: &str) -> Command {
        let Team {
            address,
            worker_token,
            workspace,
            ..
        } = &self.team;
        let line = format!("worker --server {address} --data volunteer --concurrency 1 {flags}");
        let mut command = workspace.command(&line);
        command.env_remove("ELOMILL_NO_SANDBOX");
        command.env("ELOMILL_TOKEN", worker_token);
        command
    }

    pub fn worker(&self, flags: &str) -> Option<Running> {
        start_worker(self.worker_command(flags))
    }

    /// Commits `files` as the repository `name`, and returns the command line that tests it.
    pub fn project(&self, name: &str, files: &[(&str, &str)]) -> String {
        let workspace = &self.team.workspace;
        for (file, content) in files {
            workspace.write(&format!("{name}/{file}"), content);
        }
        let mut git = Command::new("sh");
        git.current_dir(workspace.path(name)).arg("-c").arg(
            "git init -q && git add -A && \
             git -c user.name=test -c user.email=test@localhost commit -qm 'Add an engine'",
        );
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        Running::start(git).finish().with_code(0);
        let remote = self.team.remote();
        format!("test --repo {name} --dev HEAD --base HEAD --depth 1 --games 2 --hash 1 {remote}")
    }

    /// Runs a test of a project to its end.
    pub fn test(&self, name: &str, files: &[(&str, &str)]) -> Finished {
        self.team.workspace.run(&self.project(name, files))
    }
}

/// Starts a worker and waits until it has joined. If this machine has no sandbox, it marks the
/// test as skipped and returns `None`.
pub fn start_worker(command: Command) -> Option<Running> {
    let mut worker = Running::start(command);
    worker.wait_for("sandbox");
    if worker.stderr().contains("cannot confine") {
        let refusal = worker.finish().with_code(2).saying("--no-sandbox").stderr;
        assert!(!refusal.contains("a trial failed"), "{refusal}");
        skip(refusal.lines().next().unwrap());
        return None;
    }
    worker.wait_for("joined");
    Some(worker)
}

/// An `elomill.toml` with this build command.
pub fn built_by(command: &str) -> String {
    format!("[build]\ncommand = '''{command}'''\n")
}

/// All that a command has printed.
pub fn output_of(finished: &Finished) -> String {
    format!("{}{}", finished.stdout, finished.stderr)
}
