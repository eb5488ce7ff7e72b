//! The journal: an SQLite database of entries, with the receipts and the pace that go with them.
//!
//! A commit goes to SQLite's write-ahead log without waiting for the disk, so it survives the death of
//! the process at once, and a power cut after the next [`Journal::sync`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use farfield_shm::wire::BlobId;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::schema::{ENTRY, SCHEMA, TABLES, explain, inert};
use super::{Entry, Moment, Pace, Receipt, SaveError, salvage};
use crate::limits::{MAX_RECEIPTS, MAX_SAVED_COUNT, SPEED_RANGE};

const RECEIPTS: &str = "SELECT receipt FROM receipts ORDER BY number";

/// One connection to a save's journal. Each thread has its own.
#[derive(Debug)]
pub struct Journal {
    db: Connection,
    file: PathBuf,
}

/// Rows that are stored together or not at all.
pub struct Transaction<'a> {
    rows: rusqlite::Transaction<'a>,
    file: &'a Path,
}

impl Journal {
    pub fn file_in(save: &Path) -> PathBuf {
        save.join("journal.sqlite")
    }

    /// Opens or creates the journal, as the first connection after whatever became of the last
    /// simulation. It says what it has to drop, and returns whether that may have been acknowledged.
    pub fn recover(save: &Path) -> Result<(Self, bool), SaveError> {
        let file = Self::file_in(save);
        let frames_written = salvage::frames_in_log(&file);
        let open = || {
            let journal = Self::open(save)?;
            let frames_whole = journal.sync()?;
            // Emptying the log has a torn tail reported only once.
            journal.with(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))?;
            for (table, columns) in TABLES {
                journal.with(|db| db.prepare(&format!("SELECT {columns} FROM {table}")).map(drop))?;
            }
            journal.last_entry().and(journal.texts(RECEIPTS, [])).and(journal.pace())?;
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
                salvage::rebuild(&file, &damage)?;
                Ok((Self::open(save)?, true))
            }
            Err(error) => Err(error),
        }
    }

    /// A further connection to a journal that has been [recovered](Self::recover).
    pub fn open(save: &Path) -> Result<Self, SaveError> {
        let file = Self::file_in(save);
        let open = || {
            let db = Connection::open_with_flags(&file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)
                .and_then(inert)?;
            db.busy_timeout(Duration::from_secs(30))?;
            db.execute_batch(SCHEMA).map(|()| db)
        };
        Ok(Self { db: open().map_err(explain(&file))?, file })
    }

    /// Opens the journal without changing it, even on a read-only disk.
    pub fn read_only(save: &Path) -> Result<Self, SaveError> {
        let file = Self::file_in(save);
        if !file.exists() {
            return Err(SaveError::damaged(&file, "it is missing"));
        }
        // A log is left only by a crash, and only then does SQLite need to make files beside it.
        let immutable = u8::from(!salvage::log_of(&file).exists());
        let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let db = Connection::open_with_flags(format!("file:{path}?immutable={immutable}"), flags);
        Ok(Self { db: db.and_then(salvage::tolerant).map_err(explain(&file))?, file })
    }

    pub fn begin(&mut self) -> Result<Transaction<'_>, SaveError> {
        let rows = self.db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate);
        Ok(Transaction { rows: rows.map_err(explain(&self.file))?, file: &self.file })
    }

    /// Flushes what has been committed to the disk, without holding up a writer. Returns the frames in
    /// the log.
    pub fn sync(&self) -> Result<u64, SaveError> {
        self.with(|db| db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.get(1)))
            .map(|frames: i64| frames.max(0).cast_unsigned())
    }

    /// Up to `limit` entries that follow `after` without a gap. They stop short of one that can't be
    /// read, which is an error once it comes first.
    pub fn entries(&self, after: u64, limit: usize) -> Result<Vec<Entry>, SaveError> {
        let mut entries = Vec::new();
        let read = self.with(|db| {
            let select = format!("SELECT {ENTRY} FROM entries WHERE number > ? ORDER BY number LIMIT ?");
            let mut select = db.prepare_cached(&select)?;
            let mut rows = select.query([signed(after), limit as i64])?;
            while let Some(row) = rows.next()? {
                let number = after + 1 + entries.len() as u64;
                if unsigned(row, 0)? != number {
                    break;
                }
                match self.entry_of(number, row) {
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

    fn entry_of(&self, number: u64, row: &Row<'_>) -> Result<Entry, SaveError> {
        let columns = || -> rusqlite::Result<(Moment, Option<String>, Option<i64>, i64)> {
            Ok((moment_of(row)?, row.get(3)?, row.get(4)?, row.get(5)?))
        };
        let (moment, inputs, hash, _) = columns()
            .ok()
            .filter(|(moment, inputs, _, sum)| *sum == checksum(number, *moment, inputs.as_deref()))
            .ok_or_else(|| SaveError::damaged(&self.file, format!("entry {number} fails its checksum")))?;
        // It is as it was written, so dropping it would lose what a later release can play.
        let inputs = inputs.map_or(Ok(Vec::new()), |text| serde_json::from_str(&text)).map_err(|error| {
            let problem = format!(
                "entry {number} is sound, but unknown to this release ({error}); open it with a newer Farfield"
            );
            SaveError::Unusable { file: self.file.clone(), problem }
        })?;
        Ok(Entry { number, moment, inputs, hash: hash.map(i64::cast_unsigned) })
    }

    /// The number of the last entry, and its moment as far as that can be read.
    pub fn last_entry(&self) -> Result<Option<(u64, Moment)>, SaveError> {
        let select = "SELECT number, timeline, tick FROM entries WHERE number > 0 ORDER BY number DESC LIMIT 1";
        let read = |row: &Row<'_>| Ok((unsigned(row, 0)?, moment_of(row).unwrap_or_default()));
        self.with(|db| db.query_row(select, [], read).optional())
    }

    /// Visits the moment of every entry, as far as the journal can be read.
    pub fn each_moment(&self, mut visit: impl FnMut(Moment)) {
        // Damage is reported when playing gets to it.
        let _ = self.with(|db| {
            let mut select = db.prepare("SELECT number, timeline, tick FROM entries")?;
            select.query_map([], moment_of)?.try_for_each(|moment| moment.map(&mut visit))
        });
    }

    /// The blobs that were stored for an entry's inputs, or for all entries'.
    pub fn content(&self, entry: Option<u64>) -> Result<Vec<BlobId>, SaveError> {
        let (first, last) = entry.map_or((0, i64::MAX), |entry| (signed(entry), signed(entry)));
        let names = self.texts("SELECT DISTINCT blob FROM content WHERE entry BETWEEN ? AND ?", [first, last])?;
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Oldest first, less any that are damaged.
    pub fn receipts(&self) -> Result<Vec<Receipt>, SaveError> {
        let texts = self.texts(RECEIPTS, [])?;
        let receipts = Vec::from_iter(texts.iter().filter_map(|text| serde_json::from_str(text).ok()));
        if let lost @ 1.. = texts.len() - receipts.len() {
            tracing::warn!("{} has {lost} damaged receipt(s), whose keys are forgotten", self.file.display());
        }
        Ok(receipts)
    }

    /// Nothing if it is damaged.
    pub fn pace(&self) -> Result<Option<Pace>, SaveError> {
        let pace = self.texts("SELECT pace FROM pace WHERE number = 1", [])?.pop();
        let is_sound =
            |pace: &Pace| (pace.speed == 0.0 || SPEED_RANGE.contains(&pace.speed)) && pace.timeline <= MAX_SAVED_COUNT;
        Ok(pace.and_then(|text| serde_json::from_str(&text).ok()).filter(is_sound))
    }

    /// Moves the entries after `last` out of history, and forgets their receipts.
    pub fn drop_after(self, last: u64) -> Result<Self, SaveError> {
        let statements = [
            &*format!("INSERT INTO dropped ({ENTRY}) SELECT {ENTRY} FROM entries WHERE number > ?"),
            "DELETE FROM entries WHERE number > ?",
            "DELETE FROM content WHERE entry > ?",
            "DELETE FROM receipts WHERE entry > ?",
        ];
        match self.execute_all(&statements, last) {
            Err(damage @ SaveError::Damaged { .. }) => {
                let Self { db, file } = self;
                drop(db);
                salvage::rebuild(&file, &damage)?;
                let rebuilt = Self::open(file.parent().unwrap_or(&file))?;
                rebuilt.execute_all(&statements, last).map(|()| rebuilt)
            }
            done => done.map(|()| self),
        }
    }

    /// Forgets the oldest entries up to `last`, some at a time so as not to hold up the writer.
    pub fn forget_through(&self, last: u64) -> Result<(), SaveError> {
        const AT_A_TIME: u64 = 10_000;
        let oldest = || {
            self.with(|db| {
                db.query_row("SELECT min(number) FROM entries WHERE number > 0", [], |row| row.get::<_, Option<i64>>(0))
            })
        };
        while let Some(oldest) = oldest()?.map(i64::cast_unsigned).filter(|&oldest| oldest <= last) {
            let statements = ["DELETE FROM entries WHERE number <= ?", "DELETE FROM content WHERE entry <= ?"];
            self.execute_all(&statements, last.min(oldest + AT_A_TIME))?;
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

    /// The first column of each row. What isn't text comes as an empty one.
    fn texts(&self, select: &str, parameters: impl rusqlite::Params) -> Result<Vec<String>, SaveError> {
        self.with(|db| {
            db.prepare_cached(select)?.query_map(parameters, |row| Ok(row.get(0).unwrap_or_default()))?.collect()
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, SaveError> {
        work(&self.db).map_err(explain(&self.file))
    }
}

impl Transaction<'_> {
    /// Adds an entry, whose inputs need `content` from the store.
    pub fn add_entry(&self, entry: &Entry, content: &[BlobId]) -> Result<(), SaveError> {
        let Entry { number, moment, ref inputs, hash } = *entry;
        let inputs = (!inputs.is_empty()).then(|| json(inputs));
        let checksum = checksum(number, moment, inputs.as_deref());
        let (number, timeline, tick) = (signed(number), signed(moment.timeline), signed(moment.tick));
        let row = params![number, timeline, tick, inputs, hash.map(signed), checksum];
        self.execute(
            "INSERT INTO entries (number, timeline, tick, inputs, hash, checksum) VALUES (?, ?, ?, ?, ?, ?)",
            row,
        )?;
        let insert = "INSERT OR IGNORE INTO content (entry, blob) VALUES (?, ?)";
        content.iter().try_for_each(|blob| self.execute(insert, params![number, blob.to_string()]))
    }

    /// Adds the receipt for a request that `entry` or an earlier one holds.
    pub fn add_receipt(&self, entry: u64, receipt: &Receipt) -> Result<(), SaveError> {
        self.execute("INSERT INTO receipts (entry, receipt) VALUES (?, ?)", params![signed(entry), json(receipt)])?;
        let forgotten = self.rows.last_insert_rowid().saturating_sub(MAX_RECEIPTS as i64);
        self.execute("DELETE FROM receipts WHERE number <= ?", [forgotten])
    }

    pub fn set_pace(&self, pace: &Pace) -> Result<(), SaveError> {
        self.execute("REPLACE INTO pace (number, pace) VALUES (1, ?)", [json(pace)])
    }

    pub fn commit(self) -> Result<(), SaveError> {
        self.rows.commit().map_err(explain(self.file))
    }

    fn execute(&self, statement: &str, row: impl rusqlite::Params) -> Result<(), SaveError> {
        let done = self.rows.prepare_cached(statement).and_then(|mut statement| statement.execute(row));
        done.map(drop).map_err(explain(self.file))
    }
}

fn moment_of(row: &Row<'_>) -> rusqlite::Result<Moment> {
    Ok(Moment { timeline: unsigned(row, 1)?, tick: unsigned(row, 2)? })
}

/// Covers what is replayed. The state hash is left out, since replaying checks it.
pub fn checksum(number: u64, moment: Moment, inputs: Option<&str>) -> i64 {
    let seed = xxh3_64_with_seed(bytemuck::bytes_of(&[moment.timeline, moment.tick]), number);
    signed(xxh3_64_with_seed(inputs.unwrap_or_default().as_bytes(), seed))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what came in as JSON goes out as JSON")
}

/// SQLite's integers are signed, so ours are stored by their bits.
fn signed(number: u64) -> i64 {
    number.cast_signed()
}

fn unsigned(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}
