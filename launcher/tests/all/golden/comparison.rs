//! What it means for a later release to give the same answer.

use serde_json::Value;

/// The first place where `today` falls short of `golden`. It may have more fields. Whole numbers must be
/// equal, and others within `tolerance`.
pub fn difference(golden: &Value, today: &Value, tolerance: f64) -> Option<String> {
    let within = |place: String, golden, today| Some(place + &difference(golden, today, tolerance)?);
    match (golden, today) {
        (Value::Object(golden), Value::Object(today)) => golden.iter().find_map(|(key, value)| match today.get(key) {
            Some(found) => within(format!(".{key}"), value, found),
            None => Some(format!(".{key} is missing")),
        }),
        (Value::Array(golden), Value::Array(today)) if golden.len() == today.len() => golden
            .iter()
            .zip(today)
            .enumerate()
            .find_map(|(at, (golden, today))| within(format!("[{at}]"), golden, today)),
        (Value::Number(then), Value::Number(now))
            if then.is_f64() && (then.as_f64()? - now.as_f64()?).abs() <= tolerance =>
        {
            None
        }
        _ => (golden != today).then(|| format!(" was {golden}, and is {today}")),
    }
}

#[test]
fn an_answer_may_gain_fields_but_not_lose_or_change_any() {
    use serde_json::json;

    let judge = |today| difference(&json!({"tick": 6, "at": [{"x": 1.0}], "name": null}), &today, 0.01);
    assert_eq!(judge(json!({"tick": 6, "at": [{"x": 1.005, "y": 2}], "name": null, "more": true})), None);
    for (today, place) in [
        (json!({"tick": 6, "at": [{"x": 1.0}]}), ".name is missing"),
        (json!({"tick": 7, "at": [{"x": 1.0}], "name": null}), ".tick was 6"),
        (json!({"tick": 6, "at": [{"x": 1.02}], "name": null}), ".at[0].x was 1.0"),
        (json!({"tick": 6, "at": [{"x": "1.0"}], "name": null}), ".at[0].x was 1.0"),
        (json!({"tick": 6, "at": [], "name": null}), ".at was"),
    ] {
        assert!(judge(today).unwrap().starts_with(place), "{place}");
    }
}
