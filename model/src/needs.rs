//! The capabilities without which a test would not be played as it was asked for.

use elomill_arena::Sides;
use elomill_proto::Capability;

use crate::{FrozenSpec, FrozenWork};

impl FrozenSpec {
    #[doc(hidden)]
    pub fn needs_of_workers(&self) -> impl Iterator<Item = Capability> {
        let has_pins = !self.frozen.pins.is_empty();
        let has_files = !self.frozen.option_files.is_empty();
        let has_launch = self.frozen.launches != Sides::default();
        let pins = has_pins.then_some(Capability::Pins).into_iter();
        let unnamed = (self.setup.has_unnamed_engine()).then_some(Capability::UnnamedEngines);
        let extra = self.frozen.extra_settings.0.keys().copied();
        pins.chain(has_files.then_some(Capability::OptionFiles))
            .chain(unnamed)
            .chain(has_launch.then_some(Capability::Launch))
            .chain(
                self.frozen
                    .auto_parameters
                    .as_ref()
                    .map(|_| Capability::Tuners),
            )
            .chain(self.goal.speed_seconds().map(|_| Capability::Speed))
            .chain(extra)
    }

    /// An older coordinator would drop the fields that it does not know, also those for workers.
    fn needs_of_coordinator(&self) -> impl Iterator<Item = Capability> {
        let unscaled = (self.frozen.unscaled_clocks).then_some(Capability::UnscaledClocks);
        let systems = (!self.frozen.systems.0.is_empty()).then_some(Capability::Systems);
        let notes = (!self.frozen.notes.is_empty()).then_some(Capability::Changes);
        let forms = (!self.frozen.parameter_forms.is_empty()).then_some(Capability::Tuners);
        self.needs_of_workers()
            .chain(forms)
            .chain(unscaled)
            .chain(systems)
            .chain(notes)
    }
}

impl FrozenWork {
    /// What the coordinator must understand for all of its tests.
    pub fn needs_of_coordinator(&self) -> Vec<Capability> {
        self.specs()
            .into_iter()
            .flat_map(FrozenSpec::needs_of_coordinator)
            .collect()
    }
}
