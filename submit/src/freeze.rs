//! The last step of every test, whichever way it comes in.

use elomill_arena::{Adjudication, Side};
use elomill_model::{FrozenSpec, add_new};

use super::assembly::checked;
use super::builder::TestBuilder;
use super::{Placement, SettingError, SubmitError, source::Repository};

impl TestBuilder<'_> {
    /// Names by its hash each file that can change a game of `spec` and is not yet so named, and
    /// checks the whole. A clone keeps the pins that it has.
    pub fn freeze(&self, spec: &mut FrozenSpec) -> Result<(), SubmitError> {
        let FrozenSpec { spec: test, frozen } = spec;
        let settings = frozen.settings();
        if self.inputs.placement == Placement::Local {
            self.pins
                .add(&test.setup, &frozen.launches, &mut frozen.pins)?;
        } else if settings.log.is_some() {
            let problem = "the machine that plays writes it, so it needs a test without `server`";
            return Err(SettingError::new("log", problem).into());
        }
        let limits = Adjudication {
            one_sided: false,
            ..settings.adjudication
        };
        if limits != Adjudication::default()
            && test.setup.tablebases.is_empty()
            && settings.worker_syzygy.is_none()
        {
            let problem = "the test limits adjudication by tables and has none; give `syzygy` or `worker-syzygy`";
            return Err(SettingError::new("syzygy", problem).into());
        }
        let is_named = |name: &str| {
            let mut options = Side::BOTH
                .iter()
                .flat_map(|&side| &test.setup.engines[side].options);
            options.any(|option| option.value.as_deref() == Some(name))
        };
        add_new(&mut frozen.option_files, self.inputs.option_files());
        frozen.option_files.retain(|file| is_named(file.name()));
        self.warn(frozen.warnings.clone());
        *spec = checked(spec.clone())?;
        Ok(())
    }

    /// Stores a warning if base has commits that dev lacks.
    pub fn check_base(&self, spec: &mut FrozenSpec) -> Result<(), SubmitError> {
        let (Some(dev), Some(base)) = (&spec.origins.dev.commit, &spec.origins.base.commit) else {
            return Ok(());
        };
        let has_both =
            |it: &&Repository| [dev, base].iter().all(|id| it.resolve("ref", id).is_ok());
        let mut repositories = self.repositories.opened();
        let Some(repository) = repositories.find(has_both) else {
            return Ok(());
        };
        let commits = match repository.commits_lacking(dev, base)? {
            0 => return Ok(()),
            1 => "1 commit".to_owned(),
            count => format!("{count} commits"),
        };
        spec.frozen.warnings.push(format!(
            "base has {commits} that dev lacks, so the result measures more than dev's own \
             change; rebase dev, or compare it with its merge base"
        ));
        Ok(())
    }
}
