//! Unpacks gzip, zip and tar, in which CI systems store their artifacts.
//!
//! An archive is known by its first bytes and not by its name, so it can come from a pipe. Nothing
//! is written to disk. Because a small archive can unpack to any size, all its layers and members
//! share one [`Allowance`].

use super::collection::Collection;
use super::stream::Watched;
use super::{Reader, Reading, room};
use crate::error::{Error, ErrorKind, Result};
use flate2::read::MultiGzDecoder;
use std::cell::Cell;
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A tar file begins with the name of its first member, and has its mark after that.
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_START: usize = 257;

/// The most that one archive may unpack to.
const MOST_UNPACKED: u64 = 2 << 30;

/// Beyond this size, an archive may also grow by no more than [`MOST_GROWTH`]. JMH's output packs
/// to between a fifth and a fiftieth, so this only stops, and early, what is made to exhaust us.
const ALWAYS_ALLOWED: u64 = 32 << 20;
const MOST_GROWTH: u64 = 200;

/// A zip file has its index at the end, and so is held in memory.
const LARGEST_ZIP: u64 = 512 << 20;

/// How many archives may be inside one another. A `.tgz` file is two.
const MOST_LAYERS: usize = 4;

/// Counts the bytes that go into an archive's unpacking and those that come out.
#[derive(Default)]
struct Allowance {
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

impl Allowance {
    /// Fails if `bytes` more would be too many.
    fn check(&self, bytes: u64) -> io::Result<()> {
        let total = self.unpacked.get().saturating_add(bytes);
        let limit = if total > MOST_UNPACKED {
            format!("{} GiB", MOST_UNPACKED >> 30)
        } else if total > ALWAYS_ALLOWED.max(MOST_GROWTH * self.packed.get()) {
            format!("{MOST_GROWTH} times its packed size")
        } else {
            return Ok(());
        };
        Err(io::Error::other(format!("unpacks to more than the limit of {limit}; unpack it first")))
    }

    fn spent_by(&self, unpacked: impl Read) -> impl Read {
        Watched::new(unpacked, |bytes| {
            self.check(bytes).map(|()| self.unpacked.set(self.unpacked.get() + bytes))
        })
    }
}

/// Reads a source that may be an archive.
pub(super) fn read(reader: &Reader, name: &str, source: &mut dyn Read) -> Result<Reading> {
    let allowance = Allowance::default();
    let mut source = Watched::new(source, |bytes| {
        allowance.packed.set(allowance.packed.get() + bytes);
        room::check_size(allowance.packed.get())
    });
    Unpacker { reader, allowance: &allowance, layers: 0 }.read(name, &mut source)
}

#[derive(Clone, Copy)]
enum Packing {
    Gzip,
    Zip,
    Tar,
}

impl Packing {
    fn of(start: &[u8]) -> Option<Self> {
        if start.starts_with(GZIP_MAGIC) {
            Some(Self::Gzip)
        } else if start.starts_with(ZIP_MAGIC) {
            Some(Self::Zip)
        } else {
            // Text may have that word there too, but has no zero byte to end a name.
            (start.get(TAR_MAGIC_START..) == Some(TAR_MAGIC) && start.contains(&0)).then_some(Self::Tar)
        }
    }
}

#[derive(Clone, Copy)]
struct Unpacker<'a> {
    reader: &'a Reader,
    allowance: &'a Allowance,
    /// How many archives are around what it reads.
    layers: usize,
}

impl Unpacker<'_> {
    fn read(self, name: &str, source: &mut dyn Read) -> Result<Reading> {
        let mut start = Vec::new();
        let length = TAR_MAGIC_START + TAR_MAGIC.len();
        source.take(length as u64).read_to_end(&mut start).map_err(Error::io(name.as_ref()))?;
        let mut source = start.as_slice().chain(source);
        let inner = Self { layers: self.layers + 1, ..self };
        match Packing::of(&start) {
            None => self.reader.read_named(name, &mut source),
            Some(_) if inner.layers > MOST_LAYERS => {
                Err(damaged(name, format!("archives are nested deeper than the limit of {MOST_LAYERS}")))
            }
            Some(Packing::Gzip) => {
                inner.read(name, &mut self.allowance.spent_by(MultiGzDecoder::new(source)))
            }
            Some(Packing::Zip) => inner.read_zip(name, &mut source),
            Some(Packing::Tar) => inner.read_tar(name, &mut source),
        }
    }

    /// Reads the members as the files of a directory.
    fn read_zip(self, name: &str, source: &mut dyn Read) -> Result<Reading> {
        let mut bytes = Vec::new();
        source.take(LARGEST_ZIP).read_to_end(&mut bytes).map_err(Error::io(name.as_ref()))?;
        if source.read(&mut [0]).map_err(Error::io(name.as_ref()))? > 0 {
            return Err(damaged(name, format!("it is larger than the limit of {} MiB", LARGEST_ZIP >> 20)));
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(name, cause))?;
        if archive.has_duplicate_names() {
            return Err(damaged(name, "two of its files have the same name, so one would hide the other"));
        }
        let mut collection = Collection::new(name);
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(|cause| damaged(name, cause))?;
            let (path, size) = (String::from_utf8_lossy(member.name_raw()).into_owned(), member.size());
            let is_file = !member.is_dir();
            drop(member);
            if is_file && collection.wants(&path)? {
                let full_name = format!("{name}/{path}");
                self.allowance.check(size).map_err(Error::io(name.as_ref()))?;
                let member = archive.by_index(index).map_err(|cause| damaged(&full_name, cause))?;
                let mut member = self.allowance.spent_by(member);
                collection.refuse_run_folder(&path, &mut member)?;
                collection.add(&path, self.read(&full_name, &mut member)?)?;
            }
        }
        Ok(collection.finish())
    }

    fn read_tar(self, name: &str, source: &mut dyn Read) -> Result<Reading> {
        let mut archive = tar::Archive::new(source);
        let mut collection = Collection::new(name);
        for member in archive.entries().map_err(|cause| damaged(name, cause))? {
            let mut member = member.map_err(|cause| damaged(name, cause))?;
            let path = String::from_utf8_lossy(&member.path_bytes()).trim_start_matches("./").to_owned();
            let kind = member.header().entry_type();
            if kind.is_symlink() || kind.is_hard_link() {
                collection.add_link(&path);
            } else if !kind.is_dir() && collection.wants(&path)? {
                collection.refuse_run_folder(&path, &mut member)?;
                collection.add(&path, self.read(&format!("{name}/{path}"), &mut member)?)?;
            }
        }
        Ok(collection.finish())
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Malformed, format!("cannot be unpacked: {cause}")).in_file(name)
}
