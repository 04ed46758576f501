//! The forest plot: each row's overhead and interval against its limit.
//!
//! Every row has a small drawing of its own inside the table, and all share one [`Axis`]. Positions are
//! percentages of the width, so the plot fits whatever room the table leaves it.

use crate::compare::{Comparison, Interval, Verdict};
use crate::report::figures;
use maud::{Markup, html};

/// Round overheads, from the most wanted as a tick to the least.
const TICKS: [f64; 19] = [
    0.0, 1.0, -0.5, 9.0, -0.9, 99.0, 999.0, 0.5, 4.0, 2.0, -0.75, -0.25, 0.25, 0.1, -0.1, 0.05, -0.05, 0.02,
    -0.02,
];

/// The least distance between two ticks, in percent of the axis.
const TICK_SPACING: f64 = 25.0;

/// The axis reaches at least this far to each side of zero, and at most that far, in log ratios.
const LEAST_REACH: f64 = 0.02;
const MOST_REACH: f64 = 20.0;

/// An interval may stretch the axis by half the span of the estimates, and this much more.
const STRETCH: f64 = 0.4;

/// The margin at each end, as a part of the span.
const MARGIN: f64 = 0.04;

/// A range of overheads, in log ratios.
pub(super) struct Axis {
    low: f64,
    high: f64,
}

/// The overhead to draw. A ratio between fractions of a byte would only exaggerate noise.
pub(super) fn plotted_overhead(row: &Comparison) -> Option<Interval> {
    row.overhead.filter(|_| !row.is_within_a_byte())
}

/// The lowest and highest log ratio of these overheads, with zero between them.
fn span(overheads: impl Iterator<Item = f64>) -> (f64, f64) {
    let ratios = overheads.map(|overhead| overhead.ln_1p().clamp(-MOST_REACH, MOST_REACH));
    ratios.fold((-LEAST_REACH, LEAST_REACH), |(low, high), ratio| (low.min(ratio), high.max(ratio)))
}

/// `+50%`, or `0`.
pub(super) fn tick_label(overhead: f64) -> String {
    if overhead == 0.0 { "0".to_owned() } else { figures::percent(overhead).replace(".0", "") }
}

impl Axis {
    /// Wide enough for every estimate and limit.
    pub fn of(rows: &[&Comparison]) -> Self {
        let intervals: Vec<Interval> = rows.iter().filter_map(|row| plotted_overhead(row)).collect();
        let limits = rows.iter().map(|row| row.limit.fraction);
        let (low, high) = span(intervals.iter().map(|interval| interval.estimate).chain(limits));
        let (lowest, highest) =
            span(intervals.iter().flat_map(|interval| interval.low.into_iter().chain(interval.high)));
        let reach = STRETCH + (high - low) / 2.0;
        let (low, high) = (lowest.clamp(low - reach, low), highest.clamp(high, high + reach));
        let margin = (high - low) * MARGIN;
        Self { low: low - margin, high: high + margin }
    }

    /// Where an overhead lies, from 0 to 100.
    pub fn position(&self, overhead: f64) -> f64 {
        (100.0 * (overhead.ln_1p() - self.low) / (self.high - self.low)).clamp(0.0, 100.0)
    }

    fn x(&self, overhead: f64) -> String {
        format!("{:.1}%", self.position(overhead))
    }

    pub fn ticks(&self) -> Vec<f64> {
        let mut ticks: Vec<f64> = Vec::new();
        for tick in TICKS.into_iter().filter(|tick| (self.low..self.high).contains(&tick.ln_1p())) {
            if ticks.iter().all(|&other| (self.position(other) - self.position(tick)).abs() > TICK_SPACING) {
                ticks.push(tick);
            }
        }
        ticks
    }

    /// The labels above the plots.
    pub fn scale(&self) -> Markup {
        html! {
            svg display="none" aria-hidden="true" {
                @for tick in self.ticks() { text.middle x=(self.x(tick)) y="75%" { (tick_label(tick)) } }
            }
        }
    }

    pub fn plot(&self, row: &Comparison) -> Markup {
        let unchanged = row.is_within_a_byte().then_some(Interval { estimate: 0.0, low: None, high: None });
        let Some(overhead) = unchanged.or(row.overhead) else { return html! {} };
        html! {
            svg display="none" aria-hidden="true" {
                @for (class, x) in [("zero", self.x(0.0)), ("limit", self.x(row.limit.fraction))] {
                    line class=(class) x1=(x) x2=(x) y2="100%" {}
                }
                @if let Some((low, high)) = overhead.low.zip(overhead.high) {
                    line.bar x1=(self.x(low)) x2=(self.x(high)) y1="50%" y2="50%" {}
                    // An arrowhead shows an interval that runs off the scale.
                    @if self.position(low) == 0.0 { svg y="50%" { path.bar d="M5-4L0 0l5 4" {} } }
                    @if self.position(high) == 100.0 { svg x="100%" y="50%" { path.bar d="M-5-4L0 0l-5 4" {} } }
                }
                svg x=(self.x(overhead.estimate)) y="50%" {
                    path.marker.hollow[matches!(row.verdict, Verdict::Inconclusive | Verdict::Untested)] d=(marker(row.verdict)) {}
                }
            }
        }
    }
}

/// A shape for each kind of verdict, so that colour is not needed.
fn marker(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Regressed => "M-6 0l6-6 6 6-6 6z",
        Verdict::Suspect => "M-5 4l5-9 5 9z",
        Verdict::Improved => "M-4-4h8v8h-8z",
        _ => "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    }
}
