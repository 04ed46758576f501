//! Where the numbers were measured.
//!
//! A difference in JDK or VM options can pass for a difference in the code. So the fields in which the
//! sides differ come first, with the very words that differ marked, and those they share are said once.

use crate::compare::Report;
use crate::group::{OrderedMap, OrderedSet};
use crate::model::Environment;
use crate::model::words::listed;
use foldhash::HashMap;
use maud::{Markup, html};

/// How many different values of a field are shown, and how many of the sides that have each.
const MOST_VALUES: usize = 12;
const MOST_SIDES: usize = 6;

/// A variant, and the condition that it was measured under.
type VariantAndCondition<'r> = (&'r str, Option<&'r str>);

/// One field of the environment, with the sides that have each of its values.
struct Field<'r> {
    name: &'static str,
    values: OrderedMap<&'r str, OrderedSet<VariantAndCondition<'r>>>,
}

pub(super) fn section(report: &Report) -> Markup {
    let (differing, shared): (Vec<_>, Vec<_>) =
        fields(report).into_iter().partition(|field| field.values.len() > 1);
    html! {
        section #environment {
            h2 { "Environment" }
            @if differing.is_empty() && shared.is_empty() {
                p.muted { "The input does not record it: JMH's tables and CSV leave it out." }
            }
            @if !differing.is_empty() {
                h3 { "What differs" }
                dl.differs { @for field in &differing { (differences(field)) } }
            }
            @if !shared.is_empty() {
                h3 { "The same wherever it is recorded" }
                dl { @for field in &shared { dt { (field.name) } @for value in field.values.keys() { dd { (or_none(value)) } } } }
            }
        }
    }
}

/// The fields that any side records.
fn fields(report: &Report) -> Vec<Field<'_>> {
    let mut used: OrderedSet<(VariantAndCondition<'_>, usize)> = OrderedSet::default();
    for row in &report.comparisons {
        for (variant, sample) in [(&report.baseline, &row.base), (&row.variant, &row.candidate)] {
            let environment = sample.as_ref().and_then(|sample| sample.environment);
            used.extend(environment.map(|index| ((&**variant, row.condition()), index)));
        }
    }
    let mut fields =
        Environment::default().fields().map(|(name, _)| Field { name, values: OrderedMap::default() });
    for (side, index) in used {
        for (field, (_, value)) in fields.iter_mut().zip(report.environments[index].fields()) {
            if let Some(value) = value {
                field.values.entry(value).or_default().insert(side);
            }
        }
    }
    fields.into_iter().filter(|field| !field.values.is_empty()).collect()
}

fn differences(field: &Field<'_>) -> Markup {
    // In how many of the values each word occurs.
    let mut occurrences: HashMap<&str, usize> = HashMap::default();
    for value in field.values.keys() {
        for word in or_none(value).split_whitespace().collect::<OrderedSet<_>>() {
            *occurrences.entry(word).or_default() += 1;
        }
    }
    html! {
        dt { (field.name) }
        dd {
            @for (value, sides) in field.values.iter().take(MOST_VALUES) {
                div {
                    b { (listed(sides.iter().map(name_of_side), MOST_SIDES)) ":" }
                    @for word in or_none(value).split_whitespace() {
                        " " @if occurrences[word] < field.values.len() { mark { (word) } } @else { (word) }
                    }
                }
            }
            @if field.values.len() > MOST_VALUES { div.muted { "and " (field.values.len() - MOST_VALUES) " more" } }
        }
    }
}

fn name_of_side((variant, condition): &VariantAndCondition<'_>) -> String {
    condition.map_or_else(|| (*variant).to_owned(), |condition| format!("{variant} ({condition})"))
}

fn or_none(value: &str) -> &str {
    if value.is_empty() { "none" } else { value }
}
