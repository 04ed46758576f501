//! A card for each benchmark with every iteration of every fork, so that noise and JVMs that
//! settle at different levels can be seen.

use crate::compare::{Comparison, Sample, Subject};
use crate::report::figures;
use crate::report::sheet::Sheet;
use foldhash::HashMap;
use maud::{Markup, html};
use std::fmt::Write;
use std::sync::Arc;

const WIDTH: f64 = 340.0;
const LEFT: f64 = 58.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 128.0;

/// Of a longer fork, evenly spaced iterations are drawn.
const DOTS_A_FORK: usize = 50;

type Key<'r> = (*const Subject, &'r str);

pub(super) struct Cards<'s, 'r> {
    sheet: &'s Sheet<'r>,
    /// The rows of each card that is yet to be drawn.
    rows: HashMap<Key<'r>, Vec<&'r Comparison>>,
}

fn key(row: &Comparison) -> Key<'_> {
    (Arc::as_ptr(&row.subject), &row.metric)
}

impl<'s, 'r> Cards<'s, 'r> {
    pub fn new(sheet: &'s Sheet<'r>) -> Self {
        let mut rows: HashMap<Key<'r>, Vec<&Comparison>> = HashMap::default();
        sheet.report.comparisons.iter().for_each(|row| rows.entry(key(row)).or_default().push(row));
        Self { sheet, rows }
    }

    pub fn legend(&self) -> String {
        let sides = || self.rows.values().flatten().flat_map(|row| row.base.iter().chain(&row.candidate));
        let dots = "A dot is an iteration, a short line the mean of its fork, and the long line the score.";
        let bars = "Where the input has no iterations, a bar shows the score with JMH's 99.9% error.";
        let parts = [(dots, false), (bars, true)]
            .map(|(text, bare)| sides().any(|side| side.iterations.is_empty() == bare).then_some(text));
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The cards of `rows` that were not drawn before.
    pub fn of(&mut self, rows: &[&'r Comparison]) -> Markup {
        html! { div.cards { @for rows in rows.iter().filter_map(|row| self.rows.remove(&key(row))) { (card(self.sheet, &rows)) } } }
    }
}

/// The lowest and highest of what is drawn for a side.
fn extent(side: &Sample) -> impl Iterator<Item = f64> {
    let reach = side.error.filter(|_| side.iterations.is_empty()).unwrap_or(0.0);
    side.iterations
        .iter()
        .flatten()
        .copied()
        .chain(side.level().into_iter().flat_map(move |score| [score - reach, score + reach]))
}

fn card(sheet: &Sheet<'_>, rows: &[&Comparison]) -> Markup {
    let first = rows[0];
    let all = [(&sheet.report.baseline, &first.base)]
        .into_iter()
        .chain(rows.iter().map(|row| (&row.variant, &row.candidate)));
    let sides: Vec<(&str, &Sample)> =
        all.filter_map(|(name, side)| Some((&**name, side.as_deref()?))).collect();
    let values = sides.iter().flat_map(|(_, side)| extent(side));
    let (low, high) = values
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    if low > high {
        return html! {};
    }
    let y = |value: f64| {
        if high > low { BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low) } else { (TOP + BOTTOM) / 2.0 }
    };
    let slot = (WIDTH - LEFT) / sides.len() as f64;
    html! {
        figure {
            figcaption { (sheet.labels.name(&first.subject, &first.metric)) " " span.muted { @if let Some(unit) = &first.unit { (unit) } } }
            svg viewBox={ "0 0 " (WIDTH) " " (BOTTOM + 24.0) } role="img" aria-label="The iterations of each fork" {
                @for value in [low, (low + high) / 2.0, high] {
                    path.grid d=(format!("M{LEFT} {:.0}H{WIDTH}", y(value))) {}
                    text.muted.end x=(LEFT - 4.0) y=(y(value).round() + 4.0) { (tick(value)) }
                }
                @for (index, (name, side)) in sides.iter().enumerate() {
                    @let left = LEFT + slot * index as f64;
                    (marks(side, left + 0.08 * slot, 0.84 * slot, &y))
                    text.middle.plain x=((left + slot / 2.0).round()) y=(BOTTOM + 19.0) { (name.chars().take((slot / 6.5) as usize).collect::<String>()) }
                }
            }
        }
    }
}

fn tick(value: f64) -> String {
    if value.abs() < 1e7 { figures::signed(value).replace('+', "") } else { format!("{value:.2e}") }
}

/// One path for all of a side's dots keeps a page of thousands of cards light.
fn marks(side: &Sample, left: f64, width: f64, y: &impl Fn(f64) -> f64) -> Markup {
    let (mut dots, mut means) = (String::new(), String::new());
    let slot = width / side.iterations.len() as f64;
    for (index, (fork, mean)) in side.iterations.iter().zip(side.fork_means()).enumerate() {
        let (start, span) = (left + slot * (index as f64 + 0.12), 0.76 * slot);
        let _ = write!(means, "M{start:.1} {:.1}h{span:.1}", y(mean));
        for (number, &value) in fork.iter().enumerate().step_by(fork.len().div_ceil(DOTS_A_FORK).max(1)) {
            let _ = write!(
                dots,
                "M{:.1} {:.0}h0",
                start + span * (number as f64 + 0.5) / fork.len() as f64,
                y(value)
            );
        }
    }
    if let Some((score, error)) = side.score.zip(side.error).filter(|_| side.iterations.is_empty()) {
        let _ = write!(
            means,
            "M{:.0} {:.1}h10m-5 0V{:.1}m-5 0h10",
            left + width / 2.0 - 5.0,
            y(score - error),
            y(score + error)
        );
    }
    html! {
        @if let Some(score) = side.level() { path.score d=(format!("M{left:.0} {:.1}h{width:.0}", y(score))) {} }
        @if !dots.is_empty() { path.dots d=(dots) {} }
        path.means d=(means) {}
    }
}
