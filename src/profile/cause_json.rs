//! A cause as JSON, which is the same in every command that names one.
//!
//! Fields may be added here, together with their description in `docs/report.schema.json`, and never
//! removed.

use super::Shift;
use crate::model::Unit;
use serde::{Serialize, Serializer};

#[derive(Serialize)]
struct Cause<'a> {
    symbol: &'a str,
    source: &'a str,
    unit: &'a Unit,
    base: Option<f64>,
    candidate: Option<f64>,
    growth: f64,
    at_least: bool,
    error: Option<f64>,
    calls: Option<&'a str>,
    changed_file: Option<&'a str>,
}

impl Serialize for Shift {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let cause = Cause {
            symbol: &self.symbol,
            source: &self.source,
            unit: &self.unit,
            base: self.base,
            candidate: self.candidate,
            growth: self.growth,
            at_least: self.at_least,
            error: self.error,
            calls: self.calls.as_deref(),
            changed_file: self.changed_file.as_deref(),
        };
        cause.serialize(out)
    }
}
