//! A connected worker.

use elomill_proto::{Peer, SandboxLevel, WorkerId, internal::Machine, v1};
use schemars::JsonSchema;
use serde::Serialize;

/// A connected worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct OnlineWorker {
    /// Its number.
    pub id: WorkerId,
    /// Its machine's name.
    pub name: String,
    /// Whose it is.
    pub owner: String,
    /// Its processor.
    pub cpu: String,
    /// The cores that it lends.
    pub cores: u32,
    /// How it confines builds and engines, by its own account.
    // Always sent, but the released API describes it as optional.
    #[schemars(skip_serializing_if = "never")]
    pub sandbox: SandboxLevel,
    /// What it is doing, or why it is idle.
    pub status: String,
    /// Its release of Elomill. Internal to Elomill.
    #[doc(hidden)]
    pub version: String,
}

impl OnlineWorker {
    #[doc(hidden)]
    pub fn new(id: WorkerId, owner: &str, machine: &Machine, peer: &Peer, status: String) -> Self {
        Self {
            id,
            name: machine.name.clone(),
            owner: owner.to_owned(),
            cpu: machine.cpu.clone(),
            cores: machine.cores.get(),
            sandbox: machine.sandbox,
            status,
            version: peer.version.clone(),
        }
    }
}

impl From<OnlineWorker> for v1::OnlineWorker {
    fn from(worker: OnlineWorker) -> Self {
        Self {
            id: worker.id.0,
            name: worker.name,
            owner: worker.owner,
            cpu: worker.cpu,
            cores: worker.cores,
            sandbox: worker.sandbox.encode(),
            status: worker.status,
            version: worker.version,
        }
    }
}

impl From<v1::OnlineWorker> for OnlineWorker {
    fn from(worker: v1::OnlineWorker) -> Self {
        Self {
            id: WorkerId(worker.id),
            name: worker.name,
            owner: worker.owner,
            cpu: worker.cpu,
            cores: worker.cores,
            sandbox: SandboxLevel::decode(worker.sandbox),
            status: worker.status,
            version: worker.version,
        }
    }
}
