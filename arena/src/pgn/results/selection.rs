//! Which of a file's games count: those of two players, and perhaps only a part of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::num::NonZeroUsize;

use super::conditions::Conditions;
use super::error::Cause;
use super::record::{Games, Player, Record};
use crate::Sides;

/// The most players, matches or parts that a message names.
const MAX_LISTED: usize = 10;

/// The chosen games, in the file's order.
pub(super) struct Match<'a> {
    pub(super) names: &'a [String; 2],
    pub(super) named_dev: Option<Player>,
    pub(super) games: Vec<&'a Record>,
    pub(super) parts: Vec<Part<'a>>,
}

/// The games of one run under the same conditions.
pub(super) struct Part<'a> {
    conditions: &'a Conditions,
    games: Vec<&'a Record>,
}

impl Match<'_> {
    pub(super) fn name(&self, player: Player) -> &str {
        &self.names[player as usize]
    }
}

pub(super) fn select<'a>(
    file: &'a Games,
    named: Sides<Option<&str>>,
    part: Option<NonZeroUsize>,
) -> Result<Match<'a>, Cause> {
    let names_of = |game: &Record| &file.conditions.all[game.conditions].names;
    let mut matches = BTreeMap::<_, u64>::new();
    for game in &file.records {
        *matches.entry(names_of(game)).or_default() += 1;
    }
    let players: BTreeSet<_> = matches.keys().copied().flatten().collect();
    let find = |name: Option<&str>| name.map(|name| player(name, &players)).transpose();
    let (dev, base) = (find(named.dev)?, find(named.base)?);

    let mut matches: Vec<_> = matches.into_iter().collect();
    matches.sort_by_key(|&(_, games)| Reverse(games));
    let is_wanted = |names: &[String; 2]| {
        let plays = |name: Option<&String>, at: usize| name.is_none_or(|it| *it == names[at]);
        (plays(dev, 0) && plays(base, 1)) || (plays(dev, 1) && plays(base, 0))
    };
    let (wanted, others): (Vec<_>, _) = matches.iter().partition(|(names, _)| is_wanted(names));
    let list = |matches: &[&(&[String; 2], u64)]| {
        listed((matches.iter()).map(|([a, b], games)| format!("{a:?} vs {b:?} (N: {games})")))
    };
    let Some(&&(names, _)) = wanted.first() else {
        return Err(Cause::NeverMet(list(&others)));
    };
    if wanted.len() > 1 {
        let third = (wanted.iter().flat_map(|(names, _)| *names)).find(|it| !names.contains(it));
        let third = third.unwrap_or(&names[0]).clone();
        return Err(Cause::ThirdPlayer(third, list(&wanted)));
    }
    if names[0] == names[1] {
        return Err(Cause::SameName(names[0].clone()));
    }

    let mut games: Vec<_> = (file.records.iter().filter(|it| names_of(it) == names)).collect();
    let mut parts = parts(file, &games);
    if let Some(number) = part {
        if number.get() > parts.len() {
            return Err(Cause::NoSuchPart(number, list_parts(&parts)));
        }
        parts = vec![parts.swap_remove(number.get() - 1)];
        games.clone_from(&parts[0].games);
    }
    let side = |name| (Player::BOTH.into_iter()).find(|&it| Some(&names[it as usize]) == name);
    Ok(Match {
        names,
        named_dev: side(dev).or(side(base).map(Player::other)),
        games,
        parts,
    })
}

/// The player of that name, in any letter case unless two differ only by that.
fn player<'a>(name: &str, players: &BTreeSet<&'a String>) -> Result<&'a String, Cause> {
    let folded = name.trim().to_lowercase();
    let mut alike: Vec<_> = (players.iter().filter(|it| it.to_lowercase() == folded)).collect();
    if alike.len() > 1 {
        alike.retain(|it| it.as_str() == name);
    }
    alike.first().map(|it| **it).ok_or_else(|| {
        let players = listed(players.iter().map(|it| format!("{it:?}")));
        Cause::NoSuchPlayer(name.to_owned(), players)
    })
}

/// Runners append to a file, so it often holds earlier runs, perhaps of other builds. A run begins
/// where a player has White again in a round that later rounds have followed.
pub(super) fn parts<'a>(file: &'a Games, games: &[&'a Record]) -> Vec<Part<'a>> {
    struct Run<'a> {
        part: usize,
        played: HashSet<(&'a [u64], Player)>,
        highest_round: &'a [u64],
    }

    let (mut parts, mut runs) = (Vec::new(), HashMap::<usize, Run>::new());
    for &game in games {
        let turn = (&game.round[..], game.white);
        let is_over = |run: &Run| run.played.contains(&turn) && turn.0 < run.highest_round;
        if !game.is_from_openbench && runs.get(&game.conditions).is_some_and(is_over) {
            runs.remove(&game.conditions);
        }
        let run = runs.entry(game.conditions).or_insert_with(|| {
            parts.push(Part {
                conditions: &file.conditions.all[game.conditions],
                games: Vec::new(),
            });
            Run {
                part: parts.len() - 1,
                played: HashSet::new(),
                highest_round: &[],
            }
        });
        run.played.insert(turn);
        run.highest_round = run.highest_round.max(turn.0);
        parts[run.part].games.push(game);
    }
    parts
}

pub(super) fn list_parts(parts: &[Part]) -> String {
    listed(
        parts
            .iter()
            .enumerate()
            .map(|(at, Part { conditions, games })| {
                format!("part {} ({conditions}, N: {})", at + 1, games.len())
            }),
    )
}

/// Shows `a, b and c`, or `a, b and 5 more`.
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let mut items: Vec<_> = items.take(MAX_LISTED).collect();
    items.extend((more > 0).then(|| format!("{more} more")));
    match &items[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
