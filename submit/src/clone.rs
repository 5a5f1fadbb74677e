//! A clone of a test: the same engines under other settings.

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenSpec, FrozenWork, Spec, add_new};
use elomill_proto::{BlobStore, Invalid, Program};

use super::builder::TestBuilder;
use super::inputs::Inputs;
use super::original::OriginalFiles;
use super::{
    FormSettings, Library, Placement, SettingError, Settings, Submission, SubmitError, labels,
    warnings,
};

impl FormSettings {
    /// Lays these settings, and any preset that they name, over those of `spec`, whose files are
    /// in `stored`. The seed is a new one, so that the clone's games are new evidence.
    pub fn revise(
        self,
        mut spec: FrozenSpec,
        stored: &BlobStore,
        blobs: &BlobStore,
        library: &dyn Library,
    ) -> Result<Submission, SubmitError> {
        if !spec.can_be_cloned() {
            let why = "a tune, a test of speed or a run of data generation cannot be cloned";
            return Err(Invalid::new("test", why).into());
        }
        let mut warnings = Vec::new();
        let mut inherited = spec.inherited_settings(&spec.frozen);
        // A preset's bounds are meant for its own rates and scale.
        if self.settings.names_preset() && !self.settings.goal.has_bounds() {
            inherited.retain(|(key, _)| !["alpha", "beta", "model"].contains(key));
        }
        let mut lower = Settings::of(inherited.iter().map(|(key, value)| (*key, value.as_str())))?;
        let files = OriginalFiles::new(&spec, stored)?;
        if self.settings.names_preset() {
            lower = files.preset(&self.settings, &mut warnings)?.over(lower);
        }
        let mut settings = self.settings.clone().over(lower);
        // A clone keeps its original's tablebases, speed and order of the book, which a preset could name too.
        let values = &mut settings.values;
        (values.worker_syzygy, values.engine_syzygy, values.scale_by) = (None, None, None);
        (values.book_order, values.book_start) = (None, None);
        if spec.frozen.settings().book_order.sequential && settings.book.is_none() {
            add_new(
                &mut spec.frozen.warnings,
                [warnings::SAME_OPENINGS.to_owned()],
            );
        }
        let placement = if spec.uses_local_files() {
            Placement::Local
        } else {
            Placement::Remote
        };
        let builder = TestBuilder::new(&settings, placement, blobs, Some(library));
        let inputs = &builder.inputs;
        for side in Side::BOTH {
            revise_side(&mut spec, side, &settings, inputs)?;
        }
        let goal = settings.goal.resolve(&mut warnings)?;
        warnings::forget_those_of_settings(&mut spec);
        let on_bounds = warnings::gainers_bounds(&spec.goal, &goal, &self.settings);
        spec.frozen.warnings.extend(on_bounds);
        spec.goal = goal;
        warnings.extend(warnings::same_engines(&mut spec, &Sides::default()));
        settings.send(&mut spec.frozen.extra_settings);
        spec.setup.rules = settings.rules();
        spec.setup.timeouts = settings.timeouts();
        spec.setup.seed = settings.seed_or_random();
        if settings.book.is_some() {
            let book = inputs.book(&settings, &mut warnings)?;
            (spec.setup.book, spec.book_name) = (book.digest, book.name);
        }
        spec.name = settings.name_or("");
        spec.frozen.notes = settings.values.notes.clone().unwrap_or_default();
        spec.priority = settings.values.priority.unwrap_or_default();
        spec.weight = settings.values.weight.unwrap_or(spec.weight);
        if let Some(speed) = settings.values.reference_nps {
            (spec.reference_nps, spec.frozen.unscaled_clocks) = (speed, speed.is_none());
        }
        builder.warn(warnings);
        builder.freeze(&mut spec)?;
        let warnings = builder.into_warnings();
        Ok((FrozenWork::Test(Box::new(spec)), warnings))
    }
}

fn revise_side(
    spec: &mut Spec,
    side: Side,
    settings: &Settings,
    inputs: &Inputs<'_>,
) -> Result<(), SubmitError> {
    let (terms, engine) = (settings.terms(side), &mut spec.setup.engines[side]);
    let mut inherited = terms.options.clone();
    inherited.0.clone_from(&engine.options);
    engine.options = terms.options.over(&inherited).0;
    engine.limit = terms.limit.unwrap_or(engine.limit);
    let Some(network) = terms.network else {
        return Ok(());
    };
    let key = format!("{side}-network");
    let Program::Build(build) = &mut engine.program else {
        let problem = "a network is built into an engine, and this side is a ready executable";
        return Err(SettingError::new(&key, problem).into());
    };
    build.network = (!network.is_off())
        .then(|| inputs.network(&key, &network))
        .transpose()?;
    labels::add_change(&mut spec.origins[side], &network.label());
    Ok(())
}
