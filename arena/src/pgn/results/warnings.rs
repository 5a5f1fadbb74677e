//! What weakens a result that is taken from PGN.

use std::collections::HashSet;

use super::record::{Games, Player, Record};
use super::selection::{Match, list_parts};

pub(super) fn about(
    file: &Games,
    played: &Match,
    counted: &[&Record],
    is_paired: bool,
    dev: Player,
) -> Vec<String> {
    let count = |test: &dyn Fn(&Record) -> bool| counted.iter().filter(|it| test(it)).count();
    let mut warnings = Vec::new();
    if played.parts.len() > 1 {
        warnings.push(format!(
            "The result pools different events, time controls or appended runs: {}. Count one of \
             them with --part.",
            list_parts(&played.parts)
        ));
    }
    if !is_paired {
        warnings.push(format!(
            "Most games are in no pair, which is one opening played with both colours, so the Elo \
             is from single games and there is no SPRT. Dev had White in {} of {}.",
            count(&|game| game.white == dev),
            counted.len()
        ));
    }

    let left_out = if is_paired {
        "Games left out for want of a result or a finished partner"
    } else {
        "Games left out for want of a result"
    };
    warnings.extend(of_counts([
        (left_out, played.games.len() - counted.len()),
        (
            "Pairs that mark no opening, and were matched by their order and first moves",
            count(&|game| is_paired && !game.is_opening_marked) / 2,
        ),
    ]));
    warnings.extend(of_games(file, counted));
    warnings
}

/// Those that hold for a match and for a field alike.
pub(super) fn of_games(file: &Games, counted: &[&Record]) -> Vec<String> {
    let mut seen = HashSet::new();
    let players = |game: &Record| (&file.conditions.all[game.conditions].names, game.white);
    let all_moves = (counted.iter()).filter_map(|game| Some((players(game), game.moves?)));
    let mut warnings = of_counts([
        (
            "Games that repeat an earlier one move for move, and so add no evidence",
            all_moves.filter(|&moves| !seen.insert(moves)).count(),
        ),
        (
            "Games that ended in a crash, a stall, an illegal move or a loss on time",
            counted.iter().filter(|game| game.ended_in_fault).count(),
        ),
    ]);
    warnings.extend(file.first_problem.iter().map(|problem| {
        format!(
            "Games left out because they are cut short or garbled: {}. The first is at {problem}.",
            file.unreadable
        )
    }));
    warnings
}

pub(super) fn of_counts<const N: usize>(counts: [(&str, usize); N]) -> Vec<String> {
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    counts
        .map(|(what, count)| format!("{what}: {count}."))
        .collect()
}
