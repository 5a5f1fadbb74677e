//! The engine's state between commands, and what each command does to it.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::{
    UciError,
    command::Command,
    go::Go,
    options::{DEFAULT_OVERHEAD_MS, Setting},
    output, puzzles,
    search_thread::SearchThread,
};
use crate::{
    bench,
    chess::{self, Game, Move, Notation, Position},
    genfens,
    human::{Style, policy::Policy},
    search::{Search, Table},
};

pub struct Session {
    game: Game,
    search: Arc<Mutex<Search>>,
    uses_tree: bool,
    style: Style,
    notation: Notation,
    overhead: Duration,
    search_thread: Option<SearchThread>,
    has_quit: bool,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            // Setting up a position builds the attack tables, before any clock runs.
            game: Game::default(),
            search: Arc::new(Mutex::new(Search::with_built_in_weights(Table::default()))),
            uses_tree: false,
            style: Style::new(None),
            notation: Notation::Standard,
            overhead: Duration::from_millis(DEFAULT_OVERHEAD_MS),
            search_thread: None,
            has_quit: false,
        }
    }
}

impl Session {
    pub fn execute(&mut self, command: Command) -> Result<(), UciError> {
        match command {
            Command::Uci => output::identify(),
            Command::IsReady => output::send("readyok"),
            Command::NewGame => self.new_game(),
            Command::SetOption(setting) => self.set(setting)?,
            Command::Position { start, moves } => self.set_up(start, &moves)?,
            Command::Go(go) => self.start_search(&go)?,
            Command::Stop => self.signal(SearchThread::stop),
            Command::PonderHit => self.signal(SearchThread::ponder_hit),
            Command::Quit => {
                self.signal(SearchThread::stop);
                self.has_quit = true;
            }
            Command::Bench { depth } => self.bench(depth),
            Command::Perft { depth } => self.perft(depth),
            Command::Genfens { count, seed, book } => genfens(count, seed, book)?,
            Command::Tunables => output::tunables(),
            Command::Difficulty { moves } => {
                self.finish_search();
                puzzles::rate(&self.game, self.play_line(&mut self.game.clone(), &moves)?)?;
            }
            Command::Puzzles { path } => {
                self.finish_search();
                puzzles::find(path)?;
            }
            Command::Ignored => {}
        }
        Ok(())
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Returns once no search is running.
    pub fn finish_search(&mut self) {
        if let Some(search_thread) = self.search_thread.take() {
            search_thread.finish();
        }
    }

    fn signal(&self, signal: fn(&SearchThread)) {
        if let Some(search_thread) = &self.search_thread {
            signal(search_thread);
        }
    }

    fn new_game(&mut self) {
        self.search().clear();
        self.game = Game::default();
    }

    /// Waits until no search is using it.
    fn search(&mut self) -> MutexGuard<'_, Search> {
        self.finish_search();
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&mut self, setting: Setting) -> Result<(), UciError> {
        match setting {
            Setting::Hash { megabytes } => {
                let table = Table::with_megabytes(megabytes)
                    .map_err(|_| UciError::OutOfMemory(megabytes))?;
                self.search().table = table;
            }
            Setting::ClearHash => self.search().clear(),
            Setting::Threads(threads) => self.search().set_threads(threads),
            Setting::Lines(lines) => {
                self.search().lines = lines.try_into().unwrap_or(NonZeroUsize::MIN);
            }
            Setting::Tunable(tunable, value) => *(tunable.field)(&mut self.search().params) = value,
            Setting::Network(network) => self.search().weights = Some(network),
            Setting::UseNetwork(on) => self.search().evaluation.uses_network = on,
            Setting::UseAvx2(on) => self.search().evaluation.allows_avx2 = on,
            Setting::Without(feature) => self.search().without = feature,
            Setting::MoveOverhead(overhead) => self.overhead = overhead,
            Setting::Notation(notation) => self.notation = notation,
            Setting::UseTree(on) => self.uses_tree = on,
            Setting::Policy(policy) => self.style.policy = Some(policy),
            Setting::Level(level) => self.style.level = level,
            Setting::Temperature(temperature) => self.style.temperature = temperature,
            Setting::Seed(seed) => self.style.seed = seed,
            Setting::Ignored => {}
        }
        if self.plays_by_tree() {
            // Reads the policy before any clock runs.
            self.style.policy.get_or_insert_with(Policy::built_in);
        }
        Ok(())
    }

    fn plays_by_tree(&self) -> bool {
        self.uses_tree || self.style.level.is_some()
    }

    fn play_line(&self, game: &mut Game, words: &[&str]) -> Result<Vec<Move>, UciError> {
        let line = self.notation.play_line(game, words);
        line.map_err(|word| UciError::IllegalMove(word.into()))
    }

    fn set_up(&mut self, start: Position, moves: &[&str]) -> Result<(), UciError> {
        let mut game = Game::new(start);
        self.play_line(&mut game, moves)?;
        self.game = game;
        Ok(())
    }

    fn start_search(&mut self, go: &Go) -> Result<(), UciError> {
        self.finish_search();
        let limits = go.limits(self.game.position(), self.notation, self.overhead);
        // Only alpha-beta can be sure to miss no mate.
        let style = (self.plays_by_tree() && limits.mate.is_none()).then(|| self.style.clone());
        let search_thread = SearchThread::start(
            go,
            limits,
            self.game.clone(),
            Arc::clone(&self.search),
            style,
            self.notation,
        );
        self.search_thread = Some(search_thread.map_err(UciError::Thread)?);
        Ok(())
    }

    fn bench(&mut self, depth: i32) {
        let (nodes, elapsed) = bench::run(&self.search(), depth);
        output::total(nodes, elapsed);
    }

    /// Prints the count under each move too, which helps to locate a bug in move generation.
    fn perft(&mut self, depth: u8) {
        self.finish_search();
        let (position, started) = (self.game.position(), Instant::now());
        let mut total = 0;
        for &mv in position.legal_moves().iter() {
            let nodes = chess::perft(&position.play(mv), depth - 1);
            output::send(format!("{}: {nodes}", self.notation.write(mv)));
            total += nodes;
        }
        output::total(total, started.elapsed());
    }
}

fn genfens(count: usize, seed: u64, book: Option<&str>) -> Result<(), UciError> {
    let read = |path| {
        genfens::read_book(path)
            .ok_or_else(|| UciError::bad_value("book", "None or the path of an EPD file"))
    };
    let mut openings = genfens::openings(seed, book.map(read).transpose()?);
    for _ in 0..count {
        let position = openings.next();
        let position =
            position.ok_or_else(|| UciError::bad_value("book", "a file with level positions"))?;
        output::send(format!("info string genfens {position}"));
    }
    Ok(())
}
