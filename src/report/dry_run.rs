//! What `run --dry-run` says: which cases would be measured, why, and for how long.

use super::figures::rough;
use super::grid::{Column, Listing};

use super::page::{Block, Page, Tone};
use super::{Document, Layout};
use crate::compare::SCHEMA;
use crate::folder::{Case, Manifest};
use crate::measure::Outlook;
use crate::model::words::counted;
use crate::model::{Identity, Stage};
use crate::policy::Format;
use serde::Serialize;

/// How many changed methods and classes are named.
const MOST_NAMED: usize = 20;

pub(crate) struct DryRun<'m> {
    pub manifest: &'m Manifest,
    pub outlook: Outlook,
}

#[derive(Serialize)]
struct Json<'m> {
    schema: u32,
    selected: Vec<Selected<'m>>,
    unaffected: Vec<&'m Identity>,
    likely_seconds: u64,
    most_seconds: u64,
}

#[derive(Serialize)]
struct Selected<'m> {
    #[serde(flatten)]
    id: &'m Identity,
    stage: Stage,
    reached: Option<&'m str>,
    reason: String,
}

fn reached(case: &Case) -> Option<&str> {
    case.reached.first().map(|(_, name)| name.as_str())
}

fn reason(case: &Case) -> String {
    let of_probe = reached(case).map(|name| format!("it runs {name}")).or_else(|| case.doubt.clone());
    of_probe.unwrap_or_else(|| "this run leaves nothing out".to_owned())
}

impl DryRun<'_> {
    fn selected(&self) -> impl Iterator<Item = &Case> {
        self.manifest.selected_cases().map(|case| &self.manifest.cases[case])
    }

    fn json(&self) -> Json<'_> {
        let selected = self.selected().map(|case| Selected {
            id: &case.id,
            stage: case.stage,
            reached: reached(case),
            reason: reason(case),
        });
        let unaffected = self.manifest.cases.iter().filter(|case| case.is_unaffected());
        Json {
            schema: SCHEMA,
            selected: selected.collect(),
            unaffected: unaffected.map(|case| &case.id).collect(),
            likely_seconds: self.outlook.time[0].as_secs(),
            most_seconds: self.outlook.time[1].as_secs(),
        }
    }

    fn page(&self) -> Page {
        let (count, all) = (self.selected().count(), counted(self.manifest.cases.len(), "benchmark"));
        let time = match self.outlook.time.map(rough) {
            _ if count == 0 => String::new(),
            [likely, longest] => format!(", in about {likely} on a quiet machine and at most {longest}"),
        };
        let headline = format!("The run would measure {count} of {all}{time}.");
        let mut page = Page::new("A dry run".to_owned(), Tone::Neutral, headline);
        page.opening.extend(self.outlook.time_to_confirm.map(|time| {
            Block::Paragraph(format!(
                "It would screen them with short forks, and take about {} more for each that looks slower.",
                rough(time)
            ))
        }));
        let changes = self.manifest.changes.as_ref().filter(|changes| changes.count() > 0);
        page.opening.extend(changes.map(|changes| {
            Block::Paragraph(format!("The sides differ in {changes}: {}.", changes.names(MOST_NAMED)))
        }));
        let name = |case: &Case| match case.id.threads {
            Some(threads) => format!("{} threads={threads}", case.id),
            None => case.id.to_string(),
        };
        let listing = Listing {
            title: "What would be measured".to_owned(),
            columns: vec![Column::text("benchmark"), Column::text("mode"), Column::text("because")],
            rows: self
                .selected()
                .map(|case| vec![name(case), case.id.mode.name().to_owned(), reason(case)])
                .collect(),
        };
        page.body.push(Block::Table { listing, is_folded: false });
        page
    }
}

impl Document for DryRun<'_> {
    fn render_as(&self, format: Format, layout: Layout) -> String {
        match format {
            Format::Json => super::json::render(&self.json()),
            _ => self.page().draw(format, layout),
        }
    }
}
