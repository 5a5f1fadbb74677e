//! Reading a node count and a speed from the many ways in which engines print them.

/// What a bench has printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    pub nodes: Option<u64>,
    pub nps: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Nodes,
    Speed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Label(Label),
    Number(u64),
    /// `:` or `=`, which tie a label to what follows.
    Colon,
    Word,
}

/// The longer of two that start alike comes first.
const LABELS: [(&[&str], Label); 8] = [
    (&["nodes", "per", "second"], Label::Speed),
    (&["nodes", "per", "sec"], Label::Speed),
    (&["nodes", "second"], Label::Speed),
    (&["nodes", "sec"], Label::Speed),
    (&["nodes", "s"], Label::Speed),
    (&["nps"], Label::Speed),
    (&["nodes", "searched"], Label::Nodes),
    (&["nodes"], Label::Nodes),
];

impl Figures {
    /// The figures in one line.
    pub fn of_line(line: &str) -> Self {
        let tokens = tokens(line);
        let readings: Vec<_> = (0..tokens.len())
            .filter_map(|at| Reading::at(&tokens, at))
            .collect();
        // In `5 nodes 100 nps`, only the rest of the line tells which number belongs to `nodes`.
        let could_follow = readings.iter().all(|reading| reading.after.is_some());
        let could_lead = readings.iter().all(|reading| reading.before.is_some());
        let looks_like_pairs = is_search_info(line) || matches!(tokens[..], [.., Token::Number(_)]);
        let numbers_lead = could_lead && !(could_follow && looks_like_pairs);

        let mut figures = Self::default();
        for reading in readings {
            let number = if numbers_lead {
                reading.before
            } else {
                reading.after.or(reading.before)
            };
            match reading.label {
                Label::Nodes => figures.nodes = number.or(figures.nodes),
                Label::Speed => figures.nps = number.or(figures.nps),
            }
        }
        figures
    }

    /// These figures, with those that `later` has in their place.
    pub fn updated_by(self, later: Self) -> Self {
        Self {
            nodes: later.nodes.or(self.nodes),
            nps: later.nps.or(self.nps),
        }
    }
}

/// Whether this is UCI's report of a search that is under way.
pub fn is_search_info(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next() == Some("info") && words.next().is_some_and(|word| word != "string")
}

/// A label and the numbers that could be its value.
struct Reading {
    label: Label,
    before: Option<u64>,
    after: Option<u64>,
}

impl Reading {
    fn at(tokens: &[Token], at: usize) -> Option<Self> {
        let Token::Label(label) = tokens[at] else {
            return None;
        };
        let (before, after) = match (&tokens[..at], &tokens[at + 1..]) {
            (_, [Token::Colon, Token::Number(after), ..]) => (None, Some(*after)),
            (before, after) => (number(before.last()), number(after.first())),
        };
        Some(Self {
            label,
            before,
            after,
        })
    }
}

fn number(token: Option<&Token>) -> Option<u64> {
    match token? {
        Token::Number(number) => Some(*number),
        _ => None,
    }
}

fn tokens(line: &str) -> Vec<Token> {
    let line = without_colours(line).to_lowercase();
    let line = line.replace([':', '='], " : ");
    let words = line.split(|c: char| !c.is_alphanumeric() && !":.,'_".contains(c));
    let words = words.map(|word| word.trim_matches(['.', ',', '\'', '_']));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();

    let mut tokens = Vec::new();
    let mut rest = words.as_slice();
    while let Some(&word) = rest.first() {
        let (token, length) = match LABELS.iter().find(|(name, _)| rest.starts_with(name)) {
            Some((name, label)) => (Token::Label(*label), name.len()),
            None if word == ":" => (Token::Colon, 1),
            None => (whole_number(word).map_or(Token::Word, Token::Number), 1),
        };
        tokens.push(token);
        rest = &rest[length..];
    }
    tokens
}

/// Reads `1234567`, `1,234,567` or `1234567.89`.
fn whole_number(word: &str) -> Option<u64> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    let whole = whole.replace([',', '\'', '_'], "").parse().ok();
    whole.filter(|_| fraction.bytes().all(|byte| byte.is_ascii_digit()))
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next();
    let rest = parts.filter_map(|part| Some(part.split_once(char::is_alphabetic)?.1));
    first.into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests;
