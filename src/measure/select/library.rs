//! The classes of one class path, each read when it is first wanted.

use crate::jvm::class_file::{Method, Outline};
use crate::jvm::{ClassPath, FileReader};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

const METHODS_OF_OBJECT: [&str; 5] = ["clone", "equals", "finalize", "hashCode", "toString"];

/// The JDK's commonest supertypes, with the methods that each adds to those of `Object`. Any other is taken to
/// have every method.
const TYPES_OF_THE_JDK: [(&str, &[&str]); 11] = [
    ("java/io/Closeable", &["close"]),
    ("java/io/Serializable", &[]),
    ("java/lang/AutoCloseable", &["close"]),
    ("java/lang/Cloneable", &[]),
    ("java/lang/Comparable", &["compareTo"]),
    ("java/lang/Enum", &[]),
    ("java/lang/Iterable", &["forEach", "iterator", "spliterator"]),
    ("java/lang/Object", &[]),
    ("java/lang/Record", &[]),
    ("java/lang/Runnable", &["run"]),
    ("java/util/RandomAccess", &[]),
];

pub(super) fn file_of(class: &str) -> String {
    format!("{class}.class")
}

pub(super) struct Library<'p> {
    pub class_path: &'p ClassPath,
    pub reader: FileReader<'p>,
    version_directories: BTreeSet<String>,
    outlines: HashMap<String, Option<Rc<Outline>>>,
    lineages: HashMap<String, Rc<Lineage>>,
}

/// A class with all its supertypes.
#[derive(Default)]
pub(super) struct Lineage {
    /// Those on the class path. The class itself is the first.
    pub classes: Vec<Rc<Outline>>,
    /// The names of the others, which are the JDK's as a rule.
    foreign: Vec<String>,
    /// Whether one on the class path could not be read.
    pub is_incomplete: bool,
}

impl Lineage {
    /// Whether code that is not on the class path might call this method through one of the supertypes.
    pub fn is_called_from_outside(&self, method: &Method) -> bool {
        let may_have = |supertype: &String| {
            let known = TYPES_OF_THE_JDK.iter().find(|(name, _)| name == supertype);
            known.is_none_or(|(_, own)| own.contains(&method.name()))
        };
        method.is_virtual && (METHODS_OF_OBJECT.contains(&method.name()) || self.foreign.iter().any(may_have))
    }

    /// Whether this method of the class may override or hide one of a supertype.
    pub fn may_override(&self, method: &Method) -> bool {
        let mut inherited = self.classes.iter().skip(1).flat_map(|class| &class.methods);
        self.is_called_from_outside(method)
            || (method.is_inherited && inherited.any(|other| other.signature == method.signature))
    }
}

impl<'p> Library<'p> {
    pub fn new(class_path: &'p ClassPath) -> Self {
        Self {
            class_path,
            reader: class_path.reader(),
            version_directories: class_path.version_directories(),
            outlines: HashMap::default(),
            lineages: HashMap::default(),
        }
    }

    /// The files of a class: its usual one, and those that a multi-release jar has for later JDKs.
    pub fn files_of(&self, class: &str) -> Vec<String> {
        let file = file_of(class);
        let versions = self.version_directories.iter().map(|directory| format!("{directory}{file}"));
        [file.clone()].into_iter().chain(versions).filter(|name| self.class_path.has(name)).collect()
    }

    /// `None` unless the class is there and can be read. It has the methods and supertypes of all its versions.
    fn outline(&mut self, class: &str) -> Option<Rc<Outline>> {
        if !self.outlines.contains_key(class) {
            let files = self.files_of(class);
            let versions = files.iter().map(|file| Outline::of(&self.reader.read(file)?));
            let merged =
                versions.collect::<Option<Vec<_>>>().into_iter().flatten().reduce(|mut all, version| {
                    all.methods.extend(version.methods);
                    all.supertypes.extend(version.supertypes);
                    all
                });
            self.outlines.insert(class.to_owned(), merged.map(Rc::new));
        }
        self.outlines[class].clone()
    }

    pub fn lineage(&mut self, class: &str) -> Rc<Lineage> {
        if let Some(known) = self.lineages.get(class) {
            return known.clone();
        }
        let (mut lineage, mut open, mut seen) =
            (Lineage::default(), vec![class.to_owned()], HashSet::default());
        while let Some(name) = open.pop() {
            match self.outline(&name) {
                _ if !seen.insert(name.clone()) => {}
                Some(outline) => {
                    open.extend(outline.supertypes.iter().cloned());
                    lineage.classes.push(outline);
                }
                None => {
                    lineage.is_incomplete |= !self.files_of(&name).is_empty();
                    lineage.foreign.push(name);
                }
            }
        }
        self.lineages.entry(class.to_owned()).or_insert(Rc::new(lineage)).clone()
    }
}
