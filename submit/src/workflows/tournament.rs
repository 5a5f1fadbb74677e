//! Round robins.

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenMember, FrozenPlan, FrozenSpec, MAX_PLAYERS, Origin, SeriesKind};

use super::{entrant::Entrant, entrants::DEFAULT_LENGTH};
use crate::builder::TestBuilder;
use crate::{SettingError, Settings, SubmitError, labels, warnings};

/// A test for each two of the `entrants`.
pub fn plan(
    builder: &TestBuilder<'_>,
    typed: Settings,
    entrants: &[String],
) -> Result<FrozenPlan, SubmitError> {
    if !(2..=MAX_PLAYERS).contains(&entrants.len()) {
        let problem = format!(
            "a tournament needs from 2 to {MAX_PLAYERS}, and has {}",
            entrants.len()
        );
        return Err(SettingError::new("entrant", problem).into());
    }
    let typed = typed.with_default_length(DEFAULT_LENGTH);
    let players = players(builder, &typed, entrants)?;
    let seed = players[0].setup.seed;
    let mut members = Vec::new();
    for (index, dev) in players.iter().enumerate() {
        for base in &players[index + 1..] {
            let name = format!("{} vs {}", dev.origins.dev.label, base.origins.dev.label);
            if dev
                .frozen
                .systems
                .shared_with(&base.frozen.systems)
                .is_none()
            {
                let problem = format!("no system builds both engines of {name}");
                return Err(SettingError::new("systems", problem).into());
            }
            let mut spec = dev.clone();
            spec.take_engine(Side::Base, base, Side::Dev);
            builder.warn(warnings::same_engines(&mut spec, &Sides::default()));
            // With the same openings, the results would not be independent.
            spec.setup.seed = seed.wrapping_add(members.len() as u64);
            spec.name = labels::clean(&name);
            let label = spec.name.clone();
            members.push(FrozenMember::tested(
                Origin {
                    label,
                    ..Origin::default()
                },
                spec,
            ));
        }
    }
    let names: Vec<_> = players
        .iter()
        .map(|it| it.origins.dev.label.as_str())
        .collect();
    Ok(FrozenPlan {
        name: typed.name_or(&format!("Tournament of {}", names.join(", "))),
        kind: SeriesKind::Tournament,
        members,
    })
}

/// Each entrant against itself, under a label that no other has.
fn players(
    builder: &TestBuilder<'_>,
    typed: &Settings,
    texts: &[String],
) -> Result<Vec<FrozenSpec>, SubmitError> {
    let within = |text: &str, error: SubmitError| error.within(format!("the entrant {text:?}"));
    let read =
        |text: &String| Entrant::read(builder, Side::Dev, text).map_err(|it| within(text, it));
    let entrants = texts.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let (mut players, mut first) = (Vec::<FrozenSpec>::new(), None);
    for (entrant, text) in entrants.iter().zip(texts) {
        // Executables in different folders often have one name.
        let namesakes = entrants.iter().filter(|it| it.label == entrant.label);
        let label = labels::clean(if namesakes.count() > 1 {
            text
        } else {
            &entrant.label
        });
        if players.iter().any(|it| it.origins.dev.label == label) {
            let problem = format!("two are called {label:?}; add `name=` and a name to one");
            return Err(SettingError::new("entrant", problem).into());
        }
        let draft = builder.self_play(entrant.settings.clone().over(typed.clone()), first.as_ref());
        let draft = draft.map_err(|error| within(text, error))?;
        builder.warn(warnings::short_book(&draft.spec, draft.openings));
        let mut spec = draft.spec.clone();
        spec.origins.dev.label = label;
        players.push(spec);
        first.get_or_insert(draft);
    }
    Ok(players)
}
