//! The blocks of ratings, in both output formats.

use std::fmt::{self, Write};

use elomill_stats::Pentanomial;

use crate::player::Player;
use crate::settings::{Output, Settings};
use crate::sprt::Test;
use crate::tally::Tally;

const RULE: &str = "--------------------------------------------------";

/// Displays a number with 2 decimals unless it is told otherwise, and `nan` as C does.
struct Figure(f64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{:.*}", f.precision().unwrap_or(2), self.0).to_lowercase();
        write!(f, "{text:>0$}", f.width().unwrap_or(0))
    }
}

/// The cutechess format's line for the `tally` of the first engine against the second.
pub fn score([first, second]: [&Player; 2], tally: Tally) -> String {
    let (
        Tally {
            wins,
            losses,
            draws,
            ..
        },
        score,
        games,
    ) = (tally, Figure(tally.score()), tally.games());
    let (first, second) = (&first.entrant.name, &second.entrant.name);
    format!("Score of {first} vs {second}: {wins} - {losses} - {draws}  [{score:.3}] {games}")
}

/// The ratings after a game between `players`. `totals` has every engine's results.
pub fn ratings(
    settings: &Settings,
    test: Option<Test>,
    players: [&Player; 2],
    tally: Tally,
    totals: &[Tally],
) -> String {
    let mut text = match settings.output {
        _ if totals.len() > 2 => table(settings, totals),
        Output::Fastchess => duel(settings, players, tally),
        Output::Cutechess => {
            let it = tally.rating(false);
            let [elo, error, los, draws] =
                [it.elo, it.elo_error, it.los, it.draw_ratio].map(Figure);
            format!("Elo difference: {elo} +/- {error}, LOS: {los} %, DrawRatio: {draws} %")
        }
    };
    text.extend(test.map(|test| format!("\n{}", progress(settings.output, test, test.llr(tally)))));
    match settings.output {
        Output::Fastchess => format!("{RULE}\n{text}\n{RULE}"),
        Output::Cutechess => text,
    }
}

pub fn bounds(test: Test) -> String {
    let bounds = test.sprt.bounds();
    format!("[{:.2}, {:.2}]", bounds.elo0, bounds.elo1)
}

fn progress(output: Output, test: Test, llr: f64) -> String {
    let (lower, upper) = (test.sprt.lower(), test.sprt.upper());
    let share = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
    match output {
        Output::Fastchess => format!(
            "LLR: {llr:.2} ({share:.1}%) ({lower:.2}, {upper:.2}) {}",
            bounds(test)
        ),
        Output::Cutechess => {
            let end = test
                .accepted(llr)
                .map(|it| format!(" - {it} was accepted"))
                .unwrap_or_default();
            format!(
                "SPRT: llr {llr:.2} ({:.1}%), lbound {lower:.2}, ubound {upper:.2}{end}",
                share.abs()
            )
        }
    }
}

fn duel(settings: &Settings, players: [&Player; 2], tally: Tally) -> String {
    let both = |describe: &dyn Fn(&Player) -> String| match players.map(describe) {
        [first, second] if first == second => first,
        [first, second] => format!("{first} - {second}"),
    };
    let option = |name, unit| {
        both(&|player| {
            player
                .value(name)
                .map_or("NULL".into(), |value| format!("{value}{unit}"))
        })
    };
    let limits = both(&|player| match &player.entrant.limit {
        limit if limit.tc.is_timed() => limit.tc.text([15, 2]),
        limit if limit.plies > 0 => format!("{} plies", limit.plies),
        limit => format!("{} nodes", limit.nodes),
    });
    let mut terms = vec![limits, option("Threads", "t"), option("Hash", "MB")];
    terms.extend(
        (settings.opening.file.rsplit(['/', '\\']).next())
            .filter(|book| !book.is_empty())
            .map(String::from),
    );

    let ([first, second], terms) = (players.map(|player| &player.entrant.name), terms.join(", "));
    let it = tally.rating(settings.report_penta);
    let [elo, elo_error, nelo, nelo_error, los, draw_ratio] = [
        it.elo,
        it.elo_error,
        it.nelo,
        it.nelo_error,
        it.los,
        it.draw_ratio,
    ]
    .map(Figure);
    let (mut pairs_ratio, mut pairs) = (String::new(), String::new());
    if settings.report_penta {
        let counts = tally.counts(true);
        let ratio = Figure((counts[3] + counts[4]) as f64 / (counts[0] + counts[1]) as f64);
        pairs_ratio = format!(", PairsRatio: {ratio}");
        let ratio = Figure(f64::from(tally.penta_WL) / f64::from(tally.penta_DD));
        pairs = format!(
            "\nPtnml(0-2): {}, WL/DD Ratio: {ratio}",
            Pentanomial(counts)
        );
    }
    let Tally {
        wins,
        losses,
        draws,
        ..
    } = tally;
    let (games, points, score) = (tally.games(), tally.points(), Figure(100.0 * tally.score()));
    format!(
        "Results of {first} vs {second} ({terms}):\n\
         Elo: {elo} +/- {elo_error}, nElo: {nelo} +/- {nelo_error}\n\
         LOS: {los} %, DrawRatio: {draw_ratio} %{pairs_ratio}\n\
         Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({score} %){pairs}"
    )
}

fn table(settings: &Settings, totals: &[Tally]) -> String {
    let names = settings.engines.iter().map(|engine| &engine.name);
    let width = names.clone().map(String::len).fold(25, usize::max);
    let mut rows: Vec<_> = names
        .zip(totals)
        .map(|(name, tally)| (name, tally, tally.rating(settings.report_penta)))
        .collect();
    rows.sort_by(|(.., a), (.., b)| {
        a.elo
            .is_nan()
            .cmp(&b.elo.is_nan())
            .then(b.elo.total_cmp(&a.elo))
    });

    let last_column = |text: &str| match settings.output {
        Output::Fastchess => format!(" {text:>20}"),
        Output::Cutechess => String::new(),
    };
    let headings =
        ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(|it| format!("{it:>10}"));
    let mut text = format!(
        "Rank {:width$} {}{}",
        "Name",
        headings.join(" "),
        last_column("Ptnml(0-2)")
    );
    for (rank, (name, tally, it)) in (1..).zip(rows) {
        let elos = [it.elo, it.elo_error, it.nelo, it.nelo_error]
            .map(|elo| format!("{:10}", Figure(elo)))
            .join(" ");
        let (games, score, draws) = (
            tally.games(),
            Figure(100.0 * tally.score()),
            Figure(it.draw_ratio),
        );
        let pairs = settings
            .report_penta
            .then(|| Pentanomial(tally.counts(true)).to_string());
        let pairs = last_column(&pairs.unwrap_or_default());
        // Writing to a string cannot fail.
        _ = write!(
            text,
            "\n{rank:4} {name:width$} {elos} {games:10} {score:9.1}% {draws:9.1}%{pairs}"
        );
    }
    text
}
