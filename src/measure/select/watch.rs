//! What a probe of one class path watches for: methods that must not be entered, and classes that must not be loaded.

use super::library::file_of;
use crate::error::{Error, Result};
use crate::jvm::class_file::{Outline, with_tripwires};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// A tripwire prints this, and then its number.
pub(super) const TRIPWIRE: &str = "jmhstat-tripwire ";

/// The end of the name of the jar that has the copies with tripwires.
pub(super) const JAR: &str = "jmhstat-tripwires.jar";

/// Classes are named as in a class file, such as `shop/Ledger`.
#[derive(Default)]
pub(super) struct Watch {
    /// Any use of one of these counts.
    pub whole_classes: BTreeSet<String>,
    /// The classes that have tripwires.
    pub copies: BTreeMap<String, WiredClass>,
    /// The method that has each tripwire, such as `shop.Ledger.total`.
    pub tripwires: Vec<String>,
}

pub(super) struct WiredClass {
    /// Of the methods that have tripwires.
    pub signatures: BTreeSet<String>,
    bytes: Vec<u8>,
}

/// The name of a class as Java writes it.
pub(super) fn dotted(class: &str) -> String {
    class.replace('/', ".")
}

impl Watch {
    /// Puts tripwires into the methods of these indices. `None` if that cannot be done.
    pub fn add_tripwires(&mut self, class: &Outline, bytes: &[u8], indices: &[usize]) -> Option<()> {
        if !indices.is_empty() {
            let numbered = indices.iter().zip(self.tripwires.len()..);
            let texts = numbered.map(|(&index, number)| (index, format!("{TRIPWIRE}{number}")));
            let bytes = with_tripwires(bytes, &texts.collect())?;
            let methods = indices.iter().map(|&index| &class.methods[index]);
            self.tripwires
                .extend(methods.clone().map(|method| format!("{}.{}", dotted(&class.name), method.name())));
            let signatures = methods.map(|method| method.signature.clone()).collect();
            self.copies.insert(class.name.clone(), WiredClass { signatures, bytes });
        }
        Some(())
    }

    pub fn classes(&self) -> impl Iterator<Item = &String> {
        self.whole_classes.iter().chain(self.copies.keys())
    }

    pub fn is_empty(&self) -> bool {
        self.classes().next().is_none()
    }

    pub fn write_jar(&self, path: &Path) -> Result<()> {
        let write = || -> io::Result<()> {
            let mut jar = zip::ZipWriter::new(BufWriter::new(File::create(path)?));
            let stored =
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            for (class, copy) in &self.copies {
                jar.start_file(file_of(class), stored)?;
                jar.write_all(&copy.bytes)?;
            }
            jar.finish()?.flush()
        };
        write().map_err(Error::io(path))
    }
}
