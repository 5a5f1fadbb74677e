//! A table of routes. Unlike a router it can be read back, so tests can check every route.

use axum::routing::MethodRouter;
use axum::{Router, middleware};

use crate::access::{Audience, READERS, authorize};
use crate::app::App;

#[derive(Default)]
pub struct Routes(Vec<(String, Audience, MethodRouter<App>)>);

impl Routes {
    /// Adds a route that shows the coordinator's data.
    pub fn route(self, path: &str, handlers: MethodRouter<App>) -> Self {
        self.route_for(READERS, path, handlers)
    }

    pub fn route_for(mut self, who: Audience, path: &str, handlers: MethodRouter<App>) -> Self {
        self.0.push((path.to_owned(), who, handlers));
        self
    }

    /// Adds the routes of `other`, with `prefix` before their paths.
    pub fn nest(mut self, prefix: &str, other: Self) -> Self {
        for (path, who, handlers) in other.0 {
            self.0.push((format!("{prefix}{path}"), who, handlers));
        }
        self
    }

    pub fn merge(self, other: Self) -> Self {
        self.nest("", other)
    }

    pub fn paths(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(path, ..)| path)
    }

    pub fn into_router(self, app: &App) -> Router<App> {
        let mut router = Router::new();
        for (path, who, handlers) in self.0 {
            let access = middleware::from_fn_with_state((app.clone(), who), authorize);
            router = router.route(&path, handlers.route_layer(access));
        }
        router
    }
}
