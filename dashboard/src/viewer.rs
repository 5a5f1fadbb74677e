//! Who has sent the request that is being answered.

use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use elomill_server::{Caller, Role, Visitor};

use crate::address::is_api;
use crate::app::App;
use crate::cookie;
use crate::error::{Error, Result};
use crate::query::link;

tokio::task_local! {
    /// Task-local, so that a live part, which is rendered on its own task and sent to all viewers,
    /// cannot show anything that is meant for one of them.
    static VIEWER: Viewer;
}

#[derive(Clone)]
pub struct Viewer {
    /// An error for a wrong token. A session that has ended counts as anonymous.
    identity: Result<Option<Caller>>,
    /// The page to come back to after logging in.
    page: Option<String>,
    /// For an approver, the number of tests that wait for one.
    pub approvals: Option<usize>,
}

/// Sets [`Viewer::current`] for the handler and the inner middleware.
pub async fn identify(State(app): State<App>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let coordinator = &app.coordinator;
    // The API has no CSRF secret, so a cookie may only read it.
    let takes_cookie = head.method.is_safe() || !is_api(&head.uri);
    let visitor = head.extensions.get::<Visitor>().filter(|_| takes_cookie);
    let secret = visitor.and_then(|&visitor| cookie::read(coordinator, visitor, &head.headers));
    let identity = match (coordinator.bearer(&head.headers).await, secret) {
        (Ok(None), Some(secret)) => coordinator.session(secret).await,
        (by_token, _) => by_token,
    };
    let page = head
        .uri
        .path_and_query()
        .filter(|_| head.method == Method::GET);
    let is_approver = matches!(&identity, Ok(Some(caller)) if caller.is_approver());
    let viewer = Viewer {
        approvals: is_approver.then(|| coordinator.awaiting_approval().len()),
        identity: identity.map_err(Error::from),
        page: page.map(ToString::to_string),
    };
    let request = Request::from_parts(head, body);
    VIEWER.scope(viewer, next.run(request)).await
}

impl Viewer {
    pub fn current() -> Self {
        VIEWER.try_with(Self::clone).unwrap_or(Self {
            identity: Ok(None),
            page: None,
            approvals: None,
        })
    }

    pub fn into_identity(self) -> Result<Option<Caller>> {
        self.identity
    }

    pub fn caller(&self) -> Option<&Caller> {
        self.identity.as_ref().ok()?.as_ref()
    }

    pub fn is_admin(&self) -> bool {
        self.caller().is_some_and(|it| it.role() == Role::Admin)
    }

    pub fn is_approver(&self) -> bool {
        self.approvals.is_some()
    }

    pub fn is_developer(&self) -> bool {
        self.caller().is_some_and(|it| it.role() >= Role::Developer)
    }

    /// Whether the viewer may manage what `author` has made.
    pub fn may_manage(&self, author: &str) -> bool {
        self.caller().is_some_and(|it| it.may_manage(author))
    }

    /// What the viewer's forms must carry.
    pub fn csrf_secret(&self) -> &str {
        (self.caller().and_then(Caller::csrf_secret)).unwrap_or_default()
    }

    /// The address at which to log in, and then come back.
    pub fn login_link(&self) -> String {
        link("/login", &[("next", &self.page)])
    }
}
