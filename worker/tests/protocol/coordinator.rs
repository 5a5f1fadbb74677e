//! A gRPC coordinator that hands out what a test tells it to, and records what it is told.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use elomill_proto::v1::{self, assignment, notice};
use elomill_proto::v1::{blobs_server, work_server};
use elomill_proto::{Connection, Digest};
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::{mpsc, watch};
use tonic::{Request, Response, Status, Streaming};

/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_mins(2);

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;
type ReportError = fn(&[v1::PlayedPair]) -> Option<Status>;

#[derive(Default)]
pub struct State {
    pub id: String,
    pub blobs: BTreeMap<Digest, Vec<u8>>,
    pub assignments: VecDeque<assignment::Kind>,
    pub join_error: Option<Status>,
    pub report_error: Option<ReportError>,
    /// Dropping this ends the worker's session.
    pub notices: Option<mpsc::UnboundedSender<notice::Kind>>,

    pub joins: Vec<v1::JoinRequest>,
    pub asks: Vec<v1::NextRequest>,
    pub steps: Vec<String>,
    pub readies: Vec<v1::ReadyRequest>,
    pub declines: Vec<v1::Failure>,
    /// Each pair's index, whether or not its report was taken.
    pub offered: Vec<u64>,
    pub pairs: Vec<v1::PlayedPair>,
    pub leaves: usize,
}

#[derive(Clone, Default)]
pub struct Coordinator(watch::Sender<State>);

impl Coordinator {
    /// Serves on a free port of the loopback interface.
    pub async fn serve(&self) -> Connection {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let routes = tonic::service::Routes::new(work_server::WorkServer::new(self.clone()))
            .add_service(blobs_server::BlobsServer::new(self.clone()));
        tokio::spawn(axum::serve(listener, routes.into_axum_router()).into_future());
        Connection::new(&address, None).unwrap()
    }

    pub fn with<T>(&self, use_state: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.0.send_modify(|state| result = Some(use_state(state)));
        result.unwrap()
    }

    pub async fn until(&self, condition: impl Fn(&State) -> bool) {
        let mut states = self.0.subscribe();
        drop(in_time(states.wait_for(condition)).await);
    }

    pub fn assign(&self, assignments: impl IntoIterator<Item = assignment::Kind>) {
        self.with(|state| state.assignments.extend(assignments));
        self.notify(notice::Kind::Wake(v1::Done {}));
    }

    pub fn notify(&self, notice: notice::Kind) {
        self.with(|state| state.notices.as_ref().map(|notices| notices.send(notice)));
    }

    pub fn store(&self, content: Vec<u8>) -> Digest {
        let digest = Digest::of(&content);
        self.with(|state| state.blobs.insert(digest, content));
        digest
    }

    /// The indices of the pairs that it has taken, in order.
    pub fn indices(&self) -> Vec<u64> {
        let mut indices: Vec<_> = self
            .0
            .borrow()
            .pairs
            .iter()
            .map(|pair| pair.index)
            .collect();
        indices.sort_unstable();
        indices
    }

    fn note(&self, record: impl FnOnce(&mut State)) -> Response<v1::Done> {
        self.with(record);
        Response::new(v1::Done {})
    }
}

pub async fn in_time<T>(future: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, future).await;
    outcome.expect("the worker should have got there")
}

#[tonic::async_trait]
impl work_server::Work for Coordinator {
    type JoinStream = Replies<v1::Notice>;

    async fn join(&self, request: Request<v1::JoinRequest>) -> Reply<Self::JoinStream> {
        let (sender, mut notices) = mpsc::unbounded_channel();
        self.with(|state| {
            state.joins.push(request.into_inner());
            let welcome = notice::Welcome {
                worker_id: 1,
                coordinator_id: state.id.clone(),
            };
            sender.send(notice::Kind::Welcome(welcome)).unwrap();
            state.notices = Some(sender);
            state.join_error.clone().map_or(Ok(()), Err)
        })?;
        let notices = stream::poll_fn(move |context| notices.poll_recv(context));
        let notices = notices.map(|kind| Ok(v1::Notice { kind: Some(kind) }));
        Ok(Response::new(notices.boxed()))
    }

    async fn next(&self, request: Request<v1::NextRequest>) -> Reply<v1::Assignment> {
        let idle = assignment::Kind::Idle(assignment::Idle {
            reason: "no tests".into(),
            retry_ms: u32::MAX,
        });
        let kind = self.with(|state| {
            state.asks.push(request.into_inner());
            state.assignments.pop_front().or(Some(idle))
        });
        Ok(Response::new(v1::Assignment { kind }))
    }

    async fn progress(&self, request: Request<v1::ProgressRequest>) -> Reply<v1::Done> {
        Ok(self.note(|state| state.steps.push(request.into_inner().step)))
    }

    async fn ready(&self, request: Request<v1::ReadyRequest>) -> Reply<v1::Done> {
        Ok(self.note(|state| state.readies.push(request.into_inner())))
    }

    async fn decline(&self, request: Request<v1::DeclineRequest>) -> Reply<v1::Done> {
        Ok(self.note(|state| state.declines.extend(request.into_inner().failure)))
    }

    async fn report(&self, request: Request<v1::ReportRequest>) -> Reply<v1::ReportReply> {
        let pairs = request.into_inner().pairs;
        self.with(|state| {
            state.offered.extend(pairs.iter().map(|pair| pair.index));
            if let Some(error) = state.report_error.and_then(|error| error(&pairs)) {
                return Err(error);
            }
            state.pairs.extend(pairs);
            Ok(Response::new(v1::ReportReply::default()))
        })
    }

    async fn leave(&self, _: Request<v1::LeaveRequest>) -> Reply<v1::Done> {
        Ok(self.note(|state| state.leaves += 1))
    }
}

#[tonic::async_trait]
impl blobs_server::Blobs for Coordinator {
    type DownloadStream = Replies<v1::Chunk>;

    async fn download(&self, request: Request<v1::BlobRequest>) -> Reply<Self::DownloadStream> {
        let digest = request.into_inner().sha256.try_into()?;
        let data = self.with(|state| state.blobs[&digest].clone());
        Ok(Response::new(
            stream::iter([Ok(v1::Chunk { data })]).boxed(),
        ))
    }

    async fn find(&self, _: Request<v1::BlobRequest>) -> Reply<v1::FindReply> {
        Err(Status::permission_denied("workers only download"))
    }

    async fn look_up(&self, _: Request<v1::LookUpRequest>) -> Reply<v1::LookUpReply> {
        Err(Status::permission_denied("workers only download"))
    }

    async fn upload(&self, _: Request<Streaming<v1::Chunk>>) -> Reply<v1::UploadReply> {
        Err(Status::permission_denied("workers only download"))
    }
}
