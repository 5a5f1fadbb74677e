//! Which of the two players is dev.

use std::cmp::Ordering;

use super::Cause;
use super::record::{Match, Player, Record};

const DEV_WORDS: &[&str] = &["dev", "new"];
const BASE_WORDS: &[&str] = &["base"];

pub(super) fn choose(
    games: &Match,
    pairs: &[[&Record; 2]],
    named: Option<&str>,
) -> Result<Player, Cause> {
    if let Some(named) = named {
        return only(games, |name| name == named)
            .or_else(|| {
                only(games, |name| {
                    name.to_lowercase() == named.trim().to_lowercase()
                })
            })
            .ok_or_else(|| Cause::NoSuchPlayer(named.to_owned(), games.names.clone()));
    }
    match games.tagged_dev {
        [true, true] => Err(Cause::DevChanges(games.names.clone())),
        [true, false] => Ok(Player::First),
        [false, true] => Ok(Player::Second),
        [false, false] => Ok(by_name(games)
            .or_else(|| usually_white_first(pairs))
            .unwrap_or_else(|| white_of_lowest_round(games))),
    }
}

/// Whole words come first, so that `Devre-base` is base.
fn by_name(games: &Match) -> Option<Player> {
    [has_word, starts_with].into_iter().find_map(|matches| {
        only(games, |name| matches(name, DEV_WORDS))
            .or_else(|| only(games, |name| matches(name, BASE_WORDS)).map(Player::other))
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
fn only(games: &Match, test: impl Fn(&str) -> bool) -> Option<Player> {
    (Player::BOTH.into_iter())
        .find(|&player| test(games.name(player)) && !test(games.name(player.other())))
}

/// Runners give White first to the engine that is listed first. File order may hide that, since a
/// pair's second game can finish before its first, so this goes by rounds and start times.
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

fn white_of_lowest_round(games: &Match) -> Player {
    let lowest = games.records.iter().min_by_key(|game| &game.round);
    lowest.map_or(Player::First, |game| game.white)
}
