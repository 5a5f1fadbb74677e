//! One labelled control of a form.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::error::Error;
use crate::fields::Fields;
use crate::text::FormatText;

/// The values that can be chosen, each with its label.
type Choices = Vec<(String, String)>;

#[derive(Template)]
#[template(path = "parts/field.html")]
pub struct Field {
    pub(super) name: &'static str,
    label: &'static str,
    control: Control,
    hint: Option<&'static str>,
    placeholder: String,
    /// What a password manager should take it for.
    autocomplete: &'static str,
    is_required: bool,
    /// Whether it takes the whole width.
    is_long: bool,
    value: String,
    mistake: Option<String>,
}

impl HtmlSafe for Field {}

enum Control {
    Text,
    /// Text, with suggestions.
    Suggest(Choices),
    Select(Choices),
    Lines,
    Password,
    File,
    Hidden,
}

impl Field {
    fn new(name: &'static str, label: &'static str, control: Control) -> Self {
        Self {
            name,
            label,
            control,
            hint: None,
            placeholder: String::new(),
            autocomplete: "off",
            is_required: false,
            is_long: false,
            value: String::new(),
            mistake: None,
        }
    }

    pub fn text(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, Control::Text)
    }

    pub fn lines(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, Control::Lines)
    }

    pub fn long(name: &'static str, label: &'static str) -> Self {
        Self {
            is_long: true,
            ..Self::lines(name, label)
        }
    }

    pub fn password(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, Control::Password).required()
    }

    /// Like a password, but it may be left blank, and browsers do not fill it with a saved one.
    pub fn secret(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, Control::Password).autocomplete("new-password")
    }

    pub fn file(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, Control::File).required()
    }

    pub fn hidden(name: &'static str) -> Self {
        Self::new(name, "", Control::Hidden)
    }

    pub fn select(
        name: &'static str,
        label: &'static str,
        choices: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        Self::new(name, label, Control::Select(collect(choices)))
    }

    pub fn suggesting(
        mut self,
        choices: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.control = Control::Suggest(collect(choices));
        self
    }

    pub fn hint(mut self, hint: &'static str) -> Self {
        self.hint = Some(hint);
        self
    }

    pub fn placeholder(mut self, text: impl Into<String>) -> Self {
        self.placeholder = text.into();
        self
    }

    pub fn autocomplete(mut self, purpose: &'static str) -> Self {
        self.autocomplete = purpose;
        self
    }

    pub fn required(mut self) -> Self {
        self.is_required = true;
        self
    }

    /// A password is never sent back.
    pub(super) fn show(&mut self, typed: &Fields, mistake: Option<&Error>) {
        if !matches!(self.control, Control::Password) {
            typed.raw(self.name).clone_into(&mut self.value);
        }
        self.mistake = mistake.map(|it| it.message.capitalized());
    }

    pub(super) fn is_file(&self) -> bool {
        matches!(self.control, Control::File)
    }

    pub(super) fn is_in_use(&self) -> bool {
        !self.value.is_empty() || self.mistake.is_some()
    }

    fn rows(&self) -> usize {
        self.value
            .lines()
            .count()
            .clamp(2 + usize::from(self.is_long), 24)
    }

    fn input_type(&self) -> &'static str {
        match self.control {
            Control::Password => "password",
            Control::File => "file",
            _ => "text",
        }
    }
}

fn collect(choices: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Choices {
    let choices = choices.into_iter();
    choices
        .map(|(value, label)| (value.into(), label.into()))
        .collect()
}
