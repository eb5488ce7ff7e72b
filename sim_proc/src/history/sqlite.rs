//! Helpers for opening an untrusted SQLite file and classifying its errors.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::SaveError;

/// Stops a connection from running the file's own views and triggers, which might never end.
pub(super) fn disable_stored_sql(db: Connection) -> rusqlite::Result<Connection> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    Ok(db)
}

/// Returns a function for `map_err`, which tells a damaged file from a failing disk.
pub(super) fn to_save_error(file: &Path) -> impl FnOnce(rusqlite::Error) -> SaveError {
    move |source| match source.sqlite_error_code() {
        // An error with no code is a value of the wrong type. `Unknown` is a table of the wrong shape.
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::TooBig | ErrorCode::Unknown) | None => {
            SaveError::damaged(file, source)
        }
        Some(_) => SaveError::Journal { file: file.into(), source },
    }
}
