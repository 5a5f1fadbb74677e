//! Reading the lines that an engine sends while it plays.

use std::num::{IntErrorKind, ParseIntError};

use shakmaty::uci::UciMove;

use crate::Score;

/// The words that begin an engine's messages. UCI has anything before them skipped.
const KEYWORDS: [&[u8]; 5] = [b"info", b"bestmove", b"readyok", b"option", b"id"];

/// An exact score of the first principal variation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Evaluation {
    pub score: Score,
    /// 0 if the engine gave none.
    pub depth: u16,
    pub nodes: Option<u32>,
}

pub(super) fn is_uciok(line: &[u8]) -> bool {
    // Nothing may come before it, because greetings that explain UCI mention the word.
    words(line).next() == Some(b"uciok")
}

pub(super) fn is_readyok(line: &[u8]) -> bool {
    arguments(line, b"readyok").is_some()
}

/// The text of the move in a `bestmove` line; empty if there is none.
pub(super) fn best_move(line: &[u8]) -> Option<&[u8]> {
    let mut arguments = arguments(line, b"bestmove")?;
    let text = arguments.next().unwrap_or_default();
    // After stray text, only a well-formed message counts: prose may mention the word.
    let is_message = words(line).next() == Some(b"bestmove")
        || UciMove::from_ascii(text).is_ok() && matches!(arguments.next(), None | Some(b"ponder"));
    is_message.then_some(text)
}

/// The evaluation in an `info` line, unless it is a bound or belongs to a further variation.
pub(super) fn evaluation(line: &[u8]) -> Option<Evaluation> {
    evaluation_among(line, 1)
}

/// The score in an `info` line of any variation, unless it is a bound.
pub(super) fn exact_score(line: &[u8]) -> Option<Score> {
    evaluation_among(line, i32::MAX).map(|evaluation| evaluation.score)
}

fn evaluation_among(line: &[u8], variations: i32) -> Option<Evaluation> {
    let mut words = arguments(line, b"info")?;
    let (mut score, mut depth, mut nodes) = (None, 0, None);
    while let Some(word) = words.next() {
        match word {
            b"string" => break,
            b"lowerbound" | b"upperbound" => return None,
            b"multipv" if number(words.next()?)? > variations => return None,
            b"depth" => depth = words.next().and_then(number).unwrap_or(0),
            b"nodes" => nodes = words.next().and_then(number),
            b"score" => {
                score = Some(match words.next()? {
                    b"cp" => Score::Centipawns(number(words.next()?)?),
                    b"mate" => Score::Mate(number(words.next()?)?),
                    _ => return None,
                });
            }
            _ => {}
        }
    }
    let depth = u16::try_from(depth.max(0)).unwrap_or(u16::MAX);
    let nodes = nodes.and_then(|nodes| nodes.try_into().ok());
    score.map(|score| Evaluation {
        score,
        depth,
        nodes,
    })
}

/// The words after `keyword`, if the line is that message.
pub(super) fn arguments<'a>(
    line: &'a [u8],
    keyword: &[u8],
) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
    let mut words = words(line);
    (words.find(|word| KEYWORDS.contains(word))? == keyword).then_some(words)
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    // Control characters such as NUL separate words, as tabs and spaces do.
    line.split(|&byte| byte <= b' ')
        .filter(|word| !word.is_empty())
}

/// An integer; one that is too large becomes the nearest that fits.
fn number(word: &[u8]) -> Option<i32> {
    let saturate = |error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => Some(i32::MAX),
        IntErrorKind::NegOverflow => Some(i32::MIN),
        _ => None,
    };
    str::from_utf8(word)
        .ok()?
        .parse()
        .map_or_else(saturate, Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Score::{Centipawns, Mate};

    fn read(line: &str) -> Option<(Score, u16)> {
        evaluation(line.as_bytes()).map(|found| (found.score, found.depth))
    }

    #[test]
    fn exact_scores_are_read_wherever_they_stand() {
        for (line, score, depth) in [
            ("info depth 9 seldepth 20 score cp -7", Centipawns(-7), 9),
            ("info\tscore  mate +3 nps 5000000000", Mate(3), 0),
            (
                "info pv e2e4 score cp 5 multipv 1 depth 2",
                Centipawns(5),
                2,
            ),
            ("info score cp 5 string lowerbound", Centipawns(5), 0),
            ("> info depth 70000 score mate 0", Mate(0), u16::MAX),
            ("info score cp -99999999999", Centipawns(i32::MIN), 0),
        ] {
            assert_eq!(read(line), Some((score, depth)), "{line}");
        }
    }

    #[test]
    fn other_lines_hold_no_score() {
        for line in [
            "info depth 9 score cp 5 lowerbound",
            "info score upperbound cp 5",
            "info score cp 5 pv e2e4 multipv 2",
            "info string score cp -999",
            "info score cp",
            "info score cp nan",
            "score cp 5",
        ] {
            assert_eq!(read(line), None, "{line}");
        }
    }

    #[test]
    fn a_best_move_is_told_from_talk_about_one() {
        for (line, expected) in [
            ("bestmove e2e4 ponder e7e5", Some("e2e4")),
            ("bestmove\t(none)", Some("(none)")),
            ("bestmove e2e4\0", Some("e2e4")),
            ("bestmove", Some("")),
            ("joho bestmove e2e4", Some("e2e4")),
            ("info string bestmove e2e4", None),
            ("my bestmove is coming", None),
            ("the bestmove e2e4 was refuted", None),
            ("bestmoves e2e4", None),
        ] {
            let found = best_move(line.as_bytes());
            assert_eq!(found, expected.map(str::as_bytes), "{line}");
        }
    }

    #[test]
    fn free_text_is_never_a_message() {
        let words = "info bestmove readyok uciok score cp mate depth multipv 1 -3 e2e4 é \0";
        let words: Vec<_> = words.split(' ').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let picks = (0..rng.usize(..9)).map(|_| words[rng.usize(..words.len())]);
            let text = picks.collect::<Vec<_>>().join(" ");
            let meanings = |line: &[u8]| {
                let found = [
                    evaluation(line).is_some(),
                    best_move(line).is_some(),
                    is_readyok(line),
                ];
                found.into_iter().filter(|&is_so| is_so).count()
            };
            assert!(meanings(text.as_bytes()) <= 1, "{text}");
            assert_eq!(meanings(format!("info string {text}").as_bytes()), 0);
        }
    }
}
