//! Resolving, reading and decoding the files that scenes and models name.

use std::borrow::Cow;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use crate::content::SceneError;
use crate::content::error::closest_match;

/// The most entries of a folder that are searched for a name similar to a missing one.
const SIBLINGS_SEARCHED: usize = 2_000;

/// Returns the path of `name` relative to `folder`. The name may use Windows' separators.
pub(in crate::content) fn resolve(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name);
    if path.exists() { path } else { folder.join(name.replace('\\', "/")) }
}

/// Reads a regular file of at most `limit` bytes.
pub(in crate::content) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let (file, length) = open_file(path, limit)?;
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

/// Opens a regular file of at most `limit` bytes, and returns it with its length. Pipes and devices are refused, as
/// they may never end.
pub(in crate::content) fn open_file(path: &Path, limit: u64) -> Result<(fs::File, u64), SceneError> {
    let failed = |error| unreadable(path, &error);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "it is a folder" } else { "it is a pipe or a device" };
        return Err(SceneError::new(path, what, "name an ordinary file"));
    }
    if metadata.len() > limit {
        let problem = format!("it has {} bytes, and the limit leaves room for {limit}", metadata.len());
        return Err(SceneError::new(path, &problem, "make it smaller, or split it up"));
    }
    Ok((fs::File::open(path).map_err(failed)?, metadata.len()))
}

pub(in crate::content) fn unreadable(path: &Path, error: &std::io::Error) -> SceneError {
    match error.kind() {
        ErrorKind::NotFound => SceneError::new(path, "there is no such file", &help_for_missing(path)),
        _ => SceneError::new(path, &format!("it can't be read: {error}"), "check the path and its permissions"),
    }
}

fn help_for_missing(path: &Path) -> String {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(SIBLINGS_SEARCHED);
    let siblings: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match closest_match(&name, siblings.iter().map(String::as_str)) {
        Some(sibling) => format!("did you mean `{sibling}`?"),
        None => "check the path; one written in a file is relative to that file".to_owned(),
    }
}

/// Decodes UTF-8, or UTF-16 that has a byte-order mark, and drops the mark.
pub(in crate::content) fn decode_text<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, SceneError> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
    let error = SceneError::new(path, &format!("it is not {} text", encoding.name()), "save it as UTF-8");
    Err(error.at(&text, at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
}
