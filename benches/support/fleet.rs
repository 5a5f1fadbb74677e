//! Workers that finish pairs by a timetable, however the coordinator copes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use futures_util::future::BoxFuture;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::{Coordinator, PairId, Repertoire, Timings, Worker};

/// Workers differ in size, so that their batches do not all run out together.
const MAX_CORES: u32 = 8;

pub struct Fleet {
    workers: Vec<Worker>,
    /// Every pair that the coordinator has acknowledged.
    pub acknowledged: Vec<PairId>,
}

/// A time of even load.
#[derive(Clone, Copy)]
pub struct Phase {
    pub pairs_per_second: u32,
    pub duration: Duration,
    /// How long after that a worker that has fallen behind goes on catching up.
    pub overtime: Duration,
}

/// What came of a phase.
pub struct Throughput {
    pub pairs: usize,
    /// Reports and requests for work.
    pub calls: usize,
    /// Until the last acknowledgement.
    pub elapsed: Duration,
    /// For each pair, from when it was due until it was acknowledged.
    pub delays: Timings,
}

impl Fleet {
    /// All workers connect at once, as after a restart, and each takes a batch.
    pub fn join(
        coordinator: &Coordinator,
        size: u32,
        games: &Arc<Repertoire>,
    ) -> BoxFuture<'static, anyhow::Result<Self>> {
        let mut joining = JoinSet::new();
        for number in 0..size {
            let (name, cores) = (format!("worker-{number}"), 1 + number % MAX_CORES);
            let (channel, games) = (coordinator.channel(), Arc::clone(games));
            joining.spawn(async move {
                let mut worker = Worker::join(channel.await?, name, cores, games).await?;
                ensure!(worker.lease().await?, "a worker was given nothing to play");
                Ok(worker)
            });
        }
        Box::pin(async {
            let workers: anyhow::Result<_> = joining.join_all().await.into_iter().collect();
            Ok(Self {
                workers: workers?,
                acknowledged: Vec::new(),
            })
        })
    }

    /// Closes the connections, for whose files a second fleet has no room, and returns what was acknowledged.
    pub async fn disband(self) -> Vec<PairId> {
        for worker in self.workers {
            worker.disconnect().await;
        }
        self.acknowledged
    }

    /// Boxed, so that it is compiled here and not in the benchmark.
    pub fn play(&mut self, phase: Phase) -> BoxFuture<'_, anyhow::Result<Throughput>> {
        Box::pin(self.play_phase(phase))
    }

    async fn play_phase(&mut self, phase: Phase) -> anyhow::Result<Throughput> {
        let seconds = self.workers.len() as f64 / f64::from(phase.pairs_per_second);
        let (start, interval) = (Instant::now(), Duration::from_secs_f64(seconds));
        let mut playing = JoinSet::new();
        for mut worker in self.workers.drain(..) {
            worker.calls = 0;
            let timetable = Timetable {
                next: start + interval.mul_f64(fastrand::f64()),
                interval,
                end: start + phase.duration,
            };
            playing.spawn(keep_up(worker, timetable, phase.overtime));
        }
        let played = playing.join_all().await;
        let elapsed = start.elapsed().max(phase.duration);

        let mut delays = Vec::new();
        for outcome in played {
            let (worker, pairs) = outcome?;
            self.workers.push(worker);
            self.acknowledged.extend(pairs.iter().map(|&(id, _)| id));
            delays.extend(pairs.iter().map(|&(_, delay)| delay));
        }
        Ok(Throughput {
            pairs: delays.len(),
            calls: self.workers.iter().map(|it| it.calls).sum(),
            elapsed,
            delays: Timings::new(delays),
        })
    }
}

impl Throughput {
    pub fn micros_per_pair(&self, time: Duration) -> f64 {
        (time.as_secs_f64() * 1e6 / self.pairs as f64).round()
    }

    pub fn pairs_per_second(&self) -> f64 {
        (self.pairs as f64 / self.elapsed.as_secs_f64()).floor()
    }
}

/// When one worker's pairs are due.
#[derive(Clone, Copy)]
struct Timetable {
    next: Instant,
    interval: Duration,
    end: Instant,
}

impl Timetable {
    fn overdue_pairs(self) -> usize {
        let now = Instant::now().min(self.end);
        let times = std::iter::successors(Some(self.next), |&time| Some(time + self.interval));
        times.take_while(|&time| time <= now).count()
    }
}

/// Like a real worker, it has one report under way at a time, and the next takes what has gathered.
/// Waiting for a batch or an earlier report counts towards a pair's delay.
async fn keep_up(
    mut worker: Worker,
    mut timetable: Timetable,
    overtime: Duration,
) -> anyhow::Result<(Worker, Vec<(PairId, Duration)>)> {
    let pair_time = timetable.interval * worker.cores;
    let mut acknowledged = Vec::new();
    while timetable.next < timetable.end && Instant::now() < timetable.end + overtime {
        sleep_until(timetable.next).await;
        for pair in worker.report(timetable.overdue_pairs(), pair_time).await? {
            acknowledged.push((pair, timetable.next.elapsed()));
            timetable.next += timetable.interval;
        }
        ensure!(worker.lease().await?, "a worker was given nothing to play");
    }
    Ok((worker, acknowledged))
}
