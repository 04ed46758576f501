//! perfasm reports. Expected shares are those that the logs print.

use crate::common::*;
use serde_json::{Value, json};

fn log(score: &str, methods: &str) -> String {
    let rule = ".".repeat(100);
    format!(
        "# JMH version: 1.37\n# Benchmark mode: Average time, time/op\n# Benchmark: a.B.c\n# Fork: 1 of 1\n\
         Result \"a.B.c\":\n  {score} ±(99.9%) 0.100 ns/op [Average]\n\nSecondary result \"a.B.c:asm\":\n\
         PrintAssembly processed: 1 total address lines.\n Column 1: cycles (10000 events)\n\n\
         ....[Hottest Methods (after inlining)]{rule}\n{methods}\n{rule}\n 100.00%  <totals>\n\n# Run complete.\n"
    )
}

#[track_caller]
fn profile(log: &str) -> Value {
    Dir::new().with("log", log).json("profile log")["profiles"][0].take()
}

#[test]
fn compilations_of_a_method_are_summed_however_the_log_was_saved() {
    let rows = "  50.00%  c2, level 4  a.B::hot, version 3, compile id 518 \n  30.00%    libjvm.so  os::malloc \n  20.00%  c1, level 3  a.B::hot, version 2, compile id 44 ";
    let clean = log("10.000", rows);
    let prefixed = clean.lines().map(|line| format!("\x1b[0m[info] {line}\r\n")).collect();
    for text in [
        clean.clone(),
        clean.replace(".00%", ",00%"),
        clean.replace("  ", "\t"),
        clean.replace("    ", " ").replace("  ", " "),
        prefixed,
    ] {
        let methods = profile(&text)["methods"].take();
        assert_eq!(column(&methods, "/symbol"), json!(["a.B::hot", "os::malloc"]));
        assert_eq!(column(&methods, "/share"), json!([0.7, 0.3]));
    }
}

#[test]
fn the_old_layout_is_read_even_without_its_line_breaks() {
    let regions = "....[Hottest Region 1]......\n [0x7f10:0x7f2f] in a.B::hot\n\n 12.00%    1.00%    0x00007f0000000010: sub $0x18,%rsp\n 48.00%   49.00%    0x00007f0000000014: retq ; {poll}\n..............................\n 60.00%   50.00%  <total for region 1>\n\n....[Hottest Methods";
    let clean = log("10.000", " 60.00%   50.00%  a.B::hot\n 40.00%   50.00%  _ZN2os6mallocEm (libjvm.so)")
        .replace("events)\n", "events)\n Column 2: instructions (9000 events)\n")
        .replace("....[Hottest Methods", regions);
    for text in [clean.clone(), clean.split_whitespace().collect::<Vec<_>>().join(" ")] {
        let profile = profile(&text);
        assert_eq!(column(&profile["events"], "/count"), json!([10000, 9000]));
        assert_eq!(column(&profile["methods"], "/shares"), json!([[0.6, 0.5], [0.4, 0.5]]));
        assert_eq!(profile["methods"][1]["source"], "libjvm.so");
        assert_eq!(
            profile["regions"][0]["instructions"][0],
            json!({"share": 0.48, "text": "0x00007f0000000014: retq"})
        );
    }
}

#[test]
fn forks_are_weighted_by_their_samples_and_a_blank_cell_is_zero() {
    let profile = profile(&data("runs/perfasm-2forks-2events.log"));
    assert_eq!(column(&profile["events"], "/count"), json!([587 + 538, 2 + 11]));
    assert_near(&profile["methods"][0]["shares"][0], (0.7223 * 587.0 + 0.7825 * 538.0) / 1125.0, 1e-5);
    assert_near(&profile["methods"][0]["shares"][1], 0.0909 * 11.0 / 13.0, 1e-5);
}

#[test]
fn a_method_below_the_list_is_unknown_and_not_zero() {
    let before = log(
        "100.000",
        "  80.00%  c2, level 4  a.B::old\n   5.00%  c2, level 4  a.B::last\n  15.00%  <...other 9 warm methods...>",
    );
    let after = log("200.000", "  60.00%  c2, level 4  a.B::new\n  40.00%  c2, level 4  a.B::old");
    let grown =
        Dir::new().with("a", before).with("b", after).json("profile a b")["differences"][0]["methods"][0]
            .take();
    assert_eq!(json!([grown["symbol"], grown["base"], grown["at_least"]]), json!(["a.B::new", null, true]));
    assert_near(&grown["growth"], 120.0 - 5.0, 1e-4);
    // The base's share may be up to 0.05, and the candidate's is 0.6. The variance adds up from
    //   the base's samples       100² × 0.05 × 0.95 / 10000                   =  0.048
    //   the candidate's samples  200² × 0.6 × 0.4 / 10000                     =  0.960
    //   the JVM's variation      200² × (0.08 × 0.6 × 0.4)² / 2               =  7.373
    //   the scale                120² / (1 / 0.006575 + 1 / 0.02)             = 71.25
    // where `old` sets the scale with a variance of 0.08² + 0.000175, and the scores with 2 × 0.1².
    assert_near(&grown["error"], 1.96 * 79.63_f64.sqrt(), 0.01);
}

#[test]
fn a_list_trimmed_by_hand_is_not_taken_for_the_whole() {
    let dir = Dir::new()
        .with("a", log("100.000", "  40.00%  c2, level 4  a.B::old\n ..."))
        .with("b", log("200.000", " 100.00%  c2, level 4  a.B::new"));
    assert_eq!(column(&dir.json("profile a b")["differences"][0]["methods"], "/base")[0], Value::Null);
}

#[test]
fn the_cause_is_what_grew_in_time_and_every_format_names_it() {
    for format in ["text", "markdown", "html", "json", "junit"] {
        let ran =
            jmhstat(&format!("gate $RUNS/perfasm-before.log $RUNS/perfasm-after.log --format {format}"));
        // Only the page's flame graph has every method.
        let causes = ran.out.split("Which methods changed").next().unwrap();
        assert!(
            ran.code == 1 && causes.contains("Pipeline::validate") && !causes.contains("Pipeline::decode")
        );
    }
    jmhstat("compare $RUNS/nmt-perfasm.log").ends(0, &["MallocSiteTable::lookup_or_add"]);
}

#[test]
fn an_input_without_profiles_says_how_to_get_them() {
    jmhstat("profile $RUNS/mixed.json").ends(2, &["mixed.json", "-prof perfasm"]);
}

#[test]
fn a_report_without_disassembly_keeps_its_forks_and_its_events() {
    let skipped = data("runs/profilers/perfasm/no-assembly.log");
    let no_hsdis = skipped.replace(
        "PrintAssembly skipped, Java methods are not resolved.",
        "ERROR: No address lines detected in assembly capture. Make sure your JDK is properly configured to\n\
         print generated assembly. The most probable cause for this failure is that hsdis is not available,",
    );
    let excerpt = skipped.replace("PrintAssembly skipped, Java methods are not resolved.", "");
    for log in [skipped, no_hsdis, excerpt] {
        let profile = profile(&log);
        assert_eq!(profile["forks"], 3);
        assert_eq!(profile["events"], json!([{"name": "cycles", "count": 3 * 50001}]));
    }
}

#[test]
fn cache_misses_are_not_taken_for_time() {
    let before = data("runs/profilers/perfasm/cache-misses.log");
    let after = before.replace("70.00%", "95.00%").replace("30.00%", " 5.00%");
    let survey = Dir::new().with("a", before).with("b", after).json("profile a b");
    assert_eq!(survey["profiles"][0]["events"][0]["name"], "cache-misses");
    assert_eq!(survey["differences"], json!([]));
}

#[test]
fn counts_land_in_their_columns_at_any_width() {
    let normalised = profile(&data("runs/profilers/perfasm/counts-norm.log"));
    assert_eq!(column(&normalised["methods"], "/symbol"), json!(["alpha", "beta"]));
    assert_near(&normalised["methods"][0]["shares"][0], 433.0 / 618.0, 1e-5);
    assert_near(&normalised["methods"][0]["shares"][1], 0.5, 1e-5);

    for width in [2, 5, 8, 13, 20] {
        // JMH pads each cell to the width, and puts three spaces after it.
        let rows = |rows: &[([&str; 3], &str)]| -> String {
            let lines = rows
                .iter()
                .map(|([a, b, c], text)| format!("{a:>width$}   {b:>width$}   {c:>width$}   {text}\n"));
            lines.collect()
        };
        let code = rows(&[(["", "9", ""], "0x10: nop"), (["4", "", ""], "0x11: ret")]);
        let regions = rows(&[(["80", "", "1"], "c2, level 4  a.B::hot")]);
        let methods = rows(&[
            (["80", "", "1"], "c2, level 4  a.B::hot"),
            (["20", "5", ""], "liba.so  warm"),
            (["", "", "3"], "liba.so  cold"),
        ]);
        let head = format!(
            "....[Hottest Region 1]....\nc2, level 4, a.B::hot\n\n{code}........\n\
             ....[Hottest Regions]....\n{regions}........\n....[Hottest Methods"
        );
        let log = log("10.000", &methods)
            .replace("events)\n", "events)\n Column 2: branches (5 events)\n Column 3: faults (4 events)\n")
            .replace("....[Hottest Methods", &head);
        let profile = profile(&log);
        let shares = json!([[0.8, 0.0, 0.25], [0.2, 1.0, 0.0], [0.0, 0.0, 0.75]]);
        assert_eq!(column(&profile["methods"], "/shares"), shares, "width {width}");
        assert_eq!(profile["regions"][0]["instructions"], json!([{"share": 0.05, "text": "0x11: ret"}]));
    }
}

#[test]
fn background_threads_do_not_set_the_scale_against_the_score() {
    // The disassembler's thread has a tenth of the samples on both sides, although the score trebled.
    let report =
        jmhstat("compare $RUNS/perfasm-before.log $RUNS/perfasm-after.log --include process --format json")
            .json();
    assert_eq!(column(&report["comparisons"][0]["causes"], "/symbol"), json!(["lab.Pipeline::validate"]));
}
