//! A coordinator as a team runs it, with tokens for its developers and workers.

use std::process::Command;

use serde_json::Value;

use super::{Running, Workspace};

/// `elomill serve` on a loopback port, with its data in the workspace's `data`.
pub struct Team {
    /// Declared first, so that it is killed before its folder goes.
    server: Option<Running>,
    pub workspace: Workspace,
    /// As `127.0.0.1:PORT`.
    pub address: String,
    pub developer_token: String,
    pub worker_token: String,
    flags: String,
}

impl Team {
    /// `flags` are added to those of `elomill serve`.
    pub fn start(flags: &str) -> Self {
        let mut team = Self::on(Workspace::new(), flags);
        team.developer_token = team.token("--role developer");
        team.worker_token = team.token("--role worker");
        team
    }

    /// Serves whatever data the workspace has, and makes no tokens.
    pub fn on(workspace: Workspace, flags: &str) -> Self {
        let mut team = Self {
            server: None,
            workspace,
            address: "127.0.0.1:0".to_owned(),
            developer_token: String::new(),
            worker_token: String::new(),
            flags: flags.to_owned(),
        };
        team.serve();
        team
    }

    /// Starts the coordinator, on the same port if it has run before.
    pub fn serve(&mut self) {
        self.adopt(self.serve_command());
    }

    /// Like [`Self::serve`], but from a shell that runs `prelude` first.
    pub fn serve_after(&mut self, prelude: &str) {
        let serve = self.serve_command();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{prelude}; exec \"$0\" \"$@\"")]);
        shell.arg(serve.get_program()).args(serve.get_args());
        shell.env("ELOMILL_DATA", self.workspace.path("data"));
        self.adopt(shell);
    }

    fn serve_command(&self) -> Command {
        self.workspace
            .command(&format!("serve --listen {} {}", self.address, self.flags))
    }

    fn adopt(&mut self, serve: Command) {
        let mut server = Running::start(serve);
        self.address = server.wait_for(" at http://");
        self.server = Some(server);
    }

    /// Ends the coordinator with SIGKILL.
    pub fn kill(&mut self) {
        self.server = None;
    }

    pub fn server(&mut self) -> &mut Running {
        self.server.as_mut().unwrap()
    }

    pub fn token(&self, flags: &str) -> String {
        self.workspace
            .run(&format!("token create {flags}"))
            .with_code(0)
            .stdout
            .trim()
            .to_owned()
    }

    /// The flags with which a developer reaches the coordinator.
    pub fn remote(&self) -> String {
        format!("--server {} --token {}", self.address, self.developer_token)
    }

    /// Starts a one-core worker whose data folder has its name.
    pub fn worker(&self, name: &str) -> Running {
        self.worker_via(&self.address, name)
    }

    pub fn worker_via(&self, address: &str, name: &str) -> Running {
        let token = &self.worker_token;
        let flags = format!("--server {address} --token {token} --name {name} --data {name}");
        self.workspace
            .start(&format!("worker {flags} --concurrency 1"))
    }

    pub fn show(&self, id: u64) -> Value {
        self.workspace.json(&format!("show {id} {}", self.remote()))
    }
}
