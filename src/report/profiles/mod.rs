//! The output of the command `profile`: each benchmark's hot spots, and where its cost moved.
//!
//! A large log has tens of thousands of profiles, so both formats write to a stream as they go.

mod differences;
mod hot_spots;
mod json;

pub(crate) use json::json;

use super::{Layout, grid};
use crate::profile::Survey;
use anstyle::Style;
use std::io::{self, Write};

/// Writes the text for people, which opens with the differences. `top` is how many methods are listed.
pub(crate) fn text(survey: &Survey<'_>, top: usize, layout: Layout, out: &mut impl Write) -> io::Result<()> {
    let mut page = String::new();
    for moved in &survey.differences {
        differences::write(&mut page, moved, top, layout.width);
        page.push('\n');
    }
    out.write_all(page.as_bytes())?;
    hot_spots::write(&survey.profiles, top, out)?;

    page.clear();
    page.extend((!survey.notes.is_empty()).then_some('\n'));
    for note in &survey.notes {
        grid::paragraph(&mut page, "note: ", note.message(), Style::new(), layout.width);
    }
    out.write_all(page.as_bytes())
}

/// JMH prints hundredths of a percent. Further digits are only the noise of arithmetic.
fn rounded(share: f32) -> f32 {
    (share * 1e6).round() / 1e6
}
