//! What is left once everything has ended.

use std::fs;
use std::path::PathBuf;

use farfield_shm::wire::PacketInfo;
use farfield_shm::{Manifest, Reader};

use crate::harness::*;

/// Whether a process was started in the sandbox, or by one that was.
pub fn belongs_to(sandbox: &Sandbox, pid: u32) -> bool {
    fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|folder| folder == sandbox.path("").canonicalize().unwrap())
}

pub fn processes_of(sandbox: &Sandbox) -> usize {
    processes().filter(|&pid| belongs_to(sandbox, pid)).count()
}

/// The open sockets whose paths lead into the sandbox.
fn sockets_of(sandbox: &Sandbox) -> usize {
    fs::read_to_string("/proc/net/unix").unwrap().matches(sandbox.path("").to_str().unwrap()).count()
}

/// The files of the save that a killed writer began.
fn unfinished(sandbox: &Sandbox) -> Vec<PathBuf> {
    let is_unfinished = |file: &PathBuf| file.extension().is_some_and(|end| end == "partial" || end == "draft");
    files_under(&sandbox.path("")).into_iter().filter(is_unfinished).collect()
}

pub fn audit(sandbox: &Sandbox, segments: &[String]) -> Result<String, String> {
    let files = [sandbox.leftovers(), unfinished(sandbox)].concat();
    let counts = [
        (processes_of(sandbox), "processes"),
        (segments.iter().map(|segment| segments_like(segment)).sum(), "segments"),
        (sockets_of(sandbox), "sockets"),
        (files.len(), "runtime, temporary or unfinished files"),
    ];
    let text = counts.map(|(count, what)| format!("{count} {what}")).join(", ");
    if counts.iter().all(|(count, _)| *count == 0) { Ok(text) } else { Err(format!("{text}: {files:?}")) }
}

#[test]
fn each_kind_of_thing_that_can_be_left_is_noticed() {
    let sandbox = Sandbox::new();
    let sim = sandbox.start(&["sim", "ball.toml", "--paused"]);
    // From its first whole packet on, it is never caught writing a blob.
    let mut reader = Reader::new(&sandbox.world());
    wait_for("a whole packet", || {
        reader.poll().filter(|packet| packet.info.flags & PacketInfo::LOADING == 0).map(drop)
    });
    drop(reader);
    let segments = [wait_for("the world", || Manifest::read(&sandbox.world()).ok()).segment.address];
    let left = || audit(&sandbox, &segments).unwrap_err();
    assert!(left().starts_with("1 processes, 1 segments, 1 sockets, 1 runtime"), "{}", left());
    drop(sim);
    assert!(left().starts_with("0 processes, 1 segments, 0 sockets, 1 runtime"), "{}", left());
    farfield_shm::clear_world(&sandbox.world());
    assert!(audit(&sandbox, &segments).is_ok());
    for file in ["tmp/stray", "save/cells/half.partial"] {
        sandbox.write(file, "");
        assert!(left().contains(file));
    }
}
