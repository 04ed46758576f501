//! The classes and methods that a method's code names.

use super::code::{Code, INVOKE_INTERFACE, INVOKE_VIRTUAL};
use super::file::ClassFile;
use super::pool::Constant;
use std::collections::HashSet;

/// The kinds of method handle whose target depends on the receiver.
const VIRTUAL_HANDLES: [u8; 2] = [5, 9];

#[derive(Debug, PartialEq)]
pub(crate) enum Use {
    /// It makes an object of this class, tests for it, or touches one of its fields.
    Class(String),
    /// `method` is a name and a descriptor, such as `total(I)J`. A lambda or a method reference counts as a call.
    Call { class: String, method: String, is_virtual: bool },
}

pub(super) fn of(code: &Code<'_>, file: &ClassFile<'_>) -> Option<Vec<Use>> {
    let named = code.instructions.iter().filter_map(|instruction| {
        Some((instruction.constant?, matches!(instruction.opcode, INVOKE_VIRTUAL | INVOKE_INTERFACE)))
    });
    let mut open: Vec<(u16, bool)> = named.collect();
    let (mut uses, mut seen, mut seen_bootstraps) = (Vec::new(), HashSet::new(), HashSet::new());
    while let Some((index, is_virtual)) = open.pop() {
        match file.pool.get(index)? {
            _ if !seen.insert((index, is_virtual)) => {}
            Constant::Class(name) => uses.push(Use::Class(file.pool.text(name)?.to_owned())),
            Constant::Field { class, .. } => open.push((class, false)),
            Constant::Method { class, name_and_type } => {
                let (name, descriptor) = file.pool.name_and_type(name_and_type)?;
                let class = file.pool.class(class)?.to_owned();
                uses.push(Use::Call { class, method: [name, descriptor].concat(), is_virtual });
            }
            Constant::Handle { kind, member } => open.push((member, VIRTUAL_HANDLES.contains(&kind))),
            Constant::Dynamic { bootstrap, .. } if seen_bootstraps.insert(bootstrap) => {
                open.extend(file.bootstraps.get(usize::from(bootstrap))?.iter().map(|&part| (part, false)));
            }
            _ => {}
        }
    }
    Some(uses)
}
