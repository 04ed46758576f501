//! Digests of the parts of a class, which are the same wherever the parts mean the same.
//!
//! Each constant is taken for what it says and not for its index, and each lambda for its place among those of its
//! method. Digests are compared only within one process, and are never stored.

use super::code::Code;
use super::cursor::Cursor;
use super::file::{Attribute, ClassFile, PRIVATE};
use super::pool::Constant;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// How deeply constants and annotations may be nested. Compilers stay below ten.
const DEEPEST: usize = 32;

/// The attributes that only compilers and debuggers read, or that repeat what other classes and the code say.
const WITHOUT_EFFECT: [&str; 15] = [
    "BootstrapMethods",
    "Deprecated",
    "EnclosingMethod",
    "InnerClasses",
    "NestMembers",
    "RuntimeInvisibleAnnotations",
    "RuntimeInvisibleParameterAnnotations",
    "RuntimeInvisibleTypeAnnotations",
    "Scala",
    "ScalaInlineInfo",
    "ScalaSig",
    "SourceDebugExtension",
    "SourceFile",
    "Synthetic",
    "TASTY",
];

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) struct Digests<'f> {
    file: &'f ClassFile<'f>,
    /// The name that stands for each lambda's own.
    lambdas: HashMap<&'f str, String>,
    /// Those that are known so far.
    of_constants: Vec<Option<u64>>,
    of_bootstraps: Vec<Option<u64>>,
}

impl<'f> Digests<'f> {
    pub fn new(file: &'f ClassFile<'f>) -> Self {
        // `lambda$total$7` becomes `lambda$total$;0` if it is the first of `total`. No real name has a semicolon.
        let mut by_stem: BTreeMap<&str, BTreeMap<(usize, &str), &str>> = BTreeMap::new();
        for method in file.methods.iter().filter(|method| method.flags & PRIVATE != 0) {
            let stem = method.name.trim_end_matches(|c: char| c.is_ascii_digit());
            if stem.contains("lambda") && stem.ends_with(['$', '-']) {
                by_stem.entry(stem).or_default().insert((method.name.len(), method.name), method.name);
            }
        }
        let lambdas = by_stem.into_iter().flat_map(|(stem, names)| {
            names.into_values().enumerate().map(move |(rank, name)| (name, format!("{stem};{rank}")))
        });
        Self {
            file,
            lambdas: lambdas.collect(),
            of_constants: vec![None; file.pool.0.len()],
            of_bootstraps: vec![None; file.bootstraps.len()],
        }
    }

    /// The name of one of the class's own methods, which lambdas elsewhere in it do not change.
    pub fn lasting_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.lambdas.get(name).map_or(name, String::as_str)
    }

    /// `None` if any of them is of an unknown kind, since that may mean anything.
    pub fn attributes<'a>(&mut self, all: impl IntoIterator<Item = &'a Attribute<'a>>) -> Option<u64> {
        let with_effect = all.into_iter().filter(|attribute| !WITHOUT_EFFECT.contains(&attribute.name));
        let digests = with_effect.map(|attribute| Some((attribute.name, self.attribute(attribute)?)));
        let mut digests: Vec<_> = digests.collect::<Option<_>>()?;
        digests.sort_unstable();
        Some(digest(digests))
    }

    fn attribute(&mut self, attribute: &Attribute<'_>) -> Option<u64> {
        let from = &mut Cursor(attribute.body);
        Some(match attribute.name {
            "Code" => self.code(&Code::read(attribute.body)?)?,
            "ConstantValue" | "NestHost" | "Signature" => self.next(from)?,
            "Exceptions" | "PermittedSubclasses" => digest(from.table(|from| self.next(from))?),
            "MethodParameters" => {
                let parameters = (0..from.u8()?).map(|_| self.next(from).zip(from.u16()));
                digest(parameters.collect::<Option<Vec<_>>>()?)
            }
            "Record" => digest(from.table(|from| self.component(from))?),
            "AnnotationDefault" => self.element(from, 0)?,
            "RuntimeVisibleAnnotations" => self.annotations(from)?,
            "RuntimeVisibleParameterAnnotations" => {
                digest((0..from.u8()?).map(|_| self.annotations(from)).collect::<Option<Vec<_>>>()?)
            }
            "RuntimeVisibleTypeAnnotations" => digest(from.table(|from| self.type_annotation(from))?),
            _ => return None,
        })
    }

    fn code(&mut self, code: &Code<'_>) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        for instruction in &code.instructions {
            let constant = self.constant(instruction.constant.unwrap_or(0), 0)?;
            (instruction.opcode, constant, &instruction.numbers, &instruction.targets).hash(&mut hasher);
        }
        for handler in &code.handlers {
            (handler.places, self.constant(handler.class, 0)?).hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    /// Of a record. One that claims to be a record itself could be nested without end.
    fn component(&mut self, from: &mut Cursor<'_>) -> Option<u64> {
        let (pool, name_and_type) = (&self.file.pool, [self.next(from)?, self.next(from)?]);
        let attributes = from.table(|from| {
            let name = pool.text(from.u16()?).filter(|name| *name != "Record")?;
            Some(Attribute { name, body: from.block()?, end: 0 })
        })?;
        Some(digest((name_and_type, self.attributes(&attributes)?)))
    }

    fn annotations(&mut self, from: &mut Cursor<'_>) -> Option<u64> {
        from.table(|from| self.annotation(from, 0)).map(digest)
    }

    fn type_annotation(&mut self, from: &mut Cursor<'_>) -> Option<u64> {
        let kind = from.u8()?;
        let target = from.take(match kind {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            0x10..=0x12 | 0x17 => 2,
            _ => return None,
        })?;
        let path = from.u8().and_then(|steps| from.take(2 * usize::from(steps)))?;
        Some(digest((kind, target, path, self.annotation(from, 0)?)))
    }

    fn annotation(&mut self, from: &mut Cursor<'_>, depth: usize) -> Option<u64> {
        let class = self.next(from)?;
        Some(digest((class, from.table(|from| self.next(from).zip(self.element(from, depth)))?)))
    }

    fn element(&mut self, from: &mut Cursor<'_>, depth: usize) -> Option<u64> {
        let kind = from.u8().filter(|_| depth < DEEPEST)?;
        let value = match kind {
            b'e' => digest((self.next(from)?, self.next(from)?)),
            b'@' => self.annotation(from, depth + 1)?,
            b'[' => digest(from.table(|from| self.element(from, depth + 1))?),
            _ => self.next(from)?,
        };
        Some(digest((kind, value)))
    }

    /// Of the constant whose index comes next.
    fn next(&mut self, from: &mut Cursor<'_>) -> Option<u64> {
        self.constant(from.u16()?, 0)
    }

    /// Index 0 stands for no constant.
    fn constant(&mut self, index: u16, depth: usize) -> Option<u64> {
        if let Some(known) = self.of_constants.get(usize::from(index))?.or((index == 0).then_some(0)) {
            return Some(known);
        }
        let (pool, deeper) = (&self.file.pool, depth + 1);
        let constant = pool.get(index).filter(|_| depth < DEEPEST)?;
        let content = match constant {
            Constant::Text(bytes) => digest(bytes),
            Constant::Number(tag, bytes) => digest((tag, bytes)),
            Constant::Class(text) | Constant::String(text) => self.constant(text, deeper)?,
            Constant::Named(kind, inner) | Constant::Handle { kind, member: inner } => {
                digest((kind, self.constant(inner, deeper)?))
            }
            Constant::Method { class, name_and_type } if pool.class(class)? == self.file.name => {
                let (name, descriptor) = pool.name_and_type(name_and_type)?;
                digest((self.lasting_name(name), descriptor))
            }
            Constant::Field { class: first, name_and_type: second }
            | Constant::Method { class: first, name_and_type: second }
            | Constant::NameAndType { name: first, descriptor: second } => {
                digest((self.constant(first, deeper)?, self.constant(second, deeper)?))
            }
            Constant::Dynamic { bootstrap, name_and_type } => {
                digest((self.bootstrap(bootstrap.into(), deeper)?, self.constant(name_and_type, deeper)?))
            }
        };
        Some(
            *self.of_constants[usize::from(index)]
                .insert(digest((std::mem::discriminant(&constant), content))),
        )
    }

    fn bootstrap(&mut self, index: usize, depth: usize) -> Option<u64> {
        if self.of_bootstraps.get(index)?.is_none() {
            let parts = self.file.bootstraps[index].iter().map(|&part| self.constant(part, depth));
            self.of_bootstraps[index] = Some(digest(parts.collect::<Option<Vec<_>>>()?));
        }
        self.of_bootstraps[index]
    }
}
