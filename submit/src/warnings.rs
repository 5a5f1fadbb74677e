//! Tests that can be played, but are probably not what was meant.

use std::collections::BTreeMap;

use elomill_arena::Sides;
use elomill_model::{FrozenSpec, Goal, Spec};
use elomill_proto::{Build, Contestant, Digest, Input, Location, Program};
use elomill_stats::Bounds;

use super::draft::Draft;
use super::source::Source;
use super::{Placement, Settings, built_in_presets, labels};

pub const SAME_OPENINGS: &str = "the book is taken in order or with one seed, so this test has the openings of the \
    one before it, and is no independent check of that";

const SAME_ENGINES: &str = "dev and base are";
const AFTER_BOUNDS: &str = "a test with the bounds";

/// What is doubtful about a test of dev against base.
pub fn comparison_warnings(draft: &Draft<'_>, placement: Placement) -> Vec<String> {
    let Draft {
        spec,
        sources,
        openings,
        ..
    } = draft;
    let warnings = [
        short_book(spec, *openings),
        sources
            .dev
            .as_ref()
            .and_then(|dev| untracked_files(dev, placement)),
    ];
    warnings.into_iter().flatten().collect()
}

/// The warning that nothing sets dev and base apart. An SPRT keeps it, since its verdict then means
/// nothing, while fixed games of an engine against itself have their uses.
pub fn same_engines(spec: &mut FrozenSpec, sources: &Sides<Option<Source<'_>>>) -> Option<String> {
    let warning = sameness(spec, sources);
    let kept = warning.clone().filter(|_| spec.goal.sprt().is_some());
    spec.frozen.warnings.extend(kept);
    warning
}

/// Drops the warnings on settings that a clone may change, and is then checked for anew.
pub fn forget_those_of_settings(spec: &mut FrozenSpec) {
    let is_of_settings = |it: &String| it.starts_with(SAME_ENGINES) || it.starts_with(AFTER_BOUNDS);
    spec.frozen.warnings.retain(|it| !is_of_settings(it));
}

fn sameness(spec: &FrozenSpec, sources: &Sides<Option<Source<'_>>>) -> Option<String> {
    let Sides { dev, base } = &spec.setup.engines;
    let launches = &spec.frozen.launches;
    if dev.limit != base.limit || options(dev) != options(base) || launches.dev != launches.base {
        return None;
    }
    let sameness = match (&dev.program, &base.program) {
        (Program::Executable(dev), Program::Executable(base)) if is_same_file(dev, base) => {
            "the same executable with the same settings".to_owned()
        }
        (Program::Build(dev), Program::Build(base)) if is_same_recipe(dev, base) => {
            let same = "the same source with the same settings";
            if dev.snapshot == base.snapshot {
                same.to_owned()
            } else {
                let (dev, base) = sources.dev.as_ref().zip(sources.base.as_ref())?;
                let untracked = labels::listed(&dev.untracked);
                (dev.has_same_tracked_files(base))
                    .then(|| format!("{same}, apart from untracked files ({untracked})"))?
            }
        }
        _ => return None,
    };
    Some(format!(
        "{SAME_ENGINES} {sameness}. If you meant to test a change, check which they are: \
         dev is {} and base is {}",
        spec.origins.dev.label, spec.origins.base.label
    ))
}

fn options(contestant: &Contestant) -> BTreeMap<String, Option<&str>> {
    let options = contestant.options.iter();
    options
        .map(|option| (option.name.to_lowercase(), option.value.as_deref()))
        .collect()
}

fn is_same_recipe(a: &Build, b: &Build) -> bool {
    let networks = [a, b].map(|build| build.network.as_ref().map(Input::location));
    a.folder == b.folder && a.tool == b.tool && networks[0] == networks[1]
}

fn is_same_file(a: &Input, b: &Input) -> bool {
    match (a.location(), b.location()) {
        (Location::Local(a), Location::Local(b)) if a != b => {
            let sizes = [a, b].map(|path| path.metadata().map(|it| it.len()).ok());
            let digest = |path| Digest::of_file(path).ok();
            sizes[0] == sizes[1] && digest(a).is_some_and(|it| Some(it) == digest(b))
        }
        (a, b) => a == b,
    }
}

pub fn short_book(spec: &Spec, openings: u64) -> Option<String> {
    let pairs = spec.goal.max_pairs()?.get();
    (spec.setup.is_deterministic() && pairs > openings).then(|| {
        format!(
            "the test asks for {pairs} pairs, but the book has {openings} openings. Under a node \
             or depth limit an opening always gives the same games, so the test stops when the \
             book runs out; give a larger `book`"
        )
    })
}

/// If a test that need only not lose is followed by one that must gain, and the `typed` settings
/// of that one left its bounds to a preset.
pub fn gainers_bounds(first: &Goal, next: &Goal, typed: &Settings) -> Option<String> {
    let (first, next) = (first.sprt()?.bounds(), next.sprt()?.bounds());
    let wants_gain = |bounds: Bounds| bounds.elo0 + bounds.elo1 > 0.0;
    if wants_gain(first) || !wants_gain(next) || typed.goal.has_bounds() {
        return None;
    }
    let twin = format!(
        "{}-simplify",
        typed.values.preset.as_deref().unwrap_or("stc")
    )
    .to_lowercase();
    let remedy = if built_in_presets().any(|(name, _)| name == twin) {
        format!("use the preset `{twin}`, or the engine's own for that")
    } else {
        "set `sprt` for it too".to_owned()
    };
    Some(format!(
        "{AFTER_BOUNDS} {first} is followed by one with a gainer's bounds, {next}; if the \
         change need only not lose, {remedy}"
    ))
}

pub fn untracked_files(source: &Source<'_>, placement: Placement) -> Option<String> {
    (placement == Placement::Remote && !source.untracked.is_empty()).then(|| {
        format!(
            "these untracked files go to the server with dev's source: {}. Add any that should \
             not to .gitignore",
            labels::listed(&source.untracked)
        )
    })
}
