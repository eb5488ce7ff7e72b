//! The requests that a client sends, and their parser.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::operations::{OPERATIONS, Operation, OperationKind};
use super::{Action, Command, ErrorCode, Query, Refusal};
use crate::limits::MAX_LABEL_BYTES;

/// A command and how to answer it. In JSON they share one object: `{"id": 7, "op": "pause"}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// A number or string that the reply repeats.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub id: Value,
    /// An idempotency key, which makes a retry safe. A change whose key was seen before, even before a restart, is not
    /// applied again, and gets its first reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Asks for no reply unless it is refused.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// The operation and its arguments.
    #[serde(flatten, serialize_with = "write_command")]
    pub command: Command,
}

impl<C: Into<Command>> From<C> for Request {
    fn from(command: C) -> Self {
        Self { id: Value::Null, key: None, quiet: false, command: command.into() }
    }
}

impl Request {
    /// Parses one line. An error comes with the request's id, if that much could be read.
    pub fn parse(line: &[u8]) -> Result<Self, (Value, Refusal)> {
        let mut fields: Map<String, Value> = serde_json::from_slice(line)
            .map_err(|error| (Value::Null, malformed(format!("a request is one JSON object on one line: {error}"))))?;
        let id = fields.remove("id").unwrap_or_default();
        if !(id.is_null() || id.is_number() || id.as_str().is_some_and(|id| id.len() <= MAX_LABEL_BYTES)) {
            return Err((
                Value::Null,
                malformed(format!("`id` is a number, or up to {MAX_LABEL_BYTES} bytes of text")),
            ));
        }
        match Self::from_fields(fields) {
            Ok(request) => Ok(Self { id, ..request }),
            Err(refusal) => Err((id, refusal)),
        }
    }

    fn from_fields(mut fields: Map<String, Value>) -> Result<Self, Refusal> {
        let key = match fields.remove("key") {
            None | Some(Value::Null) => None,
            Some(Value::String(key)) if key.len() <= MAX_LABEL_BYTES => Some(key),
            Some(_) => return Err(malformed(format!("`key` is up to {MAX_LABEL_BYTES} bytes of text"))),
        };
        let quiet = fields.remove("quiet").map_or(Some(false), |quiet| quiet.as_bool());
        let quiet = quiet.ok_or_else(|| malformed("`quiet` is true or false".into()))?;
        Ok(Self { id: Value::Null, key, quiet, command: read_command(&Value::Object(fields))? })
    }
}

fn read_command(fields: &Value) -> Result<Command, Refusal> {
    let op = fields["op"].as_str().ok_or_else(|| malformed("a request needs an `op`, such as \"inspect\"".into()))?;
    let Some(operation) = Operation::find(op) else {
        let names = Vec::from_iter(OPERATIONS.iter().map(|operation| operation.name)).join(", ");
        return Err(Refusal::new(ErrorCode::UnknownOp, format!("there is no op `{op:.64}`; the ops are {names}")));
    };
    let command = match operation.kind {
        OperationKind::Command => Command::deserialize(fields),
        OperationKind::Action => Action::deserialize(fields).map(Command::Act),
        OperationKind::Query => Query::deserialize(fields).map(Command::Ask),
    };
    let command = command.map_err(|error| malformed(format!("in `{op}`: {error}")))?;
    debug_assert_eq!(command.operation(), operation, "the table pairs this name with another variant");
    Ok(command)
}

fn write_command<S: Serializer>(command: &Command, serializer: S) -> Result<S::Ok, S::Error> {
    match command {
        Command::Act(action) => action.serialize(serializer),
        Command::Ask(query) => query.serialize(serializer),
        own => own.serialize(serializer),
    }
}

fn malformed(message: String) -> Refusal {
    Refusal::new(ErrorCode::Malformed, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_of_operations_reads_and_writes_as_one_flat_object() {
        let cases = [
            (r#"{"id":7,"op":"pause"}"#, Command::Pause),
            (r#"{"key":"k","op":"remove","entity":"crate"}"#, Action::Remove { entity: "crate".into() }.into()),
            (r##"{"quiet":true,"op":"get","entity":"#42"}"##, Query::Get { entity: "#42".into() }.into()),
        ];
        for (line, command) in cases {
            let request = Request::parse(line.as_bytes()).unwrap();
            assert_eq!((serde_json::to_string(&request).unwrap().as_str(), request.command), (line, command));
        }
    }
}
