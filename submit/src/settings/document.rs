//! TOML as people save it, read into entries that know their lines.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use elomill_arena::decode_text;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The largest file of settings, in bytes.
const MAX_FILE_BYTES: usize = 1 << 20;
pub const BACKSLASH_REMEDY: &str = "between double quotes a backslash starts an escape, so put a \
    path in single quotes, as in 'C:\\engines\\new.exe'";
/// The most values whose missing quotes are supplied. Each costs another parse.
const MAX_REPAIRS: usize = 200;
const NO_BREAK_SPACE: char = '\u{A0}';

/// Reads a small text file, which messages call `what`.
pub fn read_text(path: &Path, what: &str) -> Result<String, FileError> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // One byte more shows that it is too large.
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            FilePosition::new(&name, None).error(format!("cannot read the {what}: {error}"))
        })?;
    decode(&name, bytes, what)
}

/// The text in any usual encoding, with plain line feeds.
fn decode(name: &str, bytes: Vec<u8>, what: &str) -> Result<String, FileError> {
    if bytes.len() > MAX_FILE_BYTES {
        let problem = format!("it is over 1 MiB, so it is not a {what}");
        return Err(FilePosition::new(name, None).error(problem));
    }
    Ok(decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// A file of settings that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {problem}")]
pub struct FileError {
    position: FilePosition,
    problem: String,
}

/// A file, or one of its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePosition {
    file: String,
    line: Option<usize>,
}

impl FilePosition {
    pub fn new(file: &str, line: Option<usize>) -> Self {
        let file = file.to_owned();
        Self { file, line }
    }

    pub fn error(self, problem: impl Display) -> FileError {
        FileError {
            position: self,
            problem: problem.to_string(),
        }
    }
}

impl Display for FilePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

/// A parsed file.
#[derive(Debug)]
pub struct Document {
    name: String,
    /// Its top level, in the file's order.
    pub entries: Vec<Entry>,
}

/// A key and its value.
#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Value,
}

/// A value. Numbers and booleans stay as they were written, so `1e10` can be a commit.
#[derive(Debug)]
pub enum Value {
    Text(String),
    List(Vec<Value>),
    Table(Vec<Entry>),
}

impl Document {
    /// Parses the content of the file that messages call `name`.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        Self::of_text(name, decode(name, bytes, "file of settings")?)
    }

    /// Parses what [`read_text`] gave.
    pub fn of_text(name: &str, mut text: String) -> Result<Self, FileError> {
        let mut repairs = 0;
        loop {
            let lines = Lines::of(&text);
            let error = match DeTable::parse(&text) {
                Ok(table) => {
                    let (name, entries) = (name.to_owned(), lines.entries(table.get_ref()));
                    return Ok(Self { name, entries });
                }
                Err(error) => error,
            };
            let line = error.span().map(|span| lines.number(span.start));
            match line.and_then(|line| repaired(&text, line)) {
                Some(better) if repairs < MAX_REPAIRS => text = better,
                _ => {
                    let cause = error.message().trim();
                    let at_fault = line.and_then(|line| text.lines().nth(line - 1));
                    let problem = if at_fault.is_some_and(|it| it.contains('\\')) {
                        format!("{cause}; {BACKSLASH_REMEDY}")
                    } else {
                        format!("{cause}; write each setting in TOML, as key = \"value\"")
                    };
                    return Err(FilePosition::new(name, line).error(problem));
                }
            }
            repairs += 1;
        }
    }

    /// An error at one of its entries.
    pub fn error(&self, entry: &Entry, problem: impl Display) -> FileError {
        self.position(entry).error(problem)
    }

    /// Where one of its entries is.
    pub fn position(&self, entry: &Entry) -> FilePosition {
        FilePosition::new(&self.name, Some(entry.line))
    }
}

impl Value {
    /// The text of a single value.
    pub fn text(&self) -> Result<&str, String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::List(_) => Err("it takes one value, not a list".to_owned()),
            Self::Table(_) => Err("it takes one value, not a table".to_owned()),
        }
    }

    /// The texts of a list, or that of a single value.
    pub fn texts(&self) -> Result<Vec<&str>, String> {
        match self {
            Self::List(items) => items.iter().map(Self::text).collect(),
            single => Ok(vec![single.text()?]),
        }
    }
}

/// A text, and where its lines start.
struct Lines<'a> {
    text: &'a str,
    breaks: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { text, breaks }
    }

    fn number(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset) + 1
    }

    fn entries(&self, table: &DeTable<'_>) -> Vec<Entry> {
        let mut pairs: Vec<_> = table.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let entries = pairs.into_iter().map(|(key, value)| Entry {
            key: key.get_ref().to_string(),
            line: self.number(key.span().start),
            value: self.value(value),
        });
        entries.collect()
    }

    fn value(&self, value: &Spanned<DeValue<'_>>) -> Value {
        match value.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(|it| self.value(it)).collect()),
            DeValue::Table(table) => Value::Table(self.entries(table)),
            _ => Value::Text(self.text.get(value.span()).unwrap_or_default().to_owned()),
        }
    }
}

/// `text` with straight quotes around the value on one line, if it has none or curly ones, as in
/// `tc = 8+0.08` or `games = 10,000`; or with plain spaces for those pasted from a web page.
fn repaired(text: &str, line_number: usize) -> Option<String> {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let line = lines.get_mut(line_number - 1)?;
    let better = if line.contains(NO_BREAK_SPACE) {
        line.replace(NO_BREAK_SPACE, " ")
    } else {
        with_quotes(line)?
    };
    *line = &better;
    Some(lines.join("\n"))
}

fn with_quotes(line: &str) -> Option<String> {
    let (key, value) = line.split_once('=')?;
    let comment = [" #", "\t#"].iter().filter_map(|it| value.find(it)).min();
    let value = value[..comment.unwrap_or(value.len())].trim();
    let value = value.trim_matches(['“', '”', '„', '‘', '’']);
    if value.is_empty() || value.starts_with(['[', '{']) || value.contains(['"', '\'']) {
        return None;
    }
    Some(format!("{key}= '{value}'"))
}
