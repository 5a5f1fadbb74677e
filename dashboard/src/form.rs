//! Forms. Each carries the viewer's CSRF secret, keeps what was typed, and shows a mistake beside
//! its field.

mod field;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub use self::field::Field;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::layout::render;
use crate::text::FormatText;
use crate::viewer::Viewer;

/// What was sent in a form, and why it was refused. The default is a form that is yet to be sent.
#[derive(Default)]
pub struct FormState {
    pub typed: Fields,
    mistake: Option<Error>,
}

#[derive(Template)]
#[template(path = "parts/form.html")]
pub struct Form {
    action: String,
    button: &'static str,
    viewer: Viewer,
    groups: Vec<Group>,
    /// One that is about none of the fields.
    mistake: Option<String>,
}

impl HtmlSafe for Form {}

struct Group {
    /// A group with a title is folded away, unless something is typed in it.
    title: Option<&'static str>,
    fields: Vec<Field>,
}

impl FormState {
    pub fn keeping(typed: Fields) -> Self {
        Self {
            typed,
            mistake: None,
        }
    }

    pub fn refused(typed: Fields, mistake: Error) -> Self {
        Self {
            typed,
            mistake: Some(mistake),
        }
    }

    /// `page`, with the status of the mistake.
    pub fn respond(&self, page: &impl Template) -> Result<Response> {
        let status = self.mistake.as_ref().map_or(StatusCode::OK, |it| it.status);
        Ok((status, render(page)?).into_response())
    }
}

impl Form {
    pub fn new(action: impl Into<String>, button: &'static str, fields: Vec<Field>) -> Self {
        Self {
            action: action.into(),
            button,
            viewer: Viewer::current(),
            groups: vec![Group {
                title: None,
                fields,
            }],
            mistake: None,
        }
    }

    pub fn folding(mut self, title: &'static str, fields: Vec<Field>) -> Self {
        let title = Some(title);
        self.groups.push(Group { title, fields });
        self
    }

    pub fn showing(mut self, state: &FormState) -> Self {
        let mut mistake = state.mistake.as_ref();
        for field in self.groups.iter_mut().flat_map(|group| &mut group.fields) {
            let own = mistake.take_if(|it| it.field.as_deref() == Some(field.name));
            field.show(&state.typed, own);
        }
        self.mistake = mistake.map(|it| it.message.capitalized());
        self
    }

    fn has_file(&self) -> bool {
        let mut fields = self.groups.iter().flat_map(|group| &group.fields);
        fields.any(Field::is_file)
    }
}

impl Group {
    fn is_in_use(&self) -> bool {
        self.fields.iter().any(Field::is_in_use)
    }
}
