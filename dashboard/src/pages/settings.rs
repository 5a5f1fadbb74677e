//! A test's settings, as rows of text.

use askama::{Template, filters::HtmlSafe};
use elomill_arena::{EngineOption, Side, Sides, Variant};
use elomill_model::{Frozen, Spec, Test};
use elomill_proto::{BuildTool, Measurement, Program};

use super::summary::or_dash;
use crate::text::FormatCount;

const SHORT_COMMIT_CHARS: usize = 12;

/// Rows without a value are left out.
pub struct Settings {
    /// What each side has of its own.
    pub sides: Vec<(&'static str, Sides<Cell>)>,
    pub shared: Vec<(&'static str, String)>,
}

/// A text, which may be a link.
#[derive(PartialEq, Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(link) = link %}<a href="{{ link }}" rel="noreferrer">{{ text }}</a>{% else %}{{ text }}{% endif %}"#
)]
pub struct Cell {
    text: String,
    link: Option<String>,
}

impl HtmlSafe for Cell {}

/// The page of a side's commit. GitHub, GitLab, Gitea and Forgejo all have it at this path.
pub fn commit_link(spec: &Spec, frozen: &Frozen, side: Side) -> Option<String> {
    let repository = frozen.repositories[side]
        .as_ref()?
        .trim_end_matches('/')
        .trim_end_matches(".git");
    Some(format!(
        "{repository}/commit/{}",
        spec.origins[side].commit.as_ref()?
    ))
}

impl Settings {
    pub fn of(test: &Test) -> Self {
        let mut settings = Self::new(&test.spec, &test.frozen, test.progress.bench);
        if test.imported.is_some() {
            // Neither its builds nor its seed are known.
            settings.sides.retain(|(name, _)| *name != "Build");
            settings.replace("Book", &test.spec.book_name);
        }
        if let Some(sprt) = test.spec.goal.sprt() {
            settings.replace(
                "SPRT",
                &format!("{} {}", sprt.bounds(), test.unit_of_bounds()),
            );
        }
        let scale = test.time_scale_text();
        (settings.shared).extend(scale.map(|factor| ("Clocks scaled by", factor)));
        settings
    }

    /// Those of a test under review. Its seed is drawn at submission, so only a given one is shown.
    pub fn planned(spec: &Spec, frozen: &Frozen, has_seed: bool) -> Self {
        let mut settings = Self::new(spec, frozen, None);
        if !has_seed {
            settings.replace("Book", &spec.book_name);
        }
        settings
    }

    fn replace(&mut self, row: &str, text: &str) {
        if let Some((_, value)) = self.shared.iter_mut().find(|(name, _)| *name == row) {
            text.clone_into(value);
        }
    }

    fn new(spec: &Spec, frozen: &Frozen, bench: Option<Measurement>) -> Self {
        let Sides { dev, base } = Sides::from_fn(|side| {
            [
                vec![("Repository", frozen.repositories[side].clone())],
                side_rows(spec, bench, side),
                frozen.launches[side].shown().into(),
            ]
            .concat()
        });
        let sides = dev.into_iter().zip(base);
        let sides = sides.filter(|((_, dev), (_, base))| dev.is_some() || base.is_some());
        let sides = sides.map(|((name, dev), (_, base))| {
            let cell = |text, side| Cell {
                text: or_dash(text),
                link: commit_link(spec, frozen, side).filter(|_| name == "Commit"),
            };
            let (dev, base) = (cell(dev, Side::Dev), cell(base, Side::Base));
            (name, Sides { dev, base })
        });
        let shared = shared_rows(spec, frozen, bench).into_iter();
        Self {
            sides: sides.collect(),
            shared: shared
                .filter_map(|(name, value)| Some((name, value?)))
                .chain(frozen.extra_settings.shown())
                .collect(),
        }
    }
}

type Rows = Vec<(&'static str, Option<String>)>;

fn side_rows(spec: &Spec, bench: Option<Measurement>, side: Side) -> Rows {
    let (origin, engine) = (&spec.origins[side], &spec.setup.engines[side]);
    let measured = bench.and_then(|found| found.nodes[side]);
    let expected = origin
        .bench
        .map(|nodes| format!("{} expected", nodes.grouped()));
    let (commit, has_games) = (origin.commit.as_ref(), spec.goal.speed_seconds().is_none());
    let network = match &engine.program {
        Program::Build(build) => build.network.as_ref(),
        Program::Executable(_) => None,
    };
    vec![
        ("Source", Some(origin.label.clone())),
        (
            "Commit",
            commit.map(|id| format!("{id:.SHORT_COMMIT_CHARS$}")),
        ),
        ("Subject", origin.subject.clone()),
        ("Bench", measured.map(|nodes| nodes.of("node")).or(expected)),
        ("Build", Some(build(&engine.program))),
        ("Network", network.map(|file| file.name().to_owned())),
        ("Limit", has_games.then(|| engine.limit.to_string())),
        (
            "Options",
            list(engine.options.iter().map(option)).filter(|_| has_games),
        ),
    ]
}

fn shared_rows(spec: &Spec, frozen: &Frozen, bench: Option<Measurement>) -> Rows {
    let setup = &spec.setup;
    let (sprt, precision) = (spec.goal.sprt(), spec.goal.precision());
    let cap = spec
        .goal
        .max_pairs()
        .map(|pairs| (2 * pairs.get()).grouped());
    let cap_name = if spec.goal.fixed_pairs().is_none() {
        "Most games"
    } else {
        "Games"
    };
    let measured = bench.and_then(|found| found.nps);
    let speed = spec.reference_nps.or(measured);
    let needs = &spec.requirements;
    let tools = needs.tools.iter().map(ToString::to_string);
    let machine = needs.platform.iter().chain(&needs.cpu_features).cloned();
    let systems = Some(frozen.systems.to_string()).filter(|it| !it.is_empty());
    let rules = setup.rules;
    let margin = setup.timeouts.time_margin.as_millis();
    let of_any_test = [
        (
            "Priority",
            Some(format!("{}, weight {}", spec.priority, spec.weight)),
        ),
        (
            "Needs",
            list(systems.into_iter().chain(machine).chain(tools)),
        ),
    ];
    if let Some(seconds) = spec.goal.speed_seconds() {
        return [
            &[("Timed for", Some(format!("{seconds} s")))],
            &of_any_test[..],
        ]
        .concat();
    }
    let of_games = [
        (
            "SPRT",
            sprt.map(|sprt| format!("{} {}", sprt.bounds(), sprt.model().unit())),
        ),
        (
            "Error rates",
            sprt.map(|sprt| format!("α = {}, β = {}", sprt.alpha(), sprt.beta())),
        ),
        (
            "Precision",
            precision.map(|it| format!("± {} Elo", it.error())),
        ),
        (cap_name, cap),
        (
            "Book",
            Some(format!("{}, seed {}", spec.book_name, setup.seed)),
        ),
        (
            "Variant",
            (rules.variant == Variant::Chess960).then(|| "Chess960".to_owned()),
        ),
        ("Resign", Some(rule(frozen.resign(rules)))),
        ("Draw", Some(rule(rules.draw))),
        ("Most moves", rules.max_moves.map(|moves| moves.to_string())),
        (
            "Tablebases",
            (!setup.tablebases.is_empty()).then(|| setup.tablebases.len().of("file")),
        ),
        (
            "Time margin",
            setup.is_timed().then(|| format!("{margin} ms")),
        ),
        (
            "Reference speed",
            speed.map(|nps| format!("{} nodes/s", nps.get().grouped())),
        ),
    ];
    of_games.into_iter().chain(of_any_test).collect()
}

fn build(program: &Program) -> String {
    let Program::Build(build) = program else {
        return "ready executable".to_owned();
    };
    match &build.tool {
        BuildTool::Make { compiler: None } => "make".to_owned(),
        BuildTool::Make {
            compiler: Some(compiler),
        } => format!("make with {compiler}"),
        BuildTool::Cargo { .. } => "cargo".to_owned(),
        BuildTool::Custom { command, .. } => command.clone(),
    }
}

fn option(option: &EngineOption) -> String {
    match &option.value {
        Some(value) => format!("{}={value}", option.name),
        None => option.name.clone(),
    }
}

fn rule(rule: Option<impl ToString>) -> String {
    rule.map_or("off".to_owned(), |rule| rule.to_string())
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| format!("{list}, {item}"))
}
