//! The table of comparisons as text, fitted to the width.
//!
//! A row on one line can be scanned and found with grep, so columns that only an expert would miss are
//! given up first. If that is not enough, each row's name gets a line of its own above its figures. The
//! overhead and the verdict are never given up.

use super::Layout;
use super::page::text::{DIM, PLAIN, Terminal, style_of};
use super::page::{Block, Tone};
use crate::compare::Comparison;
use crate::parallel;
use crate::report::grid::{Column, Grid};
use crate::report::prose::{self, Conclusion};
use crate::report::table::{ComparisonTable, Field};

/// The fields that a narrow table does without, in the order in which they go.
const DISPENSABLE: [&[Field]; 6] = [
    &[],
    &[Field::Change],
    &[Field::Remark],
    &[Field::EarlierBase, Field::EarlierCandidate],
    &[Field::Base, Field::Candidate, Field::Unit],
    &[Field::Range],
];

/// How many of those steps are taken in order to keep a row on one line.
const STEPS_FOR_ONE_LINE: usize = 3;

/// Which columns are drawn, and where the names go.
struct Arrangement {
    fields: Vec<Field>,
    /// Of the columns, as indices into a row's cells.
    indices: Vec<usize>,
    has_names_above: bool,
}

/// The table, and its legend.
pub(super) fn rows(
    table: &ComparisonTable<'_>,
    conclusion: &Conclusion<'_>,
    layout: Layout,
) -> [Vec<Block>; 2] {
    let mut terminal = Terminal::new(layout);
    write(&mut terminal, table, conclusion);
    [vec![Block::Drawn(vec![terminal.out])], vec![Block::Aside(prose::legend(table).join(" "))]]
}

fn write(page: &mut Terminal, table: &ComparisonTable<'_>, conclusion: &Conclusion<'_>) {
    let (mut rows, rest) = table.rows_by_attention();
    rows.extend(rest);
    if rows.is_empty() {
        return;
    }
    let fields = table.fields();
    // An empty last column indents the figures under a name.
    let mut columns = table.columns(&fields);
    columns.push(Column::text(""));
    let cells: Vec<Vec<String>> = parallel::map_many(rows.clone(), |row| table.cells(&fields, row)).collect();
    let whole = Grid::new(columns, &cells);
    let arrangement = arrange(&whole, cells[0].len() - fields.len(), &fields, page.layout.width);
    let grid = whole.select(&arrangement.indices).fit(page.layout.width);

    let head_style = page.styled(DIM);
    grid.head(&mut page.out, head_style);
    let mut previous_name = String::new();
    for (row, cells) in rows.into_iter().zip(&cells) {
        if arrangement.has_names_above {
            let name = table.labels.name(&row.subject, &row.metric, None);
            if name != previous_name {
                page.say("", &name, PLAIN);
            }
            previous_name = name;
        }
        write_figures(page, &grid, &arrangement, row, cells);
        if !conclusion.tells_of(row) {
            for detail in prose::row_details(row) {
                page.say("    ", &detail, PLAIN);
            }
        }
    }
}

fn write_figures(
    page: &mut Terminal,
    grid: &Grid,
    arrangement: &Arrangement,
    row: &Comparison,
    cells: &[String],
) {
    let first_field = arrangement.indices.len() - arrangement.fields.len();
    let verdict_column =
        arrangement.fields.iter().position(|&field| field == Field::Verdict).map(|index| first_field + index);
    let verdict_style = page.styled(style_of(Tone::of_row(row)));
    let shown = arrangement.indices.iter().map(|&index| cells.get(index).map_or("", String::as_str));
    grid.row(
        &mut page.out,
        shown,
        |column| if Some(column) == verdict_column { verdict_style } else { PLAIN },
    );
}

/// The fullest arrangement that fits, or else the barest. `whole` has `labels` columns, then one for each
/// of the `fields`, and then an empty one.
fn arrange(whole: &Grid, labels: usize, fields: &[Field], width: usize) -> Arrangement {
    let on_one_line = (1..=STEPS_FOR_ONE_LINE).map(|steps| Arrangement::new(labels, fields, steps, false));
    let under_names = (1..=DISPENSABLE.len()).map(|steps| Arrangement::new(labels, fields, steps, true));
    on_one_line
        .chain(under_names)
        .find(|arrangement| whole.select(&arrangement.indices).full_width() <= width)
        .unwrap_or_else(|| Arrangement::new(labels, fields, DISPENSABLE.len(), true))
}

impl Arrangement {
    fn new(labels: usize, all_fields: &[Field], steps: usize, has_names_above: bool) -> Self {
        let given_up = DISPENSABLE[..steps].concat();
        let mut indices =
            if has_names_above { vec![labels + all_fields.len()] } else { Vec::from_iter(0..labels) };
        let mut fields = Vec::new();
        for (index, &field) in all_fields.iter().enumerate().filter(|(_, field)| !given_up.contains(field)) {
            indices.push(labels + index);
            fields.push(field);
        }
        Self { fields, indices, has_names_above }
    }
}
