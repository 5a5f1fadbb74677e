//! Races and gauntlets, whose members differ on one side.

use std::path::Path;

use elomill_arena::Side;
use elomill_model::{FrozenMember, FrozenPlan, Goal, Origin, SeriesKind};

use super::words::words;
use crate::builder::TestBuilder;
use crate::settings::DefaultLength;
use crate::{KEYS, SettingError, Settings, SubmitError, labels, os};

const DEFAULT_LENGTH: DefaultLength = DefaultLength::measuring(1000);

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
            Ok((entrant.label, builder.comparison(settings, first.as_ref())?))
        });
        let (label, draft) = made.map_err(|error| error.within(format!("the {what} {text:?}")))?;
        let mut spec = draft.spec.clone();
        spec.origins[side].label = labels::clean(&label);
        let first = &first.get_or_insert(draft).spec;
        let other = side.other();
        spec.setup.engines[other] = first.setup.engines[other].clone();
        spec.origins[other] = first.origins[other].clone();
        spec.require_also(first);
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

/// A variant or an opponent: a ref, a patch or a program, and any settings of its own.
struct Entrant {
    label: String,
    settings: Settings,
}

impl Entrant {
    fn read(builder: &TestBuilder<'_>, side: Side, text: &str) -> Result<Self, SubmitError> {
        let words = if Path::new(text).is_file() {
            vec![(None, text.to_owned())]
        } else {
            words(&side.to_string(), text)?
        };
        let (mut settings, mut label, mut name) = (Settings::default(), Vec::new(), None);
        for (key, value) in words {
            let (suffix, value, shown) = match key.as_deref() {
                Some("name") => {
                    name = Some(value);
                    continue;
                }
                Some("ref") => (String::new(), value.clone(), value),
                // Only a setting's exact name is a setting, so `Depth=4` is a UCI option.
                Some(key) if KEYS.iter().any(|it| it.name == format!("{side}-{key}")) => {
                    (format!("-{key}"), value.clone(), format!("{key}={value}"))
                }
                Some(key) => (
                    "-option".to_owned(),
                    format!("{key}={value}"),
                    format!("{key}={value}"),
                ),
                None => match kind_of(builder, &value) {
                    "" => (String::new(), value.clone(), value),
                    file => (
                        file.to_owned(),
                        value.clone(),
                        labels::file_name(value.as_ref()),
                    ),
                },
            };
            settings.set(&format!("{side}{suffix}"), &value, Path::new("."))?;
            label.push(shown);
        }
        Ok(Self {
            label: name.unwrap_or(label.join(" ")),
            settings,
        })
    }
}

/// The suffix of the setting that a word without `=` stands for. A word that matches nothing is
/// taken for a ref, because the error for an unknown ref suggests similar ones.
fn kind_of(builder: &TestBuilder<'_>, word: &str) -> &'static str {
    let path = Path::new(word);
    let is_patch = path
        .extension()
        .is_some_and(|it| it == "patch" || it == "diff");
    let repository = || builder.repository().ok();
    if is_patch || (path.is_file() && !os::is_executable(path)) {
        "-patch"
    } else if word.starts_with(['.', '~']) || path.has_root() {
        "-cmd"
    } else if repository().is_some_and(|it| it.resolve("ref", word).is_ok()) {
        ""
    } else if path.is_file() || which::which(word).is_ok() || repository().is_none() {
        "-cmd"
    } else {
        ""
    }
}
