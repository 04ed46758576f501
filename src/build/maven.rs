//! Builds a Maven module together with the modules that it depends on.
//!
//! A module that is built alone takes its sibling modules from `~/.m2`, where it finds whatever was
//! last installed. Both sides would then measure that same code, and a regression would pass. So the
//! module is always built in one reactor with the rest of the repository, and nothing is installed.
//! Benchmarks are often kept out of the usual build, in a profile or in no list of modules at all,
//! and both cases are brought into the reactor here.

use super::tool::{Build, launcher, relative};
use quick_xml::escape::escape;
use roxmltree::{Document, Node};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub(super) const POM: &str = "pom.xml";

/// The pom that is written into a checkout to join projects that no pom of the user's joins.
const REACTOR: &str = "jmhstat-reactor.xml";

/// A pom's mention of another as one of its modules.
struct Listing {
    lister: PathBuf,
    module: PathBuf,
    /// The profile that has to be active, if the mention is inside one.
    profile: Option<String>,
}

pub(super) fn build(root: &Path, module: &Path) -> Result<Build, String> {
    let projects = projects_under(root);
    let listings: Vec<Listing> = projects.iter().flat_map(|project| listings_in(project)).collect();
    let (top, profiles) = top_of(module, &listings);

    let others = projects.iter().filter(|project| *project != top && !is_listed(project, &listings));
    let mut joined: Vec<&Path> = others.map(PathBuf::as_path).collect();
    // Examples and test fixtures have poms too, which may not even be valid.
    joined.retain(|project| may_provide(project, module, &listings));

    let directory = if joined.is_empty() { top } else { root };
    let mut words = launcher(root, top, "mvn", "cmd");
    words.extend(["--batch-mode", "-DskipTests"].map(str::to_owned));
    if !joined.is_empty() {
        joined.push(top);
        write_reactor(root, &joined).map_err(|cause| format!("{REACTOR} cannot be written: {cause}"))?;
        words.extend(["--file", REACTOR].map(str::to_owned));
    }
    if !profiles.is_empty() {
        words.extend(["--activate-profiles".to_owned(), profiles.join(",")]);
    }
    if module != directory || !joined.is_empty() {
        words.extend(["--projects".to_owned(), selector(module, directory), "--also-make".to_owned()]);
    }
    words.push("package".to_owned());
    Ok(Build { directory: directory.to_owned(), words, output: module.to_owned() })
}

/// The directories that have a pom, apart from those among a project's sources and resources.
fn projects_under(root: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
        let is_sources = entry.file_name() == "src" && entry.path().with_file_name(POM).is_file();
        entry.file_name() != ".git" && (!is_sources || entry.path().join(POM).is_file())
    });
    entries.flatten().map(|entry| entry.into_path()).filter(|path| path.join(POM).is_file()).collect()
}

/// Applies `read` to the project element of a directory's pom. What is wrong with a pom that cannot
/// be read is left for Maven to say.
fn read_pom<T: Default>(project: &Path, read: impl FnOnce(Node<'_, '_>) -> T) -> T {
    let bytes = std::fs::read(project.join(POM)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    Document::parse(&text).map(|pom| read(pom.root_element())).unwrap_or_default()
}

fn child_text(element: Node<'_, '_>, name: &str) -> Option<String> {
    Some(element.children().find(|child| child.has_tag_name(name))?.text()?.trim().to_owned())
}

fn listings_in(project: &Path) -> Vec<Listing> {
    read_pom(project, |pom| pom.descendants().filter_map(|element| listing(project, element)).collect())
}

fn listing(project: &Path, element: Node<'_, '_>) -> Option<Listing> {
    let holder = element.parent().filter(|list| list.has_tag_name("modules"))?.parent()?;
    if !element.has_tag_name("module") || !["project", "profile"].contains(&holder.tag_name().name()) {
        return None;
    }
    let mut module = project.to_owned();
    for part in element.text()?.trim().split(['/', '\\']) {
        match part {
            "" | "." | POM => {}
            ".." => drop(module.pop()),
            name => module.push(name),
        }
    }
    let profile = child_text(holder, "id").filter(|_| holder.has_tag_name("profile"));
    Some(Listing { lister: project.to_owned(), module, profile })
}

fn is_listed(project: &Path, listings: &[Listing]) -> bool {
    listings.iter().any(|listing| listing.module == project)
}

/// The outermost project that has `module` among its modules, and the profiles needed on the way.
fn top_of<'a>(module: &'a Path, listings: &'a [Listing]) -> (&'a Path, Vec<&'a str>) {
    let (mut top, mut profiles) = (module, Vec::new());
    // The bound ends the climb where poms list each other.
    for _ in listings {
        let mentions = listings.iter().filter(|listing| listing.module == top);
        let Some(listing) = mentions.min_by_key(|listing| listing.profile.is_some()) else { break };
        profiles.extend(listing.profile.as_deref());
        top = &listing.lister;
    }
    (top, profiles)
}

/// Whether the separate `project` may hold code that `module` measures: it lies above the module,
/// or the module depends on it or on one of its modules.
fn may_provide(project: &Path, module: &Path, listings: &[Listing]) -> bool {
    let dependencies: Vec<String> = read_pom(module, |pom| {
        let elements = pom.descendants().filter(|element| element.has_tag_name("dependency"));
        elements.filter_map(|dependency| child_text(dependency, "artifactId")).collect()
    });
    let modules = listings.iter().map(|listing| listing.module.as_path());
    let members = modules.filter(|member| top_of(member, listings).0 == project).chain([project]);
    let mut artifacts = members.filter_map(|member| read_pom(member, |pom| child_text(pom, "artifactId")));
    module.starts_with(project) || artifacts.any(|name| dependencies.contains(&name))
}

/// How Maven, started in `directory`, is told of the project at `path`.
fn selector(path: &Path, directory: &Path) -> String {
    let common = directory.ancestors().find(|above| path.starts_with(above)).unwrap_or(directory);
    let up = relative(directory, common).iter().map(|_| "..".into());
    let parts: Vec<_> = up.chain(relative(path, common).iter().map(|part| part.to_string_lossy())).collect();
    if parts.is_empty() { POM.to_owned() } else { parts.join("/") }
}

fn write_reactor(root: &Path, projects: &[&Path]) -> std::io::Result<()> {
    let modules: String = projects
        .iter()
        .map(|project| format!("<module>{}</module>", escape(selector(project, root))))
        .collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>jmhstat</groupId><artifactId>reactor</artifactId>\
         <version>1</version><packaging>pom</packaging><modules>{modules}</modules></project>\n"
    );
    std::fs::write(root.join(REACTOR), pom)
}

/// Whether a shell command runs Maven's `install`.
pub(super) fn installs(command: &str) -> bool {
    let words: Vec<&str> = command.split(|c: char| !c.is_alphanumeric()).collect();
    words.iter().any(|word| ["mvn", "mvnw"].contains(word)) && words.contains(&"install")
}

/// `MAVEN_OPTS` under which Maven installs into `private`, and not where other builds would find it.
/// From version 3.9 on it still reads the user's repository; older ones download everything again.
pub(super) fn options_for_private_repository(private: &Path) -> String {
    let usual = std::env::home_dir().unwrap_or_default().join(".m2/repository");
    let given = std::env::var("MAVEN_OPTS").unwrap_or_default();
    format!("-Dmaven.repo.local.tail={} {given} -Dmaven.repo.local={}", usual.display(), private.display())
}
