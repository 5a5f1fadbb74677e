//! Which of the two players is dev.

use std::cmp::Ordering;

use super::error::Cause;
use super::record::{Player, Record};
use super::selection::Match;

const DEV_WORDS: &[&str] = &["dev", "new"];
const BASE_WORDS: &[&str] = &["base"];

/// The first of these that tells the players apart decides: the name that the user gave; the tag
/// that Elomill writes; `dev`, `new` or `base` in a name; White in the first game of most pairs.
pub(super) fn choose(played: &Match, pairs: &[[&Record; 2]]) -> Result<Player, Cause> {
    if let Some(dev) = played.named_dev {
        return Ok(dev);
    }
    match Player::BOTH.map(|it| played.games.iter().any(|game| game.tagged_dev == Some(it))) {
        [true, true] => Err(Cause::DevChanges(played.names.clone())),
        [true, false] => Ok(Player::First),
        [false, true] => Ok(Player::Second),
        [false, false] => Ok(by_name(played)
            .or_else(|| usually_white_first(pairs))
            .unwrap_or_else(|| white_of_lowest_round(played))),
    }
}

/// Whole words are tried before prefixes, or `Devre-base` would be taken for dev.
fn by_name(played: &Match) -> Option<Player> {
    [has_word, starts_with].into_iter().find_map(|matches| {
        only(played, |name| matches(name, DEV_WORDS))
            .or_else(|| only(played, |name| matches(name, BASE_WORDS)).map(Player::other))
    })
}

fn has_word(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    name.split(|c: char| !c.is_alphabetic())
        .any(|word| words.contains(&word))
}

fn starts_with(name: &str, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| name.to_lowercase().starts_with(word))
}

/// The player whose name passes `test`, if the other's does not.
fn only(played: &Match, test: impl Fn(&str) -> bool) -> Option<Player> {
    (Player::BOTH.into_iter())
        .find(|&player| test(played.name(player)) && !test(played.name(player.other())))
}

/// Runners give White first to the engine that is listed first, which is usually dev. A pair's
/// second game can finish before its first, so this goes by rounds and start times, not by file
/// order.
fn usually_white_first(pairs: &[[&Record; 2]]) -> Option<Player> {
    let mut votes = [0_u64; 2];
    for [a, b] in pairs {
        match (&a.round, &a.start_time).cmp(&(&b.round, &b.start_time)) {
            Ordering::Less => votes[a.white as usize] += 1,
            Ordering::Greater => votes[b.white as usize] += 1,
            Ordering::Equal => {}
        }
    }
    (Player::BOTH.into_iter())
        .find(|&player| votes[player as usize] > votes[player.other() as usize])
}

fn white_of_lowest_round(played: &Match) -> Player {
    let lowest = played.games.iter().min_by_key(|game| &game.round);
    lowest.map_or(Player::First, |game| game.white)
}
