//! Plays the schedule on several threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use elomill_arena::{
    EngineCommand, Outcome, pin_current_thread, pin_current_thread_to, set_batch_scheduling,
};
use parking_lot::Mutex;
use shakmaty::ByColor;

use crate::adjudication::open_tables;
use crate::console::Console;
use crate::files::Files;
use crate::game::{self, Shared};
use crate::pgn::{self, Comments};
use crate::player::{self, Player};
use crate::record::{Record, Termination};
use crate::schedule::{Fixture, Schedule};
use crate::settings::{Level, Settings};
use crate::standings::Standings;

/// Engines that start all at once could each miss `-startup-ms`.
const STARTS_AT_ONCE: usize = 16;

/// How soon a pause between games notices that the tournament has stopped.
const TICK: Duration = Duration::from_millis(50);

struct Tournament<'a> {
    shared: Shared<'a>,
    commands: Vec<EngineCommand>,
    schedule: Schedule<'a>,
    next_game: AtomicU64,
    starting: [Mutex<()>; STARTS_AT_ONCE],
    results: Mutex<(Standings<'a>, Files<'a>)>,
}

/// Says whether the tournament reached its end.
pub fn play<'a>(settings: &'a Settings, console: &'a Console) -> Result<bool> {
    let (standings, tables) = (
        Standings::new(settings, console)?,
        &settings.tb_adjudication,
    );
    let resumed = standings.games;
    let tournament = Tournament {
        shared: Shared {
            settings,
            console,
            tables: tables.enabled.then(|| open_tables(tables)).transpose()?,
            comments: Comments::new(&settings.pgn)?,
        },
        commands: settings
            .engines
            .iter()
            .map(|engine| player::command(engine, console))
            .collect::<Result<_>>()?,
        schedule: Schedule::new(settings, resumed, console)?,
        next_game: AtomicU64::new(0),
        starting: Default::default(),
        results: Mutex::new((standings, Files::open(settings, resumed > 0)?)),
    };
    let fail = |error: anyhow::Error| {
        if console.halt() {
            console.report(Level::Fatal, format_args!("Fatal; {error:#}"));
        }
    };
    thread::scope(|scope| {
        let has_game =
            |&slot: &usize| !console.is_halted() && (slot as u64) < tournament.schedule.total();
        for slot in (0..settings.concurrency.unsigned_abs()).take_while(has_game) {
            let tournament = &tournament;
            let spawned = thread::Builder::new()
                .spawn_scoped(scope, move || tournament.run_slot(slot).map_err(fail));
            _ = spawned.context("cannot start a thread").map_err(fail);
        }
    });
    let (standings, _) = tournament.results.into_inner();
    standings.close();
    Ok(standings.is_decided || !console.is_halted())
}

impl Tournament<'_> {
    fn run_slot(&self, slot: usize) -> Result<()> {
        let Shared {
            settings, console, ..
        } = self.shared;
        if let Some(Err(error)) = settings.affinity.then(|| pin(settings, slot)) {
            console.warn(format_args!("Warning; Failed to set CPU affinity: {error}"));
        }
        // Not for timed games, where the delay in reading a move would count on the clock.
        set_batch_scheduling(!settings.engines.iter().any(|it| it.limit.tc.is_timed()));
        let mut idle: Vec<Option<Player>> = settings.engines.iter().map(|_| None).collect();
        while !console.is_halted()
            && let Some(fixture) = self
                .schedule
                .fixture(self.next_game.fetch_add(1, Ordering::Relaxed))
        {
            let ByColor { white, black } =
                fixture.seats.map(|engine| &settings.engines[engine].name);
            let (game, total) = (fixture.game, self.schedule.total());
            console.say(format_args!(
                "Started game {game} of {total} ({white} vs {black})"
            ));
            let opening = self.schedule.opening(fixture)?;
            let mut seat = |engine: usize| {
                idle[engine]
                    .take()
                    .map_or_else(|| self.start(engine, slot), Ok)
            };
            let mut players = ByColor {
                white: seat(fixture.seats.white)?,
                black: seat(fixture.seats.black)?,
            };
            let Some(record) = game::play(&self.shared, &mut players, &opening) else {
                break;
            };
            self.finish(fixture, &players, &record)?;

            // After a fault an engine may still be searching, and its move would spoil the next game.
            let is_fault = !matches!(
                record.verdict.termination,
                Termination::Normal | Termination::Adjudication
            );
            for (color, player) in players.zip_color() {
                let has_failed = is_fault && record.verdict.outcome == Outcome::Won(!color);
                idle[fixture.seats[color]] =
                    Some(player).filter(|it| !has_failed && !it.entrant.restart);
            }
            let (pause, since) = (Duration::from_millis(settings.wait), Instant::now());
            while since.elapsed() < pause && !console.is_halted() {
                thread::sleep(pause.saturating_sub(since.elapsed()).min(TICK));
            }
        }
        Ok(())
    }

    fn start(&self, engine: usize, slot: usize) -> Result<Player<'_>> {
        let Shared {
            settings, console, ..
        } = self.shared;
        let (entrant, _turn) = (
            &settings.engines[engine],
            self.starting[slot % STARTS_AT_ONCE].lock(),
        );
        Player::start(entrant, &self.commands[engine], settings, console).map_err(|error| {
            let cause = error
                .to_string()
                .replace("--startup-timeout", "-startup-ms");
            anyhow!("{} engine startup failure: {cause}", entrant.name)
        })
    }

    fn finish(&self, fixture: Fixture, players: &ByColor<Player>, record: &Record) -> Result<()> {
        let Shared {
            settings, console, ..
        } = self.shared;
        let text = (!settings.pgn.file.is_empty())
            .then(|| pgn::game(settings, fixture.pairing, players, record));
        let (standings, files) = &mut *self.results.lock();
        if console.is_halted() {
            return Ok(());
        }
        if record.verdict.termination == Termination::Abandoned && !settings.recover {
            console.halt();
            console.warn(format_args!(
                "Game {} stalled / disconnected and no recover option set for engine, stopping tournament.",
                fixture.game
            ));
        } else {
            files.add(record, text, console)?;
        }
        standings.add(fixture, players, &record.verdict, self.schedule.total());
        Ok(())
    }
}

/// Gives the slot as many processors as any engine has threads.
fn pin(settings: &Settings, slot: usize) -> Result<()> {
    let options = settings.engines.iter().flat_map(|engine| &engine.options);
    let threads = options
        .filter(|(name, _)| name == "Threads")
        .flat_map(|(_, value)| value.parse());
    let width = threads.fold(1, usize::max);
    if settings.affinity_cpus.is_empty() {
        return Ok(pin_current_thread(slot, width)?);
    }
    let own = settings.affinity_cpus.chunks_exact(width).nth(slot);
    Ok(pin_current_thread_to(own.context(
        "the list has too few processors for each game to get its own",
    )?)?)
}
