//! A running engine, and its options as fastchess treats them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use elomill_arena::{
    Declaration, DirectEngine, EngineCommand, Fault, OptionKind, StartError, decode_line,
};

use crate::console::Console;
use crate::settings::{Entrant, Settings, Variant};

pub struct Player<'a> {
    pub entrant: &'a Entrant,
    pub engine: DirectEngine,
    /// What it calls itself and its author.
    pub id_name: String,
    pub id_author: String,
    /// Its options, each with its present value.
    options: Vec<(Declaration, String)>,
}

/// How to start an engine.
pub fn command(entrant: &Entrant, console: &Console) -> Result<EngineCommand> {
    let Entrant {
        name,
        dir,
        cmd,
        args,
        ..
    } = entrant;
    let working_dir = Path::new(".").join(dir);
    let in_path = dir.is_empty().then(|| which::which(cmd).ok()).flatten();
    let program: PathBuf = in_path.unwrap_or_else(|| working_dir.join(cmd));
    ensure!(
        program.is_file()
            || program
                .with_added_extension(std::env::consts::EXE_EXTENSION)
                .is_file(),
        "the engine {name} does not exist: {}",
        Path::new(dir).join(cmd).display()
    );
    // On Windows a backslash belongs to a path, and escapes nothing.
    let args = args.replace('\\', if cfg!(windows) { r"\\" } else { r"\" });
    Ok(EngineCommand {
        program,
        args: shlex::split(&args)
            .with_context(|| format!("the args of {name} have an open quote"))?,
        working_dir,
        log: console.engine_log(name),
        ..EngineCommand::default()
    })
}

impl<'a> Player<'a> {
    pub fn start(
        entrant: &'a Entrant,
        command: &EngineCommand,
        settings: &Settings,
        console: &Console,
    ) -> Result<Self, StartError> {
        let (mut id_name, mut id_author, mut options) = (String::new(), String::new(), Vec::new());
        let on_line = |line: &[u8]| {
            let text = decode_line(line);
            if let Some(name) = text.strip_prefix("id name ") {
                name.clone_into(&mut id_name);
            } else if let Some(author) = text.strip_prefix("id author ") {
                author.clone_into(&mut id_author);
            } else if let Some(declared) = Declaration::parse(line) {
                let default = text
                    .split_whitespace()
                    .skip_while(|&word| word != "default")
                    .nth(1);
                options.push((declared, default.unwrap_or_default().to_owned()));
            }
        };
        let [startup, ping] = [settings.startup_ms, settings.ping_ms].map(Duration::from_millis);
        let engine = DirectEngine::start(command, startup, ping, &console.stop, on_line)?;
        Ok(Self {
            entrant,
            engine,
            id_name,
            id_author,
            options,
        })
    }

    /// Sets every option again. One that the engine would not take is left out with a warning.
    pub fn new_game(&mut self, settings: &Settings, console: &Console) -> Result<(), Fault> {
        let given = self.entrant.options.iter();
        let mut wanted: Vec<_> = given
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect();
        // An engine clears a new hash table with the threads that it has then.
        wanted.sort_by_key(|&(name, _)| name != "Threads");
        if settings.variant == Variant::FischeRandom {
            wanted.push(("UCI_Chess960", "true"));
        }
        let mut lines = String::new();
        for (name, value) in wanted {
            match self.set(name, value) {
                Ok(line) => lines.push_str(&line),
                Err(problem) => console.warn(format_args!("Warning; {problem}")),
            }
        }
        lines.push_str("ucinewgame\n");
        self.engine.tell(
            &lines,
            Duration::from_millis(settings.ucinewgame_ms),
            &console.stop,
        )
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        let option = self
            .options
            .iter()
            .find(|(declared, _)| declared.name == name);
        option.map(|(_, value)| value.as_str())
    }

    /// The line that sets an option, or the warning in the words that Fishtest looks for.
    fn set(&mut self, name: &str, value: &str) -> Result<String, String> {
        let engine = &self.entrant.name;
        let option = self
            .options
            .iter_mut()
            .find(|(declared, _)| declared.name == name);
        let (declared, present) =
            option.ok_or_else(|| format!("{engine} doesn't have option {name}"))?;
        let is_valid = match &declared.kind {
            OptionKind::Button if value == "true" => return Ok(format!("setoption name {name}\n")),
            OptionKind::Button => false,
            OptionKind::Check => matches!(value, "true" | "false"),
            OptionKind::Spin { min, max, .. } => {
                // Tuners send fractions, of which only the whole part is checked.
                let mut parts = value
                    .trim_start()
                    .split(|c: char| !c.is_ascii_digit() && c != '-' && c != '+');
                let whole = parts.next().and_then(|whole| whole.parse().ok()).ok_or_else(|| {
                    format!("Failed to set option {name} with value {value} for engine {engine}: not a number")
                })?;
                (*min..=*max).contains(&whole)
            }
            OptionKind::Combo(choices) => choices.iter().any(|choice| choice == value),
            OptionKind::Text => true,
        };
        if !is_valid || value.contains(['\n', '\r']) {
            return Err(format!("Invalid value for option {name}; {value}"));
        }
        value.clone_into(present);
        Ok(format!("setoption name {name} value {value}\n"))
    }
}
