//! A line of commits, and which of them the sides of a stored test are.

use std::collections::HashMap;

use elomill_arena::Side;
use elomill_stats::{Comparison, Measured, fit_timeline};

use super::{RatedCommit, Timeline};
use crate::{Origin, Part, Series, Test};

/// The most commits that passes add to a line.
const MAX_PASSES: usize = 200;

/// An engine on the line, by the place of its first commit, or None for the reference.
type Player = Option<usize>;

#[derive(Default)]
pub struct Line<'a> {
    commits: Vec<Commit<'a>>,
    /// By each of their [`names`].
    players: HashMap<String, Player>,
    /// Those on which an SPRT must have been played to be used.
    pub terms: Option<String>,
}

struct Commit<'a> {
    origin: &'a Origin,
    player: Player,
    /// Against the reference.
    test: Option<&'a Test>,
}

impl<'a> Line<'a> {
    pub fn of_history(history: &'a Series) -> Self {
        let mut line = Self::default();
        if let Some(test) = history.tests().next() {
            line.terms = Some(terms_of(test, Side::Dev));
            // With odds, the reference is not the engine that an SPRT of its commit has played.
            if terms(test).is_some() {
                line.name(names(test, Side::Base), None);
            }
        }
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
            if player.is_some() || test.is_some() || history.tests().all(|it| terms(it).is_some()) {
                let own = test.into_iter().flat_map(|it| names(it, Side::Dev));
                line.name(own.chain(origin.commit.clone()).collect(), player);
            }
            line.commits.push(Commit {
                origin,
                player,
                test,
            });
        }
        line
    }

    /// Adds the newest pass, and the earlier ones of which each has tested the next one's base, if
    /// they lead back to the last commit. Other passes were most likely never merged.
    pub fn extend(&mut self, passes: &'a [Test]) {
        let mut chain: Vec<&Test> = Vec::new();
        let last = self.commits.last().map(|it| it.player);
        let last_bench = (self.commits.iter().rev()).find_map(|it| bench(it.test?, Side::Dev));
        let continues_line = |test: &Test| match self.player(test, Side::Base) {
            Some(player) => Some(player) == last,
            None => last_bench.is_some() && bench(test, Side::Base) == last_bench,
        };
        for pass in passes
            .iter()
            .filter(|it| terms(it).is_some() && terms(it) == self.terms)
        {
            let is_before = |next: &&Test| {
                let own = names(pass, Side::Dev);
                // A rebase or a commit of documents gives another source, but the same bench.
                names(next, Side::Base).iter().any(|it| own.contains(it))
                    || bench(pass, Side::Dev).is_some_and(|it| bench(next, Side::Base) == Some(it))
            };
            if chain.last().is_none_or(is_before) && self.player(pass, Side::Dev).is_none() {
                chain.push(pass);
                if continues_line(pass) || chain.len() == MAX_PASSES {
                    break;
                }
            }
        }
        let mut base = match (chain.last(), last) {
            (Some(first), Some(player)) if continues_line(first) => player,
            (Some(first), None) => self.add(first, Side::Base, None),
            _ => return,
        };
        for pass in chain.into_iter().rev() {
            self.name(names(pass, Side::Base), base);
            base = self.add(pass, Side::Dev, Some(self.commits.len()));
        }
    }

    pub fn rate(&self, passes: &[Test]) -> Timeline {
        let mut timeline = Timeline::default();
        let matches = self.commits.iter().enumerate();
        let matches = matches.filter(|(place, it)| it.player == Some(*place));
        let mut comparisons: Vec<_> = matches
            .filter_map(|(_, it)| comparison(it.test?, it.player, None, false))
            .collect();
        for pass in passes {
            let (Some(dev), Some(base)) =
                (self.player(pass, Side::Dev), self.player(pass, Side::Base))
            else {
                continue;
            };
            let Some(link) = comparison(pass, dev, base, true).filter(|_| dev != base) else {
                continue;
            };
            if terms(pass) == self.terms {
                comparisons.push(link);
                timeline.sprts.push(pass.id);
            } else {
                timeline.on_other_terms += 1;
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

    fn name(&mut self, names: Vec<String>, player: Player) {
        for name in names {
            self.players.entry(name).or_insert(player);
        }
    }

    fn player(&self, test: &Test, side: Side) -> Option<Player> {
        let mut names = names(test, side).into_iter();
        names.find_map(|name| self.players.get(&name).copied())
    }
}

/// What identifies a side: its commit unless it has changes, and its source and build. By the
/// latter, edits that were tested and then committed or squashed are known again.
fn names(test: &Test, side: Side) -> Vec<String> {
    let (origin, program) = (
        &test.spec.origins[side],
        &test.spec.setup.engines[side].program,
    );
    let commit = (origin.commit.clone()).filter(|_| !origin.label.contains(Origin::CHANGE_MARK));
    // An imported test has no source, and a local executable may since have been replaced.
    let is_known = test.imported.is_none() && program.local_executable().is_none();
    let source = is_known.then(|| format!("{program:?} {:?}", test.frozen.launches[side]));
    commit.into_iter().chain(source).collect()
}

fn bench(test: &Test, side: Side) -> Option<u64> {
    let measured = test.progress.bench.and_then(|it| it.nodes[side]);
    measured
        .or(test.spec.origins[side].bench)
        .filter(|&it| it > 0)
}

/// All that sets the scale of a test's Elo, unless it has odds.
pub fn terms(test: &Test) -> Option<String> {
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
    let variant = spec.setup.rules.variant;
    format!("{:?}", (engine.limit, options, &spec.book_name, variant))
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
