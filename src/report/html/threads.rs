//! Plots of the overhead against the number of threads.
//!
//! Each metric of a benchmark gets a plot, with a line for each variant under each condition. The numbers
//! of threads are evenly spaced, since they usually double and may start at zero. A series looks the same in every
//! plot of the page, and like no other.

use super::forest::{self, Axis};
use crate::compare::Comparison;
use crate::group::{OrderedSet, group_by};
use crate::report::figures;
use crate::report::matrix::{Line, Matrix};
use crate::report::table::ComparisonTable;
use maud::{Markup, html};

const WIDTH: f64 = 340.0;
const LEFT: f64 = 52.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 146.0;

/// How far apart the series stand at one number of threads, so that their intervals do not overlap.
const STAGGER: f64 = 6.0;

/// The hue of the first series, which is blue. The others are spread evenly around the colour wheel.
const FIRST_HUE: usize = 255;

/// The series take these in turn, so those of a similar hue differ in their dashes.
const DASHES: [&str; 6] = ["none", "7 3", "2 3", "8 3 2 3", "4 4", "13 3"];

const MOST_PLOTS: usize = 60;

/// One variant under one condition.
struct Series<'r> {
    name: String,
    /// Each row with its number of threads, rising.
    points: Vec<(u64, &'r Comparison)>,
}

pub(super) fn section(table: &ComparisonTable<'_>, matrix: &Matrix<'_, '_>) -> Markup {
    let cases =
        group_by(&matrix.lines, |line| matrix.labels.name(&line.first.subject, &line.first.metric, None));
    let plots: Vec<(String, Vec<Series<'_>>)> = cases
        .into_iter()
        .map(|(name, lines)| {
            (name, lines.iter().flat_map(|line| series_of(matrix, line)).collect::<Vec<_>>())
        })
        .filter(|(_, series)| !series.is_empty())
        .collect();
    let all_series = plots.iter().take(MOST_PLOTS).flat_map(|(_, series)| series);
    let names: OrderedSet<&str> = all_series.map(|series| &*series.name).collect();
    html! {
        @if !plots.is_empty() {
            section #threads {
                h2 { "The " (table.quantity()) " against the number of threads" }
                p.muted {
                    "Each vertical bar is the likely range, on a logarithmic scale."
                    @if plots.len() > MOST_PLOTS { " Only the first " (MOST_PLOTS) " benchmarks are plotted." }
                }
                div.cards { @for (name, series) in plots.iter().take(MOST_PLOTS) { (plot(name, series, &names)) } }
            }
        }
    }
}

fn series_of<'r>(matrix: &Matrix<'_, 'r>, line: &Line<'r>) -> Vec<Series<'r>> {
    let points = matrix.places.iter().zip(&line.rows).filter_map(|(place, row)| {
        let row = row.filter(|row| forest::plotted_overhead(row).is_some())?;
        Some((place.condition, (place.threads?, row)))
    });
    let groups =
        group_by(points, |(condition, _)| *condition).into_iter().filter(|(_, points)| points.len() > 1);
    let series = groups.map(|(condition, points)| Series {
        name: [line.first.variant()].into_iter().chain(condition).collect::<Vec<_>>().join(", "),
        points: points.into_iter().map(|(_, point)| point).collect(),
    });
    series.collect()
}

/// Turns numbers of threads and overheads into coordinates.
struct Frame {
    threads: OrderedSet<u64>,
    axis: Axis,
}

impl Frame {
    fn x(&self, threads: u64) -> f64 {
        let index = self.threads.get_index_of(&threads).unwrap_or(0);
        (LEFT + (WIDTH - LEFT) * (index as f64 + 0.5) / self.threads.len() as f64).round()
    }

    fn y(&self, overhead: f64) -> f64 {
        (BOTTOM - (BOTTOM - TOP) * self.axis.position(overhead) / 100.0).round()
    }
}

/// `names` are those of all the series on the page.
fn plot(name: &str, all_series: &[Series<'_>], names: &OrderedSet<&str>) -> Markup {
    let (mut threads, rows): (OrderedSet<u64>, Vec<&Comparison>) =
        all_series.iter().flat_map(|series| series.points.iter().copied()).unzip();
    threads.sort_unstable();
    let frame = Frame { threads, axis: Axis::of(&rows) };
    let stagger = STAGGER.min((WIDTH - LEFT) / (frame.threads.len() * (all_series.len() + 1)) as f64);
    html! {
        figure {
            figcaption { (name) }
            svg display="none" viewBox={ "0 0 " (WIDTH) " " (BOTTOM + 20.0) } role="img" aria-label="The overhead at each number of threads" {
                @for tick in frame.axis.ticks() {
                    path.(if tick == 0.0 { "zero" } else { "grid" }) d={ "M" (LEFT) " " (frame.y(tick)) "H" (WIDTH) } {}
                    text.muted.end x=(LEFT - 4.0) y=(frame.y(tick) + 4.0) { (forest::tick_label(tick)) }
                }
                text.muted.end x=(LEFT - 4.0) y=(BOTTOM + 16.0) { "threads" }
                @for &count in &frame.threads { text.middle x=(frame.x(count)) y=(BOTTOM + 16.0) { (count) } }
                @for (index, series) in all_series.iter().enumerate() {
                    @let shift = stagger * (index as f64 - (all_series.len() - 1) as f64 / 2.0);
                    g.series style=(look(series, names)) { (marks(series, &frame, shift.round())) }
                }
            }
            ul.values { @for series in all_series {
                li {
                    svg.key.series display="none" style=(look(series, names)) aria-hidden="true" { path.line d="M0 5h24" {} }
                    b { (series.name) } " " (values(series))
                }
            } }
        }
    }
}

fn look(series: &Series<'_>, names: &OrderedSet<&str>) -> String {
    let index = names.get_index_of(&*series.name).unwrap_or(0);
    format!("--hue:{};--dash:{}", FIRST_HUE + 360 * index / names.len(), DASHES[index % DASHES.len()])
}

fn marks(series: &Series<'_>, frame: &Frame, shift: f64) -> Markup {
    let (mut corners, mut bars) = (Vec::new(), String::new());
    for (threads, overhead) in
        series.points.iter().filter_map(|(threads, row)| Some((*threads, row.overhead?)))
    {
        let x = frame.x(threads) + shift;
        corners.push(format!("{x} {}", frame.y(overhead.estimate)));
        if let Some((low, high)) = overhead.low.zip(overhead.high) {
            bars += &format!("M{x} {}V{}", frame.y(low), frame.y(high));
        }
    }
    html! {
        path.whisker d=(bars) {}
        path.line d={ "M" (corners.join("L")) } {}
        path.point d={ "M" (corners.join("h0M")) "h0" } {}
    }
}

fn values(series: &Series<'_>) -> String {
    let values = series.points.iter().filter_map(|(threads, row)| {
        Some(format!("{} at {threads}", figures::round_percent(row.overhead?.estimate)))
    });
    values.collect::<Vec<_>>().join(", ")
}
