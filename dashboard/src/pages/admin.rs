//! The pages that only admins see.

mod accounts;
mod audit_log;
mod invitations;
mod webhooks;

use axum::routing::{get, post};

use crate::access::ADMINS;
use crate::routes::Routes;

pub fn routes() -> Routes {
    let invitations = get(invitations::page).post(invitations::invite);
    let (reset, withdraw) = (invitations::reset_password, invitations::withdraw);
    Routes::default()
        .route_for(ADMINS, "/accounts", get(accounts::page))
        .route_for(ADMINS, "/accounts/{name}", post(accounts::change))
        .route_for(ADMINS, "/accounts/{name}/reset", post(reset))
        .route_for(ADMINS, "/invitations", invitations)
        .route_for(ADMINS, "/invitations/{id}/withdraw", post(withdraw))
        .route_for(ADMINS, "/webhooks", get(webhooks::page).post(webhooks::add))
        .route_for(ADMINS, "/webhooks/{id}/remove", post(webhooks::remove))
        .route_for(ADMINS, "/audit-log", get(audit_log::page))
}
