//! The connection between jmhstat and each fork that takes turns.
//!
//! It is a socket on the loopback interface, which any local process can reach. So each fork is given a
//! random secret through its environment, where other users cannot read it, and a connection counts
//! only once it has sent that secret. After it, the fork sends one [`Message`] to a line, and jmhstat
//! answers `ready` with a single byte when the fork's turn has come. `java/TurnTaker.java` is the other end.

use crate::process::Stop;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;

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

#[derive(Debug, PartialEq)]
pub(super) enum Message {
    /// The benchmark is set up or torn down around each iteration.
    HasIterationFixtures,
    Ready(NextTurn),
    /// The number of the fork's process, where it could find that out.
    Process(Option<u32>),
    /// In the turn that just ended, each thread called the benchmark this often in this many nanoseconds.
    Took {
        calls: f64,
        timed: f64,
    },
    /// The fork has ended, or sent something that is none of the above.
    Closed,
}

impl Message {
    fn parse(line: &str) -> Self {
        match line.trim_end().split_once(' ').unwrap_or((line.trim_end(), "")) {
            ("fixtures", "") => Self::HasIterationFixtures,
            ("ready", "warmup") => Self::Ready(NextTurn::Warmup),
            ("ready", "measurement") => Self::Ready(NextTurn::Measurement),
            ("ready", "last") => Self::Ready(NextTurn::Last),
            ("process", number) => Self::Process(number.parse().ok()),
            ("took", numbers) => {
                match numbers.split_once(' ').map(|(calls, timed)| (calls.parse(), timed.parse())) {
                    Some((Ok(calls), Ok(timed))) => Self::Took { calls, timed },
                    _ => Self::Closed,
                }
            }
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
        fork.set_read_timeout(Some(Stop::POLL * 4))?;
        fork.read_exact(&mut sent)?;
        Ok(Some(Channel { socket: BufReader::new(fork), line: Vec::new() }))
    }
}

fn random() -> io::Result<u64> {
    getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()))
}

pub(super) struct Channel {
    socket: BufReader<TcpStream>,
    /// The start of a line whose end has yet to arrive.
    line: Vec<u8>,
}

impl Channel {
    /// The next message, or `None` if none came within a fraction of a second.
    pub fn receive(&mut self) -> Option<Message> {
        match self.socket.read_until(b'\n', &mut self.line) {
            Ok(_) => Some(Message::parse(&String::from_utf8_lossy(&std::mem::take(&mut self.line)))),
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => None,
            Err(_) => Some(Message::Closed),
        }
    }

    pub fn give_turn(&mut self) {
        // If the fork is gone, the next `receive` says so.
        let _ = self.socket.get_mut().write_all(b"\n");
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

        let _fork = connect(&format!("{secret}ready warmup\ntook 1.5E3 2.5E7\n"));
        let mut channel = Stop::default().wait_for(|| listener.admit()).unwrap().unwrap();
        assert_eq!(channel.receive(), Some(Message::Ready(NextTurn::Warmup)));
        assert_eq!(channel.receive(), Some(Message::Took { calls: 1500.0, timed: 25e6 }));
        assert_eq!(channel.receive(), None);
    }
}
