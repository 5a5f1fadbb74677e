//! A series in words.

use elomill_model::{
    Figures, Goals, Member, Part, RatedCommit, Report, Series, State, Test, Timeline,
};

use super::{cross_table, report, table};

const TIMELINE_CELLS: u8 = 41;

/// What it has found, and a table of its members.
pub fn result(series: &Series) -> String {
    let status = series.status();
    let mut headline = format!(
        "{} {} {}: {}.",
        series.kind.rule().title,
        series.id,
        verb(status.state),
        status.summary.trim_end_matches('.')
    );
    if status.state == State::Stopped {
        headline = format!("{headline} `elomill resume {}` goes on with it.", series.id);
    }
    let layout = series.kind.rule().report;
    let mut sections = match layout {
        Report::EachResult => series.tests().map(report::result).collect(),
        Report::Timeline => vec![timeline(series)],
        Report::Table => vec![members(series)],
        Report::CrossTable => {
            let standings = series.standings().filter(|_| series.games() > 0);
            let ratings = standings.map(|it| cross_table(&it.ratings));
            [members(series)].into_iter().chain(ratings).collect()
        }
    };
    let problems = series.members.iter().filter_map(|member| {
        Some(format!(
            "{}: {}",
            member.info.origin.label,
            member.trouble()?
        ))
    });
    sections.extend(problems.reduce(|lines, line| format!("{lines}\n{line}")));
    let scales = series
        .tests()
        .filter(|_| layout != Report::EachResult)
        .filter_map(|test| {
            let factor = test.time_scale_text()?;
            Some(format!(
                "The clocks of test {} were scaled by {factor}.",
                test.id
            ))
        });
    sections.extend(scales.reduce(|lines, line| format!("{lines}\n{line}")));
    sections.extend(series.false_pass_rate().map(|rate| {
        format!("If no variant were better than the lower bound, one would still win {:.1}% of such races.", 100.0 * rate)
    }));
    sections.push(headline);
    sections.extend(series.winner().map(Test::result_block));
    sections.join("\n\n")
}

/// A line on a member whose test has just ended.
pub fn member_update(series: &Series, member: &Member, test: &Test) -> String {
    let (status, games) = (series.member_status(member), test.progress.tally.games());
    if let Some(speedup) = test.progress.speedup() {
        return format!("  {}: {status}, speed {speedup}", member.title());
    }
    let elo = test
        .figures()
        .estimate
        .elo
        .map(|_| format!(", Elo {}", test.figures().elo_text()));
    format!(
        "  {}: {status} after {games} games{}",
        member.title(),
        elo.unwrap_or_default()
    )
}

fn verb(state: State) -> String {
    match state {
        State::Pending | State::Running | State::Inconclusive => format!("is {state}"),
        State::Stopped => "was stopped".to_owned(),
        State::Error => "ended in an error".to_owned(),
        verdict => verdict.to_string(),
    }
}

/// The cells that every table has: the test, its status, games and Elo.
fn cells(series: &Series, member: &Member) -> [String; 4] {
    let of_test = |cell: fn(&Test) -> String| member.test.as_ref().map(cell).unwrap_or_default();
    let is_reused = member
        .test
        .as_ref()
        .is_some_and(|test| test.series != Some(series.id));
    let reuse = if is_reused { " earlier" } else { "" };
    [
        of_test(|test| test.id.to_string()),
        series.member_status(member) + reuse,
        of_test(|test| test.progress.tally.games().to_string()),
        of_test(|test| test.figures().elo_text()),
    ]
}

fn members(series: &Series) -> String {
    // Members with no test are left out, because a bisection tests few of its commits.
    let shown = series
        .members
        .iter()
        .filter(|it| it.test.is_some() || it.info.part == Part::Unbuildable);
    let rows = shown.map(|member| {
        let [id, status, games, elo] = cells(series, member);
        let more =
            member
                .test
                .as_ref()
                .map(|test| match (test.figures().llr, test.progress.tally) {
                    (Some(llr), _) => Figures::format(Some(llr)),
                    (None, tally) if test.spec.goal.sprt().is_none() => {
                        format!("{}-{}-{}", tally.wins, tally.draws, tally.losses)
                    }
                    (None, _) => String::new(),
                });
        [
            id,
            status,
            games,
            elo,
            more.unwrap_or_default(),
            member.title(),
        ]
    });
    let rule = series.kind.rule();
    let more = if rule.goals == Goals::Elo {
        "W-D-L"
    } else {
        "LLR"
    };
    table(
        [
            "TEST",
            "STATUS",
            "GAMES",
            "ELO",
            more,
            &rule.member.to_uppercase(),
        ],
        rows,
    )
}

/// A row for each commit, with its Elo and the 95% interval drawn on a common scale.
fn timeline(series: &Series) -> String {
    // An older coordinator sends none.
    let timeline = Timeline::shown_for(series);
    let interval = |commit: &RatedCommit| {
        let (elo, error) = (commit.elo?, commit.elo_error95.unwrap_or(0.0));
        Some([elo - error, elo, elo + error])
    };
    let ends = timeline.commits.iter().filter_map(interval).flatten();
    let (min, max) = ends.fold((-1.0_f64, 1.0_f64), |(min, max), elo| {
        (min.min(elo), max.max(elo))
    });
    let position = |elo: f64| ((elo - min) / (max - min) * f64::from(TIMELINE_CELLS - 1)).round();
    let rows = series
        .members
        .iter()
        .zip(&timeline.commits)
        .map(|(member, commit)| {
            let positions = interval(commit).map(|ends| ends.map(position));
            let cell = |cell: f64| match positions {
                Some([_, middle, _]) if (cell - middle).abs() < 0.5 => 'o',
                Some([low, _, high]) if (low..=high).contains(&cell) => '-',
                _ if (cell - position(0.0)).abs() < 0.5 => '|',
                _ => ' ',
            };
            let [id, status, games, mut elo] = cells(series, member);
            if let (Some(rating), Some(error @ 0.001..)) = (commit.elo, commit.elo_error95) {
                elo = format!("{} +- {error:.2}", Figures::format(Some(rating)));
            }
            let drawing = (0..TIMELINE_CELLS).map(f64::from).map(cell).collect();
            [id, status, games, elo, drawing, member.title()]
        });
    let (left, width) = (format!("{min:+.0}"), usize::from(TIMELINE_CELLS));
    let scale = format!(
        "{left}{max:>+room$.0}",
        room = width.saturating_sub(left.len())
    );
    let table = table(["TEST", "STATUS", "GAMES", "ELO", &scale, "COMMIT"], rows);
    let sources = timeline.sources().map(|it| format!("\n\n{it}"));
    table + &sources.unwrap_or_default()
}
