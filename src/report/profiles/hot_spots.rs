//! The text that lists each profile's hottest methods, regions and sources.
//!
//! For a large log this is millions of lines, so they are written on several threads, and without the
//! formatting machinery where that shows. A name is never broken, so that it can be searched for.

use super::rounded;
use crate::model::words::counted;
use crate::model::{Event, Quantity};
use crate::parallel;
use crate::profile::{Hot, Profiled};
use crate::report::grid::printable;
use std::io::{self, Write};

/// How many regions are shown, with their code.
const MOST_REGIONS: usize = 3;

/// One thread writes a page at a time, and one batch of pages is in memory at a time.
const PROFILES_PER_PAGE: usize = 64;
const PAGES_PER_BATCH: usize = 32;
const USUAL_BYTES_PER_PROFILE: usize = 4096;

pub(super) fn write(profiles: &[Profiled<'_>], top: usize, out: &mut impl Write) -> io::Result<()> {
    let names_inputs = profiles.iter().any(|profile| profile.input != profiles[0].input);
    // Every profile starts with an empty line, which the very first does without.
    let mut skipped_bytes = 1;
    for batch in profiles.chunks(PAGES_PER_BATCH * PROFILES_PER_PAGE) {
        for page in
            parallel::map(batch.chunks(PROFILES_PER_PAGE).collect(), |part| page(part, names_inputs, top))
        {
            out.write_all(&page.as_bytes()[std::mem::take(&mut skipped_bytes)..])?;
        }
    }
    Ok(())
}

fn page(profiles: &[Profiled<'_>], names_inputs: bool, top: usize) -> String {
    let mut page = String::with_capacity(profiles.len() * USUAL_BYTES_PER_PROFILE);
    for profiled in profiles {
        let summary = &profiled.summary;
        let events = summary.events.len().max(1);
        push_heading(&mut page, profiled, names_inputs);
        push_user_methods(&mut page, &summary.user_methods(&profiled.id.benchmark), top);
        let title = if summary.quantity() == Quantity::Allocation {
            " Types allocated\n"
        } else {
            " Hottest methods\n"
        };
        push_list(&mut page, title, &summary.methods(), top, events);
        push_list(&mut page, " Hottest regions\n", &summary.regions(), MOST_REGIONS.min(top), events);
        push_list(&mut page, " By source\n", &summary.sources(), top, events);
    }
    page
}

fn push_heading(
    page: &mut String,
    Profiled { input, id, condition, summary }: &Profiled<'_>,
    names_input: bool,
) {
    page.push('\n');
    if names_input {
        page.extend([&printable(input), ": "]);
    }
    page.extend([&printable(&id.to_string()), "  ", id.mode.name()]);
    if let Some(condition) = condition {
        page.extend(["  ", &printable(condition)]);
    }
    // `-prof stack` merges its forks, and is the only profiler with stacks that counts no samples.
    if summary.samples().is_some() || !summary.has_stacks() {
        page.extend(["  ", &counted(summary.forks.len(), "fork")]);
    }
    for (index, Event { name, count }) in summary.events.iter().enumerate() {
        page.extend([if index == 0 { "  " } else { ", " }, &printable(name)]);
        if summary.samples().is_some() {
            page.extend([" (", &count.to_string(), " samples)"]);
        }
    }
    page.push('\n');
}

fn push_user_methods(page: &mut String, methods: &[(String, f32)], most: usize) {
    page.extend((!methods.is_empty()).then_some(" Your methods, with the library code that they call\n"));
    for (name, share) in methods.iter().take(most) {
        push_share(page, *share);
        page.extend(["  ", &printable(name), "\n"]);
    }
}

fn push_list(page: &mut String, title: &str, spots: &[Hot<'_>], most: usize, events: usize) {
    page.extend((!spots.is_empty()).then_some(title));
    for spot in spots.iter().take(most) {
        spot.shares.0.iter().take(events).for_each(|&share| push_share(page, share));
        match (spot.symbol, spot.source) {
            ("", "") => {}
            (name, "") | ("", name) => page.extend(["  ", &printable(name)]),
            (symbol, source) => page.extend(["  ", &printable(symbol), "  (", &printable(source), ")"]),
        }
        page.push('\n');
        for (share, text) in spot.instructions() {
            page.push_str("    ");
            push_share(page, rounded(share));
            page.extend(["  ", &printable(text), "\n"]);
        }
    }
}

/// Appends `   74.91%`, as `{:8.2}%` would but several times as fast.
fn push_share(page: &mut String, share: f32) {
    let mut hundredths = ((share * 1e4 + 0.5) as u32).min(99_999);
    let mut text = *b"    0.00%";
    for place in [7, 6, 4, 3, 2] {
        if hundredths > 0 {
            text[place] = b'0' + (hundredths % 10) as u8;
        }
        hundredths /= 10;
    }
    page.push_str(str::from_utf8(&text).unwrap_or_default());
}
