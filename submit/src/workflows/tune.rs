//! A tune, from its file of parameters or from an earlier one.

mod heading;

use std::num::NonZeroU64;

use elomill_arena::closest;
use elomill_model::{FrozenWork, Goal, MAX_PARAMETERS, Test, Tune};
use elomill_stats::Parameter;

use super::chain;
use crate::assembly::checked;
use crate::builder::TestBuilder;
use crate::settings::{DefaultLength, FilePosition, read_text, resource_named};
use crate::{FileError, SettingError, Settings, SubmitError, labels};

const DEFAULT_LENGTH: DefaultLength = DefaultLength::fixed(20_000);

/// The tune, and any stages that verify it against the values in the file.
pub fn plan(
    builder: &TestBuilder<'_>,
    typed: &Settings,
    earlier: Option<&Test>,
) -> Result<FrozenWork, SubmitError> {
    let written = match (&typed.values.params, &typed.written_params) {
        (Some(path), _) => Some(read(
            &path.display().to_string(),
            &read_text(path, "file of parameters")?,
        )?),
        (None, Some(text)) => {
            Some(read("parameters", text).map_err(|error| SettingError::new("params", error))?)
        }
        (None, None) => None,
    };
    let parameters = parameters(written.clone(), earlier, &typed.freeze)?;

    let mut spec = builder
        .self_play(typed.clone().with_default_length(DEFAULT_LENGTH), None)?
        .spec;
    let iterations = spec.goal.max_pairs().unwrap_or(NonZeroU64::MIN);
    let tune = Tune {
        iterations,
        parameters,
    };
    if typed.values.name.is_none() {
        let subject = typed.values.params.as_deref().map(labels::file_stem);
        spec.name = labels::clean(&format!(
            "Tune of {}",
            subject.unwrap_or(spec.origins.dev.label.clone())
        ));
    }
    spec.goal = Goal::Tune(tune);
    let spec = checked(spec)?;

    let untuned = Tune {
        iterations,
        parameters: written.unwrap_or_default(),
    };
    chain::after(builder, spec, typed, |settings| {
        let mut stage = builder.self_play(settings, None)?.spec;
        stage
            .setup
            .engines
            .base
            .set_options(untuned.options(&untuned.start()));
        stage.origins.dev.label =
            labels::clean(&format!("{} + tuned values", stage.origins.dev.label));
        Ok(stage)
    })
}

fn parameters(
    written: Option<Vec<Parameter>>,
    earlier: Option<&Test>,
    frozen: &[String],
) -> Result<Vec<Parameter>, SettingError> {
    let reached: Vec<_> = earlier.into_iter().flat_map(Test::tuned).collect();
    let mut parameters = match (written, earlier) {
        (_, Some(test)) if reached.is_empty() => {
            return Err(SettingError::new(
                "from",
                format!("test {} is not a tune", test.id),
            ));
        }
        (Some(written), _) => written,
        (None, Some(_)) => reached
            .iter()
            .map(|(parameter, _)| (*parameter).clone())
            .collect(),
        (None, None) => {
            return Err(SettingError::new(
                "params",
                "it is missing; give the parameters, or an earlier tune as `from`",
            ));
        }
    };
    let mut continued = 0;
    for (old, value) in &reached {
        if let Some(new) = find(&mut parameters, &old.name) {
            (new.start, continued) = (new.clipped(*value), continued + 1);
        }
    }
    if earlier.is_some() && continued == 0 {
        return Err(SettingError::new(
            "from",
            "that tune has none of these parameters",
        ));
    }
    for name in frozen {
        let guess = closest(name, parameters.iter().map(|it| it.name.as_str()));
        let guess = guess
            .map(|name| format!("; did you mean {name:?}?"))
            .unwrap_or_default();
        let unknown =
            || SettingError::new("freeze", format!("there is no parameter {name:?}{guess}"));
        find(&mut parameters, name).ok_or_else(unknown)?.c_end = 0.0;
    }
    if parameters.iter().all(Parameter::is_frozen) {
        return Err(SettingError::new(
            "params",
            "every parameter is frozen, so there is nothing to tune",
        ));
    }
    Ok(parameters)
}

fn find<'a>(parameters: &'a mut [Parameter], name: &str) -> Option<&'a mut Parameter> {
    parameters
        .iter_mut()
        .find(|parameter| parameter.name.eq_ignore_ascii_case(name))
}

fn read(name: &str, text: &str) -> Result<Vec<Parameter>, FileError> {
    let mut parameters = Vec::new();
    for (number, line) in (1_u32..).zip(text.lines()) {
        let fail = |problem: String| FilePosition::new(name, Some(number as usize)).error(problem);
        if parameters.is_empty() && heading::is_heading(content(line).unwrap_or(line)) {
            heading::check_order(content(line).unwrap_or(line)).map_err(fail)?;
            continue;
        }
        let Some(line) = content(line) else {
            continue;
        };
        let parameter = Parameter::parse(line, number).map_err(|error| fail(error.to_string()))?;
        if let Some(problem) = problem_with(&parameter, &mut parameters) {
            return Err(fail(problem));
        }
        parameters.push(parameter);
    }
    if parameters.is_empty() {
        let problem =
            "it has no parameters; write lines of `name, int|float, start, min, max, c_end, r_end`";
        return Err(FilePosition::new(name, None).error(problem));
    }
    Ok(parameters)
}

/// The line without any comment, unless that leaves nothing.
fn content(line: &str) -> Option<&str> {
    let line = line.split('#').next()?.split("//").next()?;
    line.contains(char::is_alphanumeric).then_some(line)
}

fn problem_with(new: &Parameter, earlier: &mut [Parameter]) -> Option<String> {
    let name = &new.name;
    if earlier.len() == MAX_PARAMETERS {
        Some(format!(
            "a tune may have at most {MAX_PARAMETERS} parameters"
        ))
    } else if resource_named(name).is_some() {
        Some(format!(
            "{name} decides what a game takes of a machine, so it cannot be tuned"
        ))
    } else if name.contains(char::is_control) {
        Some(format!("the name {name:?} has a control character"))
    } else {
        find(earlier, name).map(|first| format!("{name} is on line {} already", first.line))
    }
}
