//! Detects and repairs damage to the journal that SQLite ignores or can't recover from.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::format::{SCHEMA, TABLES};
use super::sqlite::{disable_stored_sql, to_save_error};
use super::{SaveError, save_folder};

/// Returns the path of a database's write-ahead log.
pub fn log_file(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Counts the frames that were begun in the log since it last restarted. SQLite silently ignores those after the last
/// whole transaction, so a count higher than SQLite's own means a torn tail.
pub fn frames_in_log(database: &Path) -> u64 {
    const HEADER: usize = 32;
    const FRAME_HEADER: usize = 24;
    let log = fs::read(log_file(database)).unwrap_or_default();
    let Some((header, frames)) = log.split_first_chunk::<HEADER>() else { return 0 };
    let page_bytes = u32::from_be_bytes([header[8], header[9], header[10], header[11]]) as usize;
    let frame_bytes = FRAME_HEADER + page_bytes;
    // A whole frame with another salt is left from before the log started over.
    let begun = |frame: &&[u8]| frame.len() < frame_bytes || frame[8..16] == header[16..24];
    frames.chunks(frame_bytes).filter(begun).count() as u64
}

/// Lets a connection read what there is of a file that is shorter than its header says.
pub fn allow_truncated(db: Connection) -> rusqlite::Result<Connection> {
    db.pragma_update(None, "writable_schema", true).and_then(|()| disable_stored_sql(db))
}

/// Quarantines a damaged journal, and replaces it with a copy of the rows that can be read.
pub fn rebuild(file: &Path, damage: &SaveError) -> Result<(), SaveError> {
    let fresh = file.with_extension("partial");
    for leftover in [&fresh, &log_file(&fresh)] {
        let _ = fs::remove_file(leftover);
    }
    let copy = || {
        let mut new = Connection::open(&fresh)?;
        new.execute_batch(SCHEMA)?;
        let rows = new.transaction()?;
        if let Ok(old) = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(allow_truncated)
        {
            TABLES.into_iter().try_for_each(|table| copy_table(&old, &rows, table))?;
        }
        rows.commit()
    };
    copy().map_err(to_save_error(&fresh))?;
    if log_file(file).exists() {
        save_folder::quarantine(&log_file(file))?;
    }
    let quarantined = save_folder::quarantine(file)?;
    fs::rename(&fresh, file).map_err(SaveError::io("replace", file))?;
    tracing::warn!(
        "{damage}. Kept what can be read and dropped its torn tail; the original is {}",
        quarantined.display()
    );
    Ok(())
}

/// Copies rows up to the first that can't be read. Only a failure to write is an error.
fn copy_table(old: &Connection, new: &Connection, (table, names): (&str, &str)) -> rusqlite::Result<()> {
    let Ok(mut select) = old.prepare(&format!("SELECT {names} FROM {table}")) else { return Ok(()) };
    let columns = select.column_count();
    let mut insert =
        new.prepare(&format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
    let values =
        |row: &rusqlite::Row<'_>| (0..columns).map(|column| row.get(column)).collect::<Result<Vec<Value>, _>>();
    let Ok(rows) = select.query_map([], values) else { return Ok(()) };
    // A key that isn't a whole number would fail the insert.
    let mut keyed = rows.map_while(Result::ok).filter(|row| matches!(row[0], Value::Integer(_)));
    keyed.try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))
}
