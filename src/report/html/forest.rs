//! The forest plot: each row's overhead and interval against its limit.

use super::tone;
use crate::compare::{Comparison, Verdict};
use crate::report::figures;
use crate::report::sheet::{self, Sheet};
use maud::{Markup, html};

const WIDTH: f64 = 1100.0;
const ROW: f64 = 22.0;
const TOP: f64 = 26.0;
/// Where the names end, and the plot begins and ends.
const NAMES: f64 = 350.0;
const LEFT: f64 = 370.0;
const RIGHT: f64 = 820.0;
/// How many characters of a name fit.
const NAME_LENGTH: usize = 50;

/// Round overheads, from the most wanted as a tick to the least.
const TICKS: [f64; 19] = [
    0.0, 1.0, -0.5, 9.0, -0.9, 99.0, 999.0, 0.5, 4.0, 2.0, -0.75, -0.25, 0.25, 0.1, -0.1, 0.05, -0.05, 0.02,
    -0.02,
];

/// The range of the axis, in log ratios.
struct Axis(f64, f64);

impl Axis {
    /// Wide enough for every estimate and limit. An interval may stretch it only so far.
    fn of(rows: &[&Comparison]) -> Self {
        let span = |values: &mut dyn Iterator<Item = f64>| {
            values
                .map(|overhead| overhead.ln_1p().clamp(-20.0, 20.0))
                .fold((-0.02_f64, 0.02_f64), |(low, high), x| (low.min(x), high.max(x)))
        };
        let intervals = || rows.iter().filter_map(|row| row.overhead);
        let (low, high) =
            span(&mut intervals().map(|own| own.estimate).chain(rows.iter().map(|row| row.limit.fraction)));
        let (lowest, highest) = span(&mut intervals().flat_map(|own| own.low.into_iter().chain(own.high)));
        let reach = 0.4 + (high - low) / 2.0;
        let (low, high) = (lowest.clamp(low - reach, low), highest.clamp(high, high + reach));
        Self(low - (high - low) / 40.0, high + (high - low) / 40.0)
    }

    fn x(&self, overhead: f64) -> f64 {
        (LEFT + (RIGHT - LEFT) * ((overhead.ln_1p() - self.0) / (self.1 - self.0)).clamp(0.0, 1.0)).round()
    }

    fn ticks(&self) -> Vec<f64> {
        let mut ticks: Vec<f64> = Vec::new();
        for tick in TICKS.into_iter().filter(|tick| (self.0..self.1).contains(&tick.ln_1p())) {
            if ticks.iter().all(|&other| (self.x(other) - self.x(tick)).abs() > 42.0) {
                ticks.push(tick);
            }
        }
        ticks
    }
}

/// A shape for each kind of verdict, so that colour is not needed.
fn marker(verdict: Verdict, x: f64, y: f64) -> String {
    let shape = match verdict {
        Verdict::Regressed => "m-6 0l6-6 6 6-6 6z",
        Verdict::Suspect => "m-5 4l5-9 5 9z",
        Verdict::Improved => "m-4-4h8v8h-8z",
        _ => "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    };
    format!("M{x} {y}{shape}")
}

/// Keeps the end of a long name, which is what tells it from its neighbours.
fn shortened(name: &str) -> String {
    name.char_indices()
        .nth_back(NAME_LENGTH)
        .map_or_else(|| name.to_owned(), |(at, _)| format!("…{}", &name[at..]))
}

pub(super) fn plot(sheet: &Sheet<'_>, rows: &[&Comparison]) -> Markup {
    let (axis, bottom) = (Axis::of(rows), TOP + ROW * rows.len() as f64);
    html! {
        div.scroll {
            svg.forest viewBox={ "0 0 " (WIDTH) " " (bottom + 4.0) } role="img" aria-label="Overheads with their intervals; the table below has the same figures" {
                @for tick in axis.ticks() {
                    path.(if tick == 0.0 { "zero" } else { "grid" }) d={ "M" (axis.x(tick)) " " (TOP - 4.0) "V" (bottom) } {}
                    text.muted.middle x=(axis.x(tick)) y=(TOP - 10.0) { (figures::percent(tick).replace(".0", "").replace("+0%", "0")) }
                }
                @for (index, own) in rows.iter().enumerate() { (row(sheet, own, &axis, TOP + ROW * index as f64)) }
            }
        }
    }
}

fn row(sheet: &Sheet<'_>, row: &Comparison, axis: &Axis, top: f64) -> Markup {
    let (name, y, [estimate, bounds]) = (sheet.name(row), top + ROW / 2.0, sheet::estimate(row));
    html! {
        g.(tone(row.verdict, row.fails)) {
            title { (name) ": " (sheet.sentence(row)) }
            rect.band y=(top) width=(WIDTH) height=(ROW) {}
            text.end.plain x=(NAMES) y=(y + 4.0) { (shortened(&name)) }
            path.limit d={ "M" (axis.x(row.limit.fraction)) " " (top) "v" (ROW) } {}
            @if let Some(overhead) = row.overhead {
                @if let Some((low, high)) = overhead.low.zip(overhead.high).map(|(low, high)| (axis.x(low), axis.x(high))) {
                    // An arrowhead shows an interval that runs off the scale.
                    path.bar d={
                        "M" (low) " " (y) "H" (high)
                        @if high == RIGHT { "m-5-4l5 4-5 4" }
                        @if low == LEFT { "M" (low + 5.0) " " (y - 4.0) "l-5 4 5 4" }
                    } {}
                }
                path.marker.hollow[matches!(row.verdict, Verdict::Inconclusive | Verdict::Untested)] d=(marker(row.verdict, axis.x(overhead.estimate), y)) {}
            }
            text.end.plain x=(RIGHT + 75.0) y=(y + 4.0) { (estimate) }
            text.muted x=(RIGHT + 84.0) y=(y + 4.0) { (bounds) }
            text x=(RIGHT + 185.0) y=(y + 4.0) { (sheet::verdict(row.verdict, row.fails)) }
        }
    }
}
