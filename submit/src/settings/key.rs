//! The columns of the table of settings.

use elomill_arena::Side;
pub use elomill_arena::fold;
use elomill_model::FileKind;

/// A setting: a flag of `elomill test`, and a key of a test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// The flag without its dashes.
    pub name: &'static str,
    /// What it takes.
    pub value: ValueKind,
    /// One line about it, which ends with any default.
    pub help: &'static str,
    /// The heading that it is listed under.
    pub heading: &'static str,
    /// Where it may be set besides flags and test files.
    #[doc(hidden)]
    pub scopes: &'static [Scope],
    /// Its field in the form for a new test.
    #[doc(hidden)]
    pub field: Option<FormField>,
    pub(crate) group: Group,
    #[doc(hidden)]
    pub target: Target,
}

/// What a setting takes. The text is a placeholder for the value, such as `FILE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// Nothing as a flag; `true` or `false` anywhere else.
    Switch,
    /// One value.
    One(&'static str),
    /// One value each time that it is given.
    Repeatable(&'static str),
}

/// A place that takes only some of the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// An engine's `elomill.toml`. It comes from the code under test, so it must not choose dev, nor
    /// what is run, written or sent on the user's machine.
    Project,
    /// A new test from the dashboard or the API. The coordinator reads these settings on its own
    /// machine, so none may be a path or a program.
    Form,
    /// A clone, which has the limits of a form and keeps its original's engines.
    Cloned,
    /// A later stage of a chain, which keeps the first one's engines.
    Stage,
}

/// Settings that the same kinds of work take. `Workflow::groups` lists those of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    All,
    /// Which program dev is.
    DevProgram,
    /// Dev's own limit, options and network.
    DevTerms,
    /// Base's program and terms.
    Base,
    /// The order of the book, which self-play makes anew.
    Paired,
    Sprt,
    Games,
    Precision,
    MaxGames,
    Stages,
    Tune,
    Datagen,
    Race,
    Speed,
}

/// Where a value is stored. All but `Plain` depend on other settings; see `Settings::assign`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A field of its own in `Values`, which a higher layer replaces.
    Plain,
    Repository,
    Revision,
    Patch,
    Executable,
    Bench,
    Args,
    Dir,
    Env,
    ExtraFile,
    SkipBench,
    Network,
    Book,
    Limit,
    Options,
    /// The UCI option of this name.
    UciOption(&'static str),
    Bounds,
    Games,
    Iterations,
    Seconds,
    Precision,
    Alpha,
    Beta,
    Model,
    MaxGames,
    Stages,
    Freeze,
}

/// How a setting appears in the form for a new test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormField {
    pub section: FormSection,
    /// Lower ranks come first in a section, and equal ones in the order of the table.
    pub rank: i8,
    pub label: &'static str,
    pub hint: Option<&'static str>,
    /// What an empty field means, if that is not the preset's or the original's value.
    pub blank: Option<&'static str>,
    /// The values to choose from, each with its label. With none, any text can be typed.
    pub choices: &'static [(&'static str, &'static str)],
    /// Whether its one value may have several lines.
    pub is_long: bool,
}

/// A part of that form. All but the first are folded away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
pub enum FormSection {
    Main,
    #[strum(to_string = "Limits and options")]
    Terms,
    #[strum(to_string = "When it ends")]
    Goal,
    #[strum(to_string = "Book, networks and adjudication")]
    Rules,
    #[strum(to_string = "Queue and build")]
    Queue,
}

impl FormSection {
    pub(super) const fn field(self, label: &'static str) -> FormField {
        FormField {
            section: self,
            rank: 0,
            label,
            hint: None,
            blank: None,
            choices: &[],
            is_long: false,
        }
    }
}

impl FormField {
    pub(super) const fn rank(self, rank: i8) -> Self {
        Self { rank, ..self }
    }

    pub(super) const fn long(self) -> Self {
        Self {
            is_long: true,
            ..self
        }
    }

    pub(super) const fn hint(mut self, hint: &'static str) -> Self {
        self.hint = Some(hint);
        self
    }

    pub(super) const fn blank(mut self, meaning: &'static str) -> Self {
        self.blank = Some(meaning);
        self
    }

    pub(super) const fn choices(self, choices: &'static [(&'static str, &'static str)]) -> Self {
        Self { choices, ..self }
    }
}

impl Key {
    /// The kind of file that it names, if a name from the library will do.
    #[doc(hidden)]
    pub fn file_kind(&self) -> Option<FileKind> {
        match self.target {
            Target::Book => Some(FileKind::Book),
            Target::Network => Some(FileKind::Network),
            _ => None,
        }
    }

    /// The side that the setting is for, if only one, and the rest of its name.
    pub(super) fn split(&self) -> (Option<Side>, &'static str) {
        match self.name.split_once('-').unwrap_or((self.name, "")) {
            ("dev", rest) => (Some(Side::Dev), rest),
            ("base", rest) => (Some(Side::Base), rest),
            _ => (None, self.name),
        }
    }
}
