//! Workers' connections, and their requests for work.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use elomill_model::OnlineWorker;
use elomill_proto::{LeaseId, Peer, TestId, WorkerId, internal::Machine};
use tokio::sync::mpsc;

use super::state::{Connection, Coordinator};
use crate::auth::AuditEvent;
use crate::scheduler::{Assignment, Notice, Preparation, Scheduler, WorkerRecord};
use crate::view::MachineReport;
use crate::{Action, Caller, Error, Role};

/// A worker is online until this is dropped, or until it joins again.
pub(crate) struct WorkerSession {
    pub worker: WorkerId,
    pub notices: mpsc::UnboundedReceiver<Notice>,
    serial: u64,
    coordinator: Coordinator,
}

impl Drop for WorkerSession {
    fn drop(&mut self) {
        let mut live = self.coordinator.0.live.lock();
        let current = live.connections.get(&self.worker);
        if current.is_some_and(|connection| connection.serial == self.serial) {
            live.connections.remove(&self.worker);
            live.scheduler.disconnect(self.worker);
            tracing::info!(worker = %self.worker, "worker left");
        }
    }
}

impl Coordinator {
    /// The workers that are connected.
    pub fn online_workers(&self) -> Vec<OnlineWorker> {
        self.scheduler().online_workers()
    }

    /// Keeps all work from a machine, or lets it play again. For admins.
    #[doc(hidden)]
    pub async fn set_blocked(
        &self,
        caller: &Caller,
        worker: WorkerId,
        blocked: bool,
    ) -> Result<MachineReport, Error> {
        caller.require(Role::Admin)?;
        let action = if blocked {
            Action::BlockWorker
        } else {
            Action::UnblockWorker
        };
        let event = AuditEvent::new(caller.name(), action, format!("worker {worker}"));
        self.0.store.set_blocked(worker, blocked, &event).await?;
        self.with_scheduler(|scheduler| scheduler.set_blocked(worker, blocked));
        self.machine(worker).await
    }

    pub(crate) async fn join(
        &self,
        caller: &Caller,
        key: String,
        machine: Machine,
        peer: Peer,
        held: &[TestId],
    ) -> Result<WorkerSession, Error> {
        if machine.local {
            caller.require(Role::Admin)?;
        }
        self.0.journal.check_health()?;
        let known = self.0.store.find_worker(caller.token(), &key).await?;
        let worker = known
            .unwrap_or_else(|| WorkerId(self.0.last_worker_id.fetch_add(1, Ordering::Relaxed) + 1));
        tracing::info!(%worker, name = machine.name, owner = caller.name(), cores = machine.cores, "worker joined");

        let (notices, receiver) = mpsc::unbounded_channel();
        let serial = fastrand::u64(..);
        let (token, owner) = (caller.token(), caller.name().to_owned());
        let record = WorkerRecord {
            token,
            owner,
            key,
            machine,
            peer,
            stall: Duration::ZERO,
        };
        {
            let mut live = self.0.live.lock();
            let connection = Connection { serial, notices };
            live.connections.insert(worker, connection);
            live.with_scheduler(&self.0.journal, |scheduler| {
                scheduler.join(worker, record, held);
            });
        }
        let coordinator = self.clone();
        let session = WorkerSession {
            worker,
            notices: receiver,
            serial,
            coordinator,
        };
        self.flush().await?;
        Ok(session)
    }

    /// A batch is handed out only once its lease is durable, so that it outlives a restart.
    pub(crate) async fn assign(
        &self,
        caller: &Caller,
        worker: WorkerId,
        held: &[LeaseId],
        stall: Duration,
    ) -> Result<Assignment, Error> {
        let lease = LeaseId(fastrand::u64(..));
        self.as_worker(caller, worker, |scheduler| {
            scheduler.note_stall(worker, stall);
            scheduler.assign(worker, held, lease, Instant::now())
        })
        .await?
    }

    pub(crate) async fn note_preparation(
        &self,
        caller: &Caller,
        worker: WorkerId,
        test: TestId,
        status: Preparation,
    ) -> Result<(), Error> {
        let note = |scheduler: &mut Scheduler| scheduler.note_preparation(worker, test, status);
        self.as_worker(caller, worker, note).await
    }

    pub(crate) async fn leave(&self, caller: &Caller, worker: WorkerId) -> Result<(), Error> {
        self.as_worker(caller, worker, |scheduler| scheduler.leave(worker))
            .await
    }

    async fn as_worker<T>(
        &self,
        caller: &Caller,
        worker: WorkerId,
        act: impl FnOnce(&mut Scheduler) -> T,
    ) -> Result<T, Error> {
        self.commit(|scheduler| {
            scheduler.check_worker(worker, caller.token())?;
            Ok(act(scheduler))
        })
        .await
    }
}
