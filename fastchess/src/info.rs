//! The `info` lines of a search. Most are never looked at closely, so each figure is read on demand.

use elomill_arena::Score;
use shakmaty::uci::UciMove;

/// A line that claims to have a score.
#[derive(Clone, Copy, Debug, Default)]
pub struct Info<'a> {
    pub line: &'a str,
    /// What comes before the principal variation.
    head: &'a str,
    pv: &'a str,
}

/// The lines of `output` that are not blank.
pub fn lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    output
        .lines()
        .map(str::trim_ascii)
        .filter(|line| !line.is_empty())
}

pub fn scored(output: &str) -> impl DoubleEndedIterator<Item = Info<'_>> {
    lines(output)
        .filter(|line| is_info(line) && line.contains(" score "))
        .map(Info::new)
}

/// The line that speaks for the move: the last of the first variation, exact if any is.
pub fn decisive<'a>(scored: &[Info<'a>]) -> Option<Info<'a>> {
    let first = || scored.iter().rev().filter(|info| info.is_first_variation());
    first()
        .find(|info| !info.is_bound())
        .or_else(|| first().next())
        .copied()
}

/// The time that the engine last said that it had used.
pub fn reported_millis(output: &str) -> i64 {
    let mut infos = lines(output).rev().filter(|line| is_info(line));
    infos
        .find_map(|line| Info::new(line).number("time"))
        .unwrap_or(0)
}

fn is_info(line: &str) -> bool {
    line.starts_with("info ") && !line.starts_with("info string")
}

impl<'a> Info<'a> {
    fn new(line: &'a str) -> Self {
        // The search for one character is much faster to set up than that for a word.
        let mut ends = line.match_indices('v').map(|(at, _)| line.split_at(at + 1));
        let parts = ends.find(|(head, pv)| head.ends_with(" pv") && pv.starts_with(' '));
        let (head, pv) = parts.unwrap_or((line, ""));
        Self { line, head, pv }
    }

    pub fn number(self, key: &str) -> Option<i64> {
        self.after(key).next()?.parse().ok()
    }

    pub fn score(self) -> Option<Score> {
        let mut words = self.after("score");
        let (unit, value) = (words.next()?, words.next()?.parse().ok()?);
        match unit {
            "cp" => Some(Score::Centipawns(value)),
            "mate" => Some(Score::Mate(value)),
            _ => None,
        }
    }

    /// The moves to a mate that it claims exactly.
    pub fn mate(self) -> Option<i32> {
        match self.head.contains("mate").then(|| self.score())?? {
            Score::Mate(moves) if !self.is_bound() => Some(moves),
            _ => None,
        }
    }

    pub fn is_bound(self) -> bool {
        self.head.contains("lowerbound") || self.head.contains("upperbound")
    }

    pub fn is_first_variation(self) -> bool {
        self.number("multipv").is_none_or(|number| number == 1)
    }

    pub fn pv(self) -> impl Iterator<Item = UciMove> + 'a {
        (self.pv.split_ascii_whitespace()).map_while(|word| {
            UciMove::from_ascii(word.as_bytes())
                .ok()
                .filter(|uci| uci.is_normal())
        })
    }

    fn after(self, key: &str) -> impl Iterator<Item = &'a str> {
        self.head
            .split_ascii_whitespace()
            .skip_while(move |&word| word != key)
            .skip(1)
    }
}
