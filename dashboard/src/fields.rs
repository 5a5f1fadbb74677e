//! What a form or an API request has sent. Both become text by name, and are read in one way.

use std::collections::BTreeMap;
use std::str::FromStr;

use axum::body::to_bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use elomill_server::{Caller, Role};
use elomill_submit::{Scope, Target};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use crate::address::is_api;
use crate::error::{Error, Result};

/// The field that holds a session's CSRF secret.
pub const CSRF: &str = "csrf";
const MAX_BODY_KIB: usize = 64;
/// For a developer, whose form may hold the 2,000 parameters of a tune.
const MAX_DEVELOPERS_BODY_KIB: usize = 512;

#[derive(Clone, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Fields(BTreeMap<String, String>);

/// The caller and the fields of a request that is authorized and has the right CSRF secret.
pub struct Posted(pub Caller, pub Fields);

/// A field that a request takes. The API is described from the same list that refuses others.
pub struct FieldSpec {
    pub name: &'static str,
    pub is_required: bool,
    pub help: Option<&'static str>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

impl FieldSpec {
    pub const fn optional<T: JsonSchema>(name: &'static str) -> Self {
        Self {
            name,
            is_required: false,
            help: None,
            schema: SchemaGenerator::subschema_for::<T>,
        }
    }

    pub const fn required<T: JsonSchema>(name: &'static str) -> Self {
        let mut field = Self::optional::<T>(name);
        field.is_required = true;
        field
    }

    pub const fn help(mut self, help: &'static str) -> Self {
        self.help = Some(help);
        self
    }
}

impl Fields {
    pub fn insert(&mut self, name: &str, value: impl Into<String>) {
        self.0.insert(name.to_owned(), value.into());
    }

    pub fn take(&mut self, name: &str) -> String {
        self.0.remove(name).unwrap_or_default()
    }

    /// As it was typed.
    pub fn raw(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// Without the spaces around it. A blank field counts as absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.raw(name).trim()).filter(|text| !text.is_empty())
    }

    /// Like [`Self::get`], for a field whose blank value removes something.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|text| text.trim())
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Self::missing(name))
    }

    /// The value of a field, which must be `expected`, as in "a whole number".
    pub fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        let wrong = |text| Error::bad_request(format!("{text:?} is not {expected}")).at(name);
        let parse = |text| str::parse(text).map_err(|_| wrong(text));
        self.get(name).map(parse).transpose()
    }

    pub fn missing(name: &str) -> Error {
        Error::bad_request(format!("the {name} is missing")).at(name)
    }

    /// The names and values of those that are not blank.
    pub fn filled(&self) -> impl Iterator<Item = (&str, &str)> {
        let names = self.0.keys().map(String::as_str);
        names.filter_map(|name| Some((name, self.get(name)?)))
    }

    /// Refuses other fields, so that a misspelt one is not silently ignored.
    pub fn only(&self, known: &[FieldSpec]) -> Result<()> {
        let known: Vec<_> = known.iter().map(|field| field.name).collect();
        match self.0.keys().find(|name| !known.contains(&name.as_str())) {
            None => Ok(()),
            Some(name) => {
                let message = format!("there is no field {name:?}, only {}", known.join(", "));
                Err(Error::bad_request(message).at(name))
            }
        }
    }

    fn from_json(body: &[u8]) -> Result<Self> {
        let object: Map<String, Value> = serde_json::from_slice(body)
            .map_err(|cause| Error::bad_request(format!("send a JSON object: {cause}")))?;
        let field = |(name, value): (String, Value)| match json_field(&name, &value) {
            Some(text) => Ok((name, text)),
            None => Err(Error::bad_request("give text, a number, true or false").at(&name)),
        };
        object
            .into_iter()
            .map(field)
            .collect::<Result<_>>()
            .map(Self)
    }
}

/// Bounds may also be a list of numbers, and options an object, as in a test file.
fn json_field(name: &str, value: &Value) -> Option<String> {
    let key = Scope::Form.keys().find(|key| key.name == name);
    let (parts, separator): (Option<Vec<_>>, _) = match (key.map(|it| it.target), value) {
        (Some(Target::Bounds), Value::Array(bounds)) => {
            (bounds.iter().map(json_text).collect(), ",")
        }
        (Some(Target::Options), Value::Object(options)) => {
            (options.iter().map(option_line).collect(), "\n")
        }
        _ => return json_text(value),
    };
    Some(parts?.join(separator))
}

/// The value is quoted, so that no part of it is taken for another option.
fn option_line((name, value): (&String, &Value)) -> Option<String> {
    let text = json_text(value).filter(|text| !value.is_null() && !text.contains(['"', '\n']))?;
    (!name.contains(['=', '\n'])).then(|| format!("{name}=\"{text}\""))
}

/// A list of texts becomes their lines, as in a form's text area.
fn json_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            let lines: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
            Some(lines?.join("\n"))
        }
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Object(_) => None,
    }
}

impl<S: Sync> FromRequest<S> for Fields {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let is_json = is_api(request.uri());
        let caller = request.extensions().get::<Caller>();
        let limit = if caller.is_some_and(|it| it.role() >= Role::Developer) {
            MAX_DEVELOPERS_BODY_KIB
        } else {
            MAX_BODY_KIB
        };
        let body = to_bytes(request.into_body(), limit << 10).await;
        let body = body.map_err(|_| {
            let message = format!("the request was cut short, or is over {limit} KiB");
            Error::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        })?;
        if is_json && !body.is_empty() {
            return Self::from_json(&body);
        }
        serde_urlencoded::from_bytes(&body).map_err(Error::bad_request)
    }
}

impl<S: Sync> FromRequest<S> for Posted {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let caller = request.extensions().get::<Caller>().cloned();
        let caller = caller.ok_or(elomill_server::Error::NoToken)?;
        let mut fields = Fields::from_request(request, state).await?;
        caller.check_csrf(&fields.take(CSRF))?;
        Ok(Self(caller, fields))
    }
}
