//! Numbers in JMH's JSON, which are not always JSON numbers.

use crate::model::Measurement;
use crate::read::number::Number;
use serde::Deserialize;
use serde::de::{self, Deserializer};

/// A number, which JMH writes as a string where it is `NaN` or infinite. Those become NaN.
#[derive(Clone, Copy)]
pub(super) struct Numeric(pub f64);

/// The number as a count, if it is there and not negative.
pub(super) fn whole(number: Option<Numeric>) -> Option<u32> {
    number.filter(|number| number.0 >= 0.0).map(|number| number.0 as u32)
}

impl<'de> Deserialize<'de> for Numeric {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Visitor).map(|value| Self(Measurement::usable(value).unwrap_or(f64::NAN)))
    }
}

struct Visitor;

impl de::Visitor<'_> for Visitor {
    type Value = f64;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let number = Number::parse(text.trim());
        number.map(|number| number.value).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
