//! Reading a tileset's files, which must all be in its folder.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use flate2::read::GzDecoder;
use percent_encoding::percent_decode_str;

use crate::content::assets::{read_file, resolve, unreadable};
use crate::content::{Invalid, SceneError};
use crate::limits::MAX_TILE_BYTES;

pub(super) const DOWNLOAD_AGAIN: &str = "download or export the tileset again, or check it with the 3D Tiles Validator";

/// The folder of a tileset's first file.
pub(super) struct TilesetFolder {
    /// With no symbolic links, as every path that this gives is.
    root: PathBuf,
}

impl TilesetFolder {
    /// Returns the folder of a file, and the file's own path.
    pub fn of(file: &Path) -> Result<(Self, PathBuf), SceneError> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let root = folder.canonicalize().map_err(|error| unreadable(file, &error))?;
        let path = root.join(file.file_name().unwrap_or_default());
        Ok((Self { root }, path))
    }

    /// Returns the path of a URI that is written in the file `from`.
    pub fn locate(&self, from: &Path, uri: &str) -> Result<PathBuf, SceneError> {
        let refusal = |what: &str| {
            let help = "copy that into the tileset's folder, and name it by a relative path";
            Err(SceneError::new(
                from,
                &format!("it names `{:.200}`, which {what}", uri.escape_debug().to_string()),
                help,
            ))
        };
        let name = percent_decode_str(uri.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
        if name.starts_with("//") || name.split('/').next().is_some_and(|scheme| scheme.contains(':')) {
            return refusal("is not a file, and nothing is fetched");
        }
        let mut path = PathBuf::new();
        for part in resolve(from.parent().unwrap_or(from), &name).components() {
            if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
        }
        // A path that leaves is refused before it is looked up, so the message is the same whether or not it exists.
        let real = path.starts_with(&self.root).then(|| path.canonicalize().map_err(|error| unreadable(&path, &error)));
        real.transpose()?
            .filter(|real| real.starts_with(&self.root))
            .map_or_else(|| refusal("is outside the tileset's folder"), Ok)
    }
}

/// Reads a file. Servers keep tiles gzipped under their plain names, and downloads often do too.
pub(super) fn read_tile_file(path: &Path) -> Result<Vec<u8>, SceneError> {
    let bytes = read_file(path, MAX_TILE_BYTES)?;
    if !bytes.starts_with(b"\x1f\x8b") {
        return Ok(bytes);
    }
    let failed = |error| SceneError::new(path, &format!("it is truncated or damaged ({error})"), DOWNLOAD_AGAIN);
    let unpacked = || GzDecoder::new(&bytes[..]).take(MAX_TILE_BYTES + 1);
    let length = std::io::copy(&mut unpacked(), &mut std::io::sink()).map_err(failed)?;
    if length > MAX_TILE_BYTES {
        return Err(SceneError::new(
            path,
            &format!("it unpacks to over the limit of {MAX_TILE_BYTES} bytes"),
            "split the tile",
        ));
    }
    let mut plain = Vec::with_capacity(length as usize);
    unpacked().read_to_end(&mut plain).map(|_| plain).map_err(failed)
}

/// Returns the error for a breach of the format's rules.
pub(super) fn malformed(problem: impl Into<String>) -> Invalid {
    Invalid::new("", problem, DOWNLOAD_AGAIN)
}

/// Splits the first `count` bytes off `bytes`, which are the file's `what`.
pub(super) fn take<'a>(bytes: &mut &'a [u8], count: u64, what: &str) -> Result<&'a [u8], Invalid> {
    let left = bytes.len();
    let taken = usize::try_from(count).ok().and_then(|count| bytes.split_off(..count));
    taken.ok_or_else(|| malformed(format!("is truncated: its {what} needs {count} bytes, and {left} are left")))
}

/// Splits some little-endian 32-bit words off `bytes`.
pub(super) fn take_words<const N: usize>(bytes: &mut &[u8]) -> Result<[u64; N], Invalid> {
    let words = take(bytes, 4 * N as u64, "header")?.as_chunks().0;
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index]).into()))
}
