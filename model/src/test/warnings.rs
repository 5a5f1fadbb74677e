//! The sentences that say, beside a result, what weakens it.

use elomill_arena::Sides;
use elomill_proto::{Input, Program};

use crate::{Test, TimeScale};

/// Beyond this factor, a machine's games are too unlike those at the stated time control.
const MAX_SCALE_WITHOUT_WARNING: f64 = 3.0;
/// No warning is given for fewer repeats than one in this many pairs, as they barely affect the error.
const PAIRS_PER_IGNORED_REPEAT: u64 = 100;

impl Test {
    /// The least and the greatest factor on the clocks of its counted pairs.
    pub(crate) fn time_scales(&self) -> Option<[f64; 2]> {
        Some(self.progress.caveats.time_scales?.map(TimeScale::factor))
    }

    /// The factor on the clocks, as `1.37` or `0.8 to 1.37`, unless they were played as given.
    /// Internal to Elomill.
    #[doc(hidden)]
    pub fn time_scale_text(&self) -> Option<String> {
        match self.progress.caveats.time_scales? {
            [TimeScale::ONE, TimeScale::ONE] => None,
            [least, greatest] if least == greatest => Some(least.to_string()),
            [least, greatest] => Some(format!("{least} to {greatest}")),
        }
    }

    /// The sentences on what weakens its result. `openings` is the size of its book, if known.
    #[doc(hidden)]
    pub fn find_warnings(&self, openings: Option<u64>) -> Vec<String> {
        let of_evidence = [
            openings.and_then(|openings| self.reused_openings(openings)),
            self.repeated_pairs(),
            self.single_games(),
            self.idle_network(),
        ];
        let of_evidence = of_evidence
            .into_iter()
            .filter(|_| self.spec.goal.compares());
        let found = of_evidence.chain([
            self.recount(),
            self.faults(),
            self.bad_pvs(),
            self.far_scaled_clocks(),
            self.old_worker(),
        ]);
        let submitted = self.frozen.warnings.iter().cloned();
        submitted.chain(found.flatten()).collect()
    }

    fn reused_openings(&self, openings: u64) -> Option<String> {
        let pairs = self.progress.tally.pairs();
        (pairs > openings).then(|| {
            format!(
                "{} of {pairs} pairs reused an opening, as the book has only {openings}. Such pairs \
                 are not independent, so the result looks surer than it is; use a larger book.",
                pairs - openings
            )
        })
    }

    fn repeated_pairs(&self) -> Option<String> {
        let (repeated, pairs) = (
            self.progress.caveats.repeated_pairs,
            self.progress.tally.pairs(),
        );
        (repeated * PAIRS_PER_IGNORED_REPEAT > pairs).then(|| {
            format!(
                "{repeated} of {pairs} pairs repeat an earlier pair move for move. They count as \
                 fresh evidence, so the result looks surer than it is."
            )
        })
    }

    fn recount(&self) -> Option<String> {
        let (state, games) = self.progress.caveats.first_result?;
        if self.spec.goal.tune().is_some() {
            let text = "The tune was recounted after its end. A test that had begun by then, as \
                        in a chain, plays its earlier values and says nothing of these.";
            return Some(text.to_owned());
        }
        self.spec.goal.compares().then(|| {
            format!(
                "The test was recounted after its verdict: {state} after {games} games. The \
             stated error rates do not hold for games that were chosen with the result in view."
            )
        })
    }

    /// It names the games, since an older client would take their number from the pairs.
    fn single_games(&self) -> Option<String> {
        let games = self.progress.tally.games();
        (self.counts_single_games() && games > 0).then(|| {
            format!("OpenBench counted its {games} games singly, so its error bar takes no account of pairs.")
        })
    }

    fn idle_network(&self) -> Option<String> {
        let Sides { dev, base } = &self.spec.setup.engines;
        let (Program::Build(dev), Program::Build(base)) = (&dev.program, &base.program) else {
            return None;
        };
        let nodes = self.progress.bench?.nodes;
        let [dev, base] = [dev, base].map(|it| it.network.as_ref().map(Input::location));
        let text = "Dev and base have different networks and the same bench, so the networks may \
                    have no effect. Check that the build reads EVALFILE.";
        (dev != base && nodes.dev.is_some() && nodes.dev == nodes.base).then(|| text.to_owned())
    }

    fn old_worker(&self) -> Option<String> {
        let text = "An older worker took part, which runs engines without the files of their \
                    source. If the engine opens any, upgrade that worker and test again.";
        self.progress
            .caveats
            .has_old_worker
            .then(|| text.to_owned())
    }

    fn faults(&self) -> Option<String> {
        let tally = self.progress.tally;
        (tally.faults() > 0).then(|| {
            let evidence = match self.imported {
                Some(_) => String::new(),
                None => format!("; `elomill show {}` has the evidence", self.id),
            };
            format!(
                "An engine failed in {} of {} games ({}){evidence}.",
                tally.faults(),
                tally.games(),
                tally.describe_faults()
            )
        })
    }

    fn bad_pvs(&self) -> Option<String> {
        let Sides { dev, base } = self.progress.caveats.bad_pv_games;
        (dev + base > 0).then(|| {
            format!(
                "Games with an illegal PV, or a mate score that the PV does not bear out: {dev} \
                 for dev and {base} for base. `elomill show {}` has the first, and the PGN has all.",
                self.id
            )
        })
    }

    fn far_scaled_clocks(&self) -> Option<String> {
        let [least, greatest] = self.time_scales()?;
        let factor = self.time_scale_text()?;
        (greatest.max(1.0 / least) > MAX_SCALE_WITHOUT_WARNING).then(|| {
            format!(
                "The clocks were scaled by {factor}, far from the stated time control. Check \
                 `reference-nps`, or set it to `off` to play the clocks as given."
            )
        })
    }
}
