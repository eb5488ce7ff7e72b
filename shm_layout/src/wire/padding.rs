//! Zero-padded fields of a fixed size, which hold text or encoded values.

/// Pads `bytes` with zeroes. Returns `None` if they don't fit.
pub(super) fn padded<const N: usize>(bytes: &[u8]) -> Option<[u8; N]> {
    let mut field = [0; N];
    field.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(field)
}

/// Returns the UTF-8 text before the first zero or invalid byte.
pub(super) fn padded_text(bytes: &[u8]) -> &str {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    valid.split('\0').next().unwrap_or_default()
}
