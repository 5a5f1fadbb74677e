//! The command line.

use std::{fs, mem};

use anyhow::{Context, Result, bail, ensure};
use elomill_arena::{Topology, closest, decode_text};

use crate::keys::UNKNOWN;
use crate::settings::{Draw, Entrant, Order, Output, Settings};
use crate::values::{choice, each_pair, parse as value, processors};

pub const HELP: &str = include_str!("help.txt");

pub enum Request {
    Help,
    Version,
    Play(Box<Settings>),
}

pub fn parse(args: &[String]) -> Result<Request> {
    if args.is_empty() {
        return Ok(Request::Help);
    }
    // A word such as -1 is a value.
    let is_flag = |word: &str| {
        (word.strip_prefix('-')).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let (mut settings, mut each) = (Box::<Settings>::default(), Vec::new());
    for group in args.chunk_by(|_, next| !is_flag(next)) {
        let (flag, words) = (group[0].as_str(), &group[1..]);
        match flag {
            "-help" | "--help" | "-h" => return Ok(Request::Help),
            "-version" | "--version" | "-v" | "--v" => return Ok(Request::Version),
            "-each" => each.extend_from_slice(words),
            _ => apply(&mut settings, flag, words).with_context(|| flag.to_owned())?,
        }
    }
    // It overrides what an engine has of its own, wherever it stands.
    for engine in &mut settings.engines {
        each_pair(&each, |key, text| engine.set(key, text)).context("-each")?;
    }
    Ok(Request::Play(settings))
}

fn apply(settings: &mut Settings, flag: &str, words: &[String]) -> Result<()> {
    let one = || match words {
        [word] => Ok(word.as_str()),
        _ => bail!("takes one value, and has {}", words.len()),
    };
    let on = || match words {
        [] => Ok(true),
        [word, ..] => bail!("takes no value, and has {word:?}"),
    };
    let pairs = |set: &mut dyn FnMut(&str, &str) -> Result<()>| {
        ensure!(!words.is_empty(), "takes values of the form key=value");
        each_pair(words, set)
    };
    let only = |name: &str, field: &mut bool| {
        pairs(&mut |key, text| {
            ensure!(key == name, UNKNOWN);
            value(text).map(|value| *field = value)
        })
    };
    let dated = |extension| {
        format!(
            "fastchess_{}.{extension}",
            jiff::Zoned::now().strftime("%Y%m%d_%H%M%S")
        )
    };
    let tables = &mut settings.tb_adjudication;
    match flag {
        "-engine" => {
            let mut engine = Entrant::default();
            pairs(&mut |key, text| engine.set(key, text))?;
            settings.engines.push(engine);
        }
        "-openings" => pairs(&mut |key, text| settings.opening.set(key, text))?,
        "-sprt" => pairs(&mut |key, text| settings.sprt.set(key, text))?,
        "-draw" => pairs(&mut |key, text| settings.draw.set(key, text))?,
        "-resign" => pairs(&mut |key, text| settings.resign.set(key, text))?,
        "-log" => pairs(&mut |key, text| settings.log.set(key, text))?,
        "-pgnout" => {
            settings.pgn.file = dated("pgn");
            each_pair(words, |key, text| settings.pgn.set(key, text))?;
        }
        "-epdout" => {
            settings.epd.file = dated("epd");
            each_pair(words, |key, text| settings.epd.set(key, text))?;
        }
        "-output" => pairs(&mut |key, text| {
            ensure!(key == "format", UNKNOWN);
            choice(text).map(|format| settings.output = format)
        })?,
        "-report" => only("penta", &mut settings.report_penta)?,
        "-crc32" => only("pgn", &mut settings.pgn.crc)?,
        "-config" => config(settings, words)?,
        "-quick" => quick(settings, words)?,
        "-maxmoves" => {
            (settings.maxmoves.enabled, settings.maxmoves.move_count) = (true, value(one()?)?);
        }
        "-tb" => (tables.enabled, tables.syzygy_dirs) = (true, one()?.into()),
        "-tbpieces" => tables.max_pieces = value(one()?)?,
        "-tbignore50" => tables.ignore_50_move_rule = on()?,
        "-tbadjudicate" => tables.result_type = choice(one()?)?,
        "-event" => settings.pgn.event_name = words.concat(),
        "-site" => settings.pgn.site = words.concat(),
        "-repeat" if words.is_empty() => settings.games = 2,
        "-games" | "-repeat" => settings.games = value(one()?)?,
        "-rounds" => settings.rounds = value(one()?)?,
        "-concurrency" => settings.concurrency = value(one()?)?,
        "-variant" => settings.variant = choice(one()?)?,
        "-tournament" => settings.pairings = choice(one()?)?,
        "-seeds" => settings.gauntlet_seeds = value(one()?)?,
        "-srand" => settings.seed = value(one()?)?,
        "-wait" => settings.wait = value(one()?)?,
        "-ratinginterval" => settings.ratinginterval = value(one()?)?,
        "-scoreinterval" => settings.scoreinterval = value(one()?)?,
        "-autosaveinterval" => settings.autosaveinterval = value(one()?)?,
        "-startup-ms" => settings.startup_ms = value(one()?)?,
        "-ucinewgame-ms" => settings.ucinewgame_ms = value(one()?)?,
        "-ping-ms" => settings.ping_ms = value(one()?)?,
        "-force-concurrency" => settings.force_concurrency = on()?,
        "-noswap" => settings.noswap = on()?,
        "-reverse" => settings.reverse = on()?,
        "-recover" => settings.recover = on()?,
        "-check-mate-pvs" => settings.check_mate_pvs = on()?,
        "-show-latency" => settings.show_latency = on()?,
        "-testEnv" => settings.test_env = on()?,
        "-strict" => settings.strict = on()?,
        "-use-affinity" if words.is_empty() => settings.affinity = true,
        "-use-affinity" => {
            (settings.affinity, settings.affinity_cpus) = (true, processors(one()?)?);
        }
        "--compliance" => bail!("is not supported; `elomill doctor ENGINE` checks an engine's UCI"),
        "-debug" => bail!("is not supported; use -log file=NAME engine=true"),
        _ => match closest(
            flag,
            HELP.split_whitespace().filter(|word| word.starts_with('-')),
        ) {
            Some(guess) => bail!("there is no such flag; did you mean {guess}?"),
            None => bail!("there is no such flag; -help lists the flags"),
        },
    }
    Ok(())
}

/// A saved file replaces all that the flags before it have set.
fn config(settings: &mut Settings, words: &[String]) -> Result<()> {
    let (mut replaced, mut keeps_stats) = (None, true);
    each_pair(words, |key, text| {
        match key {
            "file" => {
                let bytes = fs::read(text).with_context(|| format!("cannot read {text}"))?;
                let saved = serde_json::from_str(&decode_text(bytes))
                    .with_context(|| format!("{text} is not a saved tournament"))?;
                replaced = Some(mem::replace(settings, saved));
            }
            "discard" => {
                if let (true, Some(replaced)) = (value(text)?, replaced.take()) {
                    *settings = replaced;
                }
            }
            "outname" => settings.config_name = text.into(),
            "stats" => keeps_stats = value(text)?,
            _ => bail!(UNKNOWN),
        }
        Ok(())
    })?;
    if !keeps_stats {
        settings.stats.clear();
    }
    Ok(())
}

fn quick(settings: &mut Settings, words: &[String]) -> Result<()> {
    let mut engines = Vec::new();
    each_pair(words, |key, text| match key {
        "cmd" => {
            let mut engine = Entrant::default();
            (engine.cmd, engine.name) = (text.into(), text.into());
            engine.set("tc", "10+0.1").map(|()| engines.push(engine))
        }
        "book" => settings.opening.set("file", text),
        _ => bail!(UNKNOWN),
    })?;
    let ([first, second], false) = (&mut engines[..], settings.opening.file.is_empty()) else {
        bail!("takes cmd=ENGINE twice, and book=FILE");
    };
    if first.name == second.name {
        first.name.push('1');
        second.name.push('2');
    }
    settings.engines.append(&mut engines);
    settings.opening.order = Order::Random;
    (settings.games, settings.rounds) = (2, 25_000);
    settings.concurrency = (Topology::detect().threads().cast_signed() - 2).max(1);
    (settings.recover, settings.output) = (true, Output::Cutechess);
    settings.draw = Draw {
        enabled: true,
        move_number: 30,
        move_count: 8,
        score: 8,
    };
    Ok(())
}
