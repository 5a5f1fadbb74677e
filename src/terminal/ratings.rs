//! A field of players in words.

use elomill_model::{MAX_PLAYERS, Rating};

use super::table::columns;

/// A row for each player, with a column for each opponent by its rank unless there are too many.
pub fn cross_table(ratings: &[Rating]) -> String {
    let opponents = if ratings.len() > MAX_PLAYERS {
        &[]
    } else {
        ratings
    };
    let headings = ["#", "PLAYER", "ELO (95%)", "POINTS"]
        .map(String::from)
        .into_iter();
    let headings = headings.chain((1..=opponents.len()).map(|rank| rank.to_string()));
    let rows = ratings.iter().zip(1_u32..).map(|(player, rank)| {
        let name = player.name.replace(char::is_control, " ");
        let own = [
            rank.to_string(),
            name,
            player.elo_text(),
            player.total.to_string(),
        ];
        own.into_iter()
            .chain(opponents.iter().map(|it| player.cell(it)))
            .collect()
    });
    columns(
        &[headings.collect()]
            .into_iter()
            .chain(rows)
            .collect::<Vec<_>>(),
    )
}
