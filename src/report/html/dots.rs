//! A card for each benchmark with every iteration of every fork, so that noise can be seen, and so can
//! JVMs that settle at different levels. The values stand under the plot, where they can be read and copied.

use crate::compare::{Comparison, Sample, Subject};
use crate::group::{OrderedMap, group_by};
use crate::model::Unit;
use crate::model::words::listed;
use crate::report::figures;
use crate::report::labels;
use crate::report::scale::Scale;
use crate::report::table::ComparisonTable;
use maud::{Markup, html};
use std::fmt::Write;
use std::sync::Arc;

const WIDTH: f64 = 340.0;
const LEFT: f64 = 58.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 128.0;

/// About the width of a letter under the plot.
const LETTER_WIDTH: f64 = 6.5;

/// The parts of a side's and of a fork's width that stay empty at each edge.
const SIDE_MARGIN: f64 = 0.08;
const FORK_MARGIN: f64 = 0.12;

/// Of a longer fork, evenly spaced iterations are drawn.
const DOTS_A_FORK: usize = 50;

/// How many of a side's forks have their means written out.
const MEANS_LISTED: usize = 30;

/// How many cards are in the open. The others are folded.
const OPEN_CARDS: usize = 36;

/// The axis spans at least this part of the highest value, so that a tiny difference looks tiny.
const LEAST_SPAN: f64 = 0.1;

/// An axis of allocation spans at least the smallest object, in bytes.
const SMALLEST_OBJECT: f64 = 16.0;

/// The variants of one metric of one case share a card. Their rows share one subject, known by its address.
type Key<'r> = (*const Subject, &'r str);

fn key(row: &Comparison) -> Key<'_> {
    (Arc::as_ptr(&row.subject), &row.metric)
}

pub(super) struct Cards<'t, 'r> {
    table: &'t ComparisonTable<'r>,
    rows: OrderedMap<Key<'r>, Vec<&'r Comparison>>,
}

impl<'t, 'r> Cards<'t, 'r> {
    /// The cards of `plotted`, in its order, with every variant on each.
    pub fn new(table: &'t ComparisonTable<'r>, plotted: &[&'r Comparison]) -> Self {
        let mut all = group_by(&table.report.comparisons, |row| key(row));
        let cards = plotted.iter().filter_map(|row| all.swap_remove_entry(&key(row)));
        let has_values = cards
            .filter(|(_, rows)| rows.iter().flat_map(|row| samples(row)).any(|side| side.level().is_some()));
        Self { table, rows: has_values.collect() }
    }

    /// The id of the card that shows this row, if one does.
    pub fn anchor_of(&self, row: &Comparison) -> Option<String> {
        self.rows.get_index_of(&key(row)).map(anchor)
    }

    pub fn section(&self) -> Markup {
        let mut cards = self.rows.values().enumerate().map(|(index, rows)| self.card(index, rows));
        html! {
            @if !self.rows.is_empty() {
                section {
                    h2 { "Forks and iterations" }
                    p.muted { (self.legend()) }
                    div.cards { @for card in cards.by_ref().take(OPEN_CARDS) { (card) } }
                    @if self.rows.len() > OPEN_CARDS {
                        details {
                            summary { (self.rows.len() - OPEN_CARDS) " more plots" }
                            div.cards { @for card in cards { (card) } }
                        }
                    }
                }
            }
        }
    }

    fn legend(&self) -> String {
        let sides: Vec<&Sample> = self.rows.values().flatten().flat_map(|row| samples(row)).collect();
        let mut sentences = Vec::new();
        if sides.iter().any(|side| !side.iterations.is_empty()) {
            sentences.push(
                "A dot is an iteration, a short line the mean of its fork, and the long line the score.",
            );
        }
        if sides.iter().any(|side| side.iterations.is_empty()) {
            sentences
                .push("Where the input has no iterations, a bar shows the score with JMH's 99.9% error.");
        }
        sentences.join(" ")
    }

    fn card(&self, index: usize, rows: &[&Comparison]) -> Markup {
        let (first, baseline) = (rows[0], &self.table.report.baseline);
        let named = [(baseline, &first.base)]
            .into_iter()
            .chain(rows.iter().map(|row| (&row.variant, &row.candidate)));
        let sides: Vec<(&str, &Sample)> =
            named.filter_map(|(name, side)| Some((&**name, side.as_deref()?))).collect();
        let (scale, axis) = (Scale::of(first), Axis::of(&sides, first.unit.as_ref()));
        let slot = (WIDTH - LEFT) / sides.len() as f64;
        html! {
            figure id=(anchor(index)) {
                figcaption { (self.table.labels.name(&first.subject, &first.metric, None)) " " span.muted { (scale.unit()) } }
                svg display="none" viewBox={ "0 0 " (WIDTH) " " (BOTTOM + 24.0) } role="img" aria-label="The iterations of each fork" {
                    @for value in [axis.low, axis.low.midpoint(axis.high), axis.high] {
                        path.grid d=(format!("M{LEFT} {:.0}H{WIDTH}", axis.y(value))) {}
                        text.muted.end x=(LEFT - 4.0) y=(axis.y(value).round() + 4.0) { (tick(scale.apply(value))) }
                    }
                    @for (index, (_, side)) in sides.iter().enumerate() {
                        @let left = LEFT + slot * index as f64;
                        (marks(side, left + SIDE_MARGIN * slot, (1.0 - 2.0 * SIDE_MARGIN) * slot, &axis))
                        text.middle x=((left + slot / 2.0).round()) y=(BOTTOM + 19.0) { (short_name(&sides, index, slot)) }
                    }
                }
                ul.values { @for (name, side) in &sides { li { b { (name) } " " (values(side, scale)) } } }
            }
        }
    }
}

fn anchor(index: usize) -> String {
    format!("forks-{}", index + 1)
}

fn samples(row: &Comparison) -> impl Iterator<Item = &Sample> {
    row.base.iter().chain(&row.candidate).map(|sample| &**sample)
}

/// As much of a side's name as fits under its marks. The values below have it whole.
fn short_name(sides: &[(&str, &Sample)], index: usize, width: f64) -> String {
    let other = if index == 0 { sides.len() - 1 } else { 0 };
    let [name, _] = labels::heads_of_sides([sides[index].0, sides[other].0]);
    name.chars().take((width / LETTER_WIDTH) as usize).collect()
}

/// `40.405 ± 0.815`, or `40.405; forks: 40.1, 40.7`.
fn values(side: &Sample, scale: Scale<'_>) -> String {
    let score = scale.score(Some(side));
    if side.iterations.is_empty() {
        let error = side.error.map(|error| format!(" ± {}", scale.number(error, side.resolution)));
        return score + &error.unwrap_or_default();
    }
    let means = side.fork_means().map(|mean| figures::number(scale.apply(mean), 0.0));
    format!("{score}; forks: {}", listed(means, MEANS_LISTED))
}

fn tick(value: f64) -> String {
    if value.abs() < 1e7 { figures::signed(value).replace('+', "") } else { format!("{value:.2e}") }
}

struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    fn of(sides: &[(&str, &Sample)], unit: Option<&Unit>) -> Self {
        let values = sides.iter().flat_map(|(_, side)| extent(side));
        let (low, high) = values
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
        let floor = if unit.is_some_and(Unit::is_bytes_per_op) { SMALLEST_OBJECT } else { 0.0 };
        let span = (high - low).max(LEAST_SPAN * high.abs()).max(floor);
        let span = if span > 0.0 { span } else { 1.0 };
        // Widening does not take the axis below zero, unless the values are there.
        let low = (low.midpoint(high) - span / 2.0).max(low.min(0.0));
        Self { low, high: low + span }
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * (value - self.low) / (self.high - self.low)
    }
}

/// Every height at which something is drawn for a side.
fn extent(side: &Sample) -> impl Iterator<Item = f64> {
    let reach = side.error.filter(|_| side.iterations.is_empty()).unwrap_or(0.0);
    let ends = side.level().into_iter().flat_map(move |score| [score - reach, score + reach]);
    side.iterations.iter().flatten().copied().chain(ends)
}

/// One path for all of a side's dots keeps a page of thousands of cards light.
fn marks(side: &Sample, left: f64, width: f64, axis: &Axis) -> Markup {
    let (mut dots, mut means) = (String::new(), String::new());
    let slot = width / side.iterations.len() as f64;
    for (index, (fork, mean)) in side.iterations.iter().zip(side.fork_means()).enumerate() {
        let (start, span) = (left + slot * (index as f64 + FORK_MARGIN), (1.0 - 2.0 * FORK_MARGIN) * slot);
        let _ = write!(means, "M{start:.1} {:.1}h{span:.1}", axis.y(mean));
        for (number, &value) in fork.iter().enumerate().step_by(fork.len().div_ceil(DOTS_A_FORK).max(1)) {
            let x = start + span * (number as f64 + 0.5) / fork.len() as f64;
            let _ = write!(dots, "M{x:.1} {:.0}h0", axis.y(value));
        }
    }
    if let Some((score, error)) = side.score.zip(side.error).filter(|_| side.iterations.is_empty()) {
        let (x, bottom, top) = (left + width / 2.0, axis.y(score - error), axis.y(score + error));
        let _ = write!(means, "M{x:.0} {bottom:.1}m-5 0h10m-5 0V{top:.1}m-5 0h10");
    }
    html! {
        @if let Some(score) = side.level() { path.score d=(format!("M{left:.0} {:.1}h{width:.0}", axis.y(score))) {} }
        @if !dots.is_empty() { path.dots d=(dots) {} }
        path.means d=(means) {}
    }
}
