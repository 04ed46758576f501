//! The report of perfasm, and of dtraceasm, xperfasm and xctraceasm, which share its layout.

mod cells;
mod listing;
mod sites;

use crate::model::{Event, HotSpot, Profile, Region, Shares};
use crate::read::line::{find, has};
use crate::read::number::Number;
use cells::cells;
use listing::Listing;
use memchr::memmem::Finder;
use sites::{Layout, Sites};
use std::mem::take;
use std::sync::LazyLock;

/// Whether a report begins with this line. An excerpt may begin at any heading.
pub(in crate::read) fn starts(line: &str) -> bool {
    has(line, "PrintAssembly processed") || has(line, "....[Hottest ")
}

/// Whether this is one of the sentences between a report's lists.
pub(in crate::read) fn is_remark(line: &str) -> bool {
    has(line, "event") || has(line, "processed")
}

/// The first place in a report's bytes where something else may have begun. Searching for the
/// report's own end would be faster still, but would swallow whatever follows one that was cut.
pub(in crate::read) fn find_end(bytes: &[u8]) -> Option<usize> {
    static TABLE_HEADER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("Mode"));
    let is_sign = |&at: &usize| match bytes[at..] {
        [b'#', b' ', letter, ..] => letter.is_ascii_uppercase(),
        [b'"', ..] => bytes[..at].ends_with(b"esult "),
        [b'/', ..] => bytes[at..].starts_with(b"/op") || bytes[..at].ends_with(b"ops"),
        _ => false,
    };
    let sign = memchr::memchr3_iter(b'#', b'"', b'/', bytes).find(is_sign)?;
    // A unit may be that of a table's first row, whose header has no sign of its own.
    (bytes[sign] == b'/').then(|| TABLE_HEADER.find(&bytes[..sign])).flatten().or(Some(sign))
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
pub(in crate::read) struct Perfasm {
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
    listing: Listing,
    sites: Sites,
}

impl Perfasm {
    /// Takes a line without decoding it, if it is a row or a line of code, as most of a report is.
    pub fn plain_line(&mut self, line: &[u8]) -> bool {
        let is_unsampled = self.place == Place::Code
            && line.get(self.margin..).and_then(<[u8]>::first_chunk) == Some(b"       ");
        is_unsampled || line.is_empty() || (self.margin == 0 && self.row(line))
    }

    /// Takes a line, and returns whether it belonged to the report.
    pub fn line(&mut self, line: &str) -> bool {
        let text = line.get(self.margin..).unwrap_or(line);
        if self.row(text.as_bytes()) {
            return true;
        }
        let rule = find(line, "....");
        if self.place == Place::RegionName && !text.trim_ascii().is_empty() && rule.is_none() {
            let site = self.sites.get(Layout::Title, text.trim_ascii().as_bytes());
            self.listings
                .push(Region { spot: HotSpot { site, shares: Shares::default() }, instructions: Vec::new() });
            self.place = Place::Code;
            return true;
        }
        if let Some(at) = rule {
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
        } else if line.ends_with("<totals>") {
        } else if has(line, "PrintAssembly processed") {
            self.end_profile();
        } else if let Some((name, count)) = event(line) {
            self.profile.events.push(Event { name: name.into(), count });
        } else {
            return has(line, "<total for region");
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

    /// Takes a line that begins with a cell for each event.
    fn row(&mut self, text: &[u8]) -> bool {
        if matches!(self.place, Place::Between | Place::RegionName) {
            return false;
        }
        let Some((shares, in_counts, rest)) = cells(text, self.profile.events.len()) else { return false };
        self.in_counts = in_counts;
        if let Some(region) = self.listings.last_mut().filter(|_| self.place == Place::Code) {
            region.spot.shares.0[0] += shares.first();
            self.listing.line(shares.first(), rest);
            return true;
        }
        self.total.0.iter_mut().zip(shares.0).for_each(|(total, share)| *total += share);
        let rest = rest.trim_ascii();
        if rest.starts_with(b"<...other") || rest.starts_with(b"&lt;...other") {
            self.profile.all_methods &= self.place != Place::Methods;
        } else if self.place != Place::Sources {
            self.rows.push(HotSpot { site: self.sites.get(Layout::Row, rest), shares });
        } else if cells(rest, 1).is_none() {
            // Where a web page swallowed names such as `<kernel>`, the sources' rows ran together.
            self.rows.push(HotSpot { site: self.sites.get(Layout::Source, rest), shares });
        }
        true
    }

    fn end_list(&mut self) {
        if let Some(region) = self.listings.last_mut().filter(|_| self.place == Place::Code) {
            region.instructions = self.listing.take();
        }
        if self.rows.is_empty() {
            return;
        }
        // A list that was trimmed by hand has no line to say so.
        self.profile.all_methods &=
            self.place != Place::Methods || self.in_counts || self.total.first() > 99.0;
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
                        .filter(|listing| listing.spot.site.symbol.starts_with(&*spot.site.symbol))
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
        profile.all_methods &= !profile.methods.is_empty();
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
