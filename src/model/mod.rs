//! What was measured: the plain data that the readers produce and everything else consumes.

mod environment;
mod identity;
mod measurement;
mod note;
mod profile;
mod results;
mod section;
mod selection;
pub(crate) mod side;
mod stage;
mod stopping;
mod unit;
pub(crate) mod words;

pub(crate) use environment::{Environment, Nmt};
pub(crate) use identity::{Abbreviations, Identity, Mode, Params, UNNAMED, tidy};
pub(crate) use measurement::{Measurement, NMT_OWN, RSS_PEAK, SCORE};
pub use note::Note;
pub(crate) use note::NoteCode;
pub(crate) use profile::stacks::Stacks;
pub(crate) use profile::{
    Event, FileContents, HotSpot, Instruction, Profile, ProfileFile, Quantity, Region, Shares, Site, Stack,
    frame,
};

pub use results::Results;
pub(crate) use results::{Entry, Origin};
pub(crate) use section::{Caption, CaptionKind, RowSide, Section};

pub(crate) use selection::{Changes, Names, Selection};
pub(crate) use stage::Stage;
pub(crate) use stopping::StoppingRule;
pub(crate) use unit::{Direction, Unit};
