//! A coordinator as a team runs it, with tokens for its developers and workers.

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
        let mut team = Self {
            server: None,
            workspace: Workspace::new(),
            address: "127.0.0.1:0".to_owned(),
            developer_token: String::new(),
            worker_token: String::new(),
            flags: flags.to_owned(),
        };
        team.serve();
        team.developer_token = team.token("--role developer");
        team.worker_token = team.token("--role worker");
        team
    }

    /// Starts the coordinator, on the same port if it has run before.
    pub fn serve(&mut self) {
        let mut server = self
            .workspace
            .start(&format!("serve --listen {} {}", self.address, self.flags));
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
