//! The instructions of a method, in a form that does not depend on how wide their operands happened to be.

use super::cursor::Cursor;

const LDC: u8 = 18;
const LDC_WIDE: u8 = 19;
const IINC: u8 = 132;
const GOTO: u8 = 167;
const TABLE_SWITCH: u8 = 170;
const LOOKUP_SWITCH: u8 = 171;
const WIDE: u8 = 196;
const GOTO_WIDE: u8 = 200;
pub(super) const INVOKE_VIRTUAL: u8 = 182;
pub(super) const INVOKE_INTERFACE: u8 = 185;

pub(super) struct Instruction<'b> {
    pub opcode: u8,
    /// The index of the constant that it names.
    pub constant: Option<u16>,
    /// Its operands that are neither constants nor places.
    pub numbers: Vec<&'b [u8]>,
    /// The instructions that it may jump to, by their indices.
    pub targets: Vec<usize>,
}

pub(super) struct Handler {
    /// The indices of the instructions at which its range begins and ends, and of its own first one.
    pub places: [usize; 3],
    /// The constant of the class that it catches, or zero for all.
    pub class: u16,
}

/// What follows these in a `Code` attribute serves only debuggers and the verifier.
pub(super) struct Code<'b> {
    pub instructions: Vec<Instruction<'b>>,
    pub handlers: Vec<Handler>,
}

impl<'b> Code<'b> {
    pub fn read(attribute: &'b [u8]) -> Option<Self> {
        // The sizes of the stack and of the local variables come first, and follow from the instructions.
        let mut from = Cursor(attribute.get(4..)?);
        let code = from.block().filter(|code| code.len() <= usize::from(u16::MAX))?;
        let (mut rest, mut offsets, mut instructions) = (Cursor(code), Vec::new(), Vec::new());
        while !rest.0.is_empty() {
            let offset = code.len() - rest.0.len();
            instructions.push(Instruction::read(&mut rest, offset)?);
            offsets.push(offset);
        }
        offsets.push(code.len());
        let index_at = |offset: usize| offsets.binary_search(&offset).ok();
        for target in instructions.iter_mut().flat_map(|instruction| &mut instruction.targets) {
            *target = index_at(*target)?;
        }
        let handlers = from.table(|from| {
            let mut place = || index_at(from.u16()?.into());
            Some(Handler { places: [place()?, place()?, place()?], class: from.u16()? })
        })?;
        Some(Self { instructions, handlers })
    }
}

impl<'b> Instruction<'b> {
    /// Its targets are still offsets in bytes. The opcodes are those of chapter 7 of the JVM's specification.
    fn read(from: &mut Cursor<'b>, offset: usize) -> Option<Self> {
        let opcode = from.u8()?;
        let mut read = Self { opcode, constant: None, numbers: Vec::new(), targets: Vec::new() };
        let target = |distance: i32| offset.checked_add_signed(isize::try_from(distance).ok()?);
        match opcode {
            0..=15 | 26..=53 | 59..=131 | 133..=152 | 172..=177 | 190 | 191 | 194 | 195 => {}
            16 | 21..=25 | 54..=58 | 169 | 188 => read.numbers.push(from.take(1)?),
            17 | IINC => read.numbers.push(from.take(2)?),
            WIDE => read.numbers.push(from.take(if from.0.first() == Some(&IINC) { 5 } else { 3 })?),
            LDC => (read.opcode, read.constant) = (LDC_WIDE, Some(from.u8()?.into())),
            LDC_WIDE | 20 | 178..=184 | 187 | 189 | 192 | 193 => read.constant = Some(from.u16()?),
            185 | 186 | 197 => {
                read.constant = Some(from.u16()?);
                read.numbers.push(from.take(if opcode == 197 { 1 } else { 2 })?);
            }
            153..=168 | 198 | 199 => read.targets.push(target(from.u16()?.cast_signed().into())?),
            GOTO_WIDE | 201 => {
                read.opcode = opcode - (GOTO_WIDE - GOTO);
                read.targets.push(target(from.i32()?)?);
            }
            TABLE_SWITCH | LOOKUP_SWITCH => {
                // The table is padded to begin at a multiple of four.
                from.take(3 - offset % 4)?;
                read.targets.push(target(from.i32()?)?);
                let cases = if opcode == TABLE_SWITCH {
                    read.numbers.push(from.0.get(..4)?);
                    from.i32()?..=from.i32()?
                } else {
                    1..=from.i32()?
                };
                for _ in cases {
                    if opcode == LOOKUP_SWITCH {
                        read.numbers.push(from.take(4)?);
                    }
                    read.targets.push(target(from.i32()?)?);
                }
            }
            _ => return None,
        }
        Some(read)
    }
}
