//! `then`: the stages that follow a test or a tune.

use std::mem;

use elomill_arena::Side;
use elomill_model::{FrozenMember, FrozenPlan, FrozenSpec, FrozenWork, Origin, SeriesKind};
use elomill_proto::Program;

use super::words::words;
use crate::builder::TestBuilder;
use crate::draft::Draft;
use crate::{Key, Scope, SettingError, Settings, SubmitError, labels, warnings};

/// A test and any stages after it. All play the same programs, whatever their presets name.
pub fn of_tests(builder: &TestBuilder<'_>, typed: &Settings) -> Result<FrozenWork, SubmitError> {
    let draft = builder.comparison(typed.clone(), None)?;
    let first = &draft.spec;
    after(builder, first.clone(), typed, |settings| {
        let mut stage = builder.draft(settings, Some(&draft))?;
        keep_engines(&mut stage, first);
        builder.warn(warnings::same_engines(&mut stage.spec, &draft.sources));
        builder.warn(warnings::short_book(&stage.spec, stage.openings));
        Ok(stage.spec)
    })
}

/// Gives a stage the programs of the `first`, with a warning if it then plays other than it says.
pub fn keep_engines(stage: &mut Draft<'_>, first: &FrozenSpec) {
    let (stage, networks) = (&mut stage.spec, &stage.settings.project_networks);
    let has_odds = |it: &FrozenSpec| it.setup.engines.dev.limit != it.setup.engines.base.limit;
    if has_odds(first) && !has_odds(stage) && stage.goal.compares() {
        let warning = "the first stage gives the sides different limits, and this one does not";
        stage.frozen.warnings.push(warning.to_owned());
    }
    for side in Side::BOTH {
        let kept = first.setup.engines[side].program.clone();
        let own = mem::replace(&mut stage.setup.engines[side].program, kept.clone());
        if let (Program::Build(own), Program::Build(kept)) = (own, kept)
            && own.network != kept.network
            && networks[side].as_ref().is_some_and(|it| it.is_of_preset)
        {
            stage.frozen.warnings.push(format!(
                "{side} keeps the network of the first stage, and not that of this stage's preset; \
                 to play that, submit the stage as a test of its own"
            ));
        }
    }
    stage.origins = first.origins.clone();
    stage.frozen.launches = first.frozen.launches.clone();
    stage.frozen.repositories = first.frozen.repositories.clone();
    stage.require_also(first);
}

/// `first`, and the stages that `typed` asks for, which `stage` makes from their settings.
pub fn after(
    builder: &TestBuilder<'_>,
    first: FrozenSpec,
    typed: &Settings,
    stage: impl Fn(Settings) -> Result<FrozenSpec, SubmitError>,
) -> Result<FrozenWork, SubmitError> {
    if typed.stages.is_empty() {
        return Ok(FrozenWork::Test(Box::new(first)));
    }
    let label = |label: &str| Origin {
        label: labels::clean(label),
        ..Origin::default()
    };
    let (name, seed) = (first.name.clone(), first.setup.seed);
    let first_label = match first.goal.tune() {
        Some(_) => "tune".to_owned(),
        None if first.goal.speed_seconds().is_some() => "speed".to_owned(),
        None => first.setup.engines.dev.limit.to_string(),
    };
    let kept = unequal_resources(&first)?.over(typed.for_next_stage());
    let mut members = vec![FrozenMember::tested(label(&first_label), first)];
    for (number, text) in (1..).zip(typed.stages.iter().flat_map(|text| stages(text))) {
        let within = |error: SubmitError| error.within(format!("the stage {text:?}"));
        let own = settings(builder, text).map_err(within)?;
        let mut spec = stage(own.clone().over(kept.clone())).map_err(within)?;
        spec.name = own.name_or(&format!("{name}, {text}"));
        // A stage is new evidence only if it has other openings.
        spec.setup.seed = own.values.seed.unwrap_or(seed.wrapping_add(number));
        let mut goals = members.iter().flat_map(|it| &it.spec).map(|it| &it.goal);
        let last_sprt = goals.rfind(|goal| goal.sprt().is_some());
        let on_bounds = last_sprt.and_then(|last| warnings::gainers_bounds(last, &spec.goal, &own));
        spec.frozen.warnings.extend(on_bounds);
        let openings = |it: &FrozenSpec| {
            let order = it.frozen.settings().book_order;
            (
                it.setup.book,
                order,
                (!order.sequential).then_some(it.setup.seed),
            )
        };
        let before = members.last().and_then(|member| member.spec.as_ref());
        if before.map(openings) == Some(openings(&spec)) {
            spec.frozen
                .warnings
                .push(warnings::SAME_OPENINGS.to_owned());
        }
        members.push(FrozenMember::tested(label(text), spec));
    }
    Ok(FrozenWork::Series(FrozenPlan {
        name,
        kind: SeriesKind::Chain,
        members,
    }))
}

/// Both sides' threads and hash, where they differ, since that is then what is being tested.
fn unequal_resources(first: &FrozenSpec) -> Result<Settings, SettingError> {
    let mut options = Vec::new();
    for name in ["Threads", "Hash"] {
        let values = Side::BOTH.map(|side| {
            let mut options = first.setup.engines[side].options.iter();
            options
                .find(|it| it.name.eq_ignore_ascii_case(name))?
                .value
                .as_ref()
        });
        if let [Some(dev), Some(base)] = values
            && dev != base
        {
            options.push(("dev-option", format!("{name}={dev}")));
            options.push(("base-option", format!("{name}={base}")));
        }
    }
    Settings::of(options.iter().map(|(key, value)| (*key, value.as_str())))
}

/// `stc,ltc` is two stages. Text with `=` is one, since a value such as `sprt=0,5` has a comma.
fn stages(text: &str) -> Vec<&str> {
    if text.contains('=') {
        vec![text]
    } else {
        text.split(',').map(str::trim).collect()
    }
}

fn settings(builder: &TestBuilder<'_>, text: &str) -> Result<Settings, SubmitError> {
    let mut settings = Settings::default();
    for (name, value) in words("then", text)? {
        let name = name.as_deref().unwrap_or("preset");
        if Key::find(name).is_ok_and(|key| !key.scopes.contains(&Scope::Stage)) {
            return Err(SettingError::new(name, "it is the same for the whole chain").into());
        }
        builder.set(&mut settings, name, &value)?;
    }
    settings.check_for(settings.workflow_of_stage())?;
    Ok(settings)
}
