//! One view of TOML and JSON, so that scene files and commands are read by the same code.
//!
//! Readers know nothing of lines. An error gathers its key's path on the way out, and [`locate`]
//! turns that into a place, for errors that the rules find later just as for these.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};
use serde_json::Value as Json;
use toml::de::DeValue;

use crate::content::Invalid;
use crate::content::color::linear_from_srgb;
use crate::content::invalid::suggest;

#[derive(Clone, Copy)]
pub(in crate::content) enum Value<'a> {
    Toml(&'a DeValue<'a>),
    Json(&'a Json),
}

/// Runs one arm for each key of a table, with the key's value bound to `$value`, and refuses keys
/// that have no arm. Keys listed after `besides` are passed over, for the caller to read.
macro_rules! read_keys {
    ($table:expr, |$value:ident| $arms:tt) => {
        read_keys!($table, besides &[], |$value| $arms)
    };
    ($table:expr, besides $others:expr, |$value:ident| { $($key:literal => $arm:expr,)* }) => {{
        let others: &[&str] = $others;
        $table.each_key(|key, $value| {
            match key {
                $($key => $arm,)*
                _ if others.contains(&key) => {}
                _ => return Err($crate::content::source::Value::unknown_key(key, &[&[$($key),*], others].concat())),
            }
            Ok(())
        })
    }};
}
pub(in crate::content) use read_keys;

impl<'a> Value<'a> {
    pub fn read<T: FromValue>(self) -> Result<T, Invalid> {
        T::from_value(self)
    }

    pub fn text(self) -> Result<&'a str, Invalid> {
        self.as_text().ok_or_else(|| self.not("text", "put it in quotes"))
    }

    /// The meaning of one of a few words.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Invalid> {
        let word = self.text()?;
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            Invalid::new("", format!("can't be \"{word:.60}\""), suggest(word, &words))
        })
    }

    /// Linear RGB, or sRGB as `"#rrggbb"`.
    pub fn color(self) -> Result<Vec3, Invalid> {
        let Some(text) = self.as_text() else { return self.read::<[f32; 3]>().map(Vec3::from) };
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let packed = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = packed.ok_or_else(|| self.not("a colour", "write [r, g, b] or \"#rrggbb\""))?.to_be_bytes();
        Ok(linear_from_srgb(rgb))
    }

    /// Three numbers, or one that stands for all three.
    pub fn one_or_three(self) -> Result<DVec3, Invalid> {
        if self.is_array() { self.read() } else { self.read().map(DVec3::splat) }
    }

    /// Two numbers, or one that stands for both.
    pub fn one_or_two(self) -> Result<DVec2, Invalid> {
        if self.is_array() { self.read() } else { self.read().map(DVec2::splat) }
    }

    /// Reads each table of an array, or the one table that stands in its place.
    pub fn one_or_many<T>(self, mut read: impl FnMut(Self) -> Result<T, Invalid>) -> Result<Vec<T>, Invalid> {
        if self.is_table() { read(self).map(|only| vec![only]) } else { self.items(read) }
    }

    /// The value of a table's key. JSON's `null` counts as no value.
    pub fn get(self, key: &str) -> Option<Self> {
        match self {
            Self::Toml(value) => value.as_table()?.get(key).map(|value| Self::Toml(value.get_ref())),
            Self::Json(value) => value.get(key).filter(|value| !value.is_null()).map(Self::Json),
        }
    }

    /// Reads a table's key, if it has it.
    pub fn key<T>(self, key: &str, read: impl FnOnce(Self) -> Result<T, Invalid>) -> Result<Option<T>, Invalid> {
        self.get(key).map(read).transpose().map_err(|error| error.under(key))
    }

    pub fn each_key(self, mut read: impl FnMut(&'a str, Self) -> Result<(), Invalid>) -> Result<(), Invalid> {
        let mut read = |key: &'a str, value| read(key, value).map_err(|error| error.under(key));
        match self {
            Self::Toml(DeValue::Table(table)) => {
                table.iter().try_for_each(|(key, value)| read(key.get_ref(), Self::Toml(value.get_ref())))
            }
            Self::Json(Json::Object(object)) => {
                let mut present = object.iter().filter(|(_, value)| !value.is_null());
                present.try_for_each(|(key, value)| read(key, Self::Json(value)))
            }
            Self::Toml(_) => {
                Err(self.not("a table", "write its keys in braces, or under a [header] in single brackets"))
            }
            Self::Json(_) => Err(self.not("an object", "write its keys in braces")),
        }
    }

    /// Reads each item of an array.
    pub fn items<T>(self, mut read: impl FnMut(Self) -> Result<T, Invalid>) -> Result<Vec<T>, Invalid> {
        let read = |(index, item)| read(item).map_err(|error| error.under(format_args!("[{index}]")));
        match self {
            Self::Toml(DeValue::Array(items)) => {
                items.iter().map(|item| Self::Toml(item.get_ref())).enumerate().map(read).collect()
            }
            Self::Json(Json::Array(items)) => items.iter().map(Self::Json).enumerate().map(read).collect(),
            Self::Toml(DeValue::Table(_)) => Err(self.not("an array", "give its [[header]] double brackets")),
            _ => Err(self.not("an array", "write its items in square brackets")),
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::Toml(DeValue::Array(_)) | Self::Json(Json::Array(_)))
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Toml(DeValue::Table(_)) | Self::Json(Json::Object(_)))
    }

    pub fn unknown_key(key: &str, known: &[&str]) -> Invalid {
        Invalid::new("", "is not a known key", suggest(key, known))
    }

    /// Says that it is of the wrong type.
    pub fn not(self, wanted: &str, cure: &str) -> Invalid {
        let found = match self {
            _ if self.is_array() => "an array".to_owned(),
            _ if self.is_table() => "a table".to_owned(),
            Self::Toml(DeValue::String(text)) => format!("the text \"{text:.60}\""),
            Self::Json(Json::String(text)) => format!("the text \"{text:.60}\""),
            Self::Toml(DeValue::Integer(number)) => format!("{:.60}", number.to_string()),
            Self::Toml(DeValue::Float(number)) => format!("{:.60}", number.as_str()),
            Self::Toml(DeValue::Boolean(truth)) => truth.to_string(),
            Self::Toml(_) => "a date".to_owned(),
            Self::Json(other) => other.to_string(),
        };
        Invalid::new("", format!("must be {wanted}, not {found}"), cure)
    }

    fn as_text(self) -> Option<&'a str> {
        match self {
            Self::Toml(value) => value.as_str(),
            Self::Json(value) => value.as_str(),
        }
    }

    fn as_whole(self) -> Option<i128> {
        match self {
            Self::Toml(value) => value.as_integer().and_then(|n| i128::from_str_radix(n.as_str(), n.radix()).ok()),
            Self::Json(value) => value.as_number()?.as_i128(),
        }
    }

    fn as_number(self) -> Option<f64> {
        match self {
            Self::Toml(DeValue::Float(number)) => number.as_str().parse().ok(),
            Self::Toml(_) => self.as_whole().map(|whole| whole as f64),
            Self::Json(value) => value.as_f64(),
        }
    }
}

/// A type that a value can be read as.
pub(in crate::content) trait FromValue: Sized {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid>;
}

impl FromValue for f64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        match value.as_number() {
            Some(number) if number.is_finite() => Ok(number),
            Some(number) if number.is_nan() => Err(Invalid::new("", "is not a number (NaN)", "use a finite number")),
            Some(_) => Err(Invalid::new("", "is infinite", "use a finite number")),
            None => Err(value.not("a number", "write one such as 2 or 0.5, without quotes or units")),
        }
    }
}

impl FromValue for f32 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        Ok(value.read::<f64>()?.clamp(f32::MIN.into(), f32::MAX.into()) as f32)
    }
}

impl FromValue for u32 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let whole = value.as_number().filter(|&number| f64::from(number as u32) == number);
        whole
            .map(|number| number as u32)
            .ok_or_else(|| value.not("a whole number", "write one from 0 to 4294967295, without quotes"))
    }
}

impl FromValue for u64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let whole = value.as_whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| value.not("a whole number", "use one from 0 up that fits 64 bits"))
    }
}

impl FromValue for i64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let whole = value.as_whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| value.not("a whole number on the grid", "use one that fits 64 bits with its sign"))
    }
}

impl FromValue for bool {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        match value {
            Value::Toml(DeValue::Boolean(truth)) | Value::Json(Json::Bool(truth)) => Ok(*truth),
            _ => Err(value.not("true or false", "write one of the two, without quotes")),
        }
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.read().map(Some)
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.items(T::from_value)
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let cure = || format!("write {N} in square brackets, with commas between them and none within them");
        if !value.is_array() {
            return Err(value.not(&format!("an array of {N} numbers"), &cure()));
        }
        let miscounted = |items: Vec<T>| Invalid::new("", format!("must have {N} items, not {}", items.len()), cure());
        value.items(T::from_value)?.try_into().map_err(miscounted)
    }
}

impl FromValue for DVec2 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.read().map(Self::from_array)
    }
}

impl FromValue for DVec3 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        value.read().map(Self::from_array)
    }
}

/// The bytes that spell a key such as `entity[2].shape.box`, or else its nearest ancestor.
pub(in crate::content) fn locate(mut value: &DeValue<'_>, mut path: &str) -> Option<Range<usize>> {
    let mut span = None;
    loop {
        let (start, child, rest) = match value {
            DeValue::Array(items) => {
                let Some((index, rest)) = path.strip_prefix('[').and_then(|path| path.split_once(']')) else { break };
                let Some(item) = index.parse().ok().and_then(|index: usize| items.get(index)) else { break };
                (item.span().start, item, rest)
            }
            DeValue::Table(table) => {
                let matches = table.iter().filter_map(|(key, child)| {
                    let rest = path.strip_prefix(&**key.get_ref())?;
                    (rest.is_empty() || rest.starts_with(['.', '['])).then_some((key.span().start, child, rest))
                });
                let Some(longest) = matches.min_by_key(|(.., rest)| rest.len()) else { break };
                longest
            }
            _ => break,
        };
        span = Some(start.min(child.span().start)..child.span().end);
        (value, path) = (child.get_ref(), rest.strip_prefix('.').unwrap_or(rest));
    }
    span
}
