//! What a JVM is started from: a JDK, a class path and flags.
//!
//! A [`Side`] names them, and is plain data that a run folder stores. `Jdk` and `ClassPath` are what is found
//! on this machine under those names, each with a digest that tells whether it is still the same.

#[cfg(feature = "cli")]
pub(crate) mod class_file;
#[cfg(feature = "cli")]
mod class_path;
#[cfg(feature = "cli")]
mod contents;
#[cfg(feature = "cli")]
mod flags;
#[cfg(feature = "cli")]
pub(crate) mod jdk;
mod side;

pub(crate) use side::Side;
#[cfg(feature = "cli")]
pub(crate) use {
    class_path::{ClassPath, FileReader},
    contents::{MANIFEST, VERSIONS},
    flags::{JavaOptions, OVERRIDING_VARIABLE, split_flags},
    jdk::Jdk,
    side::{EditedFiles, Module},
};
