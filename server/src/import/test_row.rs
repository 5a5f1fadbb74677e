//! From a row of `OpenBench_test` to a test.

use std::fmt::Display;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::time::Duration;

use elomill_arena::{Resign, Side, Sides, Variant};
use elomill_model::{
    FrozenSpec, Goal, Imported, MAX_NOTES_CHARS, Origin, Spec, State, Tally, Test, Tune,
};
use elomill_proto::{
    Build, BuildTool, Capability, Contestant, Input, Location, Openings, Program, RelativePath,
    TestId, v1,
};
use elomill_stats::{Bounds, GainSchedule, Model, Parameter, ParameterKind, Pentanomial, Sprt};
use elomill_submit::{NO_BOOK, clean_label, is_chess960_book, read_options, resign_rule};
use serde::Deserialize;
use sqlx::sqlite::SqliteRow;

use super::installation::Fields;
use super::library::Networks;
use crate::store::ImportedTest;

/// What `OpenBench`'s workers forgive.
const TIME_MARGIN: Duration = Duration::from_millis(250);

/// The error is the reason why the test is left out.
pub(super) fn read(
    row: &SqliteRow,
    parameters: &[SqliteRow],
    networks: &Networks,
) -> Result<ImportedTest, String> {
    let (number, tally) = (row.field("id")?, tally(row)?);
    // An old test has no pairs, also if the flag was not set when OpenBench began to count them.
    let trinomial = !row.field::<bool>("use_penta")? || (tally.pairs() == 0 && tally.games() > 0);
    let (goal, values) = goal(row, parameters, trinomial)?;
    let mut spec = spec(row, goal, networks)?;
    if spec.goal.tune().is_some() {
        spec.frozen
            .extra_settings
            .0
            .extend(schedule(row, parameters)?);
    }
    let spec = FrozenSpec::try_from(v1::Spec::from(spec)).map_err(text)?;
    let author = clean_label(&row.field::<String>("author")?);
    let mut test = Test::new(TestId(number), author, spec, row.moment("creation")?);
    (test.progress.state, test.progress.reason) = state(row, &test.spec.goal, tally)?;
    test.progress.tally = tally;
    (test.ended_at, test.is_deleted) = (Some(row.moment("updated")?), row.field("deleted")?);
    test.imported = Some(Imported {
        number,
        llr: test.spec.goal.sprt().and(Some(row.field("currentllr")?)),
        trinomial,
        base_engine: clean_label(&row.field::<String>("base_engine")?),
        archive: None,
        archive_bytes: 0,
        deleted: test.is_deleted,
    });
    let key = format!("OpenBench {number} {}", test.created_at);
    Ok(ImportedTest {
        key,
        test,
        values,
        events: Vec::new(),
    })
}

fn text(error: impl Display) -> String {
    error.to_string()
}

fn tally(row: &SqliteRow) -> Result<Tally, String> {
    let count = |column| row.or_default::<u32>(column).map(u64::from);
    Ok(Tally {
        wins: count("wins")?,
        draws: count("draws")?,
        losses: count("losses")?,
        pentanomial: Pentanomial([
            count("LL")?,
            count("LD")?,
            count("DD")?,
            count("DW")?,
            count("WW")?,
        ]),
        time_losses: count("time_losses")?,
        crashes: count("crashes")?,
        ..Tally::default()
    })
}

/// `passed` and `failed` are a verdict only in an SPRT. In a match they say who has more wins.
fn state(row: &SqliteRow, goal: &Goal, tally: Tally) -> Result<(State, Option<String>), String> {
    let reason = match goal.fixed_pairs() {
        None if row.field("passed")? => return Ok((State::Passed, None)),
        None if row.field("failed")? => return Ok((State::Failed, None)),
        Some(pairs) if tally.games().div_ceil(2) >= pairs.get() => {
            return Ok((State::Finished, None));
        }
        _ if row.field("finished")? || row.field("deleted")? => "stopped in OpenBench",
        _ if row.field("approved")? => "still running in OpenBench when it was imported",
        _ => "waiting for approval in OpenBench when it was imported",
    };
    Ok((State::Stopped, Some(reason.to_owned())))
}

/// Its goal, and where a tune's parameters stand.
fn goal(
    row: &SqliteRow,
    parameters: &[SqliteRow],
    trinomial: bool,
) -> Result<(Goal, Vec<f64>), String> {
    let pairs = || {
        NonZeroU64::new(row.field::<u64>("max_games")?.div_ceil(2))
            .ok_or("it is for no games".to_owned())
    };
    let goal = match row.field::<String>("test_mode")?.as_str() {
        "SPRT" => {
            let bounds = Bounds {
                elo0: row.field("elolower")?,
                elo1: row.field("eloupper")?,
            };
            // No model is BayesElo. The mark of the import says that the bounds are.
            let model = if trinomial {
                Model::Logistic
            } else {
                Model::Normalized
            };
            let sprt =
                Sprt::new(bounds, row.field("alpha")?, row.field("beta")?, model).map_err(text)?;
            Goal::Sprt {
                sprt,
                max_pairs: None,
            }
        }
        "GAMES" => Goal::Games { pairs: pairs()? },
        "DATAGEN" => Goal::Datagen { pairs: pairs()? },
        "SPSA" => return tune(row, parameters),
        mode => return Err(format!("its mode, {mode:?}, is not known")),
    };
    Ok((goal, Vec::new()))
}

/// A tune as the column `spsa` had it.
#[derive(Deserialize)]
struct Spsa {
    iterations: u64,
    pairs_per: u64,
    parameters: std::collections::BTreeMap<String, SpsaParameter>,
}

#[derive(Deserialize)]
struct SpsaParameter {
    #[serde(default)]
    index: u32,
    float: bool,
    start: f64,
    value: f64,
    min: f64,
    max: f64,
    c_end: f64,
    r_end: f64,
}

fn tune(row: &SqliteRow, rows: &[SqliteRow]) -> Result<(Goal, Vec<f64>), String> {
    let of_row = |it: &SqliteRow| {
        let parameter = SpsaParameter {
            index: it.field("index")?,
            float: it.field("is_float")?,
            start: it.field("start")?,
            value: it.field("value")?,
            min: it.field("min_value")?,
            max: it.field("max_value")?,
            c_end: it.field("c_end")?,
            r_end: it.field("r_end")?,
        };
        Ok::<_, String>((it.field("name")?, parameter))
    };
    let spsa = match rows.first() {
        Some(first) => Spsa {
            iterations: first.field("iterations")?,
            pairs_per: first.field("pairs_per")?,
            parameters: rows.iter().map(of_row).collect::<Result<_, _>>()?,
        },
        None => serde_json::from_str(&row.or_default::<String>("spsa")?)
            .map_err(|error| format!("its parameters cannot be read: {error}"))?,
    };
    let mut all = Vec::from_iter(spsa.parameters);
    all.sort_by_key(|(_, it)| it.index);
    let parameters = (1..).zip(&all).map(|(line, (name, it))| Parameter {
        name: name.trim().to_owned(),
        kind: if it.float {
            ParameterKind::Float
        } else {
            ParameterKind::Int
        },
        start: it.start,
        // `OpenBench` takes fractions for the limits of a whole number.
        min: if it.float { it.min } else { it.min.floor() },
        max: if it.float { it.max } else { it.max.ceil() },
        c_end: it.c_end,
        r_end: it.r_end,
        line,
    });
    // Here an iteration is one pair.
    let iterations = NonZeroU64::new(spsa.iterations.saturating_mul(spsa.pairs_per))
        .ok_or("it is for no games")?;
    let tune = Tune {
        iterations,
        parameters: parameters.collect(),
    };
    Ok((
        Goal::Tune(tune),
        all.iter().map(|(_, it)| it.value).collect(),
    ))
}

/// A tune's α, γ and A, where they are not the usual ones. They need no conversion, since A is a
/// share of the length, and the schedule depends only on how much of that has been played.
fn schedule(row: &SqliteRow, rows: &[SqliteRow]) -> Result<Vec<(Capability, String)>, String> {
    let usual = GainSchedule::default();
    let json: serde_json::Value =
        serde_json::from_str(&row.or_default::<String>("spsa")?).unwrap_or_default();
    let mut settings = Vec::new();
    for (key, name, usual) in [
        (Capability::SpsaAlpha, "Alpha", usual.alpha),
        (Capability::SpsaGamma, "Gamma", usual.gamma),
        (Capability::SpsaARatio, "A_ratio", usual.a_ratio),
    ] {
        let value = match rows.first() {
            Some(first) => Some(first.field(&name.to_lowercase())?),
            None => json[name].as_f64(),
        };
        let value = value.filter(|it| (0.0..=1.0).contains(it) && it.total_cmp(&usual).is_ne());
        settings.extend(value.map(|it| (key, it.to_string())));
    }
    Ok(settings)
}

fn spec(row: &SqliteRow, goal: Goal, networks: &Networks) -> Result<FrozenSpec, String> {
    let of_sides =
        |column: &str| Sides::try_from_fn(|side| row.field::<String>(&format!("{side}_{column}")));
    let (engines, branches, network_names) =
        (of_sides("engine")?, of_sides("name")?, of_sides("netname")?);
    let mut spec = FrozenSpec::from(Spec::placeholder("").map_err(text)?);
    for side in Side::BOTH {
        let mut label = branches[side].clone();
        if engines.dev != engines.base {
            label = format!("{} {label}", engines[side]);
        } else if network_names.dev != network_names.base && !network_names[side].is_empty() {
            label = format!("{label} + {}", network_names[side]);
        }
        spec.origins[side] = Origin {
            label: clean_label(&label),
            commit: Some(row.field(&format!("{side}_sha"))?),
            subject: None,
            bench: row
                .field(&format!("{side}_bench"))
                .ok()
                .filter(|&nodes| nodes > 0),
        };
        spec.setup.engines[side] = contestant(row, side, &network_names[side], networks)?;
        spec.setup.engines[side].options = setting(
            row,
            &format!("{side}_options"),
            read_options,
            &mut spec.frozen.warnings,
        )?;
    }
    let Sides { dev, base } = &spec.origins;
    spec.name = if engines.dev == engines.base {
        dev.label.clone()
    } else {
        clean_label(&format!("{} vs {}", dev.label, base.label))
    };
    spec.engine = clean_label(&engines.dev);
    let repositories = of_sides("repo")?;
    spec.frozen.repositories = Sides::from_fn(|side| {
        Some(repositories[side].trim().to_owned()).filter(|it| it.starts_with("http"))
    });
    let notes: String = row.or_default("info")?;
    spec.frozen.notes = notes
        .chars()
        .filter(|&c| c == '\n' || !c.is_control())
        .take(MAX_NOTES_CHARS)
        .collect();
    spec.priority = row.field("priority")?;
    spec.reference_nps = NonZeroU64::new(row.or_default("scale_nps")?);
    if goal.generates_data() {
        let from_book = !row
            .field::<String>("book_name")?
            .eq_ignore_ascii_case(NO_BOOK);
        spec.setup.openings = Openings::Genfens {
            from_book,
            arguments: row
                .or_default::<String>("genfens_args")?
                .replace(char::is_control, " "),
        };
    }
    spec.goal = goal;
    set_rules(row, &mut spec).map(|()| spec)
}

/// A setting that cannot be read costs the test only that setting. The warning passes to clones,
/// which would otherwise play without it in silence.
fn setting<T: Default>(
    row: &SqliteRow,
    column: &str,
    read: impl Fn(&str) -> Result<T, String>,
    warnings: &mut Vec<String>,
) -> Result<T, String> {
    let value: String = row.or_default(column)?;
    Ok(read(&value).unwrap_or_else(|why| {
        warnings.push(clean_label(&format!(
            "OpenBench's {column} was not imported: {value:?}: {why}"
        )));
        T::default()
    }))
}

fn contestant(
    row: &SqliteRow,
    side: Side,
    network_name: &str,
    networks: &Networks,
) -> Result<Contestant, String> {
    let field = |column: &str| row.field::<String>(&format!("{side}_{column}"));
    let hash = field("network")?.to_uppercase();
    let digest = networks
        .get(&hash)
        .map_or_else(Imported::no_file, |file| file.sha256);
    let input = |name: &str| Input::new(name.to_owned(), Location::Blob(digest));
    let network = (!hash.is_empty()).then(|| input(network_name).or_else(|_| input(&hash)));
    Ok(Contestant {
        program: Program::Build(Build {
            snapshot: Imported::no_file(),
            folder: RelativePath::default(),
            tool: BuildTool::Make { compiler: None },
            network: network.transpose().map_err(text)?,
            needs_network: false,
        }),
        limit: field("time_control")?.parse().map_err(text)?,
        options: Vec::new(),
    })
}

fn set_rules(row: &SqliteRow, spec: &mut FrozenSpec) -> Result<(), String> {
    fn rule<T: FromStr<Err: Display>>(rule: &str) -> Result<Option<T>, String> {
        (!rule.starts_with("None"))
            .then(|| rule.parse().map_err(text))
            .transpose()
    }
    let field = |column| row.or_default::<String>(column);
    let warnings = &mut spec.frozen.warnings;
    let resign: Option<Resign> =
        setting(row, "win_adj", |text| rule(&resign_rule(text)), warnings)?;
    spec.setup.rules.draw = setting(row, "draw_adj", rule, &mut spec.frozen.warnings)?;
    spec.book_name = clean_label(&field("book_name")?);
    spec.setup.rules.variant = if is_chess960_book(&spec.book_name) {
        Variant::Chess960
    } else {
        Variant::Standard
    };
    spec.setup.rules.resign = resign.map(|it| it.rule);

    spec.setup.timeouts.time_margin = TIME_MARGIN;
    let pieces = |column| field(column).map(|it| it.strip_suffix("-MAN").map(str::to_owned));
    let extra = [
        (
            Capability::OneSidedResign,
            resign.filter(|it| it.one_sided).map(|_| true.to_string()),
        ),
        (Capability::WorkerSyzygy, pieces("syzygy_adj")?),
        (Capability::EngineSyzygy, pieces("syzygy_wdl")?),
        (
            Capability::ScaleBy,
            Some(field("scale_method")?.to_lowercase())
                .filter(|it| !["", "base"].contains(&it.as_str())),
        ),
    ];
    spec.frozen.extra_settings.0.extend(
        extra
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?))),
    );
    Ok(())
}
