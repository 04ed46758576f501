//! The report for a terminal. It ends with what matters most, since that is what stays on screen.

use super::grid::{self, Column, Grid};
use super::sheet::{self, Sheet};
use super::{Layout, summary};
use crate::compare::{Comparison, Outcome, Report, Verdict};
use crate::model::words::counted;
use crate::parallel;
use anstyle::{AnsiColor, Style};

/// With more rows than fit a screen, those that matter are set apart.
const SCREENFUL: usize = 40;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

struct Page<'r> {
    sheet: Sheet<'r>,
    out: String,
    layout: Layout,
}

pub(super) fn render(report: &Report, layout: Layout) -> String {
    let mut page = Page { sheet: Sheet::new(report), out: String::new(), layout };
    page.heading();
    let is_long = report.comparisons.len() > SCREENFUL;
    let (mut apart, rest): (Vec<_>, Vec<_>) =
        report.comparisons.iter().partition(|row| is_long && sheet::matters(row));
    page.rows(None, &rest);
    page.steps();
    apart.sort_by(|a, b| sheet::by_gravity(b, a));
    page.rows(Some(&format!("{} to look at", counted(apart.len(), "row"))), &apart);
    page.overall();
    page.ending();
    page.out
}

fn style_of(verdict: Verdict, fails: bool) -> Style {
    match verdict {
        _ if fails => AnsiColor::Red.on_default().bold(),
        Verdict::Improved => AnsiColor::Green.on_default(),
        Verdict::Failed | Verdict::Missing | Verdict::Suspect => AnsiColor::Yellow.on_default(),
        Verdict::Ok => Style::new(),
        _ => DIM,
    }
}

impl Page<'_> {
    fn styled(&self, style: Style) -> Style {
        if self.layout.colour { style } else { Style::new() }
    }

    fn say(&mut self, lead: &str, text: &str, style: Style) {
        let style = self.styled(style);
        grid::paragraph(&mut self.out, lead, text, style, self.layout.width);
    }

    fn heading(&mut self) {
        let shared = self.sheet.shared();
        if !shared.is_empty() {
            self.say("", &shared.join("  "), BOLD);
        }
        let line = format!(
            "{}; {}; a positive {} is worse",
            self.sheet.title(),
            self.sheet.test_name(),
            self.sheet.quantity()
        );
        self.say("", &line, Style::new());
    }

    /// Starts a table.
    fn grid(&mut self, title: Option<&str>, columns: Vec<Column>, cells: &[Vec<String>]) -> Grid {
        self.out.push('\n');
        if let Some(title) = title {
            self.say("", title, BOLD);
        }
        let (grid, style) = (
            {
                let grid = Grid::new(columns, cells);
                if grid.full_width() > 2 * self.layout.width { grid.fit(self.layout.width) } else { grid }
            },
            self.styled(DIM),
        );
        grid.head(&mut self.out, style);
        grid
    }

    fn rows(&mut self, title: Option<&str>, rows: &[&Comparison]) {
        if rows.is_empty() {
            return;
        }
        let with_verdict = |row: &Comparison| {
            let (mut cells, remark) = (self.sheet.cells(row), self.sheet.remark(row));
            let verdict = sheet::verdict(row.verdict, row.fails);
            cells.push(if remark.is_empty() { verdict } else { verdict + " " + &remark });
            cells
        };
        let cells: Vec<Vec<String>> = parallel::map_many(rows.to_vec(), with_verdict).collect();
        let mut columns = self.sheet.columns();
        let last = columns.len();
        columns.push(Column::text("verdict"));
        let grid = self.grid(title, columns, &cells);
        for (index, row) in rows.iter().enumerate() {
            // A repeated name is dimmed, and not left out: each line must stand alone under grep.
            let name = self.styled(if index > 0 && cells[index - 1][0] == cells[index][0] {
                DIM
            } else {
                Style::new()
            });
            let verdict = self.styled(style_of(row.verdict, row.fails));
            grid.row(&mut self.out, &cells[index], |column| {
                if column == last {
                    verdict
                } else if column == 0 {
                    name
                } else {
                    Style::new()
                }
            });
            sheet::details(row).for_each(|detail| self.say("    ", &detail, Style::new()));
        }
    }

    fn steps(&mut self) {
        let cells: Vec<Vec<String>> = self.sheet.steps().map(|step| self.sheet.step_cells(step)).collect();
        if !cells.is_empty() {
            let grid = self.grid(Some("Steps, which only inform"), self.sheet.step_columns(), &cells);
            cells.iter().for_each(|row| grid.row(&mut self.out, row, |_| Style::new()));
        }
    }

    fn overall(&mut self) {
        let all: Vec<_> = summary::overalls(self.sheet.report).collect();
        let cells: Vec<Vec<String>> = all.iter().map(|overall| summary::overall(overall).to_vec()).collect();
        if cells.is_empty() {
            return;
        }
        let grid = self.grid(Some("Overall, as the geometric mean"), self.sheet.overall_columns(), &cells);
        for (overall, cells) in all.into_iter().zip(&cells) {
            let style = self.styled(style_of(overall.verdict, overall.verdict == Verdict::Regressed));
            grid.row(
                &mut self.out,
                cells,
                |column| if column + 1 == cells.len() { style } else { Style::new() },
            );
        }
    }

    fn ending(&mut self) {
        let (report, notes) = (self.sheet.report, summary::notes(&self.sheet));
        if !notes.is_empty() {
            self.out.push('\n');
        }
        notes.iter().for_each(|note| self.say("note: ", note, Style::new()));
        self.out.push('\n');
        let style = match report.outcome {
            _ if !report.is_gate => BOLD,
            Outcome::Passed => AnsiColor::Green.on_default().bold(),
            Outcome::Failed => AnsiColor::Red.on_default().bold(),
            Outcome::Undecided => AnsiColor::Yellow.on_default().bold(),
        };
        self.say("", &summary::verdict(report), style);
        summary::closing(&self.sheet).iter().for_each(|line| self.say("", line, Style::new()));
    }
}
