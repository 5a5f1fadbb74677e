//! The API's endpoints, from which both its routes and its OpenAPI document follow.

mod document;
mod endpoint;
mod operation;
mod schemas;
mod settings;

pub use self::document::document;
pub use self::endpoint::{Endpoint, delete, get, patch, post, put};
pub use self::settings::{NEW_TEST, TEST_SETTINGS};
