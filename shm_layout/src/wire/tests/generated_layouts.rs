//! Generates the record layouts of the JavaScript and Python readers, and checks that the committed files are current.

use std::fs;
use std::path::Path;

use super::{HEADERS, flatten_bounds, nested_structs, struct_of};
use crate::wire::layout::{Element, FieldType, StructLayout};
use crate::wire::section_table::SECTIONS;

const WRITE_VARIABLE: &str = "FARFIELD_WRITE_LAYOUTS";
const COMMAND: &str = "FARFIELD_WRITE_LAYOUTS=1 cargo test -p farfield-shm --lib wire";
const NOTICE: &str =
    "@generated from shm_layout/src/wire/section_table.rs. Don't edit this file. To regenerate it, run:";

const JAVASCRIPT_PRELUDE: &str = r#"/** @typedef {import("./container.js").Fields} Fields */

/** @template T @param {number} size @param {(fields: Fields) => T} read */
const struct = (size, read) => ({ size, read });

/** @template T @param {number} kind @param {number} size @param {(fields: Fields) => T} read */
const section = (kind, size, read) => ({ kind, size, read });
"#;

const PYTHON_PRELUDE: &str = r#"from typing import Any

import numpy as np


def _record(size: int, *fields: tuple[str, int, Any]) -> np.dtype[np.void]:
    """Builds a little-endian structured type from each field's name, offset and numpy type."""
    names, offsets, formats = (list(column) for column in zip(*fields, strict=True))
    return np.dtype({"names": names, "offsets": offsets, "formats": formats, "itemsize": size}).newbyteorder("<")
"#;

/// Converts `PacketInfo` to `PACKET_INFO`.
fn constant_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_uppercase())
    });
    letters.collect()
}

/// Converts `tick_seconds` to `tickSeconds`.
fn camel_case(name: &str) -> String {
    let words = name.split('_').enumerate();
    words.map(|(index, word)| if index == 0 { word.into() } else { word[..1].to_uppercase() + &word[1..] }).collect()
}

/// Returns the expression that reads a value at the offset `at`, through the viewer's `Fields` object `f`.
fn javascript_value(FieldType { element, count }: FieldType, at: &str) -> String {
    let method = match element {
        Element::Text => return format!("f.text({at}, {count})"),
        Element::Datum => return format!("f.bytes({at}, {count})"),
        Element::Struct(layout) if count == 1 => return format!("read{}(f, {at})", layout.name),
        Element::Struct(&StructLayout { name, size, .. }) => {
            return format!("Array.from({{ length: {count} }}, (_, index) => read{name}(f, {at} + {size} * index))");
        }
        Element::U8 => "u8",
        Element::U16 => "u16",
        Element::U32 => "u32",
        Element::U64 => "u64",
        Element::I64 => "i64",
        Element::F32 => "f32",
        Element::F64 => "f64",
        Element::Blob => "blob",
    };
    if count == 1 { format!("f.{method}({at})") } else { format!("f.{method}s({at}, {count})") }
}

/// Returns an object literal that reads a struct's fields. Each offset is written after `base`.
fn javascript_object(layout: &StructLayout, base: &str) -> String {
    let fields = layout.fields.iter().filter(|field| !field.is_reserved()).map(|field| {
        format!("  {}: {},\n", camel_case(field.name), javascript_value(field.ty, &format!("{base}{}", field.offset)))
    });
    format!("({{\n{}}})", String::from_iter(fields))
}

fn javascript() -> String {
    let mut text = format!(
        "// The records of docs/protocol.md, with their fields in camel case. 64-bit integers are bigints.\n//\n\
         // {NOTICE}\n// {COMMAND}\n\n{JAVASCRIPT_PRELUDE}"
    );
    for layout in nested_structs(|ty| ty) {
        let (name, object) = (layout.name, javascript_object(layout, "at + "));
        text +=
            &format!("\n/** @param {{Fields}} f @param {{number}} at */\nconst read{name} = (f, at) => {object};\n");
    }
    for layout in HEADERS.into_iter().filter_map(struct_of) {
        let (constant, object) = (constant_case(layout.name), javascript_object(layout, ""));
        text += &format!("\nexport const {constant} = struct({}, (f) => {object});\n", layout.size);
    }
    for section in SECTIONS {
        let (name, constant, record) = (section.name, constant_case(section.name), section.record);
        let value = struct_of(record).map_or_else(|| javascript_value(record, "0"), |it| javascript_object(it, ""));
        text += &format!("\n/** @typedef {{ReturnType<typeof {constant}.read>}} {name} */\n");
        text += &format!("export const {constant} = section({}, {}, (f) => {value});\n", section.kind.0, record.size());
    }
    text
}

/// Returns the Python expression for a type, in any form that `np.dtype` accepts.
fn python_type(ty: FieldType) -> String {
    let FieldType { element, count } = flatten_bounds(ty);
    let code = match element {
        Element::Text => return format!("\"S{count}\""),
        Element::Struct(layout) if count == 1 => return constant_case(layout.name),
        Element::Struct(layout) => return format!("({}, {count})", constant_case(layout.name)),
        Element::U8 | Element::U16 | Element::U32 | Element::U64 | Element::Datum => 'u',
        Element::I64 => 'i',
        Element::F32 | Element::F64 => 'f',
        Element::Blob => 'V',
    };
    let scalar = format!("\"{code}{}\"", element.size());
    if count == 1 { scalar } else { format!("({scalar}, {count})") }
}

fn python_struct(layout: &StructLayout, indent: &str) -> String {
    let fields = layout.fields.iter();
    let lines = fields.map(|it| format!("{indent}    (\"{}\", {}, {}),\n", it.name, it.offset, python_type(it.ty)));
    format!("_record({},\n{}{indent})", layout.size, String::from_iter(lines))
}

fn python() -> String {
    let mut text = format!(
        "\"\"\"The records of docs/protocol.md as numpy types.\n\n{NOTICE}\n{COMMAND}\n\"\"\"\n\n\
         {PYTHON_PRELUDE}\n\n# fmt: off\n"
    );
    for layout in nested_structs(flatten_bounds).into_iter().chain(HEADERS.into_iter().filter_map(struct_of)) {
        text += &format!("{} = {}\n", constant_case(layout.name), python_struct(layout, ""));
    }
    text += "\n#: Each section's kind number and record. A record that is a single value has one field, `value`.\n";
    text += "SECTIONS = {\n";
    for section in SECTIONS {
        let record = match struct_of(section.record) {
            Some(layout) => python_struct(layout, "    "),
            None => format!("_record({}, (\"value\", 0, {}))", section.record.size(), python_type(section.record)),
        };
        text += &format!("    \"{}\": ({}, {record}),\n", section.name, section.kind.0);
    }
    text + "}\n# fmt: on\n"
}

/// Compares a file under `tools/renderers` with `generated`, after rewriting it if the environment asks for that.
fn assert_current(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tools/renderers").join(file);
    if std::env::var_os(WRITE_VARIABLE).is_some() {
        fs::write(&path, generated).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == generated, "{} is out of date: run {COMMAND}", path.display());
}

#[test]
fn the_javascript_layouts_are_current() {
    assert_current("web/src/wire/records.js", &javascript());
}

#[test]
fn the_python_layouts_are_current() {
    assert_current("python/farfield/records.py", &python());
}
