//! A line of commits, and which of them the sides of a stored test are.

use std::collections::{HashMap, HashSet};
use std::iter;

use elomill_arena::Side;
use elomill_stats::{Comparison, Measured, fit_timeline};

use super::{RatedCommit, Timeline};
use crate::{Origin, Part, Series, Test};

/// The most commits that passes add to a line.
const MAX_PASSES: usize = 200;

/// An engine on the line, by the place of its first commit, or None for the reference.
type Player = Option<usize>;

#[derive(Default)]
struct Line<'a> {
    commits: Vec<Commit<'a>>,
    /// By each of their [`names`].
    players: HashMap<String, Player>,
    /// Those on which an SPRT must have been played to be used.
    terms: Option<String>,
}

struct Commit<'a> {
    origin: &'a Origin,
    player: Player,
    /// Against the reference.
    test: Option<&'a Test>,
}

impl Timeline {
    /// Of a history's commits. `passes` are SPRTs of its engine that have passed.
    pub fn of_history(history: &Series, passes: &[Test]) -> Self {
        Line::of_history(history).rate(passes)
    }

    /// The one that came with a history, or else one from the history's own matches.
    pub fn shown_for(history: &Series) -> Self {
        (history.timeline.clone()).unwrap_or_else(|| Self::of_history(history, &[]))
    }

    /// Of an engine's latest history, if it has one, and of the passes that have followed each other
    /// since. The newest of `passes` is first.
    pub fn of_engine(history: Option<&Series>, passes: &[Test]) -> Self {
        let mut line = history.map(Line::of_history).unwrap_or_default();
        if line.terms.is_none() {
            // Patches that pass at a long control have passed at a short one, so that has the most.
            let mut all: Vec<_> = passes.iter().filter_map(terms).collect();
            all.sort();
            let commonest = all.chunk_by(|a, b| a == b).max_by_key(|it| it.len());
            line.terms = commonest.map(|it| it[0].clone());
        }
        line.extend(passes);
        line.rate(passes)
    }
}

impl<'a> Line<'a> {
    fn of_history(history: &'a Series) -> Self {
        let mut line = Self::default();
        let first = history.tests().next();
        line.terms = first.map(|it| terms_of(it, Side::Dev));
        // With odds, the reference is not the engine that an SPRT of its commit has played.
        let is_even = first.is_some_and(|it| terms(it).is_some());
        line.name(
            first
                .filter(|_| is_even)
                .and_then(|it| source(it, Side::Base)),
            None,
        );
        for (place, member) in history.members.iter().enumerate() {
            let (origin, test) = (&member.info.origin, member.test.as_ref());
            let twin = test.and_then(|test| {
                let mut earlier = line.commits.iter();
                earlier.find(|it| it.test.is_some_and(|it| it.id == test.id))
            });
            let player = match (member.info.part, twin, line.commits.last()) {
                (Part::Reference, ..) => None,
                (_, Some(same), _) | (Part::Unchanged, _, Some(same)) => same.player,
                _ => Some(place),
            };
            if player.is_some() || is_even {
                // The source tells more than the commit, which may have been built otherwise.
                let has_source = test.is_some() || member.info.part == Part::Reference;
                line.name(test.and_then(|it| source(it, Side::Dev)), player);
                line.name(origin.commit.clone().filter(|_| !has_source), player);
                line.name(origin.commit.as_deref().map(imported), player);
            }
            line.commits.push(Commit {
                origin,
                player,
                test,
            });
        }
        line
    }

    /// Adds the newest pass that goes on from the last commit, and those before it of which each has
    /// tested the next one's base. Other passes were most likely never merged.
    fn extend(&mut self, passes: &'a [Test]) {
        let last = self.commits.last().map(|it| it.player);
        let last_bench = (self.commits.iter().rev()).find_map(|it| bench(it.test?, Side::Dev));
        // Each with the place of the pass before it, unless it is the first.
        let mut linked: Vec<(&Test, Option<usize>)> = Vec::new();
        let (mut by_name, mut by_bench) = (HashMap::new(), HashMap::new());
        for pass in passes.iter().rev() {
            let is_new = self.player(pass, Side::Dev).is_none();
            let [dev_bench, base_bench] = Side::BOTH.map(|side| bench(pass, side));
            // A rebase or a commit of documents gives another source, but the same bench.
            let before = (names(pass, Side::Base).find_map(|it| by_name.get(&it)))
                .or_else(|| by_bench.get(&base_bench?))
                .copied();
            let before = match self.player(pass, Side::Base) {
                _ if !is_new || self.terms.is_none() || terms(pass) != self.terms => continue,
                Some(player) if Some(player) == last => None,
                None if before.is_some() || last.is_none() => before,
                None if last_bench.is_some() && base_bench == last_bench => None,
                Some(_) | None => continue,
            };
            by_name.extend(names(pass, Side::Dev).map(|name| (name, linked.len())));
            // A bench that the pass did not change does not show that it was merged.
            by_bench
                .extend((dev_bench.filter(|_| dev_bench != base_bench)).zip(Some(linked.len())));
            linked.push((pass, before));
        }
        let chain = iter::successors(linked.last(), |(_, before)| linked.get((*before)?));
        let most = last.map_or(MAX_PASSES, |_| usize::MAX);
        let chain: Vec<_> = chain.map(|&(pass, _)| pass).take(most).collect();
        let Some(mut base) = last.or_else(|| Some(self.add(chain.last()?, Side::Base, None)))
        else {
            return;
        };
        for pass in chain.into_iter().rev().take(MAX_PASSES) {
            self.name(names(pass, Side::Base), base);
            base = self.add(pass, Side::Dev, Some(self.commits.len()));
        }
    }

    fn rate(&self, passes: &[Test]) -> Timeline {
        let mut timeline = Timeline::default();
        let matches = self.commits.iter().enumerate();
        let matches = matches.filter(|(place, it)| it.player == Some(*place));
        let mut comparisons: Vec<_> = matches
            .filter_map(|(_, it)| comparison(it.test?, it.player, None, false))
            .collect();
        let mut seen = HashSet::new();
        for pass in passes {
            let (Some(dev), Some(base)) =
                (self.player(pass, Side::Dev), self.player(pass, Side::Base))
            else {
                continue;
            };
            let Some(link) = comparison(pass, dev, base, true).filter(|_| dev != base) else {
                continue;
            };
            if terms(pass) != self.terms {
                timeline.on_other_terms += 1;
            // A second test with the same seed may have played the same games.
            } else if seen.insert((dev, base, pass.spec.setup.seed)) {
                comparisons.push(link);
                timeline.sprts.push(pass.id);
            }
        }
        let ratings = fit_timeline(self.commits.len(), &comparisons);
        let rated = |commit: &Commit| {
            let (elo, elo_error95) = match (commit.player.map(|it| ratings[it]), commit.test) {
                (None, _) => (Some(0.0), Some(0.0)),
                (Some(Some(it)), _) => (Some(it.elo), Some(it.error95)),
                // A lopsided result has no finite interval, and is the one that most needs to show.
                (Some(None), test) => (test.and_then(|it| it.figures().estimate.elo), None),
            };
            RatedCommit {
                title: commit.origin.title(),
                commit: commit.origin.commit.clone(),
                elo,
                elo_error95,
            }
        };
        timeline.commits = self.commits.iter().map(rated).collect();
        timeline
    }

    fn add(&mut self, pass: &'a Test, side: Side, player: Player) -> Player {
        self.name(names(pass, side), player);
        let (origin, test) = (&pass.spec.origins[side], None);
        self.commits.push(Commit {
            origin,
            player,
            test,
        });
        player
    }

    fn name(&mut self, names: impl IntoIterator<Item = String>, player: Player) {
        for name in names {
            self.players.entry(name).or_insert(player);
        }
    }

    fn player(&self, test: &Test, side: Side) -> Option<Player> {
        names(test, side).find_map(|name| self.players.get(&name).copied())
    }
}

/// What may identify a side: its source, and then its commit if it has no changes.
fn names(test: &Test, side: Side) -> impl Iterator<Item = String> + use<> {
    let origins = &test.spec.origins;
    // A race gives its variants labels of their own, which do not show their patches.
    let is_changed = origins[side].label.contains(Origin::CHANGE_MARK)
        || (side == Side::Dev && origins.dev.commit == origins.base.commit);
    let commit = origins[side].commit.clone().filter(|_| !is_changed);
    let commit = match test.imported {
        Some(_) => commit.as_deref().map(imported),
        None => commit,
    };
    source(test, side).into_iter().chain(commit)
}

/// By this, edits that were tested and then committed or squashed are known again.
fn source(test: &Test, side: Side) -> Option<String> {
    let program = &test.spec.setup.engines[side].program;
    // An imported test has no source, and a local executable may since have been replaced.
    let is_known = test.imported.is_none() && program.local_executable().is_none();
    is_known.then(|| format!("{program:?}"))
}

/// The name of a commit in an imported test, which has nothing else to go by.
fn imported(commit: &str) -> String {
    format!("imported {commit}")
}

fn bench(test: &Test, side: Side) -> Option<u64> {
    let measured = test.progress.bench.and_then(|it| it.nodes[side]);
    measured
        .or(test.spec.origins[side].bench)
        .filter(|&it| it > 0)
}

/// All that sets the scale of a test's Elo, unless it has odds.
fn terms(test: &Test) -> Option<String> {
    let [dev, base] = Side::BOTH.map(|side| terms_of(test, side));
    (dev == base).then_some(dev)
}

fn terms_of(test: &Test, side: Side) -> String {
    let (spec, engine) = (&test.spec, &test.spec.setup.engines[side]);
    let options = engine.options.iter();
    let mut options: Vec<_> = options
        .map(|it| (it.name.to_lowercase(), &it.value))
        .collect();
    options.sort();
    let (variant, launch) = (spec.setup.rules.variant, &test.frozen.launches[side]);
    let start = (&launch.args, &launch.env, &launch.dir, &launch.files);
    format!(
        "{:?}",
        (engine.limit, options, start, &spec.book_name, variant)
    )
}

fn comparison(test: &Test, dev: Player, base: Player, is_pass: bool) -> Option<Comparison> {
    let estimate = test.figures().estimate;
    let result = Measured {
        elo: estimate.elo?,
        error95: estimate.elo_error95.filter(|&it| it > 0.0)?,
    };
    Some(Comparison {
        dev: dev?,
        base,
        result,
        is_pass,
    })
}
