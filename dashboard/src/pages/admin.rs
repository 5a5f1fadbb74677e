//! The pages that only admins see.

mod accounts;
mod audit_log;
mod invitations;
mod webhooks;

use axum::routing::{get, post};
use elomill_server::Role;

use crate::routes::{Audience, Routes};

pub fn routes() -> Routes {
    let routes = [
        ("/accounts", get(accounts::page)),
        ("/accounts/{name}", post(accounts::change)),
        ("/accounts/{name}/reset", post(invitations::reset_password)),
        (
            "/invitations",
            get(invitations::page).post(invitations::invite),
        ),
        ("/invitations/{id}/withdraw", post(invitations::withdraw)),
        ("/webhooks", get(webhooks::page).post(webhooks::add)),
        ("/webhooks/{id}/remove", post(webhooks::remove)),
        ("/audit-log", get(audit_log::page)),
    ];
    let admins = Audience::AtLeast(Role::Admin);
    let add = |routes: Routes, (path, handlers)| routes.route_for(admins, path, handlers);
    routes.into_iter().fold(Routes::default(), add)
}
