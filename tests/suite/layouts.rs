//! The layouts in which people paste results, and the files that CI systems keep. Every expected
//! overhead can be worked out by eye from its input.

use crate::common::*;
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;

fn table(score: u32) -> String {
    format!("{HEADER}Oven.fire  avgt  25  {score}.000 ± 0.100  ns/op\n")
}

/// Runs each case of `data/FOLDER/expected.json`.
fn stored_cases(folder: &str) -> impl Iterator<Item = (Value, Ran)> {
    let cases: Vec<Value> = serde_json::from_str(&data(&format!("{folder}/expected.json"))).unwrap();
    assert!(cases.len() >= 15);
    cases.into_iter().map(move |case| {
        let args: Vec<String> = serde_json::from_value(case["args"].clone()).unwrap();
        let directory =
            Path::new(ROOT).join("data").join(folder).join(case["case"].as_str().unwrap_or_default());
        let ran = command(&directory, &(args.join(" ") + " --format json")).output().unwrap().into();
        (case, ran)
    })
}

#[test]
fn every_stored_paste_gives_its_overheads() {
    for (case, ran) in stored_cases("pastes") {
        assert_eq!(case["exit"], ran.code, "{case}: {}", ran.err);
        let want: Vec<f64> = serde_json::from_value(case["overheads"].clone()).unwrap();
        let got = overheads(&ran.json());
        assert_eq!(got.len(), want.len(), "{case}");
        assert!(
            want.iter().all(|want| got.iter().any(|&got| (got as f64 - want * 100.0).abs() < 2.0)),
            "{case}: {got:?}"
        );
    }
}

#[test]
fn no_stored_fault_comes_back() {
    for (case, ran) in stored_cases("faults") {
        assert_eq!(case["exit"], ran.code, "{case}");
        let said = format!("{}{}", ran.out, ran.err).to_lowercase();
        assert!(case["says"].as_str().is_none_or(|text| said.contains(&text.to_lowercase())), "{case}");
        assert!(case["lacks"].as_str().is_none_or(|text| !said.contains(text)), "{case}");
        for (path, want) in case["fields"].as_object().into_iter().flatten() {
            assert_eq!(ran.json().pointer(&format!("/{}", path.replace('.', "/"))), Some(want), "{case}");
        }
    }
}

#[test]
fn every_layout_shows_that_the_time_doubled() {
    let pastes = [
        "| Benchmark | This PR | master | Change, in %, rounded |\n|-|-|-|-|\n| fire | **20.0 ± 0.1 ns/op** | 10.0 ± 0.1 ns/op | +100% |",
        "| Test | size | Before (ops/s) | After (ops/s) | Ratio |\n|-|-|-|-|-|\n| fire | 8 | 2,000.5 | 1,000.25 | 0.5x |",
        "Scores in ns/op:\n\n| size | old | new |\n|-|-|-|\n| 8 | 10.0 ± 1% | 20.0 ± 1% |",
        "Benchmark\tSIZE\tUnit\tBefore\tError\tAfter\tError\tUplift\nfire\t8\tops/ms\t20.00\t0.10\t10.00\t0.10\t0.50",
        "Benchmark,Mode,Cnt,Before,Error,After,Error,Units\nOven.fire,avgt,25,10.0,0.1,20.0,0.1,ns/op",
        "                       After         Before\nBenchmark  Mode  Cnt  Score  Error  Score  Error  Units\nOven.fire  avgt  5  20.0 ± 0.1  10.0 ± 0.1  ns/op",
        "Benchmark  Mode  Cnt  Score  Error  Units\nOven.fire  avgt  25  10.0 -> 20.0  ns/op",
        "Benchmark  Mode  Cnt  Score  Error  Units\nOven.fire  avgt  25  20.0 <- 10.0  ns/op",
        "Oven.fire  avgt  25  20.0 ± 0.1 ns/op ← 10.0 ± 0.1 ns/op",
        "- Oven.fire: 10 ns/op → 20 ns/op",
        "Oven.optimizedFire  avgt  25  20.0 ± 0.1  ns/op\nOven.fire  avgt  25  10.0 ± 0.1  ns/op",
        "NewOven.fire  avgt  25  20.0 ± 0.1  ns/op\nOldOven.fire  avgt  25  10.0 ± 0.1  ns/op",
        "After:\n| (n) | Mode | Cnt | Score | Error | Units |\n| 8 | avgt | 5 | 20.0 | 0.1 | ns/op |\nBefore:\n| (n) | Mode | Cnt | Score | Error | Units |\n| 8 | avgt | 5 | 10.0 | 0.1 | ns/op |",
        "After:\nMode  Cnt  Score  Error  Units\navgt  5  20.0 ± 0.1  ns/op\nBefore:\nMode  Cnt  Score  Error  Units\navgt  5  10.0 ± 0.1  ns/op",
        "After:\n… a.Oven.fire | n=8\nIteration #0: 990,000 ops/sec\n  Success:   ~ 990,000 ops/sec ±0%\n\njs summary:\nBenchmark  (n)  Mode  Cnt  Score  Error  Units\nOven.fire  8  thrpt  990000.000  ops/sec\nBefore:\n… a.Oven.fire | n=8\nIteration #0: 1,980,000 ops/sec\n  Success:   ~ 1,980,000 ops/sec ±0%",
    ];
    let with_summary =
        format!("Before:\n{}After:\n{}| Benchmark | Old | New |\n| fire | 10 | 20 |", table(10), table(20));
    let with_json =
        format!("After:\n```json\n{}\n```\nBefore:\n{}", file([steady("a.Oven.fire", 20.0)]), table(10));
    for paste in pastes.into_iter().chain([&*with_summary, &*with_json]) {
        let report = gate_paste(paste);
        assert_eq!(overheads(&report), [100], "{paste}");
        assert!(!has_note(&report, "base-assumed") && !has_note(&report, "unread"), "{paste}");
    }
}

#[test]
fn a_base_that_no_label_names_is_the_first_and_is_said_to_be_assumed() {
    for [first, second] in
        [["2.7:", "2.8:"], ["## New oven\nbrick:", "steel:"], ["Worker thread:", "Main thread loop:"]]
    {
        let report = gate_paste(&format!("{first}\n{}{second}\n{}", table(10), table(20)));
        assert!(overheads(&report) == [100] && has_note(&report, "base-assumed"), "{first}");
    }
    let two_changes = format!("This PR:\n{}PR, second commit:\n{}", table(10), table(20));
    let report = gate_paste(&format!("{two_changes}2.7:\n{}", table(5)));
    assert_eq!(report["baseline"], "2.7");
}

#[test]
fn conditions_are_matched_by_their_words_or_refused() {
    let [fast, slow, far] = [10, 20, 400].map(table);
    let paste =
        format!("Before (x86):\n{fast}Before (arm):\n{far}After (arm):\n{}After (x86):\n{slow}", table(200));
    let report = gate_paste(&paste);
    assert_eq!(
        (overheads(&report), column(&report["comparisons"], "/condition")),
        (vec![100, -50], json!(["x86", "arm"]))
    );

    let dir = Dir::new()
        .with("both", format!("1 thread:\n{fast}8 threads:\n{slow}"))
        .with("unlabelled", format!("{fast}{far}"))
        .with("one", &fast);
    dir.run("gate both one").ends(2, &["cannot be pooled", "8 threads"]);
    dir.run("gate unlabelled one").ends(2, &["many times apart"]);
    dir.run("gate both").ends(2, &["nothing to compare", "--by table"]);
}

#[test]
fn a_line_that_may_be_a_result_stops_a_pass_unless_it_repeats_one() {
    let paste = |extra: &str| format!("Before:\n{}After:\n{}{extra}", table(10), table(9));
    for (extra, code) in
        [("cool: 77.0 ± 1.0 ns/op", 2), ("fire: 9.0 ± 0.1 ns/op", 0), ("We aim for 5.5 ns/op in the end.", 0)]
    {
        let said: &[&str] = if code == 2 { &["paste:7"] } else { &[] };
        Dir::new().with("paste", paste(extra)).run("gate paste").ends(code, said);
    }
}

#[test]
fn a_directory_passes_over_what_is_no_shard_and_stops_at_what_may_be() {
    let dir = Dir::new()
        .with("a", table(10))
        .with("b/deep/1.txt", table(9))
        .with("b/Oven-AverageTime/collapsed-cpu.csv", "")
        .with("b/Oven-AverageTime/profile.jfr", [0; 99]);
    let reports =
        ["txt", "md", "html", "xml", "csv", "json"].map(|extension| format!("--report b/report.{extension}"));
    dir.run(&format!("gate a b {}", reports.join(" "))).ends(0, &[]);
    assert_eq!(overheads(&dir.run("gate a b --format json").ends(0, &[]).json()), [-10]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone", dir.path("b/2.json")).unwrap();
        dir.run("gate a b").ends(2, &["2.json", "leads nowhere"]);
    }
    dir.with("b/3.json", "<h1>Not Found</h1>").run("gate a b").ends(2, &["3.json"]);
}

fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}

#[test]
fn archives_are_read_like_directories_up_to_a_limit() {
    let mut packer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in
        [("out/after.txt", table(20).into_bytes()), ("out/before.txt.gz", gzipped(table(10).as_bytes()))]
    {
        packer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        packer.write_all(&content).unwrap();
    }
    let dir = Dir::new().with("artifact", packer.finish().unwrap().into_inner());
    assert_eq!(overheads(&dir.json("gate artifact")), [100]);

    let long_line = gzipped(&[&[b'x'; 1 << 20][..], b"\n"].concat());
    dir.with("huge.gz", long_line.repeat(100)).run("show huge.gz").ends(2, &["huge.gz", "limit"]);
}

fn tarred(files: &[(&str, String)]) -> Vec<u8> {
    let mut packer = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        packer.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    packer.into_inner().unwrap()
}

#[test]
fn a_tar_file_is_read_in_the_order_of_its_names() {
    let files = [("./out/2.txt", table(20)), ("./out/1.txt", table(10)), ("notes.md", "Hello".to_owned())];
    let dir = Dir::new().with("a.tar", tarred(&files)).with("a.tgz", gzipped(&tarred(&files)));
    for name in ["a.tar", "a.tgz"] {
        assert_eq!(overheads(&dir.json(&format!("compare {name}"))), [100]);
    }
    dir.with("cut.tar", &tarred(&files)[..550]).run("show cut.tar").ends(2, &["cut.tar"]);
}

#[test]
fn an_archive_with_two_files_of_one_name_is_refused() {
    let files = [("r1.txt", table(20)), ("r1.txt", table(10).replace("fire", "cool"))];
    // No zip writer makes such a file willingly, so the second name is changed afterwards.
    let mut packer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, (_, content)) in ["r1.txt", "r2.txt"].into_iter().zip(&files) {
        packer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        packer.write_all(content.as_bytes()).unwrap();
    }
    let zipped = packer.finish().unwrap().into_inner();
    let zipped = regex::bytes::Regex::new("r2.txt").unwrap().replace_all(&zipped, b"r1.txt");
    let dir = Dir::new().with("a.zip", zipped).with("a.tar", tarred(&files));
    for name in ["a.zip", "a.tar"] {
        dir.run(&format!("show {name}")).ends(2, &[name, "would hide the other"]);
    }
}

#[test]
fn results_compared_with_a_copy_of_themselves_say_so() {
    let dir = Dir::new().with("old/1", table(10)).with("copy", table(10)).with("new/1", table(10));
    assert!(has_note(&dir.json("gate old copy"), "same-file"));
    let dir =
        dir.with("old/2", table(5).replace("fire", "cool")).with("new/2", table(4).replace("fire", "cool"));
    assert!(has_note(&dir.json("gate old new"), "same-file"));
    assert!(!has_note(&dir.with("new/1", table(9)).json("gate old new"), "same-file"));
}
