//! Giving a setting its value.

use std::path::Path;

use elomill_arena::{Limit, Side};
use elomill_model::{FileKind, add_new};

use super::goal::GAMES_PER_PAIR;
use super::parse::{self, Input, once, or_off, parsed, whole};
use super::{Asset, Executable, Key, RepoAddress, SettingError, Settings, Target, Terms};

impl Settings {
    /// Sets `key` to `value`, in which a path starts from `relative_to`. A value that contradicts
    /// an earlier one is an error: to replace settings, use [`over`](Self::over).
    pub fn set(&mut self, key: &str, value: &str, relative_to: &Path) -> Result<(), SettingError> {
        let key = Key::find(key)?;
        self.assign(key, value, relative_to)
            .map_err(|problem| SettingError::new(key.name, problem))?;
        self.given.push(key);
        Ok(())
    }

    /// Sets `book` or a key for a network to a name in the library, whatever files there are.
    pub(crate) fn set_named(&mut self, key: &'static Key, name: &str) {
        let slot = match key.target {
            Target::Network => &mut self.terms_mut(key.split().0).network,
            _ => &mut self.book,
        };
        *slot = Some(Asset::Named {
            name: name.to_owned(),
            absence: format!("{name} is not a file"),
        });
        self.given.push(key);
    }

    pub(crate) fn terms_mut(&mut self, side: Option<Side>) -> &mut Terms {
        match side {
            Some(side) => &mut self.own_terms[side],
            None => &mut self.shared_terms,
        }
    }

    /// Notes that any path among the options of `side` starts from `folder`.
    pub(super) fn note_option_paths(&mut self, side: Option<Side>, folder: &Path) {
        let options = self.terms_mut(side).options.0.clone();
        let texts = options.into_iter().filter_map(|option| option.value);
        let paths = texts.map(|text| (text.clone(), parse::resolve_path(&text, folder)));
        add_new(&mut self.option_paths, paths);
    }

    fn assign(&mut self, key: &Key, text: &str, folder: &Path) -> Result<(), String> {
        let text = parse::filled(text)?;
        let (side, name) = key.split();
        // These two are changed as copies, so that a refused value leaves the settings as they were.
        let program_side = side.unwrap_or(Side::Dev);
        let (mut program, mut goal) = (self.programs[program_side].clone(), self.goal);
        let asset = |kind| Asset::new(kind, text, folder);
        match key.target {
            Target::Plain => self.values.assign(key, &Input { text, folder })?,
            Target::Repository => once(&mut program.repo, RepoAddress::new(text, folder))?,
            Target::Revision => once(&mut program.revision, text.to_owned())?,
            Target::Patch => once(&mut program.patch, parse::resolve_path(text, folder))?,
            Target::Executable => once(&mut program.executable, Executable::new(text, folder))?,
            Target::Bench => once(&mut program.bench, or_off(whole)(text)?)?,
            Target::Args => self.terms_mut(side).launch.set_args(text)?,
            Target::Dir => once(
                &mut self.terms_mut(side).launch.dir,
                (text.to_owned(), parse::resolve_path(text, folder)),
            )?,
            Target::Env => self.terms_mut(side).launch.add_variable(text)?,
            Target::ExtraFile => self
                .terms_mut(side)
                .launch
                .add_file(parse::resolve_path(text, folder))?,
            Target::SkipBench => once(
                &mut self.terms_mut(side).launch.skip_bench,
                parse::switch(text)?,
            )?,
            Target::Network => once(&mut self.terms_mut(side).network, asset(FileKind::Network))?,
            Target::Book => once(&mut self.book, asset(FileKind::Book))?,
            Target::Limit => once(&mut self.terms_mut(side).limit, limit(name, text)?).map_err(
                |_| "a limit is given already; keep one of tc, nodes, depth and movetime",
            )?,
            Target::Options => {
                self.terms_mut(side).options.add_text(text)?;
                self.note_option_paths(side, folder);
            }
            Target::UciOption(name) => self.shared_terms.options.add(name, Some(text))?,
            Target::Bounds => once(&mut goal.bounds, parsed(text)?)?,
            Target::Games => once(&mut goal.games, parse::games(text)?)?,
            Target::Iterations => once(
                &mut goal.games,
                parse::games(text)?.saturating_mul(GAMES_PER_PAIR),
            )?,
            Target::Seconds => once(&mut goal.seconds, parse::positive(text)?)?,
            Target::Precision => once(&mut goal.precision, parse::precision(text)?)?,
            Target::Alpha => once(&mut goal.alpha, parse::rate(text)?)?,
            Target::Beta => once(&mut goal.beta, parse::rate(text)?)?,
            Target::Model => once(&mut goal.model, parsed(text)?)?,
            Target::MaxGames => once(&mut goal.max_games, parse::games(text)?)?,
            Target::Stages => self.stages.push(text.to_owned()),
            Target::Freeze => self
                .freeze
                .extend(text.split(',').map(|it| it.trim().to_owned())),
        }
        if program.executable.is_some() && program.names_source() {
            let side = program_side;
            return Err(format!(
                "{side} is either an executable (`{side}-cmd`) or a source to build \
                 (`{side}`, `{side}-patch`, `{side}-repo`); keep one"
            ));
        }
        // Combined layers may already conflict, which is not the fault of an unrelated setting.
        if goal != self.goal {
            goal.check()?;
        }
        (self.programs[program_side], self.goal) = (program, goal);
        Ok(())
    }
}

fn limit(kind: &str, text: &str) -> Result<Limit, String> {
    match (kind, whole::<u64>(text)) {
        ("tc", _) => parsed(text),
        (_, Ok(number)) => parsed(&format!("{kind}={number}")),
        ("movetime", Err(_)) => parsed(&format!("{kind}={text}")),
        (_, Err(problem)) => Err(problem),
    }
}
