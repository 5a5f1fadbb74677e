//! The gRPC services: messages in, validated values to the coordinator, messages out.

mod account_service;
mod blob_service;
mod change_service;
mod series_service;
mod test_service;
mod work_service;

use elomill_proto::v1::{
    self, accounts_server::AccountsServer, blobs_server::BlobsServer,
    changes_server::ChangesServer, test_series_server::TestSeriesServer, tests_server::TestsServer,
    work_server::WorkServer,
};
use elomill_proto::{Invalid, Peer, validate::line};
use futures_util::stream::{BoxStream, Stream, StreamExt};
use tonic::service::Routes;
use tonic::{Response, Status};

use crate::{Caller, Coordinator, Error, Slot};

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// Implements each of the services.
///
/// The parameter changes no behaviour. It makes the services for people generic, so that they are
/// compiled by the crate that starts the server, and not at this crate's level of optimisation.
#[derive(Clone)]
struct Service<const FOR_WORKERS: bool>(Coordinator);

/// Not generic, so that the calls of workers are compiled here.
fn work_routes(coordinator: Coordinator) -> Routes {
    Routes::new(WorkServer::new(Service(coordinator)))
}

/// The routes of Elomill's own services, and of the standard health and reflection services.
#[inline]
pub(crate) fn router(coordinator: Coordinator) -> Result<axum::Router, Error> {
    let service = Service::<false>(coordinator.clone());
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let routes = work_routes(coordinator)
        .add_service(TestsServer::new(service.clone()))
        .add_service(TestSeriesServer::new(service.clone()))
        .add_service(ChangesServer::new(service.clone()))
        .add_service(AccountsServer::new(service.clone()))
        .add_service(BlobsServer::new(service))
        .add_service(tonic_health::server::health_reporter().1)
        .add_service(reflection().build_v1().map_err(Error::damaged)?)
        .add_service(reflection().build_v1alpha().map_err(Error::damaged)?);
    Ok(announcing(routes))
}

fn announcing(routes: Routes) -> axum::Router {
    let announce = axum::middleware::map_response(async |mut reply: axum::response::Response| {
        Peer::announce(reply.headers_mut());
        reply
    });
    let router = routes.into_axum_router().reset_fallback();
    router.route_layer(announce)
}

impl<const W: bool> Service<W> {
    /// The caller, who must have a token, and their message.
    async fn open<T>(&self, request: tonic::Request<T>) -> Result<(Caller, T), Error> {
        let (caller, message) = self.identify(request).await?;
        Ok((caller.ok_or(Error::NoToken)?, message))
    }

    /// The message of someone who may read.
    async fn read<T>(&self, request: tonic::Request<T>) -> Result<T, Error> {
        let (caller, message) = self.identify(request).await?;
        self.0.check_reader(caller.as_ref())?;
        Ok(message)
    }

    async fn identify<T>(&self, request: tonic::Request<T>) -> Result<(Option<Caller>, T), Error> {
        let (metadata, _, message) = request.into_parts();
        Ok((self.0.bearer(metadata.as_ref()).await?, message))
    }
}

/// A stream of replies that ends when the rights of the slot's holder change.
fn replies<T: Send + 'static>(
    slot: Slot,
    items: impl Stream<Item = Result<T, Status>> + Send + 'static,
) -> Response<Replies<T>> {
    Response::new(slot.guard_stream(items).map(|item| item?).boxed())
}

fn submission_key(key: String) -> Result<String, Invalid> {
    if key.is_empty() {
        return Err(Invalid::new("submission key", "it is empty"));
    }
    line("submission key", key)
}

fn messages<T, M: From<T>>(items: Vec<T>) -> Vec<M> {
    items.into_iter().map(M::from).collect()
}

fn done(outcome: Result<(), Error>) -> Reply<v1::Done> {
    reply(outcome.map(|()| v1::Done {}))
}

fn reply<T, M: From<T>>(outcome: Result<T, Error>) -> Reply<M> {
    Ok(Response::new(outcome?.into()))
}
