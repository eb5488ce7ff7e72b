//! Decodes a record into named values by its layout, and prints them as text or JSON.

use std::fmt;

use bytemuck::{Pod, pod_read_unaligned};
use farfield_shm::wire::layout::{Element, FieldLayout, FieldType, StructLayout};
use farfield_shm::wire::{BlobId, DatumKind, SectionLayout};
use serde::{Serialize, Serializer};

/// The number of a blob id's digits that text output shows.
const SHORT_ID_DIGITS: usize = 12;

/// A decoded record, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The shortest decimal that parses back to the same number. Widening an `f32` instead would add spurious digits.
    Number(String),
    Text(String),
    /// A blob's id, or `None` if the field refers to no blob.
    Blob(Option<String>),
    List(Vec<Value>),
    Struct(Vec<(&'static str, Value)>),
}

impl Value {
    /// Decodes the record at the start of `bytes`. An unknown or truncated record becomes hexadecimal text.
    pub fn of_record(section: Option<&SectionLayout>, bytes: &[u8]) -> Self {
        match section.and_then(|section| Some((section.record, bytes.get(..section.record.size())?))) {
            Some((ty, bytes)) => Self::decode(ty, bytes),
            None => Self::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
        }
    }

    /// Decodes `bytes`, which have exactly the size of `ty`.
    fn decode(FieldType { element, count }: FieldType, bytes: &[u8]) -> Self {
        match element {
            Element::Text => Self::text(bytes),
            _ if count != 1 => {
                let item = FieldType { element, count: 1 };
                Self::List(bytes.chunks_exact(item.size()).map(|bytes| Self::decode(item, bytes)).collect())
            }
            Element::U8 | Element::Datum => Self::number::<u8>(bytes),
            Element::U16 => Self::number::<u16>(bytes),
            Element::U32 => Self::number::<u32>(bytes),
            Element::U64 => Self::number::<u64>(bytes),
            Element::I64 => Self::number::<i64>(bytes),
            Element::F32 => Self::number::<f32>(bytes),
            Element::F64 => Self::number::<f64>(bytes),
            Element::Blob => Self::Blob(pod_read_unaligned::<BlobId>(bytes).some().map(|id| id.to_string())),
            Element::Struct(layout) => {
                let fields = layout.fields.iter().filter(|field| !field.is_reserved());
                Self::Struct(fields.map(|field| (field.name, Self::field(layout, field, bytes))).collect())
            }
        }
    }

    fn field(layout: &StructLayout, field: &FieldLayout, record: &[u8]) -> Self {
        let bytes = field.bytes(record);
        let datum = (field.ty.element == Element::Datum).then(|| {
            let kind = layout.fields.iter().find(|field| field.name == "kind")?;
            Self::datum(bytemuck::try_pod_read_unaligned(kind.bytes(record)).ok()?, bytes)
        });
        datum.flatten().unwrap_or_else(|| Self::decode(field.ty, bytes))
    }

    /// Decodes the value of an attribute or event, unless its kind is unknown. A flag is shown as its raw integer.
    fn datum(kind: DatumKind, bytes: &[u8]) -> Option<Self> {
        let ty = match kind {
            DatumKind::NONE => return Some(Self::List(Vec::new())),
            DatumKind::TEXT => return Some(Self::text(bytes)),
            DatumKind::FLAG | DatumKind::INTEGER => FieldType { element: Element::I64, count: 1 },
            DatumKind::NUMBER => FieldType { element: Element::F64, count: 1 },
            DatumKind::VECTOR => FieldType { element: Element::F64, count: 3 },
            _ => return None,
        };
        Some(Self::decode(ty, bytes.get(..ty.size())?))
    }

    fn number<T: Pod + fmt::Debug>(bytes: &[u8]) -> Self {
        // Unlike `{}`, this uses an exponent for very large and very small floats.
        Self::Number(format!("{:?}", pod_read_unaligned::<T>(bytes)))
    }

    /// Decodes the bytes before the first zero, replacing invalid UTF-8.
    fn text(bytes: &[u8]) -> Self {
        Self::Text(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned())
    }
}

impl fmt::Display for Value {
    /// The alternate form omits a struct's outer braces.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(digits) => f.write_str(digits.strip_suffix(".0").unwrap_or(digits)),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Blob(id) => write!(f, "{:.SHORT_ID_DIGITS$}", id.as_deref().unwrap_or("none")),
            Self::List(items) => write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", ")),
            // The sampler settings of a material's unused map are of no interest.
            Self::Struct(fields) if !f.alternate() && matches!(fields.first(), Some((_, Self::Blob(None)))) => {
                f.write_str("none")
            }
            Self::Struct(fields) => {
                let pairs = Vec::from_iter(fields.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
                if f.alternate() { f.write_str(&pairs) } else { write!(f, "{{{pairs}}}") }
            }
        }
    }
}

impl Serialize for Value {
    /// Numbers that JSON lacks, such as `inf`, become strings.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(digits) => match digits.parse::<serde_json::Number>() {
                Ok(number) => number.serialize(serializer),
                Err(_) => digits.serialize(serializer),
            },
            Self::Text(text) => text.serialize(serializer),
            Self::Blob(id) => id.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Struct(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name, value))),
        }
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::glam::DVec3;
    use farfield_shm::wire::{Attribute, Datum, EntityId, Look, Record, Starfield};
    use serde_json::json;

    use super::*;

    fn decode<T: Record>(record: T) -> Value {
        Value::of_record(SectionLayout::of(T::KIND), bytemuck::bytes_of(&record))
    }

    #[test]
    fn an_attribute_shows_its_value_according_to_its_kind() {
        for (datum, text) in [
            (Datum::Flag(true), "kind=1 value=1"),
            (Datum::Integer(-7), "kind=2 value=-7"),
            (Datum::Number(2.0), "kind=3 value=2"),
            (Datum::Vector(DVec3::new(1.0, 0.5, 1e30)), "kind=4 value=[1, 0.5, 1e30]"),
            (Datum::from("a, b: {c}"), r#"kind=5 value="a, b: {c}""#),
        ] {
            let attribute = Attribute::new(EntityId(42), "glow", &datum).unwrap();
            assert_eq!(format!("{:#}", decode(attribute)), format!(r#"id=42 name="glow" {text}"#));
        }
    }

    #[test]
    fn a_blob_id_is_short_in_text_and_whole_in_json() {
        let look = decode(Look::new(BlobId([0xab; 32]), "crate").unwrap());
        assert_eq!(format!("{look:#}"), r#"model=abababababab asset="crate""#);
        assert_eq!(json!(look), json!({"model": "ab".repeat(32), "asset": "crate"}));
    }

    #[test]
    fn a_float_keeps_its_shortest_digits_and_infinity_becomes_a_string() {
        let shown = [0.1, f32::INFINITY].map(|brightness| json!(decode(Starfield { brightness })));
        assert_eq!(shown, [json!({"brightness": 0.1}), json!({"brightness": "inf"})]);
    }

    #[test]
    fn an_unknown_or_truncated_record_is_shown_in_hexadecimal() {
        for layout in [None, SectionLayout::of(Starfield::KIND)] {
            assert_eq!(Value::of_record(layout, &[1, 0xfe]), Value::Text("01fe".into()));
        }
    }
}
