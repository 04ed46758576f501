//! JUnit XML: a test case for each row, and for whatever else can fail the gate.
//!
//! CI servers track a test by its class and name from one build to the next, so a row's name holds its
//! whole identity and does not depend on the other rows.

use super::escaped::{printable, within_a_line};
use super::labels;
use super::prose::{self, Conclusion};
use super::table::ComparisonTable;
use crate::compare::{Comparison, Growth, Outcome, Report, Verdict};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io;

pub(super) struct Case {
    pub class: String,
    pub name: String,
    /// `failure`, `error` or `skipped`; `None` for a pass.
    pub element: Option<&'static str>,
    /// The first is the message.
    pub lines: Vec<String>,
}

pub(super) fn render(report: &Report) -> String {
    let table = ComparisonTable::new(report);
    let conclusion = Conclusion::of(&table);
    let mut cases: Vec<Case> = report.comparisons.iter().map(|row| case_of_row(&table, row)).collect();
    for overall in &report.overall {
        let element = (overall.verdict == Verdict::Regressed).then_some("failure");
        let name = format!("overall [{}]", overall.variant);
        cases.push(case_of_suite(name, element, prose::overall_sentence(&table, overall)));
    }
    cases.extend(report.growth.iter().map(|growth| case_of_growth(&table, growth)));
    // A cut-off run, or nothing to test, must not show as all green.
    if !report.passed() && !cases.iter().any(|case| matches!(case.element, Some("failure" | "error"))) {
        cases.push(case_of_gate(report.outcome, conclusion.headline.line()));
    }
    let mut remarks = vec![conclusion.headline.line()];
    remarks.extend(prose::selection_sentence(report).into_iter().chain(prose::screen_sentence(report)));
    remarks.extend(conclusion.blind_spot.clone());
    remarks.extend(conclusion.next_lines());
    remarks.extend(prose::notes(&table));
    document(&table.title(), &cases, &remarks)
}

/// One test suite of `cases`, with `remarks` as its output.
pub(super) fn document(title: &str, cases: &[Case], remarks: &[String]) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut writer, title, cases, remarks).expect("writing into memory");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

/// What a row with this verdict is shown as.
pub(super) fn element_of(verdict: Verdict, fails: bool) -> Option<&'static str> {
    match verdict {
        Verdict::Failed if fails => Some("error"),
        _ if fails => Some("failure"),
        Verdict::Failed | Verdict::Missing | Verdict::Added | Verdict::Untested => Some("skipped"),
        _ => None,
    }
}

/// The case of a gate that does not pass although no row says so.
pub(super) fn case_of_gate(outcome: Outcome, headline: String) -> Case {
    let element = if outcome == Outcome::Failed { "failure" } else { "error" };
    case_of_suite("gate".to_owned(), Some(element), headline)
}

fn case_of_suite(name: String, element: Option<&'static str>, line: String) -> Case {
    Case { class: "jmhstat".to_owned(), name, element, lines: vec![line] }
}

fn class_and_method(benchmark: &str) -> (&str, &str) {
    benchmark.rsplit_once('.').unwrap_or(("jmh", benchmark))
}

fn case_of_row(table: &ComparisonTable<'_>, row: &Comparison) -> Case {
    let (class, method) = class_and_method(row.benchmark());
    let element =
        if row.stops_pass && !row.fails { Some("error") } else { element_of(row.verdict, row.fails) };
    Case {
        class: class.to_owned(),
        name: format!("{method} {} [{}]", labels::qualifiers(&row.subject, &row.metric), row.variant),
        element,
        lines: [prose::row_sentence(table, row)].into_iter().chain(prose::row_details(row)).collect(),
    }
}

fn case_of_growth(table: &ComparisonTable<'_>, growth: &Growth) -> Case {
    let (class, method) = class_and_method(&growth.subject.id.benchmark);
    let qualifiers = labels::qualifiers(&growth.subject, &growth.metric);
    Case {
        class: class.to_owned(),
        name: format!("{method} {qualifiers} [{}] growth {}", growth.variant, prose::span_of_growth(growth)),
        element: growth.fails.then_some("failure"),
        lines: vec![prose::growth_sentence(table, growth)],
    }
}

/// XML cannot hold control characters, even escaped.
fn text(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn write(writer: &mut Writer<Vec<u8>>, title: &str, cases: &[Case], remarks: &[String]) -> io::Result<()> {
    let count = |element: &str| cases.iter().filter(|case| case.element == Some(element)).count().to_string();
    let totals = [
        ("tests", cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer
        .create_element("testsuites")
        .with_attribute(("name", "jmhstat"))
        .with_attributes(totals())
        .write_inner_content(|writer| {
            let suite = writer
                .create_element("testsuite")
                .with_attribute(("name", &*within_a_line(title)))
                .with_attributes(totals());
            suite.write_inner_content(|writer| {
                cases.iter().try_for_each(|case| write_case(writer, case))?;
                writer
                    .create_element("system-out")
                    .write_text_content(BytesText::new(&text(remarks)))
                    .map(drop)
            })?;
            Ok(())
        })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, case: &Case) -> io::Result<()> {
    let names = [("classname", &*within_a_line(&case.class)), ("name", &*within_a_line(&case.name))];
    writer.create_element("testcase").with_attributes(names).write_inner_content(|writer| {
        let message = case.element.map(|_| within_a_line(&case.lines[0]));
        let inner = writer.create_element(case.element.unwrap_or("system-out"));
        let inner = inner.with_attributes(message.as_deref().map(|message| ("message", message)));
        inner.write_text_content(BytesText::new(&text(&case.lines))).map(drop)
    })?;
    Ok(())
}
