//! The constant pool, through which a class file names everything.

use super::cursor::Cursor;

/// Each number is the index of another constant, unless its comment says otherwise.
#[derive(Clone, Copy)]
pub(super) enum Constant<'b> {
    Text(&'b [u8]),
    /// Its tag, which gives its type, and its bytes.
    Number(u8, &'b [u8]),
    Class(u16),
    String(u16),
    /// A method type, a module or a package, with its tag.
    Named(u8, u16),
    Field {
        class: u16,
        name_and_type: u16,
    },
    Method {
        class: u16,
        name_and_type: u16,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    /// `kind` says how the member is read or called.
    Handle {
        kind: u8,
        member: u16,
    },
    /// `bootstrap` is an index into the class's bootstrap methods.
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
}

/// Index 0 is empty, and so is the one after a `long` or a `double`.
pub(super) struct Pool<'b>(pub Vec<Option<Constant<'b>>>);

impl<'b> Pool<'b> {
    pub fn read(from: &mut Cursor<'b>) -> Option<Self> {
        let count = usize::from(from.u16()?);
        let mut all = vec![None];
        while all.len() < count {
            let tag = from.u8()?;
            all.push(Some(match tag {
                1 => Constant::Text(from.u16().and_then(|length| from.take(length.into()))?),
                3 | 4 => Constant::Number(tag, from.take(4)?),
                5 | 6 => Constant::Number(tag, from.take(8)?),
                7 => Constant::Class(from.u16()?),
                8 => Constant::String(from.u16()?),
                9 => Constant::Field { class: from.u16()?, name_and_type: from.u16()? },
                10 | 11 => Constant::Method { class: from.u16()?, name_and_type: from.u16()? },
                12 => Constant::NameAndType { name: from.u16()?, descriptor: from.u16()? },
                15 => Constant::Handle { kind: from.u8()?, member: from.u16()? },
                16 | 19 | 20 => Constant::Named(tag, from.u16()?),
                17 | 18 => Constant::Dynamic { bootstrap: from.u16()?, name_and_type: from.u16()? },
                _ => return None,
            }));
            all.extend(matches!(tag, 5 | 6).then_some(None));
        }
        (all.len() == count).then_some(Self(all))
    }

    pub fn get(&self, index: u16) -> Option<Constant<'b>> {
        *self.0.get(usize::from(index))?
    }

    pub fn bytes(&self, index: u16) -> Option<&'b [u8]> {
        let Constant::Text(bytes) = self.get(index)? else { return None };
        Some(bytes)
    }

    pub fn text(&self, index: u16) -> Option<&'b str> {
        str::from_utf8(self.bytes(index)?).ok()
    }

    /// Such as `shop/Ledger$Page`.
    pub fn class(&self, index: u16) -> Option<&'b str> {
        let Constant::Class(name) = self.get(index)? else { return None };
        self.text(name)
    }

    pub fn name_and_type(&self, index: u16) -> Option<(&'b str, &'b str)> {
        let Constant::NameAndType { name, descriptor } = self.get(index)? else { return None };
        self.text(name).zip(self.text(descriptor))
    }
}
