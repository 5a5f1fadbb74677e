//! A tune's file of parameters.

use elomill_model::MAX_PARAMETERS;
use elomill_stats::tuning::Tunable;

use super::heading;
use crate::FileError;
use crate::settings::{FilePosition, resource_named};

pub fn find<'a>(parameters: &'a mut [Tunable], name: &str) -> Option<&'a mut Tunable> {
    parameters
        .iter_mut()
        .find(|it| it.parameter.name.eq_ignore_ascii_case(name))
}

pub fn read(name: &str, text: &str, is_genetic: bool) -> Result<Vec<Tunable>, FileError> {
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
        let parameter =
            Tunable::parse(line, number, is_genetic).map_err(|error| fail(error.to_string()))?;
        if let Some(problem) = problem_with(&parameter, &mut parameters) {
            return Err(fail(problem));
        }
        parameters.push(parameter);
    }
    if parameters.is_empty() {
        let problem = "it has no parameters; write lines of `name, int|float, start, min, max`";
        return Err(FilePosition::new(name, None).error(problem));
    }
    Ok(parameters)
}

/// The line without any comment, unless that leaves nothing.
fn content(line: &str) -> Option<&str> {
    let line = line.split('#').next()?.split("//").next()?;
    line.contains(char::is_alphanumeric).then_some(line)
}

fn problem_with(new: &Tunable, earlier: &mut [Tunable]) -> Option<String> {
    let name = &new.parameter.name;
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
        find(earlier, name)
            .map(|first| format!("{name} is on line {} already", first.parameter.line))
    }
}
