//! The JSON Schema of scene files.
//!
//! `Scene::SCHEMA` is a constant, so the schema is written by `const` functions, which can't use iterators or
//! formatting. They run twice: once to measure the text, and once to fill an array of that length.

use super::declaration_macro::{Key, KeySelection, TableSpec, ValueType, contains};
use super::scene::SceneKey;
use super::{earth, entity, equipment, fluid, joint, level, procgen, scene, space};

/// The schema's definitions. The top level, which is declared first, is the schema's root instead.
const TABLES: &[&[&TableSpec]] = &[
    scene::TABLES.split_at(1).1,
    entity::TABLES,
    equipment::TABLES,
    fluid::TABLES,
    joint::TABLES,
    procgen::TABLES,
    earth::TABLES,
    space::TABLES,
    level::TABLES,
];

const LENGTH: usize = SchemaWriter::<0>::write().length;

pub(in crate::content) const SCHEMA: &str = match str::from_utf8(&SchemaWriter::<LENGTH>::write().bytes) {
    Ok(text) => text,
    Err(_) => panic!("the schema is made of whole strings"),
};

/// Writes JSON text into `N` bytes. When `N` is 0, it only counts them.
struct SchemaWriter<const N: usize> {
    bytes: [u8; N],
    length: usize,
    /// Whether the innermost list or object has no item yet.
    is_first: bool,
}

impl<const N: usize> SchemaWriter<N> {
    const fn write() -> Self {
        let mut out = Self { bytes: [0; N], length: 0, is_first: true };
        out.push("{\n  \"$schema\": \"https://json-schema.org/draft/2020-12/schema\",\n");
        out.push("  \"title\": \"A Farfield scene\",");
        out.table(SceneKey::TABLE, "\n  ");
        out.open(",\n  \"$defs\": {");
        let mut files = TABLES;
        while let [file, other_files @ ..] = files {
            let mut tables = *file;
            while let [table, other_tables @ ..] = tables {
                out.item(",").push("\n    ").string(table.name).push(": {");
                out.table(table, "\n      ").close("\n    }");
                tables = other_tables;
            }
            files = other_files;
        }
        out.close("\n  }\n}\n");
        out
    }

    /// Writes the members of a table's schema, starting each line with `newline`.
    const fn table(&mut self, table: &TableSpec, newline: &str) -> &mut Self {
        const ALL: &KeySelection = &KeySelection::Except(&[]);
        self.push(newline).push(r#""type": "object","#).push(newline).push(r#""additionalProperties": false,"#);
        if let Some(count) = table.key_count {
            self.push(newline).push(r#""minProperties": "#).number(count);
            self.push(r#", "maxProperties": "#).number(count).push(",");
        }
        if !table.required.is_empty() || matches!(&table.shared, Some((base, _)) if !base.required.is_empty()) {
            self.push(newline).open(r#""required": ["#);
            if let Some((base, selection)) = &table.shared {
                self.required_keys(base, selection);
            }
            self.required_keys(table, ALL).close("],");
        }
        self.push(newline).open(r#""properties": {"#);
        if let Some((base, selection)) = &table.shared {
            self.properties(base, selection, newline);
        }
        self.properties(table, ALL, newline).push(newline).close("}")
    }

    const fn required_keys(&mut self, table: &TableSpec, selection: &KeySelection) -> &mut Self {
        let mut index = 0;
        while index < table.keys.len() {
            if selection.includes(index) && contains(table.required, index) {
                self.item(", ").string(table.keys[index].name);
            }
            index += 1;
        }
        self
    }

    const fn properties(&mut self, table: &TableSpec, selection: &KeySelection, newline: &str) -> &mut Self {
        let mut index = 0;
        while index < table.keys.len() {
            let key = &table.keys[index];
            if selection.includes(index) {
                self.item(",").push(newline).push("  ").string(key.name);
                self.push(r#": {"description": "#).string(key.description).push(", ");
                self.value_type(&key.value_type).close("}");
            }
            index += 1;
        }
        self
    }

    /// Writes the members of a value's schema, without the braces around them.
    const fn value_type(&mut self, value_type: &ValueType) -> &mut Self {
        match *value_type {
            ValueType::Boolean => self.push(r#""type": "boolean""#),
            ValueType::Text => self.push(r#""type": "string""#),
            ValueType::Number => self.push(r#""type": "number""#),
            ValueType::NonNegative => self.push(r#""type": "number", "minimum": 0"#),
            ValueType::Positive => self.push(r#""type": "number", "exclusiveMinimum": 0"#),
            ValueType::Between(min, max) => self.value_type(&ValueType::Number).range(min, max),
            ValueType::Integer => self.push(r#""type": "integer""#),
            ValueType::IntegerBetween(min, max) => self.value_type(&ValueType::Integer).range(min, max),
            ValueType::IntegerChoice(mut numbers) => {
                self.open(r#""enum": ["#);
                while let [number, rest @ ..] = numbers {
                    self.item(", ").number(*number);
                    numbers = rest;
                }
                self.close("]")
            }
            ValueType::Choice(mut words) => {
                self.open(r#""enum": ["#);
                while let [word, rest @ ..] = words {
                    self.item(", ").string(word);
                    words = rest;
                }
                self.close("]")
            }
            ValueType::Color => {
                self.push(r#""anyOf": [{"#).value_type(&ValueType::Tuple(&ValueType::NonNegative, 3));
                self.push(r##"}, {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"}]"##)
            }
            ValueType::Tuple(item, length) => {
                self.value_type(&ValueType::Array(item)).push(r#", "minItems": "#).number(length);
                self.push(r#", "maxItems": "#).number(length)
            }
            ValueType::Array(item) => self.push(r#""type": "array", "items": {"#).value_type(item).push("}"),
            ValueType::Table(name) => self.push(r##""$ref": "#/$defs/"##).push(name).push("\""),
            ValueType::Map(value) => {
                self.push(r#""type": "object", "additionalProperties": {"#).value_type(value).push("}")
            }
            ValueType::AnyOf(mut choices) => {
                self.open(r#""anyOf": ["#);
                while let [choice, rest @ ..] = choices {
                    self.item(", ").push("{").value_type(choice).close("}");
                    choices = rest;
                }
                self.close("]")
            }
        }
    }

    const fn range(&mut self, min: u32, max: u32) -> &mut Self {
        self.push(r#", "minimum": "#).number(min).push(r#", "maximum": "#).number(max)
    }

    const fn open(&mut self, text: &str) -> &mut Self {
        self.is_first = true;
        self.push(text)
    }

    /// Starts an item, with `separator` before all but the first.
    const fn item(&mut self, separator: &str) -> &mut Self {
        if std::mem::replace(&mut self.is_first, false) { self } else { self.push(separator) }
    }

    const fn close(&mut self, text: &str) -> &mut Self {
        self.is_first = false;
        self.push(text)
    }

    const fn string(&mut self, text: &str) -> &mut Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            assert!(!matches!(*byte, b'"' | b'\\'), "a key's description can't hold a double quote or a backslash");
            bytes = rest;
        }
        self.push("\"").push(text).push("\"")
    }

    const fn number(&mut self, number: u32) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.push_bytes(&[b'0' + (number % 10) as u8])
    }

    const fn push(&mut self, text: &str) -> &mut Self {
        self.push_bytes(text.as_bytes())
    }

    const fn push_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        if N > 0 {
            self.bytes.split_at_mut(self.length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        }
        self.length += bytes.len();
        self
    }
}
