//! Input as people save and paste it. Each expected value is plain to see in its input.

use crate::common::*;
use serde_json::{Value, json};

/// The score, error, count and unit of each result.
#[track_caller]
fn numbers(content: impl AsRef<[u8]>) -> Value {
    let results = show(content)["results"].take();
    let of = |own: &Value| json!([own["score"], own["error"], own["count"], own["unit"]]);
    results.as_array().unwrap().iter().map(of).collect()
}

fn block(name: &str, body: &str) -> String {
    format!(
        "# JMH version: 1.37\n# VM options: <none>\n# Measurement: 3 iterations, 1 s each\n\
         # Benchmark mode: Average time, time/op\n# Benchmark: {name}\n\n# Fork: 1 of 1\n\
         # Warmup Iteration   1: 99.000 us/op\n{body}\n"
    )
}

/// 1, 2 and 3 have s = 1, so the error is t(0.9995, 2) / √3.
const BODY: &str = "Iteration   1: 1.000 us/op\nIteration   2: 2.000 us/op\nIteration   3: 3.000 us/op\n\n\
                    Result \"a.Oven.fire\":\n  2.000 ±(99.9%) 18.244 us/op [Average]\n";
const END: &str = "# Run complete. Total time: 00:00:04\n";

#[test]
fn one_row_reads_the_same_however_it_was_pasted() {
    let clean = format!("{HEADER}Oven.fire  avgt  15  1087.010 ± 1.630  ms/op\n");
    let prefixed = |prefix: &str| clean.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let mut forms: Vec<Vec<u8>> = ["?", "+/-", "+-", "Â±", "▒", "&plusmn;", "\u{fffd}"]
        .map(|sign| clean.replace('±', sign).into())
        .to_vec();
    forms.extend(
        [
            "[info] ",
            "> > ",
            "// ",
            "2026-05-01T10:00:00.1234567Z ",
            "\x1b[0m[\x1b[32minfo\x1b[0m] ",
            "build-1  | ",
        ]
        .map(|prefix| prefixed(prefix).into()),
    );
    forms.extend([
        clean.replace(".010", ",010").replace(".630", ",630"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', " "),
        clean.replace("  ", " "),
        format!("```{}```", clean.trim_end()),
        format!("{{code:java}}{}{{code}}", clean.trim_end()),
        format!("<pre>{}</pre>", clean.trim_end()),
        clean.replace("1087.010", "**1087.010**"),
        "||Benchmark||Mode||Cnt||Score||Error||Units||\n|Oven.fire|avgt|15|1087.010|1.630|ms/op|".into(),
        clean.replace(' ', "\u{a0}"),
        clean.replace("  ", "\t").replace(" ± ", "\t"),
        clean.replace(" ± ", "±").replace("ms/op", "ms/op  <- 12x slower"),
        format!("\u{feff}Some text.\n```\n{clean}```\nMore text."),
        "| Benchmark | Mode | Cnt | Score | Error | Units |\n|---|---|--:|--:|--:|---|\n| Oven.fire | avgt | 15 | **1,087.010** | ± 1.630 | ms/op |".into(),
        "Benchmark  Mode  Samples  Mean  Mean error  Units\nOven.fire  avgt  15  1087.010  1.630  ms/op".into(),
        "Benchmark  Mode  Cnt  Sco\nre  Error  Units\nOven.fire  avgt  15  1087\n.010 ± 1.630  ms/op".into(),
        "1,2,3\n\"Benchmark\";\"Mode\";\"Threads\";\"Samples\";\"Score\";\"Score Error (99,9%)\";\"Unit\"\n\"Oven.fire\";\"avgt\";1;15,000000;1087,010000;1,630000;\"ms/op\"".into(),
    ].map(String::into_bytes));
    forms.push(clean.chars().map(|c| c as u8).collect());
    forms.push(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    forms.push(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes).collect());
    for form in forms {
        assert_eq!(
            numbers(&form),
            json!([[1087.01, 1.63, 15, "ms/op"]]),
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn a_run_has_the_same_results_in_every_format() {
    for (json, others) in
        [("mixed.json", ["mixed.log", "mixed.csv"]), ("mixed-de.json", ["mixed-de.text", "mixed-de.scsv"])]
    {
        let truth: Vec<Value> = serde_json::from_str(&data(&format!("runs/{json}"))).unwrap();
        for name in others.into_iter().chain([json]) {
            let results = show(data(&format!("runs/{name}")))["results"].take();
            assert_eq!(results.as_array().unwrap().len(), truth.len(), "{name}");
            for want in &truth {
                let is_it = |got: &&Value| {
                    let label =
                        |own: &Value| own["params"]["label"].as_str().unwrap_or_default().replace("&<", "&-");
                    got["mode"] == want["mode"]
                        && label(got) == label(want)
                        && want["benchmark"].as_str().unwrap().rsplit('.').next()
                            == got["benchmark"].as_str().unwrap().rsplit('.').next()
                };
                let got = results
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(is_it)
                    .unwrap_or_else(|| panic!("{name}: {want}"));
                assert_near(&got["score"], want["primaryMetric"]["score"].as_f64().unwrap(), 0.00051);
            }
        }
    }
}

#[test]
fn parameter_values_may_have_spaces_or_be_empty() {
    let table = "\
Benchmark     (a)      (text)  Mode  Cnt  Score   Error  Units
Oven.fire  1, two  three avgt  avgt    5  1.000 ± 0.100  ns/op
Oven.fire                   x  avgt    5  2.000 ± 0.100  ns/op
Oven.cool     N/A         N/A  avgt    5  3.000 ± 0.100  ns/op";
    let want = json!([{"a": "1, two", "text": "three avgt"}, {"a": "", "text": "x"}, {}]);
    assert_eq!(column(&show(table)["results"], "/params"), want);
}

#[test]
fn collapsed_spaces_and_markup_change_no_name_or_parameter() {
    let (table, names) = (data("nmt-table.txt"), |text: &str| {
        ["/benchmark", "/params"].map(|field| column(&show(text)["results"], field))
    });
    let each_row =
        |change: fn(&str) -> String| table.lines().map(|line| change(line) + "\n").collect::<String>();
    assert_eq!(names(&each_row(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))), names(&table));
    assert_eq!(names(&each_row(|line| format!("<b>{line}</b>"))), names(&table));
    assert_eq!(
        names(&each_row(|line| format!("`{}", line.replacen(' ', "`", usize::from(line.contains("y  ")))))),
        names(&table)
    );
}

#[test]
fn secondary_metrics_get_one_name_in_every_version() {
    let rows = [
        "fire sample 900 2.000 ± 0.100",
        "fire:fire·p0.50 sample 1.500",
        "fire:p0.99 sample 7.000",
        "fire:?stall sample 3 4.000 ± 0.100",
    ];
    let table = HEADER.to_owned() + &rows.map(|row| format!("Oven.{row} us/op\n")).concat();
    let secondary = &show(table)["results"][0]["secondary"];
    assert_eq!(column(secondary, "/metric"), json!(["p0.50", "p0.99", "stall"]));
    assert_eq!(column(secondary, "/score"), json!([1.5, 7.0, 4.0]));
}

#[test]
fn a_mangled_power_of_ten_is_unknown_and_not_ten() {
    let table = format!("{HEADER}A.b avgt 5 ≈ 10⁻⁷ s/op\nA.c avgt 5 ? 10?? s/op\n");
    assert_eq!(column(&show(table)["results"], "/score"), json!([1e-7, null]));
}

#[test]
fn warm_up_iterations_and_forks_never_count() {
    let want = json!([[794.27, 796.812, 779.005], [785.188, 801.014, 806.195]]);
    assert_eq!(show(data("runs/warmup-forks.log"))["results"][0]["forks"], want);
}

#[test]
fn an_old_log_that_repeats_its_header_for_each_fork_is_one_result() {
    let fork = |number: u32, value: &str| {
        format!(
            "# Fork: {number} of 2\n# Warmup: <none>\n# Measurement: 1 iterations, 1 s each\n# Threads: 1 thread\n\
                 # Benchmark mode: Average time, time/op\n# Benchmark: a.Oven.fire\nIteration   1: {value} ms/op\n\n"
        )
    };
    let table = "Benchmark  Mode  Samples  Mean  Mean error  Units\na.Oven.fire  avgt  2  2,000  NaN  ms/op";
    let results = show(fork(1, "1,000") + &fork(2, "3,000") + table)["results"].take();
    assert_eq!(column(&results, "/forks"), json!([[[1.0], [3.0]]]));
}

#[test]
fn a_log_without_line_breaks_keeps_its_iterations() {
    let log = (block("a.Oven.fire", BODY) + END).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(column(&show(log)["results"], "/forks"), json!([[[1.0, 2.0, 3.0]]]));
}

#[test]
fn a_benchmarks_own_output_does_not_become_an_iteration() {
    let pushed_down = block("a.Oven.fire", &BODY.replace("2: 2.000", "2: took 7.000 us/op\n2.000")) + END;
    assert_eq!(show(pushed_down)["results"][0]["forks"], json!([[1.0, 2.0, 3.0]]));

    let garbled =
        show(block("a.Oven.fire", &BODY.replace("2: 2.000", "2: checksum 72.000")) + END)["results"][0]
            .take();
    assert_eq!(
        json!([garbled["score"], garbled["forks"], garbled["notes"][0]["code"]]),
        json!([2.0, null, "iterations-unusable"])
    );
}

#[test]
fn no_run_that_went_wrong_passes_a_gate() {
    let good = block("a.Oven.fire", BODY) + END;
    let row = format!("{HEADER}Oven.fire  avgt  2.000  us/op\n");
    let threw = block(
        "a.Oven.fire",
        "Iteration   1: 2.000 us/op\nIteration   2: <failure>\n\njava.io.IOException: cold",
    ) + END
        + &row;
    let mut short = and(steady("a.Oven.fire", 2000.0), json!({"measurementIterations": 3}));
    short["primaryMetric"]["rawData"][4] = json!([2000.0]);
    for (bad, code, reason) in [
        (threw.replace('<', "&lt;").replace('>', "&gt;"), 1, "IOException: cold"),
        (threw.replace("<failure>", ""), 1, "1 of 3 iterations"),
        (threw.replace("# ", ""), 1, "IOException: cold"),
        (threw, 1, "IOException: cold"),
        (
            block("a.Oven.fire", "Iteration   1: <forked VM failed with exit code 134>") + END,
            1,
            "exit code 134",
        ),
        (block("a.Oven.fire", "Iteration   1: 1.0"), 1, "ends before its result"),
        (block("a.Oven.fire", BODY), 1, "cut off"),
        (file([short]), 1, "13 of 15 iterations"),
        ("[\n]".to_owned(), 2, "every benchmark fails"),
    ] {
        Dir::new().with("a", &good).with("b", bad).run("gate a b").ends(code, &[reason]);
    }
}

#[test]
fn json_without_raw_data_counts_what_was_asked_for() {
    let (text, shown) = (data("runs/no-rawdata.json"), show(data("runs/no-rawdata.json")));
    let asked: Value = serde_json::from_str(&text).unwrap();
    let count = asked[0]["forks"].as_u64().unwrap() * asked[0]["measurementIterations"].as_u64().unwrap();
    assert_eq!((&shown["results"][0]["count"], &shown["failures"]), (&json!(count), &json!([])));
}

#[test]
fn json_is_read_wherever_the_window_of_256_kib_cuts_it() {
    let record = and(steady("a.B.c", 1e-9), json!({"skipped": [-1.5e-9, true]})).to_string();
    for inside in 0..record.len() {
        let text = format!("[{record},{}{record}]", " ".repeat((256 << 10) - record.len() - 2 - inside));
        assert_eq!(jmhstat::Reader::new().read("cut", text.as_bytes()).unwrap().scores().count(), 2);
    }
}

#[test]
fn a_histogram_gives_one_weighted_mean_an_iteration() {
    let text = r#"[{"benchmark": "a.B.c", "mode": "sample", "primaryMetric": {"score": 2.5, "scoreError": "NaN",
        "scoreUnit": "us/op", "rawDataHistogram": [[[[1.0, 3], [5.0, 1]], [[3.0, 4]]]]}}]"#;
    assert_eq!(numbers(text), json!([[2.5, null, 8, "us/op"]]));
    assert_eq!(show(text)["results"][0]["forks"], json!([[2.0, 3.0]]));
}

#[test]
fn what_cannot_be_read_safely_is_refused_with_its_line() {
    for (rows, said) in [
        ("A.b avgt 5 1.000 ± 0.100 ns/op\nA.c avgt 5 1.0.0 ± 0.100 ns/op", "input:3: cannot read this row"),
        ("A.b avgt 5 1.000 ± 0.100 ns/op\nA.c avgt 5 1.000 ±", "input:3:"),
        ("A.b avgt 5 1.000 -> 2.000 -> 3.000 ns/op", "input:2: cannot read this row"),
        ("A.b avgt 5 1.500 ± 0.100 ns/op\nA.c avgt 5 1,234 ± 0.100 ns/op", "input:3: 1,234 may be"),
    ] {
        Dir::new().with("input", format!("{HEADER}{rows}")).run("show input").ends(2, &[said]);
    }
    let csv =
        "Benchmark,Mode,Threads,Samples,Score,Unit,size\nA.b,avgt,1,5,1.0,ns/op,1\nA.b,avgt,1,5,9.0,ns/op,2";
    Dir::new().with("input", csv).run("show input").ends(2, &["input:3:", "Param: NAME"]);
    Dir::new()
        .with("input", jmhstat("show $RUNS/mixed.json --format csv").out)
        .run("show input")
        .ends(2, &["not JMH"]);
    Dir::new()
        .with("input", "\\begin{tabular}{|l|rcl|l|}\n")
        .run("show input")
        .ends(2, &["LaTeX", "-rf json"]);
}

#[test]
fn a_table_after_a_profile_that_was_cut_is_still_read() {
    let profile =
        "Secondary result \"a.Oven.fire:asm\":\nPrintAssembly processed: 1 total address lines.\n".to_owned();
    for lines in [10, 6541, 6550, 20_000] {
        let code = "            0x00007f58a80fb080:   nop \n".repeat(lines);
        let table =
            "Benchmark  (n)  Mode  Cnt  Score  Error  Units\nKiln.cool  7  avgt  5  9.000 ± 0.100  ns/op\n";
        let results = show(block("a.Oven.fire", &format!("{BODY}{profile}{code}{table}")))["results"].take();
        assert_eq!(column(&results, "/params"), json!([{}, {"n": "7"}]), "{lines}");
    }
}

#[test]
fn standard_input_is_an_input() {
    let table = std::fs::File::open(format!("{ROOT}/data/nmt-table.txt")).unwrap();
    Ran::from(Dir::new().command("gate -").stdin(table).output().unwrap())
        .ends(1, &["3 of 12 comparisons got slower"]);
}

#[test]
fn nmts_own_memory_is_read_for_each_fork_but_the_warm_up_fork() {
    for (jdk, want) in [(17, json!([[414944.0], [413448.0]])), (25, json!([[345626.0], [352050.0]]))] {
        let metric =
            show(data(&format!("runs/nmt-statistics-{jdk}.log")))["results"][0]["secondary"][0].take();
        assert_eq!(json!([metric["metric"], metric["unit"], metric["forks"]]), json!(["nmt.own", "B", want]));
    }
}

#[test]
fn an_error_that_contradicts_the_iterations_gives_way_to_them() {
    let mut kotlinx = record("a.B.c", "sec/op", &[vec![1.0, 2.0, 3.0]]);
    kotlinx["primaryMetric"]["scoreError"] = json!(1.96 / 3_f64.sqrt());
    let result = show(file([kotlinx]))["results"][0].take();
    assert_eq!(result["unit"], "s/op");
    assert_near(&result["error"], 18.244, 0.001);
}
