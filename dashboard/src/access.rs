//! Who may use a route, and the middleware that enforces it.

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use elomill_server::Role;
use futures_util::StreamExt;

use crate::app::App;
use crate::error::{Error, Result};
use crate::viewer::Viewer;

/// Who gets as far as a route's handler, which may ask for more.
#[derive(Clone, Copy)]
pub enum Audience {
    Anyone,
    /// Anyone too, unless the coordinator is private.
    Readers,
    /// Those who have this role or a higher one.
    AtLeast(Role),
    /// Approvers and admins.
    Approvers,
}

pub const READERS: Audience = Audience::Readers;
/// Everyone with an account or a token.
pub const MEMBERS: Audience = Audience::AtLeast(Role::Worker);
pub const DEVELOPERS: Audience = Audience::AtLeast(Role::Developer);
pub const APPROVERS: Audience = Audience::Approvers;
pub const ADMINS: Audience = Audience::AtLeast(Role::Admin);

/// Lets a route's audience through. A handler that needs a role gets its `Caller` as an extension.
pub async fn authorize(
    State((app, audience)): State<(App, Audience)>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let least = match audience {
        Audience::Anyone => return Ok(next.run(request).await),
        Audience::Readers => return authorize_reader(&app, request, next).await,
        Audience::AtLeast(role) => role,
        Audience::Approvers => Role::Developer,
    };
    let caller = Viewer::current().into_identity()?;
    let caller = caller.ok_or(elomill_server::Error::NoToken)?;
    if matches!(audience, Audience::Approvers) && !caller.is_approver() {
        return Err(Error::new(
            StatusCode::FORBIDDEN,
            "this is for approvers and admins",
        ));
    }
    if caller.role() < least {
        let message = format!("this is for {least}s, and you act as a {}", caller.role());
        return Err(Error::new(StatusCode::FORBIDDEN, message));
    }
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// Refuses anonymous readers of a private coordinator. A streamed body, such as a feed, outlasts
/// this check, so it is wrapped to end when its reader's rights change.
async fn authorize_reader(app: &App, request: Request, next: Next) -> Result<Response> {
    let caller = Viewer::current().into_identity()?;
    app.coordinator.check_reader(caller.as_ref())?;
    let response = next.run(request).await;
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    let slot = app.coordinator.reader_slot(caller.as_ref())?;
    let guarded = |body: Body| {
        slot.guard_stream(body.into_data_stream())
            .map(|chunk| chunk.map_err(axum::Error::new)?)
    };
    Ok(response.map(guarded).map(Body::from_stream))
}
