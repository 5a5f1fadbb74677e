//! The fields of a new test. Their names are the keys of its settings.

use elomill_model::Test;
use elomill_server::{Engine, NamedFile};
use elomill_submit::built_in_presets;

use super::REVIEWED;
use crate::acts::SUBMISSION_KEY;
use crate::form::{Field, Form};

pub struct Questions<'a> {
    /// The test that is being cloned.
    pub original: Option<&'a Test>,
    pub engines: Vec<Engine>,
    pub books: Vec<NamedFile>,
    pub networks: Vec<NamedFile>,
}

impl Questions<'_> {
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
        let form = Form::new(action, "Review", first)
            .folding("Limits and options", self.terms())
            .folding("When it ends", self.goal())
            .folding("Book, networks and adjudication", self.games())
            .folding("Queue and build", self.rest());
        Some(form)
    }

    fn source(&self) -> Vec<Field> {
        let engines = self.engines.iter().map(|it| (&it.name, &it.name));
        // The page's script fills these in.
        let branches = || Vec::<(&str, &str)>::new();
        let dev = Field::text("dev", "Dev").suggesting(branches()).required();
        let base = Field::text("base", "Base").suggesting(branches());
        vec![
            Field::select("engine", "Engine", engines),
            dev.placeholder("Branch, tag or commit"),
            base.placeholder("Where dev left the main branch"),
        ]
    }

    fn terms(&self) -> Vec<Field> {
        let options = |name, label| Field::lines(name, label).placeholder("Name=value, one a line");
        vec![
            self.text("tc", "Limit")
                .hint("8+0.08, 40/60, N=25000, D=8 or MT=100"),
            self.text("dev-tc", "Limit of dev alone"),
            self.text("base-tc", "Limit of base alone"),
            options("option", "UCI options"),
            options("dev-option", "Options of dev alone"),
            options("base-option", "Options of base alone"),
            self.text("threads", "Threads"),
            self.text("hash", "Hash in MB"),
        ]
    }

    fn goal(&self) -> Vec<Field> {
        let models = [
            ("", self.default()),
            ("normalized", "Normalized Elo"),
            ("logistic", "Logistic Elo"),
        ];
        vec![
            self.text("sprt", "SPRT bounds").hint("Such as 0,5 or -5,0"),
            Field::select("model", "Scale of the bounds", models),
            self.text("max-games", "Most games"),
            self.text("alpha", "False passes (α)"),
            self.text("beta", "False failures (β)"),
            self.text("games", "Fixed number of games")
                .hint("In place of an SPRT"),
        ]
    }

    fn games(&self) -> Vec<Field> {
        let mut fields = vec![
            self.file("book", "Book", &self.books),
            self.file("dev-network", "Network of dev", &self.networks),
            self.file("base-network", "Network of base", &self.networks),
            self.text("resign", "Resign")
                .hint("movecount=3 score=600, or off"),
            self.text("draw", "Draw")
                .hint("movenumber=34 movecount=8 score=20, or off"),
            Field::text("seed", "Seed of the book").placeholder("Random"),
        ];
        if self.original.is_none() {
            let variants = [
                ("", self.default()),
                ("false", "Standard"),
                ("true", "Chess960"),
            ];
            fields.push(Field::select("chess960", "Variant", variants));
        }
        fields
    }

    fn rest(&self) -> Vec<Field> {
        let mut fields = vec![
            Field::text("priority", "Priority")
                .placeholder("0")
                .hint("Higher ones are played first"),
            self.text("weight", "Weight")
                .hint("Its share among those of its priority"),
        ];
        if self.original.is_none() {
            let bench = |name, label| Field::text(name, label).placeholder("From its commit");
            fields.extend([
                self.text("compiler", "Compiler"),
                bench("dev-bench", "Bench of dev").hint("Nodes, or off"),
                bench("base-bench", "Bench of base").hint("Nodes, or off"),
            ]);
        }
        fields
    }

    /// What a field that is left blank means.
    fn default(&self) -> &'static str {
        if self.original.is_some() {
            "As before"
        } else {
            "From the preset"
        }
    }

    fn text(&self, key: &'static str, label: &'static str) -> Field {
        let mut heritage = self
            .original
            .into_iter()
            .flat_map(|test| test.spec.heritage());
        let inherited = heritage.find_map(|(known, value)| (known == key).then_some(value));
        Field::text(key, label).placeholder(inherited.unwrap_or_else(|| self.default().to_owned()))
    }

    fn file(&self, key: &'static str, label: &'static str, files: &[NamedFile]) -> Field {
        let names = files
            .iter()
            .map(|file| (file.name.as_str(), file.name.as_str()));
        Field::select(key, label, [("", self.default())].into_iter().chain(names))
    }
}
