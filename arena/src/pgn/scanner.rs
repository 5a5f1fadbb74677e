//! Splits PGN into games and their main lines. Only comments, annotations and variations are
//! skipped: all other text reaches the visitor, with its line number, so that errors are not
//! hidden.

use super::token::{Token, is_blank_or_comment, next_token};
use crate::{Outcome, Problem};

/// The tags that a game has only once, so that a second one begins the next game.
const SINGLE_TAGS: [&str; 6] = ["FEN", "White", "Black", "Event", "Round", "Result"];

/// Receives the parts of each game, in order.
pub(crate) trait Visitor {
    fn tag(&mut self, line: u64, name: &str, value: &str);
    /// A word of the main line, which should be a move.
    fn word(&mut self, line: u64, word: &str);
    /// A comment, or one line of it.
    fn comment(&mut self, _text: &str) {}
    fn problem(&mut self, problem: Problem);
    /// The end of the game that began on `first_line`, with the result after its moves.
    fn end_game(&mut self, first_line: u64, outcome: Option<Outcome>);
}

/// A PGN parser that is fed one line at a time.
#[derive(Default)]
pub(crate) struct Scanner {
    game: Option<OpenGame>,
    /// The line on which the comment that is still open began.
    comment: Option<u64>,
    variation_depth: u64,
    /// The line on which the outermost open variation began.
    variation_line: u64,
    after_blank_line: bool,
}

/// What has been seen of the current game, to find its end if it has no result.
#[derive(Default)]
struct OpenGame {
    first_line: u64,
    first_tag: Option<String>,
    /// Which of [`SINGLE_TAGS`] it has.
    has_tag: [bool; SINGLE_TAGS.len()],
    has_broken_tag: bool,
    has_numbers: bool,
    has_moves: bool,
}

impl OpenGame {
    fn has_fen(&self) -> bool {
        matches!(self.has_tag, [true, ..])
    }

    fn has_fen_or_players(&self) -> bool {
        !matches!(self.has_tag, [false, false, false, ..])
    }
}

impl Scanner {
    pub(crate) fn feed(&mut self, line: u64, mut text: &str, visitor: &mut impl Visitor) {
        if self.comment.is_some() {
            let Some((comment, rest)) = text.split_once('}') else {
                return visitor.comment(text);
            };
            visitor.comment(comment);
            (self.comment, text) = (None, rest);
        } else if is_blank_or_comment(text) {
            self.after_blank_line = true;
            return;
        }
        while let Some(token) = next_token(&mut text) {
            self.take(line, token, visitor);
            self.after_blank_line = false;
        }
        // Bare moves, with neither tags nor numbers, are listed one game to a line.
        let is_bare = |game: &OpenGame| game.first_tag.is_none() && !game.has_numbers;
        if self.comment.is_none() && self.variation_depth == 0 {
            self.end_game_if(is_bare, visitor);
        }
    }

    pub(crate) fn finish(mut self, visitor: &mut impl Visitor) {
        self.leave_comment(visitor);
        self.leave_variations(visitor);
        self.end_game_if(|_| true, visitor);
    }

    /// Gives up on any comment that is still open.
    pub(crate) fn leave_comment(&mut self, visitor: &mut impl Visitor) {
        if let Some(line) = self.comment.take() {
            self.problem(Problem::new(line, "{", "is never closed"), visitor);
        }
    }

    fn take(&mut self, line: u64, token: Token, visitor: &mut impl Visitor) {
        match token {
            Token::Annotation => {}
            Token::Comment(text) => visitor.comment(text),
            Token::OpenComment(text) => {
                self.comment = Some(line);
                visitor.comment(text);
            }
            Token::Tag(name, value) => self.tag(line, name, &value, visitor),
            Token::BrokenTag(text) => {
                self.end_game_if(|game| game.has_moves, visitor);
                let game = self.game(line);
                game.first_tag.get_or_insert_default();
                game.has_broken_tag = true;
                let message = "is not a tag of the form [Name \"value\"]";
                visitor.problem(Problem::new(line, text, message));
            }
            Token::OpenVariation => {
                if self.variation_depth == 0 {
                    self.variation_line = line;
                }
                self.variation_depth += 1;
            }
            Token::CloseVariation => match self.variation_depth.checked_sub(1) {
                Some(depth) => self.variation_depth = depth,
                None => self.problem(Problem::new(line, ")", "closes no variation"), visitor),
            },
            _ if self.variation_depth > 0 => {}
            Token::FirstMoveNumber => {
                self.end_game_if(|game| game.has_moves && !game.has_fen(), visitor);
                self.game(line).has_numbers = true;
            }
            Token::MoveNumber => self.game(line).has_numbers = true,
            Token::Move(word) => {
                self.game(line).has_moves = true;
                visitor.word(line, word);
            }
            Token::Result(outcome) => {
                let first_line = self.game.take().map_or(line, |game| game.first_line);
                visitor.end_game(first_line, outcome);
            }
        }
    }

    fn tag(&mut self, line: u64, name: &str, value: &str, visitor: &mut impl Visitor) {
        self.leave_variations(visitor);
        let single = (SINGLE_TAGS.iter()).position(|tag| tag.eq_ignore_ascii_case(name));
        let after_blank_line = self.after_blank_line;
        let is_over = |game: &OpenGame| {
            let starts_again = game.first_tag.as_deref() == Some(name);
            let is_repeated = starts_again || single.is_some_and(|tag| game.has_tag[tag]);
            game.has_moves
                || (game.has_broken_tag && name == "Event")
                || (starts_again && after_blank_line)
                || (is_repeated && game.has_fen_or_players())
        };
        self.end_game_if(is_over, visitor);
        let game = self.game(line);
        game.first_tag.get_or_insert_with(|| name.to_owned());
        if let Some(tag) = single {
            game.has_tag[tag] = true;
        }
        visitor.tag(line, name, value);
    }

    fn leave_variations(&mut self, visitor: &mut impl Visitor) {
        if std::mem::take(&mut self.variation_depth) > 0 {
            let problem = Problem::new(self.variation_line, "(", "is never closed");
            self.problem(problem, visitor);
        }
    }

    fn problem(&mut self, problem: Problem, visitor: &mut impl Visitor) {
        self.game(problem.line).has_moves = true;
        visitor.problem(problem);
    }

    /// The game being read, or a new one that begins on `line`.
    fn game(&mut self, line: u64) -> &mut OpenGame {
        self.game.get_or_insert_with(|| OpenGame {
            first_line: line,
            ..OpenGame::default()
        })
    }

    fn end_game_if(&mut self, is_over: impl Fn(&OpenGame) -> bool, visitor: &mut impl Visitor) {
        if let Some(game) = self.game.take_if(|game| is_over(game)) {
            visitor.end_game(game.first_line, None);
        }
    }
}
