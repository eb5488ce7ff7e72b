//! Within a crate, a folder uses only those that come before it. So there are no cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each crate's folders and top-level files, from those that need nothing to those that need all.
const ORDERS: [(&str, &str); 5] = [
    ("shm_layout", "limits cache coords wire transport process endpoint kit"),
    ("sim_proc", "limits content physics world history stream publish host prelude internals"),
    ("render_proc", "limits error quality gpu passes renderer host"),
    ("tools", "failure link ctl inspect net"),
    ("launcher", "limits failure scratch supervise commands cli"),
];

/// The tokens of each file, by its module's path. The crate's root has the empty one.
type Sources = BTreeMap<Vec<String>, Vec<String>>;

/// Words and single marks, with `::` as one. Comments and what strings hold are left out.
fn tokens(source: &str) -> Vec<String> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let past =
            |mark: &str, from: usize| from + rest[from..].find(mark).map_or(rest.len() - from, |at| at + mark.len());
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => past("\n", 0),
            [b'r', b'#', b'"', ..] => past("\"#", 3),
            [b'\'', b'\\', ..] => past("'", 3),
            [b'\'', _, b'\'', ..] => 3,
            [b'"', text @ ..] => {
                let mut is_escaped = false;
                let mut closes = |byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && *byte == b'\\';
                    !was_escaped && *byte == b'"'
                };
                2 + text.iter().position(&mut closes).expect("a string ends")
            }
            [b':', b':', ..] => 2,
            _ => rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()).max(first.len_utf8()),
        };
        tokens.extend((first != '"' && !rest.starts_with("//")).then(|| rest[..length].to_owned()));
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Takes out each item that only tests or fuzzers have, and returns the names of the modules among them.
fn strip_tests(tokens: &mut Vec<String>) -> Vec<String> {
    let is_gate = |gate: &[String]| {
        let gates = ["#[cfg(test)", "#[cfg(fuzzing)", "#[cfg(any(test"];
        gate[0] == "#" && gates.iter().any(|start| gate.concat().starts_with(start))
    };
    let mut modules = Vec::new();
    while let Some(start) = tokens.windows(7).position(is_gate) {
        let mut depth = 0;
        let ends = |token: &String| {
            depth += i32::from("{([".contains(token.as_str())) - i32::from("})]".contains(token.as_str()));
            depth < 0 || (depth == 0 && (token == ";" || token == "}"))
        };
        let length = tokens[start..].iter().position(ends).expect("an item ends");
        let item: Vec<_> = tokens.drain(start..=start + length).collect();
        modules
            .extend(item.windows(3).filter(|words| words[0] == "mod" && words[2] == ";").map(|words| words[1].clone()));
    }
    modules
}

fn read(folder: &Path, module: &[String], sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if ["mod", "lib", "main"].contains(&&*name) { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read(&path, &own, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.entry(own).or_default().extend(tokens(&fs::read_to_string(path).unwrap()));
        }
    }
}

/// The first word of each path in what follows a `::`, which may be a list in braces.
fn heads(tokens: &[String]) -> Vec<&str> {
    let (mut heads, mut depth) = (Vec::new(), 0);
    for (token, next) in tokens.iter().zip(&tokens[1..]) {
        depth += i32::from(token == "{") - i32::from(token == "}");
        match depth {
            0 if heads.is_empty() => return vec![token],
            0 => break,
            1 if token == "{" || token == "," => heads.push(next.as_str()),
            _ => {}
        }
    }
    heads
}

/// The names in the crate's root that a module `depth` deep gets at, by `crate::` or by climbing with `super::`.
fn reached(tokens: &[String], depth: usize) -> impl Iterator<Item = &str> {
    let ways = ["crate::".to_owned(), "super::".repeat(depth)];
    (0..tokens.len()).filter(|&at| tokens[at] == "crate" || tokens[at] == "super").flat_map(move |at| {
        let length = if tokens[at] == "crate" { 2 } else { 2 * depth };
        let is_a_way = tokens.get(at..at + length).is_some_and(|way| ways.contains(&way.concat()));
        if is_a_way { heads(&tokens[at + length..]) } else { Vec::new() }
    })
}

/// Says where a crate breaks its `order`.
fn faults(mut sources: Sources, order: &str) -> BTreeSet<String> {
    let mut test_modules = Vec::new();
    for (module, tokens) in &mut sources {
        test_modules.extend(strip_tests(tokens).into_iter().map(|name| [&module[..], &[name]].concat()));
    }
    sources.retain(|module, _| !test_modules.iter().any(|tests| module.starts_with(tests)));

    // A name that the root brings in belongs to the folder that it comes from.
    let (root, order) = (sources.remove(&[][..]).unwrap_or_default(), Vec::from_iter(order.split(' ')));
    let rank = |name: &str| order.iter().position(|folder| *folder == name);
    let imports =
        Vec::from_iter(root.split(|token| token == ";").filter(|item| item.iter().any(|token| token == "use")));
    let imported = |name: &str| {
        let import = imports.iter().find(|import| import.iter().any(|token| token == name))?;
        import.iter().find_map(|token| rank(token))
    };

    let mut faults = BTreeSet::new();
    for (module, tokens) in &sources {
        let Some(own) = rank(&module[0]) else {
            faults.insert(format!("{} has no place in the order", module[0]));
            continue;
        };
        let used = reached(tokens, module.len()).filter_map(|name| rank(name).or_else(|| imported(name)));
        faults
            .extend(used.filter(|&used| used > own).map(|used| format!("{} uses {}", module.join("::"), order[used])));
    }
    faults
}

#[test]
fn no_folder_of_any_crate_uses_one_that_comes_after_it() {
    let mut all = Vec::new();
    for (name, order) in ORDERS {
        let mut sources = Sources::new();
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &[], &mut sources);
        let backwards = Vec::from_iter(order.rsplit(' ')).join(" ");
        assert!(faults(sources.clone(), &backwards).iter().any(|fault| fault.contains(" uses ")), "{name} is unread");
        all.extend(faults(sources, order).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(all.is_empty(), "move what is used to an earlier folder, or mend ORDERS:\n{}", all.join("\n"));
}

#[test]
fn each_way_of_reaching_a_later_folder_is_caught_but_not_comments_strings_or_tests() {
    let judge = |source: &str| {
        let files =
            [("", "mod low; mod high; pub use high::{Top, Roof};"), ("low deep", source), ("high", "use crate::low;")];
        let file = |(module, text): (&str, &str)| (module.split_whitespace().map(String::from).collect(), tokens(text));
        Vec::from_iter(faults(files.map(file).into(), "low high"))
    };
    for source in [
        "use crate::high::Top;",
        "use crate::{low::{a, b}, high};",
        "fn f() { crate::Roof::new(); }",
        "use super::super::high::Top;",
        "#[cfg(test)] mod tests { fn f() { '}'; } } use crate::high;",
        r#"const QUOTES: (char, &str) = ('"', "\"\\"); use crate::high;"#,
    ] {
        assert_eq!(judge(source), ["low::deep uses high"], "{source}");
    }
    for source in [
        "/// See [`crate::high`].\nuse super::high;",
        "const TEXT: &str = \"crate::high\";",
        "#[cfg(test)] mod tests { use crate::high; }",
    ] {
        assert_eq!(judge(source), [""; 0], "{source}");
    }
}
