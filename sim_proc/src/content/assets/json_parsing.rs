//! TEMP
use crate::content::SceneError;
pub(in crate::content) fn parse_json<T: serde::de::DeserializeOwned>(
    text: &str,
    name: &std::path::Path,
    (what, help): (&str, &str),
) -> Result<T, SceneError> {
    serde_json::from_str(text).map_err(|error| SceneError::new(name, &format!("it is not {what}: {error}"), help))
}
