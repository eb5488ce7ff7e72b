//! What each role may ask. Whatever isn't listed here is refused, so a new operation, or a new key that
//! names a file, is closed to the network until someone has thought about it.

use farfield_shm::limits::MAX_LABEL_BYTES;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::{Map, Value, json};

use super::tokens::Grant;
use crate::net::message::Role;

/// The operations that each role adds to the one before.
const OPERATIONS: [(Role, &str); 3] = [
    (Role::Watch, "hello view progress subscribe inspect get cast_ray players spaces convert sector rooms"),
    (Role::Play, "join leave input command"),
    (
        Role::Administer,
        "pause resume speed step reset seek save journal notice stop spawn remove set force impulse add_joint \
         set_motor remove_joint walk_to stop_walking hud line entities cast_shape find_path joints hash \
         warp animate flip load attribute emit transfer add_space remove_space set_break_limits",
    ),
];

/// The keys of `spawn` that can name no file, and those of any request.
const SPAWN_KEYS: &str = "op id key quiet template name position rotation ypr velocity spin acceleration color shape \
    collider scale roughness metallic emissive checker visible asset body mass friction restitution drag spin_drag \
    can_sleep sensor observer light gait wander convention space parts animation fit room craft \
    centre_of_mass inertia layers collides_with";

/// The fields of `inspect` that only an administrator is told.
const PRIVATE_FIELDS: [&str; 6] = ["save", "scene", "scenes", "segment", "sim_pid", "clients"];

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Refuses a request, or makes it fit to pass on.
pub fn admit(request: &mut Map<String, Value>, grant: &Grant) -> Result<(), Refusal> {
    let op = check(request, grant.role)?.to_owned();
    if op == "step" {
        let parts = ["actions", "queries"].into_iter().filter_map(|key| request.get(key)?.as_array()).flatten();
        for part in parts {
            let malformed = || Refusal::new(ErrorCode::Malformed, "each action and query of a step is an object");
            check(part.as_object().ok_or_else(malformed)?, grant.role)?;
        }
    }
    if op == "hello" {
        // A process id from another machine would lead a local tool to the wrong process.
        let kind = request.get("kind").and_then(Value::as_str).unwrap_or("client");
        let kind = format!("remote {}", &kind[..kind.floor_char_boundary(MAX_LABEL_BYTES / 2)]);
        request.extend([("kind".into(), json!(kind)), ("pid".into(), json!(std::process::id()))]);
    }
    // A `command` that named nobody would reach the game with no sender, as the owner's own do.
    let needs_player = lists("join command", &op) || request.contains_key("player");
    if let Some(own) = grant.player.as_ref().filter(|_| needs_player) {
        request.insert("player".into(), json!(own));
    }
    // Whoever shares a retry's key gets its result, so each token has keys of its own.
    if let Some(Value::String(key)) = request.get_mut("key") {
        *key = blake3::hash(format!("{} {key}", grant.label()).as_bytes()).to_string();
    }
    Ok(())
}

/// Gives the request's operation, if the role allows all that it asks.
fn check(request: &Map<String, Value>, role: Role) -> Result<&str, Refusal> {
    let op = request.get("op").and_then(Value::as_str);
    let op = op.ok_or_else(|| Refusal::new(ErrorCode::Malformed, "a request needs an `op`, such as \"inspect\""))?;
    let forbid = |message| Err(Refusal::new(ErrorCode::Forbidden, message));
    match OPERATIONS.iter().find(|(_, ops)| lists(ops, op)) {
        None => return Err(Refusal::new(ErrorCode::UnknownOp, format!("a gateway passes on no op `{op:.64}`"))),
        Some(&(needed, _)) if needed > role => {
            return forbid(format!("`{op}` needs a token to {}, and this one is to {}", needed.name(), role.name()));
        }
        Some(_) => {}
    }
    // Such a player would be in the world, and keep it live around them, for ever.
    if op == "join" && role < Role::Administer && request.get("stay").is_some_and(|stay| *stay != false) {
        return forbid("`stay` needs a token to administer; join without it, and play while you are connected".into());
    }
    match unsafe_key(request).filter(|_| op == "spawn") {
        Some(key) => forbid(format!(
            "a remote client can't spawn with `{key:.64}`, and can name no file; use a shape, a template, or the hash \
             of a model that the world holds"
        )),
        None => Ok(op),
    }
}

/// A key of an entity's, or of one of its parts', that might name a file.
fn unsafe_key(keys: &Map<String, Value>) -> Option<&str> {
    let is_hash = |value: &Value| value.as_str().is_some_and(|text| text.parse::<BlobId>().is_ok());
    let own = keys.iter().find(|(key, value)| !(lists(SPAWN_KEYS, key) || (*key == "model" && is_hash(value))));
    let mut parts = keys.get("parts").and_then(Value::as_array).into_iter().flatten();
    own.map(|(key, _)| key.as_str()).or_else(|| parts.find_map(|part| unsafe_key(part.as_object()?)))
}

/// Takes what concerns the server's machine out of the result of `inspect`.
pub fn redact(inspection: &mut Value, role: Role) {
    if let Some(fields) = inspection.as_object_mut().filter(|_| role < Role::Administer) {
        fields.retain(|key, _| !PRIVATE_FIELDS.contains(&key.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::wire::control::Request;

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
        assert_eq!(OPERATIONS.iter().flat_map(|(_, listed)| listed.split(' ')).count(), ops.len());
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
