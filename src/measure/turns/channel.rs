//! The connection between jmhstat and each fork that takes turns.
//!
//! It is a socket on the loopback interface, which any local process can reach. So each fork is given a
//! random secret through its environment, where other users cannot read it, and a connection counts
//! only once it has sent that secret. After it, the fork sends one [`Message`] to a line, and jmhstat
//! answers `ready` with a single byte when the fork's turn has come. `java/TurnTaker.java` is the other end.

use crate::process::Stop;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

/// Connections that have yet to send a secret. Past this many the oldest is dropped, so that none of
/// them can keep our own fork out.
const MOST_STRANGERS: usize = 16;

/// What a fork is about to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NextTurn {
    Warmup,
    Measurement,
    /// The last turn of the measurement, which lasts until the JVM has ended.
    Last,
}

/// Something about a benchmark that bears on taking turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    /// JMH runs it on more than one thread.
    Threads,
    /// It is set up or torn down around each iteration.
    IterationFixtures,
    /// The same around each call.
    InvocationFixtures,
    /// It has `@AuxCounters`.
    Counters,
}

/// What the benchmark did in one turn, as its JVM saw it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Activity {
    pub calls: f64,
    /// The nanoseconds for which JMH's clock ran.
    pub timed: f64,
    /// The nanoseconds for which the busiest of its threads had a core.
    pub busiest: f64,
    /// How many of its threads ran at all. The JVM's own do not count.
    pub threads: f64,
    /// How often they slept, parked or waited for a lock.
    pub waits: f64,
    /// How many bytes they printed.
    pub printed: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Message {
    Has(Feature),
    /// The directory in `/proc` of the thread on which JMH runs its own loop.
    Thread(PathBuf),
    Ready(NextTurn),
    Took(Activity),
    /// The fork has ended, or sent something that is none of the above.
    Closed,
}

impl Message {
    fn parse(line: &str) -> Self {
        match line.trim_end().split_once(' ').unwrap_or_default() {
            ("has", "threads") => Self::Has(Feature::Threads),
            ("has", "fixtures Iteration") => Self::Has(Feature::IterationFixtures),
            ("has", "fixtures Invocation") => Self::Has(Feature::InvocationFixtures),
            ("has", "counters") => Self::Has(Feature::Counters),
            ("thread", path) => Self::Thread(path.into()),
            ("ready", "warmup") => Self::Ready(NextTurn::Warmup),
            ("ready", "measurement") => Self::Ready(NextTurn::Measurement),
            ("ready", "last") => Self::Ready(NextTurn::Last),
            ("took", numbers) => match numbers.split(' ').flat_map(str::parse).collect::<Vec<f64>>()[..] {
                [calls, timed, busiest, threads, waits, printed] => {
                    Self::Took(Activity { calls, timed, busiest, threads, waits, printed })
                }
                _ => Self::Closed,
            },
            _ => Self::Closed,
        }
    }
}

/// Waits for one fork to connect. It stops listening once it is dropped.
pub(in crate::measure) struct Listener {
    socket: TcpListener,
    /// With the end of its line.
    secret: String,
    strangers: Vec<TcpStream>,
}

impl Listener {
    /// Opens a port, and tells the fork that `command` will start how to get in.
    pub fn open(command: &mut Command) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let secret = format!("{:016x}{:016x}", random()?, random()?);
        command.env("JMHSTAT_PORT", listener.local_addr()?.port().to_string()).env("JMHSTAT_SECRET", &secret);
        Ok(Self { socket: listener, secret: secret + "\n", strangers: Vec::new() })
    }

    /// The channel to the fork, if it has connected and sent its secret by now. This never waits.
    pub(super) fn admit(&mut self) -> io::Result<Option<Channel>> {
        for stranger in self.socket.incoming().map_while(Result::ok).take(MOST_STRANGERS) {
            stranger.set_nonblocking(true)?;
            self.strangers.push(stranger);
        }
        let mut sent = vec![0; self.secret.len()];
        let knows_secret = |stranger: &TcpStream| {
            stranger.peek(&mut sent).is_ok_and(|length| sent[..length] == *self.secret.as_bytes())
        };
        let Some(place) = self.strangers.iter().position(knows_secret) else {
            self.strangers.drain(..self.strangers.len().saturating_sub(MOST_STRANGERS));
            return Ok(None);
        };
        let mut fork = self.strangers.swap_remove(place);
        fork.set_nonblocking(false)?;
        fork.set_nodelay(true)?;
        fork.read_exact(&mut sent)?;
        Channel::over(fork).map(Some)
    }
}

fn random() -> io::Result<u64> {
    getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()))
}

pub(super) struct Channel {
    socket: TcpStream,
    messages: Receiver<Message>,
}

impl Channel {
    /// A thread does the reading, since Windows forbids the further use of a socket whose read has timed out.
    fn over(socket: TcpStream) -> io::Result<Self> {
        let (sender, messages) = mpsc::channel();
        let lines = BufReader::new(socket.try_clone()?).split(b'\n').map_while(Result::ok);
        let mut parsed = lines.map(|line| Message::parse(&String::from_utf8_lossy(&line)));
        std::thread::Builder::new().spawn(move || parsed.try_for_each(|message| sender.send(message)))?;
        Ok(Self { socket, messages })
    }

    /// The next message, or `None` if none came within a fraction of a second.
    pub fn receive(&mut self) -> Option<Message> {
        match self.messages.recv_timeout(Stop::POLL * 4) {
            Ok(message) => Some(message),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Message::Closed),
        }
    }

    /// Where the phase `has_had_enough`, this is the last turn of a warm-up, or the last but one of a measurement.
    pub fn give_turn(&mut self, has_had_enough: bool) {
        // If the fork is gone, the next `receive` says so.
        let _ = self.socket.write_all(if has_had_enough { b"!" } else { b"\n" });
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        // This ends the thread. It fails only if the connection is gone already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_holder_of_the_secret_gets_a_channel() {
        let mut listener = Listener::open(&mut Command::new("java")).unwrap();
        let (address, secret) = (listener.socket.local_addr().unwrap(), listener.secret.clone());
        let connect = |text: &str| {
            let mut client = TcpStream::connect(address).unwrap();
            client.write_all(text.as_bytes()).unwrap();
            client
        };
        let wrong = format!("{}\nready last\n", "0".repeat(32));
        let _others: Vec<TcpStream> =
            ["", &wrong, &secret[..20]].repeat(8).into_iter().map(connect).collect();
        assert!((0..3).all(|_| listener.admit().unwrap().is_none()));

        let _fork = connect(&format!("{secret}ready warmup\ntook 1.5E3 2.5E7 9 1 2 0\n"));
        let mut channel = Stop::default().wait_for(|| listener.admit()).unwrap().unwrap();
        assert_eq!(channel.receive(), Some(Message::Ready(NextTurn::Warmup)));
        let activity =
            Activity { calls: 1500.0, timed: 25e6, busiest: 9.0, threads: 1.0, waits: 2.0, printed: 0.0 };
        assert_eq!(channel.receive(), Some(Message::Took(activity)));
        assert_eq!(channel.receive(), None);
    }
}
