//! The gRPC services: messages in, validated values to the coordinator, messages out.

mod blobs;
mod tests;
mod work;

use elomill_proto::v1::{
    self, blobs_server::BlobsServer, tests_server::TestsServer, work_server::WorkServer,
};
use futures_util::stream::BoxStream;
use tonic::metadata::MetadataMap;
use tonic::service::Routes;
use tonic::{Response, Status};

use crate::{Caller, Coordinator, Error};

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// Implements each of the services.
#[derive(Clone)]
struct Service {
    coordinator: Coordinator,
}

/// The routes of Elomill's own services, and of the standard health and reflection services.
pub(crate) fn router(coordinator: Coordinator) -> Result<axum::Router, Error> {
    let service = Service { coordinator };
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let routes = Routes::new(WorkServer::new(service.clone()))
        .add_service(TestsServer::new(service.clone()))
        .add_service(BlobsServer::new(service))
        .add_service(tonic_health::server::health_reporter().1)
        .add_service(reflection().build_v1().map_err(Error::damaged)?)
        .add_service(reflection().build_v1alpha().map_err(Error::damaged)?);
    Ok(routes.into_axum_router().reset_fallback())
}

impl Service {
    async fn caller(&self, metadata: &MetadataMap) -> Result<Caller, Error> {
        let header = metadata
            .get("authorization")
            .and_then(|value| value.to_str().ok());
        let token = header
            .and_then(|value| value.strip_prefix("Bearer "))
            .ok_or(Error::NoToken)?;
        self.coordinator.authenticate(token).await
    }

    /// The caller and their message.
    async fn open<T>(&self, request: tonic::Request<T>) -> Result<(Caller, T), Error> {
        let (metadata, _, message) = request.into_parts();
        Ok((self.caller(&metadata).await?, message))
    }
}

fn reply<T, M: From<T>>(outcome: Result<T, Error>) -> Reply<M> {
    Ok(Response::new(outcome?.into()))
}
