//! Games as PGN, with fastchess's tags, comments and line breaks.

use std::fmt::{Display, Write};

use anyhow::{Context, Result};
use elomill_arena::{Score, Variant, plies_to_mate};
use regex_lite::Regex;
use shakmaty::san::{SanPlus, Suffix};
use shakmaty::{ByColor, Chess, Color, Move, Position};

use crate::board::fen;
use crate::clock::{Seconds, hours_minutes_seconds};
use crate::info::{self, Info};
use crate::player::Player;
use crate::record::{Record, Termination, color_name};
use crate::settings::{Notation, Pgn, Settings};

const LINE_BYTES: usize = 80;

/// What there is to say about a move.
pub struct Search<'a> {
    pub output: &'a str,
    pub info: Info<'a>,
    pub score: Option<Score>,
    pub millis: i64,
    pub time_left: i64,
}

/// Writes the comments on moves.
pub struct Comments<'a> {
    settings: &'a Pgn,
    patterns: Vec<Regex>,
}

impl<'a> Comments<'a> {
    pub fn new(settings: &'a Pgn) -> Result<Self> {
        let compile =
            |text: &String| Regex::new(text).with_context(|| format!("-pgnout: match_line={text}"));
        let patterns = settings
            .additional_lines_rgx
            .iter()
            .map(compile)
            .collect::<Result<_>>()?;
        Ok(Self { settings, patterns })
    }

    pub fn of(&self, search: &Search) -> String {
        let (pgn, info) = (self.settings, search.info);
        if pgn.file.is_empty() || pgn.min {
            return String::new();
        }
        let mut text = String::with_capacity(LINE_BYTES);
        // Writing to a string cannot fail.
        let mut add = |part: std::fmt::Arguments| _ = text.write_fmt(part);
        match search.score {
            Some(Score::Centipawns(value)) => {
                let (sign, size) = (
                    ["-", "", "+"][usize::from(value >= 0) + usize::from(value > 0)],
                    value.unsigned_abs(),
                );
                add(format_args!("{sign}{}.{:02}", size / 100, size % 100));
            }
            Some(Score::Mate(moves)) => add(format_args!(
                "{}M{}",
                if moves > 0 { '+' } else { '-' },
                plies_to_mate(moves)
            )),
            None => {}
        }
        let figure = |key| info.number(key).unwrap_or(0);
        add(format_args!(
            "/{} {}",
            figure("depth"),
            Seconds(search.millis)
        ));
        if pgn.track_timeleft {
            add(format_args!(", tl={}", Seconds(search.time_left)));
        }
        if pgn.track_latency {
            let latency = search
                .millis
                .saturating_sub(info::reported_millis(search.output));
            add(format_args!(", latency={}", Seconds(latency)));
        }
        let figures = [
            (pgn.track_nodes, "n", "nodes"),
            (pgn.track_seldepth, "sd", "seldepth"),
            (pgn.track_nps, "nps", "nps"),
            (pgn.track_hashfull, "hashfull", "hashfull"),
            (pgn.track_tbhits, "tbhits", "tbhits"),
        ];
        for (_, label, key) in figures.into_iter().filter(|figure| figure.0) {
            add(format_args!(", {label}={}", figure(key)));
        }
        if pgn.track_pv {
            let moves: Vec<_> = info.pv().map(|uci| uci.to_string()).collect();
            add(format_args!(", pv=\"{}\"", moves.join(" ")));
        }
        for pattern in &self.patterns {
            if let Some(line) = info::lines(search.output).rfind(|line| pattern.is_match(line)) {
                add(format_args!(", line=\"{line}\""));
            }
        }
        text
    }
}

pub fn game(settings: &Settings, round: u64, players: &ByColor<Player>, record: &Record) -> String {
    let mut text = tags(settings, round, players, record);
    let (pgn, verdict) = (&settings.pgn, &record.verdict);
    let ending = match &verdict.termination {
        Termination::Illegal(Some(mv)) => format!("{}: {mv}", verdict.reason),
        _ => verdict.reason.clone(),
    };
    let mut line_start = text.len();
    let mut append = |item: &str| {
        match text.len() - line_start {
            0 => {}
            used if used + 1 + item.len() <= LINE_BYTES => text.push(' '),
            _ => {
                text.push('\n');
                line_start = text.len();
            }
        }
        text.push_str(item);
    };
    let mut item = String::new();
    for (ply, (mv, comment)) in record.moves.iter().enumerate() {
        let position = record.board.after(ply);
        item.clear();
        if position.turn().is_white() || ply == 0 {
            _ = write!(
                item,
                "{}{} ",
                position.fullmoves(),
                position.turn().fold_wb(".", "...")
            );
        }
        notate(
            &mut item,
            settings,
            position,
            *mv,
            record.board.after(ply + 1),
        );
        match comment {
            _ if pgn.min => {}
            None => item.push_str(" {book}"),
            Some(comment) if ply + 1 == record.moves.len() => {
                item.extend([" {", comment, ", ", &ending, "}"]);
            }
            Some(comment) => item.extend([" {", comment, "}"]),
        }
        append(&item);
    }
    if record.moves.is_empty() && matches!(verdict.termination, Termination::Illegal(Some(_))) {
        append(&format!("{{{ending}}}"));
    }
    append(verdict.result());
    text + "\n\n"
}

fn notate(text: &mut String, settings: &Settings, before: &Chess, mv: Move, after: &Chess) {
    let mode = Variant::from(settings.variant).castling_mode();
    let suffix = Suffix::from_position(after);
    match (settings.pgn.notation, mv.from()) {
        (Notation::Uci, _) => mv.to_uci(mode).append_to_string(text),
        (Notation::Lan, Some(from)) if !mv.is_castle() => {
            text.extend(Some(mv.role().upper_char()).filter(|&letter| letter != 'P'));
            _ = write!(
                text,
                "{from}{}{}",
                if mv.is_capture() { "x" } else { "" },
                mv.to()
            );
            text.extend(
                mv.promotion()
                    .into_iter()
                    .flat_map(|role| ['=', role.upper_char()]),
            );
            text.extend(suffix.map(Suffix::char));
        }
        _ => SanPlus {
            san: shakmaty::san::San::from_move(before, mv),
            suffix,
        }
        .append_to_string(text),
    }
}

fn tags(settings: &Settings, round: u64, players: &ByColor<Player>, record: &Record) -> String {
    let (pgn, variant, mut text) = (&settings.pgn, settings.variant.into(), String::new());
    let mut tag = |name: &str, value: &dyn Display| {
        let value = value.to_string().replace('\\', r"\\").replace('"', "\\\"");
        if !value.is_empty() {
            text.extend(["[", name, " \"", &value, "\"]\n"]);
        }
    };
    tag("Event", &pgn.event_name);
    tag("Site", &pgn.site);
    tag("Date", &record.began.strftime("%Y.%m.%d"));
    tag("Round", &round);
    tag("White", &players.white.entrant.name);
    tag("Black", &players.black.entrant.name);
    tag("Result", &record.verdict.result());
    for color in [Color::White, Color::Black]
        .into_iter()
        .filter(|_| !pgn.min)
    {
        tag(
            &format!("Engine{}Name", color_name(color)),
            &players[color].id_name,
        );
        tag(
            &format!("Engine{}Author", color_name(color)),
            &players[color].id_author,
        );
    }
    let start = fen(record.board.after(0), variant);
    if start != fen(&Chess::new(), Variant::Standard) {
        tag("SetUp", &1);
        tag("FEN", &start);
    }
    if variant == Variant::Chess960 {
        tag("Variant", &"Chess960");
    }
    if !pgn.min {
        const TIME: &str = "%Y-%m-%dT%H:%M:%S %z";
        let termination = &record.verdict.termination;
        let illegal = usize::from(matches!(termination, Termination::Illegal(Some(_))));
        tag("GameDuration", &hours_minutes_seconds(record.duration));
        tag("GameStartTime", &record.began.strftime(TIME));
        tag(
            "GameEndTime",
            &record.began.saturating_add(record.duration).strftime(TIME),
        );
        tag("PlyCount", &(record.moves.len() + illegal));
        tag("Termination", &<&str>::from(termination));
        let ByColor { white, black } = players.as_ref().map(|player| player.entrant.limit.tc);
        if white == black {
            tag("TimeControl", &white.text([6, 6]));
        } else {
            tag("WhiteTimeControl", &white.text([6, 6]));
            tag("BlackTimeControl", &black.text([6, 6]));
        }
    }
    text + "\n"
}
