//! Fetching the sources of an imported test, so that it can be cloned or run again.

use elomill_arena::{Side, Variant};
use elomill_model::{FrozenSpec, Goal, Imported};
use elomill_proto::{BlobStore, Location, Program};
use elomill_stats::{Model, Sprt};

use crate::builder::TestBuilder;
use crate::library::Asset;
use crate::settings::RepoAddress;
use crate::{
    FormSettings, GitUrl, Library, Placement, Registration, SettingError, Settings, SubmitError,
};

/// The name of the book of data generation that has none.
pub const NO_BOOK: &str = "NONE";

impl FormSettings {
    /// `spec` with real snapshots and a real book. These settings may stand in for a book or a
    /// network that was not imported. `engines` are dev's and base's.
    pub fn with_sources(
        &self,
        mut spec: FrozenSpec,
        engines: [Registration; 2],
        blobs: &BlobStore,
        library: &dyn Library,
    ) -> Result<FrozenSpec, SubmitError> {
        let settings = self.for_fetching(&spec, engines)?;
        let builder = TestBuilder::new(&settings, Placement::Remote, blobs, Some(library));
        let fetched = builder.draft(settings, None)?.spec;
        for side in Side::BOTH {
            let mut program = fetched.setup.engines[side].program.clone();
            if let (Program::Build(new), Program::Build(old)) =
                (&mut program, &spec.setup.engines[side].program)
            {
                let lost = old
                    .network
                    .as_ref()
                    .filter(|it| *it.location() == Location::Blob(Imported::no_file()));
                if let (Some(lost), None) = (lost, self.settings.terms(side).network) {
                    let problem = format!(
                        "the network {} was not imported; clone the test with another",
                        lost.name()
                    );
                    return Err(SettingError::new(&format!("{side}-network"), problem).into());
                }
                new.network.clone_from(&old.network);
            }
            spec.setup.engines[side].program = program;
            spec.origins[side]
                .subject
                .clone_from(&fetched.origins[side].subject);
        }
        spec.setup.book = fetched.setup.book;
        // An OpenBench test from before 2025 has no reference speed, so it takes its engine's.
        spec.reference_nps = spec.reference_nps.or(fetched.reference_nps);
        spec.requirements = fetched.spec.requirements;
        (spec.frozen.project, spec.frozen.systems) =
            (fetched.frozen.project, fetched.frozen.systems);
        self.replace_bayeselo(&mut spec)?;
        Ok(spec)
    }

    fn for_fetching(
        &self,
        spec: &FrozenSpec,
        engines: [Registration; 2],
    ) -> Result<Settings, SettingError> {
        let mut settings = Settings::of([("skip-bench", "true")])?;
        settings.values.repo = Some(RepoAddress::Registered(engines[0].clone()));
        for (side, engine) in Side::BOTH.into_iter().zip(engines) {
            let program = &mut settings.programs[side];
            let address = spec.frozen.repositories[side].as_deref();
            let fork = address.and_then(|it| it.parse::<GitUrl>().ok());
            // If the engine has moved to another host, its commits are looked for there.
            program.fork = fork.filter(|it| {
                !it.is_same_as(&engine.url) && engine.url.shares_host_with(it.as_str())
            });
            program.repo = Some(RepoAddress::Registered(engine));
            program.revision.clone_from(&spec.origins[side].commit);
            program.commit.clone_from(&spec.origins[side].commit);
            settings.terms_mut(Some(side)).network = Some(Asset::Named {
                name: "off".to_owned(),
                absence: String::new(),
            });
        }
        let own_book = (spec.book_name != NO_BOOK).then(|| Asset::Named {
            name: spec.book_name.clone(),
            absence: format!("the test was played from {}", spec.book_name),
        });
        settings.book = self.settings.book.clone().or(own_book);
        let (values, own) = (&mut settings.values, spec.frozen.settings());
        values.chess960 = Some(spec.setup.rules.variant == Variant::Chess960);
        (values.worker_syzygy, values.engine_syzygy) = (own.worker_syzygy, own.engine_syzygy);
        Ok(settings)
    }

    /// An imported SPRT has the logistic model only if it was trinomial. Like `OpenBench`, a new one
    /// takes the same numbers for normalized Elo.
    fn replace_bayeselo(&self, spec: &mut FrozenSpec) -> Result<(), SettingError> {
        if let Goal::Sprt { sprt, .. } = &mut spec.goal
            && sprt.model() == Model::Logistic
        {
            *sprt = Sprt::new(sprt.bounds(), sprt.alpha(), sprt.beta(), Model::Normalized)
                .map_err(|error| SettingError::new("sprt", error))?;
            if !(self.settings.goal.has_bounds() || self.settings.names_preset()) {
                let warning = "the original's bounds were in BayesElo, and here the same numbers are normalized Elo";
                spec.frozen.warnings.push(warning.to_owned());
            }
        }
        Ok(())
    }
}
