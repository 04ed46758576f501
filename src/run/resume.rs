//! Decides whether a request goes on with the run that a folder already holds.
//!
//! Forks may only be added to forks that were measured in the same way, and judged by the same options.
//! The one thing that may change is the limit on forks, and only upwards.

use super::request::Request;
use crate::error::{Error, Result};
use crate::folder::{Manifest, RunFolder, Variant};

/// The manifest with which `stored` goes on. `fresh` is the one that the request would start a new run with.
pub(super) fn continued(stored: &RunFolder, fresh: &Manifest, request: &Request) -> Result<Manifest> {
    if let Some(what) = difference(stored, fresh, request) {
        let path = stored.path.display();
        return Err(Error::usage(format!(
            "holds a run with {what}, which is left as it is; choose another folder with --out, or remove this one. \
             To judge its forks by other options, use `jmhstat gate {path}`"
        ))
        .in_file(path));
    }
    let mut manifest = Manifest { finished: false, ..stored.manifest.clone() };
    let rule = &mut manifest.stopping;
    if let Some(higher) = request.max_forks.filter(|&limit| limit > rule.max_forks) {
        rule.earlier_limits.push(std::mem::replace(&mut rule.max_forks, higher));
    }
    Ok(manifest)
}

/// What keeps the forks that `request` would measure from joining those in `folder`, if anything does.
fn difference(folder: &RunFolder, fresh: &Manifest, request: &Request) -> Option<&'static str> {
    let stored = &folder.manifest;
    let wanted_forks = request.max_forks.unwrap_or(stored.stopping.max_forks);
    let [stored_options, fresh_options] =
        [stored, fresh].map(|manifest| manifest.complete(manifest.options.options()));
    let differences = [
        ("the format of an earlier jmhstat", stored.version != fresh.version),
        ("other variants", differ(stored, fresh, |variant| (variant.file_stem(), variant.jvm_args.clone()))),
        ("another jar", differ(stored, fresh, |variant| variant.jar_sha256.clone())),
        (
            "other code on the jar's Class-Path",
            differ(stored, fresh, |variant| variant.class_path_sha256.clone()),
        ),
        (
            "another Java",
            differ(stored, fresh, |variant| (variant.java.clone(), variant.java_version.clone())),
        ),
        (
            "another value of JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS or _JAVA_OPTIONS",
            stored.java_options_sha256 != fresh.java_options_sha256,
        ),
        (
            "another build of the JDK or of an agent",
            differ(stored, fresh, |variant| variant.runtime_sha256.clone()),
        ),
        ("other JMH arguments", stored.jmh_args != fresh.jmh_args),
        ("another --turn", request.turn.is_some_and(|turn| turn != stored.turn)),
        ("a higher --max-forks", wanted_forks < stored.stopping.max_forks),
        ("other options or benchmarks", stored_options != fresh_options || stored.cases != fresh.cases),
    ];
    differences.into_iter().find(|(_, differs)| *differs).map(|(what, _)| what)
}

fn differ<T: PartialEq>(stored: &Manifest, fresh: &Manifest, aspect: impl Fn(&Variant) -> T) -> bool {
    !stored.variants.iter().map(&aspect).eq(fresh.variants.iter().map(&aspect))
}
