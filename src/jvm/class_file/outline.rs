//! What a class has, with a digest of each part, so that two versions of it can be compared.

use super::code::Code;
use super::digests::{Digests, digest};
use super::file::{ABSTRACT, ClassFile, Member, PRIVATE, STATIC};
use super::pool::Constant;
use super::uses::{self, Use};
use std::collections::BTreeMap;

pub(crate) struct Outline {
    /// Such as `shop/Ledger$Page`.
    pub name: String,
    /// The superclass, and then the interfaces.
    pub supertypes: Vec<String>,
    /// A digest of all that is not listed here: its version, flags, annotations and other fields.
    pub shape: u64,
    /// A digest of each, by name. Only its own methods use them, so one may come or go with a method.
    pub private_static_fields: BTreeMap<String, u64>,
    /// In the order of the file.
    pub methods: Vec<Method>,
    /// Whether it has a text that ends in `.class`, and so may read classes as data.
    pub names_class_files: bool,
}

pub(crate) struct Method {
    /// Its name and its descriptor, such as `total(I)J`.
    pub signature: String,
    /// The same, but for a lambda, whose number does not count.
    pub lasting_signature: String,
    /// Whether it can override or hide a method of a supertype, and whether it can override one.
    pub is_inherited: bool,
    pub is_virtual: bool,
    /// A digest of its flags and its code.
    pub body: u64,
    /// A digest of those that reflection can see, if it has any.
    pub annotations: Option<u64>,
    pub uses: Vec<Use>,
}

/// The superclass of a class, and whether the class is abstract. It asks less of the file than an [`Outline`] does.
pub(crate) fn heading(bytes: &[u8]) -> Option<(String, bool)> {
    let file = ClassFile::read(bytes)?;
    Some(((*file.supertypes.first()?).to_owned(), file.flags & ABSTRACT != 0))
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let file = ClassFile::read(bytes)?;
        let mut digests = Digests::new(&file);
        let (mut fields, mut private_static_fields) = (Vec::new(), BTreeMap::new());
        for field in &file.fields {
            let whole =
                digest((field.flags, field.name, field.descriptor, digests.attributes(&field.attributes)?));
            if field.flags & (PRIVATE | STATIC) == PRIVATE | STATIC {
                private_static_fields.insert(field.name.to_owned(), whole);
            } else {
                fields.push(whole);
            }
        }
        let is_class_file = |constant: &Constant<'_>| match *constant {
            Constant::String(text) => file.pool.bytes(text).is_some_and(|text| text.ends_with(b".class")),
            _ => false,
        };
        let methods = file.methods.iter().map(|method| Method::of(method, &file, &mut digests));
        Some(Self {
            methods: methods.collect::<Option<_>>()?,
            name: file.name.to_owned(),
            supertypes: file.supertypes.iter().map(|&name| name.to_owned()).collect(),
            shape: digest((file.version, file.flags, fields, digests.attributes(&file.attributes)?)),
            private_static_fields,
            names_class_files: file.pool.0.iter().flatten().any(is_class_file),
        })
    }
}

impl Method {
    fn of(method: &Member<'_>, file: &ClassFile<'_>, digests: &mut Digests<'_>) -> Option<Self> {
        let (annotations, others): (Vec<_>, Vec<_>) =
            method.attributes.iter().partition(|attribute| attribute.name.starts_with("RuntimeVisible"));
        let is_inherited = method.flags & PRIVATE == 0 && !method.name.starts_with('<');
        Some(Self {
            signature: [method.name, method.descriptor].concat(),
            lasting_signature: [digests.lasting_name(method.name), method.descriptor].concat(),
            is_inherited,
            is_virtual: is_inherited && method.flags & STATIC == 0,
            body: digest((method.flags, digests.attributes(others)?)),
            annotations: if annotations.is_empty() { None } else { Some(digests.attributes(annotations)?) },
            uses: match method.code() {
                Some(code) => uses::of(&Code::read(code.body)?, file)?,
                None => Vec::new(),
            },
        })
    }

    pub fn name(&self) -> &str {
        self.signature.split('(').next().unwrap_or_default()
    }
}
