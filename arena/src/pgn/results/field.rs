//! The results of a file with many players.

use std::collections::{BTreeMap, BTreeSet};

use super::conditions::Control;
use super::error::Cause;
use super::record::{Games, Player, Record, half_points, tally};
use super::{pairing, selection, warnings};

/// Ratings take time by the cube of their number.
const MAX_PLAYERS: usize = 500;

/// All the finished games of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PgnField {
    /// The players.
    pub names: Vec<String>,
    /// One for each two who have met.
    pub matches: Vec<PgnMatch>,
    /// A sentence for each thing that weakens the results.
    pub warnings: Vec<String>,
}

/// The games of two players, from the side of the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PgnMatch {
    /// Their indices among the names.
    pub players: [usize; 2],
    /// The pairs in which it scored 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    /// Its losses, draws and wins in the games that are in no pair.
    pub single_games: [u64; 3],
}

pub(super) fn players(file: &Games) -> BTreeSet<&String> {
    file.conditions
        .all
        .iter()
        .flat_map(|it| &it.names)
        .collect()
}

pub(super) fn score(file: &Games) -> Result<PgnField, Cause> {
    let names: Vec<_> = players(file).into_iter().cloned().collect();
    if names.len() > MAX_PLAYERS {
        return Err(Cause::TooManyPlayers(names.len(), MAX_PLAYERS));
    }
    let mut by_players = BTreeMap::<_, Vec<_>>::new();
    for game in &file.records {
        let both = file.conditions.all[game.conditions].names.each_ref();
        let players = both.map(|name| names.binary_search(name).unwrap_or_default());
        by_players.entry(players).or_default().push(game);
    }
    by_players.retain(|[first, second], _| first != second);
    let games = by_players.values().flatten().copied();
    let counted: Vec<_> = games.filter(|game| game.outcome.is_some()).collect();
    if counted.is_empty() {
        return Err(Cause::NoneFinished(file.records.len()));
    }
    let matches = by_players
        .iter()
        .map(|(&players, games)| score_match(players, games));
    let matches: Vec<_> = matches.collect();

    let is_pooled = |games: &&Vec<_>| selection::parts(file, games).len() > 1;
    let single_games = matches.iter().flat_map(|it| it.single_games).sum::<u64>();
    let mut warnings = warnings::of_counts([
        (
            "Pairings that pool different events, time controls or appended runs",
            by_players.values().filter(is_pooled).count(),
        ),
        (
            "Players that get one rating for different time controls",
            with_mixed_controls(file),
        ),
        (
            "Games that are in no pair, and count singly with no allowance for colour",
            single_games.try_into().unwrap_or(usize::MAX),
        ),
        (
            "Games left out for want of a result, or with one name on both sides",
            file.records.len() - counted.len(),
        ),
    ]);
    warnings.extend(warnings::of_games(file, &counted));
    Ok(PgnField {
        names,
        matches,
        warnings,
    })
}

fn score_match(players: [usize; 2], games: &[&Record]) -> PgnMatch {
    let mut score = PgnMatch {
        players,
        pentanomial: [0; 5],
        single_games: tally(games, Player::First),
    };
    for pair in pairing::pairs(games) {
        if let [Some(first), Some(second)] = pair.map(|game| half_points(game, Player::First)) {
            score.pentanomial[first + second] += 1;
            score.single_games[first] -= 1;
            score.single_games[second] -= 1;
        }
    }
    score
}

fn with_mixed_controls(file: &Games) -> usize {
    let mut first = BTreeMap::<&String, &Control>::new();
    let all = file
        .conditions
        .all
        .iter()
        .flat_map(|it| it.names.iter().zip(&it.controls));
    let mixed =
        all.filter(|&(name, control)| !first.entry(name).or_insert(control).matches(control));
    mixed.map(|(name, _)| name).collect::<BTreeSet<_>>().len()
}
