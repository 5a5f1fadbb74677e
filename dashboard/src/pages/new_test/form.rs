//! The fields of a new test. All but the first few come from the table of settings.

use elomill_model::{FileKind, Test};
use elomill_server::{Engine, NamedFile};
use elomill_submit::{
    ENTRANTS, FormField, FormSection, KIND, Key, RANGE, Scope, ValueKind, Workflow,
    built_in_presets,
};
use strum::VariantArray;

use crate::actions::SUBMISSION_KEY;
use crate::form::{Field, Form};

/// The hidden field that holds the commits of the review, so that a push cannot change them.
pub const REVIEWED: &str = "reviewed";

/// What the form says of a kind of work.
pub struct Wording {
    pub name: &'static str,
    pub purpose: &'static str,
    /// The label of its entrants or its range.
    arguments: &'static str,
}

pub fn wording(kind: Workflow) -> Wording {
    let (name, purpose, arguments) = match kind {
        Workflow::Tune => (
            "Tune",
            "Find better values for the engine's parameters.",
            "",
        ),
        Workflow::Speed => (
            "Speed test",
            "Measure a change that only alters speed, with no games.",
            "",
        ),
        Workflow::Datagen => (
            "Data generation",
            "Have the engine play itself, for positions to train on.",
            "",
        ),
        Workflow::Race => (
            "Race",
            "Test variants of a patch against one base, until the first passes.",
            "Variants",
        ),
        Workflow::Gauntlet => (
            "Gauntlet",
            "Play dev against several opponents.",
            "Opponents",
        ),
        Workflow::Tournament => (
            "Tournament",
            "Play each entrant against each other, and rate them all.",
            "Entrants",
        ),
        Workflow::History => (
            "History",
            "Measure the Elo of each commit of a range.",
            "Range of commits",
        ),
        Workflow::Bisect => (
            "Bisection",
            "Find the commit that lost Elo.",
            "From a good commit to a bad one",
        ),
        _ => ("Test", "Pick an engine and a branch.", ""),
    };
    Wording {
        name,
        purpose,
        arguments,
    }
}

pub struct TestForm<'a> {
    pub kind: Workflow,
    /// The test that is being cloned.
    pub original: Option<&'a Test>,
    pub engines: Vec<Engine>,
    pub books: Vec<NamedFile>,
    pub networks: Vec<NamedFile>,
}

impl TestForm<'_> {
    pub fn form(&self) -> Option<Form> {
        let (action, mut first) = match self.original {
            Some(test) => (format!("/tests/{}/clone", test.id), Vec::new()),
            None if self.engines.is_empty() => return None,
            None => ("/tests/new".to_owned(), self.source()),
        };
        let scope = self.original.map_or(Scope::Form, |_| Scope::Cloned);
        let fields_of = |section| {
            (self.kind.form_fields(scope, section).into_iter())
                .map(move |(key, it)| (it.rank, self.field(key, it)))
        };
        let (early, late): (Vec<_>, Vec<_>) =
            fields_of(FormSection::Main).partition(|(rank, _)| *rank < 0);
        // A repository comes before the branch that is looked for in it.
        let place = first.len().min(1);
        first.splice(place..place, early.into_iter().map(|(_, field)| field));
        first.extend(match self.original {
    Some(_) => [
        self.text("preset", "Preset").suggesting(built_in_presets()).hint("Replaces the limit, threads, hash and bounds, as the engine's elomill.toml has them"),
        self.text("name", "Name"),
    ],
    None => [
        Field::text("preset", "Preset").placeholder(if self.kind == Workflow::Datagen { "None: 5,000 nodes a move" } else { "stc" }),
        Field::text("name", "Name").placeholder("Made from what it plays"),
    ],
});
        first.extend(late.into_iter().map(|(_, field)| field));
        first.extend([Field::hidden(SUBMISSION_KEY), Field::hidden(REVIEWED)]);
        let mut form = Form::new(action, "Review", first);
        for &section in FormSection::VARIANTS
            .iter()
            .filter(|&&it| it != FormSection::Main)
        {
            form = form.folding(
                section.into(),
                fields_of(section).map(|(_, field)| field).collect(),
            );
        }
        Some(form)
    }

    fn field(&self, key: &Key, field: FormField) -> Field {
        let (label, hint, blank, choices) = (field.label, field.hint, field.blank, field.choices);
        let select = |choices: Vec<(&str, &str)>| {
            let unset = ("", blank.unwrap_or(self.blank_meaning()));
            Field::select(key.name, label, [vec![unset], choices].concat())
        };
        let mut field = if let Some(kind) = key.file_kind() {
            let files = match kind {
                FileKind::Book => &self.books,
                FileKind::Network => &self.networks,
            };
            let none = (kind == FileKind::Network).then_some(("off", "None"));
            select(
                files
                    .iter()
                    .map(|it| (&*it.name, &*it.name))
                    .chain(none)
                    .collect(),
            )
        } else {
            match key.value {
                _ if !choices.is_empty() => select(choices.to_vec()),
                _ if field.is_long => Field::long(key.name, label),
                ValueKind::Switch => select(vec![("true", "On"), ("false", "Off")]),
                ValueKind::Repeatable(_) => Field::lines(key.name, label),
                ValueKind::One(_) => self.text(key.name, label),
            }
        };
        if let Some(hint) = hint {
            field = field.hint(hint);
        }
        if let Some(blank) = blank {
            field = field.placeholder(blank);
        }
        field
    }

    fn source(&self) -> Vec<Field> {
        let engines = self.engines.iter().map(|it| (&it.name, &it.name));
        // Empty, because `forms.js` fetches the branches of the engine that is chosen.
        let branch = |side, label| Field::text(side, label).suggesting(Vec::<(&str, &str)>::new());
        let dev = branch("dev", "Dev")
            .placeholder("Branch, tag or commit")
            .required();
        let base = branch("base", "Base").placeholder("Where dev left the main branch");
        let label = wording(self.kind).arguments;
        let entrants = Field::lines(ENTRANTS, label).required().placeholder("A branch, tag or commit a line")
    .hint("Each with any settings of its own, as in: main Hash=64 repo=OtherEngine name=rival");
        let range = Field::text(RANGE, label)
            .placeholder("v1.0..main")
            .required();
        let own = match self.kind {
            Workflow::Tune | Workflow::Datagen => vec![dev],
            Workflow::Race => vec![entrants, base],
            Workflow::Gauntlet => vec![dev, entrants],
            Workflow::Tournament => vec![entrants],
            Workflow::History => vec![range, base.placeholder("The start of the range")],
            Workflow::Bisect => vec![range],
            _ => vec![dev, base],
        };
        let common = [
            Field::select("engine", "Engine", engines),
            Field::hidden(KIND),
        ];
        common.into_iter().chain(own).collect()
    }

    /// What a field that is left blank means.
    fn blank_meaning(&self) -> &'static str {
        if self.original.is_some() {
            "As before"
        } else {
            "From the preset"
        }
    }

    fn text(&self, key: &'static str, label: &'static str) -> Field {
        let mut settings = self
            .original
            .into_iter()
            .flat_map(|test| test.spec.inherited_settings(&test.frozen));
        let inherited = settings.find_map(|(known, value)| (known == key).then_some(value));
        Field::text(key, label)
            .placeholder(inherited.unwrap_or_else(|| self.blank_meaning().to_owned()))
    }
}
