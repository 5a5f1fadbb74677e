//! Just enough HTTP for a server on loopback, with full say over the `Host` header.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::support::Team;
use crate::support::scripted::GENEROUS;

/// A reply whose body is yet to be read.
pub struct Reply {
    pub status: u16,
    head: Vec<String>,
    pub body: BufReader<TcpStream>,
}

/// `head` is the request line and the headers, with no line break at its end.
pub fn send(address: &str, head: &str, body: &str) -> Reply {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(3 * GENEROUS)).unwrap();
    let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    socket.write_all(request.as_bytes()).unwrap();
    let mut body = BufReader::new(socket);
    let lines = body.by_ref().lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let status = head[0].split(' ').nth(1).unwrap().parse().unwrap();
    Reply { status, head, body }
}

/// In HTTP/1.0, so that a streamed body does not come in chunks.
pub fn get(team: &Team, path: &str) -> Reply {
    let address = &team.address;
    send(
        address,
        &format!("GET {path} HTTP/1.0\r\nHost: {address}"),
        "",
    )
}

impl Reply {
    pub fn header(&self, wanted: &str) -> Option<&str> {
        let mut headers = self.head.iter().filter_map(|line| line.split_once(':'));
        let (_, value) = headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value.trim())
    }

    pub fn text(self) -> String {
        let length = self.header("content-length");
        let length = length.map_or(u64::MAX, |length| length.parse().unwrap());
        std::io::read_to_string(self.body.take(length)).unwrap()
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }
}
