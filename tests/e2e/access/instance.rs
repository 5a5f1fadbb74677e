//! A coordinator in the test's own process, so that its methods can be called as pages call them.

use std::net::{IpAddr, Ipv4Addr};
use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use elomill_arena::{Book, Rules, Sides, Timeouts};
use elomill_proto::{
    Connection, Contestant, Digest, Failure, FailureKind, Input, Location, PROTOCOL_VERSION,
    Program, Setup, TestId, v1,
};
use elomill_server::{
    AccountChange, Caller, Coordinator, DataDir, Goal, Invite, Login, Options, Origin, Readers,
    Requirements, Role, Server, Site, Spec, Test, TokenOrder, listen,
};
use futures_util::stream;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, SqliteConnection};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::{Code, Status, Streaming};

use crate::support::Workspace;

pub const PASSWORD: &str = "correct horse";
/// The address that logins claim to come from. Nothing connects to it.
pub const HOME: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1));
/// A wait that only a broken program exhausts, however busy the machine is.
const PATIENCE: Duration = Duration::from_mins(2);

pub struct Instance {
    pub server: Server,
    pub coordinator: Coordinator,
    /// The holder of the data directory's own token.
    pub operator: Caller,
    pub dir: DataDir,
    pub workspace: Workspace,
}

/// A token, as gRPC and as the coordinator's methods take it.
pub struct Holder {
    pub secret: String,
    pub caller: Caller,
    pub to: Connection,
}

/// A worker that has joined and does nothing by itself.
pub struct Joined {
    pub id: u64,
    pub notices: Streaming<v1::Notice>,
    to: Connection,
}

impl Instance {
    pub async fn public() -> Self {
        Self::start(Options::default()).await
    }

    pub async fn private() -> Self {
        let mut site = Site::default();
        site.readers = Readers::Developers;
        Self::facing(site).await
    }

    pub async fn facing(site: Site) -> Self {
        let mut options = Options::default();
        options.site = site;
        Self::start(options).await
    }

    pub async fn start(options: Options) -> Self {
        Self::start_in(Workspace::new(), options).await
    }

    pub async fn restart(self) -> Self {
        self.server.shut_down().await;
        Self::start_in(self.workspace, Options::default()).await
    }

    async fn start_in(workspace: Workspace, options: Options) -> Self {
        let dir = DataDir::open(&workspace.path("data")).unwrap();
        // A child that another test is starting can hold a copy of the lock for a moment.
        let lock = eventually(async || dir.occupy().ok()).await;
        let listener = listen((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let server = Server::start(lock, listener, options, elomill_dashboard::router);
        let server = server.await.unwrap();
        let (coordinator, token) = (server.coordinator().clone(), dir.local_token().unwrap());
        Self {
            operator: coordinator.authenticate(&token).await.unwrap(),
            server,
            coordinator,
            dir,
            workspace,
        }
    }

    pub fn connect(&self, token: Option<&str>) -> Connection {
        Connection::new(&self.server.address().to_string(), token).unwrap()
    }

    pub async fn holder(&self, secret: String) -> Holder {
        Holder {
            caller: self.coordinator.authenticate(&secret).await.unwrap(),
            to: self.connect(Some(&secret)),
            secret,
        }
    }

    /// A trusted token of the operator's making.
    pub async fn token(&self, owner: &str, role: Role) -> Holder {
        self.order(owner, role, true).await
    }

    pub async fn untrusted(&self, owner: &str) -> Holder {
        self.order(owner, Role::Developer, false).await
    }

    async fn order(&self, owner: &str, role: Role, trusted: bool) -> Holder {
        let order = TokenOrder {
            owner: Some(owner.to_owned()),
            trusted,
            ..TokenOrder::new(role)
        };
        self.holder(self.dir.create_token(&order).await.unwrap())
            .await
    }

    /// The code of an invitation to an untrusted account.
    pub async fn invitation(&self, role: Role) -> String {
        let link = self.coordinator.invite(&self.operator, invite(role));
        link.await.unwrap().code
    }

    /// Invites someone, who accepts with [`PASSWORD`].
    pub async fn person(&self, name: &str, role: Role) -> Login {
        let code = self.invitation(role).await;
        let login = self
            .coordinator
            .accept_invitation(&code, name, PASSWORD, HOME);
        login.await.unwrap()
    }

    pub async fn change(&self, name: &str, edit: impl FnOnce(&mut AccountChange)) {
        let mut change = AccountChange::default();
        edit(&mut change);
        let changed = self
            .coordinator
            .change_account(&self.operator, name, change);
        changed.await.unwrap();
    }

    /// The audit log, oldest first, as `actor action`.
    pub async fn log(&self) -> Vec<String> {
        let entries = self.coordinator.audit_log(&self.operator, None, 500).await;
        let entries = entries.unwrap().into_iter().rev();
        entries
            .map(|entry| format!("{} {}", entry.actor, entry.action))
            .collect()
    }

    /// The database, as another process would open it.
    pub async fn database(&self) -> SqliteConnection {
        let options = SqliteConnectOptions::new().filename(self.dir.root().join("elomill.db"));
        options.busy_timeout(PATIENCE).connect().await.unwrap()
    }

    pub async fn sql(&self, statement: &'static str) {
        let mut database = self.database().await;
        sqlx::raw_sql(statement)
            .execute(&mut database)
            .await
            .unwrap();
    }

    /// Sends an HTTP request with these header lines, and returns the status and what follows it.
    pub async fn request(&self, path: &str, headers: &str) -> (u16, TcpStream) {
        let mut socket = TcpStream::connect(self.server.address()).await.unwrap();
        let request = format!("GET {path} HTTP/1.0\r\n{headers}\r\n\r\n");
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut start = [0; "HTTP/1.0 200".len()];
        socket.read_exact(&mut start).await.unwrap();
        let (_, status) = str::from_utf8(&start).unwrap().split_once(' ').unwrap();
        (status.parse().unwrap(), socket)
    }

    pub async fn get(&self, path: &str, token: Option<&str>) -> (u16, TcpStream) {
        let bearer = token.map(|token| format!("\r\nAuthorization: Bearer {token}"));
        let headers = format!("Host: localhost{}", bearer.unwrap_or_default());
        self.request(path, &headers).await
    }
}

impl Holder {
    pub async fn upload(&self, content: &[u8]) -> Result<Digest, Status> {
        upload(&self.to, content).await
    }

    /// Uploads the files of a test whose engine's file holds `engine`.
    pub async fn spec(&self, engine: &str) -> Spec {
        let rules = Rules::default();
        let book = self.upload(Book::built_in(rules.variant).as_bytes()).await;
        let file = Location::Blob(self.upload(engine.as_bytes()).await.unwrap());
        let contestant = Contestant {
            program: Program::Executable(Input::new("engine".to_owned(), file).unwrap()),
            limit: "1+0.01".parse().unwrap(),
            options: Vec::new(),
        };
        Spec {
            name: engine.to_owned(),
            engine: engine.to_owned(),
            setup: Setup {
                engines: Sides::from_fn(|_| contestant.clone()),
                book: book.unwrap(),
                seed: 1,
                rules,
                timeouts: Timeouts::default(),
                openings: elomill_proto::Openings::Paired,
                tablebases: Vec::new(),
            },
            origins: Sides::from_fn(|_| Origin::default()),
            book_name: "built-in".to_owned(),
            goal: Goal::Games {
                pairs: NonZeroU64::new(1000).unwrap(),
            },
            priority: 0,
            weight: NonZeroU32::MIN,
            reference_nps: None,
            requirements: Requirements::default(),
        }
    }

    pub async fn submit(&self, engine: &str) -> TestId {
        submit(&self.to, self.spec(engine).await).await.unwrap().id
    }

    pub async fn join(&self) -> Joined {
        join(&self.to, &[]).await.unwrap()
    }
}

impl Joined {
    /// The test that it is told to prepare, if any.
    pub async fn next(&self) -> Option<TestId> {
        let request = v1::NextRequest {
            worker_id: self.id,
            lease_ids: Vec::new(),
            ..Default::default()
        };
        match self
            .to
            .work()
            .next(request)
            .await
            .unwrap()
            .into_inner()
            .kind
        {
            Some(v1::assignment::Kind::Prepare(prepare)) => Some(TestId(prepare.test_id)),
            Some(v1::assignment::Kind::Idle(_)) => None,
            other => panic!("unexpected {other:?}"),
        }
    }
}

pub fn invite(role: Role) -> Invite {
    Invite {
        role,
        trusted: false,
        lifetime: Duration::from_hours(1),
    }
}

pub async fn upload(to: &Connection, content: &[u8]) -> Result<Digest, Status> {
    let chunk = |data: &[u8]| v1::Chunk {
        data: data.to_vec(),
    };
    let chunks: Vec<_> = content.chunks(1 << 18).map(chunk).collect();
    let reply = to.blobs().upload(stream::iter(chunks)).await?;
    Ok(reply.into_inner().sha256.try_into()?)
}

/// Starts to download the file that holds `content`.
pub async fn download(to: &Connection, content: &str) -> Code {
    let digest = Digest::of(content).into();
    code(
        to.blobs()
            .download(v1::BlobRequest { sha256: digest })
            .await,
    )
}

pub async fn submit(to: &Connection, spec: Spec) -> Result<Test, Status> {
    let request = v1::SubmitRequest {
        spec: Some(spec.into()),
        key: fastrand::u128(..).to_string(),
    };
    Ok(to.tests().submit(request).await?.into_inner().try_into()?)
}

/// Joins as a worker that claims to hold these tests.
pub async fn join(to: &Connection, held: &[TestId]) -> Result<Joined, Status> {
    let request = v1::JoinRequest {
        protocol_version: PROTOCOL_VERSION,
        key: fastrand::u128(..).to_string(),
        machine: Some(v1::Machine {
            name: "box".to_owned(),
            cores: 1,
            memory_mb: 1024,
            ..v1::Machine::default()
        }),
        test_ids: held.iter().map(|test| test.0).collect(),
    };
    let mut notices = to.work().join(request).await?.into_inner();
    match notices.message().await?.and_then(|notice| notice.kind) {
        Some(v1::notice::Kind::Welcome(welcome)) => Ok(Joined {
            id: welcome.worker_id,
            notices,
            to: to.clone(),
        }),
        other => panic!("unexpected {other:?}"),
    }
}

/// Reads a stream to its end, and says how it ended.
pub async fn end_of<T>(stream: &mut Streaming<T>) -> Code {
    in_time(async {
        loop {
            match stream.message().await {
                Ok(Some(_)) => {}
                end => return code(end),
            }
        }
    })
    .await
}

pub async fn in_time<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap()
}

pub async fn eventually<T>(look: impl AsyncFn() -> Option<T>) -> T {
    in_time(async {
        loop {
            if let Some(found) = look().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await
}

pub fn code<T>(outcome: Result<T, impl Into<Status>>) -> Code {
    outcome.map_or_else(|error| error.into().code(), |_| Code::Ok)
}

pub fn declining(worker_id: u64, test: TestId) -> v1::DeclineRequest {
    let failure = Failure {
        kind: FailureKind::Build,
        side: None,
        message: "it does not build".to_owned(),
    };
    v1::DeclineRequest {
        worker_id,
        test_id: test.0,
        failure: Some(failure.into()),
    }
}
