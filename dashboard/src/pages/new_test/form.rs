//! The fields of a new test. All but the first few come from the table of settings.

use elomill_model::{FileKind, Test};
use elomill_server::{Engine, NamedFile};
use elomill_submit::{FormField, FormSection, Key, Scope, ValueKind, built_in_presets};
use strum::VariantArray;

use crate::actions::SUBMISSION_KEY;
use crate::form::{Field, Form};

/// The hidden field that holds the commits of the review, so that a push cannot change them.
pub const REVIEWED: &str = "reviewed";

pub struct TestForm<'a> {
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
        let preset = self.text("preset", "Preset").suggesting(built_in_presets());
        first.extend([
            match self.original {
                Some(_) => preset.hint("Replaces the limit, threads, hash and bounds, as the engine's elomill.toml has them"),
                None => preset
                    .placeholder("stc")
                    .hint("Or type one from the engine's elomill.toml, which can also change those listed"),
            },
            match self.original {
                Some(_) => self.text("name", "Name"),
                None => Field::text("name", "Name").placeholder("Dev's branch"),
            },
            Field::hidden(SUBMISSION_KEY),
            Field::hidden(REVIEWED),
        ]);
        let scope = self.original.map_or(Scope::Form, |_| Scope::Cloned);
        let mut form = Form::new(action, "Review", first);
        for &section in FormSection::VARIANTS {
            let all = scope.keys().filter_map(|key| Some((key, key.field?)));
            let mut fields: Vec<_> = all.filter(|(_, it)| it.section == section).collect();
            fields.sort_by_key(|(_, field)| field.rank);
            let fields = fields.into_iter().map(|(key, it)| self.field(key, it));
            form = form.folding(section.into(), fields.collect());
        }
        Some(form)
    }

    fn field(&self, key: &Key, field: FormField) -> Field {
        let (label, hint, blank, choices) = (field.label, field.hint, field.blank, field.choices);
        let select = |choices: Vec<(&str, &str)>| {
            Field::select(
                key.name,
                label,
                [vec![("", self.blank_meaning())], choices].concat(),
            )
        };
        let mut field = if let Some(kind) = key.file_kind() {
            let files = match kind {
                FileKind::Book => &self.books,
                FileKind::Network => &self.networks,
            };
            select(files.iter().map(|it| (&*it.name, &*it.name)).collect())
        } else {
            match key.value {
                _ if !choices.is_empty() => select(choices.to_vec()),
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
        let branches = || Vec::<(&str, &str)>::new();
        let dev = Field::text("dev", "Dev").suggesting(branches()).required();
        let base = Field::text("base", "Base").suggesting(branches());
        vec![
            Field::select("engine", "Engine", engines),
            dev.placeholder("Branch, tag or commit"),
            base.placeholder("Where dev left the main branch"),
        ]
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
