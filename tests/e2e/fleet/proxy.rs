//! A TCP proxy on loopback that sees workers' reports go by, loses replies and cuts connections.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use elomill_proto::v1::ReportRequest;
use prost::Message;

const HTTP2_PREFACE_BYTES: usize = 24;
const DATA_FRAME: u8 = 0;
const GRPC_HEADER_BYTES: usize = 5;

pub struct Proxy {
    pub address: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    loses_replies: AtomicBool,
    closed: AtomicBool,
    sockets: Mutex<Vec<TcpStream>>,
    reported: Mutex<Vec<u64>>,
}

impl Proxy {
    pub fn start(coordinator: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            address: listener.local_addr().unwrap().to_string(),
            shared: Arc::default(),
        };
        let (shared, coordinator) = (Arc::clone(&proxy.shared), coordinator.to_owned());
        thread::spawn(move || {
            let clients = listener.incoming().flatten();
            for client in clients.take_while(|_| !shared.closed.load(SeqCst)) {
                _ = connect(&shared, client, &coordinator);
            }
        });
        proxy
    }

    /// While this is on, a connection carries nothing back from its first report on.
    pub fn lose_replies(&self, on: bool) {
        self.shared.loses_replies.store(on, SeqCst);
    }

    pub fn cut(&self) {
        for socket in self.shared.sockets.lock().unwrap().drain(..) {
            _ = socket.shutdown(Shutdown::Both);
        }
    }

    /// How often this pair has been sent to the coordinator.
    pub fn reports_of(&self, index: u64) -> usize {
        let reported = self.shared.reported.lock().unwrap();
        reported.iter().filter(|&&sent| sent == index).count()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.closed.store(true, SeqCst);
        self.cut();
        // Wakes the thread that accepts.
        _ = TcpStream::connect(&self.address);
    }
}

fn connect(shared: &Arc<Shared>, client: TcpStream, coordinator: &str) -> io::Result<()> {
    let server = TcpStream::connect(coordinator)?;
    for socket in [&client, &server] {
        socket.set_nodelay(true)?;
        shared.sockets.lock().unwrap().push(socket.try_clone()?);
    }
    let shared = Arc::clone(shared);
    thread::spawn(move || {
        let deaf = AtomicBool::new(false);
        thread::scope(|threads| {
            threads.spawn(|| {
                _ = pass_requests(&shared, &client, &server, &deaf);
                _ = server.shutdown(Shutdown::Both);
            });
            _ = pass_replies(&server, &client, &deaf);
            _ = client.shutdown(Shutdown::Both);
        });
    });
    Ok(())
}

fn pass_requests(
    shared: &Shared,
    mut from: &TcpStream,
    mut to: &TcpStream,
    deaf: &AtomicBool,
) -> io::Result<()> {
    let mut preface = [0; HTTP2_PREFACE_BYTES];
    from.read_exact(&mut preface)?;
    to.write_all(&preface)?;
    let mut bodies: HashMap<[u8; 4], Vec<u8>> = HashMap::new();
    loop {
        let mut header = [0; 9];
        from.read_exact(&mut header)?;
        let [high, middle, low, kind, _flags, stream @ ..] = header;
        let mut payload = vec![0; u32::from_be_bytes([0, high, middle, low]) as usize];
        from.read_exact(&mut payload)?;

        let mut pairs = Vec::new();
        if kind == DATA_FRAME && !payload.is_empty() {
            let body = bodies.entry(stream).or_default();
            body.extend(&payload);
            pairs = reported_pairs(body).unwrap_or_default();
        }
        if !pairs.is_empty() && shared.loses_replies.load(SeqCst) {
            deaf.store(true, SeqCst);
        }
        to.write_all(&[&header[..], &payload].concat())?;
        shared.reported.lock().unwrap().extend(pairs);
    }
}

/// The indices of the pairs, if this is a whole report.
fn reported_pairs(body: &[u8]) -> Option<Vec<u64>> {
    let (&[_compressed, length @ ..], message) = body.split_first_chunk::<GRPC_HEADER_BYTES>()?;
    let message = message.get(..u32::from_be_bytes(length) as usize)?;
    let pairs = ReportRequest::decode(message).ok()?.pairs.into_iter();
    pairs
        .map(|played| played.pair.and(Some(played.index)))
        .collect()
}

fn pass_replies(mut from: &TcpStream, mut to: &TcpStream, deaf: &AtomicBool) -> io::Result<()> {
    let mut buffer = [0; 16 * 1024];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            _ if deaf.load(SeqCst) => {}
            length => to.write_all(&buffer[..length])?,
        }
    }
}
