//! Small web servers on loopback, which stand in for a git host, a forge or a webhook's receiver.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use serde_json::json;

use super::user::User;
use crate::local::toy::{START_POSITION, Toy};

/// What each 429 asks for.
pub const RETRY_AFTER_SECONDS: u64 = 4;

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

/// A status, header lines that each end in a line break, and a body.
pub type Answer = (u16, String, Vec<u8>);

/// Serves until it is dropped.
pub struct Host {
    pub address: SocketAddr,
    is_closed: Arc<AtomicBool>,
}

impl Host {
    /// `answer` is given each request's path and body, and returns a status and a body.
    pub fn start(mut answer: impl FnMut(&str, &[u8]) -> (u16, Vec<u8>) + Send + 'static) -> Self {
        Self::with_headers(move |request| {
            let (status, content) = answer(&request.path, &request.body);
            let headers =
                (status == 429).then(|| format!("Retry-After: {RETRY_AFTER_SECONDS}\r\n"));
            (status, headers.unwrap_or_default(), content)
        })
    }

    pub fn with_headers(mut answer: impl FnMut(Request) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Self {
            address: listener.local_addr().unwrap(),
            is_closed: Arc::default(),
        };
        let is_closed = Arc::clone(&host.is_closed);
        thread::spawn(move || {
            let sockets = listener.incoming().flatten();
            for socket in sockets.take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                // A client that was killed leaves half a request.
                _ = serve(&socket, &mut answer);
            }
        });
        host
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        _ = TcpStream::connect(self.address);
    }
}

fn serve(mut socket: &TcpStream, answer: &mut impl FnMut(Request) -> Answer) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let start = head
        .first()
        .and_then(|line| line.rsplit_once(' ')?.0.split_once(' '));
    let (method, target) = start.ok_or(io::ErrorKind::UnexpectedEof)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = headers
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |it| it.parse().unwrap())
    ];
    reader.read_exact(&mut body)?;
    let [method, path, query] = [method, path, query].map(str::to_owned);
    let (status, headers, content) = answer(Request {
        method,
        path,
        query,
        headers,
        body,
    });
    let length = content.len();
    write!(
        socket,
        "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {length}\r\n\r\n"
    )?;
    socket.write_all(&content)
}

/// The toy engine on a git host. Its branch `faster` has a bench of 2000, and a preset `quick`.
pub struct Published {
    pub toy: Toy,
    pub host: Host,
}

impl Published {
    pub fn new() -> Self {
        let toy = Toy::in_c();
        let root = toy.workspace.path("");
        let host = Host::start(move |path, _| match fs::read(root.join(&path[1..])) {
            Ok(content) => (200, content),
            Err(_) => (404, Vec::new()),
        });
        let published = Self { toy, host };
        published.branch("faster", |toy| {
            toy.set_nodes("2000");
            toy.write("start.epd", START_POSITION);
            toy.write(
                "elomill.toml",
                "[presets.quick]\nnodes = 1\ngames = 2\nbook = 'start.epd'",
            );
        });
        published
    }

    /// Its `main` mates in 2 games of 5. The branches `strong` and `weak` always and never do, and
    /// each has the tag `start` two commits back.
    pub fn mater() -> Self {
        let published = Self::new();
        let toy = &published.toy;
        let script = include_str!("../../stored/engine.sh");
        toy.write("engine.sh", script);
        toy.write("Makefile", "all:\n\tinstall engine.sh $(EXE)\n");
        toy.write(
            "book.epd",
            &["1P6", "2P5", "3P4", "4P3"]
                .map(|it| format!("7k/8/6K1/8/8/8/{it}/R7 w - - 0 1\n"))
                .concat(),
        );
        toy.write(
            "elomill.toml",
            "book = 'book.epd'\ntc = '600+0'\nmax-moves = 1\n[presets.ltc]\ntc = '40+0.4'\n[presets.brief]\ngames = 4",
        );
        toy.commit("Mate\n\nBench: 7");
        toy.git("tag start");
        toy.write("notes.txt", "");
        toy.commit("Add notes\n\nBench: 7");
        for (name, skill) in [("strong", "skill=5"), ("weak", "skill=0")] {
            published.branch(name, |toy| {
                toy.write("engine.sh", &script.replace("skill=2", skill));
            });
        }
        published
    }

    pub fn branch(&self, name: &str, change: impl FnOnce(&Toy)) {
        self.toy.git(&format!("switch --create {name}"));
        change(&self.toy);
        self.toy.commit(name);
        self.toy.git("switch main");
        self.toy.git("update-server-info");
    }

    pub fn url(&self) -> String {
        self.host.url("/toy/.git")
    }

    /// Registers it as `Toy`.
    pub fn register(&self, admin: &User) {
        admin.call(
            "POST /engines",
            &json!({ "name": "Toy", "url": self.url() }),
        );
    }
}
