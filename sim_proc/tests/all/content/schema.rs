//! Holds the JSON Schema against the parser, which lists a table's keys when it refuses a strange one.

use std::collections::{BTreeMap, BTreeSet};

use farfield_sim::content::Scene;
use serde_json::Value;

const STRANGE: &str = "qqqqqqqqqqqq = 1";
/// Keys that the parser lists for a table, and then refuses there with a reason of their own.
const REFUSED: [(&str, &[&str]); 3] =
    [("template.*", &["name", "template"]), ("player", &["name"]), ("scatter.entity", &["name", "space"])];
/// What a table needs before its reader gets as far as its other keys, or as its inner tables.
const NEEDED: [(&str, &str); 7] = [
    ("entity", "shape = { box = 1 }"),
    ("template.*", "shape = { box = 1 }"),
    ("player", "shape = { box = 1 }"),
    ("scatter.entity", "shape = { box = 1 }"),
    ("space", "name = 'a'"),
    ("level.room", "name = 'a'"),
    ("level", "room = [{ name = 'a', map = '.' }]"),
];

/// A key on the way to a table, and whether its value is an array of tables.
type Step = (String, bool);
/// The way to a table, and its keys.
type Table = (Vec<Step>, BTreeSet<String>);

/// Finds the keys of every table that `node` allows. Each of the schema's tables is visited once.
fn walk(schema: &Value, node: &Value, path: &mut Vec<Step>, found: &mut BTreeMap<String, Table>) {
    if let Some(name) = node["$ref"].as_str() {
        let target = schema.pointer(&name[1..]).unwrap_or_else(|| panic!("{name} names nothing"));
        let Some(keys) = target["properties"].as_object() else { return walk(schema, target, path, found) };
        if !found.contains_key(name) {
            found.insert(name.into(), (path.clone(), keys.keys().cloned().collect()));
            walk(schema, target, path, found);
        }
        return;
    }
    node["anyOf"].as_array().into_iter().flatten().for_each(|choice| walk(schema, choice, path, found));
    if let (Some(items), Some((key, _))) = (node.get("items"), path.last().cloned()) {
        walk(schema, items, &mut [&path[..path.len() - 1], &[(key, true)]].concat(), found);
    }
    let named = node["properties"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    for (key, value) in
        named.chain(node.get("additionalProperties").filter(|any| any.is_object()).map(|any| ("*", any)))
    {
        path.push((key.into(), false));
        walk(schema, value, path, found);
        path.pop();
    }
}

fn dotted(path: &[Step]) -> String {
    path.iter().map(|step| step.0.as_str()).collect::<Vec<_>>().join(".")
}

/// A scene with a strange key in the table at `path`.
fn probe(path: &[Step]) -> String {
    (0..path.len()).rev().fold(STRANGE.into(), |inner: String, depth| {
        let ((key, is_array), place) = (&path[depth], dotted(&path[..=depth]));
        let needed = NEEDED.iter().find(|needed| needed.0 == place).map(|needed| needed.1);
        let needed = needed.filter(|needed| needed.split(' ').next() != inner.split(' ').next());
        let table = format!("{{ {}{inner} }}", needed.map_or(String::new(), |needed| format!("{needed}, ")));
        format!("{} = {}", key.replace('*', "a"), if *is_array { format!("[{table}]") } else { table })
    })
}

fn disagreements(schema: &Value) -> Vec<String> {
    let top = schema["properties"].as_object().unwrap().keys().cloned().collect();
    let mut tables = BTreeMap::from([("#".to_owned(), (Vec::new(), top))]);
    walk(schema, schema, &mut Vec::new(), &mut tables);
    assert!(tables.len() > 30, "only {} tables were reached", tables.len());
    let compare = |(path, keys): &Table| {
        let (place, cure) = (dotted(path), Scene::parse(&probe(path)).unwrap_err().cure().to_owned());
        let Some(listed) = cure.strip_prefix("use one of ") else { return Some(format!("{}: {cure}", probe(path))) };
        let refused = REFUSED.iter().find(|refused| refused.0 == place).map_or(&[][..], |refused| refused.1);
        let read = listed.split(", ").map(|key| key.trim_matches('`')).filter(|key| !refused.contains(key));
        let odd: Vec<_> = read.map(String::from).collect::<BTreeSet<_>>().symmetric_difference(keys).cloned().collect();
        (!odd.is_empty()).then(|| format!("only one of the schema and the parser has {odd:?} in [{place}]"))
    };
    tables.values().filter_map(compare).collect()
}

#[test]
fn the_schema_has_exactly_the_keys_that_the_parser_reads() {
    let mut schema: Value = serde_json::from_str(Scene::SCHEMA).unwrap();
    assert_eq!(disagreements(&schema), [""; 0], "mend sim_proc/scenes/scene.schema.json");
    schema["$defs"]["gait"]["properties"].as_object_mut().unwrap().remove("speed");
    assert_eq!(disagreements(&schema).len(), 1);
}
