//! The viewer's own account.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use elomill_server::{Caller, Error as ServerError, Role, Visitor};

use super::login::{new_password_field, start_session};
use crate::access::MEMBERS;
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::{Fields, Posted};
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section};
use crate::query::Query;
use crate::routes::Routes;

pub fn routes() -> Routes {
    let handlers = get(page).post(change_password);
    Routes::default().route_for(MEMBERS, "/account", handlers)
}

#[derive(Template)]
#[template(path = "people/account.html")]
struct AccountPage {
    layout: Layout,
    user: Caller,
    has_new_password: bool,
    form: Form,
}

async fn page(
    Extension(caller): Extension<Caller>,
    Query(query): Query<Fields>,
) -> Result<Response> {
    show(
        caller,
        &FormState::default(),
        query.get("changed").is_some(),
    )
}

async fn change_password(
    State(app): State<App>,
    Extension(visitor): Extension<Visitor>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    let (current, new) = (fields.raw("current"), fields.raw("password"));
    let changed = app
        .coordinator
        .change_password(&caller, current, new, visitor.address);
    let mistake = match changed.await {
        Ok(login) => {
            return Ok(start_session(
                &app,
                visitor,
                &login,
                "/account?changed=password",
            ));
        }
        Err(ServerError::WrongPassword) => {
            Error::bad_request("this is not your password").at("current")
        }
        Err(error) => error.into(),
    };
    show(caller, &FormState::refused(fields, mistake), false)
}

fn show(caller: Caller, state: &FormState, has_new_password: bool) -> Result<Response> {
    let current = Field::password("current", "Current password").autocomplete("current-password");
    let form = Form::new(
        "/account",
        "Change the password",
        vec![current, new_password_field()],
    );
    state.respond(&AccountPage {
        layout: Layout::new(Section::Other, "Your account"),
        user: caller,
        has_new_password,
        form: form.showing(state),
    })
}
