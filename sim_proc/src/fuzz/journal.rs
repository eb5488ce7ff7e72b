//! An input is a sample's name, and then lines that make the journal of a save of it. Each is a JSON array:
//!
//! | Line | Does |
//! |---|---|
//! | `["entries", 1, 0, 1, null, 7]` | Adds a row to a table. An entry gets the right checksum. |
//! | `["file", 900, 7]`, or `"log"` | Overwrites the 900th byte that isn't zero, or with no value cuts the file there. |

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rusqlite::config::DbConfig;
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, params_from_iter};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::parts::Parts;
use super::said;
use super::sample::{SAMPLES, Sample};
use super::session::Session;
use crate::content::Library;
use crate::history::{
    Entry, Journal, Moment, Pace, Playback, Receipt, Recovered, Save, Update, checksum, recover, verify,
};
use crate::world::GameKind;

/// Each sample's save at tick 0.
static SAVES: LazyLock<Vec<Parts>> =
    LazyLock::new(|| SAMPLES.iter().map(|sample| Parts::of(&sample.begin().run)).collect());

pub fn seeds() -> Vec<Vec<u8>> {
    let moment = Moment { timeline: 0, tick: 1 };
    let pace = Pace { paused: false, speed: 1.0, journal: true, timeline: 0, ended: false };
    let receipt = Receipt { key: "k".into(), moment, result: json!({"entity": "#1"}) };
    let others = [json!(["pace", 1, pace]), json!(["receipts", 1, 1, receipt]), json!(["content", 9, "0".repeat(64)])];
    let mut seeds = Vec::new();
    for script in super::control::seeds() {
        let (sample, lines) = Sample::named_by(&script).expect("it is a seed");
        let mut session = SAMPLES[sample].begin();
        lines.for_each(|line| session.serve(line).expect("a seed is sound"));
        session.tick().expect("so is its world");
        if session.entries.iter().flat_map(|entry| &entry.inputs).any(|input| input.model().is_some()) {
            // The save's store lacks it.
            continue;
        }
        let row = |Entry { number, moment, inputs, hash }: &Entry| {
            json!(["entries", number, moment.timeline, moment.tick, inputs, hash])
        };
        // Every other seed has damage that only cuts off bytes which aren't there.
        let damage = [json!(["file", 99_999]), json!(["log", 99_999, 7])].into_iter().take(2 * (seeds.len() % 2));
        let rows = session.entries.iter().map(row).chain(others.clone()).chain(damage);
        seeds.push(rows.fold(format!("{}\n", SAMPLES[sample].name), |text, row| format!("{text}{row}\n")).into_bytes());
    }
    seeds
}

/// Verifies the history, resumes it and adds to it. What has been resumed once must resume again.
pub fn run(input: &[u8]) -> Result<(), String> {
    let (sample, lines) = Sample::named_by(input)?;
    let lines: Vec<Vec<Value>> = lines.take(24).map(serde_json::from_slice).collect::<Result<_, _>>().map_err(said)?;
    let (folder, game) = (TempDir::new().expect("there is a temporary folder"), GameKind::of::<()>());
    SAVES[sample].write(folder.path(), |_| None);
    write_journal(folder.path(), &lines);

    let playback = Save::for_reading(folder.path()).and_then(|save| Playback::open(save, game));
    let verdict = playback.map_err(said).and_then(|(playback, run)| verify(playback, run, |_, _| true).map_err(said));

    let (save, library) = (Save::for_writing(folder.path()).map_err(said)?, Library::default());
    let Recovered { run, mut journal, entry, pace, .. } =
        recover(&save, &library, game, &mut |_, _| ()).map_err(said)?;
    pace.iter().for_each(|pace| crate::host::check_speed(pace.speed).expect("the clock can keep its pace"));
    let mut session = Session::of(run);
    session.tick()?;
    let entries = vec![Entry { number: entry + 1, ..session.entries.remove(0) }];
    let receipts = vec![(entry + 1, Receipt { key: "next".into(), moment: session.run.moment(), result: Value::Null })];
    save.append(&mut journal, &Update { entries, receipts, pace }, &library).map_err(said)?;
    save.write(session.run.capture(entry + 1, None)).and_then(|()| save.prune(&journal)).map_err(said)?;
    drop(journal);
    recover(&save, &library, game, &mut |_, _| ()).map(drop).expect("what was resumed once resumes again");
    verdict?.problem.map_or(Ok(()), Err)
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
        let mut row = Vec::from_iter(values.iter().map(cell));
        if let [Cell::Integer(number), Cell::Integer(timeline), Cell::Integer(tick), ref inputs, _] = row[..] {
            let moment = Moment { timeline: timeline.cast_unsigned(), tick: tick.cast_unsigned() };
            let inputs = if let Cell::Text(text) = inputs { Some(text.as_str()) } else { None };
            row.push(Cell::Integer(checksum(number.cast_unsigned(), moment, inputs)));
        } else if table == "entries" {
            row.push(Cell::Integer(0));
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

fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::String(text) => Cell::Text(text.clone()),
        Value::Number(number) => (number.as_i64().or(number.as_u64().map(u64::cast_signed)))
            .map_or(Cell::Real(number.as_f64().unwrap_or_default()), Cell::Integer),
        _ => Cell::Text(value.to_string()),
    }
}
