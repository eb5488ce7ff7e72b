//! The fuzz target for the journal. An input is a sample's name, and then lines that build the journal of a save of
//! that sample. Each line is a JSON array:
//!
//! | Line | Does |
//! |---|---|
//! | `["entries", 1, 0, 1, null, 7]` | Adds a row to a table. An entry gets the right checksum. |
//! | `["file", 900, 7]`, or `"log"` | Overwrites the 900th byte that isn't zero. With no value, truncates there. |

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rusqlite::config::DbConfig;
use rusqlite::types::Value as SqlValue;
use rusqlite::{Connection, params_from_iter};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::helpers::error_text;
use super::mock_host::Session;
use super::sample_worlds::{SAMPLES, SampleWorld};
use super::save_parts::SaveParts;
use crate::content::Library;
use crate::history::{
    ClockState, Journal, JournalEntry, JournalUpdate, Recovered, Replayer, Save, StoredReply, TickId, entry_checksum,
    recover, verify,
};
use crate::world::GameKind;

/// Each sample's save at tick 0.
static SAVES: LazyLock<Vec<SaveParts>> =
    LazyLock::new(|| SAMPLES.iter().map(|sample| SaveParts::of(&sample.begin().run)).collect());

pub fn seeds() -> Vec<Vec<u8>> {
    let tick_id = TickId { timeline: 0, tick: 1 };
    let clock_state = ClockState { paused: false, speed: 1.0, journal: true, timeline: 0, ended: false };
    let reply = StoredReply { key: "k".into(), tick_id, result: json!({"entity": "#1"}) };
    let others =
        [json!(["pace", 1, clock_state]), json!(["receipts", 1, 1, reply]), json!(["content", 9, "0".repeat(64)])];
    let mut seeds = Vec::new();
    for script in super::control::seeds() {
        let (sample, lines) = SampleWorld::named_by(&script).expect("it is a seed");
        let mut session = SAMPLES[sample].begin();
        lines.for_each(|line| session.serve(line).expect("a seed is valid"));
        session.tick().expect("a seed's world ticks");
        if session.entries.iter().flat_map(|entry| &entry.inputs).any(|input| input.model().is_some()) {
            // The save's store lacks it.
            continue;
        }
        let row = |JournalEntry { number, tick_id, inputs, hash }: &JournalEntry| {
            json!(["entries", number, tick_id.timeline, tick_id.tick, inputs, hash])
        };
        // Every other seed has damage that only cuts off bytes which aren't there.
        let damage = [json!(["file", 99_999]), json!(["log", 99_999, 7])].into_iter().take(2 * (seeds.len() % 2));
        let rows = session.entries.iter().map(row).chain(others.clone()).chain(damage);
        seeds.push(rows.fold(format!("{}\n", SAMPLES[sample].name), |text, row| format!("{text}{row}\n")).into_bytes());
    }
    seeds
}

/// Verifies the history, resumes it and appends to it. A save that has resumed once must resume again.
pub fn run(input: &[u8]) -> Result<(), String> {
    let (sample, lines) = SampleWorld::named_by(input)?;
    let lines: Vec<Vec<Value>> =
        lines.take(24).map(serde_json::from_slice).collect::<Result<_, _>>().map_err(error_text)?;
    let (folder, game) = (TempDir::new().expect("there is a temporary folder"), GameKind::of::<()>());
    SAVES[sample].write(folder.path(), |_| None);
    write_journal(folder.path(), &lines);

    let replayer = Save::for_reading(folder.path()).and_then(|save| Replayer::open(save, game));
    let report =
        replayer.map_err(error_text).and_then(|(replayer, run)| verify(replayer, run, |_, _| true).map_err(error_text));

    let (save, library) = (Save::for_writing(folder.path()).map_err(error_text)?, Library::default());
    let Recovered { run, mut journal, entry, clock_state, .. } =
        recover(&save, &library, game, &mut |_, _| ()).map_err(error_text)?;
    clock_state
        .iter()
        .for_each(|clock_state| crate::host::check_speed(clock_state.speed).expect("a recovered speed is valid"));
    let mut session = Session::of(run);
    session.tick()?;
    let entries = vec![JournalEntry { number: entry + 1, ..session.entries.remove(0) }];
    let replies =
        vec![(entry + 1, StoredReply { key: "next".into(), tick_id: session.run.tick_id(), result: Value::Null })];
    save.append(&mut journal, &JournalUpdate { entries, replies, clock_state }, &library).map_err(error_text)?;
    save.write(session.run.snapshot(entry + 1, None)).and_then(|()| save.prune(&journal)).map_err(error_text)?;
    drop(journal);
    recover(&save, &library, game, &mut |_, _| ()).map(drop).expect("what was resumed once resumes again");
    report?.problem.map_or(Ok(()), Err)
}

fn write_journal(save: &Path, lines: &[Vec<Value>]) {
    let (file, log) = (Journal::file_in(save), save.join("journal.sqlite-wal"));
    drop(Journal::open(save).expect("there is room"));
    let db = Connection::open(&file).expect("it is there");
    let commands = || lines.iter().filter_map(|line| Some((line.first()?.as_str()?, &line[1..])));
    // As a crash does, this leaves the rows in the log.
    let keeps_log = commands().any(|(name, _)| name == "log");
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps_log).expect("SQLite has that setting");
    for (table, values) in commands().filter(|(name, _)| ["entries", "content", "receipts", "pace"].contains(name)) {
        let mut row = Vec::from_iter(values.iter().map(to_sql));
        if let [SqlValue::Integer(number), SqlValue::Integer(timeline), SqlValue::Integer(tick), ref inputs, _] =
            row[..]
        {
            let tick_id = TickId { timeline: timeline.cast_unsigned(), tick: tick.cast_unsigned() };
            let inputs = if let SqlValue::Text(text) = inputs { Some(text.as_str()) } else { None };
            row.push(SqlValue::Integer(entry_checksum(number.cast_unsigned(), tick_id, inputs)));
        } else if table == "entries" {
            row.push(SqlValue::Integer(0));
        }
        // A row that its table can't hold is left out.
        let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; row.len()].join(", "));
        let _ = db.execute(&insert, params_from_iter(row));
    }
    drop(db);

    for (name, values) in commands().filter(|(name, _)| ["file", "log"].contains(name)) {
        let (path, [place, byte]) = (if name == "log" { &log } else { &file }, [0, 1].map(|at| values.get(at)));
        let mut bytes = fs::read(path).unwrap_or_default();
        let place = place.and_then(Value::as_u64).unwrap_or(0) as usize;
        let Some(at) = (0..bytes.len()).filter(|&at| bytes[at] != 0).nth(place) else { continue };
        match byte.and_then(Value::as_u64) {
            Some(byte) => bytes[at] = byte as u8,
            None => bytes.truncate(at),
        }
        fs::write(path, bytes).expect("there is room");
    }
}

fn to_sql(value: &Value) -> SqlValue {
    match value {
        Value::Null => SqlValue::Null,
        Value::String(text) => SqlValue::Text(text.clone()),
        Value::Number(number) => (number.as_i64().or(number.as_u64().map(u64::cast_signed)))
            .map_or(SqlValue::Real(number.as_f64().unwrap_or_default()), SqlValue::Integer),
        _ => SqlValue::Text(value.to_string()),
    }
}
