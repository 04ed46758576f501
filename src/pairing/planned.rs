//! Chooses the base among variants that are yet to be measured, by the rules that hold for results.

use super::{baseline, check_same_variants, items_of, variants};
use crate::error::{Error, Result};
use crate::model::{Nmt, Results};
use crate::policy::{By, Options};

/// The index of the base among the variants of a run, which `by` tells apart. Every option that names a
/// variant is checked too, so that a mistake costs no measuring. `earlier` are the inputs of `--against`.
pub(crate) fn base_of_planned(
    labels: &[String],
    by: &By,
    earlier: &[Results],
    options: &Options,
) -> Result<usize> {
    let inputs: Vec<Results> = labels.iter().map(|label| Results::default().labelled(label)).collect();
    let find = |name: &str, option: &str| baseline::find(by, &inputs, labels, name, option);
    let base = match &options.baseline {
        Some(name) => find(name, "--baseline")?,
        None if *by == By::Nmt => {
            let mut cheapest_first = Nmt::ALL.into_iter();
            cheapest_first.find_map(|mode| labels.iter().position(|label| label == mode.name())).unwrap_or(0)
        }
        None => baseline::check_order(&inputs, labels).map(|()| 0)?,
    };
    for name in options.budgets.iter().filter_map(|(name, _)| name.as_ref()) {
        if find(name, "--budget")? == base {
            return Err(Error::usage(format!("--budget {name:?} names the baseline, which has no overhead")));
        }
    }
    if !earlier.is_empty() {
        let split = variants::split(by, earlier, items_of(earlier, true, options), options)
            .map_err(|error| Error::usage(format!("--against: {error}")))?;
        check_same_variants(labels, &split.variants, base)?;
    }
    Ok(base)
}
