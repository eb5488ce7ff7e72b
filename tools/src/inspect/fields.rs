//! A record as named values.
//!
//! They are read from the record's `Debug` form. So every section that the format gains is shown at
//! once, and there is no second description of its layout to fall out of step.

use std::fmt;

use farfield_shm::limits::MAX_DATUM_BYTES;
use farfield_shm::wire::KnownRecord;
use serde::{Serialize, Serializer};

/// The fields that hold padded UTF-8.
const TEXT_FIELDS: [&str; 3] = ["asset", "name", "text"];
/// The digits of a blob's name that `Debug` prints.
const SHORT_NAME: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// As Rust prints it, which reads back exactly.
    Number(String),
    Text(String),
    /// A blob's whole name, if there is one.
    Blob(Option<String>),
    List(Vec<Field>),
    Table(Vec<(String, Field)>),
}

impl Field {
    /// The record at the start of `bytes`. One of an unknown kind is shown in hexadecimal.
    pub fn of(record: Option<KnownRecord>, bytes: &[u8]) -> Self {
        let Some((record, bytes)) = record.and_then(|record| Some((record, bytes.get(..record.size)?))) else {
            return Self::Text(hex(bytes));
        };
        Parser { rest: &(record.debug)(bytes), bytes }.field()
    }

    /// Padded bytes as the text that they spell.
    fn into_text(self) -> Self {
        let Self::List(items) = &self else { return self };
        let byte = |item: &Self| if let Self::Number(digits) = item { digits.parse::<u8>().ok() } else { None };
        let bytes: Vec<u8> = items.iter().map_while(byte).take_while(|&byte| byte != 0).collect();
        Self::Text(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A `Datum`'s bytes as the value that its `kind` makes of them.
    fn into_datum(self, kind: Option<&Self>, bytes: &[u8]) -> Self {
        let (Self::List(items), Some(Self::Number(kind))) = (&self, kind) else { return self };
        // It is the last field of any record that has one.
        let Some(datum) = bytes.last_chunk::<MAX_DATUM_BYTES>().filter(|_| items.len() == MAX_DATUM_BYTES) else {
            return self;
        };
        let words = datum.as_chunks::<8>().0;
        let mut numbers = words.iter().map(|&word| Self::Number(format!("{:?}", f64::from_le_bytes(word))));
        match (kind.as_str(), words.first()) {
            ("0", _) => Self::List(Vec::new()),
            ("1" | "2", Some(&word)) => Self::Number(i64::from_le_bytes(word).to_string()),
            ("3", _) => numbers.next().unwrap_or(self),
            ("4", _) => Self::List(numbers.take(3).collect()),
            ("5", _) => self.into_text(),
            _ => self,
        }
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Reads `Name { key: value }`, `Name(value)`, `[value]` and bare numbers.
struct Parser<'a> {
    rest: &'a str,
    /// The record itself, for what `Debug` shortens or can't interpret.
    bytes: &'a [u8],
}

impl<'a> Parser<'a> {
    fn field(&mut self) -> Field {
        let word = self.word();
        if self.takes('{') {
            let mut table: Vec<(String, Field)> = Vec::new();
            while self.continues_before('}') {
                let (key, _, field) = (self.word(), self.takes(':'), self.field());
                let kind = table.iter().find(|(key, _)| key == "kind").map(|(_, kind)| kind);
                match key {
                    "reserved" => {}
                    "value" => table.push((key.into(), field.into_datum(kind, self.bytes))),
                    _ if TEXT_FIELDS.contains(&key) => table.push((key.into(), field.into_text())),
                    _ => table.push((key.into(), field)),
                }
            }
            Field::Table(table)
        } else if self.takes('[') {
            Field::List(self.items_before(']'))
        } else if self.takes('(') {
            match &self.items_before(')')[..] {
                [Field::Number(start)] if word == "BlobId" => Field::Blob(self.whole_name(start)),
                [only] => only.clone(),
                many => Field::List(many.to_vec()),
            }
        } else {
            Field::Number(word.into())
        }
    }

    fn items_before(&mut self, end: char) -> Vec<Field> {
        std::iter::from_fn(|| self.continues_before(end).then(|| self.field())).collect()
    }

    /// Steps over a comma, and says whether there is an item before `end`.
    fn continues_before(&mut self, end: char) -> bool {
        self.takes(',');
        !self.takes(end) && self.rest.starts_with(|next: char| next.is_alphanumeric() || "-[(".contains(next))
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(rest.find(|next| " ,:{}[]()".contains(next)).unwrap_or(rest.len()));
        word
    }

    fn takes(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn whole_name(&self, start: &str) -> Option<String> {
        let names = self.bytes.windows(32).step_by(4).filter(|name| name[..SHORT_NAME / 2] != [0; SHORT_NAME / 2]);
        names.map(hex).find(|name| name.starts_with(start))
    }
}

impl fmt::Display for Field {
    /// The alternate form leaves out a table's outer braces.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(digits) => f.write_str(digits.strip_suffix(".0").unwrap_or(digits)),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Blob(name) => write!(f, "{:.SHORT_NAME$}", name.as_deref().unwrap_or("none")),
            Self::List(items) => write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", ")),
            // The rest of a material's unused map says nothing.
            Self::Table(table) if !f.alternate() && matches!(table.first(), Some((_, Self::Blob(None)))) => {
                f.write_str("none")
            }
            Self::Table(table) => {
                let pairs = Vec::from_iter(table.iter().map(|(key, field)| format!("{key}={field}"))).join(" ");
                if f.alternate() { f.write_str(&pairs) } else { write!(f, "{{{pairs}}}") }
            }
        }
    }
}

impl Serialize for Field {
    /// Numbers that JSON lacks, such as `inf`, become strings.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(digits) => match digits.parse::<serde_json::Number>() {
                Ok(number) => number.serialize(serializer),
                Err(_) => digits.serialize(serializer),
            },
            Self::Text(text) => text.serialize(serializer),
            Self::Blob(name) => name.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Table(table) => serializer.collect_map(table.iter().map(|(key, field)| (key, field))),
        }
    }
}
