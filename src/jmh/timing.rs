//! How long a fork warms up and measures, and how that is cut into turns.

use std::time::Duration;

/// JMH prints and keeps every iteration, so very long measurements get longer turns and not more.
const MOST_TURNS: u32 = 1000;

/// The warm-up or the measurement of one fork.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Phase {
    pub iterations: u32,
    /// Of one iteration.
    pub time: Duration,
}

impl Phase {
    const DEFAULT_OF_JMH: Self = Self { iterations: 5, time: Duration::from_secs(10) };

    pub fn total(self) -> Duration {
        self.time.saturating_mul(self.iterations)
    }

    /// As few of its iterations as last `time` together, or all of them if they last less.
    pub fn until(self, time: Duration) -> Self {
        let needed = time.as_micros().div_ceil(self.time.as_micros().max(1));
        Self { iterations: needed.min(self.iterations.into()) as u32, ..self }
    }

    /// The same phase in iterations of one turn each. It is never shorter in all.
    fn cut(self, turn: Duration) -> Self {
        Self { iterations: self.total().as_micros().div_ceil(turn.as_micros()) as u32, time: turn }
    }
}

/// What an annotation or a command line says of a phase. Either part may be left to a default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PhaseSettings {
    pub iterations: Option<u32>,
    pub time: Option<Duration>,
}

impl From<Phase> for PhaseSettings {
    fn from(phase: Phase) -> Self {
        Self { iterations: Some(phase.iterations), time: Some(phase.time) }
    }
}

impl PhaseSettings {
    /// These settings, with whatever they leave open taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { iterations: self.iterations.or(other.iterations), time: self.time.or(other.time) }
    }

    /// These settings, with whatever they leave open taken from `annotated`, or else from JMH.
    pub fn over(self, annotated: Self) -> Phase {
        Phase {
            iterations: self.iterations.or(annotated.iterations).unwrap_or(Phase::DEFAULT_OF_JMH.iterations),
            time: self.time.or(annotated.time).unwrap_or(Phase::DEFAULT_OF_JMH.time),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub warmup: Phase,
    pub measurement: Phase,
}

impl Timing {
    pub fn total(self) -> Duration {
        self.warmup.total().saturating_add(self.measurement.total())
    }

    /// The shortest turn that does not make too many of them.
    pub fn shortest_turn(self) -> Duration {
        self.warmup.total().max(self.measurement.total()) / MOST_TURNS
    }

    /// The options that cut a fork with this timing into turns, with `lead_in` more before its warm-up.
    pub fn arguments_for_turns(self, turn: Duration, lead_in: u32) -> Vec<String> {
        let mut warmup = self.warmup.cut(turn);
        warmup.iterations += lead_in;
        arguments(warmup.into(), self.measurement.cut(turn).into())
    }
}

/// JMH's options for whatever these settings give.
pub(crate) fn arguments(warmup: PhaseSettings, measurement: PhaseSettings) -> Vec<String> {
    let options = [
        warmup.iterations.map(|count| format!("-wi={count}")),
        warmup.time.map(|time| format!("-w={}", time_for_jmh(time))),
        measurement.iterations.map(|count| format!("-i={count}")),
        measurement.time.map(|time| format!("-r={}", time_for_jmh(time))),
    ];
    options.into_iter().flatten().collect()
}

/// A time as JMH writes it, such as `300 ms`.
pub(crate) fn time_for_jmh(time: Duration) -> String {
    let micros = time.as_micros();
    match (micros % 1_000_000, micros % 1000) {
        (0, _) => format!("{} s", micros / 1_000_000),
        (_, 0) => format!("{} ms", micros / 1000),
        _ => format!("{micros} us"),
    }
}

/// Reads a time as JMH does: a whole number of seconds, unless a unit follows it.
pub(crate) fn parse_time(text: &str) -> Option<Duration> {
    let text = text.replace(' ', "").to_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let units =
        [("ns", 1e-9), ("us", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("hr", 3600.0), ("day", 86400.0)];
    let seconds =
        if unit.is_empty() { 1.0 } else { units.iter().find(|(name, _)| unit.starts_with(name))?.1 };
    Duration::from_secs_f64(seconds).checked_mul(number.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_in_the_spellings_that_jmh_takes() {
        let millis =
            ["300 ms", "2", "2s", "1 min", "1m", "5000us"].map(|text| parse_time(text).unwrap().as_millis());
        assert_eq!(millis, [300, 2000, 2000, 60_000, 60_000, 5]);
        assert_eq!([parse_time("0.5s"), parse_time("soon")], [None; 2]);
    }

    #[test]
    fn cutting_never_shortens_the_warm_up_or_the_measurement() {
        let phase = |iterations, millis| Phase { iterations, time: Duration::from_millis(millis) };
        let cut = Timing { warmup: phase(3, 110), measurement: phase(3, 400) }
            .arguments_for_turns(Duration::from_millis(25), 0);
        assert_eq!(cut, ["-wi=14", "-w=25 ms", "-i=48", "-r=25 ms"]);
        assert_eq!(phase(0, 1000).cut(Duration::from_millis(25)).iterations, 0);
    }
}
