//! The validated options, with every default filled in. This is what `compare` reads.

use super::{By, Config, Correction, FailOn, Level, Pattern, Rules, TestKind};
use crate::error::{Error, Result};
use crate::model::Note;

/// How to compare, and what fails the gate. The defaults are those of the command.
///
/// Ratios are fractions: `0.05` is 5%. The common options have methods, and
/// [`from_toml`](Self::from_toml) reaches all of them.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Options {
    pub(crate) by: Option<By>,
    pub(crate) baseline: Option<String>,
    pub(crate) alpha: f64,
    pub(crate) threshold: f64,
    /// Each for one variant or for all. Of several, the last and most specific holds.
    pub(crate) budgets: Vec<(Option<String>, f64)>,
    pub(crate) correction: Correction,
    pub(crate) test: TestKind,
    pub(crate) fork_noise: f64,
    pub(crate) forks: Option<u32>,
    pub(crate) count: Option<u64>,
    pub(crate) metrics: Vec<String>,
    pub(crate) include: Vec<Pattern>,
    pub(crate) exclude: Vec<Pattern>,
    pub(crate) fail_on: Vec<FailOn>,
    pub(crate) rules: Rules,
    /// Remarks on how the options were understood.
    pub(crate) notes: Vec<Note>,
}

/// A metric's name, without what a table puts before it.
pub(super) fn metric_name(name: &str) -> String {
    name.trim().trim_start_matches([':', '·']).to_owned()
}

impl Default for Options {
    fn default() -> Self {
        Self {
            by: None,
            baseline: None,
            alpha: 0.05,
            threshold: 0.05,
            budgets: Vec::new(),
            correction: Correction::Holm,
            test: TestKind::Welch,
            fork_noise: 0.06,
            forks: None,
            count: None,
            metrics: Vec::new(),
            include: Vec::new(),
            exclude: Vec::new(),
            fail_on: vec![FailOn::Missing, FailOn::Failed],
            rules: Rules::default(),
            notes: Vec::new(),
        }
    }
}

impl Options {
    /// Reads the text of a `jmhstat.toml`. The keys that name files or output (`against`,
    /// `report`, `format`) are for the command, and have no effect here.
    ///
    /// ```
    /// let options = jmhstat::Options::from_toml(r#"budget = { detail = "50%" }"#)?;
    /// assert_eq!(options, jmhstat::Options::default().budget("detail", 0.5));
    /// # Ok::<(), jmhstat::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self> {
        Ok(Config::parse(text).map_err(|error| error.in_file("jmhstat.toml"))?.options())
    }

    /// Names the variant that the others are compared with.
    pub fn baseline(self, variant: impl Into<String>) -> Self {
        Self { baseline: Some(variant.into()), ..self }
    }

    /// Sets the significance level.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets the overhead up to which even a significant change passes.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Accepts an overhead for one variant: it fails only where significantly above it.
    pub fn budget(mut self, variant: impl Into<String>, budget: f64) -> Self {
        self.budgets.push((Some(variant.into()), budget));
        self
    }

    /// Compares a secondary metric, such as `gc.alloc.rate.norm`, beside the score.
    pub fn metric(mut self, name: impl Into<String>) -> Self {
        self.metrics.push(metric_name(&name.into()));
        self
    }

    /// Checks what the methods above were given.
    pub(crate) fn check(&self) -> Result<()> {
        let mut limits = self.budgets.iter().map(|(_, budget)| *budget).chain([self.threshold]);
        if !Level::is_valid(self.alpha) {
            Err(Error::usage(format!("alpha must be above 0 and at most 0.5, not {}", self.alpha)))
        } else if let Some(limit) = limits.find(|limit| !(0.0..f64::INFINITY).contains(limit)) {
            Err(Error::usage(format!("a threshold or budget cannot be {limit}")))
        } else {
            Ok(())
        }
    }

    /// Whether `--include` and `--exclude` keep a benchmark that goes by any of `names`.
    pub(crate) fn selects(&self, names: &[&str]) -> bool {
        let matches = |pattern: &Pattern| names.iter().any(|name| pattern.0.is_match(name));
        (self.include.is_empty() || self.include.iter().any(matches)) && !self.exclude.iter().any(matches)
    }
}
