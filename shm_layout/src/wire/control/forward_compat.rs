//! Forward compatibility: lets messages gain fields and values without breaking old clients or their source code.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A placeholder for the fields that a struct may gain. No other crate can name it, so other crates must build the
/// struct with `..Default::default()`, which `#[non_exhaustive]` would forbid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FutureFields;

/// Deserialises a list, skipping the items that only a later version could read.
pub fn skip_unknown_items<'de, D: Deserializer<'de>, T: DeserializeOwned>(list: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::<Value>::deserialize(list)?.into_iter().filter_map(|item| T::deserialize(item).ok()).collect())
}

/// Deserialises a value, or gives `None` if only a later version could read it.
pub fn none_if_unknown<'de, D: Deserializer<'de>, T: DeserializeOwned>(value: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(Value::deserialize(value)?).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use crate::wire::control::{Controls, Inspection, Joined, Source};

    #[test]
    fn replies_of_a_later_version_are_read_less_what_is_new_in_them() {
        let jump = json!({"name": "jump", "bindings": [{"pad": "south"}, {"key": "Space"}], "icon": "up"});
        let tilt = json!({"name": "tilt", "kind": "springy", "bindings": []});
        let joined = json!({"player": 7, "team": "red", "controls": {"buttons": [jump], "axes": [tilt]}});
        let joined: Joined = from_value(joined).unwrap();
        assert_eq!(joined.controls, Controls::none().button("jump", [Source::key("Space")]));

        let client = |view| json!({"pid": 1, "kind": "renderer", "view": view});
        let views =
            [json!({"position": [0, 0, 0], "detail": 9}), json!({"position": [0, 0, 0], "detail": 9, "eyes": 2})];
        let inspection: Inspection = from_value(json!({"clients": views.map(client), "mood": "calm"})).unwrap();
        let details = Vec::from_iter(inspection.clients.iter().map(|client| client.view.map(|view| view.detail)));
        assert_eq!(details, [Some(9.0), None]);
        assert_eq!(inspection.stages, []);
    }
}
