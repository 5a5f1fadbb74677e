//! A form with a file, which is read as it arrives.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::BoxError;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use elomill_server::Caller;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use multer::{Constraints, Multipart};

use crate::error::{Error, Result};
use crate::fields::{CSRF, Fields};

/// The parser buffers every byte that is not the file's content, so this bounds its memory.
const MAX_HELD_BYTES: usize = 8 << 20;

/// An upload whose CSRF secret, which comes before the file, has been checked.
pub struct Upload {
    pub caller: Caller,
    fields: Fields,
    file: multer::Field<'static>,
    held: Arc<AtomicUsize>,
}

impl Upload {
    /// The name that was typed, or else the file's own.
    pub fn name(&self) -> String {
        let name = self.fields.get("name").or(self.file.file_name());
        name.unwrap_or_default().to_owned()
    }

    pub fn content(&mut self) -> impl Stream<Item = Result<Bytes>> {
        let held = &self.held;
        let chunks = (&mut self.file).map_err(Error::bad_request);
        chunks.inspect_ok(move |chunk| _ = held.fetch_sub(chunk.len(), Ordering::Relaxed))
    }

    /// Gives what was typed, after reading the rest: a browser shows no answer until it has sent it.
    pub async fn abandon(mut self) -> Fields {
        _ = self.content().try_for_each(async |_| Ok(())).await;
        self.fields
    }
}

impl<S: Sync> FromRequest<S> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (mut head, body) = request.into_parts();
        let caller = head.extensions.remove::<Caller>();
        let caller = caller.ok_or(elomill_server::Error::NoToken)?;
        let kind = head
            .headers
            .get(CONTENT_TYPE)
            .and_then(|it| it.to_str().ok());
        let boundary =
            multer::parse_boundary(kind.unwrap_or_default()).map_err(Error::bad_request)?;
        let held = Arc::<AtomicUsize>::default();
        let known = Constraints::new().allowed_fields(vec![CSRF, "name", "file"]);
        let mut parts =
            Multipart::with_constraints(paced(body, Arc::clone(&held)).await, boundary, known);
        let mut fields = Fields::default();
        let file = loop {
            let part = parts.next_field().await.map_err(Error::bad_request)?;
            let part = part.ok_or_else(|| Fields::missing("file"))?;
            let name = part.name().unwrap_or_default().to_owned();
            if name == "file" {
                break part;
            }
            fields.insert(&name, part.text().await.map_err(Error::bad_request)?);
        };
        caller.check_csrf(&fields.take(CSRF))?;
        Ok(Self {
            caller,
            fields,
            file,
            held,
        })
    }
}

/// Yields before each chunk, because multer buffers all that is ready and could so hold a whole
/// file. The first chunk is awaited in advance, because multer fails if its first poll finds
/// nothing and its second finds the whole form.
async fn paced(body: Body, held: Arc<AtomicUsize>) -> impl Stream<Item = Result<Bytes, BoxError>> {
    let mut chunks = body.into_data_stream().fuse();
    let first = chunks.next().await;
    let rest = chunks.then(async |chunk| {
        tokio::task::yield_now().await;
        chunk
    });
    stream::iter(first).chain(rest).map(move |chunk| {
        let chunk = chunk?;
        if held.fetch_add(chunk.len(), Ordering::Relaxed) > MAX_HELD_BYTES {
            return Err("the form has too much besides its file".into());
        }
        Ok(chunk)
    })
}
