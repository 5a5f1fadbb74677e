//! The pages, each in a module, and their routes.

mod account;
mod action_bar;
mod admin;
mod approvals;
mod calculator;
mod changes;
mod diff;
mod engines;
mod files;
mod forge;
mod game;
mod games;
mod index;
mod login;
mod machine;
mod new_test;
pub mod old_links;
mod pager;
mod series;
mod settings;
mod summary;
mod test;
mod test_actions;
mod timeline;
mod tokens;
mod tune;
mod workers;

use axum::routing::get;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::default()
        .merge(login::routes())
        .merge(account::routes())
        .merge(tokens::routes())
        .nest("/admin", admin::routes())
        .merge(engines::routes())
        .merge(forge::routes())
        .merge(files::routes())
        .merge(new_test::routes())
        .merge(test_actions::routes())
        .merge(series::routes())
        .merge(changes::routes())
        .merge(approvals::routes())
        .merge(machine::routes())
        .merge(old_links::routes())
        .route("/", get(index::page))
        .route("/live/tests", get(index::feed))
        .route("/tests/{id}", get(test::page))
        .route("/live/tests/{id}", get(test::feed))
        .route("/tests/{id}/diff", get(diff::page))
        .route("/tests/{id}/games", get(games::page))
        .route("/tests/{id}/games/{round}", get(game::page))
        .route("/workers", get(workers::page))
        .route("/live/workers", get(workers::feed))
        .route("/contributors", get(workers::contributors))
        .route("/calculator", get(calculator::page))
}
