//! Each format's look, and that users' text stays text in it.

mod commands;
mod figures;
mod wording;

use crate::common::*;
use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

const FORMATS: [&str; 7] = ["text", "markdown", "csv", "junit", "github", "html", "json"];

const MIXED: &str = "compare data/runs/mixed.json data/runs/mixed-de.json";

const AWKWARD: [&str; 6] = [
    "<script>alert(1)</script>",
    "a|b `c` *d* _e_ [f](g) ~~h~~ \\",
    "=SUM(A1:A2)",
    "say \"hi\", 'you' &amp; ]]>",
    "@team #12 :tada: https://example.org",
    "\x1b[2J\n::error::x",
];

/// As a report spells a value.
fn spelled(value: &str) -> String {
    value.replace('\x1b', "\\u{1b}").replace('\n', "\\n")
}

fn awkward(format: &str) -> String {
    let side =
        |level| file(AWKWARD.map(|label| and(steady("a.B.c", level), json!({"params": {"label": label}}))));
    Dir::new()
        .with("a", side(10.0))
        .with("b", side(20.0))
        .run(&format!("gate a b --format {format}"))
        .ends(1, &[])
        .out
}

/// The last digits of a float differ from one maths library to the next.
fn rounded(text: &str) -> String {
    regex::Regex::new(r"(\.[0-9]{5})[0-9]+").unwrap().replace_all(text, "$1").into_owned()
}

#[test]
fn snapshots() {
    for format in FORMATS.into_iter().filter(|format| !["html", "json"].contains(format)) {
        insta::assert_snapshot!(
            format!("nmt-{format}"),
            rounded(&jmhstat(&format!("gate data/nmt-table.txt --format {format}")).out)
        );
        insta::assert_snapshot!(
            format!("mixed-{format}"),
            rounded(&jmhstat(&format!("{MIXED} --format {format}")).out)
        );
    }
    let profiled = "data/runs/perfasm-before.log data/runs/perfasm-after.log --include process";
    insta::assert_snapshot!("json", rounded(&jmhstat(&format!("gate {profiled} --format json")).out));
    insta::assert_snapshot!("profile", jmhstat(&format!("profile {profiled} --top 4")).out);
    insta::assert_snapshot!("show", jmhstat("show data/runs/warmup-forks.log data/runs/killed.log").out);
    let page = jmhstat(&format!("gate {profiled} --format html")).out;
    let body = page.split_once("<body>").unwrap().1.split_once("<script").unwrap().0;
    insta::assert_snapshot!("html", body.replace("><", ">\n<").replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn the_nmt_table_fits_120_columns_and_shows_steps_in_every_human_format() {
    assert!(jmhstat("gate data/nmt-table.txt").out.lines().all(|line| line.chars().count() <= 120));
    for format in ["text", "markdown", "html"] {
        // 87.010 / 50.436, and the geometric mean of detail's six ratios.
        jmhstat(&format!("gate data/nmt-table.txt --format {format}"))
            .ends(1, &["detail over summary", "+72.5%", "+28.2%"]);
    }
}

#[test]
fn text_stays_text_in_markdown() {
    let (page, mut text) = (awkward("markdown"), String::new());
    for event in Parser::new_ext(&page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(part) => text += &part,
            Event::InlineHtml(tag) => assert!(["<code>", "</code>"].contains(&&*tag), "{tag}"),
            _ => text.push('\0'),
        }
    }
    AWKWARD.iter().for_each(|value| assert!(text.contains(&spelled(value)), "{value:?} in {text:?}"));
    assert!(page.contains("<code>@team</code>"));
}

#[test]
fn text_stays_text_in_html_and_the_page_needs_no_network() {
    let page = awkward("html");
    assert!(page.contains("&lt;script&gt;alert(1)") && page.matches("<script").count() == 2);
    assert!(["src=", "url(", "@import"].iter().all(|link| !page.contains(link)));
    assert_eq!(page.matches("href=").count(), page.matches("href=\"#").count());
    assert!(AWKWARD.len() == page.matches("<figure").count() && page.contains("\\u{1b}[2J\\n::error::x"));
}

#[test]
fn text_stays_text_in_junit() {
    let xml = awkward("junit");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failed =
        document.descendants().filter(|node| node.has_tag_name("failure")).map(|node| node.parent().unwrap());
    let names: Vec<&str> = failed.map(|case| case.attribute("name").unwrap()).collect();
    assert_eq!(document.root_element().attribute("failures"), Some(&*names.len().to_string()));
    let of_rows = AWKWARD.map(|value| format!("c label={} avgt [b]", spelled(value)));
    assert_eq!(names, [&of_rows[..], &["overall [b]".to_owned()]].concat());
}

#[test]
fn text_stays_text_in_csv() {
    let table = awkward("csv");
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let column = reader.headers().unwrap().iter().position(|head| head == "param:label").unwrap();
    let labels = reader.into_records().map(|row| row.unwrap()[column].to_owned());
    let escaped =
        |value: &str| if value.starts_with(['=', '@']) { format!("'{value}") } else { spelled(value) };
    assert_eq!(labels.collect::<Vec<_>>(), AWKWARD.map(escaped));
}

#[test]
fn text_stays_text_in_a_terminal_and_a_workflow_log() {
    assert!(!awkward("text").contains('\x1b'));
    let commands = awkward("github");
    assert!(
        commands.lines().count() == 1 + AWKWARD.len()
            && commands.lines().all(|line| line.starts_with("::error title="))
    );
}

#[test]
fn no_name_label_or_message_commands_a_ci_runner() {
    const COMMANDS: [&str; 4] = ["::error::x", "a\n  ::error::y", "##[error]z", "##vso[task.complete]"];
    let side = |level| {
        let text = "words that wrap ::error::w ".repeat(9) + "\u{202e}";
        file(
            COMMANDS
                .map(|name| and(steady(name, level), json!({"params": {"text": text}, "jvmArgs": COMMANDS}))),
        )
    };
    let inputs = "'./::error::a' './##[error]b'";
    let dir = Dir::new().with("::error::a", side(10.0)).with("##[error]b", side(20.0));
    let mut lines: Vec<(String, i32)> =
        FORMATS.map(|format| (format!("gate {inputs} --format {format}"), 1)).into();
    lines.extend(["text", "csv", "json"].map(|format| (format!("show {inputs} --format {format}"), 0)));
    lines.extend((40..50).map(|width| (format!("gate {inputs} --width {width}"), 1)));
    for command in COMMANDS {
        lines.extend([(format!("gate '{command}'"), 2), (format!("gate a --alpha '{command}'"), 2)]);
    }
    for (line, code) in lines {
        let ran = dir.run(&line).ends(code, &[]);
        for said in ran.out.lines().chain(ran.err.lines()) {
            let is_ours = line.ends_with("github") && said.starts_with("::error title=");
            assert!(is_ours || !said.trim_start().starts_with("::"), "{line}: {said}");
            assert!(!said.contains("##[") && !said.contains("##vso"), "{line}: {said}");
            assert!(line.ends_with("json") || !said.contains('\u{202e}'), "{line}: {said}");
        }
    }
    assert_eq!(column(&dir.json(&format!("gate {inputs}"))["comparisons"], "/benchmark"), json!(COMMANDS));
}

#[test]
fn colour_is_only_there_when_asked_for() {
    assert!(jmhstat("gate data/nmt-table.txt --color always").out.contains("\x1b[31m"));
    assert!(!jmhstat("gate data/nmt-table.txt").out.contains('\x1b'));
}

#[test]
fn markdown_fits_a_comment_and_says_what_was_cut() {
    let side =
        |level| {
            file((0..3000).map(|index| {
                steady(&format!("a.B.method{index}"), if index % 2 == 0 { level } else { 10.0 })
            }))
        };
    let page = Dir::new().with("a", side(10.0)).with("b", side(20.0)).run("gate a b --format markdown").out;
    assert!(page.starts_with("### ❌ FAILED: 1500 of 3000 benchmarks got slower") && page.len() <= 65_536);
    let cut = regex::Regex::new(r"comment: ([0-9]+) (flagged )?row").unwrap();
    let cut: usize = cut.captures_iter(&page).map(|found| found[1].parse::<usize>().unwrap()).sum();
    assert_eq!(cut + page.matches("| method").count(), 3000);
}

#[test]
fn json_follows_the_schema() {
    let mut schema: Value = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    // Users must allow for new fields and values. Here, each must be described.
    fn close(schema: &mut Value) {
        let Some(fields) = schema.as_object_mut() else { return };
        fields.values_mut().for_each(close);
        if fields.contains_key("required") {
            fields.insert("additionalProperties".into(), false.into());
        }
        fields.remove("examples").map(|known| fields.insert("enum".into(), known));
    }
    close(&mut schema);
    let validator = jsonschema::validator_for(&schema).unwrap();
    for line in [
        &format!("{MIXED} --metric gc.alloc.rate.norm --metric gc.count"),
        "gate $DATA/nmt-table.txt --budget 50",
        "gate $RUNS/nmt-perfasm.log",
        "gate $RUNS/warmup-forks.log $RUNS/killed.log",
        "gate $RUNS/nmt-classes-rerun.json --against $RUNS/nmt-classes-rerun.log",
        "gate tests/fixtures/run-1",
    ] {
        let mut report = jmhstat(&format!("{line} --format json")).json();
        validator
            .validate(&report)
            .unwrap_or_else(|error| panic!("{line}: {}: {error}", error.instance_path()));
        report["comparisons"][0]["limit"] = "5%".into();
        assert!(!validator.is_valid(&report));
    }
}

#[test]
fn one_call_writes_any_number_of_reports() {
    let dir = Dir::new();
    dir.run("gate $DATA/nmt-table.txt --report r.md --report r.html --report r.xml --report r.csv --report r.json").ends(1, &["FAILED"]);
    for (name, start) in [
        ("r.md", "###"),
        ("r.html", "<!DOCTYPE"),
        ("r.xml", "<?xml"),
        ("r.csv", "benchmark,"),
        ("r.json", "{"),
    ] {
        assert!(dir.read(name).starts_with(start));
    }
}

#[test]
fn a_reports_directory_is_made_only_when_the_report_is_written() {
    let dir = Dir::new();
    dir.run("gate $DATA/nmt-table.txt --baseline none --report out/html/r.html").ends(2, &["none"]);
    assert_eq!(dir.path("").read_dir().unwrap().count(), 0);
    dir.run("gate $DATA/nmt-table.txt --report out/html/r.html").ends(1, &[]);
    assert!(dir.read("out/html/r.html").starts_with("<!DOCTYPE"));
}

#[test]
fn a_report_that_cannot_be_written_leaves_every_earlier_file_whole() {
    let dir = Dir::new().with("r.md", "earlier").with("in.json", data("runs/nmt-classes-rerun.json"));
    for bad in ["r.md/r.html", "r.md/sub/r.html", "r.pdf", "in.json"] {
        dir.run(&format!("gate in.json --report r.md --report {bad}")).ends(2, &[bad]);
    }
    assert_eq!(
        (dir.read("r.md"), dir.read("in.json")),
        ("earlier".to_owned(), data("runs/nmt-classes-rerun.json"))
    );
    assert_eq!(dir.path("").read_dir().unwrap().count(), 2);
}
