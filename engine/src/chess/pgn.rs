//! The main lines of the games in a PGN file.

use std::iter;

use super::{Move, Notation, Position, START_FEN, san};

const RESULTS: [&str; 9] = [
    "1-0",
    "0-1",
    "1/2-1/2",
    "1–0",
    "0–1",
    "1/2–1/2",
    "½-½",
    "1/2",
    "*",
];
/// The values of the tag `Variant` for chess and for Chess960, in lower case and without spaces.
const STANDARD: [&str; 5] = ["", "chess", "fromposition", "normal", "standard"];
const CHESS960: [&str; 3] = ["chess960", "fischerandom", "fischerrandom"];

/// A game as it is written, whose moves are not yet checked.
#[derive(Default)]
pub struct Written<'a> {
    tags: Vec<(&'a str, &'a str)>,
    words: Vec<&'a str>,
}

/// A legal game.
pub struct Played {
    /// The position before the first move.
    pub start: Position,
    /// Legal, in this order.
    pub moves: Vec<Move>,
    /// The number of the first move.
    pub first_move: u16,
    /// That of its variant.
    pub notation: Notation,
}

/// The games of a file that could not be replayed.
#[derive(Default)]
pub struct Refused {
    count: usize,
    first: Option<(usize, String)>,
}

impl Refused {
    /// The game of that number in its file, if it is legal.
    pub fn filter(&mut self, number: usize, game: Result<Played, String>) -> Option<Played> {
        let refuse = |reason| {
            self.count += 1;
            self.first.get_or_insert((number, reason));
        };
        game.map_err(refuse).ok()
    }

    /// How many there were, and what is wrong with the first.
    pub fn warning(&self) -> Option<String> {
        let (count, (number, reason)) = (self.count, self.first.as_ref()?);
        Some(format!(
            "games left out: {count}; the first is game {number}, where {reason}"
        ))
    }
}

/// A game ends with its result, or where the tags of the next begin.
pub fn games(mut text: &str) -> impl Iterator<Item = Written<'_>> {
    iter::from_fn(move || {
        let (mut game, mut depth) = (Written::default(), 0_usize);
        loop {
            text = text.trim_start_matches(is_blank);
            let (token, rest) = text.split_at(token_length(text));
            match token.as_bytes() {
                [] => break,
                [b'[', ..] => {
                    let (name, value) = token[1..].split_once('"').unwrap_or_default();
                    let value = value.rsplit_once('"').map_or(value, |(value, _)| value);
                    if !game.words.is_empty() || game.tag(name.trim()).is_some() {
                        break;
                    }
                    game.tags.push((name.trim(), value.trim()));
                }
                [b'{', .., b'}'] | [b';' | b'%' | b'$', ..] => {}
                b"(" => depth += 1,
                b")" => depth = depth.saturating_sub(1),
                // A comment that is not closed, and a null move, are words that no game can have.
                b"{" => game.words.push(token),
                _ if depth > 0 => {}
                b"--" => game.words.push(token),
                _ if RESULTS.contains(&token) => {
                    text = rest;
                    return Some(game);
                }
                // A move's number, or a mark that stands apart.
                _ if token.bytes().all(|byte| byte.is_ascii_digit()) => {}
                _ if token == "e.p" || !token.contains(|c: char| c.is_ascii_alphanumeric()) => {}
                _ => game.words.push(token),
            }
            text = rest;
        }
        game.words.extend((depth > 0).then_some("("));
        (game.tags.len() + game.words.len() > 0).then_some(game)
    })
}

/// Dots count as blanks, which parts a move from its number.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || ".…\u{FEFF}".contains(c)
}

fn token_length(text: &str) -> usize {
    let word = |from: usize| {
        let ends = |c| is_blank(c) || "{[(;)$".contains(c);
        let end = text[from..].find(ends).map_or(text.len(), |end| from + end);
        let is_en_passant = text[..end].ends_with('e') && text[end..].starts_with(".p");
        end + 2 * usize::from(is_en_passant)
    };
    match text.as_bytes() {
        // Comments do not nest, so a second `{` shows that this one was not closed.
        [b'{', ..] => match text[1..].find(['{', '}']) {
            Some(end) if text[1 + end..].starts_with('}') => end + 2,
            _ => 1,
        },
        [b'[', ..] => (text.match_indices(['\n', '\r', ']']))
            .find(|&(end, found)| found != "]" || text[..end].trim_end().ends_with('"'))
            .map_or(text.len(), |(end, _)| end + 1),
        [b';' | b'%', ..] => text.find(['\n', '\r']).unwrap_or(text.len()),
        [b'(' | b')', ..] => 1,
        [b'$', ..] => word(1),
        _ => word(0),
    }
}

impl Written<'_> {
    /// The value of the tag `name`, whose case does not matter.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let mut tags = self.tags.iter();
        tags.find_map(|&(known, value)| known.eq_ignore_ascii_case(name).then_some(value))
    }

    /// Plays the moves, or says why they are no game of chess or Chess960.
    pub fn replay(&self) -> Result<Played, String> {
        let variant = self.tag("Variant").unwrap_or_default();
        let notation = match &*variant.replace(' ', "").to_ascii_lowercase() {
            name if STANDARD.contains(&name) => Notation::Standard,
            name if CHESS960.contains(&name) => Notation::Chess960,
            _ => return Err(format!("the variant is {variant:?}")),
        };
        let fen = self.tag("FEN").unwrap_or(START_FEN);
        let first_move = fen.split_whitespace().nth(5).and_then(|it| it.parse().ok());
        let start = fen.parse::<Position>();
        let start = start.map_err(|error| format!("the FEN is bad: {error}"))?;
        let mut position = start.clone();
        let moves = self.words.iter().zip(1..).map(|(word, ply)| {
            let mv = san::read(&position, word).ok_or_else(|| match *word {
                "{" | "(" => format!("the {word:?} at ply {ply} is not closed"),
                _ => format!(
                    "{:?} at ply {ply} is not one legal move",
                    format!("{word:.20}")
                ),
            })?;
            position.make(mv);
            Ok(mv)
        });
        let moves = moves.collect::<Result<_, String>>()?;
        Ok(Played {
            start,
            moves,
            first_move: first_move.unwrap_or(1),
            notation,
        })
    }
}
