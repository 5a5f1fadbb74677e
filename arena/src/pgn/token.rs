//! The tokens of one line of PGN.

use std::borrow::Cow;

use shakmaty::Color;

use crate::Outcome;

/// What annotations such as `!?`, `+-` and `±` are made of.
const ANNOTATION_SIGNS: &str = "!?+-=/~±∓⩲⩱∞";

#[derive(Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Tag(&'a str, Cow<'a, str>),
    /// `1.`, with which a game starts.
    FirstMoveNumber,
    MoveNumber,
    /// What stands where a move belongs.
    Move(&'a str),
    /// `None` for `*`.
    Result(Option<Outcome>),
    OpenVariation,
    CloseVariation,
    Comment(&'a str),
    /// A comment that goes on in the next line.
    OpenComment(&'a str),
    Annotation,
    BrokenTag(&'a str),
}

/// Whether a line is blank or a comment, in any of the ways that books mark one.
pub(crate) fn is_blank_or_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', ';', '%']) || line.starts_with("//")
}

/// Takes the first token off `text`.
pub(crate) fn next_token<'a>(text: &mut &'a str) -> Option<Token<'a>> {
    let start = text.trim_start();
    let (token, rest) = match start.as_bytes().first()? {
        b';' => (Token::Comment(&start[1..]), ""),
        b'(' => (Token::OpenVariation, &start[1..]),
        b')' => (Token::CloseVariation, &start[1..]),
        b'*' => (Token::Result(None), &start[1..]),
        b'$' => (Token::Annotation, skip_digits(&start[1..])),
        b'[' => tag(&start[1..]).unwrap_or((Token::BrokenTag(start), "")),
        b'{' => match start[1..].split_once('}') {
            Some((comment, rest)) => (Token::Comment(comment), rest),
            None => (Token::OpenComment(&start[1..]), ""),
        },
        _ => move_number(start).unwrap_or_else(|| word(start)),
    };
    *text = rest;
    Some(token)
}

/// Splits a line that ends in the Event tag, with which runners begin a game, before that tag.
pub(crate) fn split_before_game(line: &str) -> Option<(&str, &str)> {
    line.strip_suffix(']')?;
    let (before, event_tag) = line.split_at(line.rfind("[Event \"")?);
    let (_, rest) = tag(&event_tag[1..])?;
    rest.is_empty().then_some((before, event_tag))
}

/// Reads `1-0`, `0-1` or `1/2-1/2`.
pub(crate) fn outcome(text: &str) -> Option<Outcome> {
    match text.split_once(['-', '–', ':']).unwrap_or((text, "")) {
        ("1", "0") => Some(Outcome::Won(Color::White)),
        ("0", "1") => Some(Outcome::Won(Color::Black)),
        ("1/2" | "½", "1/2" | "½" | "") => Some(Outcome::Drawn),
        _ => None,
    }
}

fn skip_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}

/// Reads `12.`, `12...`, `12. ...` or dots alone. The move may follow with no space.
fn move_number(text: &str) -> Option<(Token<'_>, &str)> {
    const DOTS: [char; 2] = ['.', '…'];
    let dots = Some(skip_digits(text)).filter(|rest| rest.starts_with(DOTS))?;
    let is_first =
        (text.strip_prefix("1.")).is_some_and(|rest| !rest.trim_start().starts_with(DOTS));
    let token = if is_first {
        Token::FirstMoveNumber
    } else {
        Token::MoveNumber
    };
    Some((token, dots.trim_start_matches(DOTS)))
}

fn word(text: &str) -> (Token<'_>, &str) {
    let ends_word =
        |c: char| c.is_whitespace() || matches!(c, '{' | '(' | ')' | '[' | ';' | '$' | '*');
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    // `--` is a null move, not an annotation. Skipping it would give the next move to the wrong
    // side.
    let is_annotation = word != "--" && word.chars().all(|c| ANNOTATION_SIGNS.contains(c));
    let token = if is_annotation || word == "e.p." {
        Token::Annotation
    } else if word == "1" && !rest.is_empty() {
        Token::FirstMoveNumber
    } else if skip_digits(word).is_empty() {
        Token::MoveNumber
    } else {
        outcome(word).map_or(Token::Move(word), |outcome| Token::Result(Some(outcome)))
    };
    (token, rest)
}

/// Reads `Name "value"]`.
fn tag(text: &str) -> Option<(Token<'_>, &str)> {
    let (name, text) = text.split_once('"')?;
    let name = Some(name.trim()).filter(|name| !name.is_empty() && !name.contains([' ', ']']))?;
    let closed_at = |quote: usize| {
        let rest = text[quote + 1..].trim_start().strip_prefix(']')?;
        Some((Token::Tag(name, unescape(&text[..quote])), rest))
    };
    // Some programs escape nothing; then the value runs to the line's last quote.
    (unescaped_quote(text).and_then(closed_at)).or_else(|| closed_at(text.rfind('"')?))
}

fn unescaped_quote(text: &str) -> Option<usize> {
    let mut escaped = false;
    text.bytes().position(|byte| {
        let found = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        found
    })
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let pieces = value.split(r"\\").map(|piece| piece.replace("\\\"", "\""));
    pieces.collect::<Vec<_>>().join("\\").into()
}
