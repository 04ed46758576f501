//! Reads what a `pom.xml` says of modules, dependencies and profiles, with the places at which to edit it.

use crate::build::detect::POM;
use crate::build::recipe::from_the_top;
use crate::build::sources::{is_named_for_benchmarks, text_of};
use roxmltree::{Document, Node, ParsingOptions};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The ids of the executions that we add begin with this.
pub(super) const OUR_ID: &str = "jmhstat";

/// All its paths are relative to the checkout.
pub(super) struct Pom {
    pub directory: PathBuf,
    pub text: String,
    pub artifact: String,
    /// Its properties, with `project.groupId` and `project.version` where it or its `<parent>` has them.
    pub properties: BTreeMap<String, String>,
    /// Where its parent is looked for first, and that one's artifact if it is named.
    pub parent: Option<(Option<PathBuf>, Option<String>)>,
    pub listings: Vec<Listing>,
    pub dependencies: Vec<Dependency>,
    pub profiles: Vec<Profile>,
    /// The executions that would run benchmarks, and those that an earlier edit of ours added.
    pub unwanted_executions: Vec<Range<usize>>,
    pub place_for_executions: Place,
}

/// A pom's mention of another as one of its modules.
pub(super) struct Listing {
    pub module: PathBuf,
    /// The profile that has to be active, if the mention is inside one.
    pub profile: Option<String>,
}

pub(super) struct Dependency {
    pub group: Option<String>,
    pub artifact: String,
    pub version: Option<String>,
    /// Where its `<version>` element stands, or could stand.
    pub place_of_version: Range<usize>,
    /// Whether it stands in `<dependencyManagement>`, and so only gives a version.
    pub is_managed: bool,
    pub is_import: bool,
    pub is_on_tests: bool,
    pub profile: Option<String>,
}

pub(super) struct Profile {
    pub id: String,
    pub is_active_by_default: bool,
    pub has_activation: bool,
    pub is_for_benchmarks: bool,
}

/// Where text can be put, and the elements that have to be opened and closed around it.
#[derive(Clone)]
pub(super) struct Place {
    pub range: Range<usize>,
    before: String,
    after: String,
}

impl Place {
    pub fn around(&self, text: &str) -> String {
        format!("{}{text}{}", self.before, self.after)
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Plugin {
    pub group: String,
    pub artifact: String,
    pub version: Option<String>,
}

fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
}

fn child<'a, 'i>(element: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    element.children().find(|child| child.has_tag_name(name))
}

fn child_text(element: Node<'_, '_>, name: &str) -> Option<String> {
    Some(child(element, name)?.text()?.trim().to_owned())
}

/// The elements in the list of this name, such as each `<module>` in `<modules>`.
fn items<'a, 'i>(element: Node<'a, 'i>, list: &str) -> impl Iterator<Item = Node<'a, 'i>> + use<'a, 'i> {
    child(element, list).into_iter().flat_map(|list| list.children()).filter(Node::is_element)
}

impl Pom {
    pub fn read(root: &Path, directory: &Path) -> Result<Self, String> {
        let text = text_of(&root.join(directory).join(POM));
        let document = parse(&text)
            .map_err(|cause| format!("{} cannot be read: {cause}", directory.join(POM).display()))?;
        let project = document.root_element();
        let within =
            |path: &str| from_the_top(directory, path.trim().replace('\\', "/").trim_end_matches(POM));
        let parent = child(project, "parent");
        let dependency_plugin = Plugin {
            group: "org.apache.maven.plugins".to_owned(),
            artifact: "maven-dependency-plugin".to_owned(),
            version: None,
        };
        let mut pom = Self {
            directory: directory.to_owned(),
            text: text.clone(),
            artifact: child_text(project, "artifactId").unwrap_or_default(),
            properties: properties(project),
            parent: parent.map(|parent| {
                (
                    within(&child_text(parent, "relativePath").unwrap_or("..".to_owned())),
                    child_text(parent, "artifactId"),
                )
            }),
            listings: Vec::new(),
            dependencies: Vec::new(),
            profiles: items(project, "profiles").map(|profile| Profile::of(profile, &text)).collect(),
            unwanted_executions: project
                .descendants()
                .filter(|element| is_unwanted(*element, &text))
                .map(|element| element.range())
                .collect(),
            place_for_executions: place_for_execution(project, &text, &dependency_plugin, None),
        };
        for holder in [project].into_iter().chain(items(project, "profiles")) {
            let profile = (holder != project).then(|| Profile::id_of(holder));
            let modules = items(holder, "modules")
                .chain(items(holder, "subprojects"))
                .filter_map(|module| within(module.text()?));
            pom.listings.extend(modules.map(|module| Listing { module, profile: profile.clone() }));
            let managed = child(holder, "dependencyManagement")
                .into_iter()
                .flat_map(|management| items(management, "dependencies"));
            let all = items(holder, "dependencies")
                .map(|element| (element, false))
                .chain(managed.map(|element| (element, true)));
            pom.dependencies.extend(
                all.filter_map(|(element, is_managed)| Dependency::of(element, is_managed, profile.clone())),
            );
        }
        // From model 4.1.0 on, an aggregator that lists nothing has the projects in its subdirectories.
        let is_newer_model = child_text(project, "modelVersion").is_none_or(|version| version != "4.0.0");
        let lists_nothing = child(project, "modules").or(child(project, "subprojects")).is_none();
        if is_newer_model
            && lists_nothing
            && child_text(project, "packaging").is_some_and(|packaging| packaging == "pom")
        {
            let entries = root.join(directory).read_dir().into_iter().flatten().flatten();
            let projects = entries.filter(|entry| entry.path().join(POM).is_file());
            pom.listings.extend(
                projects.map(|entry| Listing { module: directory.join(entry.file_name()), profile: None }),
            );
        }
        Ok(pom)
    }

    /// Whether what it builds is of use to others only once it is packaged.
    pub fn needs_packaging(&self) -> bool {
        ["<relocation>", "<packaging>maven-plugin", "<goal>unpack"]
            .iter()
            .any(|sign| self.text.contains(sign))
    }
}

fn properties(project: Node<'_, '_>) -> BTreeMap<String, String> {
    let written = items(project, "properties").map(|property| {
        (property.tag_name().name().to_owned(), property.text().unwrap_or_default().trim().to_owned())
    });
    let mut all: BTreeMap<String, String> = written.collect();
    for name in ["groupId", "version", "artifactId"] {
        let of_parent = child(project, "parent").and_then(|parent| child_text(parent, name));
        all.extend(
            child_text(project, name).or(of_parent.clone()).map(|value| (format!("project.{name}"), value)),
        );
        all.extend(of_parent.map(|value| (format!("project.parent.{name}"), value)));
    }
    all
}

impl Dependency {
    fn of(element: Node<'_, '_>, is_managed: bool, profile: Option<String>) -> Option<Self> {
        let after_artifact = child(element, "artifactId")?.range().end;
        let says = |name: &str, value: &str| child_text(element, name).is_some_and(|text| text == value);
        Some(Self {
            group: child_text(element, "groupId"),
            artifact: child_text(element, "artifactId")?,
            version: child_text(element, "version"),
            place_of_version: child(element, "version")
                .map_or(after_artifact..after_artifact, |version| version.range()),
            is_managed,
            is_import: says("scope", "import"),
            is_on_tests: says("type", "test-jar") || says("classifier", "tests"),
            profile,
        })
    }
}

impl Profile {
    fn id_of(element: Node<'_, '_>) -> String {
        child_text(element, "id").unwrap_or("default".to_owned())
    }

    fn of(element: Node<'_, '_>, text: &str) -> Self {
        let (id, activation) = (Self::id_of(element), child(element, "activation"));
        let brings_jmh = text[element.range()].contains("org.openjdk.jmh");
        let is_by_jdk = activation.is_some_and(|activation| child(activation, "jdk").is_some());
        let is_against = crate::model::words::split(&id)
            .iter()
            .any(|word| ["no", "skip", "without"].contains(&word.to_lowercase().as_str()));
        Self {
            is_active_by_default: activation
                .and_then(|activation| child_text(activation, "activeByDefault"))
                .is_some_and(|value| value == "true"),
            has_activation: activation.is_some(),
            is_for_benchmarks: (brings_jmh || is_named_for_benchmarks(&id)) && !is_by_jdk && !is_against,
            id,
        }
    }
}

fn is_unwanted(execution: Node<'_, '_>, text: &str) -> bool {
    let Some(plugin) = execution.ancestors().nth(2).filter(|_| execution.has_tag_name("execution")) else {
        return false;
    };
    let is_test = child_text(execution, "phase").is_some_and(|phase| phase == "test");
    let starts_jmh = |element: Node<'_, '_>| text[element.range()].contains("org.openjdk.jmh.Main");
    let runs_benchmarks = match child_text(plugin, "artifactId").unwrap_or_default().as_str() {
        "exec-maven-plugin" | "maven-antrun-plugin" => {
            is_test || starts_jmh(execution) || child(plugin, "configuration").is_some_and(starts_jmh)
        }
        name => name == "jmh-maven-plugin",
    };
    runs_benchmarks || child_text(execution, "id").is_some_and(|id| id.starts_with(OUR_ID))
}

/// The text of a pom in which the execution of this id is bound to no phase, whichever pom gave it one.
pub(super) fn without_execution(text: &str, plugin: &Plugin, id: &str) -> Option<String> {
    let place = place_for_execution(parse(text).ok()?.root_element(), text, plugin, Some(id));
    let execution = place.around(&format!("<execution><id>{id}</id><phase>none</phase></execution>"));
    Some([&text[..place.range.start], &execution, &text[place.range.end..]].concat())
}

/// Where an execution of a plugin goes, with whatever of `<build><plugins><plugin><executions>` is lacking. It takes
/// the place of one with the same `id`.
fn place_for_execution(project: Node<'_, '_>, text: &str, plugin: &Plugin, id: Option<&str>) -> Place {
    let Plugin { group, artifact, version } = plugin;
    let version = version.as_ref().map(|version| format!("<version>{version}</version>")).unwrap_or_default();
    let (mut holder, mut is_lacking) = (project, false);
    let (mut before, mut after) = (String::new(), String::new());
    for name in ["build", "plugins", "plugin", "executions"] {
        let is_wanted = |child: &Node<'_, '_>| {
            child.has_tag_name(name)
                && (name != "plugin" || child_text(*child, "artifactId").as_ref() == Some(artifact))
        };
        match holder.children().find(is_wanted).filter(|_| !is_lacking) {
            Some(found) => holder = found,
            None => {
                is_lacking = true;
                before += &if name == "plugin" {
                    format!("<plugin><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{version}")
                } else {
                    format!("<{name}>")
                };
                after.insert_str(0, &format!("</{name}>"));
            }
        }
    }
    let mut executions = holder.children().filter(|child| child.has_tag_name("execution"));
    if let Some(same) =
        executions.find(|execution| id == Some(&child_text(*execution, "id").unwrap_or("default".to_owned())))
    {
        return Place { range: same.range(), before, after };
    }
    let Range { start, end } = holder.range();
    match text[start..end].rfind("</") {
        Some(closing) => Place { range: start + closing..start + closing, before, after },
        // It is written as `<plugins/>`.
        None => Place {
            range: end - "/>".len()..end,
            before: format!(">{before}"),
            after: format!("{after}</{}>", holder.tag_name().name()),
        },
    }
}
