//! A test in words.

use std::collections::HashSet;

use elomill_arena::{Rules, Side};
use elomill_model::{Details, Fault, Figures, Frozen, State, Test, TuneFindings};
use elomill_proto::{BuildTool, Program};
use elomill_stats::{Pentanomial, UnbiasedElo};

use super::{note, table};

/// Tells why a test has ended in an error, if it has.
pub fn note_error(test: &Test) {
    let latest_fault = test
        .details
        .as_ref()
        .and_then(|details| details.faults.first());
    if test.progress.state == State::Error {
        if let Some(fault) = latest_fault {
            note(fault_text(fault));
        }
        note(format!(
            "error: {}",
            test.progress.reason.as_deref().unwrap_or_default()
        ));
    }
}

/// The verdict and the result block.
pub fn result(test: &Test) -> String {
    match test.progress.state {
        State::Error => format!("{} ended in an error, with no result.", test.title()),
        _ => format!("{}\n\n{}", verdict(test), test.result_block()),
    }
}

/// All that is known of a test below its heading, ending in its result.
pub fn details(test: &Test) -> String {
    let mut sections = vec![settings(test)];
    sections.extend(test.details.iter().flat_map(history));
    sections.extend(test.spec.goal.tune().map(|_| parameters(test)));
    sections.push(match test.progress.state {
        State::Error => verdict(test),
        _ => result(test),
    });
    sections.join("\n\n")
}

fn verdict(test: &Test) -> String {
    let (id, reason) = (test.id, test.progress.reason.as_deref().unwrap_or_default());
    let news = match (test.progress.state, &test.activity.waiting) {
        (State::Passed, _) => "passed: H1 is accepted.".to_owned(),
        (State::Failed, _) if test.progress.speedup().is_some() => "failed.".to_owned(),
        (State::Failed, _) => "failed: H0 is accepted.".to_owned(),
        (State::Finished, _) => "finished.".to_owned(),
        (State::Inconclusive, _) => format!("is inconclusive: {reason}."),
        (State::Stopped, _) if test.imported.is_some() => format!("was {reason}."),
        (State::Stopped, _) => format!("was {reason}; `elomill resume {id}` goes on with it."),
        (State::Error, _) => format!("ended in an error: {reason}"),
        (state, Some(why)) => format!("is {state}, but no game is being played: {why}."),
        (state, None) => format!("is {state} on {} cores.", test.activity.cores),
    };
    let more = match &test.spec.goal {
        _ if let Some(speedup) = test.progress.speedup() => format!("\n{}.", speedup.meaning()),
        goal if goal.generates_data() && test.imported.is_none() => {
            let count = test
                .progress
                .caveats
                .positions
                .map_or(String::new(), |it| format!("{it} "));
            format!("\n`elomill export {id}` writes its {count}positions.")
        }
        goal if goal.compares() && test.progress.state != State::Error => {
            remarks_on_elo(test.progress.tally.pentanomial, test.unbiased_elo())
        }
        _ => (test
            .details
            .as_ref()
            .and_then(|it| it.findings.what_mattered()))
        .map_or(String::new(), |it| format!("\n{it}")),
    };
    let scale = test.time_scale_text();
    let scale = scale.map(|factor| format!("\nThe clocks were scaled by {factor}."));
    let scale = scale.unwrap_or_default();
    format!("{} {news}{more}{scale}", test.title())
}

/// What the result block does not say of its Elo. A line break leads each sentence.
pub fn remarks_on_elo(pairs: Pentanomial, unbiased: Option<UnbiasedElo>) -> String {
    let is_one_sided = pairs.pairs() > 0 && Figures::of(pairs, None).estimate.elo.is_none();
    let why_none = "\nOne side won every game, so the Elo has no finite estimate.";
    let unbiased = unbiased.map(|elo| {
        format!(
            "\nMedian-unbiased Elo, which allows for stopping at a bound: {}.",
            Figures::unbiased_text(elo)
        )
    });
    let why_none = is_one_sided.then(|| why_none.to_owned());
    why_none.into_iter().chain(unbiased).collect()
}

fn parameters(test: &Test) -> String {
    let findings = test.details.as_ref().map(|it| &it.findings);
    let rows = test.tuned_values().into_iter().map(|(tunable, value)| {
        let parameter = &tunable.parameter;
        let [start, min, max] =
            [parameter.start, parameter.min, parameter.max].map(|it| tunable.text(it));
        let now = match tunable.choices() {
            _ if parameter.is_frozen() => "frozen".to_owned(),
            [] => format!("{value:.3}"),
            _ => tunable.text(value),
        };
        [parameter.name.clone(), start, now, min, max]
    });
    let mut tables = vec![table(["PARAMETER", "START", "NOW", "MIN", "MAX"], rows)];
    if let Some(TuneFindings {
        influences,
        generations,
    }) = findings
    {
        let rows = influences.iter().map(|it| {
            let [step, cost, gain] =
                [it.step, it.step_elo, it.gain_elo].map(|it| format!("{it:.2}"));
            let mattered = if it.mattered { "yes" } else { "" };
            [it.name.clone(), step, cost, gain, mattered.to_owned()]
        });
        let headings = ["PARAMETER", "STEP", "ELO A STEP", "GAIN", "MATTERED"];
        tables.extend((!influences.is_empty()).then(|| table(headings, rows)));
        let rows = generations.iter().enumerate().map(|(place, it)| {
            let (games, score) = (2 * it.pairs, format!("{:.1}%", 100.0 * it.score));
            [
                (place + 1).to_string(),
                games.to_string(),
                score,
                it.winner.join(", "),
            ]
        });
        let headings = ["GENERATION", "GAMES", "SCORE", "WINNER, IN THE ORDER ABOVE"];
        tables.extend((!generations.is_empty()).then(|| table(headings, rows)));
    }
    tables.join("\n\n")
}

fn settings(test: &Test) -> String {
    let mut lines = Vec::new();
    lines.extend(test.series.map(|id| format!("  part of series {id}")));
    lines.extend(
        test.imported
            .iter()
            .map(|it| format!("  imported from OpenBench, where it was test {}", it.number)),
    );
    for side in Side::BOTH {
        let origin = &test.spec.origins[side];
        let commit = origin
            .commit
            .iter()
            .map(|commit| format!("commit {commit:.12}"));
        let bench = test
            .progress
            .bench
            .and_then(|found| found.nodes[side])
            .map(|nodes| format!("bench {nodes}"));
        let options =
            test.spec.setup.engines[side]
                .options
                .iter()
                .map(|option| match &option.value {
                    Some(value) => format!("{}={value}", option.name),
                    None => option.name.clone(),
                });
        let facts: Vec<_> = [origin.label.clone()]
            .into_iter()
            .chain(commit)
            .chain(bench)
            .chain(options)
            .collect();
        lines.push(format!("  {side}: {}", facts.join(", ")));
        let shown = test.frozen.launches[side].shown().into_iter();
        lines.extend(shown.filter_map(|(name, value)| {
            Some(format!("  {side}'s {}: {}", name.to_lowercase(), value?))
        }));
        if let Program::Build(build) = &test.spec.setup.engines[side].program
            && let BuildTool::Custom { command, .. } = &build.tool
        {
            lines.push(format!("  {side} is built by: {command}"));
        }
    }
    if test.spec.goal.speed_seconds().is_some() {
        return lines.join("\n");
    }
    lines.push(match test.imported {
        Some(_) => format!("  book: {}", test.spec.book_name),
        None => format!(
            "  book: {}, seed {}",
            test.spec.book_name, test.spec.setup.seed
        ),
    });
    lines.extend(adjudication(test.spec.setup.rules, &test.frozen));
    if !test.spec.setup.tablebases.is_empty() {
        lines.push(format!(
            "  syzygy: {} files",
            test.spec.setup.tablebases.len()
        ));
    }
    if let (Some(cap), None) = (test.spec.goal.max_pairs(), test.spec.goal.fixed_pairs()) {
        lines.push(format!("  max games: {}", 2 * cap.get()));
    }
    let extra = test.frozen.extra_settings.shown();
    lines.extend(extra.map(|(name, value)| format!("  {name}: {value}")));
    lines.join("\n")
}

/// The rules as `--resign`, `--draw` and `--max-moves` take them.
fn adjudication(rules: Rules, frozen: &Frozen) -> Vec<String> {
    let resign = frozen.resign(rules).map(|rule| rule.to_string());
    let draw = rules.draw.map(|rule| rule.to_string());
    let mut lines = vec![
        format!("  resign: {}", resign.as_deref().unwrap_or("off")),
        format!("  draw: {}", draw.as_deref().unwrap_or("off")),
    ];
    lines.extend(rules.max_moves.map(|moves| format!("  max moves: {moves}")));
    lines
}

fn history(details: &Details) -> Vec<String> {
    let mut sections = Vec::new();
    if !details.workers.is_empty() {
        let rows = details.workers.iter().map(|worker| {
            [
                worker.id.to_string(),
                worker.name.clone(),
                worker.tally.games().to_string(),
                Figures::of(worker.tally.pentanomial, None).elo_text(),
                worker.tally.faults().to_string(),
                format!(
                    "{}/{}",
                    worker.audits.compared - worker.audits.outvoted,
                    worker.audits.compared
                ),
                worker.standing.to_string(),
            ]
        });
        sections.push(table(
            [
                "WORKER",
                "NAME",
                "GAMES",
                "ELO",
                "FAULTS",
                "AUDITS OK",
                "STANDING",
            ],
            rows,
        ));
    }
    if details.cpus.len() > 1 {
        let rows = details.cpus.iter().map(|split| {
            [
                split.cpu.clone(),
                split.workers.to_string(),
                (2 * split.pentanomial.pairs()).to_string(),
                Figures::of(split.pentanomial, None).elo_text(),
            ]
        });
        sections.push(table(["CPU", "WORKERS", "GAMES", "ELO"], rows));
    }
    if !details.events.is_empty() {
        let lines: Vec<_> = details
            .events
            .iter()
            .map(|event| format!("{} {}", event.at, event.text))
            .collect();
        sections.push(lines.join("\n"));
    }
    sections.extend(faults(&details.faults));
    sections
}

/// The evidence of each different fault, and then a line for each repeat.
fn faults(faults: &[Fault]) -> Vec<String> {
    let mut seen = HashSet::new();
    let (distinct, repeats): (Vec<_>, Vec<_>) = faults
        .iter()
        .partition(|fault| seen.insert((&fault.worker, &fault.evidence.summary)));
    let mut sections: Vec<_> = distinct.into_iter().map(fault_text).collect();
    if !repeats.is_empty() {
        let lines: Vec<_> = repeats.into_iter().map(fault_headline).collect();
        sections.push(format!(
            "More of the same, whose evidence --json has:\n  {}",
            lines.join("\n  ")
        ));
    }
    sections
}

pub(super) fn fault_headline(fault: &Fault) -> String {
    let Fault {
        pair,
        worker,
        ending,
        evidence,
    } = fault;
    format!(
        "{ending} of {} in round {} on {worker}: {}",
        evidence.side,
        pair + 1,
        evidence.summary
    )
}

fn fault_text(fault: &Fault) -> String {
    let evidence = &fault.evidence;
    let mut lines = vec![fault_headline(fault)];
    lines.extend(evidence.exit.iter().map(|exit| format!("  exit: {exit}")));
    let quoted = [
        ("end of stderr", &evidence.stderr),
        ("last UCI lines", &evidence.transcript),
        ("to replay it", &evidence.replay),
    ];
    for (heading, text) in quoted
        .into_iter()
        .filter(|(_, text)| !text.trim().is_empty())
    {
        lines.push(format!("  {heading}:"));
        lines.extend(text.lines().map(|line| format!("    {line}")));
    }
    lines.join("\n")
}
