//! Reads tables that have a column for each side.
//!
//! ```text
//! | Benchmark | Before      | After       | Units |
//! | Oven.fire | 120.4 ± 1.1 | 240.8 ± 2.3 | ns/op |
//!
//! Benchmark  (size)  Unit    Before  Error  After   Error  Gain
//! Oven.fire     256  ops/ms  4200.0   21.5  8400.0   39.1  2.00
//! ```
//!
//! The [`finder`] recognises such a table by its [`heading`]s and its first row. Each line is then cut
//! into its cells by the table's [`layout`], and gives one of the [`rows`] for each side, labelled with the
//! heading of that side's column.

mod finder;
mod heading;
mod layout;
mod rows;
mod score;
mod unit;

pub(super) use finder::Finder;
pub(super) use rows::Columns;
