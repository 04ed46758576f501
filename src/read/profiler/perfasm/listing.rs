//! The hottest instructions in a region's code.

use crate::model::Instruction;
use crate::read::line::visible;

/// How many are kept.
const HOT_INSTRUCTIONS: usize = 5;

/// The hottest lines so far, hottest first. Most are displaced, so they are decoded only at the end.
#[derive(Default)]
pub(super) struct Listing {
    hottest: [(f32, Vec<u8>); HOT_INSTRUCTIONS],
}

impl Listing {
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
        let instruction = |(share, line): &mut (f32, Vec<u8>)| {
            let share = Some(std::mem::take(share)).filter(|&share| share > 0.0)?;
            let code = &line[line.windows(2).position(|two| two == b"0x")?..];
            let code = code[..memchr::memchr(b';', code).unwrap_or(code.len())].trim_ascii_end();
            Some(Instruction { share, text: visible(code).into() })
        };
        let mut all = Vec::with_capacity(HOT_INSTRUCTIONS);
        all.extend(self.hottest.iter_mut().filter_map(instruction));
        all
    }
}
