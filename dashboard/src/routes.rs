//! A table of routes. Unlike a router it can be read back, so tests can tell that none is missed.

use axum::routing::MethodRouter;
use axum::{Router, middleware};
use elomill_server::Role;

use crate::{App, guard};

/// Who gets as far as a route's handler, which may ask for more.
#[derive(Clone, Copy)]
pub enum Audience {
    Anyone,
    /// Anyone too, unless the coordinator is private.
    Readers,
    /// Those who have this role or a higher one.
    AtLeast(Role),
}

/// Everyone with an account or a token.
pub const MEMBERS: Audience = Audience::AtLeast(Role::Worker);
pub const DEVELOPERS: Audience = Audience::AtLeast(Role::Developer);
pub const ADMINS: Audience = Audience::AtLeast(Role::Admin);

#[derive(Default)]
pub struct Routes(Vec<(String, Audience, MethodRouter<App>)>);

impl Routes {
    /// Adds a route that shows the coordinator's data.
    pub fn route(self, path: &str, handlers: MethodRouter<App>) -> Self {
        self.route_for(Audience::Readers, path, handlers)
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
            let guard = middleware::from_fn_with_state((app.clone(), who), guard::admit);
            router = router.route(&path, handlers.route_layer(guard));
        }
        router
    }
}
