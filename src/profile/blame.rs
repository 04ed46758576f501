//! Finds the method in a stack that the user can act on.
//!
//! Time in `String.replace` is only a clue. The answer is the innermost caller that is the user's own
//! code. No profile says which code that is, so three kinds are taken to be:
//!
//! - code in the benchmark's own project, as far as the start of its package tells;
//! - code in any project that the benchmark's class already called directly on the base side, since
//!   benchmarks often lie in a package apart from the code that they measure;
//! - code in a file that changed, where git has said which did.
//!
//! A lambda counts as the method around it. JMH's own work, set-up outside the timed loop, and the JVM's compiler
//! and collector threads are left out.

use super::summary::Summary;
use crate::model::{Stack, frame};
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;
use std::sync::Arc;

/// Domains that start a package's name, besides those of countries.
const DOMAINS: [&str; 7] = ["com", "org", "net", "dev", "edu", "gov", "info"];

/// Organisations under whose name unrelated projects lie.
const HOSTS: [&str; 8] = ["apache", "eclipse", "github", "gitlab", "google", "jboss", "jetbrains", "openjdk"];

const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];

pub(super) struct UserCode<'a> {
    /// As [`project`] names them.
    projects: HashSet<&'a str>,
    /// The paths of the changed source files, by their names without the extension.
    changed_files: HashMap<&'a str, Vec<&'a str>>,
}

pub(super) struct Blamed<'a> {
    pub method: Cow<'a, str>,
    /// The library method that it was calling, or the object that it was allocating.
    pub callee: Option<&'a str>,
}

impl<'a> UserCode<'a> {
    pub fn new(benchmark: &'a str, base: &Summary<'a>, changed_files: Option<&'a Arc<[String]>>) -> Self {
        let mut projects = HashSet::from_iter([project(benchmark)]);
        let benchmark_class = outer_class(benchmark);
        for call in base.forks.iter().flat_map(|fork| &fork.stacks).flat_map(|stack| stack.frames.windows(2))
        {
            if outer_class(&call[0]) == benchmark_class && !frame::is_platform(&call[1]) {
                projects.insert(project(&call[1]));
            }
        }
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for path in changed_files.iter().flat_map(|paths| paths.iter()) {
            let parts = path.rsplit('/').next().and_then(|file| file.rsplit_once('.'));
            if let Some((name, _)) = parts.filter(|(_, extension)| SOURCE_EXTENSIONS.contains(extension)) {
                by_name.entry(name).or_default().push(path.as_str());
            }
        }
        Self { projects, changed_files: by_name }
    }

    /// A stack without any of the user's code, as when the profiler cut it short, goes to the
    /// innermost method that is not the platform's, and failing that to the one that was running.
    pub fn blame<'s>(&self, stack: &'s Stack) -> Blamed<'s> {
        let frames = &stack.frames;
        let place = (frames.iter().rposition(|name| self.is_users(name)))
            .or_else(|| frames.iter().rposition(|name| !frame::is_platform(name)))
            .unwrap_or(frames.len() - 1);
        let callee = frames[place + 1..].iter().find(|name| !frame::is_generated_or_jmh(name));
        Blamed { method: enclosing_method(&frames[place]), callee: callee.map(|name| &**name) }
    }

    fn is_users(&self, name: &str) -> bool {
        frame::is_java_method(name)
            && !frame::is_generated_or_jmh(name)
            && (self.projects.contains(project(name)) || self.changed_file(name).is_some())
    }

    /// The changed file that holds a method, named as in `a.B.c` or, by perfasm, as in `a.B::c`.
    pub fn changed_file(&self, method: &str) -> Option<&'a str> {
        let class = outer_class(method);
        let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
        // Kotlin puts the functions of `Skus.kt` into a class `SkusKt`.
        let paths =
            self.changed_files.get(name).or_else(|| self.changed_files.get(name.strip_suffix("Kt")?))?;
        paths.iter().copied().find(|path| can_hold_package(path, package))
    }
}

/// Java's folders mirror its packages. Those of the other languages may leave out the first few.
fn can_hold_package(path: &str, package: &str) -> bool {
    let folders = path.rsplit('/').skip(1);
    let packages = package.rsplit('.').filter(|name| !name.is_empty());
    if path.ends_with(".java") {
        return folders.take(packages.clone().count()).eq(packages);
    }
    let mut below_source_root = folders
        .take_while(|folder| !["kotlin", "scala", "groovy", "java", "src"].contains(folder))
        .zip(packages);
    below_source_root.all(|(folder, name)| folder == name)
}

/// `a.B` of `a.B$Inner.c`, or of `a.B::c`.
fn outer_class(method: &str) -> &str {
    let class = method.rsplit_once("::").or_else(|| method.rsplit_once('.')).map_or("", |(class, _)| class);
    class.split('$').next().unwrap_or(class)
}

/// The start of a method's package that names its project: `com.acme`, `org.apache.lucene` or `lab`.
fn project(method: &str) -> &str {
    let package = outer_class(method).rsplit_once('.').map_or("", |(package, _)| package);
    let mut names = package.split('.');
    let has_domain = names.next().is_some_and(|first| first.len() == 2 || DOMAINS.contains(&first));
    let has_host = has_domain && names.next().is_some_and(|second| HOSTS.contains(&second));
    let further_names = usize::from(has_domain) + usize::from(has_host);
    package.match_indices('.').nth(further_names).map_or(package, |(end, _)| &package[..end])
}

/// `a.B.c` of `a.B.lambda$c$3`. A lambda's number changes with any edit to its class, and the method
/// around it is what the user will look for.
pub(super) fn enclosing_method(name: &str) -> Cow<'_, str> {
    let Some((class, lambda)) = name.split_once(".lambda$") else { return Cow::Borrowed(name) };
    match lambda.split('$').next().unwrap_or(lambda) {
        // The lambda stands in a field's initialiser, which is long done when it runs.
        place @ ("new" | "static") => format!("{class}.lambda${place}").into(),
        method => format!("{class}.{method}").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_the_part_of_a_package_that_its_owner_chose_first() {
        let methods =
            ["com.acme.db.Rows$1.next", "org.apache.lucene.index.A.b", "lab.core.A.b", "de.shop.A.b", "A.b"];
        assert_eq!(methods.map(project), ["com.acme", "org.apache.lucene", "lab", "de.shop", ""]);
    }

    #[test]
    fn a_file_holds_a_class_only_if_its_folders_fit_the_package() {
        assert!(can_hold_package("core/src/main/java/com/acme/Skus.java", "com.acme"));
        assert!(!can_hold_package("src/main/java/com/other/Skus.java", "com.acme"));
        assert!(!can_hold_package("Skus.java", "com.acme"));
        assert!(can_hold_package("src/main/kotlin/db/Rows.kt", "com.acme.db"));
        assert!(!can_hold_package("src/main/kotlin/web/Rows.kt", "com.acme.db"));
    }
}
