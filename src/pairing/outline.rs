//! Works out which captions each run or table stands under.
//!
//! The text right above a table is not all that describes it. In
//!
//! ```text
//! Small board
//! Before:
//! (a table)
//! After:
//! (a table)
//! ```
//!
//! the second table is of the small board too. So captions are kept as an outline. A heading holds
//! until the next of its level or a higher one. Plain lines have no level, and so each one replaces
//! the innermost plain line so far: here `After` replaces `Before`, and `Small board` stays.

use super::inputs;
use crate::model::{CaptionKind, Results, Section, side};

/// An outline is cut at its outer end beyond this many lines.
const DEEPEST: usize = 12;

/// The level of plain lines, which is below that of any heading.
const PLAIN: u8 = 7;

/// One caption in an outline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub kind: CaptionKind,
    /// The section that it stands right above.
    pub section: usize,
}

impl Line<'_> {
    fn level(&self) -> u8 {
        match self.kind {
            CaptionKind::Heading(level) => level,
            _ => PLAIN,
        }
    }

    /// Whether its form shows that it labels what follows, as a heading's or a colon does.
    pub fn is_marked(&self) -> bool {
        self.kind != CaptionKind::Remark
    }
}

/// All that describes one section.
pub(super) struct Outline<'a> {
    pub section: &'a Section,
    /// The name of its file, if its input has several.
    pub file: Option<&'a str>,
    /// From the outermost inwards, without prose.
    pub lines: Vec<Line<'a>>,
}

/// The outline of each section of an input.
pub(super) fn of_input(input: &Results) -> Vec<Outline<'_>> {
    let has_several_files = input.has_several_files();
    let mut outlines: Vec<Outline<'_>> = Vec::with_capacity(input.sections.len());
    for (index, section) in input.sections.iter().enumerate() {
        let previous = outlines.last().filter(|previous| previous.section.file == section.file);
        let mut lines = previous.map(|previous| previous.lines.clone()).unwrap_or_default();
        let captions = section.captions.iter().filter(|caption| !caption.kind.is_prose());
        let new_lines =
            captions.map(|caption| Line { text: &caption.text, kind: caption.kind, section: index });
        continue_outline(&mut lines, &new_lines.collect::<Vec<_>>());
        let file = section.file.as_deref().filter(|_| has_several_files);
        outlines.push(Outline {
            section,
            file: file.map(|file| inputs::name_within(&input.name, file)),
            lines,
        });
    }
    outlines
}

fn continue_outline<'a>(lines: &mut Vec<Line<'a>>, new_lines: &[Line<'a>]) {
    let Some(level) = new_lines.iter().map(Line::level).min() else { return };
    let mut to_replace = new_lines.iter().filter(|line| line.level() == level).count();
    let has_peer = lines.iter().any(|line| line.level() == level);
    while let Some(last) = lines.last().filter(|last| last.level() >= level && to_replace > 0) {
        // The first heading of its level replaces nothing: it stands under the plain lines above it.
        if !has_peer && last.level() == PLAIN && side::names_only_a_side(last.text) {
            break;
        }
        to_replace -= usize::from(last.level() == level);
        lines.pop();
    }
    // A table is of one side only, however many other lines stood around the last one's label.
    if new_lines.iter().any(names_a_role) {
        lines.retain(|line| !names_a_role(line));
    }
    lines.extend(new_lines);
    lines.drain(..lines.len().saturating_sub(DEEPEST));
}

fn names_a_role(line: &Line<'_>) -> bool {
    side::role(line.text).is_some() && side::names_only_a_side(line.text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Caption;

    /// The outline of each section, where a `|` separates captions and a `#` marks a heading.
    fn outlines(sections: &[&str]) -> Vec<String> {
        let caption = |text: &str| match text.strip_prefix('#') {
            Some(text) => Caption { text: text.to_owned(), kind: CaptionKind::Heading(2) },
            None => Caption { text: text.to_owned(), kind: CaptionKind::Label },
        };
        let sections = sections.iter().map(|text| Section::new(text.split('|').map(caption).collect(), None));
        let input = Results { sections: sections.collect(), ..Results::default() };
        let texts =
            |outline: &Outline<'_>| outline.lines.iter().map(|line| line.text).collect::<Vec<_>>().join("|");
        of_input(&input).iter().map(texts).collect()
    }

    #[test]
    fn a_plain_line_replaces_the_innermost_one() {
        assert_eq!(outlines(&["x86|a", "b", "arm|a", "b"]), ["x86|a", "x86|b", "arm|a", "arm|b"]);
    }

    #[test]
    fn a_heading_outlasts_plain_lines() {
        assert_eq!(outlines(&["#x86|a", "note|b", "#arm"]), ["x86|a", "x86|note|b", "arm"]);
    }

    #[test]
    fn a_side_replaces_the_side_before_it() {
        assert_eq!(outlines(&["Before|note", "After"]), ["Before|note", "After"]);
    }
}
