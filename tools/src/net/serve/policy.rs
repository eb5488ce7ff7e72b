//! The gateway's access control. Each operation's role comes from the table of operations. An operation that isn't in
//! the table is refused, and so is a key of `spawn` that isn't listed here, since it might name a file.

use farfield_shm::limits::MAX_LABEL_BYTES;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::operations::{GatewayRole, Operation, OperationFlag};
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::{Map, Value, json};

use super::tokens::Grant;
use crate::net::message::Role;

/// The keys of `spawn` that can't name a file, and the keys that any request has.
const SPAWN_KEYS: &str = "op id key quiet template name position rotation ypr velocity spin acceleration color shape \
    collider scale roughness metallic emissive checker visible asset body mass friction restitution drag spin_drag \
    can_sleep sensor observer light gait wander convention space parts animation fit room craft \
    centre_of_mass inertia layers collides_with";

/// The fields of `inspect` that only an administrator may see.
const PRIVATE_FIELDS: [&str; 6] = ["save", "scene", "scenes", "segment", "sim_pid", "clients"];

fn least_role(operation: &Operation) -> Role {
    match operation.role {
        GatewayRole::Watch => Role::Watch,
        GatewayRole::Play => Role::Play,
        GatewayRole::Administer => Role::Administer,
    }
}

/// Checks a request against a token's grant, and rewrites it for the simulation.
pub fn admit(request: &mut Map<String, Value>, grant: &Grant) -> Result<(), Refusal> {
    let operation = check(request, grant.role)?;
    if operation.name == "step" {
        let parts = ["actions", "queries"].into_iter().filter_map(|key| request.get(key)?.as_array()).flatten();
        for part in parts {
            let malformed = || Refusal::new(ErrorCode::Malformed, "each action and query of a step is an object");
            check(part.as_object().ok_or_else(malformed)?, grant.role)?;
        }
    }
    if operation.name == "hello" {
        // A process id from another machine would lead a local tool to the wrong process.
        let kind = request.get("kind").and_then(Value::as_str).unwrap_or("client");
        let kind = format!("remote {}", &kind[..kind.floor_char_boundary(MAX_LABEL_BYTES / 2)]);
        request.extend([("kind".into(), json!(kind)), ("pid".into(), json!(std::process::id()))]);
    }
    // A `command` with no `player` would reach the game with no sender, like the commands of the world's owner.
    let needs_player = operation.has(OperationFlag::NamesPlayer) || request.contains_key("player");
    if let Some(own) = grant.player.as_ref().filter(|_| needs_player) {
        request.insert("player".into(), json!(own));
    }
    // A request that repeats an idempotency key gets the first one's result, so each token has its own keys.
    if let Some(Value::String(key)) = request.get_mut("key") {
        *key = blake3::hash(format!("{} {key}", grant.label()).as_bytes()).to_string();
    }
    Ok(())
}

/// Returns the request's operation, if `role` allows the operation and all of its arguments.
fn check(request: &Map<String, Value>, role: Role) -> Result<&'static Operation, Refusal> {
    let op = request.get("op").and_then(Value::as_str);
    let op = op.ok_or_else(|| Refusal::new(ErrorCode::Malformed, "a request needs an `op`, such as \"inspect\""))?;
    let forbid = |message| Err(Refusal::new(ErrorCode::Forbidden, message));
    let unknown = || Refusal::new(ErrorCode::UnknownOp, format!("a gateway passes on no op `{op:.64}`"));
    let operation = Operation::find(op).ok_or_else(unknown)?;
    let needed = least_role(operation);
    if needed > role {
        return forbid(format!("`{op}` needs a token to {}, and this one is to {}", needed.name(), role.name()));
    }
    // A player who stays would keep the cells around them live for ever.
    if op == "join" && role < Role::Administer && request.get("stay").is_some_and(|stay| *stay != false) {
        return forbid("`stay` needs a token to administer; join without it, and play while you are connected".into());
    }
    match unsafe_key(request).filter(|_| op == "spawn") {
        Some(key) => forbid(format!(
            "a remote client can't spawn with `{key:.64}`, and can name no file; use a shape, a template, or the hash \
             of a model that the world holds"
        )),
        None => Ok(operation),
    }
}

/// Returns a key of an entity, or of one of its parts, that might name a file.
fn unsafe_key(keys: &Map<String, Value>) -> Option<&str> {
    let is_hash = |value: &Value| value.as_str().is_some_and(|text| text.parse::<BlobId>().is_ok());
    let is_safe = |key: &str| SPAWN_KEYS.split(' ').any(|listed| listed == key);
    let own = keys.iter().find(|(key, value)| !(is_safe(key) || (*key == "model" && is_hash(value))));
    let mut parts = keys.get("parts").and_then(Value::as_array).into_iter().flatten();
    own.map(|(key, _)| key.as_str()).or_else(|| parts.find_map(|part| unsafe_key(part.as_object()?)))
}

/// Removes the details of the server's machine from the result of `inspect`, except for an administrator.
pub fn redact(inspection: &mut Value, role: Role) {
    if let Some(fields) = inspection.as_object_mut().filter(|_| role < Role::Administer) {
        fields.retain(|key, _| !PRIVATE_FIELDS.contains(&key.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::wire::control::Request;
    use farfield_shm::wire::control::operations::OPERATIONS;

    use super::*;

    fn admitted(role: Role, mut request: Value) -> Result<Value, ErrorCode> {
        let grant = Grant { role, player: (role == Role::Play).then(|| "ada".into()) };
        admit(request.as_object_mut().unwrap(), &grant).map_err(|refusal| refusal.code).map(|()| request)
    }

    #[test]
    fn each_role_adds_to_the_one_before() {
        let allowed = |op: &str| Role::ALL.map(|role| admitted(role, json!({"op": op})).is_ok());
        assert_eq!(allowed("view"), [true, true, true]);
        assert_eq!(allowed("input"), [false, true, true]);
        assert_eq!(allowed("pause"), [false, false, true]);
        assert_eq!([allowed("some_later_op"), allowed("")], [[false; 3]; 2]);
    }

    #[test]
    fn every_operation_of_the_socket_has_the_role_that_the_manual_gives_it() {
        let (_, refusal) = Request::parse(br#"{"op": ""}"#).unwrap_err();
        let ops: Vec<&str> = refusal.message.split_once("the ops are ").unwrap().1.split(", ").collect();
        let page = include_str!("../../../../docs/server.md");
        let row = |role: Role| page.lines().find(|line| line.starts_with(&format!("| {} |", role.name()))).unwrap();
        for op in &ops {
            let documented = Role::ALL.into_iter().find(|&role| row(role).contains(&format!("`{op}`")));
            let least = Role::ALL.into_iter().find(|&role| admitted(role, json!({"op": op})).is_ok());
            assert_eq!(least, Some(documented.unwrap_or(Role::Administer)), "{op}");
        }
        assert_eq!(OPERATIONS.len(), ops.len());
    }

    #[test]
    fn a_player_acts_only_as_themselves_and_shares_no_retry_key() {
        for op in ["join", "leave", "input", "command"] {
            assert_eq!(admitted(Role::Play, json!({"op": op, "player": "bob"})).unwrap()["player"], "ada");
        }
        let sender = |role| admitted(role, json!({"op": "command", "name": "restart"})).unwrap()["player"].clone();
        assert_eq!([sender(Role::Play), sender(Role::Administer)], [json!("ada"), Value::Null]);
        let key = |role| admitted(role, json!({"op": "input", "key": "1"})).unwrap()["key"].clone();
        assert!(key(Role::Play) == key(Role::Play) && key(Role::Play) != key(Role::Administer));
    }

    #[test]
    fn only_an_administrator_leaves_a_player_behind() {
        let join = |role, stay: bool| admitted(role, json!({"op": "join", "player": "ada", "stay": stay})).err();
        assert_eq!([join(Role::Play, false), join(Role::Administer, true)], [None, None]);
        assert_eq!(join(Role::Play, true), Some(ErrorCode::Forbidden));
    }

    #[test]
    fn not_even_an_administrator_names_a_file() {
        let spawn = |key: &str, value: &str| json!({"op": "spawn", key: value});
        let in_part = json!({"op": "spawn", "parts": [{"model": "ship.glb"}]});
        for request in [spawn("model", "ship.glb"), spawn("some_later_key", "ship.glb"), in_part] {
            let step = json!({"op": "step", "actions": [request]});
            assert_eq!(
                [request, step].map(|each| admitted(Role::Administer, each).err()),
                [Some(ErrorCode::Forbidden); 2]
            );
        }
        let positional = json!({"op": "step", "actions": [["spawn", {"model": "ship.glb"}]]});
        assert_eq!(admitted(Role::Administer, positional), Err(ErrorCode::Malformed));
        assert!(admitted(Role::Administer, spawn("model", &"a".repeat(64))).is_ok());
    }
}
