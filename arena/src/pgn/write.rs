//! A pair as two PGN games, and a casual game as one.

use shakmaty::fen::Fen;
use shakmaty::{ByColor, Color, EnPassantMode, Position, Setup};

use super::movetext::{Movetext, push_search_note};
use super::{BOOK_COMMENT, DEV_TAG};
use crate::legal_move::legal_move;
use crate::record::side_with;
use crate::{CasualGame, Ending, Game, Limit, Opening, Outcome, Pair, Side, Sides, Variant};

/// The PGN standard allows 255 characters. This leaves room to append ` (dev)` or ` (base)`.
const MAX_TAG_CHARS: usize = 240;

/// What all games of a test have in common. Any text is safe: it is escaped when written.
#[derive(Clone, Copy, Debug)]
pub struct PgnTags<'a> {
    /// The test's name.
    pub event: &'a str,
    /// Where it was played.
    pub site: &'a str,
    /// When, as `YYYY.MM.DD`.
    pub date: &'a str,
    /// The players.
    pub names: Sides<&'a str>,
    /// Their time controls or search limits.
    pub limits: Sides<Limit>,
    /// Standard chess or Chess960.
    pub variant: Variant,
}

impl PgnTags<'_> {
    /// Appends both games of a pair, whose clocks were multiplied by `scale`. Those of pair 0 are
    /// rounds `1.1` and `1.2`. A game's `notes` add to the comments of its plies. Internal to Elomill.
    #[doc(hidden)]
    pub fn write_scaled(
        &self,
        out: &mut String,
        scale: f64,
        pair_index: u64,
        openings: [&Opening; 2],
        pair: &Pair,
        notes: [&[String]; 2],
    ) {
        let names = distinct_names(self.names);
        for (index, (game, white)) in pair.games.iter().zip(Side::BOTH).enumerate() {
            let (number, opening) = (index + 1, openings[index]);
            let sides = ByColor::new_with(|color| side_with(color, white));
            let (movetext, result) = (movetext(opening, game, notes[index]), result(game.outcome));
            tag(out, "Event", &one_line(self.event));
            tag(out, "Site", &one_line(self.site));
            tag(out, "Date", &one_line(self.date));
            tag(
                out,
                "Round",
                &format!("{}.{number}", u128::from(pair_index) + 1),
            );
            tag(out, "White", &names[sides.white]);
            tag(out, "Black", &names[sides.black]);
            tag(out, "Result", result);
            position_tags(out, opening, self.variant);
            limit_tags(out, sides.map(|side| self.limits[side].scaled(scale)));
            if (scale - 1.0).abs() > f64::EPSILON {
                tag(out, "TimeScale", &scale.to_string());
            }
            tag(out, "Termination", termination(game.ending));
            tag(out, "PlyCount", &movetext.plies().to_string());
            tag(out, DEV_TAG, &names.dev);
            out.extend(["\n", &movetext.finish(result), "\n\n"]);
        }
    }
}

impl CasualGame {
    /// `names` are those of White and Black.
    pub fn to_pgn(&self, names: [&str; 2], date: &str) -> String {
        let result = self.conclusion.map_or("*", |(_, outcome)| result(outcome));
        let (mut out, mut movetext) = (String::new(), Movetext::new(self.line.start().clone()));
        let tags = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
        let values = ["Casual game", "?", date, "-", names[0], names[1], result];
        for (name, value) in tags.into_iter().zip(values) {
            tag(&mut out, name, &one_line(value));
        }
        position_tags(&mut out, &self.line, self.variant);
        self.line
            .moves()
            .iter()
            .for_each(|&mv| movetext.play_bare(mv));
        out + "\n" + &movetext.finish(result) + "\n\n"
    }
}

fn distinct_names(names: Sides<&str>) -> Sides<String> {
    let names = Sides::from_fn(|side| one_line(names[side]));
    if names.dev == names.base {
        return Sides::from_fn(|side| format!("{} ({side})", names[side]));
    }
    names
}

fn one_line(text: &str) -> String {
    let text: String = text.chars().take(MAX_TAG_CHARS).collect();
    match text.replace(char::is_control, " ").trim() {
        "" => "?".to_owned(),
        text => text.to_owned(),
    }
}

fn tag(out: &mut String, name: &str, value: &str) {
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
    out.extend(["[", name, " \"", &escaped, "\"]\n"]);
}

fn position_tags(out: &mut String, opening: &Opening, variant: Variant) {
    let start = opening.start();
    if variant == Variant::Chess960 {
        tag(out, "Variant", "Chess960");
    } else if start.to_setup(EnPassantMode::Legal) == Setup::initial() {
        return;
    }
    tag(out, "SetUp", "1");
    tag(
        out,
        "FEN",
        &Fen::from_position(start, EnPassantMode::Legal).to_string(),
    );
}

fn limit_tags(out: &mut String, limits: ByColor<Limit>) {
    let owners: &[_] = if limits.white == limits.black {
        &[("", limits.white)]
    } else {
        &[("White", limits.white), ("Black", limits.black)]
    };
    for (owner, limit) in owners {
        let (name, text) = (format!("{owner}TimeControl"), limit.to_string());
        if let Limit::Clock(_) = limit {
            // PGN writes `8.0+0.08s` as `8+0.08`, and `60.0+0.0s` as `60`.
            let text = text
                .replace("+0.0s", "+")
                .replace(".0+", "+")
                .replace(".0s", "");
            tag(out, &name, text.trim_end_matches(['+', 's']));
        } else {
            tag(out, &name, "-");
            tag(out, &format!("{owner}SearchLimit"), &text);
        }
    }
}

fn movetext(opening: &Opening, game: &Game, notes: &[String]) -> Movetext {
    let mut movetext = Movetext::new(opening.start().clone());
    for &mv in opening.moves() {
        movetext.play(mv, |out| out.push_str(BOOK_COMMENT));
    }
    let mut reason = reason(game);
    for (index, ply) in game.plies.iter().enumerate() {
        let Some(mv) = legal_move(ply.uci, movetext.position()) else {
            reason = format!(
                "The record goes on with the illegal move {}. {reason}",
                ply.uci
            );
            break;
        };
        match notes.get(index).filter(|note| !note.is_empty()) {
            Some(note) => {
                let mut comment = String::new();
                push_search_note(&mut comment, ply);
                movetext.play_with_text(mv, &format!("{comment}, {note}"));
            }
            None => movetext.play(mv, |out| push_search_note(out, ply)),
        }
    }
    movetext.comment(&reason);
    movetext
}

fn reason(game: &Game) -> String {
    let outcome = match game.outcome {
        Outcome::Won(color) => color.fold_wb("White wins", "Black wins"),
        Outcome::Drawn => "Draw",
    };
    match &game.evidence {
        Some(evidence) => format!("{outcome} by {}: {}", game.ending, evidence.summary),
        None => format!("{outcome} by {}", game.ending),
    }
}

fn result(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Won(Color::White) => "1-0",
        Outcome::Won(Color::Black) => "0-1",
        Outcome::Drawn => "1/2-1/2",
    }
}

/// The nearest of the values that the PGN standard lists.
fn termination(ending: Ending) -> &'static str {
    match ending {
        Ending::Checkmate
        | Ending::Stalemate
        | Ending::InsufficientMaterial
        | Ending::Repetition
        | Ending::FiftyMoves => "normal",
        Ending::Resignation | Ending::DrawAdjudication | Ending::Tablebase | Ending::MoveCap => {
            "adjudication"
        }
        Ending::TimeLoss => "time forfeit",
        Ending::IllegalMove => "rules infraction",
        Ending::Crash | Ending::Stall => "abandoned",
    }
}
