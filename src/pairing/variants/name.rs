//! A benchmark's name, taken apart so that the piece that names a variant can be left out.

#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    /// The package, and any outer classes.
    pub outer: &'a str,
    pub class: &'a str,
    pub method: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(name: &'a str) -> Self {
        let (owner, method) = name.rsplit_once('.').unwrap_or(("", name));
        let (outer, class) = owner.rsplit_once('.').unwrap_or(("", owner));
        Self { outer, class, method }
    }

    /// All but the method.
    pub fn owner(self) -> (&'a str, &'a str) {
        (self.outer, self.class)
    }

    /// The name with another class and method, either of which may be empty.
    pub fn with(&self, class: &str, method: &str) -> String {
        [self.outer, class, method].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }
}
