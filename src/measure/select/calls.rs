//! Follows the calls from a benchmark without running it, to see whether a path that a short probe did not take
//! could lead to a change.
//!
//! A virtual call may go to any method of that signature in a class that is in use: one that the probe loaded, or
//! that reachable code names. That errs towards "yes", which costs only a longer probe.

use super::library::{Library, Lineage};
use super::watch::Watch;
use crate::jvm::class_file::{Method, Outline, Use};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The ending of the name of the class that JMH generates for a benchmark, and of the methods with its timed loops.
pub(super) const GENERATED_CLASS: &str = "_jmhTest";
const TIMED_LOOP: &str = "_jmhStub";

/// JMH's harness calls a benchmark only through its generated class.
const HARNESS: [&str; 8] = [
    "joptsimple/",
    "org/apache/commons/math3/",
    "org/openjdk/jmh/Main",
    "org/openjdk/jmh/infra/",
    "org/openjdk/jmh/profile/",
    "org/openjdk/jmh/results/",
    "org/openjdk/jmh/runner/",
    "org/openjdk/jmh/util/",
];

/// The JDK's methods that can call anything, by their classes and the beginnings of their names.
const REFLECTION: [(&str, &str); 8] = [
    ("java/lang/Class", "forName"),
    ("java/lang/Class", "newInstance"),
    ("java/lang/ClassLoader", "loadClass"),
    ("java/lang/invoke/MethodHandle", "invoke"),
    ("java/lang/reflect/Constructor", "newInstance"),
    ("java/lang/reflect/Method", "invoke"),
    ("java/io/ObjectInputStream", "readObject"),
    ("java/util/ServiceLoader", ""),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Nothing,
    /// Some path leads to a change, or may.
    AChange,
    /// This class, which the probe loaded, may read class files as data. No tripwire would show that.
    ClassFiles(String),
}

/// What the benchmark whose probe `loaded` these classes could reach.
pub(super) fn reach(library: &mut Library<'_>, watch: &Watch, loaded: &BTreeSet<String>) -> Reach {
    let mut walk = Walk {
        library,
        watch,
        loaded,
        in_use: HashSet::default(),
        called: HashSet::default(),
        not_yet_called: HashMap::default(),
        seen: HashSet::default(),
        open: Vec::new(),
        reach: Reach::Nothing,
    };
    let own = loaded.iter().filter(|class| !HARNESS.iter().any(|start| class.starts_with(start)));
    let lineages: Vec<Rc<Lineage>> = own.map(|class| walk.use_class(class)).collect();
    let classes = || lineages.iter().filter_map(|lineage| lineage.classes.first());
    let generated = || classes().filter(|class| class.name.ends_with(GENERATED_CLASS));

    generated().for_each(|class| walk.enter(class, |method| method.name().ends_with(TIMED_LOOP)));
    walk.go_on(true);
    // The probe has run the set-up whole, so it has seen where reflection leads there.
    generated().for_each(|class| walk.enter(class, |_| true));
    classes().for_each(|class| walk.enter(class, is_initializer));
    walk.go_on(false);
    walk.reach
}

fn is_initializer(method: &Method) -> bool {
    method.name() == "<clinit>"
}

/// A class, and the index of one of its methods.
type Place = (Rc<Outline>, usize);

struct Walk<'w, 'p> {
    library: &'w mut Library<'p>,
    watch: &'w Watch,
    loaded: &'w BTreeSet<String>,
    in_use: HashSet<String>,
    /// The signatures that reachable code calls virtually.
    called: HashSet<String>,
    /// The virtual methods of the classes in use, by each signature that is not among those.
    not_yet_called: HashMap<String, Vec<Place>>,
    /// The methods that have been reached, and those of them whose own calls are still to be followed.
    seen: HashSet<(*const Outline, usize)>,
    open: Vec<Place>,
    reach: Reach,
}

impl Walk<'_, '_> {
    fn found(&mut self, reach: Reach) {
        self.reach = reach.max(self.reach.clone());
    }

    fn enter(&mut self, class: &Rc<Outline>, is_chosen: impl Fn(&Method) -> bool) {
        let chosen = class.methods.iter().enumerate().filter(|(_, method)| is_chosen(method));
        self.open.extend(chosen.map(|(index, _)| (class.clone(), index)));
    }

    fn go_on(&mut self, fears_reflection: bool) {
        while let Some((class, index)) = self.open.pop() {
            if !self.seen.insert((Rc::as_ptr(&class), index)) {
                continue;
            }
            let method = &class.methods[index];
            if self
                .watch
                .copies
                .get(&class.name)
                .is_some_and(|copy| copy.signatures.contains(&method.signature))
            {
                self.found(Reach::AChange);
            }
            if class.names_class_files && self.loaded.contains(&class.name) {
                self.found(Reach::ClassFiles(class.name.clone()));
            }
            for used in &method.uses {
                match used {
                    Use::Class(name) => drop(self.use_class(name)),
                    Use::Call { class, method, .. } if is_reflection(class, method) => {
                        self.found(if fears_reflection { Reach::AChange } else { Reach::Nothing });
                    }
                    Use::Call { class, method, is_virtual } => self.call(class, method, *is_virtual),
                }
            }
        }
    }

    fn call(&mut self, class: &str, signature: &str, is_virtual: bool) {
        for class in &self.use_class(class).classes {
            self.enter(class, |method| method.signature == signature);
        }
        if is_virtual && self.called.insert(signature.to_owned()) {
            self.open.extend(self.not_yet_called.remove(signature).unwrap_or_default());
        }
    }

    fn use_class(&mut self, name: &str) -> Rc<Lineage> {
        if name.starts_with("org/openjdk/jmh/") && HARNESS.iter().any(|start| name.starts_with(start)) {
            return Rc::default();
        }
        let lineage = self.library.lineage(name);
        if self.in_use.contains(name) {
            return lineage;
        }
        self.in_use.insert(name.to_owned());
        let is_changed = |class: &Rc<Outline>| self.watch.whole_classes.contains(&class.name);
        if lineage.is_incomplete || lineage.classes.iter().any(is_changed) {
            self.found(Reach::AChange);
        }
        for class in &lineage.classes {
            for (index, method) in class.methods.iter().enumerate() {
                let place = (class.clone(), index);
                if lineage.is_called_from_outside(method)
                    || (method.is_virtual && self.called.contains(&method.signature))
                    || (is_initializer(method) && !self.loaded.contains(&class.name))
                {
                    self.open.push(place);
                } else if method.is_virtual {
                    self.not_yet_called.entry(method.signature.clone()).or_default().push(place);
                }
            }
        }
        lineage
    }
}

fn is_reflection(class: &str, method: &str) -> bool {
    REFLECTION.iter().any(|(owner, start)| class == *owner && method.starts_with(start))
}
