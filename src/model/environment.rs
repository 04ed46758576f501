//! The JVM and the settings that a result was measured with.

use super::words;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

/// A mode of Native Memory Tracking, from the cheapest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Nmt {
    Off,
    Summary,
    Detail,
}

impl Nmt {
    pub const ALL: [Self; 3] = [Self::Off, Self::Summary, Self::Detail];
    pub const FLAG: &str = "-XX:NativeMemoryTracking=";

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The mode that VM options set. As in HotSpot, the last flag wins.
    pub fn of_options(options: &str) -> Self {
        let last = options.rsplit(' ').find_map(|option| option.strip_prefix(Self::FLAG));
        last.and_then(|mode| mode.parse().ok()).unwrap_or(Self::Off)
    }

    /// The class in `benchmark` that is named like `NMTDetail`, and the mode that it names.
    pub fn of_class(benchmark: &str) -> Option<(&str, Self)> {
        if !mentions_nmt(benchmark.as_bytes()) {
            return None;
        }
        benchmark.rsplit('.').skip(1).find_map(|class| {
            let words = words::split(class);
            let marker = words.iter().position(|word| word.eq_ignore_ascii_case("nmt"))?;
            words[marker..].iter().find_map(|word| word.parse().ok()).map(|mode| (class, mode))
        })
    }
}

/// Whether `name` has the letters NMT in any case. Every entry is tested, and this is far quicker
/// than splitting its name into words.
fn mentions_nmt(name: &[u8]) -> bool {
    memchr::memchr2_iter(b'M', b'm', name).any(|middle| {
        name.get(middle.wrapping_sub(1)..middle + 2).is_some_and(|three| three.eq_ignore_ascii_case(b"nmt"))
    })
}

const NO_ITERATIONS: &str = "none";

/// What an input records of its run. Each field is `None` where it does not. JSON reports have the fields
/// by these names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Environment {
    pub jmh: Option<String>,
    pub jdk: Option<String>,
    /// The VM's name and version.
    pub vm: Option<String>,
    /// The path of the `java` that ran the forks.
    pub java: Option<String>,
    /// Joined by spaces, as a log prints them.
    pub vm_options: Option<String>,
    pub blackhole: Option<String>,
    /// Such as `5 x 1 s`, or `none`.
    pub warmup: Option<String>,
    pub measurement: Option<String>,
    /// Run with `-f 0`, which records VM options without applying them.
    pub unforked: bool,
}

impl Environment {
    /// One spelling of iteration settings, for logs and JSON alike.
    pub fn iterations(count: u64, time: &str, batch: u64) -> String {
        match (count, batch) {
            (0, _) => NO_ITERATIONS.to_owned(),
            (_, 0 | 1) => format!("{count} x {time}"),
            _ => format!("{count} x {time}, batches of {batch}"),
        }
    }

    /// `OpenJDK 64-Bit Server VM` and `17.0.15+6`. Old versions of JMH record only the second.
    pub fn vm_name_and_version(&self) -> (Option<&str>, Option<&str>) {
        let (name, version) = self.vm.as_deref().and_then(|vm| vm.rsplit_once(", ")).unzip();
        (name, version.or(self.vm.as_deref()))
    }

    /// Whether it is known that no measurement iterations were asked for.
    pub fn measures_nothing(&self) -> bool {
        self.measurement.as_deref() == Some(NO_ITERATIONS)
    }

    /// The VM options, but for the flag that sets the NMT mode.
    pub fn options_besides_nmt(&self) -> Option<Vec<&str>> {
        Some(
            self.vm_options
                .as_ref()?
                .split_whitespace()
                .filter(|option| !option.starts_with(Nmt::FLAG))
                .collect(),
        )
    }

    /// The fields that bear on a score, each with its name for people.
    pub fn fields(&self) -> [(&'static str, Option<&str>); 7] {
        [
            ("JDK", self.jdk.as_deref()),
            ("VM", self.vm.as_deref()),
            ("JMH version", self.jmh.as_deref()),
            ("VM options", self.vm_options.as_deref()),
            ("blackhole mode", self.blackhole.as_deref()),
            ("warm-up", self.warmup.as_deref()),
            ("measurement iterations", self.measurement.as_deref()),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_flag_wins_and_none_means_off() {
        let both = "-XX:NativeMemoryTracking=detail -Xmx1g -XX:NativeMemoryTracking=summary";
        assert_eq!(Nmt::of_options(both), Nmt::Summary);
        assert_eq!(Nmt::of_options("-Dhint=-XX:NativeMemoryTracking=detail"), Nmt::Off);
    }

    #[test]
    fn only_a_class_that_names_nmt_tells_a_mode() {
        assert_eq!(Nmt::of_class("NMTBench.NMTDetail.alloc"), Some(("NMTDetail", Nmt::Detail)));
        assert_eq!(Nmt::of_class("a.MallocNmt_off.run"), Some(("MallocNmt_off", Nmt::Off)));
        assert_eq!(Nmt::of_class("NMTOffsets.run"), None);
        assert_eq!(Nmt::of_class("OrderDetail.nmtOff"), None);
    }
}
