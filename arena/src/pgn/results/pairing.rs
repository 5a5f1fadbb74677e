//! Finds the two games of each pair, which have the same conditions and opening, with colours
//! reversed.
//!
//! Where an opening comes up more than twice, its Round tags tell the pairs apart if they can, and
//! else the order of the file does:
//!
//! | Source | Rounds of the first two pairs | Order in the file |
//! |---|---|---|
//! | Elomill | `1.1`, `1.2`, `2.1`, `2.2` | A pair at a time |
//! | fastchess, `OpenBench` | `1`, `1`, `2`, `2` | As they finish |
//! | Cute Chess | `1`, `1`, `2`, `2`, or all `1`, or `1`, `2`, `3`, `4` | As they start |
//! | c-chess-cli | `1.1`, `1.2`, `1.3`, `1.4` | As they start |
//! | TCEC | `1.1`, `2.1`, `3.1`, `4.1`, or as Cute Chess or c-chess-cli | As they start |
//! | CCRL | `820.1.525`, `820.1.526`, ... | By round |

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::record::Record;

/// A game, with its index among those of the match.
type Indexed<'a> = (usize, &'a Record);

/// The pairs, each in file order. Unfinished games are paired too, or their partners would be
/// paired with games of other pairs.
pub(super) fn pairs<'a>(games: &[&'a Record]) -> Vec<[&'a Record; 2]> {
    let has_rounds = games.iter().any(|game| game.round != games[0].round);
    let pair_opening = |group: Vec<Indexed<'a>>| {
        // Unrelated games often share their first moves, so games with no marked opening are paired
        // only if they are adjacent.
        let in_order = group.chunk_by(|a, b| a.1.is_opening_marked || a.0 + 1 == b.0);
        let by_order: Vec<_> = in_order.flat_map(pair_neighbours).collect();
        let rounds = grouped(group, round_of_pair);
        let by_round: Vec<_> = rounds.flat_map(|it| pair_neighbours(&it)).collect();
        // Pairing by order also joins leftover games of different rounds, and so finds a few more
        // pairs even where the rounds are right. So rounds win unless they find fewer than half as
        // many.
        if has_rounds && 2 * by_round.len() >= by_order.len() {
            by_round
        } else {
            by_order
        }
    };
    let placed = games.iter().copied().enumerate();
    let openings = grouped(placed, |game| (game.conditions, game.opening));
    openings.flat_map(pair_opening).collect()
}

fn grouped<'a, K: Ord>(
    games: impl IntoIterator<Item = Indexed<'a>>,
    key: impl Fn(&'a Record) -> K,
) -> impl Iterator<Item = Vec<Indexed<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for game in games {
        groups.entry(key(game.1)).or_default().push(game);
    }
    groups.into_values()
}

/// Equal for two games of round `3`, and for `3.1` and `3.2`, or `3.3` and `3.4`.
fn round_of_pair(game: &Record) -> (&[u64], u64) {
    match &game.round[..] {
        [round @ .., number] if !round.is_empty() => (round, number.div_ceil(2)),
        round => (round, 0),
    }
}

/// Pairs neighbours in a group of games. A group has more than two if runs were appended or an
/// opening came up again. Of the ways to make the most pairs, this takes the one whose games lie
/// closest, so the odd game of a stopped run stays out.
fn pair_neighbours<'a>(group: &[Indexed<'a>]) -> Vec<[&'a Record; 2]> {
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
