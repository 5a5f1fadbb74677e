//! A tune, from its file of parameters, from an earlier one or from the engine's options.

mod file;
mod heading;

use std::num::NonZeroU64;
use std::path::Path;

use elomill_arena::closest;
use elomill_model::{FrozenWork, Goal, MethodName, Test, Tune, tuned_option};
use elomill_proto::{Capability, ExtraSettings};
use elomill_stats::tuning::{Form, Tunable};

use super::chain;
use crate::assembly::checked;
use crate::builder::TestBuilder;
use crate::settings::{DefaultLength, parse::AUTO, read_text};
use crate::{SettingError, Settings, SubmitError, labels};
use file::{find, read};

const DEFAULT_LENGTH: DefaultLength = DefaultLength::fixed(20_000);
/// With fewer, each of the first scales would be tried in under a dozen pairs.
const LEAST_PAIRS_FOR_STEPS: u64 = 1000;

/// The tune, and any stages that verify it against the values in the file.
pub fn plan(
    builder: &TestBuilder<'_>,
    typed: &Settings,
    earlier: Option<&Test>,
) -> Result<FrozenWork, SubmitError> {
    let draft = builder.self_play(typed.clone().with_default_length(DEFAULT_LENGTH), None)?;
    let (method, is_genetic) = method(typed, &draft.settings, earlier)?;
    let mut spec = draft.spec;
    spec.frozen.extra_settings.0.extend(method.0);
    let iterations = spec.goal.max_pairs().unwrap_or(NonZeroU64::MIN);

    let path = typed.values.params.as_deref();
    let path = path.filter(|&it| it != Path::new(AUTO) || it.is_file());
    let text = typed.written_params.as_deref();
    let text = text.filter(|it| !it.trim().eq_ignore_ascii_case(AUTO));
    let written = match (path, text) {
        (Some(path), _) => {
            let text = read_text(path, "file of parameters")?;
            Some(read(&path.display().to_string(), &text, is_genetic)?)
        }
        (None, Some(text)) => Some(
            read("parameters", text, is_genetic).map_err(|it| SettingError::new("params", it))?,
        ),
        (None, None) => None,
    };
    let is_auto =
        written.is_none() && (typed.values.params.is_some() || typed.written_params.is_some());
    if is_auto && earlier.is_some() {
        let problem = "that tune has its parameters already; leave out `params auto`";
        return Err(SettingError::new("from", problem).into());
    } else if is_auto {
        spec.await_parameters(iterations, typed.freeze.clone());
    } else {
        let tunables = parameters(written.clone(), earlier, &typed.freeze)?;
        let (tune, forms) = Tune::of(iterations, tunables);
        (spec.goal, spec.frozen.parameter_forms) = (Goal::Tune(tune), forms);
    }
    let finds_steps = is_auto || spec.frozen.parameter_forms.contains(&Form::StepFree);
    if finds_steps && !is_genetic && iterations.get() < LEAST_PAIRS_FOR_STEPS {
        spec.frozen.warnings.push(format!(
            "{iterations} pairs are too few to find the steps, so the values may be worse than \
             their starts; give at least {LEAST_PAIRS_FOR_STEPS} `iterations`"
        ));
    }
    if typed.values.name.is_none() {
        let subject = path.map(labels::file_stem);
        spec.name = labels::clean(&format!(
            "Tune of {}",
            subject.unwrap_or(spec.origins.dev.label.clone())
        ));
    }
    let spec = checked(spec)?;

    let untuned = written.iter().flatten();
    let untuned: Vec<_> = (untuned.map(|it| tuned_option(it, it.parameter.start))).collect();
    chain::after(builder, spec.clone(), typed, |settings| {
        settings.check_for_self_play()?;
        let mut stage = builder.self_play(settings, None)?;
        chain::keep_engines(&mut stage, &spec);
        let mut stage = stage.spec;
        if !stage.goal.compares() {
            let problem = "a bench gets no UCI options, so it cannot time tuned values";
            return Err(SettingError::new("then", problem).into());
        }
        stage.setup.engines.base.set_options(untuned.clone());
        stage.origins.dev.label =
            labels::clean(&format!("{} + tuned values", stage.origins.dev.label));
        Ok(stage)
    })
}

/// The settings of the method to keep with the test, and whether it is the genetic one. What is
/// `typed` wins over those of an earlier tune, or if there is none, over the `complete` settings.
fn method(
    typed: &Settings,
    complete: &Settings,
    earlier: Option<&Test>,
) -> Result<(ExtraSettings, bool), SettingError> {
    let given = |Settings { values, .. }: &Settings| {
        let number = |value: Option<f64>| value.map(|it| it.to_string());
        [
            (Capability::Method, values.method.map(|it| it.to_string())),
            (
                Capability::Population,
                number(values.population.map(f64::from)),
            ),
            (Capability::SpsaAlpha, number(values.spsa_alpha)),
            (Capability::SpsaGamma, number(values.spsa_gamma)),
            (Capability::SpsaARatio, number(values.spsa_a_ratio)),
        ]
    };
    let (mut kept, mut is_genetic) = (ExtraSettings::default(), false);
    for ((key, own), (_, lower)) in given(typed).into_iter().zip(given(complete)) {
        let inherited = earlier.map(|it| it.frozen.extra_settings.0.get(&key).cloned());
        let value = own.clone().or(inherited.unwrap_or(lower));
        if key == Capability::Method {
            is_genetic = value == Some(MethodName::Genetic.to_string());
        }
        if is_genetic == matches!(key, Capability::Method | Capability::Population) {
            kept.0.extend(value.map(|value| (key, value)));
        } else if own.is_some() && key != Capability::Method {
            let problem = "this tune's `method` has no use for it; leave it out";
            return Err(SettingError::new(key.into(), problem));
        }
    }
    Ok((kept, is_genetic))
}

fn parameters(
    written: Option<Vec<Tunable>>,
    earlier: Option<&Test>,
    frozen: &[String],
) -> Result<Vec<Tunable>, SettingError> {
    let reached = earlier.map(Test::tuned_values).unwrap_or_default();
    let mut tunables = match (written, earlier) {
        (_, Some(test)) if reached.is_empty() => {
            let problem = format!("test {} is not a tune, or has no values yet", test.id);
            return Err(SettingError::new("from", problem));
        }
        (Some(written), _) => written,
        (None, Some(_)) => reached.iter().map(|(it, _)| it.clone()).collect(),
        (None, None) => {
            let problem = "it is missing; give a file, auto, or an earlier tune as `from`";
            return Err(SettingError::new("params", problem));
        }
    };
    let mut continued = 0;
    for (old, value) in &reached {
        let Some(new) = find(&mut tunables, &old.parameter.name) else {
            continue;
        };
        let is_reached = |choice: &String| choice.eq_ignore_ascii_case(&old.text(*value));
        let start = match (old.choices(), new.choices()) {
            ([], []) => Some(new.parameter.clipped(*value)),
            (_, choices) => choices.iter().position(is_reached).map(|it| it as f64),
        };
        if let Some(start) = start {
            (new.parameter.start, continued) = (start, continued + 1);
        }
    }
    if earlier.is_some() && continued == 0 {
        let problem = "that tune has none of these parameters";
        return Err(SettingError::new("from", problem));
    }
    for name in frozen {
        let guess = closest(name, tunables.iter().map(|it| it.parameter.name.as_str()));
        let guess = guess
            .map(|name| format!("; did you mean {name:?}?"))
            .unwrap_or_default();
        let unknown =
            || SettingError::new("freeze", format!("there is no parameter {name:?}{guess}"));
        let found = find(&mut tunables, name).ok_or_else(unknown)?;
        found.parameter.c_end = 0.0;
    }
    if tunables.iter().all(|it| it.parameter.is_frozen()) {
        let problem = "every parameter is frozen, so there is nothing to tune";
        return Err(SettingError::new("params", problem));
    }
    Ok(tunables)
}
