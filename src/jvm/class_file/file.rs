//! A class file cut into its parts, as chapter 4 of the JVM's specification lays them out.

use super::cursor::Cursor;
use super::pool::Pool;

const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

/// Access flags.
pub(super) const PRIVATE: u16 = 0x0002;
pub(super) const STATIC: u16 = 0x0008;
pub(super) const ABSTRACT: u16 = 0x0400;

pub(super) struct Attribute<'b> {
    pub name: &'b str,
    pub body: &'b [u8],
    /// Where the body ends in the file.
    pub end: usize,
}

/// A field or a method.
pub(super) struct Member<'b> {
    pub flags: u16,
    pub name: &'b str,
    pub descriptor: &'b str,
    pub attributes: Vec<Attribute<'b>>,
}

impl<'b> Member<'b> {
    /// An abstract or native method has none.
    pub fn code(&self) -> Option<&Attribute<'b>> {
        self.attributes.iter().find(|attribute| attribute.name == "Code")
    }
}

pub(super) struct ClassFile<'b> {
    pub version: &'b [u8],
    pub pool: Pool<'b>,
    /// Where the pool ends in the file.
    pub end_of_pool: usize,
    pub flags: u16,
    pub name: &'b str,
    /// The superclass, which only `Object` lacks, and then the interfaces.
    pub supertypes: Vec<&'b str>,
    pub fields: Vec<Member<'b>>,
    pub methods: Vec<Member<'b>>,
    pub attributes: Vec<Attribute<'b>>,
    /// For each bootstrap method, the constant of its handle and then those of its arguments.
    pub bootstraps: Vec<Vec<u16>>,
}

impl<'b> ClassFile<'b> {
    pub fn read(bytes: &'b [u8]) -> Option<Self> {
        let mut from = Cursor(bytes.strip_prefix(&MAGIC)?);
        let (version, pool) = (from.take(4)?, Pool::read(&mut from)?);
        let end_of_pool = bytes.len() - from.0.len();
        let (flags, name) = (from.u16()?, pool.class(from.u16()?)?);
        let superclass = Some(from.u16()?).filter(|&index| index != 0);
        let supertypes = superclass.into_iter().chain(from.table(Cursor::u16)?);
        let supertypes = supertypes.map(|index| pool.class(index)).collect::<Option<_>>()?;

        let attribute = |from: &mut Cursor<'b>| {
            let (name, body) = (pool.text(from.u16()?)?, from.block()?);
            Some(Attribute { name, body, end: bytes.len() - from.0.len() })
        };
        let member = |from: &mut Cursor<'b>| {
            let (flags, name, descriptor) = (from.u16()?, pool.text(from.u16()?)?, pool.text(from.u16()?)?);
            Some(Member { flags, name, descriptor, attributes: from.table(attribute)? })
        };
        let (fields, methods, attributes) =
            (from.table(member)?, from.table(member)?, from.table(attribute)?);
        let bootstraps = match attributes.iter().find(|attribute| attribute.name == "BootstrapMethods") {
            Some(attribute) => Cursor(attribute.body)
                .table(|from| Some([vec![from.u16()?], from.table(Cursor::u16)?].concat()))?,
            None => Vec::new(),
        };
        let file = Self {
            version,
            pool,
            end_of_pool,
            flags,
            name,
            supertypes,
            fields,
            methods,
            attributes,
            bootstraps,
        };
        from.0.is_empty().then_some(file)
    }
}
