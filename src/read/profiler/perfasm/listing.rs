//! The hottest instructions in a region's code.

use crate::model::Instruction;
use crate::read::line::visible;
use std::mem::take;

/// How many instructions of a region are kept.
const HOT_INSTRUCTIONS: usize = 5;

/// The hottest lines so far, hottest first. Most are displaced, so they are decoded only at the end.
#[derive(Default)]
pub(super) struct Listing {
    hottest: [(f32, Vec<u8>); HOT_INSTRUCTIONS],
}

impl Listing {
    /// Keeps a line of code if it is among the hottest so far.
    pub fn line(&mut self, share: f32, code: &[u8]) {
        let [.., (least, text)] = &mut self.hottest;
        if share > *least {
            *least = share;
            code.clone_into(text);
            let place = self.hottest.iter().take_while(|(hotter, _)| *hotter >= share).count();
            self.hottest[place.min(HOT_INSTRUCTIONS - 1)..].rotate_right(1);
        }
    }

    /// Hands over the instructions, without the arrows before them and the comments after them.
    pub fn take(&mut self) -> Vec<Instruction> {
        let mut instructions = Vec::with_capacity(HOT_INSTRUCTIONS);
        instructions
            .extend(self.hottest.iter_mut().filter_map(|(share, line)| instruction(take(share), line)));
        instructions
    }
}

fn instruction(share: f32, line: &[u8]) -> Option<Instruction> {
    if share == 0.0 {
        return None;
    }
    let code = &line[line.windows(2).position(|two| two == b"0x")?..];
    let code = code[..memchr::memchr(b';', code).unwrap_or(code.len())].trim_ascii_end();
    Some(Instruction { share, text: visible(code).into() })
}
