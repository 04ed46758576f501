//! Knows when it is time to stop: at Ctrl-C, at a request to terminate, or at a time limit.

use crate::error::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// Signals are sent to the whole process, so there is one of these.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A command makes one of these, and lends it to each measurement and build that it starts.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    deadline: Option<Instant>,
}

impl Stop {
    /// How long a wait may last before it asks again. It is rare enough not to disturb a measurement.
    pub const POLL: Duration = Duration::from_millis(50);

    /// From now on, Ctrl-C and SIGTERM no longer end the process, but make this `Stop` due.
    ///
    /// SIGHUP is left alone, so that `nohup` protects a run. Without `nohup` it ends jmhstat at once,
    /// which a run survives as it does any other kill.
    pub fn on_signals(time_limit: Option<Duration>) -> Result<Self> {
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, INTERRUPTED.clone())?;
        }
        Ok(Self { deadline })
    }

    pub fn is_interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }

    /// The time until the limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn is_due(&self) -> bool {
        self.is_interrupted() || self.time_left().is_some_and(|left| left.is_zero())
    }

    /// Repeats `attempt` until it gives something. Returns `None` if it is time to stop first.
    pub fn wait_for<T>(
        &self,
        mut attempt: impl FnMut() -> std::io::Result<Option<T>>,
    ) -> std::io::Result<Option<T>> {
        let start = Instant::now();
        while !self.is_due() {
            match attempt()? {
                // A short wait, as for a JVM to start or end, would otherwise be mostly sleep.
                None => {
                    std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_millis(2), Self::POLL))
                }
                // A signal to a whole CI job reaches the JVMs too, and must not pass for their failure.
                found => return Ok(found.filter(|_| !self.is_interrupted())),
            }
        }
        Ok(None)
    }
}
