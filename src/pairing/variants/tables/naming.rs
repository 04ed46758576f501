//! Chooses, from all the text around a table, the label that names its side.
//!
//! Text differs in how far it can be trusted. `Before:` right above a table is its label, while the
//! word "old" in a sentence nearby may be about anything. So the text is taken in widening
//! [circles](Evidence), and a wider circle is used only if it makes the paste name both a base and a
//! candidate. One stray word cannot then turn the sides round.

use super::Table;
use crate::group::group_by;
use crate::model::side::{self, Leaning, Role};
use crate::model::{CaptionKind, RowSide};
use crate::pairing::outline::Line;
use foldhash::HashMap;

/// What a table is called.
#[derive(Clone)]
pub(super) struct Label<'t> {
    pub text: &'t str,
    /// Its words in lower case, without those that all its peers have. It is the same for
    /// `Inbox, on master` and `Outbox, on master`.
    pub key: String,
    pub leaning: Option<Leaning>,
}

impl Label<'_> {
    pub fn role(&self) -> Option<Role> {
        self.leaning?.role()
    }
}

/// The text in which a word for a side counts. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Evidence {
    /// The table's own label.
    Label,
    /// Headings further up, short remarks, and the name of its file.
    Outline,
    /// Long lines that end with a colon.
    LeadIn,
    /// Any sentence, where the table has no label.
    Sentence,
}

/// Labels the tables, and returns whether their sides had to be taken from sentences.
pub(super) fn label_all(tables: &mut [Table<'_>]) -> bool {
    let trusts_rows = trusts_rows(tables);
    let plain = plain_labels(tables);
    let labels_by = |evidence| {
        let texts = (0..tables.len()).map(|index| {
            row_label(&tables[index], trusts_rows)
                .or_else(|| side_label(tables, index, evidence))
                .or(plain[index])
        });
        labels(tables, &texts.collect::<Vec<_>>())
    };
    let (evidence, labels) = [Evidence::Outline, Evidence::LeadIn, Evidence::Sentence]
        .into_iter()
        .map(|evidence| (evidence, labels_by(evidence)))
        .find(|(_, labels)| has_both_roles(labels.iter().flatten().map(Label::role)))
        .unwrap_or_else(|| (Evidence::Label, labels_by(Evidence::Label)));
    tables.iter_mut().zip(labels).for_each(|(table, label)| table.label = label);
    evidence == Evidence::Sentence
}

fn has_both_roles(roles: impl Iterator<Item = Option<Role>> + Clone) -> bool {
    [Role::Base, Role::Candidate].into_iter().all(|wanted| roles.clone().any(|role| role == Some(wanted)))
}

/// Makes labels of the chosen texts. A word that all of a table's peers have says nothing about it.
fn labels<'t>(tables: &[Table<'t>], texts: &[Option<&'t str>]) -> Vec<Option<Label<'t>>> {
    let words: Vec<Vec<&str>> =
        texts.iter().map(|text| side::label_words(text.unwrap_or_default())).collect();
    let mut labels = vec![None; tables.len()];
    for peers in group_by(0..tables.len(), |&index| tables[index].benchmarks[0]).values() {
        let has_word = |peer: &usize, word: &str| side::is_one_of(word, &words[*peer]);
        let mut shared = words[peers[0]].clone();
        shared.retain(|word| peers.len() > 1 && peers.iter().all(|peer| has_word(peer, word)));
        for &index in peers {
            let mut telling = words[index].clone();
            telling.retain(|word| !side::is_one_of(word, &shared));
            let key = telling.join(" ").to_lowercase();
            labels[index] =
                texts[index].map(|text| Label { text, key, leaning: Leaning::of_words(&telling) });
        }
    }
    labels
}

/// The lines that stand right above a table, as opposed to those that it inherits.
fn lines_above<'t>(table: &Table<'t>) -> impl DoubleEndedIterator<Item = &'t Line<'t>> + Clone {
    let section = table.sources[0].section;
    table.outline.lines.iter().filter(move |line| line.section == section)
}

fn common_side<'t>(table: &Table<'t>) -> Option<&'t str> {
    match &table.outline.section.side {
        Some(RowSide::Common(side)) => Some(side),
        _ => None,
    }
}

/// Whether a sign or a word that all rows of a table have names its side. A `-` may be a diff's, but
/// it may also be a bullet, or a way to colour a row red.
fn trusts_rows(tables: &[Table<'_>]) -> bool {
    let signed = || tables.iter().filter(|table| common_side(table).is_some());
    let roles = || {
        tables.iter().filter_map(|table| match &table.outline.section.side {
            Some(RowSide::Common(side) | RowSide::Distinct(side)) => Some(side::role(side)),
            _ => None,
        })
    };
    let are_all_named = signed().all(|table| lines_above(table).any(|line| side::role(line.text).is_some()));
    let are_all_labelled = signed().all(|table| lines_above(table).next().is_some());
    // A diff begins with its base.
    let is_colouring = are_all_labelled && roles().next() == Some(Some(Role::Candidate));
    has_both_roles(roles()) && !are_all_named && !is_colouring
}

fn row_label<'t>(table: &Table<'t>, trusts_rows: bool) -> Option<&'t str> {
    match &table.outline.section.side {
        Some(RowSide::Distinct(side)) => Some(side),
        _ => common_side(table).filter(|_| trusts_rows),
    }
}

/// The text that names the side of the table at `index`, if any does within this circle.
fn side_label<'t>(tables: &[Table<'t>], index: usize, evidence: Evidence) -> Option<&'t str> {
    let table = &tables[index];
    let has_label = lines_above(table).any(Line::is_marked);
    let in_prose = |kind: CaptionKind| {
        let captions = table.outline.section.captions.iter().rev();
        captions.filter(|caption| caption.kind == kind).find_map(|caption| side_in_prose(&caption.text))
    };
    let in_outline = || {
        let lines = table.outline.lines.iter();
        best(lines.filter(|line| is_label(line) || line.section == table.sources[0].section))
            .or(table.outline.file.filter(|file| side::role(file).is_some()))
    };
    best(lines_above(table).filter(|line| is_label(line) && !is_title(tables, index, line)))
        .or_else(|| in_prose(CaptionKind::LeadIn).filter(|_| !has_label))
        .or_else(|| in_outline().filter(|_| evidence >= Evidence::Outline))
        .or_else(|| in_prose(CaptionKind::LeadIn).filter(|_| evidence >= Evidence::LeadIn))
        .or_else(|| in_prose(CaptionKind::Sentence).filter(|_| evidence >= Evidence::Sentence && !has_label))
}

fn is_label(line: &Line<'_>) -> bool {
    line.is_marked() || side::names_only_a_side(line.text)
}

/// Whether a line stands over the next table too, and is not this one's label: as `## New allocator`
/// may, with `2.7:` and `pooled:` below it.
fn is_title(tables: &[Table<'_>], index: usize, line: &Line<'_>) -> bool {
    let is_line = |other: &Line<'_>| std::ptr::eq(other.text, line.text);
    let covers = |table: &Table<'_>| table.outline.lines.iter().any(is_line);
    let mut below = tables[index].outline.lines.iter().skip_while(|other| !is_line(other)).skip(1);
    let covers_all = index == 0 && tables.last().is_some_and(covers);
    tables.get(index + 1).is_some_and(covers)
        && (below.any(Line::is_marked) || (covers_all && !side::names_only_a_side(line.text)))
}

/// Of the lines that name a side, the nearest of those that name nothing else.
fn best<'t>(lines: impl Iterator<Item = &'t Line<'t>>) -> Option<&'t str> {
    let named = lines
        .map(|line| line.text)
        .filter(|text| side::role(text).is_some() || side::names_only_a_side(text));
    named.max_by_key(|text| {
        (side::role(text).is_some() && side::names_only_a_side(text), side::role(text).is_some())
    })
}

/// The word in a sentence that names its side. Where it has words for both, one such as `before` or
/// `without` must settle it.
fn side_in_prose(text: &str) -> Option<&str> {
    let words = side::label_words(text);
    let role = Leaning::of_words(&words)?.role()?;
    let role_of = |word: &str| Leaning::of_word(word).and_then(Leaning::role);
    let deciding = words
        .iter()
        .find(|word| side::is_one_of(word, &["before", "after", "without"]) && role_of(word) == Some(role));
    let is_mixed = has_both_roles(words.iter().map(|word| role_of(word)));
    deciding.or_else(|| words.iter().find(|word| !is_mixed && role_of(word) == Some(role))).copied()
}

/// For each table, the text that best tells it from its peers, whether or not that names a side.
fn plain_labels<'t>(tables: &[Table<'t>]) -> Vec<Option<&'t str>> {
    let mut peers: HashMap<usize, usize> = HashMap::default();
    let mut peers_under: HashMap<(usize, &str), usize> = HashMap::default();
    for table in tables {
        *peers.entry(table.benchmarks[0]).or_default() += 1;
        for text in table.outline.lines.iter().map(|line| line.text).chain(table.outline.file) {
            *peers_under.entry((table.benchmarks[0], text)).or_default() += 1;
        }
    }
    let labels = tables.iter().map(|table| {
        let tables_under = |text: &str| peers_under[&(table.benchmarks[0], text)];
        let is_telling = |text: &str| tables_under(text) < peers[&table.benchmarks[0]];
        // A side is more likely to be named by `v2` than by `8 threads`, wherever that stands.
        let telling = table.outline.lines.iter().filter(|line| is_telling(line.text));
        let line = telling
            .max_by_key(|line| (!side::describes_setting(line.text) && line.is_marked(), line.is_marked()));
        let file = table.outline.file.filter(|file| is_telling(file));
        (file.filter(|file| tables_under(file) == 1))
            .or(line.map(|line| line.text))
            .or(file)
            .or_else(|| lines_above(table).next_back().map(|line| line.text))
            .or_else(|| common_side(table))
    });
    labels.collect()
}
