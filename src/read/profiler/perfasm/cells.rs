//! The cells of event counts with which a row begins.

use crate::model::Shares;

/// The cells at the start of a row, whether they are counts, and the rest of it. A cell is blank
/// where it would be zero, so its column is told by where it ends.
pub(super) fn cells(bytes: &[u8], events: usize) -> Option<(Shares, bool, &[u8])> {
    let (mut shares, mut in_counts, mut end, mut next) = (Shares::default(), false, 0, 0);
    while events == 0 || next < events {
        let mut at = end + bytes[end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let (mut digits, mut scale, start) = (0.0_f32, 0.0_f32, at);
        while let Some(&byte) = bytes.get(at).filter(|_| at - start < 16) {
            match byte {
                b'0'..=b'9' => (digits, scale) = (digits * 10.0 + f32::from(byte - b'0'), scale * 10.0),
                b'.' | b',' if at > start => scale = 1.0,
                _ => break,
            }
            at += 1;
        }
        let is_percent = bytes.get(at) == Some(&b'%');
        at += usize::from(is_percent);
        if at == start
            || !matches!(bytes.get(at), None | Some(b' ' | b'\t'))
            || (next > 0 && is_percent == in_counts)
        {
            break;
        }
        // Cells are 9 or 10 wide with percentages, and 8 or 9 with counts.
        let place = if is_percent { (2 * at).saturating_sub(6) / 19 } else { at.saturating_sub(2) / 8 };
        let column = if events == 1 { 0 } else { place.max(next) };
        if let Some(share) = shares.0.get_mut(column) {
            *share = digits / scale.max(1.0);
        }
        (in_counts, end, next) = (!is_percent, at, column + 1);
    }
    (next > 0).then(|| (shares, in_counts, &bytes[end..]))
}
