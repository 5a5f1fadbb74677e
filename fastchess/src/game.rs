//! Playing one game.

use std::fmt::Display;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use elomill_arena::{Fault, Opening, PositionCommand, Score, Tablebases, Variant, decode_line};
use shakmaty::{ByColor, Color, Move, Position};

use crate::adjudication::Adjudicator;
use crate::board::Board;
use crate::clock::Clock;
use crate::console::Console;
use crate::info::{self, Info};
use crate::pgn::{Comments, Search};
use crate::player::Player;
use crate::record::{Record, Verdict, color_name};
use crate::settings::{Level, Settings};
use crate::{forfeit, go::go, pv};

/// What all games of a tournament share.
pub struct Shared<'a> {
    pub settings: &'a Settings,
    pub console: &'a Console,
    pub tables: Option<Tablebases>,
    pub comments: Comments<'a>,
}

/// A game ends with its verdict, or with none if it was stopped.
type Step<T = ()> = ControlFlow<Option<Verdict>, T>;

struct Game<'a, 'p> {
    shared: &'a Shared<'a>,
    players: &'a mut ByColor<Player<'p>>,
    board: Board,
    command: PositionCommand,
    clocks: ByColor<Clock>,
    adjudicator: Adjudicator<'a>,
    moves: Vec<(Move, Option<String>)>,
    /// The mate that the last mover claimed, and its line.
    claimed_mate: Option<(i32, String)>,
}

/// `None` if the game was stopped.
pub fn play(shared: &Shared, players: &mut ByColor<Player>, opening: &Opening) -> Option<Record> {
    let (began, start) = (jiff::Zoned::now(), Instant::now());
    let mut game = Game {
        shared,
        board: Board::new(opening.start().clone()),
        command: PositionCommand::new(opening, shared.settings.variant.into()),
        clocks: players
            .as_ref()
            .map(|player| Clock::new(player.entrant.limit.tc)),
        players,
        adjudicator: Adjudicator::new(shared.settings, shared.tables.as_ref()),
        moves: opening.moves().iter().map(|&mv| (mv, None)).collect(),
        claimed_mate: None,
    };
    for &mv in opening.moves() {
        game.board.play(mv);
    }
    let Break(verdict) = game.run();
    Some(Record {
        board: game.board,
        moves: game.moves,
        verdict: verdict?,
        began,
        duration: start.elapsed(),
    })
}

impl Game<'_, '_> {
    fn run(&mut self) -> Step<std::convert::Infallible> {
        for color in [Color::White, Color::Black] {
            if let Err(fault) =
                self.players[color].new_game(self.shared.settings, self.shared.console)
            {
                return Break(self.forfeit(color, fault));
            }
        }
        loop {
            match self.adjudicator.verdict(&self.board) {
                None => self.take_turn(self.board.position().turn())?,
                verdict => return Break(verdict),
            }
        }
    }

    fn take_turn(&mut self, turn: Color) -> Step {
        let Shared {
            settings,
            console,
            comments,
            ..
        } = self.shared;
        let (mv, elapsed) = self.search(turn)?;
        let millis = elapsed.as_millis().try_into().unwrap_or(i64::MAX);
        let is_in_time = self.clocks[turn].charge(millis);

        let Player {
            engine, entrant, ..
        } = &self.players[turn];
        let (name, output) = (&entrant.name, decode_line(engine.output()));
        let scored: Vec<_> = info::scored(&output).collect();
        let info = info::decisive(&scored);
        let score = info.and_then(Info::score);
        match info {
            // An engine that says nothing but its move is taken to mean that.
            None if info::lines(&output).nth(1).is_none() => {}
            None => console.warn(format_args!(
                "Warning; No info line available to extract score from engine {name}"
            )),
            Some(Info { line, .. }) if score.is_none() => {
                console.warn(format_args!(
                    "Warning; Could not extract score from engine {name}: {line}"
                ));
            }
            Some(_) => {}
        }
        let best = Some((
            mv,
            mv.to_uci(Variant::from(settings.variant).castling_mode()),
        ));
        for (flaw, line) in pv::flaws(&mut self.board, &scored, best, settings.check_mate_pvs) {
            self.warn(
                format_args!("{flaw} from {name}"),
                format_args!("Info; {line}"),
            );
        }
        if settings.show_latency {
            let reported = info::reported_millis(&output);
            let latency = millis.saturating_sub(reported);
            console.log(
                Level::Info,
                format_args!(
                    "Engine {name} latency: {latency}ms (elapsed: {millis}, reported: {reported})"
                ),
            );
        }

        let search = Search {
            output: &output,
            info: info.unwrap_or_default(),
            score,
            millis,
            time_left: self.clocks[turn].left,
        };
        self.moves.push((mv, Some(comments.of(&search))));
        self.board.play(mv);
        self.command.push(mv);
        if !is_in_time {
            return Break(Some(self.time_loss(turn)));
        }
        self.adjudicator.note(self.board.position(), score);

        let theirs = self.claimed_mate.take();
        if let Some(Score::Mate(ours)) = score {
            if let Some((theirs, line)) = theirs.filter(|it| it.0.signum() * ours.signum() > 0) {
                let [them, us] = [!turn, turn]
                    .map(|it| format!("{} ({})", self.players[it].entrant.name, color_name(it)));
                self.warn(
                    format_args!(
                        "Sign mismatch in mate scores {theirs} and {ours} from {them} and {us}"
                    ),
                    format_args!("Infos; {line} ; {}", search.info.line),
                );
            }
            self.claimed_mate = Some((ours, search.info.line.to_owned()));
        }
        Continue(())
    }

    fn search(&mut self, turn: Color) -> Step<(Move, Duration)> {
        let Shared {
            settings, console, ..
        } = self.shared;
        let Player {
            engine, entrant, ..
        } = &mut self.players[turn];
        let limit = &entrant.limit;
        let go = go(limit, &self.clocks, turn);
        let timeout = if limit.nodes > 0 || limit.plies > 0 {
            Duration::MAX
        } else {
            self.clocks[turn].timeout()
        };
        let fault = match engine.search(
            self.board.position(),
            &self.command,
            &go,
            timeout,
            &console.stop,
        ) {
            Ok(reply) => return Continue(reply),
            // An engine that still answers has lost on time, and one that does not has stalled.
            Err(Fault::Stall(_, "bestmove")) => match engine.tell(
                "stop\n",
                Duration::from_millis(settings.ping_ms),
                &console.stop,
            ) {
                Ok(()) => {
                    let clock = &mut self.clocks[turn];
                    clock.left = clock.left.saturating_sub_unsigned(
                        timeout.as_millis().try_into().unwrap_or(u64::MAX),
                    );
                    return Break(Some(self.time_loss(turn)));
                }
                Err(fault) => fault,
            },
            Err(fault) => fault,
        };
        Break(self.forfeit(turn, fault))
    }

    fn time_loss(&self, loser: Color) -> Verdict {
        let (name, clock) = (&self.players[loser].entrant.name, self.clocks[loser]);
        forfeit::on_time(self.shared.console, name, loser, clock.left.unsigned_abs())
    }

    fn forfeit(&self, loser: Color, fault: Fault) -> Option<Verdict> {
        forfeit::by_fault(
            self.shared.console,
            &self.players[loser].entrant.name,
            loser,
            fault,
        )
    }

    /// Warns of what an engine said, with the game so far.
    fn warn(&self, warning: impl Display, evidence: impl Display) {
        let game = self.command.as_str().trim_start_matches("position ");
        let (start, moves) = game.split_once(" moves ").unwrap_or((game, ""));
        let gap = if self.shared.settings.test_env {
            " :: "
        } else {
            "\n"
        };
        (self.shared.console).warn(format_args!(
            "Warning; {warning}{gap}{evidence}{gap}Position; {start}{gap}Moves; {moves}"
        ));
    }
}
