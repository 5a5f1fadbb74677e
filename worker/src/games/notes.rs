//! What a test keeps of each search besides its move and score.

use elomill_arena::{OutputLine, SearchReport, Sides};
use elomill_proto::{MatchSettings, PgnExtra, v1};
use shakmaty::{EnPassantMode, fen::Fen};

/// These two keep the longest pair within the size of a report.
const MAX_PLIES: usize = 1500;
const MAX_PV_MOVES: usize = 40;
/// How much of a line with a bad variation is quoted.
const MAX_QUOTED_BYTES: usize = 600;

/// The notes on one game.
#[derive(Default)]
pub struct Notes {
    plies: Vec<String>,
    first_bad_pvs: Sides<Option<String>>,
}

impl Notes {
    pub fn add(&mut self, settings: &MatchSettings, search: &SearchReport) {
        let scored = search.scored_line();
        let extras = settings.pgn_extras.0.iter();
        let mut parts: Vec<_> = extras.filter_map(|&it| part(it, search, scored)).collect();
        let mut lines = search.lines().take_while(|_| settings.check_pv);
        if let Some((line, flaw)) =
            lines.find_map(|it| Some((it, it.check_pv(search.position).err()?)))
        {
            parts.push(flaw.to_string());
            self.first_bad_pvs[search.side].get_or_insert_with(|| {
                let fen = Fen::from_position(search.position, EnPassantMode::Legal);
                let text = line.text().replace('\t', " ");
                let quoted = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
                format!("{flaw}. In the position {fen} it said: {quoted}")
            });
        }
        if self.plies.len() < MAX_PLIES {
            self.plies.push(parts.join(", "));
        }
    }

    /// The game's message, with the notes in it.
    pub fn added_to(self, game: v1::Game) -> v1::Game {
        v1::Game {
            notes: self.plies,
            dev_bad_pv: self.first_bad_pvs.dev,
            base_bad_pv: self.first_bad_pvs.base,
            ..game
        }
    }
}

/// As fastchess writes it, so that the same scripts can read it.
fn part(extra: PgnExtra, search: &SearchReport, scored: Option<OutputLine>) -> Option<String> {
    Some(match extra {
        PgnExtra::TimeLeft => format!("tl={:.3}s", search.time_left?.as_secs_f64()),
        PgnExtra::Nodes => format!(
            "n={}",
            search.lines().rev().find_map(|it| it.number("nodes"))?
        ),
        PgnExtra::SelDepth => format!("sd={}", scored?.number("seldepth")?),
        PgnExtra::Pv => {
            let moves = scored?.pv().take(MAX_PV_MOVES).map(|it| it.to_string());
            format!("pv=\"{}\"", moves.reduce(|line, next| line + " " + &next)?)
        }
    })
}
