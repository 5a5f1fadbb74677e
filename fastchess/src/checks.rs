//! Checks settings as a whole, and fills in what follows from them.

use std::{collections::HashMap, mem, path::Path};

use anyhow::{Context, Result, ensure};
use elomill_arena::Topology;

use crate::console::Console;
use crate::settings::{Entrant, Output, Settings, Variant};

/// The length of an SPRT with `-rounds 0`.
const SPRT_ROUNDS: u32 = 500_000;

pub fn settle(settings: &mut Settings, console: &Console) -> Result<()> {
    if settings.sprt.enabled && settings.rounds == 0 {
        settings.rounds = SPRT_ROUNDS;
    }
    // Scripts that were written for cutechess give the length of a match as `-games`.
    if settings.games > 2 {
        mem::swap(&mut settings.games, &mut settings.rounds);
    }
    ensure!(
        matches!(settings.games, 1 | 2),
        "-games must be 1 or 2; the length of a match is -rounds"
    );
    ensure!(settings.rounds > 0, "-rounds must be at least 1");
    ensure!(settings.gauntlet_seeds > 0, "-seeds must be at least 1");
    ensure!(
        !settings.log.compress,
        "-log: compress=true is not supported"
    );
    ensure!(
        settings.engines.len() >= 2,
        "a tournament needs -engine at least twice"
    );

    let processors = Topology::detect().threads().cast_signed();
    if settings.concurrency <= 0 {
        settings.concurrency = (processors + settings.concurrency).max(1);
    }
    ensure!(
        settings.concurrency <= processors || settings.force_concurrency,
        "-concurrency is above the {processors} processors; -force-concurrency allows that"
    );

    let mut seen = HashMap::new();
    for (number, engine) in (1..).zip(&mut settings.engines) {
        settle_engine(engine).with_context(|| format!("engine {number}"))?;
        engine.variant = settings.variant;
        let count = seen.entry(engine.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            engine.name = format!("{}_{count}", engine.name);
        }
    }

    settings.report_penta &= settings.games == 2 && settings.output == Output::Fastchess;
    if settings.sprt.model == "bayesian" && mem::take(&mut settings.report_penta) {
        console.say("Warning; The bayesian model counts games, so pairs are not reported.");
    }
    if settings.opening.file.is_empty() {
        ensure!(
            settings.variant == Variant::Standard,
            "-variant fischerandom needs -openings"
        );
        console.say("Warning: Without -openings, every game starts from the initial position.");
    }
    if settings.engines.len() > 2 && !mem::take(&mut settings.stats).is_empty() {
        console
            .say("Warning: A tournament of more than 2 engines starts again from its first game.");
    }
    Ok(())
}

fn settle_engine(engine: &mut Entrant) -> Result<()> {
    let limit = &engine.limit;
    ensure!(!engine.cmd.is_empty(), "needs cmd");
    ensure!(
        limit.tc.is_timed() || limit.nodes > 0 || limit.plies > 0,
        "needs a limit: tc, st, nodes or depth"
    );
    ensure!(
        !limit.tc.has_clock() || limit.tc.fixed_time == 0,
        "cannot have both tc and st"
    );
    if engine.name.is_empty() {
        let stem = Path::new(&engine.cmd).file_stem().context("needs a name")?;
        engine.name = stem.to_string_lossy().into_owned();
    }
    Ok(())
}
