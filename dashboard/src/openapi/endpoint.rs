//! One method on one path: its handler, and what the handler's signature does not tell.

use axum::Extension;
use axum::handler::Handler;
use axum::routing::{self, MethodRouter};

use super::operation::{Operation, Signature};
use crate::access::Audience;
use crate::app::App;
use crate::fields::FieldSpec;

pub struct Endpoint {
    pub audience: Audience,
    pub path: String,
    pub handler: MethodRouter<App>,
    pub(super) method: &'static str,
    pub(super) signature: fn(&mut Operation),
    pub(super) summary: String,
    pub(super) allowed: Option<&'static str>,
    pub(super) body: Option<RequestBody>,
    pub(super) media_types: &'static [&'static str],
}

pub enum RequestBody {
    Fields(&'static [FieldSpec]),
    /// The name of a schema.
    Named(&'static str),
}

macro_rules! constructors {
    ($($method:ident),+) => {$(
        pub fn $method<H, T: 'static, A>(audience: Audience, path: &str, handler: H) -> Endpoint
        where
            H: Handler<T, App> + Signature<A>,
        {
            Endpoint {
                audience,
                path: path.to_owned(),
                handler: routing::$method(handler),
                method: stringify!($method),
                signature: H::describe,
                summary: String::new(),
                allowed: None,
                body: None,
                media_types: &[],
            }
        }
    )+};
}

constructors!(get, post, put, patch, delete);

impl Endpoint {
    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.summary = summary.into();
        self
    }

    /// Says who may call it, if the coordinator accepts only some of its audience.
    pub fn allowed(mut self, callers: &'static str) -> Self {
        self.allowed = Some(callers);
        self
    }

    /// Its JSON body has these keys.
    pub fn fields(mut self, fields: &'static [FieldSpec]) -> Self {
        self.body = Some(RequestBody::Fields(fields));
        self
    }

    /// Its JSON body has the schema of this name.
    pub fn body(mut self, schema: &'static str) -> Self {
        self.body = Some(RequestBody::Named(schema));
        self
    }

    /// It answers with a file of one of these types.
    pub fn downloads(mut self, media_types: &'static [&'static str]) -> Self {
        self.media_types = media_types;
        self
    }

    /// Gives the handler `value` as an [`Extension`].
    pub fn extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.handler = self.handler.route_layer(Extension(value));
        self
    }
}
