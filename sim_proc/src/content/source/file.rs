//! Files, as people's tools save and name them.

use std::borrow::Cow;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::SceneError;
use crate::content::invalid::nearest;

/// Entries of a folder that are searched for a name like a missing one.
const SIBLINGS_SEARCHED: usize = 2_000;

/// The file that a file in `folder` calls `name`, perhaps with Windows' separators.
pub(in crate::content) fn resolve(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name);
    if path.exists() { path } else { folder.join(name.replace('\\', "/")) }
}

/// The bytes of an ordinary file. Pipes and devices are refused, as they may never end.
pub(in crate::content) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => SceneError::new(path, "there is no such file", &cure_for_missing(path)),
        _ => SceneError::new(path, &format!("it can't be read: {error}"), "check the path and its permissions"),
    };
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "it is a folder" } else { "it is a pipe or a device" };
        return Err(SceneError::new(path, what, "name an ordinary file"));
    }
    if metadata.len() > limit {
        let problem = format!("it has {} bytes, and the limit leaves room for {limit}", metadata.len());
        return Err(SceneError::new(path, &problem, "make it smaller, or split it up"));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

fn cure_for_missing(path: &Path) -> String {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(SIBLINGS_SEARCHED);
    let siblings: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, siblings.iter().map(String::as_str)) {
        Some(sibling) => format!("did you mean `{sibling}`?"),
        None => "check the path; one written in a file is relative to that file".to_owned(),
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark, without the mark.
pub(in crate::content) fn decode_text<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, SceneError> {
    let error = |problem| SceneError::new(path, problem, "save it as UTF-8");
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
        units.collect::<Result<String, _>>().map(Cow::Owned).map_err(|_| error("it is broken UTF-16"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            Err(error("it looks like UTF-16 without a byte-order mark"))
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map(Cow::Borrowed).map_err(|fault| {
            let at = fault.valid_up_to();
            let text = String::from_utf8_lossy(&rest[..rest.len().min(at + 80)]);
            error("it is not UTF-8 text").at(&text, at..at + char::REPLACEMENT_CHARACTER.len_utf8())
        }),
    }
}
