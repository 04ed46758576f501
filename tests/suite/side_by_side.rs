//! Tables that have a column for each side, as people and their scripts write them. Every expected
//! overhead can be worked out by eye from its input.

use crate::common::*;
use serde_json::json;

#[test]
fn a_unit_is_read_however_it_is_typed_and_with_its_multiplier() {
    for paste in [
        "| Benchmark | Before (K ops/s) | After (ops/s) |\n| fire | 800.0 | 400000 |",
        "| Benchmark | Before (Mops/s) | After (thousand ops per second) |\n| fire | 1.6 | 800 |",
        "| Benchmark | Before (m op/s) | After (thousands of ops/s) |\n| fire | 1.6 | 800 |",
        "Oven.fire\nsize  Before (ns/op)  After (ns/op)\n8  100.0  200.0",
        "| Benchmark | Before (M) | After (K) | Units |\n| fire | 1.6 | 800 | ops/s |",
        "| Benchmark | Before (ops/s) | After (ops/s) |\n| fire | 1.6M ± 10K | 800K ± 9K |",
        "| Benchmark | Before | After |\n| fire | 1.6 M ops/s | 800 ± 5 K ops/s |",
        "| Benchmark | Before | Unit | After | Unit |\n| fire | 1.6 | M ops/s | 800 | K ops/s |",
        "Benchmark  Before (M ops/s)  After (K ops/s)\nOven.fire  1.6  800.0",
        "Benchmark Before (M ops/s) After (K ops/s)\nOven.fire 1.6 800.0",
        "Benchmark  Before  After\nOven.fire  1.6 Mops/s  800 Kops/s",
        "| Step | Before, ms / op | After, microseconds per op |\n| fire | 1.5 | 3000 |",
        "All scores are in ns / op.\n\n| Benchmark | Before | After |\n| fire | 10 | 20 |",
        "| Benchmark | v1.2 | v1.3 (K ops/s) |\n| fire | 20 | 10 |",
        "| Benchmark | Brick (ns/op) | Steel |\n| fire | 10.25 | 20.50 |",
    ] {
        let report = gate_paste(paste);
        assert_eq!(overheads(&report), [100], "{paste}");
        assert!(!has_note(&report, "unread"), "{paste}");
    }
}

#[test]
fn a_multiplier_that_is_not_known_is_refused_unless_both_sides_have_it() {
    let paste = |unit| format!("| Benchmark | Before (lakh ops/s) | After ({unit}) |\n| fire | 8.0 | 4.0 |");
    Dir::new()
        .with("paste", paste("ops/s"))
        .run("compare paste")
        .ends(2, &["paste:2", "\"lakh\" may multiply"]);
    assert_eq!(overheads(&gate_paste(&paste("lakh ops/s"))), [100]);
}

#[test]
fn a_column_that_is_computed_from_two_sides_is_no_third() {
    for (heading, cells) in [
        ("Change in ops/s", ["200.0", "50.0"]),
        ("Unterschied (ops/s)", ["200.0", "50.0"]),
        ("Unterschied (ops/s)", ["-200.0", "+50.0"]),
        ("Unterschied (ops/s)", ["−200.0", "50.0"]),
        ("Verhältnis (ops/s)", ["0.50", "2.00"]),
    ] {
        let [first, second] = cells;
        let paste = format!(
            "| Benchmark | Old ops/s | New ops/s | {heading} |\n| fire | 400.0 | 200.0 | {first} |\n| cool | 50.0 | 100.0 | {second} |"
        );
        let report = gate_paste(&paste);
        assert_eq!(overheads(&report), [100, -50], "{paste}");
        assert!(!has_note(&report, "unread"), "{paste}");
    }
}

#[test]
fn a_third_side_that_only_happens_to_be_a_difference_is_not_lost() {
    let header = "| Benchmark | Old ops/s | Brick ops/s | Steel ops/s |\n| fire | 100 | 150 | 50 |\n";
    assert_eq!(overheads(&gate_paste(&format!("{header}| cool | 100 | 100 | 100 |"))), [-33, 100, 0, 0]);
    assert!(has_note(&gate_paste(header), "unread"));
}

#[test]
fn the_table_of_openjdks_pull_requests_is_read_with_its_blank_cells_and_secondary_metrics() {
    let paste = "\
Name          (kind) (size) Cnt     Base    Error      Test    Error   Unit  Change
Rope.splice     hemp     16  15   42.500 ±  0.300    85.000 ±  0.700  ns/op   0.50x (p = 0.000*)
  :gc.alloc.rate                2000.000 ± 10.000  1500.000 ± 10.000 MB/sec   0.75x (p = 0.000*)
  :gc.alloc.rate.norm             24.000 ±  0.000    36.000 ±  0.000   B/op   1.50x (p = 0.000*)
  :gc.count                       25.000             24.000          counts
Rope.coil                64  15  900.000 ± 11.000   600.000 ± 10.000 ops/ms   0.67x (p = 0.000*)
  :gc.alloc.rate.norm             16.000 ±  0.000    16.000 ±  0.000   B/op   1.00x (p = 0.500 )
Rope.cut                     15   10.000 ±  0.100    10.000 ±  0.100  ns/op   1.00x (p = 0.900 )
  * = significant";
    let report = Dir::new().with("paste", paste).json("gate paste --metric gc.alloc.rate.norm");
    assert_eq!(overheads(&report), [100, 50, 50, 0, 0]);
    assert_eq!(verdicts(&report), json!(["regressed", "regressed", "regressed", "ok", "inconclusive"]));
    let params = column(&report["comparisons"], "/params");
    assert_eq!(
        [&params[1], &params[3], &params[4]],
        [&json!({"kind": "hemp", "size": "16"}), &json!({"size": "64"}), &json!({})]
    );
    assert!(!has_note(&report, "unread") && !has_note(&report, "base-assumed"));

    let collapsed: Vec<String> =
        paste.lines().take(5).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(overheads(&gate_paste(&collapsed.join("\n"))), [100]);
}
