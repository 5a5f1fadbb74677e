//! A network that `elomill.toml` names is part of the code under test, so each side has its own.

use elomill_arena::{Side, Sides};

use crate::library::Asset;
use crate::source::Source;
use crate::{Settings, SubmitError};

/// Gives each side what its own file says, unless the preset asks for something that it cannot say:
/// a network for each side, or one under a name that this side's file lacks.
pub fn with_own(
    mut settings: Settings,
    sources: &Sides<Option<Source<'_>>>,
) -> Result<Settings, SubmitError> {
    for side in Side::BOTH {
        let Some(given) = settings.project_networks[side].clone() else {
            continue;
        };
        let Some(source) = &sources[side] else {
            // A ready executable has its network already.
            settings.terms_mut(Some(side)).network = None;
            continue;
        };
        let presets = &source.project.presets;
        let preset = presets.chosen_by(&settings);
        let [own, others] = Side::BOTH.map(|side| {
            let mut layers = preset.into_iter().chain([&presets.defaults]);
            Some(
                layers
                    .find_map(|it| it.terms(side).network)?
                    .as_path()
                    .to_owned(),
            )
        });
        let decides = given.is_shared && own == others && (preset.is_some() || !given.is_of_preset);
        let path = if decides { own } else { given.path.clone() };
        let has_copy =
            (path.as_ref()).is_some_and(|it| source.has(it.strip_prefix(".").unwrap_or(it)));
        if has_copy || path != given.path {
            let mut network = path.map(|it| source.locate_asset(&it)).transpose()?;
            if let Some(Asset::Named { absence, .. }) = &mut network {
                *absence = format!("{side}'s {absence}");
            }
            settings.terms_mut(Some(side)).network = network;
        }
    }
    Ok(settings)
}

/// Gives a side the network that its own `elomill.toml` names, if the presets are another engine's.
pub fn take_own(
    settings: &mut Settings,
    side: Side,
    source: Option<&Source<'_>>,
    preset_source: Option<&Source<'_>>,
) -> Result<(), SubmitError> {
    let is_other = |own: &&Source<'_>| preset_source.is_none_or(|it| !it.is_from(own.repository));
    if let Some(source) = source.filter(is_other)
        && settings.terms(side).network.is_none()
        && let Some(network) = source.project.presets.defaults.terms(Side::Dev).network
    {
        settings.terms_mut(Some(side)).network = Some(source.locate_asset(network.as_path())?);
    }
    Ok(())
}

/// Gives a side of a pull request its own copy of any network that the preset names.
pub fn take_of_preset(
    settings: &mut Settings,
    side: Side,
    own: &Source<'_>,
    target: &Source<'_>,
) -> Result<(), SubmitError> {
    let name = settings.values.preset.as_deref().unwrap_or_default();
    let named_by = |source: &Source<'_>| source.project.presets.own(name)?.terms(side).network;
    if let Some(network) = named_by(own).or_else(|| named_by(target)) {
        settings.terms_mut(Some(side)).network = Some(own.locate_asset(network.as_path())?);
    }
    Ok(())
}
