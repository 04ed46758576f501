//! Decides whether a request goes on with the run that a folder already holds.
//!
//! Forks may only be added to forks that have the same fingerprint. The one thing that may change is the
//! limit on forks, and only upwards.

use super::request::Request;
use crate::error::{Error, Result};
use crate::folder::{Manifest, Omission, RunFolder};

/// The manifest with which `stored` goes on. `fresh` is the one that the request would start a new run with.
pub(super) fn continued(stored: &RunFolder, fresh: &Manifest, request: &Request) -> Result<Manifest> {
    let mut manifest = Manifest { finished: false, ..stored.manifest.clone() };
    for case in &mut manifest.cases {
        case.not_measured.take_if(|omission| *omission == Omission::NotReached);
    }
    if !stored.has_forks() {
        // Nothing is lost by starting anew, but for what the probes have shown.
        let is_same = (manifest.version, &manifest.fingerprint) == (fresh.version, &fresh.fingerprint);
        return Ok(Manifest {
            cases: if is_same { manifest.cases } else { fresh.cases.clone() },
            ..fresh.clone()
        });
    } else if let Some(what) = difference(&manifest, fresh, request) {
        let path = stored.path.display();
        return Err(Error::usage(format!(
            "holds a run with {what}, which is left as it is; choose another folder with --out, or remove this one. \
             To judge its forks by other options, use `jmhstat gate {path}`"
        ))
        .in_file(path));
    }
    let rule = &mut manifest.stopping;
    if let Some(higher) = request.max_forks.filter(|&limit| limit > rule.max_forks) {
        rule.earlier_limits.push(std::mem::replace(&mut rule.max_forks, higher));
    }
    Ok(manifest)
}

/// What keeps the forks that `request` would measure from joining the `stored` ones, if anything does.
fn difference(stored: &Manifest, fresh: &Manifest, request: &Request) -> Option<&'static str> {
    if stored.version != fresh.version {
        Some("the format of an earlier jmhstat")
    } else if request.turn.is_some_and(|turn| turn != stored.turn) {
        Some("another --turn")
    } else if request.max_forks.is_some_and(|limit| limit < stored.stopping.max_forks) {
        Some("a higher --max-forks")
    } else {
        stored.fingerprint.difference(&fresh.fingerprint)
    }
}
