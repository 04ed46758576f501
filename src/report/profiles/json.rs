//! The JSON of `profile`. Scripts rely on these fields, so they have types of their own.

use super::rounded;
use crate::compare::SCHEMA;
use crate::model::{Event, Identity, Note, Quantity, Unit};
use crate::profile::{Hot, Moved, Profiled, Shift, Survey};

use serde::{Serialize, Serializer};
use std::io::{self, Write};

#[derive(Serialize)]
struct Document<'s, 'a> {
    schema: u32,
    #[serde(serialize_with = "one_at_a_time")]
    profiles: &'s [Profiled<'a>],
    differences: Vec<Difference<'s>>,
    notes: &'s [Note],
}

#[derive(Serialize)]
struct Profile<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    condition: Option<&'a str>,
    input: &'a str,
    forks: usize,
    quantity: Quantity,
    events: &'a [Event],
    methods: Vec<Spot<'a>>,
    regions: Vec<Spot<'a>>,
    sources: Vec<Spot<'a>>,
    /// Each with the share of the library code that it calls.
    user_methods: Vec<UserMethod>,
}

/// A method, a region or a source.
#[derive(Serialize)]
struct Spot<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<&'a str>,
    source: &'a str,
    share: f32,
    /// One for each event.
    shares: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Vec<Instruction<'a>>>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    share: f32,
    text: &'a str,
}

#[derive(Serialize)]
struct UserMethod {
    symbol: String,
    share: f32,
}

#[derive(Serialize)]
struct Difference<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    condition: Option<&'a str>,
    baseline: &'a str,
    variant: &'a str,
    quantity: Quantity,
    unit: &'a Unit,
    base: f64,
    candidate: f64,
    scaled_candidate: f64,
    /// Whether `base` and `candidate` are geometric means of the forks, as in a run folder.
    geometric: bool,
    methods: Vec<Method<'a>>,
}

#[derive(Serialize)]
struct Method<'a> {
    #[serde(flatten)]
    shift: &'a Shift,
    significant: bool,
}

pub(crate) fn json(survey: &Survey<'_>, out: &mut impl Write) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA,
        profiles: &survey.profiles,
        differences: survey.differences.iter().map(Difference::of).collect(),
        notes: &survey.notes,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

/// Keeps the profiles of a large log from all being in memory at once.
fn one_at_a_time<S: Serializer>(profiles: &&[Profiled<'_>], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(profiles.iter().map(Profile::of))
}

impl<'a> Profile<'a> {
    fn of(Profiled { input, id, condition, summary }: &'a Profiled<'_>) -> Self {
        let events = summary.events.len();
        let user_methods = summary.user_methods(&id.benchmark).into_iter();
        Self {
            id,
            condition: *condition,
            input,
            forks: summary.forks.len(),
            quantity: summary.quantity(),
            events: &summary.events,
            methods: summary.methods().iter().map(|hot| Spot::method(hot, events)).collect(),
            regions: summary.regions().iter().map(|hot| Spot::region(hot, events)).collect(),
            sources: summary
                .sources()
                .iter()
                .map(|hot| Spot { symbol: None, ..Spot::method(hot, events) })
                .collect(),
            user_methods: user_methods
                .map(|(symbol, share)| UserMethod { symbol, share: rounded(share) })
                .collect(),
        }
    }
}

impl<'a> Spot<'a> {
    fn method(hot: &Hot<'a>, events: usize) -> Self {
        Self {
            symbol: Some(hot.symbol),
            source: hot.source,
            share: rounded(hot.shares.first()),
            shares: hot.shares.0.iter().take(events.max(1)).copied().map(rounded).collect(),
            instructions: None,
        }
    }

    fn region(hot: &Hot<'a>, events: usize) -> Self {
        let instructions =
            hot.instructions().map(|(share, text)| Instruction { share: rounded(share), text });
        Self { instructions: Some(instructions.collect()), ..Self::method(hot, events) }
    }
}

impl<'a> Difference<'a> {
    fn of(Moved { id, condition, baseline, variant, difference }: &'a Moved) -> Self {
        Self {
            id,
            condition: condition.as_deref(),
            baseline,
            variant,
            quantity: difference.quantity,
            unit: &difference.unit,
            base: difference.base,
            candidate: difference.candidate,
            scaled_candidate: difference.scaled_candidate,
            geometric: difference.is_geometric,
            methods: difference
                .methods
                .iter()
                .map(|shift| Method { shift, significant: shift.is_significant })
                .collect(),
        }
    }
}
