//! Whole tunes of simulated engines.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use elomill_stats::GainSchedule;
use elomill_stats::tuning::{Form, Genetic, Spsa, TrialResult, Tunable};
use fastrand::Rng;

const PAIRS: u64 = 30_000;
const SEEDS: u64 = 20;

/// Each of its options costs `cost` Elo times the square of its distance from 1000, in widths.
struct Engine {
    widths: Vec<f64>,
    cost: f64,
    /// With a greater loss it plays no worse, as an engine that moves at random does not.
    worst: f64,
}

impl Engine {
    /// Ten options with widths from 8 to 400, which start 100 Elo from their best.
    fn uneven() -> Self {
        Self {
            widths: (0..10)
                .map(|it| 8.0 * 50_f64.powf(f64::from(it) / 9.0))
                .collect(),
            cost: 10.0,
            worst: 400.0,
        }
    }

    fn loss(&self, values: impl Iterator<Item = f64>) -> f64 {
        let squares = (values.zip(&self.widths)).map(|(it, width)| ((it - 1000.0) / width).powi(2));
        (self.cost * squares.sum::<f64>()).min(self.worst)
    }

    /// Each starts one width off. `steps` gives the end of its line, for its width.
    fn tunables(&self, steps: impl Fn(f64) -> String) -> Vec<Tunable> {
        let line = |(&width, sign): (&f64, f64)| {
            let start = 1000.0 + sign * width.min(900.0);
            let line = format!("P, int, {start}, 0, 2000{}", steps(width));
            Tunable::parse(&line, 1, true).unwrap()
        };
        let signs = [1.0, -1.0].into_iter().cycle();
        self.widths.iter().zip(signs).map(line).collect()
    }

    /// A pair between equals has 60% draws.
    fn play(&self, index: u64, trial: &[[f64; 2]], rng: &mut Rng) -> TrialResult {
        let [dev, base] = [0, 1].map(|side| self.loss(trial.iter().map(|it| it[side])));
        let score = 1.0 / (1.0 + 10_f64.powf((dev - base) / 400.0));
        let draws = 2.4 * score * (1.0 - score) * (1.0 - (2.0 * score - 1.0).abs() / 3.0);
        let mut game = || match rng.f64() {
            roll if roll < score - draws / 2.0 => 1,
            roll => -i8::from(roll > score + draws / 2.0),
        };
        TrialResult {
            index,
            net_wins: game() + game(),
            is_excluded: false,
        }
    }

    /// With so many pairs handed out before the first of them is counted.
    fn spsa(&self, tunables: Vec<Tunable>, pairs: u64, in_flight: usize, seed: u64) -> Spsa {
        let length = NonZeroU64::new(pairs).unwrap();
        let mut tune = Spsa::new(tunables, length, GainSchedule::default());
        let (mut rng, mut playing, mut next) = (Rng::with_seed(seed), VecDeque::new(), 0);
        for _ in 0..pairs {
            while playing.len() < in_flight && next < tune.index_limit().min(pairs) {
                let bits: Vec<_> = self.widths.iter().map(|_| rng.u64(..)).collect();
                let trial = tune.trial(next, bits.iter().copied());
                playing.push_back((self.play(next, &trial, &mut rng), bits));
                next += 1;
            }
            let (result, bits) = playing.pop_front().unwrap();
            tune.count(result, bits.into_iter());
        }
        tune
    }

    fn genetic(&self, tunables: Vec<Tunable>, pairs: u64, seed: u64) -> Genetic {
        let (mut rng, mut games) = (Rng::with_seed(seed), Rng::with_seed(!seed));
        let (length, mut random) = (NonZeroU64::new(pairs).unwrap(), || rng.u64(..));
        let mut tune = Genetic::new(tunables, length, 32, &mut random);
        for index in 0..pairs {
            assert!(index < tune.index_limit());
            tune.count(
                self.play(index, &tune.trial(index), &mut games),
                &mut random,
            );
        }
        tune
    }

    /// The mean and the least gain over many seeds.
    fn gains(&self, name: &str, tune: impl Fn(u64) -> Vec<f64>) -> [f64; 2] {
        let start = self.tunables(|_| String::new()).into_iter();
        let start = self.loss(start.map(|it| it.parameter.start));
        let gains = (0..SEEDS).map(|seed| start - self.loss(tune(seed).into_iter()));
        let gains: Vec<_> = gains.collect();
        let mean = gains.iter().sum::<f64>() / SEEDS as f64;
        let least = gains.into_iter().fold(f64::MAX, f64::min);
        println!("{name}: {mean:.1} of {start:.0} Elo, at least {least:.1}");
        [mean, least]
    }

    fn step_free_gains(&self, name: &str, pairs: u64, in_flight: usize) -> [f64; 2] {
        let tunables = self.tunables(|_| String::new());
        self.gains(name, |seed| {
            self.spsa(tunables.clone(), pairs, in_flight, seed).values
        })
    }
}

#[test]
fn with_no_steps_a_tune_gains_nearly_what_the_best_steps_do() {
    let engine = Engine::uneven();
    let with_steps = |name, step: fn(f64) -> f64| {
        let tunables = engine.tunables(|width| format!(", {}, 0.002", step(width)));
        engine.gains(name, |seed| {
            engine.spsa(tunables.clone(), PAIRS, 1, seed).values
        })[0]
    };
    assert!(with_steps("steps of two widths", |width| 2.0 * width) > 90.0);
    assert!(with_steps("steps of a twentieth", |_| 100.0) < 40.0);
    assert!(engine.step_free_gains("no steps", PAIRS, 1)[1] > 85.0);
    assert!(engine.step_free_gains("a third of the pairs", PAIRS / 3, 1)[0] > 70.0);
}

#[test]
fn neither_a_large_fleet_nor_a_loss_without_bound_misleads_the_steps() {
    let mut engine = Engine::uneven();
    assert!(engine.step_free_gains("2,000 in flight", PAIRS, 2000)[1] > 85.0);
    engine.worst = f64::MAX;
    assert!(engine.step_free_gains("no bound on the loss", PAIRS, 1)[1] > 85.0);
}

#[test]
fn a_tune_of_many_mild_parameters_gains_most_of_what_there_is() {
    let engine = Engine {
        widths: vec![200.0; 30],
        cost: 20.0 / 30.0,
        worst: f64::MAX,
    };
    assert!(engine.step_free_gains("30 mild parameters", PAIRS, 1)[0] > 10.0);
}

#[test]
fn a_tune_names_the_parameters_that_mattered() {
    let mut engine = Engine::uneven();
    engine.widths.extend([f64::MAX; 10]);
    let (mut found, mut false_alarms) = (0, 0);
    for seed in 0..SEEDS {
        let tune = engine.spsa(engine.tunables(|_| String::new()), PAIRS, 1, seed);
        let influences = tune.influences();
        found += influences[..10].iter().filter(|it| it.mattered).count();
        false_alarms += influences[10..].iter().filter(|it| it.mattered).count();
    }
    println!("{found} of 200 found, {false_alarms} false alarms of 200");
    assert!(found >= 185 && false_alarms <= 6);
}

#[test]
fn a_parameter_far_from_its_best_matters_in_a_short_tune_too() {
    let engine = Engine {
        widths: vec![900.0],
        cost: 200.0,
        worst: f64::MAX,
    };
    for seed in 0..SEEDS {
        let tune = engine.spsa(engine.tunables(|_| String::new()), 2000, 1, seed);
        let influence = &tune.influences()[0];
        assert!(
            influence.mattered && influence.gain_elo > 10.0,
            "{influence:?}"
        );
    }
}

#[test]
fn a_genetic_tune_gains_with_mutations_of_one_width() {
    let engine = Engine::uneven();
    let tunables = engine.tunables(|width| format!(", {width}"));
    let tune = |seed| engine.genetic(tunables.clone(), PAIRS, seed).values;
    assert!(engine.gains("genetic", tune)[1] > 40.0);
    let tune = |seed| engine.genetic(tunables.clone(), PAIRS / 3, seed).values;
    assert!(engine.gains("genetic, a third of the pairs", tune)[0] > 40.0);
}

#[test]
fn every_individual_meets_every_other_once_in_a_round_robin() {
    let tunables = vec![Tunable::parse("A, float, 0, -1e9, 1e9", 1, true).unwrap(); 40];
    let mut rng = Rng::with_seed(1);
    let tune = Genetic::new(tunables, NonZeroU64::MAX, 6, &mut || rng.u64(..));
    let pairing = |index| {
        let mut sums = [0, 1].map(|side| tune.trial(index).iter().map(|it| it[side]).sum::<f64>());
        sums.sort_by(f64::total_cmp);
        assert!(sums[0] < sums[1]);
        sums.map(f64::to_bits)
    };
    let pairings: std::collections::BTreeSet<_> = (7..22).map(pairing).collect();
    assert_eq!(pairings.len(), 15);
}

#[test]
fn lines_without_steps_and_lines_of_choices_are_read() {
    let read = |line| Tunable::parse(line, 1, true).unwrap();
    let expected = read("Margin, float, 1.5, 0, 20");
    assert_eq!(expected.form, Form::StepFree);
    for line in [
        "Margin;float;1,5;0;20;;",
        "Margin\tfloat\t1,5\t0\t20",
        "Margin,\tfloat,\t1.5,\t0,\t20",
        "Margin\t\t, float, 1.5, 0, 20,,",
        "Margin, float, 1.5, 0, 20, \"\", ",
    ] {
        assert_eq!(read(line), expected, "{line}");
    }
    assert_eq!(read("A, 1, 0, 2"), read("A, int, 1, 0, 2"));
    let style = read("Style; Combo; very solid; Wild; Very Solid");
    assert_eq!(style.text(style.parameter.start), "Very Solid");
    assert_eq!(read("Null Move, check, TRUE").text(0.0), "false");

    for (line, is_genetic, cause) in [
        ("A, int, 1, 0, 2, 1", false, "6 fields"),
        ("A, float, 0,5, 0, 1", false, "6 fields"),
        ("A, int, 1, 0", true, "4 fields"),
        ("A, spin, 1, 0, 2", true, "not int, float, check or combo"),
        ("A, int, 1, 0, 1,500", true, "which is ambiguous"),
        ("A, int, 1, 0, 1, 500", true, "no mark for thousands"),
        ("A, check, true", false, "--method genetic"),
        ("A, check, on", true, "true|false"),
        ("A, combo, x, y, z", true, "with the start among"),
        (
            "A, int, 1,000, 500, 2,000",
            false,
            "\"1,000\", which is ambiguous",
        ),
        ("A, combo, x, x, X", true, "different choices"),
    ] {
        let error = Tunable::parse(line, 1, is_genetic).unwrap_err().to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}
