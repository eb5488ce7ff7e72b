//! Checks the table of scene keys, through its JSON Schema, against the parser, the manual and the schema's copy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use farfield_sim::content::{Scene, SceneError};
use serde_json::{Map, Value, json};

/// A word that is too far from every key and choice to get a suggestion, so that the parser lists them all.
const STRANGE: &str = "qqqqqqqqqqqq";
/// The key that a table needs before its reader gets as far as its other keys, or its inner tables.
const NEEDED: [(&str, &str); 11] = [
    ("entity", "shape = { box = 1 }"),
    ("template.*", "shape = { box = 1 }"),
    ("player", "shape = { box = 1 }"),
    ("scatter.entity", "shape = { box = 1 }"),
    ("space", "name = 'a'"),
    ("planet", "radius = 1e6"),
    ("level.room", "name = 'a'"),
    ("level", "room = [{ name = 'a', map = '.' }]"),
    ("camera", "follow = 'a'"),
    ("joint.joint.rope", "anchor = [0, 0, 0]"),
    ("joint.joint.spring", "anchor = [0, 0, 0]"),
];
/// The headings of `scene-file.md` that list a whole table's keys, each with that table's name in the schema.
const SECTIONS: [(&str, &str); 7] = [
    ("## `[world]`", "world"),
    ("## `[camera]`", "camera"),
    ("## `[[entity]]`", "entity"),
    ("### Lights", "light"),
    ("## `[[joint]]`", "joint"),
    ("## `[terrain]`", "terrain"),
    ("## `[[scatter]]`", "scatter"),
];

/// A key on the way to a table, and whether its value is an array of tables.
type Step = (String, bool);

/// One table of the schema, and the first path at which a scene can have it.
struct SchemaTable {
    path: Vec<Step>,
    keys: Map<String, Value>,
}

fn schema() -> Value {
    serde_json::from_str(Scene::SCHEMA).unwrap()
}

fn tables(schema: &Value) -> Vec<SchemaTable> {
    let mut found = BTreeMap::new();
    walk(schema, &json!({"$ref": "#"}), &mut Vec::new(), &mut found);
    assert!(found.len() > 30, "only {} tables were reached", found.len());
    found.into_values().collect()
}

/// Finds every table that `node` allows. Each of the schema's tables is visited once.
fn walk(schema: &Value, node: &Value, path: &mut Vec<Step>, found: &mut BTreeMap<String, SchemaTable>) {
    if let Some(name) = node["$ref"].as_str() {
        let target = schema.pointer(&name[1..]).unwrap_or_else(|| panic!("{name} names nothing"));
        if !found.contains_key(name) {
            let keys = target["properties"].as_object().unwrap().clone();
            found.insert(name.into(), SchemaTable { path: path.clone(), keys });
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

/// Parses a scene that has `key = value` in the table at `path`, and returns its error.
fn probe(path: &[Step], key: &str, value: &str) -> Option<SceneError> {
    let text = (0..path.len()).rev().fold(format!("{key} = {value}"), |inner, depth| {
        let ((key, is_array), place) = (&path[depth], dotted(&path[..=depth]));
        let needed = NEEDED.iter().find(|needed| needed.0 == place).map(|needed| needed.1);
        let needed = needed.filter(|needed| needed.split(' ').next() != inner.split(' ').next());
        let table = format!("{{ {}{inner} }}", needed.map_or(String::new(), |needed| format!("{needed}, ")));
        format!("{} = {}", key.replace('*', "a"), if *is_array { format!("[{table}]") } else { table })
    });
    Scene::parse(&text).err()
}

/// Returns the words that an error offers in place of a strange one.
fn offered(error: Option<SceneError>) -> BTreeSet<String> {
    let words = error.as_ref().and_then(|error| error.cure().strip_prefix("use one of "));
    words.into_iter().flat_map(|words| words.split(", ")).map(|word| word.trim_matches('`').to_owned()).collect()
}

fn key_disagreements(schema: &Value) -> Vec<String> {
    let compare = |SchemaTable { path, keys }: &SchemaTable| {
        let (read, listed) = (offered(probe(path, STRANGE, "1")), keys.keys().cloned().collect());
        let odd = Vec::from_iter(read.symmetric_difference(&listed));
        (!odd.is_empty()).then(|| format!("only one of the schema and the parser has {odd:?} in [{}]", dotted(path)))
    };
    tables(schema).iter().filter_map(compare).collect()
}

#[test]
fn the_schema_has_exactly_the_keys_that_the_parser_accepts() {
    let mut schema = schema();
    assert_eq!(key_disagreements(&schema), [""; 0]);
    schema["$defs"]["gait"]["properties"].as_object_mut().unwrap().remove("speed");
    assert_eq!(key_disagreements(&schema).len(), 1);
}

/// Returns whether a key's schema allows some value of this JSON type.
fn allows(node: &Value, json_type: &str) -> bool {
    let own = match node["enum"].get(0) {
        Some(choice) if choice.is_string() => "string",
        Some(_) => "number",
        None if node.get("$ref").is_some() => "object",
        None if node["type"] == "integer" => "number",
        None => node["type"].as_str().unwrap_or_default(),
    };
    own == json_type || node["anyOf"].as_array().into_iter().flatten().any(|choice| allows(choice, json_type))
}

/// Gives each key a value of each type. A key that the parser doesn't read would take them all.
fn type_disagreements(schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for SchemaTable { path, keys } in tables(schema) {
        for (key, node) in &keys {
            let text = node["anyOf"][0]["enum"].get(0).map_or("'#ffffff'".into(), Value::to_string);
            let samples = [("boolean", "true"), ("number", "1"), ("string", &text), ("array", "[]"), ("object", "{}")];
            for (json_type, sample) in samples {
                let problem = probe(&path, key, sample).map(|error| error.problem().replace(" of \"a\"", ""));
                let is_refused = problem.as_ref().is_some_and(|it| it.contains(&format!("{key}` must be ")));
                if is_refused == allows(node, json_type) {
                    found.push(format!("[{}] {key} = {sample}: {problem:?}", dotted(&path)));
                }
            }
            let words = BTreeSet::from_iter(
                node["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from),
            );
            if !words.is_empty() && words != offered(probe(&path, key, &format!("'{STRANGE}'"))) {
                found.push(format!("[{}] {key} has other choices than {words:?}", dotted(&path)));
            }
        }
    }
    found
}

#[test]
fn the_parser_reads_every_key_as_the_type_that_the_schema_gives() {
    let mut schema = schema();
    assert_eq!(type_disagreements(&schema), [""; 0]);
    let keys = &mut schema["$defs"]["light"]["properties"];
    (keys["range"], keys["kind"]) = (json!({"type": "boolean"}), json!({"enum": ["point"]}));
    assert_eq!(type_disagreements(&schema).len(), 3);
}

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")
}

#[test]
fn the_committed_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/scene.schema.json");
    if std::env::var_os("FARFIELD_WRITE_SCHEMA").is_some() {
        fs::write(&path, Scene::SCHEMA).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(Scene::SCHEMA.lines()),
        "run `farfield schema > sim_proc/scenes/scene.schema.json`, or run this test with FARFIELD_WRITE_SCHEMA=1"
    );
}

/// Returns the text of every page in a folder and its subfolders, by path.
fn pages(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.extension() {
        None if path.is_dir() => pages(&path),
        Some(extension) if extension == "md" => vec![(path.clone(), fs::read_to_string(&path).unwrap())],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// Returns the words in a text's fenced blocks and code spans.
fn code_words(text: &str) -> impl Iterator<Item = &str> {
    // A fenced block may hold a lone backtick, so spans are looked for only between the blocks.
    let blocks = text.split("```").skip(1).step_by(2);
    let spans = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
    let words = blocks.chain(spans).flat_map(|code| code.split(|it: char| !it.is_alphanumeric() && it != '_'));
    words.filter(|word| !word.is_empty())
}

/// Returns the keys in the first column of each table on a page whose first heading is "Key".
fn listed_keys(page: &str) -> BTreeSet<&str> {
    let (mut keys, mut is_key_table) = (BTreeSet::new(), false);
    for line in page.lines() {
        match line.strip_prefix('|').and_then(|row| row.split('|').next()) {
            Some(cell) if is_key_table => keys.extend(code_words(cell)),
            cell => is_key_table = cell.is_some_and(|cell| cell.trim() == "Key"),
        }
    }
    keys
}

/// Compares the keys with `scene-file.md`, and with the pages that it links to for the keys that it leaves out.
fn manual_disagreements(schema: &Value) -> Vec<String> {
    let (pages, tables) = (pages(&docs()), tables(schema));
    let (_, main) = pages.iter().find(|(path, _)| path.ends_with("scene-file.md")).unwrap();
    let listed = listed_keys(main);
    assert!(listed.len() > 40, "only {} keys were found in the tables of scene-file.md", listed.len());
    let linked = pages.iter().filter(|(path, _)| main.contains(path.file_name().unwrap().to_str().unwrap()));
    let mentioned = BTreeSet::from_iter(linked.flat_map(|(_, text)| code_words(text)).chain(code_words(main)));
    let known = BTreeSet::from_iter(tables.iter().flat_map(|table| table.keys.keys().map(String::as_str)));
    let unknown = listed.difference(&known).map(|key| format!("scene-file.md lists `{key}`, which is not a key"));
    unknown.chain(known.difference(&mentioned).map(|key| format!("the key `{key}` is not documented"))).collect()
}

#[test]
fn the_manual_documents_every_key_and_lists_no_other() {
    let mut schema = schema();
    assert_eq!(manual_disagreements(&schema), [""; 0]);
    let keys = schema["$defs"]["world"]["properties"].as_object_mut().unwrap();
    let tick_rate = keys.remove("tick_rate").unwrap();
    keys.insert(STRANGE.into(), tick_rate);
    assert_eq!(manual_disagreements(&schema).len(), 2);
}

/// Compares the first table under each heading of `scene-file.md` with the schema's table that it describes.
fn section_disagreements(schema: &Value) -> Vec<String> {
    let page = fs::read_to_string(docs().join("scene-file.md")).unwrap();
    let compare = |&(heading, table): &(&str, &str)| {
        let lines = page.lines().skip_while(|line| *line != heading).skip_while(|line| !line.starts_with('|'));
        let rows = Vec::from_iter(lines.take_while(|line| line.starts_with('|'))).join("\n");
        let keys = schema["$defs"][table]["properties"].as_object().unwrap().keys().map(String::as_str);
        // The page describes `convention` once, for all tables.
        let (listed, known) = (listed_keys(&rows), BTreeSet::from_iter(keys.filter(|key| *key != "convention")));
        let odd = Vec::from_iter(listed.symmetric_difference(&known));
        (!odd.is_empty()).then(|| format!("only one of the schema and scene-file.md has {odd:?} under {heading}"))
    };
    SECTIONS.iter().filter_map(compare).collect()
}

#[test]
fn each_section_of_the_manual_lists_exactly_the_keys_of_its_table() {
    let mut schema = schema();
    assert_eq!(section_disagreements(&schema), [""; 0]);
    // This key is documented, but for other tables.
    schema["$defs"]["world"]["properties"]["friction"] = json!({"type": "number"});
    assert_eq!(section_disagreements(&schema).len(), 1);
}
