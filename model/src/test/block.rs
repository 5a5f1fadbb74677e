//! The result block that engine authors paste into commit messages.

use elomill_proto::Contestant;
use elomill_stats::tuning::Tunable;

use super::Test;
use crate::{Spec, Tally};

impl Test {
    /// The result, ready to paste: a tune's lines of `name, value`, or else the figures in the
    /// layout that OpenBench has made customary.
    pub fn result_block(&self) -> String {
        let games = self.progress.tally.games();
        if self.params().is_some() {
            let line = |(tunable, value): (Tunable, _)| {
                format!("{}, {}", tunable.parameter.name, tunable.text(value))
            };
            let lines: Vec<_> = self.tuned_values().into_iter().map(line).collect();
            return lines.join("\n");
        }
        if let Some(speedup) = self.progress.speedup() {
            let cpus = self.progress.timings.iter().map(|it| {
                format!(
                    "\nCPU   | {} in {} rounds on {}",
                    it.speedup(),
                    it.rounds,
                    it.cpu
                )
            });
            let (elo, cpus) = (speedup.elo(), cpus.collect::<String>());
            return format!("Speed | {speedup} (95%)\nElo   | about {elo:+.1}{cpus}");
        }
        if !self.spec.goal.compares() {
            return format!("Conf  | {}\nGames | N: {games}", self.conditions());
        }
        let figures = self.figures();
        let Tally {
            wins,
            draws,
            losses,
            pentanomial,
            ..
        } = self.progress.tally;
        let mut lines = vec![format!("Elo   | {}", figures.elo_with_confidence())];
        match self.spec.goal.sprt() {
            Some(sprt) => {
                lines.push(format!("SPRT  | {}", self.conditions()));
                lines.push(format!("LLR   | {}", figures.llr_text(sprt)));
            }
            None => lines.push(format!("Conf  | {}", self.conditions())),
        }
        lines.push(format!(
            "Games | N: {games} W: {wins} L: {losses} D: {draws}"
        ));
        lines.extend((!self.counts_single_games()).then(|| format!("Penta | {pentanomial}")));
        lines.join("\n")
    }

    /// The limit, threads and hash, given for each side where there are odds.
    pub fn conditions(&self) -> String {
        self.spec.conditions()
    }
}

impl Spec {
    /// See [`Test::conditions`]. Internal to Elomill.
    #[doc(hidden)]
    pub fn conditions(&self) -> String {
        if let Some(seconds) = self.goal.speed_seconds() {
            return format!("benches for {seconds} s");
        }
        let engines = &self.setup.engines;
        let (dev, base) = (conditions_of(&engines.dev), conditions_of(&engines.base));
        if dev == base {
            dev
        } else {
            format!("{dev} vs {base}")
        }
    }
}

fn conditions_of(engine: &Contestant) -> String {
    let hash = engine
        .hash_mb()
        .map(|mb| format!(" Hash={mb}MB"))
        .unwrap_or_default();
    format!("{} Threads={}{hash}", engine.limit, engine.threads())
}
