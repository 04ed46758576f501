//! Compares two class paths class by class and method by method, and says what to watch for on each.

use super::library::{Library, file_of};
use super::watch::Watch;
use crate::jmh::catalogue::LIST;
use crate::jvm::class_file::{Method, Outline};
use crate::jvm::{MANIFEST, VERSIONS};
use crate::model::words::listed;
use std::collections::{BTreeMap, BTreeSet};

/// How many changed resources a reason names.
const MOST_NAMED: usize = 3;

/// JMH's two lists repeat the annotations of classes, and the others describe a jar to tools.
const METADATA: [&str; 4] = [LIST, "META-INF/CompilerHints", MANIFEST, "META-INF/INDEX.LIST"];

/// The endings of the files that only compilers and debuggers read.
const FOR_COMPILERS: [&str; 3] = ["module-info.class", ".kotlin_module", ".tasty"];

/// What the names of a jar's signatures and legal texts have in them.
const SIGNATURES: [&str; 4] = [".SF", ".RSA", ".DSA", ".EC"];
const LEGAL_TEXTS: [&str; 3] = ["LICENSE", "NOTICE", "DEPENDENCIES"];

/// What to watch for on the base, and on the candidate. `edited` has, for each source file that differs, the
/// classes that it may hold. An error is the reason why every case may be affected, as a clause after "because".
pub(super) fn watches(
    libraries: &mut [Library<'_>; 2],
    edited: &[Vec<String>],
) -> Result<[Watch; 2], String> {
    let differing = libraries[0].class_path.differences(libraries[1].class_path);
    let files = differing.into_iter().filter(|file| !is_metadata(file));
    let (class_files, resources): (Vec<&str>, Vec<&str>) = files.partition(|file| file.ends_with(".class"));
    if !resources.is_empty() {
        return Err(format!("the sides' class paths differ in {}", listed(resources, MOST_NAMED)));
    }
    let mut watches: [Watch; 2] = Default::default();
    for class in class_files.into_iter().map(class_in).collect::<BTreeSet<&str>>() {
        compare_class(class, libraries, &mut watches)?;
    }
    // Such a class may still be loaded, as a script or an agent is.
    let is_known = |class: &String| libraries.iter().any(|library| !library.files_of(class).is_empty());
    for classes in edited.iter().filter(|classes| !classes.iter().any(is_known)) {
        watches[1].whole_classes.extend(classes.first().cloned());
    }
    // What the JVM prints of any other name depends on its version and its locale.
    let is_plain = |class: &str| class.bytes().all(|byte| byte.is_ascii_graphic());
    if let Some(class) = watches.iter().flat_map(Watch::classes).find(|class| !is_plain(class)) {
        return Err(format!("the changed class {class} cannot be watched for by its name"));
    }
    Ok(watches)
}

fn is_metadata(file: &str) -> bool {
    let is_about_the_jar = file.strip_prefix("META-INF/").is_some_and(|name| {
        SIGNATURES.iter().any(|ending| name.ends_with(ending))
            || LEGAL_TEXTS
                .iter()
                .any(|word| name.to_uppercase().contains(word) && !name.starts_with("services/"))
    });
    is_about_the_jar || METADATA.contains(&file) || FOR_COMPILERS.iter().any(|ending| file.ends_with(ending))
}

/// `shop/Ledger`, for that class's file or for a version of it.
fn class_in(file: &str) -> &str {
    let unversioned = file.strip_prefix(VERSIONS).and_then(|rest| Some(rest.split_once('/')?.1));
    unversioned.unwrap_or(file).strip_suffix(".class").unwrap_or(file)
}

fn compare_class(
    class: &str,
    libraries: &mut [Library<'_>; 2],
    watches: &mut [Watch; 2],
) -> Result<(), String> {
    let files = libraries.each_ref().map(|library| library.files_of(class));
    let file = file_of(class);
    let [before, after] = libraries.each_mut().map(|library| {
        let bytes = library.reader.read(&file)?;
        Some((Outline::of(&bytes)?, bytes))
    });
    // No class loader looks for it there, so whatever uses it reads it as data.
    if before.iter().chain(&after).any(|(outline, _)| outline.name != class) {
        return Err(format!("the sides' class paths differ in {file}"));
    }
    let is_plain = files.iter().all(|files| *files == [file.as_str()])
        && libraries.iter().all(|library| library.class_path.can_be_replaced(&file));
    let versions = before.zip(after).filter(|_| is_plain);
    let wired = versions.and_then(|((before, old_bytes), (after, new_bytes))| {
        let [removed, changed] = changed_methods([&before, &after], libraries)?;
        watches[0].add_tripwires(&before, &old_bytes, &removed)?;
        watches[1].add_tripwires(&after, &new_bytes, &changed)
    });
    if wired.is_none() {
        watches[usize::from(!files[1].is_empty())].whole_classes.insert(class.to_owned());
    }
    Ok(())
}

/// The indices of the methods that only the earlier version has, and of those that are new or changed in the later
/// one. `None` where the change can slow down code that calls none of them.
fn changed_methods(versions: [&Outline; 2], libraries: &mut [Library<'_>; 2]) -> Option<[Vec<usize>; 2]> {
    let [before, after] = versions;
    let mut fields = before.private_static_fields.iter();
    let has_changed_field =
        fields.any(|(name, old)| after.private_static_fields.get(name).is_some_and(|new| new != old));
    if before.shape != after.shape || before.supertypes != after.supertypes || has_changed_field {
        return None;
    }
    fn key(method: &Method) -> (&str, bool) {
        (&method.lasting_signature, method.is_inherited)
    }
    let by_key = versions
        .map(|version| BTreeMap::from_iter(version.methods.iter().map(|method| (key(method), method))));
    let mut changed = [Vec::new(), Vec::new()];
    for (side, version) in versions.into_iter().enumerate() {
        for (index, method) in version.methods.iter().enumerate() {
            match by_key[1 - side].get(&key(method)) {
                Some(other) if other.annotations != method.annotations => return None,
                Some(other) => {
                    changed[side].extend((side == 1 && other.body != method.body).then_some(index))
                }
                // Frameworks look for annotations, and the compiler inlines a method that nothing overrides.
                None if method.annotations.is_some() => return None,
                None if libraries[side].lineage(&version.name).may_override(method) => return None,
                None => changed[side].push(index),
            }
        }
    }
    Some(changed)
}
