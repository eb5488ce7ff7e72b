//! What each release recorded in `tests/golden`, which every later one must still open or serve.
//! `docs/testing.md` says how to record a release.

mod comparison;
mod header;
mod packet;
mod save;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Sandbox, files_under};

fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each release's folder.
fn releases() -> Vec<PathBuf> {
    let folders = Vec::from_iter(fs::read_dir(in_package("tests/golden")).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!folders.is_empty());
    folders
}

fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, fs::read(file).unwrap()).unwrap();
    }
}

/// A sandbox with a copy of a release's scene in it.
fn sandbox(release: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_folder(&release.join("scene"), &sandbox.path(""));
    sandbox
}

/// Nothing is written unless all of it could be recorded.
fn record(release: &Path) -> Result<(), String> {
    if release.exists() {
        return Err(format!("{} is recorded, and later releases are held to it; raise the version", release.display()));
    }
    let draft = tempfile::tempdir().unwrap();
    copy_folder(&in_package("tests/all/golden/scene"), &draft.path().join("scene"));
    for record in [save::record, packet::record, transcript::record, header::record] {
        record(draft.path());
    }
    // Every sandbox lies in the temporary folder, so that is how a path of this machine would start.
    let place = std::env::temp_dir().join("");
    for file in files_under(draft.path()) {
        let bytes = fs::read(&file).unwrap();
        let text = zstd::decode_all(&bytes[..]).unwrap_or(bytes);
        assert!(!String::from_utf8_lossy(&text).contains(place.to_str().unwrap()), "{} has a path", file.display());
    }
    copy_folder(draft.path(), release);
    Ok(())
}

#[test]
#[ignore = "it writes into the source tree, once for each release"]
fn record_this_release() {
    save::be_the_game_if_asked();
    record(&in_package("tests/golden").join(env!("CARGO_PKG_VERSION"))).unwrap();
}

#[test]
fn recording_works_and_never_overwrites_a_release() {
    save::be_the_game_if_asked();
    let folder = tempfile::tempdir().unwrap();
    let release = folder.path().join("next");
    record(&release).unwrap();
    transcript::check(&release);
    assert!(record(&release).unwrap_err().contains("raise the version"));
}
