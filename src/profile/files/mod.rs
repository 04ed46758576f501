//! Profiles that lie in files of their own: flight recordings and collapsed stacks.
//!
//! Such a file is either named in a log, or given on the command line as an input of its own.
//! Only the command does either, since the library should
//! neither open files that it was not given nor start the JDK's `jfr`.

mod collapsed;
pub(crate) mod jfr;
mod named;

pub(crate) use named::follow;

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entry, Identity, Mode, Origin, Params, Profile, Results, Section};
use std::path::Path;
use std::sync::Arc;

/// The name of a benchmark that no frame of its profile tells.
const UNNAMED: &str = "(unnamed)";

/// What a file holds.
pub(crate) struct Sampled {
    pub profiles: Vec<Profile>,
    /// The frame of JMH's timed loop, whose name tells the benchmark and the mode.
    timed_loop: Option<Arc<str>>,
}

/// Takes what the reader of JMH's formats made of `path`. If that is results, the files that they name
/// are found. If it is not JMH's output at all, it is tried as a profile.
pub(crate) fn complete(read: Result<Results>, path: &Path) -> Result<Results> {
    match read {
        Ok(mut results) => {
            follow(&mut results, path);
            Ok(results)
        }
        Err(error) if error.kind() == ErrorKind::NotJmh => open(path).unwrap_or(Err(error)),
        Err(error) => Err(error),
    }
}

/// Settles which result each file belongs to, once all the inputs have been read and merged.
pub(crate) fn assign(inputs: &mut [Results]) -> Result<()> {
    named::disown_shared(inputs);
    inputs.iter_mut().try_for_each(join_with_scores)
}

/// Reads a profile as an input with one benchmark and no score. `None` where the file is no profile.
fn open(path: &Path) -> Option<Result<Results>> {
    let sampled = if jfr::is_recording(path) {
        jfr::read(path, None, jfr::Window::Whole)
    } else {
        match collapsed::read(path) {
            Ok(sampled) if !sampled.profiles[0].stacks.is_empty() => Ok(sampled),
            Err(why) if collapsed::starts_with_stack(path) => Err(why),
            _ => return None,
        }
    };
    let sampled = sampled.map_err(|why| Error::new(ErrorKind::Malformed, why).in_file(path.display()));
    Some(sampled.map(|Sampled { profiles, timed_loop }| {
        let (benchmark, mode) =
            timed_loop.and_then(|name| benchmark_of(&name)).unwrap_or((UNNAMED.into(), Mode::Avgt));
        let id = Identity { benchmark, params: Params::default(), mode, threads: None };
        Results {
            name: path.display().to_string(),
            entries: vec![Entry { profiles, ..Entry::new(id, Origin::Table, 0) }],
            sections: vec![Section::default()],
            ..Results::default()
        }
    }))
}

/// `a.B.c` and its mode, from `a.jmh_generated.B_c_jmhTest.c_avgt_jmhStub`.
fn benchmark_of(timed_loop: &str) -> Option<(String, Mode)> {
    let (class, method) = timed_loop.strip_suffix("_jmhStub")?.rsplit_once("_jmhTest.")?;
    let (method, mode) = method.rsplit_once('_')?;
    let (package, class) = class.rsplit_once('.')?;
    let package = package.strip_suffix("jmh_generated").or_else(|| package.strip_suffix("generated"))?;
    // In a group, the class is named after the group and the loop after one of its members.
    let (class, name) = match class.strip_suffix(method).and_then(|class| class.strip_suffix('_')) {
        Some(class) => (class, method),
        None => class.rsplit_once('_')?,
    };
    Some((format!("{package}{class}.{name}"), Mode::parse(mode)?))
}

/// Where one label was given to both results and a profile, hands the profile to its benchmark.
fn join_with_scores(results: &mut Results) -> Result<()> {
    if results.entries.iter().all(is_bare_profile) {
        return Ok(());
    }
    let bare: Vec<Entry> = results.entries.extract_if(.., |entry| is_bare_profile(entry)).collect();
    for Entry { id, profiles, .. } in bare {
        let mut fitting = (results.entries.iter_mut()).filter(|entry| {
            id.benchmark == UNNAMED || (entry.id.mode == id.mode && is_same_name(&entry.id, &id))
        });
        match fitting.next() {
            Some(first) if fitting.all(|other| other.id == first.id) => first.profiles.extend(profiles),
            _ => {
                let message = format!(
                    "a profile of {id} does not fit exactly one of these results; give JMH's console log, which \
                     says whose each profile is"
                );
                return Err(Error::usage(message).in_file(&results.name));
            }
        }
    }
    Ok(())
}

/// Whether [`open`] made this entry. A real table has neither profiles nor rows without a score.
fn is_bare_profile(entry: &Entry) -> bool {
    entry.origin == Origin::Table && entry.primary.is_none() && !entry.profiles.is_empty()
}

/// A table shortens a name, and the name of JMH's loop has `_` for the dot before a nested class.
fn is_same_name(result: &Identity, profile: &Identity) -> bool {
    let [result, profile] = [result, profile].map(|id| format!(".{}", id.benchmark.replace('_', ".")));
    profile.ends_with(&result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timed_loop_tells_the_benchmark_and_its_mode() {
        let named = |name: &str, mode| Some((name.to_owned(), mode));
        assert_eq!(
            benchmark_of("a.jmh_generated.B_to_hex_jmhTest.to_hex_ss_jmhStub"),
            named("a.B.to_hex", Mode::Ss)
        );
        assert_eq!(
            benchmark_of("a.generated.B_team_jmhTest.put_thrpt_jmhStub"),
            named("a.B.team", Mode::Thrpt)
        );
        assert_eq!(benchmark_of("a.B.c"), None);
    }
}
