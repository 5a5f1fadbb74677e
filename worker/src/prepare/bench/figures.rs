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
    /// Its value as a count and as a speed. A rounded number has neither, but still takes its label.
    Number(Figures),
    /// `:` or `=`, which tie a label to what follows.
    Colon,
    Word,
}

/// The first match is taken, so a label comes before any that is a prefix of it.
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

/// After one of these a number is rounded, and is neither figure.
const SCALES: [&str; 8] = ["k", "m", "g", "b", "kn", "mn", "thousand", "million"];
const SCALED_SPEEDS: [&str; 2] = ["knps", "mnps"];
const GROUP_SEPARATORS: [char; 8] = [',', '.', '\'', '’', '_', ' ', '\u{a0}', '\u{202f}'];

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
            let number = number.unwrap_or_default();
            match reading.label {
                Label::Nodes => figures.nodes = number.nodes.or(figures.nodes),
                Label::Speed => figures.nps = number.nps.or(figures.nps),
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
    let line = without_colours(line);
    let mut words = line.split_whitespace();
    words.next() == Some("info") && words.next().is_some_and(|word| word != "string")
}

/// A label and the numbers that could be its value.
struct Reading {
    label: Label,
    before: Option<Figures>,
    after: Option<Figures>,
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

fn number(token: Option<&Token>) -> Option<Figures> {
    match token? {
        Token::Number(number) => Some(*number),
        _ => None,
    }
}

fn tokens(line: &str) -> Vec<Token> {
    let line = without_colours(line).to_lowercase();
    let words = words(&line);
    let mut tokens = Vec::new();
    let mut rest = words.as_slice();
    while let [word, later @ ..] = rest {
        let next = later.first().unwrap_or(&"");
        let (token, length) = match LABELS.iter().find(|(name, _)| rest.starts_with(name)) {
            Some((name, label)) => (Token::Label(*label), name.len()),
            None if [":", "="].contains(word) => (Token::Colon, 1),
            None if !is_number(word) => (Token::Word, 1),
            None if SCALES.contains(next) => (Token::Number(Figures::default()), 2),
            None => {
                let mut number = read_number(word);
                number.nps.take_if(|_| SCALED_SPEEDS.contains(next));
                (Token::Number(number), 1)
            }
        };
        tokens.push(token);
        rest = &rest[length..];
    }
    tokens
}

/// The words, colons and equals signs. A number is one word with all its signs and separators.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(start) = rest.find(|c: char| c.is_alphanumeric() || ":=".contains(c)) {
        let before = rest[..start].strip_suffix(['-', '.']);
        let is_signed = before.is_some_and(|it| it.is_empty() || it.ends_with(' '))
            && starts_with_digit(&rest[start..]);
        rest = &rest[start - usize::from(is_signed)..];
        let mut ends = rest.char_indices().map(|(at, _)| at).skip(1);
        let end = ends.find(|&at| !goes_on(&rest[..at], &rest[at..]));
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
    }
    words
}

/// Whether the first character of `rest` belongs to `word`.
fn goes_on(word: &str, rest: &str) -> bool {
    let mut rest = rest.chars();
    let (next, rest) = (rest.next().unwrap_or_default(), rest.as_str());
    let is_between_digits = word.ends_with(|c: char| c.is_ascii_digit()) && starts_with_digit(rest);
    match next {
        _ if [":", "="].contains(&word) => false,
        '+' | '-' if word.ends_with('e') => starts_with_digit(word),
        _ if next.is_whitespace() => {
            let group = rest.split(|c: char| !c.is_alphanumeric()).next();
            let is_group = |group: &str| group.len() == 3 && is_digits(group);
            let mut groups = word.rsplit(char::is_whitespace);
            group.is_some_and(is_group) && groups.next().is_some_and(is_short_group)
        }
        _ => {
            next.is_alphanumeric()
                || "%_".contains(next)
                || (is_between_digits && !"|=".contains(next))
        }
    }
}

/// Whether it is a number, however written, and no quantity of something else such as `20ms`.
fn is_number(word: &str) -> bool {
    let figure = word.trim_end_matches(char::is_alphabetic);
    let unit = &word[figure.len()..];
    starts_with_digit(figure.trim_start_matches(['-', '.']))
        && (unit.is_empty() || SCALES.contains(&unit))
}

/// Reads `1234567` or `1,234,567`, and as a speed also `1234567.89` or `1.2e+06`.
fn read_number(word: &str) -> Figures {
    let (whole, fraction) = match word.split_once('.') {
        // A dot may mark thousands or decimals, so `123.456` has two readings.
        Some((whole, rest)) if is_digits(rest) && is_short_group(whole) && rest.len() == 3 => {
            return Figures::default();
        }
        Some((whole, rest)) if is_digits(rest) => (whole, rest),
        _ => (word, ""),
    };
    let groups: Vec<_> = whole.split(GROUP_SEPARATORS).collect();
    let is_whole = match &groups[..] {
        [earlier @ .., last] if !earlier.is_empty() => {
            earlier.iter().copied().all(is_short_group) && is_digits(last) && last.len() == 3
        }
        _ => is_digits(whole),
    };
    let whole = groups.concat().parse().ok().filter(|_| is_whole);
    let scientific = || {
        let number: f64 = word.parse().ok().filter(|_| word.contains('e'))?;
        format!("{number:.0}").parse().ok()
    };
    Figures {
        nodes: whole.filter(|_| fraction.bytes().all(|digit| digit == b'0')),
        nps: whole.or_else(scientific),
    }
}

fn is_short_group(text: &str) -> bool {
    text.len() <= 3 && is_digits(text)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next();
    let rest = parts.filter_map(|part| Some(part.split_once(char::is_alphabetic)?.1));
    first.into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests;
