//! Tests of saves that another release, or another program, has written to.

use std::fs;

use farfield_shm::wire::BlobId;
use rusqlite::Connection;
use tempfile::TempDir;

use super::*;
use crate::content::{Library, Scene};
use crate::world::GameKind;

fn config(scene: &str) -> RunConfig {
    RunConfig::new(Scene::parse(scene).unwrap(), "scene.toml".into(), GameKind::of::<()>())
}

/// Returns a save of an empty world, with three ticks in its journal.
fn saved() -> TempDir {
    let folder = TempDir::new().unwrap();
    let (save, mut run) = (Save::for_writing(folder.path()).unwrap(), Run::new(config(""), 0).unwrap());
    let mut journal = save.begin(run.snapshot(0, Some("the world began"))).unwrap();
    let tick = |number| {
        run.tick().unwrap();
        JournalEntry { number, tick_id: run.tick_id(), inputs: Vec::new(), hash: Some(run.hash()) }
    };
    let update = JournalUpdate { entries: (1..=3).map(tick).collect(), ..JournalUpdate::default() };
    save.append(&mut journal, &update, &Library::default()).unwrap();
    folder
}

fn journal_of(folder: &TempDir) -> Connection {
    Connection::open(Journal::file_in(folder.path())).unwrap()
}

/// Resumes a save and adds an entry to it. Returns the tick that it resumed at.
fn resume(folder: &TempDir) -> Result<u64, RunError> {
    let (save, library) = (Save::for_writing(folder.path())?, Library::default());
    let Recovered { run, mut journal, entry, .. } = recover(&save, &library, GameKind::of::<()>(), &mut |_, _| ())?;
    let entries = vec![JournalEntry { number: entry + 1, tick_id: run.tick_id(), ..JournalEntry::default() }];
    save.append(&mut journal, &JournalUpdate { entries, ..JournalUpdate::default() }, &library)?;
    Ok(run.tick_id().tick)
}

#[test]
fn an_input_of_a_later_release_is_refused_and_kept() {
    let (folder, inputs) = (saved(), r#"[{"change": {"act": {"op": "explode"}}}]"#);
    let sum = entry_checksum(2, TickId { timeline: 0, tick: 2 }, Some(inputs));
    journal_of(&folder).execute("UPDATE entries SET inputs = ?, checksum = ? WHERE number = 2", (inputs, sum)).unwrap();
    let refusal = resume(&folder).unwrap_err().to_string();
    assert!(["journal.sqlite", "entry 2", "explode", "newer"].iter().all(|word| refusal.contains(word)), "{refusal}");
    assert_eq!(journal_of(&folder).query_row("SELECT count(*) FROM entries", [], |row| row.get(0)), Ok(3));
}

#[test]
fn a_journal_with_an_altered_schema_is_read_without_running_its_views_or_triggers() {
    let endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT max(n) FROM up";
    for (change, tick) in [
        ("ALTER TABLE entries ADD COLUMN author TEXT".into(), 3),
        ("ALTER TABLE pace DROP COLUMN pace".into(), 3),
        ("ALTER TABLE entries DROP COLUMN checksum".into(), 0),
        (format!("DROP TABLE pace; CREATE VIEW pace AS SELECT 1 AS number, ({endless}) AS pace"), 3),
        (format!("CREATE TRIGGER stall AFTER INSERT ON entries BEGIN SELECT ({endless}); END"), 3),
    ] {
        let folder = saved();
        journal_of(&folder).execute_batch(&change).unwrap();
        assert_eq!(resume(&folder).map_err(|error| error.to_string()), Ok(tick), "{change}");
    }
}

#[test]
fn a_copy_of_a_checkpoint_under_another_name_is_quarantined() {
    let folder = saved();
    let file = |name: &str| folder.path().join("checkpoints").join(name);
    fs::copy(file("000000000000.checkpoint"), file("copy.checkpoint")).unwrap();
    assert_eq!(resume(&folder).unwrap(), 3);
    assert!(file("copy.checkpoint.damaged").exists() && file("000000000000.checkpoint").exists());
}

#[test]
fn the_partial_files_of_a_killed_writer_are_removed() {
    let folder = saved();
    let leftovers = ["checkpoints", "store", "cells"].map(|place| folder.path().join(place).join("half.partial"));
    fs::create_dir_all(folder.path().join("cells")).unwrap();
    leftovers.iter().for_each(|file| fs::write(file, "half").unwrap());
    resume(&folder).unwrap();
    assert_eq!(leftovers.map(|file| file.exists()), [false; 3]);
}

#[test]
fn a_save_recognises_its_scene_even_if_an_earlier_release_gave_it_another_identity() {
    let folder = saved();
    let save = Save::for_reading(folder.path()).unwrap();
    let mut checkpoint = save.newest().unwrap();
    checkpoint.origin.scene = BlobId::of(b"from fewer keys");
    assert!(save.is_of_scene(&checkpoint, &config("")));
    assert!(!save.is_of_scene(&checkpoint, &config("world.tick_rate = 30")));
}
