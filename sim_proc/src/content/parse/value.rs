//! A common view of TOML and JSON values, so that the same code reads scene files and commands.
//!
//! Readers don't track line numbers. An error collects its key's path as it propagates, and [`locate`] turns that path
//! into a span. Errors that validation finds later are located in the same way.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};
use serde_json::Value as Json;
use toml::de::DeValue;

use crate::content::Invalid;
use crate::content::error::suggest;
use crate::content::keys::{Key, TableSpec};
use crate::content::math::linear_from_srgb;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Toml(&'a DeValue<'a>),
    Json(&'a Json),
}

/// Runs one arm for each key that a table has, with the key's value bound to `$value`, and refuses unknown keys.
///
/// The arms must cover one [`Key`] enum, and can't use a wildcard. With `in SPEC`, the table is of a kind that
/// shares that enum's keys. Keys of the table that aren't in the enum are skipped, for other code to read.
macro_rules! read_keys {
    ($table:expr, $(in $spec:expr,)? |$value:ident| { $($($key:path)|+ => $arm:expr,)+ }) => {
        $table.each_key(None$(.or(Some($spec)))?, |key, $value| {
            match key {
                $($($key)|+ => $arm,)+
            }
            Ok(())
        })
    };
}
pub(super) use read_keys;

impl<'a> Value<'a> {
    pub fn read<T: FromValue>(self) -> Result<T, Invalid> {
        T::from_value(self)
    }

    pub fn text(self) -> Result<&'a str, Invalid> {
        self.as_text().ok_or_else(|| self.type_error("text", "put it in quotes"))
    }

    /// Reads one of a list of words, and returns the value that goes with it.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Invalid> {
        let word = self.text()?;
        choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            Invalid::new("", format!("can't be \"{word:.60}\""), suggest(word, &words))
        })
    }

    /// Reads linear RGB, or sRGB as `"#rrggbb"`.
    pub fn color(self) -> Result<Vec3, Invalid> {
        let Some(text) = self.as_text() else { return self.read::<[f32; 3]>().map(Vec3::from) };
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let packed = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] =
            packed.ok_or_else(|| self.type_error("a colour", "write [r, g, b] or \"#rrggbb\""))?.to_be_bytes();
        Ok(linear_from_srgb(rgb))
    }

    /// Reads three numbers, or one for all three.
    pub fn one_or_three(self) -> Result<DVec3, Invalid> {
        if self.is_array() { self.read() } else { self.read().map(DVec3::splat) }
    }

    /// Reads two numbers, or one for both.
    pub fn one_or_two(self) -> Result<DVec2, Invalid> {
        if self.is_array() { self.read() } else { self.read().map(DVec2::splat) }
    }

    /// Reads each table of an array, or a single table in place of the array.
    pub fn one_or_many<T>(self, mut read: impl FnMut(Self) -> Result<T, Invalid>) -> Result<Vec<T>, Invalid> {
        if self.is_table() { read(self).map(|only| vec![only]) } else { self.items(read) }
    }

    /// Returns the value of a table's key. JSON's `null` counts as no value.
    pub fn get(self, key: impl Key) -> Option<Self> {
        let key = key.name();
        match self {
            Self::Toml(value) => value.as_table()?.get(key).map(|value| Self::Toml(value.get_ref())),
            Self::Json(value) => value.get(key).filter(|value| !value.is_null()).map(Self::Json),
        }
    }

    /// Reads a table's key, if it has it.
    pub fn key<T>(self, key: impl Key, read: impl FnOnce(Self) -> Result<T, Invalid>) -> Result<Option<T>, Invalid> {
        self.get(key).map(read).transpose().map_err(|error| error.under(key.name()))
    }

    /// Implements [`read_keys!`]. The default `spec` is `K`'s own table.
    pub fn each_key<K: Key>(
        self,
        spec: Option<&TableSpec>,
        mut read: impl FnMut(K, Self) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let spec = spec.unwrap_or(K::TABLE);
        self.each_entry(|name, value| match K::from_name(name) {
            Some(key) if spec.takes(key) => read(key, value),
            _ => check_key(name, spec),
        })
    }

    /// Checks that this is a table with no key that `spec` lacks.
    pub fn check_keys(self, spec: &TableSpec) -> Result<(), Invalid> {
        self.each_entry(|name, _| check_key(name, spec))
    }

    /// Visits each entry of a table, whatever its name. Use it for tables whose keys the author chooses.
    pub fn each_entry(self, mut read: impl FnMut(&'a str, Self) -> Result<(), Invalid>) -> Result<(), Invalid> {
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
                Err(self.type_error("a table", "write its keys in braces, or under a [header] in single brackets"))
            }
            Self::Json(_) => Err(self.type_error("an object", "write its keys in braces")),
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
            Self::Toml(DeValue::Table(_)) => Err(self.type_error("an array", "give its [[header]] double brackets")),
            _ => Err(self.type_error("an array", "write its items in square brackets")),
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::Toml(DeValue::Array(_)) | Self::Json(Json::Array(_)))
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Toml(DeValue::Table(_)) | Self::Json(Json::Object(_)))
    }

    /// Returns the error for a value that is not of the `wanted` type.
    pub fn type_error(self, wanted: &str, help: &str) -> Invalid {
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
        Invalid::new("", format!("must be {wanted}, not {found}"), help)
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

fn check_key(name: &str, spec: &TableSpec) -> Result<(), Invalid> {
    if spec.key_names().any(|known| known == name) {
        return Ok(());
    }
    Err(Invalid::new("", "is not a known key", suggest(name, &Vec::from_iter(spec.key_names()))))
}

/// A type that a value can be read as.
pub(super) trait FromValue: Sized {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid>;
}

impl FromValue for f64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        match value.as_number() {
            Some(number) if number.is_finite() => Ok(number),
            Some(number) if number.is_nan() => Err(Invalid::new("", "is not a number (NaN)", "use a finite number")),
            Some(_) => Err(Invalid::new("", "is infinite", "use a finite number")),
            None => Err(value.type_error("a number", "write one such as 2 or 0.5, without quotes or units")),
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
            .ok_or_else(|| value.type_error("a whole number", "write one from 0 to 4294967295, without quotes"))
    }
}

impl FromValue for u64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let whole = value.as_whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| value.type_error("a whole number", "use one from 0 up that fits 64 bits"))
    }
}

impl FromValue for i64 {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        let whole = value.as_whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| value.type_error("a whole number on the grid", "use one that fits 64 bits with its sign"))
    }
}

impl FromValue for bool {
    fn from_value(value: Value<'_>) -> Result<Self, Invalid> {
        match value {
            Value::Toml(DeValue::Boolean(truth)) | Value::Json(Json::Bool(truth)) => Ok(*truth),
            _ => Err(value.type_error("true or false", "write one of the two, without quotes")),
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
        let help = || format!("write {N} in square brackets, with commas between them and none within them");
        if !value.is_array() {
            return Err(value.type_error(&format!("an array of {N} numbers"), &help()));
        }
        let miscounted = |items: Vec<T>| Invalid::new("", format!("must have {N} items, not {}", items.len()), help());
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

/// Returns the span of a key path such as `entity[2].shape.box`, or of its nearest ancestor that exists.
pub(super) fn locate(mut value: &DeValue<'_>, mut path: &str) -> Option<Range<usize>> {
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
