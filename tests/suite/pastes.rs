//! Generates pastes from known results, with varied labels, order, prose and markup. Each must give
//! the true overheads and name its base, so that no row is lost, no side swapped and nothing pooled.

use crate::common::HEADER;
use jmhstat::{Format, Options, Reader};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// The base's label and the candidate's.
const LABELS: [[&str; 2]; 9] = [
    ["Before", "After"],
    ["master", "This PR"],
    ["main", "pooled buffers"],
    ["2.7.x", "this PR"],
    ["Without the patch", "With the patch"],
    ["baseline (a1b2c3d)", "baseline + patch"],
    ["Old implementation", "New implementation"],
    ["current", "proposed"],
    ["On trunk", "With my change"],
];
const MARKUP: [&str; 5] = ["{}:", "#### {}", "**{}**", "<details><summary>{}</summary>", "h4. {}"];
const PROSE: [&str; 6] = [
    "",
    "The old free list is gone now, which is the whole point of this change.",
    "I expect the new allocator to be cheaper.",
    "Benchmark mode is average time, lower is better.",
    "The target is a throughput of 1200.5 ops/s.",
    "$ java -jar benchmarks.jar -f 5",
];
const TABLE_STARTS: [&str; 4] =
    ["", "```\n", "# JMH version: 1.37\n", "```text\n# Warmup: 5 iterations, 1 s each\n"];
const CONDITIONS: [&[&str]; 4] =
    [&[""], &["1 thread", "8 threads"], &["Old laptop", "New server"], &["x86", "arm", "riscv"]];
const NAMES: [&str; 3] = ["Oven.fire", "cool", "a.b.KilnBenchmark.load"];

#[derive(Clone, Debug)]
struct Paste {
    labels: [&'static str; 2],
    markup: &'static str,
    /// What stands above each label, and below it.
    prose: [&'static str; 2],
    table_start: &'static str,
    conditions: &'static [&'static str],
    is_base_first: bool,
    /// Whether each side lists its conditions, and not each condition its sides.
    is_by_side: bool,
    has_header: bool,
    /// The candidate's scores as a percentage of the base's, by condition and benchmark.
    percentages: [[u32; 3]; 3],
}

impl Paste {
    fn table(&self, condition: usize, side: usize) -> String {
        let rows = NAMES.iter().zip(self.percentages[condition]).map(|(name, percentage)| {
            let score = 7_u32.pow(condition as u32) * if side == 0 { 100 } else { percentage };
            format!("{name}  avgt  25  {score}.000 ± 0.{}00  ns/op\n", side + 1)
        });
        let header = if self.has_header { HEADER } else { "" };
        let end = if self.table_start.starts_with("```") { "```\n" } else { "" };
        format!("{}\n{}{header}{}{end}\n", self.prose[1], self.table_start, rows.collect::<String>())
    }

    fn text(&self) -> String {
        let sides = if self.is_base_first { [0, 1] } else { [1, 0] };
        let inner = |label: &str| format!("{}\n{}\n", self.prose[0], self.markup.replace("{}", label));
        let mut text = String::new();
        if self.is_by_side && self.conditions.len() > 1 {
            for side in sides {
                text += &format!("## {}\n", self.labels[side]);
                for (condition, name) in self.conditions.iter().enumerate() {
                    text += &(inner(name) + &self.table(condition, side));
                }
            }
        } else {
            for (condition, name) in self.conditions.iter().enumerate() {
                text += &format!("## {name}\n");
                for side in sides {
                    text += &(inner(self.labels[side]) + &self.table(condition, side));
                }
            }
        }
        text
    }
}

fn pastes() -> impl Strategy<Value = Paste> {
    let text = (
        select(&LABELS[..]),
        select(&MARKUP[..]),
        [select(&PROSE[..]), select(&PROSE[..])],
        select(&TABLE_STARTS[..]),
    );
    let percentages = prop::array::uniform3(prop::array::uniform3(30..300_u32));
    (text, select(&CONDITIONS[..]), any::<[bool; 3]>(), percentages).prop_map(
        |(
            (labels, markup, prose, table_start),
            conditions,
            [is_base_first, is_by_side, has_header],
            percentages,
        )| Paste {
            labels,
            markup,
            prose,
            table_start,
            conditions,
            is_base_first,
            is_by_side,
            has_header,
            percentages,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Default::default() })]

    #[test]
    fn a_labelled_paste_gives_its_true_overheads(paste in pastes()) {
        let text = paste.text();
        let results = Reader::new().read("paste", text.as_bytes()).unwrap();
        let report = jmhstat::compare(&[results], &Options::default()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let report: Value = serde_json::from_str(&report.render(Format::Json)).unwrap();
        let rows = report["comparisons"].as_array().unwrap();
        prop_assert_eq!(rows.len(), NAMES.len() * paste.conditions.len(), "{}", text);
        for row in rows {
            let condition = paste.conditions.iter().position(|name| *name == row["condition"].as_str().unwrap_or_default());
            let benchmark = NAMES.iter().position(|name| row["benchmark"] == *name);
            let want = condition.zip(benchmark).map(|(condition, benchmark)| f64::from(paste.percentages[condition][benchmark]));
            let got = row["overhead"]["estimate"].as_f64().map(|overhead| (100.0 * overhead + 100.0).round());
            prop_assert!(want.is_some() && got == want, "{:?} under {} is not {:?}\n{}", got, row["condition"], want, text);
        }
        let mut codes = report["notes"].as_array().unwrap().iter().map(|note| &note["code"]);
        prop_assert!(codes.all(|code| code != "base-assumed" && code != "unread"), "{}", text);
    }
}
