//! Races and gauntlets, whose members differ on one side.

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenMember, FrozenPlan, Goal, Origin, SeriesKind};

use super::entrant::Entrant;
use crate::builder::TestBuilder;
use crate::settings::DefaultLength;
use crate::{SettingError, Settings, SubmitError, labels};

pub(super) const DEFAULT_LENGTH: DefaultLength = DefaultLength::measuring(1000);

pub fn race(
    builder: &TestBuilder<'_>,
    typed: &Settings,
    variants: &[String],
) -> Result<FrozenPlan, SubmitError> {
    if variants.len() < 2 {
        return Err(SettingError::new(
            "variant",
            "a race needs two or more; for one, use `elomill test`",
        )
        .into());
    }
    let mut members = tests_of(builder, typed, Side::Dev, variants)?;
    for spec in members.iter_mut().filter_map(|member| member.spec.as_mut()) {
        if let (Goal::Sprt { sprt, .. }, Some(true)) = (&mut spec.goal, typed.values.hold_alpha) {
            *sprt = sprt
                .shared_among(variants.len())
                .map_err(|error| SettingError::new("alpha", error))?;
        }
    }
    let base = shared_label(&members, Side::Base);
    Ok(FrozenPlan {
        name: typed.name_or(&format!("{} variants against {base}", variants.len())),
        kind: SeriesKind::Race,
        members,
    })
}

pub fn gauntlet(
    builder: &TestBuilder<'_>,
    typed: Settings,
    opponents: &[String],
) -> Result<FrozenPlan, SubmitError> {
    let typed = typed.with_default_length(DEFAULT_LENGTH);
    let members = tests_of(builder, &typed, Side::Base, opponents)?;
    let dev = shared_label(&members, Side::Dev);
    Ok(FrozenPlan {
        name: typed.name_or(&format!("Gauntlet of {dev}")),
        kind: SeriesKind::Gauntlet,
        members,
    })
}

/// The label of the engine that all members have on `side`.
fn shared_label(members: &[FrozenMember], side: Side) -> &str {
    let first = members.iter().find_map(|member| member.spec.as_ref());
    first.map_or("", |spec| &spec.origins[side].label)
}

/// A test for each entrant on `side`. All have the first one's engine on the other side, though
/// variants may have left the main branch at different commits.
fn tests_of(
    builder: &TestBuilder<'_>,
    typed: &Settings,
    side: Side,
    entrants: &[String],
) -> Result<Vec<FrozenMember>, SubmitError> {
    let what = if side == Side::Dev {
        "variant"
    } else {
        "opponent"
    };
    let (mut members, mut first) = (Vec::new(), None);
    for (number, text) in (0..).zip(entrants) {
        let made = Entrant::read(builder, side, text).and_then(|entrant| {
            let settings = entrant.settings.over(typed.clone());
            let base = &settings.programs.base;
            let names_no_base =
                base.revision.is_none() && base.executable.is_none() && base.repo.is_none();
            let draft = builder.comparison(settings, first.as_ref())?;
            let Sides { dev, base } = &draft.spec.setup.engines;
            if side == Side::Base && names_no_base && dev.program != base.program {
                builder.warn([format!(
                    "an opponent that names no engine is {}, and not dev; `base` chooses another",
                    draft.spec.origins.base.label
                )]);
            }
            Ok((entrant.label, draft))
        });
        let (label, draft) = made.map_err(|error| error.within(format!("the {what} {text:?}")))?;
        let mut spec = draft.spec.clone();
        spec.origins[side].label = labels::clean(&label);
        let first = &first.get_or_insert(draft).spec;
        spec.take_engine(side.other(), first, side.other());
        // With the same openings, the results would not be independent.
        spec.setup.seed = first.setup.seed.wrapping_add(number);
        spec.name = labels::clean(&format!(
            "{} vs {}",
            spec.origins.dev.label, spec.origins.base.label
        ));
        members.push(FrozenMember::tested(
            Origin::clone(&spec.origins[side]),
            spec,
        ));
    }
    Ok(members)
}
