//! Makes a copy of a class in which some methods only say that they were entered, and halt the JVM.
//!
//! Each gets the body `System.err.println(text); Runtime.getRuntime().halt(1); throw null;`. That has no branch,
//! so it needs no stack map, and it suits a method of any type, a constructor too. New constants are added at the
//! end of the pool, so everything else in the class stays as it is.

use super::file::ClassFile;
use std::collections::BTreeMap;

/// Where the number of constants stands in a class file, just before the pool.
const COUNT_OF_POOL: usize = 8;

/// The tags of constants.
const TEXT: u8 = 1;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;

/// Opcodes.
const ACONST_NULL: u8 = 1;
const ICONST_1: u8 = 4;
const LDC_W: u8 = 19;
const GETSTATIC: u8 = 178;
const INVOKEVIRTUAL: u8 = 182;
const INVOKESTATIC: u8 = 184;
const ATHROW: u8 = 191;

/// `texts` has what each method is to say, by its index in the class. `None` where one of them has no code, or
/// the pool has no room.
pub(crate) fn with_tripwires(bytes: &[u8], texts: &BTreeMap<usize, String>) -> Option<Vec<u8>> {
    let file = ClassFile::read(bytes)?;
    let mut pool = NewConstants { count: file.pool.0.len().try_into().ok()?, bytes: Vec::new() };
    let stream = pool.member(FIELD, ["java/lang/System", "err", "Ljava/io/PrintStream;"])?;
    let print = pool.member(METHOD, ["java/io/PrintStream", "println", "(Ljava/lang/String;)V"])?;
    let runtime = pool.member(METHOD, ["java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;"])?;
    let halt = pool.member(METHOD, ["java/lang/Runtime", "halt", "(I)V"])?;

    let (mut after_pool, mut copied) = (Vec::new(), file.end_of_pool);
    for (&method, text) in texts {
        let (old, text) = (file.methods.get(method)?.code()?, pool.wrapped(STRING, text)?);
        let say = [&[GETSTATIC][..], &stream, &[LDC_W], &text, &[INVOKEVIRTUAL], &print].concat();
        let end = [&[INVOKESTATIC][..], &runtime, &[ICONST_1, INVOKEVIRTUAL], &halt, &[ACONST_NULL, ATHROW]];
        // It has a stack of two, the same local variables, no handlers and no attributes.
        let code = [&[0, 2], old.body.get(2..4)?, &block(&[say, end.concat()].concat()), &[0; 4]].concat();
        after_pool.extend_from_slice(&bytes[copied..old.end - old.body.len() - size_of::<u32>()]);
        after_pool.extend(block(&code));
        copied = old.end;
    }
    let (start, old_pool) = (&bytes[..COUNT_OF_POOL], &bytes[COUNT_OF_POOL + 2..file.end_of_pool]);
    Some([start, &pool.count.to_be_bytes(), old_pool, &pool.bytes, &after_pool, &bytes[copied..]].concat())
}

/// The bytes after their length.
fn block(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// Each method adds a constant, and returns its index.
struct NewConstants {
    count: u16,
    bytes: Vec<u8>,
}

impl NewConstants {
    fn add(&mut self, tag: u8, parts: &[&[u8]]) -> Option<[u8; 2]> {
        let index = self.count;
        self.count = index.checked_add(1)?;
        self.bytes.push(tag);
        self.bytes.extend(parts.concat());
        Some(index.to_be_bytes())
    }

    fn text(&mut self, text: &str) -> Option<[u8; 2]> {
        self.add(TEXT, &[&u16::try_from(text.len()).ok()?.to_be_bytes(), text.as_bytes()])
    }

    fn wrapped(&mut self, tag: u8, text: &str) -> Option<[u8; 2]> {
        let text = self.text(text)?;
        self.add(tag, &[&text])
    }

    fn member(&mut self, tag: u8, [class, name, descriptor]: [&str; 3]) -> Option<[u8; 2]> {
        let (class, name, descriptor) =
            (self.wrapped(CLASS, class)?, self.text(name)?, self.text(descriptor)?);
        let name_and_type = self.add(NAME_AND_TYPE, &[&name, &descriptor])?;
        self.add(tag, &[&class, &name_and_type])
    }
}
