//! Lays the story out as plain text, and as Markdown.

use super::headline::Tone;
use super::story::{Item, Section, Story};
use crate::model::words::counted;
use crate::report::markdown::{Page, escape};
use crate::report::{Layout, grid, printable};
use anstyle::{AnsiColor, Style};

/// The most findings in a section, and the most benchmarks under a finding.
const MOST_ITEMS: usize = 15;
const MOST_LINES: usize = 12;

/// How many bytes of a comment a section may take.
const ROOM_FOR_SECTION: usize = 12_000;

const BOLD: Style = Style::new().bold();

fn left_out(count: usize, noun: &str) -> String {
    format!("and {}, which the HTML and JSON reports list", counted(count, &format!("more {noun}")))
}

/// The lines of an item that are shown, and a last one for those that are not.
fn shown_lines(item: &Item) -> impl Iterator<Item = String> {
    let rest = (item.lines.len() > MOST_LINES).then(|| left_out(item.lines.len() - MOST_LINES, "benchmark"));
    item.lines.iter().take(MOST_LINES).map(|(_, line)| line.clone()).chain(rest)
}

struct Text {
    out: String,
    layout: Layout,
}

pub(super) fn text(story: &Story, layout: Layout) -> String {
    let style = match story.tone {
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Warning => AnsiColor::Yellow.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Neutral => BOLD,
    };
    let mut text = Text { out: String::new(), layout };
    text.say("", &story.headline, style);
    story.sections.iter().for_each(|section| text.section(section));
    text.out.push('\n');
    story.basis.iter().for_each(|sentence| text.say("", sentence, Style::new()));
    story.notes.iter().for_each(|note| text.say("note: ", note, Style::new()));
    text.out.push('\n');
    text.say("", &story.closing, style);
    text.out
}

impl Text {
    fn say(&mut self, lead: &str, words: &str, style: Style) {
        let style = if self.layout.colour { style } else { Style::new() };
        grid::paragraph(&mut self.out, lead, words, style, self.layout.width);
    }

    fn section(&mut self, section: &Section) {
        self.out.push('\n');
        self.say("", section.title, BOLD);
        for (index, item) in section.items.iter().take(MOST_ITEMS).enumerate() {
            if index > 0 {
                self.out.push('\n');
            }
            self.say("  ", &item.sentence, Style::new());
            shown_lines(item).for_each(|line| self.say("  - ", &line, Style::new()));
            item.remarks.iter().for_each(|remark| self.say("  ", remark, Style::new()));
            item.command.iter().for_each(|words| self.command(words));
        }
        if section.items.len() > MOST_ITEMS {
            self.say("  ", &left_out(section.items.len() - MOST_ITEMS, "finding"), Style::new());
        }
    }

    /// A long command is continued with backslashes, so that it can still be pasted into a shell.
    fn command(&mut self, words: &[String]) {
        const CONTINUED: &str = " \\";
        let mut line = "  Next:".to_owned();
        for word in words.iter().map(|word| printable(word)) {
            if line.len() + 1 + word.len() + CONTINUED.len() > self.layout.width {
                self.out.extend([&line, CONTINUED, "\n"]);
                line = "   ".to_owned();
            }
            line.extend([" ", &word]);
        }
        self.out.extend([&line, "\n"]);
    }
}

pub(super) fn markdown(story: &Story) -> String {
    let mark = match story.tone {
        Tone::Good => "✅ ",
        Tone::Warning => "⚠️ ",
        Tone::Bad => "❌ ",
        Tone::Neutral => "",
    };
    let mut page = Page(format!("### {mark}{}\n", escape(&story.headline)));
    for section in &story.sections {
        let items = section.items.iter().map(markdown_item);
        if section.needs_attention {
            page.lines(&format!("#### {}\n\n", section.title), items, ROOM_FOR_SECTION, "finding");
        } else {
            page.folded(section.title, section.items.len(), "", items, ROOM_FOR_SECTION);
        }
    }
    page.lines("", [escape(&story.basis.join(" ")) + "\n"], ROOM_FOR_SECTION, "line");
    page.lines("", story.notes.iter().map(|note| format!("- {}\n", escape(note))), ROOM_FOR_SECTION, "note");
    page.0
}

fn markdown_item(item: &Item) -> String {
    let mut blocks = vec![format!("**{}**", escape(&item.sentence))];
    blocks.push(shown_lines(item).map(|line| format!("- {}", escape(&line))).collect::<Vec<_>>().join("\n"));
    blocks.push(item.remarks.iter().map(|remark| escape(remark)).collect::<Vec<_>>().join(" "));
    if let Some(words) = &item.command {
        // The command is one line that begins with a word, so nothing in it can close the fence.
        blocks.push(format!("Next:\n\n```sh\n{}\n```", printable(&words.join(" "))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n\n"
}
