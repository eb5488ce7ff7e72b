//! The fuzz target for saves. An input is a sample's name, and then edits to a save of its world, one a line:
//!
//! | Edit | Does |
//! |---|---|
//! | `world/state/tick 7` | Sets a value of a [part](super::save_parts) to some JSON, `NaN`, `inf` or `-inf`. |
//! | `world/live/entities/2 drop`, or `twice` | Takes it out of its array or map, or repeats it. |
//! | `mesh0@96 7` | Overwrites four bytes of a part with an integer or a float. |

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ciborium::Value;
use tempfile::TempDir;

use super::helpers::{error_text, pick};
use super::mock_host::Session;
use super::mutate::NUMBERS;
use super::sample_worlds::{SAMPLES, SampleWorld};
use super::save_parts::{SaveParts, cbor};
use crate::content::Library;
use crate::history::{JournalInput, Save, recover};
use crate::world::{GameKind, Random};

const WORDS: [&str; 8] = ["NaN", "NaN", "inf", "-inf", "drop", "twice", "null", "[]"];

static SAVES: LazyLock<Vec<SaveParts>> =
    LazyLock::new(|| SAMPLES.iter().map(|sample| SaveParts::of(&sample.current_animation().run)).collect());

/// Paths that differ only in their numbers, each with the text of its value.
type PathGroup = Vec<(String, String)>;

/// The groups of each sample. Picking a group first gives a rare record's fields the same chance as a common one's.
static PATHS: LazyLock<Vec<Vec<PathGroup>>> = LazyLock::new(|| {
    let paths = |parts: &SaveParts| {
        let mut groups = BTreeMap::new();
        for part in parts.0.iter().filter(|part| part.name != "exact" && !part.bytes.starts_with(b"FARF")) {
            collect_paths(&mut ciborium::from_reader(&part.bytes[..]).expect("it is CBOR"), &part.name, &mut groups);
        }
        groups.into_values().collect()
    };
    SAVES.iter().map(paths).collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    SAMPLES.iter().map(|sample| format!("{}\n", sample.name).into_bytes()).collect()
}

/// Keeps up to two of an input's edits, and adds one.
pub fn mutate(input: &[u8], seeds: &[Vec<u8>], random: &mut Random) -> Vec<u8> {
    let Ok((sample, lines)) = SampleWorld::named_by(input) else { return pick(seeds, random).clone() };
    let mut edits = Vec::from_iter(lines.map(String::from_utf8_lossy).filter(|_| random.index(3) == 0).take(2));
    let (group, part) = (pick(&PATHS[sample], random), pick(&SAVES[sample].0, random));
    let ((path, was), number) = (pick(group, random), *pick(&NUMBERS, random));
    let edit = match random.index(10) {
        0 if part.name != "exact" => {
            format!("{}@{} {number}", part.name, random.index(part.bytes.len().min(2000)) & !3)
        }
        1..4 => format!("{path} {}", pick(&WORDS, random)),
        _ if was.starts_with("\"#") => format!("{path} \"#{number}\""),
        _ if was.parse::<f64>().is_ok() => format!("{path} {number}"),
        _ if was == "true" || was == "false" => format!("{path} {}", was == "false"),
        _ => format!("{path} {}", pick(group, random).1),
    };
    edits.push(edit.into());
    format!("{}\n{}\n", SAMPLES[sample].name, edits.join("\n")).into_bytes()
}

/// Resumes the save, thaws its frozen cells, saves again and resets the scene.
pub fn run(input: &[u8]) -> Result<(), String> {
    let (sample, lines) = SampleWorld::named_by(input)?;
    let (parts, mut changed) = (&SAVES[sample], BTreeMap::new());
    for line in lines.take(8) {
        let no_such = || format!("no such edit: {}", String::from_utf8_lossy(line));
        edit(parts, &mut changed, line).ok_or_else(no_such)?;
    }
    let folder = TempDir::new().expect("there is a temporary folder");
    parts.write(folder.path(), |part| changed.remove(&*part.name));

    let (save, game) = (Save::for_writing(folder.path()).map_err(error_text)?, GameKind::of::<()>());
    save.check_game(game).map_err(error_text)?;
    let recovered = recover(&save, &Library::default(), game, &mut |_, _| ()).map_err(error_text)?;
    let mut session = Session::of(recovered.run);
    session.carry_on()?;
    // These may be refused, as an edit may have taken away what they name.
    let _ = session.serve(br#"{"op": "join", "player": "eve"}"#);
    let _ = session.serve(br#"{"op": "spawn", "body": "none", "observer": true, "position": [205, 4, 4]}"#);
    session.carry_on()?;
    save.write(session.run.snapshot(recovered.entry + 1, None)).map_err(error_text)?;
    session.apply(JournalInput::Reset { seed: 1 })?;
    session.tick()
}

fn edit<'a>(parts: &'a SaveParts, changed: &mut BTreeMap<&'a str, Vec<u8>>, line: &[u8]) -> Option<()> {
    let (path, text) = str::from_utf8(line).ok()?.split_once(' ')?;
    let (name, steps) = path.split_once(['/', '@'])?;
    // The exact layer is the solver's own state, which is trusted once its hash matches.
    let part = parts.0.iter().find(|part| part.name == name && name != "exact")?;
    let bytes = changed.entry(&part.name).or_insert_with(|| part.bytes.clone());
    if path.contains('@') {
        let word = text.parse().map(|whole: i64| whole as u32).or(text.parse().map(f32::to_bits)).ok()?;
        *bytes.get_mut(steps.parse().ok()?..)?.first_chunk_mut()? = word.to_le_bytes();
        return Some(());
    }
    let mut root: Value = ciborium::from_reader(&bytes[..]).ok()?;
    let (mut steps, mut parent) = (steps.split('/'), &mut root);
    let last = steps.next_back()?;
    for step in steps {
        parent = children(parent).into_iter().find(|child| child.0 == step)?.2;
    }
    let (_, index, child) = children(parent).into_iter().find(|child| child.0 == last)?;
    if text == "drop" || text == "twice" {
        fn resize<T: Clone>(items: &mut Vec<T>, index: usize, is_dropped: bool) {
            if is_dropped { drop(items.remove(index)) } else { items.insert(index, items[index].clone()) }
        }
        parent.as_array_mut().into_iter().for_each(|items| resize(items, index, text == "drop"));
        parent.as_map_mut().into_iter().for_each(|items| resize(items, index, text == "drop"));
    } else if child.is_float() && text != "null" {
        *child = Value::Float(text.parse().ok()?);
    } else {
        *child = Value::serialized(&serde_json::from_str::<serde_json::Value>(text).ok()?).ok()?;
    }
    *bytes = cbor(&root);
    Some(())
}

/// Returns the items of an array or a map, each with its path step and its index. If a map's keys aren't text, its
/// steps are `key0`, `0`, `key1` and so on.
fn children(value: &mut Value) -> Vec<(String, usize, &mut Value)> {
    let mut found = Vec::new();
    match value {
        Value::Array(items) => found.extend((0..).zip(items).map(|(index, item)| (format!("{index}"), index, item))),
        Value::Map(entries) => {
            for (index, (key, value)) in entries.iter_mut().enumerate() {
                match key.as_text().map(String::from) {
                    Some(word) => found.push((word, index, value)),
                    None => found.extend([(format!("key{index}"), index, key), (format!("{index}"), index, value)]),
                }
            }
        }
        _ => {}
    }
    found
}

fn collect_paths(value: &mut Value, path: &str, groups: &mut BTreeMap<String, PathGroup>) {
    for (step, _, child) in children(value) {
        let path = format!("{path}/{step}");
        let text = serde_json::to_string(child).ok().filter(|text| text.len() < 200).unwrap_or_else(|| "drop".into());
        groups.entry(path.replace(|letter: char| letter.is_ascii_digit(), "")).or_default().push((path.clone(), text));
        collect_paths(child, &path, groups);
    }
}
