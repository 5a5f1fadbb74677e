//! Waiting on all of a child's standard streams at once. Windows cannot poll an anonymous pipe, so
//! each has a thread, which ends when the child's job does.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStdin};
use std::sync::{Arc, mpsc};
use std::{thread, time::Duration};

use parking_lot::{Condvar, Mutex};

/// The output that is read ahead. After that the child blocks, as it would on a full pipe.
const BUFFER_BYTES: usize = 32 * 1024;
/// The longest wait for an end of file, which a process that the child has started can delay.
const SETTLE_TIMEOUT: Duration = Duration::from_millis(250);

/// Our non-blocking ends of a child's standard streams; `None` once closed.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are those of `Child`")]
pub struct Pipes {
    pub stdin: Option<Writer>,
    pub stdout: Option<Reader>,
    pub stderr: Option<Reader>,
    shared: Arc<Shared>,
}

#[derive(Debug)]
pub struct Writer(mpsc::Sender<Vec<u8>>);

/// The stream with this index.
#[derive(Debug)]
pub struct Reader(Arc<Shared>, usize);

#[derive(Debug, Default)]
struct Shared {
    streams: Mutex<[Stream; 2]>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Stream {
    bytes: VecDeque<u8>,
    /// Set by the thread at the end of the file, or by the `Reader` when it is dropped.
    is_closed: bool,
}

impl Pipes {
    /// Takes those streams of `child` that are piped.
    pub fn take_from(child: &mut Child) -> io::Result<Self> {
        let shared = Arc::default();
        let stdout = child.stdout.take().map(|it| Reader::start(it, &shared, 0));
        let stderr = child.stderr.take().map(|it| Reader::start(it, &shared, 1));
        Ok(Self {
            stdin: child.stdin.take().map(Writer::start).transpose()?,
            stdout: stdout.transpose()?,
            stderr: stderr.transpose()?,
            shared,
        })
    }

    /// Sleeps until there is output, or `timeout` has passed. There is always room for input.
    /// Says of stdout and stderr whether each has data or an end of file to read.
    pub fn poll(&self, _has_input: bool, timeout: Duration) -> io::Result<[bool; 2]> {
        let is_open = [self.stdout.is_some(), self.stderr.is_some()];
        let readable = |streams: &[Stream; 2]| {
            [0, 1].map(|it| is_open[it] && (streams[it].is_closed || !streams[it].bytes.is_empty()))
        };
        let mut streams = self.shared.streams.lock();
        let is_quiet = |streams: &mut _| readable(streams) == [false; 2];
        (self.shared.changed).wait_while_for(&mut streams, is_quiet, timeout);
        Ok(readable(&streams))
    }

    /// Once the child has exited, waits for the threads to bring the last of its output.
    pub fn settle(&self) {
        let has_more = |it: &Stream| !it.is_closed && it.bytes.len() < BUFFER_BYTES;
        let is_coming = |streams: &mut [Stream; 2]| streams.iter().any(has_more);
        let mut streams = self.shared.streams.lock();
        (self.shared.changed).wait_while_for(&mut streams, is_coming, SETTLE_TIMEOUT);
    }
}

impl Writer {
    fn start(mut pipe: ChildStdin) -> io::Result<Self> {
        let (sender, chunks) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || chunks.iter().try_for_each(|it| pipe.write_all(&it)))?;
        Ok(Self(sender))
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.send(bytes.to_vec());
        sent.map_or(Err(ErrorKind::BrokenPipe.into()), |()| Ok(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Reader {
    fn start(
        mut pipe: impl Read + Send + 'static,
        shared: &Arc<Shared>,
        index: usize,
    ) -> io::Result<Self> {
        // Dropping either of the two `Reader`s closes the stream.
        let own = Self(Arc::clone(shared), index);
        thread::Builder::new().spawn(move || {
            let mut chunk = vec![0; BUFFER_BYTES];
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                if !own.push(&chunk[..count]) {
                    break;
                }
            }
        })?;
        Ok(Self(Arc::clone(shared), index))
    }

    /// Adds output, waits until there is room for more, and says whether more is wanted.
    fn push(&self, bytes: &[u8]) -> bool {
        let mut streams = self.0.streams.lock();
        streams[self.1].bytes.extend(bytes);
        self.0.changed.notify_all();
        while !streams[self.1].is_closed && streams[self.1].bytes.len() >= BUFFER_BYTES {
            self.0.changed.wait(&mut streams);
        }
        !streams[self.1].is_closed
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stream = &mut self.0.streams.lock()[self.1];
        if stream.bytes.is_empty() && !stream.is_closed {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.0.changed.notify_all();
        // Otherwise a read would stop where the ring wraps around.
        stream.bytes.make_contiguous();
        stream.bytes.read(buffer)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.streams.lock()[self.1].is_closed = true;
        self.0.changed.notify_all();
    }
}
