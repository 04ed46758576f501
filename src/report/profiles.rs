//! Hot spots and their differences, for `profile`.

use super::grid::{self, Column, Grid, printable};
use super::{figures, sheet};
use crate::compare::SCHEMA;
use crate::model::words::counted;
use crate::model::{Event, Identity, Note};
use crate::parallel;
use crate::profile::{Hot, Moved, Profiled, Shift, Survey};
use crate::report::Layout;
use anstyle::Style;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// How many regions the text shows the code of.
const REGIONS: usize = 3;

/// How many profiles one thread writes at a time.
const PAGE: usize = 64;

#[derive(Serialize)]
struct Document<'s, 'a> {
    schema: u32,
    #[serde(serialize_with = "profiles")]
    profiles: &'s [Profiled<'a>],
    differences: &'s [Moved],
    notes: &'s [Note],
}

#[derive(Serialize)]
struct Profile<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    input: &'a str,
    forks: usize,
    events: &'a [Event],
    methods: Vec<Spot<'a>>,
    regions: Vec<Spot<'a>>,
    sources: Vec<Spot<'a>>,
}

#[derive(Serialize)]
struct Spot<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<&'a str>,
    source: &'a str,
    share: f32,
    /// Of each event.
    shares: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Vec<Instruction<'a>>>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    share: f32,
    text: &'a str,
}

/// JMH prints hundredths of a percent; further digits are only the noise of arithmetic.
fn rounded(share: f32) -> f32 {
    (share * 1e6).round() / 1e6
}

fn instructions<'a>(region: &Hot<'a>) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
    let (all, weight) = region.instructions;
    all.iter().map(move |own| Instruction { share: rounded(own.share * weight), text: &own.text })
}

impl<'a> Spot<'a> {
    fn of(hot: &Hot<'a>, events: usize) -> Self {
        let shares = hot.shares.0.iter().take(events.max(1)).copied().map(rounded).collect();
        Self {
            symbol: Some(hot.symbol),
            source: hot.source,
            share: rounded(hot.shares.first()),
            shares,
            instructions: None,
        }
    }
}

/// One at a time, so that a large log's are never all in memory.
fn profiles<S: Serializer>(all: &&[Profiled<'_>], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(all.iter().map(|Profiled { input, id, summary }| {
        let events = summary.events.len();
        Profile {
            id,
            input,
            forks: summary.forks(),
            events: &summary.events,
            methods: summary.methods().iter().map(|hot| Spot::of(hot, events)).collect(),
            regions: summary
                .regions()
                .iter()
                .map(|hot| Spot { instructions: Some(instructions(hot).collect()), ..Spot::of(hot, events) })
                .collect(),
            sources: summary
                .sources()
                .iter()
                .map(|hot| Spot { symbol: None, ..Spot::of(hot, events) })
                .collect(),
        }
    }))
}

pub(crate) fn json(survey: &Survey<'_>, out: &mut impl Write) -> io::Result<()> {
    let Survey { profiles, differences, notes } = survey;
    serde_json::to_writer_pretty(&mut *out, &Document { schema: SCHEMA, profiles, differences, notes })?;
    writeln!(out)
}

/// `top` is how many methods are listed.
pub(crate) fn text(survey: &Survey<'_>, top: usize, out: &mut impl Write) -> io::Result<()> {
    let has_inputs = survey.profiles.iter().any(|own| own.input != survey.profiles[0].input);
    let pages = |profiles: &[Profiled<'_>]| {
        let mut page = String::with_capacity(PAGE << 12);
        for profiled in profiles {
            page.extend((!std::ptr::eq(profiled, &survey.profiles[0])).then_some('\n'));
            hot_spots(&mut page, profiled, has_inputs, top);
        }
        page
    };
    for batch in survey.profiles.chunks(32 * PAGE) {
        parallel::map(batch.chunks(PAGE).collect(), pages)
            .iter()
            .try_for_each(|page| out.write_all(page.as_bytes()))?;
    }
    let mut page = String::new();
    survey.differences.iter().for_each(|moved| difference(&mut page, moved, top));
    page.extend((!survey.notes.is_empty()).then_some('\n'));
    survey.notes.iter().for_each(|note| {
        grid::paragraph(&mut page, "note: ", note.message(), Style::new(), Layout::default().width)
    });
    out.write_all(page.as_bytes())
}

/// `  74.91%`, without the cost of formatting a float: a large log has millions.
fn push_share(page: &mut String, share: f32) {
    let hundredths = ((share * 1e4 + 0.5) as u32).min(99_999);
    let digit = |power: u32| {
        if power > 100 && hundredths < power { b' ' } else { b'0' + (hundredths / power % 10) as u8 }
    };
    for byte in [b' ', b' ', digit(10_000), digit(1000), digit(100), b'.', digit(10), digit(1), b'%'] {
        page.push(char::from(byte & 0x7f));
    }
}

fn hot_spots(
    page: &mut String,
    Profiled { input, id, summary }: &Profiled<'_>,
    has_inputs: bool,
    top: usize,
) {
    let events: Vec<String> =
        summary.events.iter().map(|event| format!("{} ({} samples)", event.name, event.count)).collect();
    let title =
        format!("{}{id}  {}", if has_inputs { format!("{input}: ") } else { String::new() }, id.mode.name());
    page.extend([
        &*printable(&title),
        "  ",
        &counted(summary.forks(), "fork"),
        "  ",
        &printable(&events.join(", ")),
    ]);
    page.truncate(page.trim_end().len());
    page.push('\n');
    let mut list = |title: &str, spots: &[Hot<'_>], most: usize| {
        page.extend((!spots.is_empty()).then_some(title));
        for spot in spots.iter().take(most) {
            spot.shares.0.iter().take(events.len().max(1)).for_each(|&share| push_share(page, share));
            for (text, [open, close]) in [
                (spot.symbol, ["  ", ""]),
                (spot.source, if spot.symbol.is_empty() { ["  ", ""] } else { ["  (", ")"] }),
            ] {
                if !text.is_empty() {
                    page.extend([open, &printable(text), close]);
                }
            }
            page.push('\n');
            for Instruction { share, text } in instructions(spot) {
                page.push_str("    ");
                push_share(page, share);
                page.extend(["  ", &printable(text), "\n"]);
            }
        }
    };
    list(" Hottest methods\n", &summary.methods(), top);
    list(" Hottest regions\n", &summary.regions(), REGIONS.min(top));
    list(" By source\n", &summary.sources(), top);
}

fn difference(page: &mut String, moved: &Moved, top: usize) {
    let Moved { id, baseline, variant, difference } = moved;
    let [base, candidate] = [difference.base, difference.candidate].map(|time| figures::number(time, 0.0));
    let title =
        format!("Where the time moved in {id}: {baseline} {base}, {variant} {candidate} {}", difference.unit);
    page.push('\n');
    grid::paragraph(page, "", &title, Style::new(), Layout::default().width);

    let mut largest: Vec<&Shift> = difference.methods.iter().collect();
    largest.sort_by(|a, b| b.growth.abs().total_cmp(&a.growth.abs()));
    largest.truncate(top);
    largest.sort_by(|a, b| b.growth.total_cmp(&a.growth));
    let time = |time: Option<f64>| {
        time.map_or_else(|| "unlisted".to_owned(), |time| figures::signed(time).replace('+', ""))
    };
    let row = |shift: &Shift| {
        let verdict = match shift.growth > 0.0 {
            _ if !shift.is_significant() => "",
            true => "grew",
            false => "shrank",
        };
        vec![time(shift.base), time(shift.candidate), sheet::growth(shift), verdict.to_owned(), shift.name()]
    };
    let rows: Vec<Vec<String>> = largest.into_iter().map(row).collect();
    let mut columns =
        [baseline.as_str(), variant, "change (95% sampling error)"].map(Column::number).to_vec();
    columns.extend(["", "method"].map(Column::text));
    let grid = Grid::new(columns, &rows);
    grid.head(page, Style::new());
    rows.iter().for_each(|cells| grid.row(page, cells, |_| Style::new()));
}
