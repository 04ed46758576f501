//! Writes a file whole or not at all, and tells its checksum and its kind.
//!
//! The content is first staged in a temporary file beside its target, and then moved into place. Staging
//! several files before moving any means that a full disk replaces none of them.

use crate::error::{Error, Result};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{Builder, NamedTempFile};

/// New content, on disk beside its file. Dropped, it leaves no trace.
pub(crate) struct Staged {
    content: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, content: &[u8]) -> Result<Self> {
        Self::stage(path, content).map_err(|cause| unwritable(path, &cause))
    }

    fn stage(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // A link is written through, and not replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let earlier = target.metadata().ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file() || earlier.permissions().readonly()) {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut content =
            Builder::new().prefix(".jmhstat").make_in(target.parent().unwrap_or(&target), create)?;
        earlier.map_or(Ok(()), |earlier| content.as_file().set_permissions(earlier.permissions()))?;
        content.as_file_mut().write_all(bytes)?;
        content.as_file().sync_all()?;
        Ok(Self { content, target })
    }

    pub fn commit(self) -> Result<()> {
        self.content
            .persist(&self.target)
            .map(drop)
            .map_err(|failure| unwritable(&self.target, &failure.error))
    }
}

/// Creates a folder that git does not show as a change. One that exists is left as it is, since it
/// may hold files of the user's.
pub(crate) fn create_ignored_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(folder.join(".gitignore"), "*\n"))
        .map_err(Error::io(folder))
}

/// The size and the CRC-32 of a file, as a jar lists them.
pub(crate) type Checksum = (u64, u32);

pub(crate) fn checksum(path: &Path) -> Result<Checksum> {
    let mut reader = flate2::CrcReader::new(std::fs::File::open(path).map_err(Error::io(path))?);
    let size = io::copy(&mut reader, &mut io::sink()).map_err(Error::io(path))?;
    Ok((size, reader.crc().sum()))
}

/// Whether a file's name ends in one of these, in any case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::io(path)(io::Error::other(format!("cannot be written: {cause}")))
}
