//! Asks the user's own `git` about commits, and writes their files out. It builds nothing.
//!
//! The user's [`Repository`] is only ever read. The files of a commit or of the [`WorkingTree`] are put into a
//! temporary [`Checkout`], which is not one of the repository's worktrees, so there is nothing to undo however
//! jmhstat ends.

mod checkout;
mod edits;
mod range;
mod repository;
mod working_tree;

pub(crate) use checkout::check_out;
pub(crate) use edits::Edits;
pub(crate) use range::Range;
pub(crate) use repository::{Commit, LOCATION_VARIABLES, Repository};
pub(crate) use working_tree::WorkingTree;
