//! `history --gate` and `standing`, on histories whose answer a person sees at a glance.

use crate::common::*;
use crate::nights::{Nights, commit, data_js, label, name};
use serde_json::{Value, json};

/// Eight benchmarks on mixed machines, of which the first has each cost for so many nights. With a cost of
/// zero it does not run.
fn with_levels(levels: &[(f64, usize)]) -> Dir {
    let costs: Vec<f64> = levels.iter().flat_map(|&(cost, nights)| vec![cost; nights]).collect();
    Nights::new(costs.len(), 8).scaled(0, |night| costs[night]).saved_with(|night, records| {
        if costs[night] == 0.0 {
            records.remove(0);
        }
    })
}

fn failing(report: &Value) -> Vec<&str> {
    let rows = report["latest"].as_array().unwrap().iter().filter(|row| row["fails"] == true);
    rows.map(|row| row["benchmark"].as_str().unwrap()).collect()
}

/// Tables of three benchmarks, of which the first has the score that `printed` gives for each night.
fn tables(nights: usize, unit: &str, printed: impl Fn(usize) -> &'static str) -> Dir {
    let mode = if unit.starts_with("ops") { "thrpt" } else { "avgt" };
    (0..nights).fold(Dir::new(), |dir, night| {
        let scores = [printed(night), ["20.100", "19.900"][night % 2], "30.000"];
        let rows = (0..3).map(|index| format!("Oven.b{index}  {mode}  25  {}  {unit}\n", scores[index]));
        dir.with(&format!("h/{}.txt", label(night)), HEADER.to_owned() + &String::from_iter(rows))
    })
}

#[test]
fn the_past_does_not_blind_the_gate() {
    for levels in [
        &[(1.0, 15), (2.0, 3), (1.0, 12), (2.0, 2)][..],
        &[(1.0, 15), (1.25, 5), (1.0, 12), (1.25, 2)],
        &[(1.0, 15), (3.0, 4), (1.0, 8), (10.0, 1), (1.0, 8), (1.2, 2)],
        &[(1.0, 20), (2.0, 15), (1.0, 3), (2.0, 2)],
        &[(3.0, 3), (1.0, 27), (1.3, 2)],
        &[(3.0, 6), (1.0, 6), (1.5, 2)],
        &[(1.0, 29), (0.1, 1), (1.3, 2)],
        &[(1.0, 30), (2.0, 5)],
    ] {
        assert_eq!(failing(&with_levels(levels).json("history h")), [name(0)], "{levels:?}");
        let calm = [&levels[..levels.len() - 1], &[(1.0, 2)]].concat();
        assert_eq!(with_levels(&calm).json("history h")["passed"], true, "{calm:?}");
    }
}

#[test]
fn a_slowdown_of_the_whole_suite_that_returns_is_no_machine() {
    let factor = |night| if (15..20).contains(&night) || night >= 38 { 2.0 } else { 1.0 };
    for slowed in [3, 8] {
        let nights = (0..slowed).fold(Nights::new(40, 8), |nights, index| nights.scaled(index, factor));
        assert_eq!(failing(&nights.saved().json("history h")).len(), slowed);
    }
}

#[test]
fn a_gross_slowdown_fails_a_young_benchmark_and_an_unproved_one_stops_the_pass() {
    for (levels, code, words) in [
        (&[(0.0, 22), (1.0, 8), (50.0, 2)][..], 1, "Oven.b0 was"),
        (&[(0.0, 22), (1.0, 3), (2.0, 2)], 1, "Oven.b0 was"),
        (&[(0.0, 22), (1.0, 5), (3.0, 4)], 1, "Oven.b0 was"),
        (&[(1.0, 5), (3.0, 2)], 1, "Oven.b0 was"),
        (&[(0.0, 22), (1.0, 5), (3.0, 1)], 2, "UNDECIDED: Oven.b0 looks"),
        (&[(0.0, 22), (1.0, 5), (1.2, 2)], 0, "cannot yet judge 1 benchmark"),
        (&[(0.0, 22), (3.0, 2), (1.0, 5)], 0, "PASSED"),
    ] {
        with_levels(levels).run("history h --gate").ends(code, &[words]);
    }
    with_levels(&[(0.0, 22), (1.0, 5), (3.0, 2)]).run("history h --gate --threshold 300%").ends(0, &[]);
}

#[test]
fn a_slowdown_in_every_other_night_fails_until_it_stops() {
    let alternating = [(10.0, 1), (1.0, 1)].repeat(4);
    for nights in [7, 8] {
        let levels = [&[(1.0, 30)], &alternating[..nights]].concat();
        with_levels(&levels).run("history h --gate").ends(1, &["again and again"]);
    }
    with_levels(&[&[(1.0, 30)], &alternating[..], &[(1.0, 1)]].concat()).run("history h --gate").ends(0, &[]);
}

#[test]
fn few_digits_hide_no_collapse_and_make_up_no_change() {
    for (unit, before, after, code) in [
        ("ops/ms", "1.000", "0.020", 1),
        ("ops/ms", "1.000", "≈ 10⁻⁴", 1),
        ("ms/op", "0.002", "0.900", 1),
        ("s/op", "≈ 10⁻⁶", "≈ 10⁻⁴", 1),
        ("ms/op", "0.010", "0.011", 0),
        ("ms/op", "0.001", "0.002", 2),
    ] {
        let dir = tables(20, unit, |night| if night < 18 { before } else { after });
        dir.run("history h --gate").ends(code, &[]);
    }
    let report = tables(40, "ms/op", |night| if night < 20 { "0.003" } else { "0.004" }).json("history h");
    assert_eq!([&report["changes"], &report["standing"]], [&json!([]); 2]);
}

#[test]
fn a_time_of_zero_is_a_broken_measurement() {
    let nights = Nights::new(20, 3).slowed(0, 19, 0.0);
    let dir = nights.saved().with("data.js", data_js(json!({"a": nights.entries()})));
    for input in ["h", "data.js"] {
        dir.run(&format!("history {input} --gate")).ends(1, &["is zero"]);
    }
}

#[test]
fn standing_sets_today_against_the_best_level_that_was_held_for_long() {
    for (levels, overhead, since, steps) in [
        (&[(1.0, 25), (2.0, 25), (1.35, 25)][..], 0.35, 25, 1),
        (&[(1.0, 20), (1.04, 20), (1.08, 20), (1.125, 20)], 0.125, 20, 3),
        (&[(2.0, 20), (1.0, 20), (1.5, 20)], 0.5, 40, 1),
        (&[(1.0, 20), (2.0, 15), (1.0, 15), (1.3, 15)], 0.3, 50, 1),
        (&[(1.0, 25), (2.0, 25), (1.5, 3)], 0.5, 25, 1),
        (&[(1.0, 40), (1.5, 2)], 0.5, 40, 1),
    ] {
        let standing = &with_levels(levels).json("history h")["standing"];
        assert_eq!(column(standing, "/benchmark"), json!([name(0)]), "{levels:?}");
        assert_near(&standing[0]["overhead"]["estimate"], overhead, 0.04);
        assert_eq!(standing[0]["since"], since, "{levels:?}");
        let commands = standing[0]["bisect"].as_array().unwrap();
        assert_eq!(commands.len(), steps, "{levels:?}");
        assert!(commands[0].as_str().unwrap().contains(&commit(since)), "{levels:?}");
    }
    for levels in [
        &[(1.0, 25), (2.0, 25), (1.0, 25)][..],
        &[(1.0, 25), (2.0, 25), (1.0, 2)],
        &[(1.0, 25), (2.0, 25), (1.0, 4)],
        &[(1.0, 25), (0.5, 8), (1.0, 25)],
        &[(1.0, 40), (5.0, 1)],
    ] {
        assert_eq!(with_levels(levels).json("history h")["standing"], json!([]), "{levels:?}");
    }
}

#[test]
fn the_headline_and_the_captions_say_how_things_stand_today() {
    let dir = with_levels(&[(1.0, 25), (2.0, 25), (1.35, 25)]);
    let overhead = dir.json("history h")["standing"][0]["overhead"]["estimate"].as_f64().unwrap();
    let words = format!("{:.0}% slower than before 2026-01-26", 100.0 * overhead);
    let ran = dir.run("history h --report r.html --report r.md").ends(0, &[&words, "partly undone since"]);
    assert!(ran.out.starts_with("An earlier slowdown is still in effect"));
    assert!(dir.read("r.html").split("<figcaption>").nth(1).unwrap().contains(&words));
    assert!(!dir.read("r.md").contains('✅'));
}

#[test]
fn a_benchmark_that_was_removed_while_slow_stays_named_and_has_not_recovered() {
    let dir = with_levels(&[(1.0, 20), (2.0, 20), (0.0, 20)]);
    let vanished = &dir.json("history h")["vanished"];
    assert_eq!(
        [column(vanished, "/benchmark"), column(vanished, "/last_run")],
        [json!([name(0)]), json!([39])]
    );
    assert_near(&vanished[0]["overhead"]["estimate"], 1.0, 0.05);
    let ran = dir.run("history h --gate").ends(0, &["when it last ran, on 2026-02-09", "No longer run"]);
    assert!(!ran.out.contains("are over") && !ran.out.contains("no longer in effect"));
    with_levels(&[(1.0, 20), (0.0, 20)])
        .run("history h")
        .ends(0, &["Oven.b0: last seen in the run of 2026-01-20"]);
}
