//! The report of a bisection, as a [page] for people and as JSON.

mod json;
mod page;

use super::{Document, Layout};
use crate::bisect::Bisection;
use crate::policy::Format;

/// The formats in which a bisection can be written.
pub(crate) const FORMATS: [Format; 4] = [Format::Text, Format::Markdown, Format::Html, Format::Json];

impl Document for Bisection {
    fn render_as(&self, format: Format, layout: Layout) -> String {
        match format {
            Format::Json => json::render(self),
            // The command refuses those that are not among `FORMATS`.
            _ => page::page(self).draw(format, layout),
        }
    }

    /// A CI log should name the culprit whatever is printed.
    fn asides(&self, format: Format) -> Vec<String> {
        Vec::from_iter((format != Format::Text).then(|| page::headline(self)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bisect::{Conclusion, Culprit, Outcome};
    use crate::git::Commit;
    use crate::model::{Note, NoteCode};
    use crate::policy::Options;
    use crate::read::Reader;

    fn commit(number: u32, subject: &str) -> Commit {
        Commit {
            hash: number.to_string().repeat(40),
            parents: Vec::new(),
            author: "Dev".to_owned(),
            date: "2026-01-26".to_owned(),
            subject: subject.to_owned(),
        }
    }

    /// One commit slowed one benchmark, and one of two others slowed another.
    fn bisection() -> Bisection {
        let inputs = [("old", 100), ("new", 150)].map(|(name, score)| {
            let rows =
                ["fire", "cool"].map(|method| format!("Oven.{method} avgt 25 {score}.000 ± 1.000 us/op\n"));
            let table = format!("Benchmark Mode Cnt Score Error Units\n{}", rows.concat());
            Reader::new().read(name, table.as_bytes()).unwrap()
        });
        let mut rows = crate::compare::compare(&inputs, &Options::default()).unwrap().comparisons;
        let tested = [
            (commit(1, "Add the oven"), Outcome::Good),
            (commit(2, "Heat <b>more</b> *evenly*\x1b[2J for @team"), Outcome::Bad),
            (commit(3, "Start on the fan"), Outcome::Unbuildable),
            (commit(4, "Finish the fan"), Outcome::Bad),
        ];
        let commits = tested.clone().map(|(commit, _)| commit);
        let culprits = [1..2, 2..4].map(|suspects| Culprit {
            parent: commits[suspects.start - 1].clone(),
            commits: commits[suspects].to_vec(),
            merge: None,
            row: rows.remove(0),
            is_confirmed: true,
        });
        Bisection {
            conclusion: Conclusion::Found,
            good: commits[0].clone(),
            bad: commits[3].clone(),
            culprits: culprits.into(),
            tested: tested.into(),
            is_unfinished: false,
            folder_of_the_ends: None,
            notes: vec![Note::new(NoteCode::SteppedOver, "33333333 was stepped over: its build failed")],
        }
    }

    #[test]
    fn snapshots() {
        let [text, markdown, html] = [Format::Text, Format::Markdown, Format::Html]
            .map(|format| bisection().render_as(format, Layout::default()));
        let body =
            html.split_once("<body>").unwrap().1.split_once("<script").unwrap().0.replace("><", ">\n<");
        insta::with_settings!({snapshot_path => "../../../tests/suite/snapshots", prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!("bisect-text", text);
            insta::assert_snapshot!("bisect-markdown", markdown);
            insta::assert_snapshot!("bisect-html", body);
        });
    }
}
