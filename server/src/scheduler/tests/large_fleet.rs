//! The scheduler with a large fleet of mixed speed, whose workers come and go.
//!
//! `ELOMILL_FULL_SIMULATION=1` gives 2,000 cores and the figures of the manual. Without it the fleet
//! and the tests are a tenth of that size, and there are fewer runs.
//! `ELOMILL_LENGTH_SPREAD` replaces [`LENGTH_SPREAD`].

use std::collections::{BTreeMap, VecDeque};
use std::env;
use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use elomill_arena::Ending;
use elomill_model::{Goal, PairScore, Points, Spec, State};
use elomill_proto::{TestId, WorkerId};
use elomill_stats::{Bounds, Model, Precision, Sprt};
use fastrand::Rng;

use super::samples::{NODES, NPS, bench, machine, pair, sprt, with_limit};
use super::simulation::{Batch, Simulation};
use crate::scheduler::Assignment;

const PAIR_SECONDS: f64 = 50.0;
/// The deviation of the logarithm of a pair's length. Stockfish against itself at 4+0.04 has 0.10.
const LENGTH_SPREAD: f64 = 0.12;
/// The deviation of the half points of a pair between equal engines.
const SCORE_SPREAD: f64 = 0.7746;
const CORRELATION: f64 = 0.28;
const MEAN_STAY: Duration = Duration::from_hours(2);
/// How long the coordinator takes to notice a worker that is cut off without a word.
const SILENCE: Duration = Duration::from_secs(30);
const ROUND_TRIP: Duration = Duration::from_millis(50);
const TICK: Duration = Duration::from_millis(500);

enum Event {
    Tick,
    Ask(usize),
    Finish(usize, Batch, u64, PairScore, Duration),
    Vanish(usize),
    Disconnect(WorkerId),
}

/// Like a real one with slow pairs, it asks for more when a slot is free.
struct Worker {
    id: WorkerId,
    cores: u32,
    slowness: f64,
    waiting: VecDeque<(Batch, u64)>,
    playing: Vec<Batch>,
    is_asking: bool,
    is_gone: bool,
}

struct Run {
    sim: Simulation,
    test: TestId,
    rng: Rng,
    /// Between a pair's length and base's score.
    correlation: f64,
    spread: f64,
    workers: Vec<Worker>,
    events: BTreeMap<(Instant, u64), Event>,
}

/// How a test ended, and what it took for each pair that counted.
struct Outcome {
    state: State,
    counted: f64,
    finished: f64,
    seconds: f64,
}

impl Run {
    fn play(goal: &Goal, by_arrival: bool, correlation: f64, seed: u64) -> Outcome {
        let spec = Spec {
            goal: goal.clone(),
            reference_nps: NPS.try_into().ok(),
            ..with_limit(sprt(), "8+0.08")
        };
        let mut sim = Simulation::new();
        let test = sim.submit_by_arrival(&spec, if by_arrival { usize::MAX } else { 0 });
        let (start, rng) = (sim.now, Rng::with_seed(seed));
        let (workers, events) = (Vec::new(), BTreeMap::new());
        let mut run = Self {
            sim,
            test,
            rng,
            correlation,
            spread: env::var("ELOMILL_LENGTH_SPREAD")
                .map_or(LENGTH_SPREAD, |it| it.parse().unwrap()),
            workers,
            events,
        };
        let mut cores_left = 2000 / shrinking();
        while cores_left > 0 {
            let cores = run.rng.choice([2, 4, 8, 16, 32]).unwrap().min(cores_left);
            let slowness = (2.0 * run.rng.f64() - 1.0).exp2();
            run.add_worker(cores, slowness);
            cores_left -= cores;
        }
        run.after(TICK, Event::Tick);
        while run.sim.scheduler.tests[&test].is_active() {
            let ((now, _), event) = run.events.pop_first().unwrap();
            run.sim.now = now;
            run.handle(event);
        }
        let seconds = (run.sim.now - start).as_secs_f64();
        let rows = run.sim.rows(test);
        Outcome {
            state: rows.progress.state,
            counted: rows.progress.tally.pairs() as f64,
            finished: rows.pairs.len() as f64,
            seconds,
        }
    }

    fn after(&mut self, delay: Duration, event: Event) {
        let at = (self.sim.now + delay, self.rng.u64(..));
        self.events.insert(at, event);
    }

    fn add_worker(&mut self, cores: u32, slowness: f64) {
        self.workers.push(Worker {
            id: self.sim.join(machine(cores)),
            cores,
            slowness,
            waiting: VecDeque::new(),
            playing: Vec::new(),
            is_asking: false,
            is_gone: false,
        });
        let (place, stay) = (self.workers.len() - 1, -(1.0 - self.rng.f64()).ln());
        self.after(MEAN_STAY.mul_f64(stay), Event::Vanish(place));
        self.keep_busy(place);
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Tick => {
                self.sim.pass(Duration::ZERO);
                self.sim.state(self.test);
                self.after(TICK, Event::Tick);
            }
            Event::Ask(place) | Event::Finish(place, ..) if self.workers[place].is_gone => {}
            Event::Ask(place) => {
                self.ask(place);
                self.keep_busy(place);
            }
            Event::Finish(place, batch, index, score, time) => {
                let worker = &mut self.workers[place];
                let slot = worker.playing.iter().position(|it| it.lease == batch.lease);
                worker.playing.swap_remove(slot.unwrap());
                self.sim.report_taking(time, &batch, index, score);
                self.keep_busy(place);
            }
            Event::Vanish(place) => {
                self.workers[place].is_gone = true;
                let Worker {
                    id,
                    cores,
                    slowness,
                    ..
                } = self.workers[place];
                let delay = SILENCE * u32::from(self.rng.bool());
                self.after(delay, Event::Disconnect(id));
                self.add_worker(cores, slowness);
            }
            Event::Disconnect(worker) => self.sim.scheduler.disconnect(worker),
        }
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    fn ask(&mut self, place: usize) {
        let worker = &mut self.workers[place];
        worker.is_asking = false;
        let held = (worker.waiting.iter().map(|it| &it.0)).chain(&worker.playing);
        let held: Vec<_> = held.map(|batch| batch.lease).collect();
        let assignment = self.sim.ask(worker.id, &held);
        if let Assignment::Prepare { .. } = assignment {
            let measured = bench(NODES, (NPS as f64 / worker.slowness) as u64);
            return self.sim.scheduler.ready(worker.id, self.test, measured);
        }
        let batch = Batch::of(worker.id, &assignment).unwrap();
        (worker.waiting).extend(batch.pairs.clone().map(|index| (batch.clone(), index)));
    }

    fn keep_busy(&mut self, place: usize) {
        let slots = self.workers[place].cores as usize;
        while self.workers[place].playing.len() < slots
            && let Some((batch, index)) = self.workers[place].waiting.pop_front()
        {
            let (score, length) = self.draw_pair();
            let time = Duration::from_secs_f64(PAIR_SECONDS * length * batch.time_scale);
            self.workers[place].playing.push(batch.clone());
            self.after(time, Event::Finish(place, batch, index, score, time));
        }
        let worker = &mut self.workers[place];
        let is_hungry = worker.playing.len() < slots;
        if is_hungry && !std::mem::replace(&mut worker.is_asking, true) {
            self.after(ROUND_TRIP, Event::Ask(place));
        }
    }

    /// A pair between equal engines, and its length. One that is played again is drawn afresh.
    fn draw_pair(&mut self) -> (PairScore, f64) {
        use Points::{Draw, Loss, Win};
        let (first, second) = match self.rng.u8(..100) {
            0..2 => (Loss, Loss),
            2..24 => (Loss, Draw),
            24..76 => (Draw, Draw),
            76..98 => (Win, Draw),
            _ => (Win, Win),
        };
        let score = pair(first, second, Ending::Checkmate);
        let noise = (-2.0 * (1.0 - self.rng.f64()).ln()).sqrt() * (TAU * self.rng.f64()).cos();
        let deviations = (1.0 - self.correlation.powi(2)).sqrt() * noise
            - self.correlation * f64::from(score.net_wins()) / SCORE_SPREAD;
        (score, (self.spread * deviations).exp())
    }
}

/// By what the fleet and the tests' lengths are divided.
fn shrinking() -> u32 {
    env::var_os("ELOMILL_FULL_SIMULATION").map_or(10, |_| 1)
}

#[test]
fn false_passes_are_nominal_although_lost_games_take_longer() {
    let runs: u32 = if shrinking() == 1 { 1000 } else { 40 };
    let bounds = Bounds {
        elo0: 0.0,
        elo1: 5.0 * f64::from(shrinking()).sqrt(),
    };
    let goal = Goal::Sprt {
        sprt: Sprt::new(bounds, 0.05, 0.05, Model::Normalized).unwrap(),
        max_pairs: None,
    };
    // The smaller fleet has as many pairs in flight for the length of its tests, but their bias is
    // smaller beside its wider bounds.
    let correlation = CORRELATION * f64::from(shrinking()).sqrt();
    let [before, after] = [true, false].map(|by_arrival| {
        let run = |seed: u32| Run::play(&goal, by_arrival, correlation, seed.into());
        let passes = (0..runs).filter(|&seed| run(seed).state == State::Passed);
        passes.count() as f64 / f64::from(runs)
    });
    println!("false passes in {runs} tests: {before} by arrival, {after} by index");
    let margin = 3.0 * (0.05 * 0.95 / f64::from(runs)).sqrt();
    assert!(before > 0.05 + margin && after < 0.05 + margin);
}

#[test]
fn waiting_for_earlier_pairs_costs_few_games_and_little_time() {
    let runs = if shrinking() == 1 { 100 } else { 4 };
    // It ends on its results as an SPRT does, but always after about 50,000 games.
    let goal = Goal::Precision {
        precision: Precision::new(1.668 * f64::from(shrinking()).sqrt()).unwrap(),
        max_pairs: None,
    };
    let [before, after] = [(true, 0.0), (false, CORRELATION)].map(|(by_arrival, correlation)| {
        let outcomes = (0..runs).map(|seed| Run::play(&goal, by_arrival, correlation, seed));
        let outcomes: Vec<_> = outcomes.collect();
        let counted: f64 = outcomes.iter().map(|it| it.counted).sum();
        let scaled = |figure: fn(&Outcome) -> f64| {
            outcomes.iter().map(figure).sum::<f64>() / counted * 25_000.0 / f64::from(shrinking())
        };
        [2.0 * scaled(|it| it.finished), scaled(|it| it.seconds)]
    });
    println!("games and seconds: {before:.0?} by arrival, {after:.0?} by index");
    assert!(after[0] < 1.05 * before[0] && after[1] < 1.05 * before[1]);
}
