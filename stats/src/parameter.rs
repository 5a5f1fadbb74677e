//! A parameter to tune, and the line that describes it.

use serde::Serialize;

/// Whole numbers up to this are exact in a float, and its square is far from overflow.
const MAX_MAGNITUDE: f64 = 1e15;

/// A UCI option that a tune moves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Parameter {
    /// The option's name.
    pub name: String,
    /// Whether the engine is given whole numbers.
    pub kind: ParameterKind,
    /// The value that the tune starts from.
    pub start: f64,
    /// The least value.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The perturbation at the last iteration; zero freezes the parameter.
    pub c_end: f64,
    /// The learning rate at the last iteration.
    pub r_end: f64,
    /// The line of its file, for messages.
    #[serde(skip)]
    pub line: u32,
}

/// The values that an engine takes for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    /// Whole numbers.
    Int,
    /// Any number.
    Float,
}

/// Why a line does not describe a parameter.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// It has too few or too many fields.
    #[error(
        "it has {0} fields; write `name, int|float, start, min, max, c_end, r_end`, \
         with or without the type, and with a point for decimals"
    )]
    Fields(usize),
    /// The first field is empty.
    #[error("the parameter has no name")]
    NoName,
    /// The type is not known.
    #[error("the type {0:?} is neither int nor float")]
    Kind(String),
    /// A field is not a number that can be worked with.
    #[error("{0} is {1:?}; give a number such as 12 or 0.5")]
    Number(&'static str, String),
    /// A mark before three digits may be for decimals or for thousands.
    #[error(
        "{0} is {1:?}, which is ambiguous: the mark may set off decimals or thousands; write \
         thousands with no mark, and decimals with a point throughout the line"
    )]
    #[doc(hidden)]
    Ambiguous(&'static str, String),
    /// The range is empty.
    #[error("min {0} is above max {1}")]
    Range(f64, f64),
    /// The start is out of range.
    #[error("start {0} is not between min {1} and max {2}")]
    Start(f64, f64, f64),
    /// An integer's range has fractional ends.
    #[error("an int needs a whole min and max; if it is not one, write `float` after its name")]
    Fraction,
    /// The perturbation or the rate is negative.
    #[error("{0} is negative; give 0 or more")]
    Negative(&'static str),
}

impl Parameter {
    /// Reads OpenBench's form of a line, or Fishtest's, which has no type and means integers.
    /// Commas separate the fields, or else tabs or semicolons, as a spreadsheet writes them.
    pub fn parse(text: &str, line: u32) -> Result<Self, ParameterError> {
        let fields = fields(text);
        let (name, kind, numbers) = match fields[..] {
            [name, kind, ref numbers @ ..] if numbers.len() == 5 => (name, kind.parse()?, numbers),
            [_, kind, _, _, _, _] if kind.parse::<ParameterKind>().is_ok() => {
                return Err(ParameterError::Fields(fields.len()));
            }
            [name, ref numbers @ ..] if numbers.len() == 5 => (name, ParameterKind::Int, numbers),
            _ => return Err(ParameterError::Fields(fields.len())),
        };
        Self::of_fields(name, kind, numbers, line)
    }

    /// From `start, min, max` and then any of `c_end, r_end`, which are otherwise zero.
    pub(crate) fn of_fields(
        name: &str,
        kind: ParameterKind,
        numbers: &[&str],
        line: u32,
    ) -> Result<Self, ParameterError> {
        // Commas remain only if tabs or semicolons separate the fields. They may then be decimal
        // commas, and so either mark before three digits could be for thousands.
        let has_commas = numbers.iter().any(|number| number.contains(','));
        let number = |place: usize, what| {
            let text = numbers.get(place).copied().unwrap_or("0");
            if has_commas && may_mark_thousands(text) {
                return Err(ParameterError::Ambiguous(what, text.to_owned()));
            }
            let number = text.replace(',', ".").replace('−', "-").parse();
            number.map_err(|_| ParameterError::Number(what, text.to_owned()))
        };
        let parameter = Self {
            name: name.to_owned(),
            kind,
            start: number(0, "start")?,
            min: number(1, "min")?,
            max: number(2, "max")?,
            c_end: number(3, "c_end")?,
            r_end: number(4, "r_end")?,
            line,
        };
        parameter.check().map(|()| parameter)
    }

    /// Checks that it can be tuned.
    pub fn check(&self) -> Result<(), ParameterError> {
        let &Self {
            start,
            min,
            max,
            c_end,
            r_end,
            ..
        } = self;
        let numbers = [
            ("start", start),
            ("min", min),
            ("max", max),
            ("c_end", c_end),
            ("r_end", r_end),
        ];
        let is_workable = |number: f64| number.abs() <= MAX_MAGNITUDE;
        if let Some((what, number)) = numbers.into_iter().find(|(_, it)| !is_workable(*it)) {
            return Err(ParameterError::Number(what, format!("{number:e}")));
        }
        let has_fractions = min.fract() != 0.0 || max.fract() != 0.0;
        match self.kind {
            _ if self.name.is_empty() => Err(ParameterError::NoName),
            _ if min > max => Err(ParameterError::Range(min, max)),
            _ if !(min..=max).contains(&start) => Err(ParameterError::Start(start, min, max)),
            _ if c_end < 0.0 => Err(ParameterError::Negative("c_end")),
            _ if r_end < 0.0 => Err(ParameterError::Negative("r_end")),
            ParameterKind::Int if has_fractions => Err(ParameterError::Fraction),
            _ => Ok(()),
        }
    }

    /// Whether it keeps its value.
    pub fn is_frozen(&self) -> bool {
        self.c_end == 0.0
    }

    /// `value` as it is sent to the engine. A float always has a decimal point, so that an integer
    /// option that was wrongly declared as a float is refused at the start, not later in the tune.
    pub fn text(&self, value: f64) -> String {
        // Adding zero turns a negative zero into a positive one.
        let value = self.rounded(value) + 0.0;
        match self.kind {
            ParameterKind::Int => value.to_string(),
            ParameterKind::Float => match format!("{value:.6e}").parse().unwrap_or(value) {
                whole if whole.fract() == 0.0 => format!("{whole:.1}"),
                seven_digits => seven_digits.to_string(),
            },
        }
    }

    pub(crate) fn rounded(&self, value: f64) -> f64 {
        match self.kind {
            ParameterKind::Int => value.round(),
            ParameterKind::Float => value,
        }
    }

    /// The nearest value in its range.
    pub fn clipped(&self, value: f64) -> f64 {
        value.max(self.min).min(self.max)
    }
}

/// Commas separate the fields, or else tabs or semicolons, as a spreadsheet writes them.
pub(crate) fn fields(text: &str) -> Vec<&str> {
    let separates = |&mark: &char| {
        let is_full_line = text.matches(mark).count() >= 5 && text.matches(',').count() <= 5;
        // Tabs that only line up the columns stand beside the commas.
        let has_outer_comma = |field: &str| field.trim().trim_matches(',') != field.trim();
        let is_short_line = text.trim().matches(mark).count() >= 2
            && text.find(',').is_none_or(|at| text[..at].contains(mark))
            && !text.split(mark).any(has_outer_comma);
        is_full_line || is_short_line
    };
    let separator = ['\t', ';'].into_iter().find(separates).unwrap_or(',');
    let fields = text.trim().split(separator);
    let mut fields: Vec<_> = fields
        .map(|it| it.trim().trim_matches('"').trim())
        .collect();
    while fields.len() > 1 && fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

/// True for `16,384` and `-1.500`, but not for `0,002` or `1234,567`.
pub(crate) fn may_mark_thousands(number: &str) -> bool {
    let digits = number.trim_start_matches(['+', '-', '−']);
    digits.split_once([',', '.']).is_some_and(|(head, tail)| {
        let is_group = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        matches!(head.as_bytes(), [b'1'..=b'9', ..] if head.len() <= 3)
            && tail.len() == 3
            && is_group(head)
            && is_group(tail)
    })
}

impl std::str::FromStr for ParameterKind {
    type Err = ParameterError;

    fn from_str(text: &str) -> Result<Self, ParameterError> {
        match text.to_lowercase().as_str() {
            "int" | "integer" => Ok(Self::Int),
            "float" | "double" => Ok(Self::Float),
            _ => Err(ParameterError::Kind(text.to_owned())),
        }
    }
}
