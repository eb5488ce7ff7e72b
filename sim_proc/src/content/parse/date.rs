//! Reading a date, and a two-line element set.

use sgp4::chrono::NaiveDate;
use toml::de::DeValue;
use toml::value::{Datetime, Offset};

use super::entity::EntityReader;
use super::value::Value;
use crate::content::assets::{decode_text, read_file, resolve};
use crate::content::{Invalid, TwoLineElements};

/// The most bytes in a file of one element set.
const MAX_TLE_BYTES: u64 = 1 << 16;

/// Returns the Unix time of a TOML date, with or without quotes. It is in UTC unless it has an offset.
pub(super) fn read_date(value: Value<'_>) -> Result<f64, Invalid> {
    let help = "write one such as 2026-06-21T12:00:00Z";
    let wrong = || Invalid::new("", "is not a date", help);
    let Datetime { date, time, offset } = match value {
        Value::Toml(DeValue::Datetime(datetime)) => *datetime,
        _ => value.text().map_err(|_| value.type_error("a date", help))?.parse().map_err(|_| wrong())?,
    };
    let day = date
        .and_then(|it| NaiveDate::from_ymd_opt(it.year.into(), it.month.into(), it.day.into())?.and_hms_opt(0, 0, 0));
    let seconds = time.map_or(0.0, |it| {
        let whole = (u32::from(it.hour) * 60 + u32::from(it.minute)) * 60 + u32::from(it.second.unwrap_or_default());
        f64::from(whole) + f64::from(it.nanosecond.unwrap_or_default()) / 1e9
    });
    let minutes_ahead = if let Some(Offset::Custom { minutes }) = offset { minutes } else { 0 };
    Ok(day.ok_or_else(wrong)?.and_utc().timestamp() as f64 + seconds - 60.0 * f64::from(minutes_ahead))
}

/// Reads the lines as one text or as an array. With a reader of `files`, one line of text is the path of a file of them.
pub(super) fn read_tle(value: Value<'_>, files: Option<&mut EntityReader<'_>>) -> Result<TwoLineElements, Invalid> {
    let text = if value.is_array() { value.items(Value::text)?.join("\n") } else { value.text()?.to_owned() };
    let unkeyed = |error| Invalid { key: String::new(), ..error };
    let Some(files) = files.filter(|_| !text.trim().contains('\n') && !text.starts_with("1 ")) else {
        return text.parse().map_err(unkeyed);
    };
    let path = resolve(files.folder, &text);
    let bytes = read_file(&path, MAX_TLE_BYTES).map_err(|error| error.named_by(""))?;
    let parsed = decode_text(&path, &bytes).map_err(|error| error.named_by(""))?.parse();
    let elements = parsed.map_err(|error: Invalid| error.of_file(&path))?;
    files.sources.push(path);
    Ok(elements)
}
