//! The report of perfasm, and of dtraceasm, xperfasm and xctraceasm, which share its layout.

use super::number::Number;
use crate::model::{Event, HotSpot, Instruction, Profile, Region, Shares};
use foldhash::HashSet;
use memchr::memmem::Finder;
use std::mem::take;
use std::sync::{Arc, LazyLock};

/// How many of a region's instructions are kept.
const HOT_INSTRUCTIONS: usize = 5;

/// Whether a report begins with this line. An excerpt may begin at any heading.
pub(super) fn starts(line: &str) -> bool {
    line.contains("PrintAssembly processed") || line.contains("....[Hottest ")
}

/// The first place in a report's bytes where something else may have begun. Searching for the
/// report's own end would be faster still, but would swallow whatever follows one that was cut.
pub(super) fn find_end(bytes: &[u8]) -> Option<usize> {
    static TABLE_HEADER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("Mode"));
    let is_sign = |&at: &usize| match bytes[at..] {
        [b'#', b' ', letter, ..] => letter.is_ascii_uppercase(),
        [b'"', ..] => bytes[..at].ends_with(b"esult "),
        [b'/', ..] => bytes[at..].starts_with(b"/op") || bytes[..at].ends_with(b"ops"),
        _ => false,
    };
    let sign = memchr::memchr3_iter(b'#', b'"', b'/', bytes).find(is_sign);
    TABLE_HEADER.find(&bytes[..sign.unwrap_or(bytes.len())]).or(sign)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Between,
    /// Below `[Hottest Region 1]`, where its name stands.
    RegionName,
    Code,
    Regions,
    Methods,
    Sources,
}

/// Reads the reports of one benchmark: one for each fork.
#[derive(Default)]
pub(super) struct Perfasm {
    done: Vec<Profile>,
    profile: Profile,
    place: Place,
    /// The length of the lines' prefix, learned from the last heading.
    margin: usize,
    /// The instructions of the regions whose code was listed, which are the first of `[Hottest Regions]`.
    listings: Vec<Region>,
    /// The rows of the list being read.
    rows: Vec<HotSpot>,
    /// The sum of that list, the rows left out of it included.
    total: Shares,
    /// Whether its cells are counts (`showCounts`), and not percentages.
    in_counts: bool,
    texts: HashSet<Arc<str>>,
}

impl Perfasm {
    /// Whether this is a line of code without samples, as most of a report is.
    pub fn passes_over(&self, line: &[u8]) -> bool {
        self.place == Place::Code && line.get(self.margin..self.margin + 7) == Some(b"       ")
    }

    /// Takes a line, and returns whether it belonged to the report.
    pub fn line(&mut self, line: &str) -> bool {
        let text = line.get(self.margin..).unwrap_or(line);
        let place = self.place;
        match place {
            Place::Code | Place::Regions | Place::Methods | Place::Sources if self.row(text) => return true,
            Place::RegionName if !text.trim_ascii().is_empty() && !text.contains("....") => {
                self.region(text.trim_ascii());
                return true;
            }
            _ => {}
        }
        if let Some(at) = line.find("....") {
            self.end_list();
            self.margin = at;
            let title = line[at..].trim_start_matches('.').trim_start_matches('[');
            let places = [
                ("Hottest Regions", Place::Regions),
                ("Hottest Region", Place::RegionName),
                ("Hottest Methods", Place::Methods),
                ("Distribution by", Place::Sources),
            ];
            match places.iter().find(|(start, _)| title.starts_with(start)) {
                Some((_, place)) => self.enter(*place),
                // The rule under a listing or a list: its total follows.
                None => self.place = Place::Between,
            }
        } else if line.contains("PrintAssembly processed") {
            self.end_profile();
        } else if let Some((name, count)) = event(line) {
            let name = self.shared(name);
            self.profile.events.push(Event { name, count });
        } else {
            return false;
        }
        true
    }

    /// Hands over the reports read so far.
    pub fn take(&mut self) -> Vec<Profile> {
        self.end_profile();
        take(&mut self.done)
    }

    fn enter(&mut self, place: Place) {
        // Excerpts have no first line to tell one report from the next.
        if place != Place::Sources && !self.profile.methods.is_empty() {
            self.end_profile();
        }
        self.place = place;
        self.profile.all_methods |= place == Place::Methods;
    }

    /// Starts a listing, named `c2, level 4, a.B::c, version 2` or `[0x1:0x2] in a.B::c`.
    fn region(&mut self, title: &str) {
        let tier = title.find(", level ").map_or(0, |at| at + 1);
        let (source, symbol) = match title[tier..].find(", ").filter(|_| !title.starts_with("[0x")) {
            Some(at) => (&title[..tier + at], &title[tier + at + 2..]),
            None => ("", title),
        };
        let spot = self.spot(source, symbol, Shares::default());
        self.listings.push(Region { spot, instructions: Vec::new() });
        self.place = Place::Code;
    }

    /// Takes a line that begins with a cell for each event.
    fn row(&mut self, text: &str) -> bool {
        let Some((shares, in_counts, rest)) = cells(text, self.profile.events.len()) else { return false };
        self.in_counts = in_counts;
        if self.place == Place::Code {
            self.instruction(shares.first(), rest);
            return true;
        }
        self.total.0.iter_mut().zip(shares.0).for_each(|(total, share)| *total += share);
        let rest = rest.trim_ascii();
        if rest.starts_with("<...other") {
            self.profile.all_methods &= self.place != Place::Methods;
        } else if self.place != Place::Sources || cells(rest, 1).is_none() {
            // Where a web page swallowed names such as `<kernel>`, the sources' rows ran together.
            let (source, symbol) =
                if self.place == Place::Sources { (rest, "") } else { source_and_symbol(rest) };
            let spot = self.spot(source, symbol, shares);
            self.rows.push(spot);
        }
        true
    }

    fn instruction(&mut self, share: f32, rest: &str) {
        let Some(region) = self.listings.last_mut() else { return };
        region.spot.shares.0[0] += share;
        let hot = &mut region.instructions;
        let place = hot.partition_point(|hotter| hotter.share >= share);
        if let Some(at) = (share > 0.0 && place < HOT_INSTRUCTIONS).then(|| rest.find("0x")).flatten() {
            let code = &rest[at..];
            hot.truncate(HOT_INSTRUCTIONS - 1);
            hot.insert(
                place,
                Instruction { share, text: code.split(';').next().unwrap_or(code).trim_ascii_end().into() },
            );
        }
    }

    fn spot(&mut self, source: &str, symbol: &str, shares: Shares) -> HotSpot {
        let symbol =
            symbol.strip_prefix("[0x").and_then(|rest| Some(rest.split_once("] in ")?.1)).unwrap_or(symbol);
        let symbol =
            symbol.strip_suffix(" bytes)").and_then(|rest| Some(rest.rsplit_once(" (")?.0)).unwrap_or(symbol);
        let symbol = without_numbered(without_numbered(symbol, ", compile id "), ", version ");
        // Before 1.13 there is no column of sources, and a library follows its symbol in brackets.
        let library =
            symbol.strip_suffix(')').filter(|_| source.is_empty()).and_then(|rest| rest.rsplit_once(" ("));
        let (symbol, source) = library.unwrap_or((symbol, source));
        HotSpot { symbol: self.shared(symbol), source: self.shared(source), shares }
    }

    fn shared(&mut self, text: &str) -> Arc<str> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text: Arc<str> = text.into();
            self.texts.insert(text.clone());
            text
        })
    }

    fn end_list(&mut self) {
        if self.rows.is_empty() {
            return;
        }
        let total =
            take(&mut self.total).0.map(|total| if self.in_counts && total > 0.0 { total } else { 100.0 });
        for row in &mut self.rows {
            row.shares.0.iter_mut().zip(total).for_each(|(share, total)| *share /= total);
        }
        let rows = self.rows.drain(..);
        match self.place {
            Place::Methods => self.profile.methods = rows.collect(),
            Place::Sources => self.profile.sources = rows.collect(),
            _ => {
                let mut listings = self.listings.drain(..);
                let region = |spot: HotSpot| {
                    let mut instructions = listings
                        .next()
                        .filter(|listing| listing.spot.symbol.starts_with(&*spot.symbol))
                        .map_or_else(Vec::new, |listing| listing.instructions);
                    instructions.iter_mut().for_each(|instruction| instruction.share /= total[0]);
                    Region { spot, instructions }
                };
                self.profile.regions = rows.map(region).collect();
            }
        }
    }

    fn end_profile(&mut self) {
        self.end_list();
        self.place = Place::Between;
        let mut profile = take(&mut self.profile);
        // An excerpt may have listings and no list of regions.
        for mut listing in self.listings.drain(..).filter(|_| !self.in_counts) {
            listing.spot.shares.0[0] /= 100.0;
            listing.instructions.iter_mut().for_each(|instruction| instruction.share /= 100.0);
            profile.regions.push(listing);
        }
        if !profile.methods.is_empty() || !profile.regions.is_empty() {
            self.done.push(profile);
        }
    }
}

/// ` Column 1: cycles (7341 events)`
fn event(line: &str) -> Option<(&str, u64)> {
    let (front, count) = line.trim_ascii_end().strip_suffix(" events)")?.rsplit_once(" (")?;
    let (_, name) = front.split_once("Column ")?.1.split_once(": ")?;
    Some((name, Number::parse_count(count)?))
}

/// The cells at the start of a row, whether they are counts, and the rest of it. A cell is blank
/// where it would be zero, so its column is told by where it ends.
fn cells(text: &str, events: usize) -> Option<(Shares, bool, &str)> {
    let bytes = text.as_bytes();
    let (mut shares, mut in_counts, mut end, mut next) = (Shares::default(), false, 0, 0);
    while events == 0 || next < events {
        let mut at = end + bytes[end..].iter().take_while(|&&byte| byte == b' ').count();
        let (mut digits, mut scale, start) = (0.0_f32, 0.0_f32, at);
        while let Some(&byte) = bytes.get(at).filter(|_| at - start < 16) {
            match byte {
                b'0'..=b'9' => (digits, scale) = (digits * 10.0 + f32::from(byte - b'0'), scale * 10.0),
                b'.' | b',' if at > start => scale = 1.0,
                _ => break,
            }
            at += 1;
        }
        let is_percent = bytes.get(at) == Some(&b'%');
        at += usize::from(is_percent);
        if at == start || !matches!(bytes.get(at), None | Some(b' ')) || (next > 0 && is_percent == in_counts)
        {
            break;
        }
        // Cells are 9 or 10 wide with percentages, and 8 or 9 with counts.
        let place = if is_percent { (2 * at).saturating_sub(6) / 19 } else { at.saturating_sub(2) / 8 };
        let column = if events == 1 { 0 } else { place.max(next) };
        if let Some(share) = shares.0.get_mut(column) {
            *share = digits / scale.max(1.0);
        }
        (in_counts, end, next) = (!is_percent, at, column + 1);
    }
    (next > 0).then(|| (shares, in_counts, &text[end..]))
}

/// Two spaces part the source from the symbol. Where spacing was lost, a compiler's tier still shows.
fn source_and_symbol(text: &str) -> (&str, &str) {
    let gap = text.as_bytes().windows(2).position(|two| two == b"  ");
    let tier =
        || text.find(", level ").map(|at| at + ", level 4".len()).filter(|&end| text.is_char_boundary(end));
    let (source, symbol) = text.split_at(gap.or_else(tier).unwrap_or(0));
    (source, symbol.trim_ascii_start())
}

/// Drops a last part such as `, version 3`.
fn without_numbered<'a>(symbol: &'a str, part: &str) -> &'a str {
    symbol.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(part).unwrap_or(symbol)
}
