//! The journal's tables, and how a file that claims to hold them is treated.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::SaveError;

pub(super) const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 8000;
    BEGIN;
    CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY, timeline INTEGER, tick INTEGER, inputs TEXT, hash INTEGER, checksum INTEGER);
    CREATE TABLE IF NOT EXISTS dropped AS SELECT * FROM entries WHERE 0;
    CREATE TABLE IF NOT EXISTS content (entry INTEGER, blob TEXT, PRIMARY KEY (entry, blob)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS receipts (number INTEGER PRIMARY KEY, entry INTEGER, receipt TEXT);
    CREATE TABLE IF NOT EXISTS pace (number INTEGER PRIMARY KEY, pace TEXT);
    COMMIT;";

pub(super) const ENTRY: &str = "number, timeline, tick, inputs, hash, checksum";

/// Each table's columns. Statements name those that they use, so a table may have others.
pub(super) const TABLES: [(&str, &str); 5] = [
    ("entries", ENTRY),
    ("dropped", ENTRY),
    ("content", "entry, blob"),
    ("receipts", "number, entry, receipt"),
    ("pace", "number, pace"),
];

/// Has a connection run none of the file's own SQL, which may never end.
pub(super) fn inert(db: Connection) -> rusqlite::Result<Connection> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    Ok(db)
}

pub(super) fn explain(file: &Path) -> impl FnOnce(rusqlite::Error) -> SaveError {
    move |source| match source.sqlite_error_code() {
        // Without a code it is a value of the wrong type, and with the general one a table of the wrong shape.
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::TooBig | ErrorCode::Unknown) | None => {
            SaveError::damaged(file, source)
        }
        Some(_) => SaveError::Journal { file: file.into(), source },
    }
}
