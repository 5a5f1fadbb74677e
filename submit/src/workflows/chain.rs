//! `then`: the stages that follow a test or a tune.

use elomill_arena::Side;
use elomill_model::{FrozenMember, FrozenPlan, FrozenSpec, FrozenWork, Origin, SeriesKind};

use super::words::words;
use crate::builder::TestBuilder;
use crate::{Key, Scope, SettingError, Settings, SubmitError, labels, warnings};

/// A test and any stages after it. All play the same programs, whatever their presets name.
pub fn of_tests(builder: &TestBuilder<'_>, typed: &Settings) -> Result<FrozenWork, SubmitError> {
    let draft = builder.comparison(typed.clone(), None)?;
    let first = &draft.spec;
    after(builder, first.clone(), typed, |settings| {
        let mut stage = builder.comparison(settings.clone(), Some(&draft))?.spec;
        builder.warn(warnings::gainers_bounds(
            &first.goal,
            &stage.goal,
            &settings,
        ));
        for side in Side::BOTH {
            stage.setup.engines[side].program = first.setup.engines[side].program.clone();
        }
        stage.origins = first.origins.clone();
        stage.frozen.launches = first.frozen.launches.clone();
        stage.frozen.repositories = first.frozen.repositories.clone();
        stage.require_also(first);
        Ok(stage)
    })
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
    let mut members = vec![FrozenMember::tested(label(&first_label), first)];
    for (number, text) in (1..).zip(typed.stages.iter().flat_map(|text| stages(text))) {
        let made = settings(builder, text).and_then(|own| stage(own.over(typed.for_next_stage())));
        let mut spec = made.map_err(|error| error.within(format!("the stage {text:?}")))?;
        spec.name = labels::clean(&format!("{name}, {text}"));
        // A stage is new evidence only if it has other openings.
        spec.setup.seed = seed.wrapping_add(number);
        let openings = |it: &FrozenSpec| (it.setup.book, it.frozen.settings().book_order);
        let before = members.last().and_then(|member| member.spec.as_ref());
        if openings(&spec).1.sequential && before.map(openings) == Some(openings(&spec)) {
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
