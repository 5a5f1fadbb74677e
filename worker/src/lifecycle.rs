//! A worker's main loop: setting up, joining, working and leaving.

use std::{future, path::Path, sync::Arc, time::Duration};

use elomill_proto::SandboxLevel;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::client::{Client, Identity, Subscription};
use crate::dispatcher::{Activity, Dispatcher};
use crate::games::{self, Pool};
use crate::outbox::{Outbox, Queue};
use crate::{Config, Shutdown, WorkerError, prepare::Resources, reporter};
use crate::{active_tests::ActiveTests, instance_folder::InstanceFolder, threads::Threads};

/// The waits for the last reports, and again for leaving.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(4);
const STOP_TIMEOUT: Duration = Duration::from_millis(200);
/// The wait for threads to end their processes. It runs out only if one is stuck on a disk.
const THREAD_TIMEOUT: Duration = Duration::from_secs(3);
/// A coordinator gets at least this long to answer before its silence counts as having no work.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15);

/// Works for the coordinator until `shutdown` says otherwise, or it has been idle for too long.
pub async fn run(config: Config, shutdown: Shutdown) -> Result<(), WorkerError> {
    let threads = Threads::default();
    let outcome = work(config, &shutdown, &threads).await;
    let _ = timeout(THREAD_TIMEOUT, threads.ended()).await;
    outcome
}

async fn work(config: Config, shutdown: &Shutdown, threads: &Threads) -> Result<(), WorkerError> {
    let probes = shutdown.stop.child_token();
    let _end_probes = probes.drop_guard_ref();
    let (probe_cancel, all_threads) = (probes.clone(), threads.clone());
    let setting_up = move || Worker::set_up(config, probe_cancel, all_threads);
    let worker = threads.run("set-up", setting_up).await;
    let worker = worker.map_err(WorkerError::Thread)??;
    loop {
        let subscription = tokio::select! {
            biased;
            () = shutdown.requested() => return Ok(()),
            subscription = worker.identity.join() => subscription?,
            () = expiry(worker.config.exit_when_idle, SILENCE_TIMEOUT) => {
                let url = worker.config.connection.url();
                return Err(WorkerError::Unreachable(url.to_owned()));
            }
        };
        if Box::pin(worker.serve(subscription, shutdown)).await? == ServeOutcome::Left {
            return Ok(());
        }
    }
}

/// How the work for one coordinator ended.
#[derive(PartialEq, Eq)]
enum ServeOutcome {
    Left,
    CoordinatorReplaced,
}

struct Worker {
    config: Config,
    identity: Identity,
    resources: Arc<Resources>,
    threads: Threads,
    /// Declared last, so that its lock is released only after the other fields are dropped.
    instance: InstanceFolder,
}

impl Worker {
    fn set_up(
        config: Config,
        cancel: CancellationToken,
        threads: Threads,
    ) -> Result<Self, WorkerError> {
        let data = config.create_data()?;
        let instance = InstanceFolder::lock(&data).map_err(WorkerError::data(&config.data))?;
        let resources = Arc::new(Resources::open(
            &config,
            &data,
            instance.engine_folders(),
            cancel,
        )?);
        let machine = resources.machine.clone();
        if let Some(pieces) = resources.syzygy.pieces() {
            info!("it lends its Syzygy tables for up to {pieces} pieces");
        }
        if !config.local {
            log_access(&config, machine.sandbox, &data);
            #[cfg(windows)]
            crate::sandbox::limit_jobs(&machine);
        }
        let identity = Identity {
            connection: config.connection.clone(),
            key: instance.key().to_owned(),
            machine,
        };
        Ok(Self {
            config,
            identity,
            resources,
            threads,
            instance,
        })
    }

    async fn serve(
        &self,
        subscription: Subscription<'_>,
        shutdown: &Shutdown,
    ) -> Result<ServeOutcome, WorkerError> {
        let dispatcher = self.dispatcher(subscription.coordinator_id())?;
        let Dispatcher {
            client,
            pool,
            outbox,
            ..
        } = &dispatcher;
        let _abort_games = pool.abort_on_drop();
        let outcome = tokio::select! {
            // Polled first, because leaving needs a session even if the worker leaves at once.
            biased;
            kept = subscription.stay_joined(client, &dispatcher.tests, &dispatcher.wake) => {
                kept.map(|()| ServeOutcome::CoordinatorReplaced)
            }
            never = reporter::report_forever(client, outbox, pool) => match never {},
            () = self.work_then_leave(&dispatcher, shutdown) => Ok(ServeOutcome::Left),
        };
        let unsent = outbox.close();
        let games = pool.games_played(None);
        if unsent == 0 {
            info!("played {games} games in all, and none is left to report");
        } else {
            info!("played {games} games in all");
            warn!("{unsent} unsent pairs stay in the outbox until this worker next joins");
        }
        outcome
    }

    fn dispatcher(&self, coordinator_id: &str) -> Result<Dispatcher, WorkerError> {
        let path = self.instance.outbox(coordinator_id);
        let outbox = Arc::new(Outbox::open(path.clone()).map_err(WorkerError::data(&path))?);
        let wake = Arc::new(Notify::new());
        let cores = self.identity.machine.cores;
        let pool = Pool::new(cores, self.config.pin, outbox.clone(), wake.clone());
        let pool = Arc::new(pool);
        games::start_threads(&pool, &self.threads).map_err(WorkerError::Thread)?;
        Ok(Dispatcher {
            client: Client::new(self.config.connection.clone()),
            tests: ActiveTests::new(pool.clone()),
            pool,
            outbox,
            resources: Arc::clone(&self.resources),
            threads: self.threads.clone(),
            wake,
            activity: watch::Sender::new(Activity::Asking),
        })
    }

    async fn work_then_leave(&self, dispatcher: &Dispatcher, shutdown: &Shutdown) {
        tokio::select! {
            biased;
            () = shutdown.requested() => {}
            never = dispatcher.run() => match never {},
            () = idle_for(self.config.exit_when_idle, dispatcher) => {
                info!("leaving, since there has been nothing to do");
            }
        }
        let drain = async {
            dispatcher.pool.close();
            if !dispatcher.pool.is_empty() {
                info!(
                    "finishing the pairs in play before leaving; interrupt again to abandon them"
                );
                dispatcher.pool.until_empty().await;
            }
            leave(dispatcher, DRAIN_TIMEOUT).await;
        };
        if shutdown.stop.run_until_cancelled(drain).await.is_none() {
            dispatcher.pool.abort_all();
            leave(dispatcher, STOP_TIMEOUT).await;
        }
    }
}

/// Tells the machine's owner whose code will run, and what it can reach.
fn log_access(config: &Config, sandbox: SandboxLevel, data: &Path) {
    info!(
        "this worker builds and runs code from the developers at {}",
        config.connection.url()
    );
    let network = if config.allow_build_network {
        "only builds that ask for the network get it"
    } else {
        "it has no network, except that Cargo and Go fetch their dependencies"
    };
    match sandbox {
        SandboxLevel::None => {
            warn!("there is no sandbox: every test's code runs with all your rights");
        }
        level => info!(
            "the sandbox ({level}) lets that code read only the system, the build tools and what \
             --allow-read names, and write only to a folder of its own; {network}"
        ),
    }
    if sandbox == SandboxLevel::Basic {
        info!("the full sandbox, which is a little tighter, needs Linux 6.12");
    }
    let (data, cache_mb) = (data.display(), config.cache_mb);
    info!("its files are in {data}, with a cache that is trimmed to {cache_mb} MB");
    info!("--concurrency N limits the cores that it uses, and Ctrl-C leaves");
}

async fn leave(dispatcher: &Dispatcher, limit: Duration) {
    let outbox = &dispatcher.outbox;
    let reported = outbox.until(|outbox| outbox.count(Queue::Fresh) == 0);
    let _ = timeout(limit, reported).await;
    let _ = timeout(limit, dispatcher.client.leave()).await;
}

/// Returns once the worker has had no games and no preparation for `limit` on end.
async fn idle_for(limit: Option<Duration>, dispatcher: &Dispatcher) {
    if limit.is_none() {
        return future::pending().await;
    }
    let mut activity = dispatcher.activity.subscribe();
    loop {
        dispatcher.pool.until_empty().await;
        let (limit, at_least) = match *activity.borrow_and_update() {
            Activity::Preparing => (None, Duration::ZERO),
            Activity::Asking => (limit, SILENCE_TIMEOUT),
            Activity::Idle => (limit, Duration::ZERO),
        };
        tokio::select! {
            biased;
            () = dispatcher.pool.until_busy() => {}
            _ = activity.changed() => {}
            () = expiry(limit, at_least) => return,
        }
    }
}

/// Sleeps for `limit` but no less than `at_least`, or for ever if there is no limit.
async fn expiry(limit: Option<Duration>, at_least: Duration) {
    match limit {
        Some(limit) => sleep(limit.max(at_least)).await,
        None => future::pending().await,
    }
}
