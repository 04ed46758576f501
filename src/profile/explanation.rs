//! Why a row regressed, as far as the profiles of its two sides tell.

use super::{Difference, Shift};
use crate::model::SCORE;
use crate::pairing::Cell;

#[derive(Debug, Default)]
pub(crate) struct Explanation {
    /// The few methods that account for the regression, the largest first.
    pub causes: Vec<Shift>,
}

impl Explanation {
    /// Explains the change in `metric`. It is empty unless both sides were profiled.
    pub fn between(base: &Cell<'_>, candidate: &Cell<'_>, metric: &str) -> Self {
        let difference = (metric == SCORE).then(|| Difference::between(base, candidate)).flatten();
        Self { causes: difference.map_or_else(Vec::new, Difference::causes) }
    }
}
