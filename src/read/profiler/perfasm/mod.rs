//! The report of perfasm, and of dtraceasm, xperfasm and xctraceasm, which share its layout.
//!
//! A report has the code of its hottest regions, and then three lists: of regions, of methods and of
//! sources. A dotted rule with a title opens each part, and one without a title closes it. Every row
//! begins with a cell for each event. Reports make up nearly all of a large log, so rows are taken as
//! bytes, and only the few that are kept are decoded.

mod cells;
mod listing;
mod sites;

use crate::model::{Event, HotSpot, Profile, Quantity, Region, Shares};
use crate::read::line::{find, has};
use crate::read::number::Number;
use cells::{Cells, Columns};
use listing::Listing;
use sites::{Layout, Sites};
use std::mem::take;

const BLANK_PERCENTAGE: &[u8; 7] = b"       ";

/// Percentages are rounded, so a whole list may add up to a little less than 100.
const WHOLE_LIST_PERCENT: f32 = 99.0;

/// Whether a report begins with this line. An excerpt may begin at any heading.
pub(super) fn starts(line: &str) -> bool {
    opens_report(line) || has(line, "....[Hottest ")
}

/// Whether this is one of the lines above a fork's list of events. Which of them JMH prints depends
/// on whether it could, and was asked to, disassemble the code.
pub(in crate::read) fn opens_report(line: &str) -> bool {
    ["PrintAssembly processed", "PrintAssembly skipped", "No address lines detected", "Perf output processed"]
        .iter()
        .any(|opening| has(line, opening))
}

/// The part of a report that is being read.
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

impl Place {
    /// The part that a dotted rule opens. A rule without a title closes a part.
    fn under_rule(rule: &str) -> Self {
        let title = rule.trim_start_matches('.').trim_start_matches('[');
        let places = [
            ("Hottest Regions", Self::Regions),
            ("Hottest Region", Self::RegionName),
            ("Hottest Methods", Self::Methods),
            ("Distribution by", Self::Sources),
        ];
        places
            .into_iter()
            .find(|(start, _)| title.starts_with(start))
            .map_or(Self::Between, |(_, place)| place)
    }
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
    /// Whether the list of methods leaves none out.
    has_all_methods: bool,
    columns: Columns,
    listing: Listing,
    sites: Sites,
}

impl Perfasm {
    /// Takes a line without decoding it, if it is a row or a line of code, as most of a report is.
    pub fn plain_line(&mut self, line: &[u8]) -> bool {
        let text = line.get(self.margin..).unwrap_or_default();
        if self.place == Place::Code && text.first_chunk() == Some(BLANK_PERCENTAGE) {
            // Most lines of code have no samples. Only a count can be so wide that it begins later.
            if !self.columns.are_percentages {
                self.row(text);
            }
            return true;
        }
        line.is_empty() || (self.margin == 0 && self.row(line))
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
        if let Some(margin) = rule {
            self.end_list();
            self.margin = margin;
            self.enter(Place::under_rule(&line[margin..]));
        } else if line.ends_with("<totals>") {
            // The totals are added up from the rows, which also works for an excerpt.
        } else if opens_report(line) {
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
        if !matches!(place, Place::Sources | Place::Between) && !self.profile.methods.is_empty() {
            self.end_profile();
        }
        self.place = place;
        self.has_all_methods |= place == Place::Methods;
    }

    /// Takes a line that begins with a cell for each event.
    fn row(&mut self, text: &[u8]) -> bool {
        if matches!(self.place, Place::Between | Place::RegionName) {
            return false;
        }
        let Some(Cells { shares, are_counts, voids_earlier_rows, rest }) =
            self.columns.cells(text, self.profile.events.len())
        else {
            return false;
        };
        self.in_counts = are_counts;
        if let Some(region) = self.listings.last_mut().filter(|_| self.place == Place::Code) {
            if voids_earlier_rows {
                self.listing = Listing::default();
            }
            region.spot.shares.0[0] += shares.first();
            self.listing.line(shares.first(), rest);
            return true;
        }
        self.total.0.iter_mut().zip(shares.0).for_each(|(total, share)| *total += share);
        let rest = rest.trim_ascii();
        if rest.starts_with(b"<...other") || rest.starts_with(b"&lt;...other") {
            self.has_all_methods &= self.place != Place::Methods;
        } else if self.place != Place::Sources {
            self.rows.push(HotSpot { site: self.sites.get(Layout::Row, rest), shares });
        } else if Columns::default().cells(rest, 1).is_none() {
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
        self.has_all_methods &=
            self.place != Place::Methods || self.in_counts || self.total.first() > WHOLE_LIST_PERCENT;
        let total =
            take(&mut self.total).0.map(|total| if self.in_counts && total > 0.0 { total } else { 100.0 });
        for row in &mut self.rows {
            row.shares.0.iter_mut().zip(total).for_each(|(share, total)| *share /= total);
        }
        match self.place {
            Place::Methods => self.profile.methods = self.rows.drain(..).collect(),
            Place::Sources => self.profile.sources = self.rows.drain(..).collect(),
            _ => self.profile.regions = self.regions_with_code(total[0]),
        }
    }

    /// Joins the list of regions with the code that was listed for the first of them. `total` is
    /// what the cells of the first event add up to.
    fn regions_with_code(&mut self, total: f32) -> Vec<Region> {
        let mut listings = self.listings.drain(..);
        let regions = self.rows.drain(..).map(|spot| {
            let mut instructions = listings
                .next()
                .filter(|listing| listing.spot.site.symbol.starts_with(&*spot.site.symbol))
                .map_or_else(Vec::new, |listing| listing.instructions);
            instructions.iter_mut().for_each(|instruction| instruction.share /= total);
            Region { spot, instructions }
        });
        regions.collect()
    }

    fn end_profile(&mut self) {
        self.end_list();
        self.place = Place::Between;
        self.columns = Columns::default();
        let mut profile = take(&mut self.profile);
        let has_all_methods = take(&mut self.has_all_methods);
        profile.unlisted_limit = match profile.methods.last() {
            Some(_) if has_all_methods => 0.0,
            Some(coldest) => coldest.shares.first(),
            None => 1.0,
        };
        // An excerpt without its events is taken for a profile of perf's default event, which is time.
        profile.quantity =
            profile.events.first().map_or(Quantity::Time, |event| Quantity::of_event(&event.name));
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
