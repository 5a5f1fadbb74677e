//! A UCI engine that plays moves from a list and misbehaves on request.
//!
//! `scripted.rs` compiles this file on its own, so it can use only the standard library. Its
//! arguments are a directory for its log, a quirk, the number of the one search that shows the
//! quirk (0 for all), the moves separated by commas, and then the lines to print in each search.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

/// The file that gets every line that the engine receives.
pub const LOG_FILE: &str = "log";

/// The file on which every live process of the engine holds a shared lock.
pub const ALIVE_FILE: &str = "alive";

/// How long [`Quirk::Slow`] thinks.
pub const SLOW_SEARCH: Duration = Duration::from_millis(50);

/// After this the process ends whatever it is doing, in case a failed test leaves it behind.
const LIFETIME: Duration = Duration::from_mins(2);

const DECLARATIONS: &str = "id name Scripted
option name Hash type spin default 16 min 1 max 1024
option name Threads type spin default 1 min 1 max 64
option name Eval File type string default <empty>
option name Clear Hash type button
option name UCI_Chess960 type check default false
uciok";

macro_rules! quirks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A way to misbehave.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Quirk { $($(#[$doc])* $name,)* }

        const QUIRKS: &[Quirk] = &[$(Quirk::$name,)*];
    };
}

quirks! {
    /// Behaves.
    None,
    /// Greets with text that mentions UCI's keywords.
    Banner,
    /// Ends lines with CRLF.
    Crlf,
    /// Puts tabs and runs of spaces between words.
    Whitespace,
    /// Prints bytes that are not UTF-8.
    BadUtf8,
    /// Writes 1 MB to standard error in the middle of `bestmove`.
    StderrMidline,
    /// Prints a 5 MB line before its move.
    HugeLine,
    /// Sends its move twice at once.
    TwoBestmoves,
    /// Sends its move again just before its next answer.
    Echo,
    /// Sends its move again in the same write as its next answer.
    CloseEcho,
    /// Follows its move with `bestmove 0000` when the next command arrives.
    Afterthought,
    /// Thinks for [`SLOW_SEARCH`].
    Slow,
    /// Keeps answering `isready`, but holds its move back until the next `go`.
    Late,
    /// Exits with status 7 instead of moving.
    Exit,
    /// Exits, leaving a child that holds its standard output.
    ExitWithChild,
    /// Exits right after its move.
    ExitAfterMove,
    /// Stops reading and writing right after its move.
    HangAfterMove,
    /// Stops reading and writing instead of moving.
    Silent,
    /// Prints `info` lines for ever.
    Flood,
    /// Prints one line for ever.
    EndlessLine,
    /// Ignores `quit` and the end of its input.
    IgnoreQuit,
    /// Never answers `uci`.
    NoUciok,
    /// Stops reading after `uciok`.
    Deaf,
    /// Exits with status 7 on `ucinewgame`.
    ExitOnNewGame,
    /// Says on `ucinewgame` that it cannot load `new.nnue`, and would play on.
    RefuseOnNewGame,
}

struct Engine {
    log: PathBuf,
    quirk: Quirk,
    quirky_search: usize,
    moves: Vec<String>,
    infos: Vec<String>,
    ply: usize,
    /// A line to print at the next `go`.
    held: Option<String>,
    has_afterthought: bool,
}

fn main() -> io::Result<()> {
    thread::spawn(|| {
        thread::sleep(LIFETIME);
        process::exit(1);
    });
    let args: Vec<String> = env::args().skip(1).collect();
    let [dir, quirk, search, moves, infos @ ..] = &args[..] else {
        // The child of `ExitWithChild`, which has inherited the lock as its standard input.
        hang();
    };
    let alive = File::create(PathBuf::from(dir).join(ALIVE_FILE))?;
    alive.lock_shared()?;
    let quirk = QUIRKS.iter().find(|known| format!("{known:?}") == *quirk);
    let engine = Engine {
        log: PathBuf::from(dir).join(LOG_FILE),
        quirk: *quirk.expect("a known quirk"),
        quirky_search: search.parse().expect("a search number"),
        moves: moves.split(',').map(str::to_owned).collect(),
        infos: infos.to_vec(),
        ply: 0,
        held: None,
        has_afterthought: false,
    };
    engine.run(&alive)
}

impl Engine {
    fn run(mut self, alive: &File) -> io::Result<()> {
        let mut log = File::options().create(true).append(true).open(&self.log)?;
        if self.quirk == Quirk::Banner {
            self.say("Scripted 1.0\n\nsend uci and wait for uciok\nthen go gives a bestmove")?;
        }
        for line in io::stdin().lines() {
            let line = line?;
            log.write_all(format!("{line}\n").as_bytes())?;
            if line == "quit" {
                break;
            }
            self.obey(&line, alive)?;
        }
        if self.quirk == Quirk::IgnoreQuit {
            hang();
        }
        Ok(())
    }

    fn obey(&mut self, line: &str, alive: &File) -> io::Result<()> {
        if std::mem::take(&mut self.has_afterthought) {
            self.say("bestmove 0000")?;
        }
        let mut words = line.split(' ');
        match (words.next(), self.quirk) {
            (Some("uci"), Quirk::NoUciok) => eprintln!("cannot find my network"),
            (Some("uci"), Quirk::Deaf) => {
                self.say(DECLARATIONS)?;
                hang();
            }
            (Some("uci"), _) => self.say(DECLARATIONS)?,
            (Some("isready"), _) => self.say("readyok")?,
            (Some("ucinewgame"), Quirk::ExitOnNewGame) => crash(),
            (Some("ucinewgame"), Quirk::RefuseOnNewGame) => {
                self.say("info string error: cannot load new.nnue")?;
            }
            (Some("position"), _) => {
                self.ply = words.skip_while(|&word| word != "moves").skip(1).count();
            }
            (Some("go"), _) => self.search(alive)?,
            _ => {}
        }
        Ok(())
    }

    fn search(&mut self, alive: &File) -> io::Result<()> {
        if let Some(held) = self.held.take_if(|_| self.quirk != Quirk::CloseEcho) {
            self.say(&held)?;
            thread::sleep(SLOW_SEARCH);
        }
        if let Some(info) = self.infos.get(self.ply / 2).or(self.infos.last()) {
            self.say(info)?;
        }
        // A runner that plays on past the end of the script gets an illegal move.
        let mv = self.moves.get(self.ply).map_or("0000", String::as_str);
        let best = format!("bestmove {mv}");
        let quirk = self.quirk_of_this_search()?;
        misbehave_before_move(quirk, alive)?;
        match quirk {
            Quirk::Late => {}
            Quirk::StderrMidline => {
                write(b"bestm")?;
                io::stderr().write_all(&vec![b'e'; 1_000_000])?;
                self.say(&best["bestm".len()..])?;
            }
            Quirk::TwoBestmoves => self.say(&format!("{best}\n{best}"))?,
            _ => match self.held.take() {
                Some(held) => self.say(&format!("{held}\n{best}"))?,
                None => self.say(&best)?,
            },
        }
        match quirk {
            Quirk::Late | Quirk::Echo | Quirk::CloseEcho => self.held = Some(best),
            Quirk::Afterthought => self.has_afterthought = true,
            Quirk::ExitAfterMove => crash(),
            Quirk::HangAfterMove => hang(),
            _ => {}
        }
        Ok(())
    }

    /// Searches are counted in the log, which outlasts a restart.
    fn quirk_of_this_search(&self) -> io::Result<Quirk> {
        let log = fs::read_to_string(&self.log)?;
        let search = log.lines().filter(|line| line.starts_with("go")).count();
        let is_due = [0, search].contains(&self.quirky_search);
        Ok(if is_due { self.quirk } else { Quirk::None })
    }

    fn say(&self, lines: &str) -> io::Result<()> {
        let text = format!("{lines}\n");
        let text = match self.quirk {
            Quirk::Crlf => text.replace('\n', "\r\n"),
            Quirk::Whitespace => text.replace(' ', " \t  ").replace('\n', "\t\n "),
            _ => text,
        };
        write(text.as_bytes())
    }
}

fn misbehave_before_move(quirk: Quirk, alive: &File) -> io::Result<()> {
    match quirk {
        Quirk::BadUtf8 => write(b"info string \xff\xfe caf\xe9 \xc3\n")?,
        Quirk::HugeLine => write(format!("info string {}\n", "x".repeat(5_000_000)).as_bytes())?,
        Quirk::Slow => thread::sleep(SLOW_SEARCH),
        Quirk::Exit => crash(),
        Quirk::ExitWithChild => {
            let lock = Stdio::from(alive.try_clone()?);
            Command::new(env::current_exe()?).stdin(lock).spawn()?;
            crash();
        }
        Quirk::Silent => hang(),
        Quirk::Flood => flood("info depth 9 currmove e2e4 nodes 123456\n")?,
        Quirk::EndlessLine => flood("no end in sight ")?,
        _ => {}
    }
    Ok(())
}

fn write(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes)?;
    io::stdout().flush()
}

fn flood(text: &str) -> io::Result<()> {
    let block = text.repeat(2000);
    loop {
        write(block.as_bytes())?;
        thread::sleep(Duration::from_millis(2));
    }
}

fn crash() -> ! {
    eprintln!("out of cheese");
    process::exit(7)
}

fn hang() -> ! {
    loop {
        thread::park();
    }
}
