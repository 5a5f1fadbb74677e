//! Everyone's accounts.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{Html, Response};
use elomill_server::{Account, Caller, Role, internal::NamedRole};

use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::layout::{Layout, Section, redirect, render};
use crate::text::{FormatText, FormatTime};

#[derive(Template)]
#[template(path = "people/accounts.html")]
struct AccountsPage {
    layout: Layout,
    accounts: Vec<Account>,
}

pub async fn page(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Html<String>> {
    render(&AccountsPage {
        accounts: app.coordinator.accounts(&caller).await?,
        layout: Layout::new(Section::Other, "Accounts"),
    })
}

pub async fn change(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    app.actions(&caller, &fields).change_account(&name).await?;
    Ok(redirect("/admin/accounts"))
}

/// Each role's name, and whether it is the account's.
fn roles(account: &Account) -> [(&'static str, bool); 4] {
    NamedRole::NAMES.map(|name| (name, name == account.role_name()))
}
