//! A differential flame graph, drawn with plain boxes so that the browser shortens the names.
//!
//! Callers stand above their callees. Colour is never the only sign of a change: a box that grew or
//! shrank also says by how much.

use crate::model::Quantity;
use crate::profile::{Explanation, Flame, FlameGraph};
use crate::report::figures;
use crate::report::grid::printable;
use maud::{Markup, html};

/// The rules that the page must include once if it has a flame graph.
pub(super) const STYLE: &str = include_str!("flame.css");

/// The tint, in percent, of the smallest visible change and of the largest.
const FAINTEST: f64 = 18.0;
const STRONGEST: f64 = 55.0;

/// The graph with its caption. It is empty where the row's two sides were not both profiled.
pub(super) fn graph(explanation: &Explanation) -> Markup {
    let Some(graph) = &explanation.flame_graph else { return html! {} };
    let levels = graph.flames.iter().map(|flame| flame.depth + 1).max().unwrap_or(0);
    html! {
        div.flame-graph {
            p.muted { (caption(graph)) }
            div.flames style={ "--levels:" (levels) } {
                @for flame in &graph.flames {
                    div.grew[flame.change > 0.0].shrank[flame.change < 0.0]
                        style=(placement(flame)) title=(tooltip(flame, graph)) { (label(flame)) }
                }
            }
        }
    }
}

fn caption(graph: &FlameGraph) -> String {
    let noun = if graph.quantity == Quantity::Allocation { "allocation" } else { "time" };
    let samples = graph.samples.map_or_else(String::new, |[base, candidate]| {
        format!(" The base has {base} samples and the candidate {candidate}.")
    });
    format!(
        "Each box is a method, under its caller, and is as wide as its {noun} in the candidate. Red boxes grew and \
         blue boxes shrank, by the figure in {} that they show. Point at a box for its full name.{samples}",
        graph.unit
    )
}

fn placement(flame: &Flame) -> String {
    let mut style =
        format!("left:{:.2}%;width:{:.2}%;--depth:{}", 100.0 * flame.start, 100.0 * flame.width, flame.depth);
    if flame.change != 0.0 {
        style += &format!(";--tint:{:.0}%", FAINTEST + (STRONGEST - FAINTEST) * flame.change.abs());
    }
    style
}

fn label(flame: &Flame) -> String {
    let name = printable(without_package(&flame.name));
    if flame.change == 0.0 {
        name.into_owned()
    } else {
        format!("{name} {}", figures::signed(flame.candidate - flame.base))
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

fn tooltip(flame: &Flame, graph: &FlameGraph) -> String {
    let [base, candidate] =
        [flame.base, flame.candidate].map(|cost| figures::signed(cost).replacen('+', "", 1));
    format!("{}: from {base} to {candidate} {}", printable(&flame.name), graph.unit)
}
