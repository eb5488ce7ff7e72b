//! The journal: an SQLite database of entries, with the stored replies and the clock state that go with them.
//!
//! A commit goes to SQLite's write-ahead log without waiting for the disk, so it survives the death of
//! the process at once, and a power cut after the next [`Journal::sync`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use farfield_shm::wire::BlobId;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, params};

use super::format::{ENTRY_COLUMNS, SCHEMA, TABLES, entry_checksum};
use super::sqlite::{disable_stored_sql, to_save_error};
use super::{ClockState, JournalEntry, SaveError, StoredReply, TickId, journal_repair};
use crate::limits::{MAX_RECEIPTS, MAX_SAVED_COUNT, SPEED_RANGE};

const SELECT_REPLIES: &str = "SELECT receipt FROM receipts ORDER BY number";

/// One connection to a save's journal. Each thread has its own.
#[derive(Debug)]
pub struct Journal {
    db: Connection,
    file: PathBuf,
}

/// A set of rows that are stored together or not at all.
pub struct JournalTransaction<'a> {
    rows: rusqlite::Transaction<'a>,
    file: &'a Path,
}

impl Journal {
    pub fn file_in(save: &Path) -> PathBuf {
        save.join("journal.sqlite")
    }

    /// Opens or creates the journal, repairing it if necessary. This must be the first connection since the last
    /// simulation ended. It logs what it drops, and also returns whether that may include acknowledged requests.
    pub fn recover(save: &Path) -> Result<(Self, bool), SaveError> {
        let file = Self::file_in(save);
        let frames_written = journal_repair::frames_in_log(&file);
        let open = || {
            let journal = Self::open(save)?;
            let frames_whole = journal.sync()?;
            // Empty the log, so that a torn tail is reported only once.
            journal.with(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))?;
            for (table, columns) in TABLES {
                journal.with(|db| db.prepare(&format!("SELECT {columns} FROM {table}")).map(drop))?;
            }
            journal.last_entry().and(journal.select_texts(SELECT_REPLIES, [])).and(journal.clock_state())?;
            Ok((journal, frames_whole))
        };
        match open() {
            Ok((journal, frames_whole)) => {
                if frames_whole < frames_written {
                    tracing::warn!("dropped the torn tail of {}", file.display());
                }
                Ok((journal, false))
            }
            Err(damage @ SaveError::Damaged { .. }) => {
                journal_repair::rebuild(&file, &damage)?;
                Ok((Self::open(save)?, true))
            }
            Err(error) => Err(error),
        }
    }

    /// Opens another connection to a journal that has been [recovered](Self::recover).
    pub fn open(save: &Path) -> Result<Self, SaveError> {
        let file = Self::file_in(save);
        let open = || {
            let db = Connection::open_with_flags(&file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)
                .and_then(disable_stored_sql)?;
            db.busy_timeout(Duration::from_secs(30))?;
            db.execute_batch(SCHEMA).map(|()| db)
        };
        Ok(Self { db: open().map_err(to_save_error(&file))?, file })
    }

    /// Opens the journal without changing it, even on a read-only disk.
    pub fn read_only(save: &Path) -> Result<Self, SaveError> {
        let file = Self::file_in(save);
        if !file.exists() {
            return Err(SaveError::damaged(&file, "it is missing"));
        }
        // A log is left only by a crash, and only then does SQLite need to make files beside it.
        let immutable = u8::from(!journal_repair::log_file(&file).exists());
        let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let db = Connection::open_with_flags(format!("file:{path}?immutable={immutable}"), flags);
        Ok(Self { db: db.and_then(journal_repair::allow_truncated).map_err(to_save_error(&file))?, file })
    }

    pub fn begin(&mut self) -> Result<JournalTransaction<'_>, SaveError> {
        let rows = self.db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate);
        Ok(JournalTransaction { rows: rows.map_err(to_save_error(&self.file))?, file: &self.file })
    }

    /// Flushes what has been committed to the disk, without blocking a writer. Returns the number of frames in the log.
    pub fn sync(&self) -> Result<u64, SaveError> {
        self.with(|db| db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.get(1)))
            .map(|frames: i64| frames.max(0).cast_unsigned())
    }

    /// Returns up to `limit` entries that follow `after` without a gap. The list stops before an unreadable entry,
    /// which is an error only if it comes first.
    pub fn entries(&self, after: u64, limit: usize) -> Result<Vec<JournalEntry>, SaveError> {
        let mut entries = Vec::new();
        let read = self.with(|db| {
            let select = format!("SELECT {ENTRY_COLUMNS} FROM entries WHERE number > ? ORDER BY number LIMIT ?");
            let mut select = db.prepare_cached(&select)?;
            let mut rows = select.query([signed(after), limit as i64])?;
            while let Some(row) = rows.next()? {
                let number = after + 1 + entries.len() as u64;
                if unsigned(row, 0)? != number {
                    break;
                }
                match self.read_entry(number, row) {
                    Ok(entry) => entries.push(entry),
                    Err(error) => return Ok(Err(error)),
                }
            }
            Ok(Ok(()))
        });
        match read.flatten() {
            Err(error) if entries.is_empty() => Err(error),
            _ => Ok(entries),
        }
    }

    fn read_entry(&self, number: u64, row: &Row<'_>) -> Result<JournalEntry, SaveError> {
        let columns = || -> rusqlite::Result<(TickId, Option<String>, Option<i64>, i64)> {
            Ok((read_tick_id(row)?, row.get(3)?, row.get(4)?, row.get(5)?))
        };
        let (tick_id, inputs, hash, _) = columns()
            .ok()
            .filter(|(tick_id, inputs, _, sum)| *sum == entry_checksum(number, *tick_id, inputs.as_deref()))
            .ok_or_else(|| SaveError::damaged(&self.file, format!("entry {number} fails its checksum")))?;
        // The entry is intact, so treating it as damage would drop history that a later release can play.
        let inputs = inputs.map_or(Ok(Vec::new()), |text| serde_json::from_str(&text)).map_err(|error| {
            let problem = format!(
                "entry {number} is sound, but unknown to this release ({error}); open it with a newer Farfield"
            );
            SaveError::Unusable { file: self.file.clone(), problem }
        })?;
        Ok(JournalEntry { number, tick_id, inputs, hash: hash.map(i64::cast_unsigned) })
    }

    /// Returns the last entry's number, and its tick if that can be read.
    pub fn last_entry(&self) -> Result<Option<(u64, TickId)>, SaveError> {
        let select = "SELECT number, timeline, tick FROM entries WHERE number > 0 ORDER BY number DESC LIMIT 1";
        let read = |row: &Row<'_>| Ok((unsigned(row, 0)?, read_tick_id(row).unwrap_or_default()));
        self.with(|db| db.query_row(select, [], read).optional())
    }

    /// Visits the tick of every entry, as far as the journal can be read.
    pub fn for_each_tick_id(&self, mut visit: impl FnMut(TickId)) {
        // Damage is reported when the replay reaches it.
        let _ = self.with(|db| {
            let mut select = db.prepare("SELECT number, timeline, tick FROM entries")?;
            select.query_map([], read_tick_id)?.try_for_each(|tick_id| tick_id.map(&mut visit))
        });
    }

    /// Returns the blobs that were stored for one entry's inputs, or for all entries'.
    pub fn content(&self, entry: Option<u64>) -> Result<Vec<BlobId>, SaveError> {
        let (first, last) = entry.map_or((0, i64::MAX), |entry| (signed(entry), signed(entry)));
        let names =
            self.select_texts("SELECT DISTINCT blob FROM content WHERE entry BETWEEN ? AND ?", [first, last])?;
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Returns the stored replies, oldest first, skipping any that are damaged.
    pub fn replies(&self) -> Result<Vec<StoredReply>, SaveError> {
        let texts = self.select_texts(SELECT_REPLIES, [])?;
        let replies = Vec::from_iter(texts.iter().filter_map(|text| serde_json::from_str(text).ok()));
        if let lost @ 1.. = texts.len() - replies.len() {
            tracing::warn!("{} has {lost} damaged receipt(s), whose keys are forgotten", self.file.display());
        }
        Ok(replies)
    }

    /// Returns the stored clock state, or `None` if it is missing or damaged.
    pub fn clock_state(&self) -> Result<Option<ClockState>, SaveError> {
        let clock_state = self.select_texts("SELECT pace FROM pace WHERE number = 1", [])?.pop();
        let is_valid = |clock_state: &ClockState| {
            (clock_state.speed == 0.0 || SPEED_RANGE.contains(&clock_state.speed))
                && clock_state.timeline <= MAX_SAVED_COUNT
        };
        Ok(clock_state.and_then(|text| serde_json::from_str(&text).ok()).filter(is_valid))
    }

    /// Moves the entries after `last` to the `dropped` table, and deletes their stored replies.
    pub fn drop_after(self, last: u64) -> Result<Self, SaveError> {
        let statements = [
            &*format!("INSERT INTO dropped ({ENTRY_COLUMNS}) SELECT {ENTRY_COLUMNS} FROM entries WHERE number > ?"),
            "DELETE FROM entries WHERE number > ?",
            "DELETE FROM content WHERE entry > ?",
            "DELETE FROM receipts WHERE entry > ?",
        ];
        match self.execute_all(&statements, last) {
            Err(damage @ SaveError::Damaged { .. }) => {
                let Self { db, file } = self;
                drop(db);
                journal_repair::rebuild(&file, &damage)?;
                let rebuilt = Self::open(file.parent().unwrap_or(&file))?;
                rebuilt.execute_all(&statements, last).map(|()| rebuilt)
            }
            done => done.map(|()| self),
        }
    }

    /// Deletes the entries up to `last`, in small transactions so as not to block the writer.
    pub fn delete_through(&self, last: u64) -> Result<(), SaveError> {
        const ENTRIES_PER_TRANSACTION: u64 = 10_000;
        let oldest = || {
            self.with(|db| {
                db.query_row("SELECT min(number) FROM entries WHERE number > 0", [], |row| row.get::<_, Option<i64>>(0))
            })
        };
        while let Some(oldest) = oldest()?.map(i64::cast_unsigned).filter(|&oldest| oldest <= last) {
            let statements = ["DELETE FROM entries WHERE number <= ?", "DELETE FROM content WHERE entry <= ?"];
            self.execute_all(&statements, last.min(oldest + ENTRIES_PER_TRANSACTION))?;
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    fn execute_all(&self, statements: &[&str], entry: u64) -> Result<(), SaveError> {
        self.with(|db| {
            let rows = rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate)?;
            statements.iter().try_for_each(|statement| rows.execute(statement, [signed(entry)]).map(drop))?;
            rows.commit()
        })
    }

    /// Returns the first column of each row. A value that isn't text becomes an empty string.
    fn select_texts(&self, select: &str, parameters: impl rusqlite::Params) -> Result<Vec<String>, SaveError> {
        self.with(|db| {
            db.prepare_cached(select)?.query_map(parameters, |row| Ok(row.get(0).unwrap_or_default()))?.collect()
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, SaveError> {
        work(&self.db).map_err(to_save_error(&self.file))
    }
}

impl JournalTransaction<'_> {
    /// Adds an entry, whose inputs need `content` from the store.
    pub fn add_entry(&self, entry: &JournalEntry, content: &[BlobId]) -> Result<(), SaveError> {
        let JournalEntry { number, tick_id, ref inputs, hash } = *entry;
        let inputs = (!inputs.is_empty()).then(|| json(inputs));
        let checksum = entry_checksum(number, tick_id, inputs.as_deref());
        let (number, timeline, tick) = (signed(number), signed(tick_id.timeline), signed(tick_id.tick));
        let row = params![number, timeline, tick, inputs, hash.map(signed), checksum];
        self.execute(
            "INSERT INTO entries (number, timeline, tick, inputs, hash, checksum) VALUES (?, ?, ?, ?, ?, ?)",
            row,
        )?;
        let insert = "INSERT OR IGNORE INTO content (entry, blob) VALUES (?, ?)";
        content.iter().try_for_each(|blob| self.execute(insert, params![number, blob.to_string()]))
    }

    /// Adds the reply to a request whose inputs are in `entry` or an earlier one.
    pub fn add_reply(&self, entry: u64, reply: &StoredReply) -> Result<(), SaveError> {
        self.execute("INSERT INTO receipts (entry, receipt) VALUES (?, ?)", params![signed(entry), json(reply)])?;
        let forgotten = self.rows.last_insert_rowid().saturating_sub(MAX_RECEIPTS as i64);
        self.execute("DELETE FROM receipts WHERE number <= ?", [forgotten])
    }

    pub fn set_clock_state(&self, clock_state: &ClockState) -> Result<(), SaveError> {
        self.execute("REPLACE INTO pace (number, pace) VALUES (1, ?)", [json(clock_state)])
    }

    pub fn commit(self) -> Result<(), SaveError> {
        self.rows.commit().map_err(to_save_error(self.file))
    }

    fn execute(&self, statement: &str, row: impl rusqlite::Params) -> Result<(), SaveError> {
        let done = self.rows.prepare_cached(statement).and_then(|mut statement| statement.execute(row));
        done.map(drop).map_err(to_save_error(self.file))
    }
}

fn read_tick_id(row: &Row<'_>) -> rusqlite::Result<TickId> {
    Ok(TickId { timeline: unsigned(row, 1)?, tick: unsigned(row, 2)? })
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what came in as JSON goes out as JSON")
}

/// SQLite's integers are signed, so a `u64` is stored by its bits.
fn signed(number: u64) -> i64 {
    number.cast_signed()
}

fn unsigned(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}
