//! Finds the two games of each pair.
//!
//! They share an opening, have colours reversed, and have Round tags that belong together:
//!
//! | Runner | Rounds of the first two pairs | Order in the file |
//! |---|---|---|
//! | Elomill | `1.1`, `1.2`, `2.1`, `2.2` | A pair at a time |
//! | fastchess | `1`, `1`, `2`, `2` | As they finish |
//! | Cute Chess, `-games 2 -rounds N` | `1`, `1`, `2`, `2` | As they start |
//! | Cute Chess, `-games N` | `1`, `1`, `1`, `1` | As they start |
//! | Cute Chess, `-rounds N` | `1`, `2`, `3`, `4` | As they start |

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::record::Record;

/// What the last number of a Round tag counts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbering {
    Pairs,
    Games,
}

/// The pairs, each in file order. Unfinished games are paired too, or their partners would be
/// matched with strangers.
pub(super) fn pairs(games: &[Record]) -> Vec<[&Record; 2]> {
    let by_pairs = pairs_by(games, Numbering::Pairs);
    let by_games = pairs_by(games, Numbering::Games);
    // The wrong numbering finds a few more pairs when it joins the odd games of two rounds.
    if by_games.len() > 2 * by_pairs.len() {
        by_games
    } else {
        by_pairs
    }
}

fn pairs_by(games: &[Record], numbering: Numbering) -> Vec<[&Record; 2]> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (place, game) in games.iter().enumerate() {
        let round = match &game.round[..] {
            [rounds @ .., number] if numbering == Numbering::Games || !rounds.is_empty() => {
                (rounds, number.div_ceil(2))
            }
            round => (round, 0),
        };
        groups
            .entry((round, game.opening))
            .or_default()
            .push((place, game));
    }
    groups
        .values()
        .flat_map(|group| pair_neighbours(group))
        .collect()
}

/// Pairs neighbours in a group of games, given with their places in the file. A group has more
/// than two if runs were appended or an opening came up again. Of the ways to make the most pairs,
/// this takes the one whose games lie closest, so the odd game of a stopped run stays out.
fn pair_neighbours<'a>(group: &[(usize, &'a Record)]) -> Vec<[&'a Record; 2]> {
    // `best[n]` is the most pairs, and their least total distance, among the first `n` games.
    let mut best = vec![(0, Reverse(0)); group.len() + 1];
    for n in 2..=group.len() {
        let ((first_place, first), (second_place, second)) = (group[n - 2], group[n - 1]);
        best[n] = best[n - 1];
        if first.white != second.white {
            let (pairs, Reverse(distance)) = best[n - 2];
            best[n] = best[n].max((pairs + 1, Reverse(distance + second_place - first_place)));
        }
    }
    let (mut pairs, mut n) = (Vec::new(), group.len());
    while n >= 2 {
        if best[n] == best[n - 1] {
            n -= 1;
        } else {
            pairs.push([group[n - 2].1, group[n - 1].1]);
            n -= 2;
        }
    }
    pairs
}
