//! Tells the symbol and the source in a row's text.
//!
//! A large log repeats the same few hundred rows, so each text is taken apart once and remembered.

use crate::model::Site;
use crate::read::line::visible;
use foldhash::HashMap;
use std::sync::Arc;

/// How many texts are remembered.
const MAX_KNOWN: usize = 4096;

/// Where a text stands, which decides how it is laid out.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// `c2, level 4, a.B::c, version 2`, or `[0x1:0x2] in a.B::c`.
    Title,
    /// `c2, level 4  a.B::c, version 2`
    Row,
    /// `c2, level 4`
    Source,
}

/// The sites of the texts seen lately, for each [`Layout`]. Most come again in the next report.
#[derive(Default)]
pub(super) struct Sites([HashMap<Box<[u8]>, Arc<Site>>; 3]);

impl Sites {
    pub fn get(&mut self, layout: Layout, text: &[u8]) -> Arc<Site> {
        let known = &mut self.0[layout as usize];
        if let Some(site) = known.get(text) {
            return site.clone();
        } else if known.len() == MAX_KNOWN {
            known.clear();
        }
        known.entry(text.into()).or_insert(Arc::new(site(layout, visible(text).trim_ascii()))).clone()
    }
}

fn site(layout: Layout, text: &str) -> Site {
    let (source, symbol) = match layout {
        Layout::Title => parts_of_title(text),
        Layout::Row => parts_of_row(text),
        Layout::Source => (text, ""),
    };
    let symbol =
        symbol.strip_prefix("[0x").and_then(|rest| Some(rest.split_once("] in ")?.1)).unwrap_or(symbol);
    let symbol =
        symbol.strip_suffix(" bytes)").and_then(|rest| Some(rest.rsplit_once(" (")?.0)).unwrap_or(symbol);
    let symbol = without_numbered(without_numbered(symbol, ", compile id "), ", version ");
    // Before 1.13 there is no column of sources, and a library follows its symbol in brackets.
    let library =
        symbol.strip_suffix(')').filter(|_| source.is_empty()).and_then(|rest| rest.rsplit_once(" ("));
    let (symbol, source) = library.unwrap_or((symbol, source));
    Site { symbol: symbol.into(), source: source.into() }
}

/// A comma parts the source from the symbol, but a compiler's tier has a comma of its own.
fn parts_of_title(text: &str) -> (&str, &str) {
    let start = text.find(", level ").map_or(0, |comma| comma + 1);
    let comma = text[start..].find(", ").filter(|_| !text.starts_with("[0x"));
    comma.map_or(("", text), |comma| (&text[..start + comma], &text[start + comma + 2..]))
}

/// Two spaces part the source from the symbol. Where spacing was lost, a tier or a library still shows.
fn parts_of_row(text: &str) -> (&str, &str) {
    let gap = text.as_bytes().windows(2).position(|two| two == b"  " || two[0] == b'\t');
    let end = gap.or_else(|| end_of_tier(text)).or_else(|| end_of_library(text));
    let (source, symbol) = text.split_at(end.unwrap_or(0));
    (source, symbol.trim_ascii_start())
}

fn end_of_tier(text: &str) -> Option<usize> {
    text.find(", level ").map(|comma| comma + ", level 4".len()).filter(|&end| text.is_char_boundary(end))
}

fn end_of_library(text: &str) -> Option<usize> {
    let (word, rest) = text.split_once(' ')?;
    let is_library = word.contains(".so") || word.contains("kernel") || word == "interpreter";
    (is_library && !rest.starts_with('(')).then_some(word.len())
}

/// Drops a last part such as `, version 3`.
fn without_numbered<'a>(symbol: &'a str, part: &str) -> &'a str {
    symbol.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(part).unwrap_or(symbol)
}
