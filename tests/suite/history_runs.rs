//! How `history` finds the runs, orders them, and sorts them into jobs.

use crate::common::*;
use crate::nights::{Nights, commit, data_js, label, name};
use jiff::ToSpan;
use serde_json::{Value, json};

fn day(night: usize, format: &str) -> String {
    (jiff::civil::date(2026, 1, 1) + (night as i64).days()).strftime(format).to_string()
}

/// Forty nights of six benchmarks. The first is three times as slow in the last two, if it is `slowed`.
fn nights(slowed: bool) -> Nights {
    Nights::new(40, 6).slowed(0, 38, if slowed { 3.0 } else { 1.0 })
}

fn records(scores: &[f64], more: &Value) -> Vec<Value> {
    let all = scores.iter().enumerate().map(|(index, &score)| record(&name(index), "us/op", &[vec![score]]));
    all.map(|record| and(record, more.clone())).collect()
}

/// Saves each night in `h`, under the name that `named` gives it, with `more` fields in each record.
fn saved(dir: Dir, nights: &Nights, more: &Value, named: impl Fn(usize) -> String) -> Dir {
    let nights = nights.scores.iter().enumerate();
    nights.fold(dir, |dir, (night, scores)| {
        dir.with(&format!("h/{}", named(night)), file(records(scores, more)))
    })
}

#[test]
fn dates_are_read_however_they_are_written_and_wherever_they_stand() {
    for format in [
        "%Y-%m/%Y-%m-%d.json",
        "%Y/%m/%d.json",
        "%Y/%m/%d/result.json",
        "%Y-%m/%d.json",
        "%B/jmh-%d-%b-%Y.json",
        "%a %B %-d, %Y.json",
        "%d.%m.%y.json",
        "%m-%d-%y.json",
        "%d%m%Y.json",
        "%Y-%-m-%-d.json",
    ] {
        let dir = saved(Dir::new(), &nights(true), &json!({}), |night| day(night, format));
        let report = dir.run("history h --gate --format json").ends(1, &[]).json();
        assert_eq!(
            column(&report["runs"], "/date"),
            Value::from_iter((0..40).map(|night| day(night, "%F"))),
            "{format}"
        );
    }
}

#[test]
fn a_file_for_each_jdk_or_machine_is_a_series_for_each() {
    let jdks = ["17.0.9", "21.0.1"].map(|jdk| json!({"jdkVersion": jdk}));
    let options = ["-XX:+UseG1GC", "-XX:+UseZGC"].map(|flag| json!({"jvmArgs": [flag]}));
    let nothing = [json!({}), json!({})];
    for (formats, more, suite) in [
        (["%F-jdk17.json", "%F-jdk21.json"], &jdks, "jdk17"),
        (["jdk-17/%F.json", "jdk-21/%F.json"], &nothing, "jdk17"),
        (["%FT0300.json", "%FT0310.json"], &jdks, "JDK 17"),
        (["%FT0310.json", "%FT0300.json"], &options, "-XX:+UseG1GC"),
        (["linux-%F.json", "mac-%F.json"], &nothing, "linux"),
        (["linux-%j.json", "mac-%j.json"], &nothing, "linux"),
    ] {
        for slowed in [true, false] {
            let other = (0..6).fold(nights(false), |nights, index| nights.slowed(index, 0, 1.7));
            let dir = saved(Dir::new(), &nights(slowed), &more[0], |night| day(night, formats[0]));
            let dir = saved(dir, &other, &more[1], |night| day(night, formats[1]));
            let report = dir.run("history h --gate --format json").ends(i32::from(slowed), &[]).json();
            assert_eq!(
                column(&report["standing"], "/suite"),
                if slowed { json!([suite]) } else { json!([]) }
            );
            assert_eq!(column(&report["latest"], "/verdict").as_array().unwrap()[1..], vec![json!("ok"); 11]);
        }
    }
}

#[test]
fn a_new_jdk_continues_the_series_even_if_it_was_tried_before() {
    let is_new = |night| (20..23).contains(&night) || night >= 38;
    let dir = nights(true).saved_with(|night, records| {
        records
            .iter_mut()
            .for_each(|record| record["jdkVersion"] = json!(if is_new(night) { "25" } else { "21" }));
    });
    dir.run("history h --gate").ends(1, &["The JDK changed at the same time, from 21 to 25"]);
}

/// Two jobs that each write three of the benchmarks under one suite's name, in either order.
fn shards(nights: &Nights) -> Vec<Value> {
    let halves = nights.entries().into_iter().enumerate().flat_map(|(night, entry)| {
        [night % 2, 1 - night % 2].map(|half| {
            let benches = &entry["benches"].as_array().unwrap()[3 * half..][..3];
            and(entry.clone(), json!({"benches": benches}))
        })
    });
    halves.collect()
}

#[test]
fn jobs_that_write_different_benchmarks_under_one_name_are_judged_apart() {
    let gate = |entries: Vec<Value>| {
        Dir::new().with("data.js", data_js(json!({"a": entries}))).run("history data.js --gate")
    };
    gate(shards(&nights(false))).ends(0, &["6 benchmarks in 40 runs"]);
    gate(shards(&nights(true))).ends(1, &["Oven.b0 (n=5) was"]);
    let without_second_job = |from: usize| {
        let entries = shards(&nights(false)).into_iter().enumerate();
        entries
            .filter(|(index, entry)| index / 2 < from || entry.to_string().contains("Oven.b0"))
            .map(|(_, entry)| entry)
            .collect()
    };
    gate(without_second_job(39)).ends(0, &["no part in the latest run yet"]);
    gate(without_second_job(38)).ends(1, &["is missing"]);
    gate(without_second_job(30)).ends(0, &["No longer run"]);
}

#[test]
fn runs_that_died_early_are_no_job_of_their_own() {
    let dir =
        nights(false).saved_with(|night, records| records.truncate(if night % 10 == 9 { 2 } else { 6 }));
    dir.run("history h --gate").ends(1, &["is missing (and 3 other benchmarks)"]);
}

#[test]
fn a_run_that_was_saved_twice_counts_once() {
    let nights = Nights::new(30, 6).slowed(0, 29, 1.4);
    let last = file(records(&nights.scores[29], &json!({})));
    for copy in [format!("{} (1)", label(29)), format!("2026-01-30T0915-{}", commit(29)), "latest".to_owned()]
    {
        let dir = nights.saved().with(&format!("h/{copy}.json"), &last);
        dir.run("history h --gate").ends(0, &["in the last run only", "count once", "30 runs"]);
    }
    let twice = Vec::from_iter(nights.entries().into_iter().flat_map(|entry| [entry.clone(), entry]));
    Dir::new()
        .with("data.js", data_js(json!({"a": twice})))
        .run("history data.js --gate")
        .ends(0, &["30 runs"]);
}

#[test]
fn the_gate_does_not_pass_while_a_run_has_no_place() {
    let other = file(records(&[7.0; 6], &json!({})));
    for format in ["%F.json", "build-%j.json"] {
        for (slowed, code) in [(false, 2), (true, 1)] {
            let dir = saved(Dir::new(), &nights(slowed), &json!({}), |night| day(night, format));
            dir.with("h/baseline.json", &other)
                .run("history h --gate")
                .ends(code, &["baseline may be the latest run"]);
        }
    }
    let report = nights(false).saved().with("new.json", &other).json("history h new.json");
    assert_eq!([&report["runs"][40]["label"], &report["doubts"]], [&json!("new"), &json!([])]);
    for format in ["%b-%d.json", "%d-%b.json", "%d.%m.json"] {
        let dir = saved(Dir::new(), &nights(true), &json!({}), |night| day(night, format));
        dir.run("history h --gate").ends(2, &["depends on the order"]);
    }
}

#[test]
fn runs_of_one_day_give_a_verdict_only_if_their_order_is_known_or_does_not_matter() {
    let gate = |slowed: bool, ending: fn(usize) -> String| {
        let named = |night: usize| day(night.min(36), "%F") + &ending(night) + ".json";
        saved(Dir::new(), &nights(slowed), &json!({}), named).run("history h --gate --threshold 20%")
    };
    gate(true, |night| format!("-{}", commit(night))).ends(2, &["depends on the order of 2026-02-06-"]);
    gate(false, |night| format!("-{}", commit(night))).ends(0, &["do not tell their order"]);
    gate(true, |night| format!("-{}-build-{night}", commit(night))).ends(1, &[]);
    gate(true, |night| format!("/{}", commit(night))).ends(2, &["depends on the order"]);
    gate(true, |night| format!("/03{night:02}00")).ends(1, &[]);
}

#[test]
fn the_latest_run_is_read_from_an_archive_and_is_never_passed_over() {
    let nights = nights(true);
    let packed = |night: usize| {
        let json = file(records(&nights.scores[night], &json!({})));
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        let mut header = tar::Header::new_gnu();
        header.set_size(json.len() as u64);
        archive.append_data(&mut header, "result.json", json.as_bytes()).unwrap();
        archive.into_inner().unwrap().finish().unwrap()
    };
    let earlier = || Nights { scores: nights.scores[..38].to_vec() }.saved();
    let dir = earlier()
        .with(&format!("h/{}.tgz", label(38)), packed(38))
        .with(&format!("h/{}.tar.gz", label(39)), packed(39));
    dir.run("history h --gate").ends(1, &["Oven.b0 was"]);

    for ending in ["json.xz", "7z", "parquet"] {
        let dir = earlier().with(&format!("h/{}.{ending}", label(38)), [0; 100]);
        dir.run("history h --gate").ends(2, &["is named like the latest run"]);
    }
    earlier().with(&format!("h/{}.jfr", label(37)), [0; 100]).run("history h --gate").ends(0, &[]);
    earlier()
        .with(&format!("h/{}.json", label(38)), "")
        .run("history h --gate --fail-on none")
        .ends(2, &["no results"]);
}

#[test]
fn a_history_past_its_limits_is_refused() {
    let entry =
        |run: usize| json!({"benches": [{"name": format!("a.B.c{run}"), "value": 1, "unit": "s/op"}]});
    for (entries, words) in [
        (Value::from_iter((0..2300).map(entry)), "2300 benchmarks in 2300 runs are more than the limit"),
        (json!(vec![json!({}); 100_001]), "longer than the limit of 100000"),
    ] {
        Dir::new().with("data.js", data_js(json!({"a": entries}))).run("history data.js").ends(2, &[words]);
    }
}
