//! A parameter with what [`Parameter`], which is public, has no field for.

use crate::parameter::{fields, may_mark_thousands};
use crate::{Parameter, ParameterError, ParameterKind};

/// The `c_end` of a line that has none, as a share of its range, and its `r_end`. They serve
/// mutations, and a later tune that goes on from this one with given steps.
const USUAL_STEP: f64 = 0.05;
const USUAL_RATE: f64 = 0.002;

/// A UCI option that a tune moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Tunable {
    pub parameter: Parameter,
    pub form: Form,
}

/// What a parameter's line gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// A number with its steps.
    #[default]
    Stepped,
    /// A number with a range alone.
    StepFree,
    /// A check or a combo. The parameter's value is a place among these.
    Choice(Vec<String>),
}

/// Why a line does not describe a parameter.
#[derive(Debug, thiserror::Error)]
pub enum TunableError {
    #[error(
        "it has {0} fields; write `name, int|float, start, min, max`, alone or with both of \
         `c_end, r_end`, and with a point for decimals"
    )]
    Fields(usize),
    #[error("a check or a combo has no slope for SPSA to follow; give `--method genetic`")]
    NeedsGenetic,
    #[error("c_end {0} is beyond its whole range; write numbers with no mark for thousands")]
    Mutation(f64),
    #[error("the type {0:?} is not int, float, check or combo")]
    Kind(String),
    #[error("write `name, check, true|false`")]
    Check,
    #[error(
        "write `name, combo, start, choice, choice, ...`, with the start among two or more \
         different choices"
    )]
    Combo,
    #[error(transparent)]
    Parameter(#[from] ParameterError),
}

impl Tunable {
    /// Reads a line. A genetic tune also takes checks, combos, and a `c_end` with no `r_end`.
    pub fn parse(text: &str, line: u32, is_genetic: bool) -> Result<Self, TunableError> {
        // Split at its comma, `1,000` would turn a line with no steps into one that has them.
        let is_split = |it: &&str| it.contains(',') && may_mark_thousands(it);
        if let Some(number) = text.split(", ").skip(1).map(str::trim).find(is_split) {
            return Err(ParameterError::Ambiguous("a number", number.to_owned()).into());
        }
        let fields = fields(text);
        let kind = fields.get(1).map(|it| it.to_lowercase());
        let (name, kind, numbers) = match (kind.as_deref(), &fields[..]) {
            (Some("check" | "combo"), _) if !is_genetic => return Err(TunableError::NeedsGenetic),
            (Some("check"), all) => {
                let [name, _, start] = all else {
                    return Err(TunableError::Check);
                };
                return Self::choice(name, start, &["false", "true"], line)?
                    .ok_or(TunableError::Check);
            }
            (Some("combo"), [name, _, start, choices @ ..]) => {
                return Self::choice(name, start, choices, line)?.ok_or(TunableError::Combo);
            }
            (Some(word), [name, kind, numbers @ ..])
                if numbers.len() == 5 || word.starts_with(char::is_alphabetic) =>
            {
                (
                    name,
                    kind.parse()
                        .map_err(|_| TunableError::Kind((*kind).to_owned()))?,
                    numbers,
                )
            }
            (_, [name, numbers @ ..]) => (name, ParameterKind::Int, numbers),
            (_, []) => return Err(TunableError::Fields(0)),
        };
        if !(matches!(numbers.len(), 3 | 5) || (numbers.len() == 4 && is_genetic)) {
            return Err(TunableError::Fields(fields.len()));
        }
        let parameter = Parameter::of_fields(name, kind, numbers, line)?;
        Ok(match numbers.len() {
            3 => Self::step_free(parameter),
            4 if parameter.c_end > parameter.max - parameter.min => {
                return Err(TunableError::Mutation(parameter.c_end));
            }
            4 => Parameter {
                r_end: USUAL_RATE,
                ..parameter
            }
            .into(),
            _ => parameter.into(),
        })
    }

    /// A number of which only the range and the start count.
    pub fn step_free(mut parameter: Parameter) -> Self {
        parameter.c_end = USUAL_STEP * (parameter.max - parameter.min);
        parameter.r_end = USUAL_RATE;
        let form = Form::StepFree;
        Self { parameter, form }
    }

    fn choice(
        name: &str,
        start: &str,
        choices: &[&str],
        line: u32,
    ) -> Result<Option<Self>, ParameterError> {
        let place = |text: &str| choices.iter().position(|it| it.eq_ignore_ascii_case(text));
        let are_distinct = (0..)
            .zip(choices)
            .all(|(own, it)| place(it) == Some(own) && !it.is_empty());
        let Some(start) = place(start).filter(|_| choices.len() >= 2 && are_distinct) else {
            return Ok(None);
        };
        let (start, last) = (start.to_string(), (choices.len() - 1).to_string());
        let numbers = [&start, "0", &last, "1"];
        Ok(Some(Self {
            parameter: Parameter::of_fields(name, ParameterKind::Int, &numbers, line)?,
            form: Form::Choice(choices.iter().map(|&it| it.to_owned()).collect()),
        }))
    }

    /// The values of a check or a combo. A number has none.
    pub fn choices(&self) -> &[String] {
        match &self.form {
            Form::Choice(choices) => choices,
            Form::Stepped | Form::StepFree => &[],
        }
    }

    /// `value` as it is sent to the engine.
    pub fn text(&self, value: f64) -> String {
        let number = self.parameter.text(value);
        let choice = (number.parse().ok()).and_then(|place: usize| self.choices().get(place));
        choice.cloned().unwrap_or(number)
    }

    pub(super) fn finds_step(&self) -> bool {
        self.form == Form::StepFree && !self.parameter.is_frozen()
    }
}

impl From<Parameter> for Tunable {
    fn from(parameter: Parameter) -> Self {
        let form = Form::Stepped;
        Self { parameter, form }
    }
}
