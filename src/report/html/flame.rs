//! Differential flame graphs, drawn as nested lists so that the browser shortens the names.
//!
//! Colour is never the only sign of a change: a box that grew or shrank also says by how much. Where the
//! style sheet is blocked, the lists still read as a tree of calls.

use crate::compare::Comparison;
use crate::model::Quantity;
use crate::profile::{Flame, FlameGraph, FlameKind};
use crate::report::figures;
use crate::report::grid::printable;
use crate::report::scale::Scale;
use crate::report::table::ComparisonTable;
use maud::{Markup, html};

/// The tint, in percent, of the smallest visible change and of the largest.
const FAINTEST: f64 = 18.0;
const STRONGEST: f64 = 50.0;

/// The graphs of those rows whose two sides were both profiled.
pub(super) fn section(table: &ComparisonTable<'_>, rows: &[&Comparison]) -> Markup {
    html! {
        @if !rows.is_empty() {
            section #flames {
                h2 { "Which methods changed" }
                p.muted {
                    "Each box is a method, and is as wide as its cost in the candidate. Red boxes grew and blue boxes "
                    "shrank, by the figure that they show. A method that the report blames has a frame. Click or tap a box "
                    "to read it and zoom in, and the top box to zoom out. The arrow keys, Enter and Esc do the same."
                }
                p.muted {
                    "Calls that are too narrow or too deep to draw are summed in a box in italics. A stack that the "
                    "profiler cut off has lost its outer callers, so it starts directly under “all”."
                }
                @for row in rows {
                    h3 { (table.name(row)) }
                    @if let Some(graph) = &row.explanation.flame_graph { (graphs(graph)) }
                }
            }
        }
    }
}

/// The callers of the blamed methods come first, since the whole tree can be several screens high.
fn graphs(graph: &FlameGraph) -> Markup {
    let noun = if graph.quantity == Quantity::Allocation { "allocation" } else { "time" };
    let scale = Scale::fitting(Some(&graph.unit), [graph.calls.base, graph.calls.candidate]);
    html! {
        p.muted {
            "The figures are " (noun) ", in " (scale.unit()) "."
            @if let Some([base, candidate]) = graph.samples {
                " The base has " (base) " samples and the candidate " (candidate) "."
            }
        }
        @for (index, method) in graph.callers.iter().enumerate() {
            details.callers open[index == 0] {
                summary { "Who calls " (printable(&method.name)) }
                p.muted { "Each box stands under the method that it calls. Blank space is where a stack begins." }
                div.flames { ul { (item(method, method, scale)) } }
            }
        }
        details.calls open {
            summary { "All calls" }
            p.muted {
                "Each box stands under its caller. Blank space under a box is the " (noun) " of that method itself, "
                "and under “all” it is what the profiler did not list."
            }
            div.flames { ul { (item(&graph.calls, &graph.calls, scale)) } }
        }
    }
}

/// A box, and all those under it.
fn item(flame: &Flame, above: &Flame, scale: Scale<'_>) -> Markup {
    let tint = FAINTEST + (STRONGEST - FAINTEST) * flame.change.abs();
    html! {
        li style=(format!("--width:{:.2}%", 100.0 * flame.share / above.share)) {
            span.grew[flame.change > 0.0].shrank[flame.change < 0.0]
                .blamed[flame.kind == FlameKind::Blamed].summed[flame.kind == FlameKind::Summed]
                style=[(flame.change != 0.0).then(|| format!("--tint:{tint:.0}%"))]
                title=(tooltip(flame, scale)) { (label(flame, scale)) }
            @if !flame.under.is_empty() { ul { @for next in &flame.under { (item(next, flame, scale)) } } }
        }
    }
}

fn label(flame: &Flame, scale: Scale<'_>) -> String {
    let name = printable(without_package(&flame.name));
    if flame.change == 0.0 {
        name.into_owned()
    } else {
        format!("{name} {}", figures::signed(scale.apply(flame.candidate - flame.base)))
    }
}

/// `String.replace` of `java.lang.String.replace`. Any other kind of name is left whole.
fn without_package(name: &str) -> &str {
    let mut rest = name;
    while let Some((package, after)) = rest.split_once('.') {
        let is_package = package.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        if !is_package || !after.contains(char::is_uppercase) {
            break;
        }
        rest = after;
    }
    rest
}

fn tooltip(flame: &Flame, scale: Scale<'_>) -> String {
    let [base, candidate] =
        [flame.base, flame.candidate].map(|cost| figures::signed(scale.apply(cost)).replacen('+', "", 1));
    format!("{}: from {base} to {candidate} {}", printable(&flame.name), scale.unit())
}
