//! Parses values from the command line, and formats results for the terminal.

use std::time::Duration;

use serde_json::{Map, Value};

/// Parses `text` as JSON, or else as numbers separated by commas, or else as a string.
pub fn value(text: &str) -> Value {
    let numbers = || text.split(',').map(|part| finite(part).map(Value::from)).collect::<Option<Value>>();
    let listed = || serde_json::from_str(&format!("[{text}]")).ok().or_else(numbers);
    match serde_json::from_str(text) {
        Ok(json) => json,
        Err(_) if text.contains(',') => numbers().and_then(|_| listed()).unwrap_or_else(|| text.into()),
        Err(_) => finite(text).map_or_else(|| text.into(), Value::from),
    }
}

/// Builds an object from `KEY=VALUE` words and whole JSON objects. Dots in a key make nested objects.
pub fn object(words: &[String]) -> Result<Map<String, Value>, String> {
    let mut object = Map::new();
    for word in words {
        if word.trim_start().starts_with('{') {
            let whole: Map<_, _> =
                serde_json::from_str(word).map_err(|error| format!("`{word}` isn't JSON: {error}"))?;
            object.extend(whole);
            continue;
        }
        let (path, text) =
            word.split_once('=').ok_or_else(|| format!("`{word}` should be KEY=VALUE, or a JSON object"))?;
        let mut keys = path.split('.');
        let last = keys.next_back().unwrap_or_default();
        let table =
            keys.try_fold(&mut object, |table, key| table.entry(key).or_insert(Map::new().into()).as_object_mut());
        table
            .ok_or_else(|| format!("`{path}` is inside a key that already has a value"))?
            .insert(last.into(), value(text));
    }
    Ok(object)
}

/// Parses one bare word as a [`value`], and anything else as an [`object`]. No words give null.
pub fn value_or_object(words: &[String]) -> Result<Value, String> {
    match words {
        [] => Ok(Value::Null),
        [word] if !word.contains('=') && !word.trim_start().starts_with('{') => Ok(value(word)),
        _ => object(words).map(Value::Object),
    }
}

pub fn vector(text: &str) -> Result<[f64; 3], String> {
    serde_json::from_value(value(text)).map_err(|_| "give three numbers, as in 1,-2,0.5".into())
}

pub fn number(text: &str) -> Result<f64, String> {
    finite(text).ok_or_else(|| "give a finite number".into())
}

pub fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("it isn't JSON: {error}"))
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    finite(text)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| "give seconds, as in 2.5".into())
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Formats a result for people, with a line for each non-empty field and for each record of a list.
pub fn format_result(result: &Value) -> String {
    let Value::Object(fields) = result else { return result.to_string() };
    let line = |(key, value): (&String, &Value)| match value {
        Value::Null => None,
        Value::Array(records) if records.is_empty() => None,
        Value::Array(records) if records[0].is_object() => {
            Some(records.iter().fold(format!("{key}:"), |lines, record| format!("{lines}\n  {record}")))
        }
        Value::Object(records) if !records.is_empty() && records.values().all(Value::is_object) => {
            Some(records.iter().fold(format!("{key}:"), |lines, (name, record)| format!("{lines}\n  {name}: {record}")))
        }
        Value::String(text) if !text.contains(char::is_control) => Some(format!("{key}: {text}")),
        _ => Some(format!("{key}: {value}")),
    };
    fields.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn words_become_nested_json() {
        let words =
            ["name=a, b", "shape.box=1,.5,-2", "count=1,2,3", "mass=.5", "sensor=true", r#"{"body": "dynamic"}"#];
        let expected = json!({
            "name": "a, b", "shape": {"box": [1.0, 0.5, -2.0]}, "count": [1, 2, 3], "mass": 0.5, "sensor": true,
            "body": "dynamic",
        });
        assert_eq!(Value::Object(object(&words.map(String::from)).unwrap()), expected);
    }

    #[test]
    fn a_word_that_is_no_pair_is_named() {
        assert!(object(&["crate".into()]).unwrap_err().contains("`crate`"));
        assert!(object(&["shape=1".into(), "shape.box=1".into()]).unwrap_err().contains("`shape.box`"));
    }
}
