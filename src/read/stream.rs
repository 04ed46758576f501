//! A window onto the input, through which a file of any size is read in bounded memory.
//!
//! A `BufReader` would not do, because the readers look ahead: they search the window for the end of
//! a profile, and parse a whole JSON record in place. The window grows only where one line or record
//! does not fit in it.

use crate::error::{Error, ErrorKind, Result};
use memchr::{memchr_iter, memchr2, memrchr2};
use std::io::{self, Read};
use std::ops::Range;

/// Small enough to stay in the second-level cache between the read and the scans of it.
pub(super) const WINDOW: usize = 256 << 10;

/// The longest line. A whole log that lost its line breaks is one line.
const MAX_LINE: usize = 16 << 20;

/// Room for a table's header above its first row.
const LOOK_BACK: usize = 2 << 10;

pub(super) struct Stream<R> {
    source: R,
    buffer: Vec<u8>,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// Where in the buffer the line is that was returned last.
    last_line: Range<usize>,
    /// How many line ends have been passed.
    lines: u64,
    is_counted: bool,
    /// Whether the source has ended.
    is_exhausted: bool,
    /// How many bytes came before the buffer.
    dropped: u64,
}

impl<R: Read> Stream<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: vec![0; WINDOW],
            start: 0,
            end: 0,
            last_line: 0..0,
            lines: 0,
            is_counted: true,
            is_exhausted: false,
            dropped: 0,
        }
    }

    /// Gives up line numbers for speed: they still ascend, but leave out what is skipped.
    pub fn uncounted(self) -> Self {
        Self { is_counted: false, ..self }
    }

    /// How many bytes have been passed.
    pub fn passed(&self) -> u64 {
        self.dropped + self.start as u64
    }

    /// What is left of the input, read or not.
    pub fn into_reader(mut self) -> impl Read {
        self.buffer.truncate(self.end);
        io::Cursor::new(self.buffer.split_off(self.start)).chain(self.source)
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The number of the line in which the unread bytes begin.
    pub fn line(&self) -> u64 {
        self.lines + 1
    }

    pub fn consume(&mut self, bytes: usize) {
        if self.is_counted {
            self.lines += memchr_iter(b'\n', &self.unread()[..bytes]).count() as u64;
        }
        self.start += bytes;
    }

    /// Fills the window, and doubles it first if it is full. Returns whether more may follow.
    pub fn fill(&mut self) -> io::Result<bool> {
        self.dropped += self.start as u64;
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        while self.end < self.buffer.len() {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => {
                    self.is_exhausted = true;
                    return Ok(false);
                }
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// The next line and its number. Lines end with LF, CRLF or CR.
    #[inline(always)]
    pub fn next_line(&mut self) -> Result<Option<(&[u8], u64)>> {
        let mut more = true;
        let (length, taken) = loop {
            let unread = self.unread();
            match memchr2(b'\n', b'\r', unread) {
                Some(end) if unread[end..].starts_with(b"\r\n") => break (end, end + 2),
                // A CR at the very end of the window may be half of a CRLF.
                Some(end) if &unread[end..] != b"\r" || !more => break (end, end + 1),
                _ if unread.len() >= MAX_LINE => {
                    let cause = format!("a line is longer than the limit of {} MiB", MAX_LINE >> 20);
                    let kind = if self.lines == 0 { ErrorKind::NotJmh } else { ErrorKind::Malformed };
                    return Err(Error::new(kind, cause).at_line(self.line()));
                }
                _ if more => more = self.fill()?,
                _ if unread.is_empty() => return Ok(None),
                _ => break (unread.len(), unread.len()),
            }
        };
        self.last_line = self.start..self.start + length;
        self.start += taken;
        self.lines += 1;
        Ok(Some((self.last_line(), self.lines)))
    }

    /// Offers `take` the lines of the window that end with LF, until it refuses one. For a long run of
    /// short lines, this costs less than asking for each.
    pub fn offer_lines(&mut self, mut take: impl FnMut(&[u8]) -> bool) {
        let unread = &self.buffer[self.start..self.end];
        let mut taken = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', unread) {
            if unread[end] == b'\r' || !take(&unread[taken..end]) {
                break;
            }
            taken = end + 1;
            self.lines += 1;
        }
        self.start += taken;
    }

    /// The line that [`Self::next_line`] has just returned.
    pub fn last_line(&self) -> &[u8] {
        &self.buffer[self.last_line.clone()]
    }

    /// Makes that line unread again.
    pub fn put_back_line(&mut self) {
        self.start = self.last_line.start;
        self.lines -= 1;
    }

    /// The unread bytes, of which there are at least `wanted` unless the input ends first.
    pub fn look_ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.unread().len() < wanted && !self.is_exhausted {
            self.fill()?;
        }
        Ok(self.unread())
    }

    /// Passes over whole lines, up to the one in which `find` finds something. `find` sees at least
    /// [`LOOK_BACK`] bytes before each place, and the last bytes of the input are never passed over.
    pub fn skip_to(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> io::Result<()> {
        loop {
            let (unread, found) = (self.unread(), find(self.unread()));
            let before = &unread[..found.unwrap_or(unread.len().saturating_sub(LOOK_BACK))];
            let whole_lines =
                memrchr2(b'\n', b'\r', before).map_or(0, |end| end + usize::from(before[end] == b'\n'));
            self.consume(whole_lines);
            let left = self.unread().len();
            if found.is_some() || left > WINDOW / 2 || (!self.fill()? && self.unread().len() == left) {
                return Ok(());
            }
        }
    }
}

/// A source that reports how many bytes each read gave. The watcher may refuse them with an error.
pub(super) struct Watched<R, W> {
    source: R,
    watcher: W,
}

impl<R: Read, W: FnMut(u64) -> io::Result<()>> Watched<R, W> {
    pub fn new(source: R, watcher: W) -> Self {
        Self { source, watcher }
    }
}

impl<R: Read, W: FnMut(u64) -> io::Result<()>> Read for Watched<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        (self.watcher)(count as u64).map(|()| count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: &[u8]) -> Vec<(usize, u64)> {
        let (mut stream, mut lines) = (Stream::new(bytes), Vec::new());
        while let Some((line, number)) = stream.next_line().unwrap() {
            lines.push((line.len(), number));
        }
        lines
    }

    #[test]
    fn knows_three_line_ends_and_none() {
        assert_eq!(lines(b"a\nbb\r\nccc\rdddd"), [(1, 1), (2, 2), (3, 3), (4, 4)]);
    }

    #[test]
    fn a_crlf_split_between_windows_is_one_line_end() {
        let bytes = [vec![b'x'; WINDOW - 1], b"\r\ny\r".to_vec()].concat();
        assert_eq!(lines(&bytes), [(WINDOW - 1, 1), (1, 2)]);
    }

    #[test]
    fn offered_lines_are_counted_and_the_first_that_is_not_taken_comes_next() {
        for (bytes, next) in
            [(&b"a\nb\nc\nno\nd\n"[..], "no"), (b"a\nb\nc\nd\r\n", "d"), (b"a\nb\nc\ne", "e")]
        {
            let (mut stream, mut taken) = (Stream::new(bytes), Vec::new());
            stream.next_line().unwrap();
            stream.offer_lines(|line| {
                taken.extend(line);
                line != b"no"
            });
            assert!(taken.starts_with(b"bc"));
            assert_eq!(stream.next_line().unwrap(), Some((next.as_bytes(), 4)));
        }
    }

    #[test]
    fn refuses_an_endless_line() {
        let error = Stream::new(io::repeat(b'x')).next_line().unwrap_err();
        assert!(error.to_string().contains("16 MiB"));
    }
}
