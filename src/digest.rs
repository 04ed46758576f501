//! Names for things, made from their contents.

use sha2::{Digest, Sha256};

/// How many bytes of the hash make a name.
const BYTES: usize = 16;

/// A name that is the same only for the same parts in the same order.
pub(crate) fn digest(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        // The length keeps "ab", "c" apart from "a", "bc".
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize()[..BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether `name` has the form of a [`digest`].
pub(crate) fn is_digest(name: &str) -> bool {
    name.len() == 2 * BYTES && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
