//! One test from its complete settings and its sources.

use std::num::NonZeroU32;
use std::path::Path;

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenSpec, Origin, Requirements, Spec, Systems, add_new};
use elomill_proto::{
    Build, Contestant, Input, Invalid, Launch, OpeningOrder, Openings, Program, Setup,
    this_platform, v1,
};

use super::inputs::Inputs;
use super::library::Asset;
use super::recipe::Recipe;
use super::settings::{DEFAULT_LIMIT, parse};
use super::source::Source;
use super::{Placement, SettingError, Settings, SubmitError, labels, launch, option_files, pins};

/// Fills in a [`Spec`], and collects its requirements and warnings.
pub struct Assembly<'a> {
    settings: &'a Settings,
    sources: &'a Sides<Option<Source<'a>>>,
    inputs: &'a Inputs<'a>,
    requirements: Requirements,
    systems: Systems,
    pub warnings: Vec<String>,
}

impl<'a> Assembly<'a> {
    pub fn new(
        settings: &'a Settings,
        sources: &'a Sides<Option<Source<'a>>>,
        inputs: &'a Inputs<'a>,
    ) -> Self {
        Self {
            settings,
            sources,
            inputs,
            requirements: Requirements::default(),
            systems: Systems::default(),
            warnings: Vec::new(),
        }
    }

    /// The test, and the size of its book.
    pub fn finish(&mut self) -> Result<(FrozenSpec, u64), SubmitError> {
        let settings = self.settings;
        let goal = settings.goal.resolve(&mut self.warnings)?;
        let rules = settings.rules();
        let engines = Sides::try_from_fn(|side| self.contestant(side))?;
        let launches = Sides::try_from_fn(|side| self.launch(side, &engines[side].program))?;
        let book = self.inputs.book(settings, &mut self.warnings)?;
        if settings
            .values
            .book_start
            .is_some_and(|it| it.get() > book.openings)
        {
            let problem = format!("the book has only {} openings", book.openings);
            return Err(SettingError::new("book-start", problem).into());
        }
        if settings.book.is_none() && settings.values.book_order == Some(OpeningOrder::Sequential) {
            let problem =
                "neighbours in the built-in book are nearly alike; give a `book` of your own";
            return Err(SettingError::new("book-order", problem).into());
        }
        let tablebases = self.tablebases()?;
        let origins = Sides::from_fn(|side| self.origin(side));
        let spec = Spec {
            name: labels::clean(&self.name(&origins)),
            engine: labels::clean(self.engine_name(&origins)),
            setup: Setup {
                engines,
                book: book.digest,
                seed: settings.seed_or_random(),
                openings: Openings::Paired,
                rules,
                timeouts: settings.timeouts(),
                tablebases,
            },
            origins,
            book_name: book.name,
            goal,
            priority: settings.values.priority.unwrap_or_default(),
            weight: settings.values.weight.unwrap_or(NonZeroU32::MIN),
            reference_nps: settings.values.reference_nps.flatten(),
            requirements: self.requirements.clone(),
        };
        let mut spec = FrozenSpec::from(spec);
        spec.frozen.unscaled_clocks = settings.values.reference_nps == Some(None);
        spec.frozen.systems = self.systems.clone();
        spec.frozen.launches = launches;
        spec.frozen.notes = settings.values.notes.clone().unwrap_or_default();
        spec.frozen.repositories =
            Sides::from_fn(|side| self.sources[side].as_ref()?.web_address.clone());
        settings.send(&mut spec.frozen.extra_settings);
        Ok((checked(spec)?, book.openings))
    }

    /// The tables that the test brings along. Those that it borrows become a requirement.
    fn tablebases(&mut self) -> Result<Vec<Input>, SubmitError> {
        let values = &self.settings.values;
        if let Some(pieces) = values.worker_syzygy.max(values.engine_syzygy) {
            self.requirements
                .tools
                .push(format!("syzygy>={pieces}").parse()?);
        }
        match (values.syzygy.clone().flatten(), values.worker_syzygy) {
            (Some(folder), None) => self.inputs.tablebases(&folder),
            (Some(_), Some(_)) => {
                let problem = "`syzygy` names other tables for adjudication; keep one of the two";
                Err(SettingError::new("worker-syzygy", problem).into())
            }
            (None, _) => Ok(Vec::new()),
        }
    }

    fn launch(&mut self, side: Side, program: &Program) -> Result<Launch, SubmitError> {
        let source = self.sources[side].as_ref();
        let launch = launch::resolve(self.settings, side, source, self.inputs)?;
        let placement = self.inputs.placement;
        let is_moved = placement == Placement::Remote || !launch.files.is_empty();
        let executable = self.settings.programs[side].executable.as_ref();
        let beside = program.local_executable().and_then(Path::parent);
        let folder = launch.dir.as_deref().or(beside).filter(|_| !is_moved);
        self.warnings.extend(launch::unreachable_files(&launch, source, placement, folder).map(|word| {
            format!("{word} is a file here, but not where {side} works; if it needs it, give it as `{side}-extra-file`")
        }));
        if let Some(typed) = executable.filter(|_| is_moved) {
            let mut left = pins::inputs_of(&parse::absolute(&typed.path));
            let is_sent = |name: String| launch.files.iter().any(|it| it.input.name() == name);
            left.retain(|file| !is_sent(labels::file_name(file)));
            self.warnings.extend((!left.is_empty()).then(|| {
                format!(
                    "`{side}-cmd` is sent without {}; if it needs such a file, name that in an \
                     option or as `{side}-extra-file`",
                    labels::listed(&left)
                )
            }));
        }
        Ok(launch)
    }

    fn contestant(&mut self, side: Side) -> Result<Contestant, SubmitError> {
        let terms = self.settings.terms(side);
        let program = match &self.sources[side] {
            Some(source) => Program::Build(self.build(side, source)?),
            None => self.executable(side)?,
        };
        let mut engine = Contestant {
            program,
            limit: terms.limit.unwrap_or(DEFAULT_LIMIT),
            options: terms.options.0,
        };
        let (source, warnings) = (self.sources[side].as_ref(), &mut self.warnings);
        option_files::deliver(&mut engine, source, self.settings, self.inputs, warnings)?;
        Ok(engine)
    }

    fn executable(&mut self, side: Side) -> Result<Program, SubmitError> {
        let [network, others] = [side, side.other()].map(|it| self.settings.terms(it).network);
        let is_for_the_other = self.sources[side.other()].is_some() && network == others;
        if network.is_some() && !is_for_the_other {
            let problem = format!(
                "a network is built into an engine, and {side} is a ready executable; \
                 set its UCI option instead, as in `{side}-option EvalFile=PATH`"
            );
            return Err(SettingError::new(&format!("{side}-network"), problem).into());
        }
        let key = format!("{side}-cmd");
        let typed = self.settings.programs[side].executable.as_ref();
        let typed = typed.ok_or_else(|| SettingError::new(&key, "it is missing"))?;
        let input = self.inputs.executable(&key, typed, &mut self.warnings)?;
        if self.inputs.placement == Placement::Remote {
            self.requirements.platform = Some(this_platform());
        }
        Ok(Program::Executable(input))
    }

    fn build(&mut self, side: Side, source: &Source<'_>) -> Result<Build, SubmitError> {
        let (project, compiler) = (&source.project, self.settings.values.compiler.as_ref());
        let recipe = Recipe::detect(source, compiler)?;
        let names_compiler = compiler.is_some() || project.build.compiler.is_some();
        if names_compiler && !recipe.takes_compiler {
            let unused = "`compiler` has no effect, because only make and CMake are given it";
            self.warnings.push(unused.to_owned());
        }
        self.warnings.extend_from_slice(&source.warnings);
        self.warnings.extend(recipe.warnings);
        let downloads = !recipe.downloads.is_empty();
        if downloads && self.inputs.placement == Placement::Remote {
            self.warnings.push(format!(
                "the build downloads {}, so only workers with --allow-build-network take the test. \
                 Any can once that is in your working tree, as after `make net`",
                labels::listed(&recipe.downloads)
            ));
        }
        self.systems = self.systems.shared_with(&project.systems).ok_or_else(|| {
            let (dev, base) = (&self.systems, &project.systems);
            let problem = format!(
                "dev builds only on {dev} and base only on {base}, so no worker can build both"
            );
            SettingError::new("systems", problem)
        })?;
        add_new(&mut self.requirements.tools, recipe.needs);
        add_new(
            &mut self.requirements.cpu_features,
            project.cpu_features.clone(),
        );
        let network = match (self.settings.terms(side).network, &project.build.network) {
            (None, Some(path)) => Some(source.locate_asset(path)?),
            (None, None) if !recipe.ignores_network => default_network(source),
            (typed, _) => typed.filter(|it| !it.is_off()),
        };
        if network.is_some() && recipe.ignores_network {
            let problem = format!(
                "{side}'s build does not read EVALFILE, so it would play without the network; set its \
                 UCI option instead, as in `{side}-option EvalFile=./PATH`"
            );
            return Err(SettingError::new("network", problem).into());
        }
        let network = network.map(|it| self.inputs.network("network", &it));
        Ok(Build {
            network: network.transpose()?,
            snapshot: source.snapshot(&recipe.networks_beside, self.inputs.blobs)?,
            folder: recipe.folder,
            tool: recipe.tool,
            needs_network: project.build.needs_network.unwrap_or(downloads),
        })
    }

    fn origin(&self, side: Side) -> Origin {
        let wanted = &self.settings.programs[side];
        let mut origin = Origin::default();
        if let Some(source) = &self.sources[side] {
            origin.clone_from(&source.origin);
            if wanted.repo.is_some() {
                origin.label = labels::clean(&format!("{} {}", source.engine_name(), origin.label));
            }
            if let Some(network) = self.settings.terms(side).network {
                labels::add_change(&mut origin, &network.label());
            }
        } else if let Some(executable) = &wanted.executable {
            origin.label = labels::clean(&labels::file_name(&executable.path));
        }
        let is_benched = self.settings.terms(side).launch.skip_bench != Some(true);
        origin.bench = wanted.bench.unwrap_or(origin.bench).filter(|_| is_benched);
        origin
    }

    /// Dev's title, unless the difference lies elsewhere than in its source.
    fn name(&self, origins: &Sides<Origin>) -> String {
        let Sides { dev, base } = origins;
        match (
            &self.settings.values.name,
            &self.sources.dev,
            &self.sources.base,
        ) {
            (Some(name), ..) => name.clone(),
            (None, Some(source), Some(_))
                if self.settings.programs.base.patch.is_none()
                    && self.settings.programs.base.repo.is_none()
                    && dev.label == source.origin.label =>
            {
                source.title.clone()
            }
            _ => format!("{} vs {}", dev.label, base.label),
        }
    }

    fn engine_name<'s>(&'s self, origins: &'s Sides<Origin>) -> &'s str {
        let source = self.sources.dev.as_ref().or(self.sources.base.as_ref());
        source.map_or(&origins.dev.label, Source::engine_name)
    }
}

fn default_network(source: &Source<'_>) -> Option<Asset> {
    let name = source.repository.registered.as_ref()?.network.clone()?;
    let absence = format!("the engine's default network is {name}");
    Some(Asset::Named { name, absence })
}

/// Refuses what the coordinator would refuse, before anything is uploaded.
pub fn checked(spec: FrozenSpec) -> Result<FrozenSpec, Invalid> {
    v1::Spec::from(spec).try_into()
}
