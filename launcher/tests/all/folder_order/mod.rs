//! Holds the layering of each crate. A top folder uses only those that come before it, and the modules within one have
//! no cycles.

mod modules;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use modules::Crate;

/// Each crate's folders and top-level files, from those that need nothing to those that need all.
const ORDERS: [(&str, &str); 5] = [
    ("shm_layout", "limits cache rate os coords wire transport process endpoint kit"),
    (
        "sim_proc",
        "limits content physics state systems world commands history stream publish engine host prelude internals",
    ),
    ("render_proc", "limits error quality gpu resources passes renderer camera ui host"),
    ("tools", "failure link ctl inspect net"),
    ("launcher", "limits failure scratch supervise commands cli"),
];

/// Says where a crate breaks the `order` of its top folders.
fn order_faults(source: &Crate, order: &str) -> BTreeSet<String> {
    let rank = |module: &[String]| order.split(' ').position(|folder| Some(folder) == module.first().map(|top| &**top));
    let unplaced = source.modules().filter(|module| !module.is_empty() && rank(module).is_none());
    let unplaced = unplaced.map(|module| format!("{} has no place in the order", module[0]));
    let is_backward =
        |(user, used): &(Vec<_>, Vec<_>)| rank(user).zip(rank(used)).is_some_and(|(user, used)| used > user);
    let backward = source.dependencies().into_iter().filter(is_backward);
    backward.map(|(user, used)| format!("{} uses {}", user.join("::"), used[0])).chain(unplaced).collect()
}

/// Names each dependency that lies on a cycle among the modules of one top folder. The folder's `mod.rs` counts as one.
fn cycles(source: &Crate) -> BTreeSet<String> {
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for (user, used) in source.dependencies().into_iter().filter(|(user, used)| user.first() == used.first()) {
        let [user, used] = [user, used].map(|module| module[..module.len().min(2)].join("::"));
        graph.entry(user.clone()).or_default().extend((user != used).then_some(used));
    }
    let reaches = |from: &String, to: &String| {
        let (mut seen, mut frontier) = (BTreeSet::new(), vec![from]);
        while let Some(module) = frontier.pop() {
            frontier.extend(graph.get(module).into_iter().flatten().filter(|&next| seen.insert(next)));
        }
        seen.contains(to)
    };
    let edges = graph.iter().flat_map(|(user, all)| all.iter().map(move |used| (user, used)));
    edges.filter(|(user, used)| reaches(used, user)).map(|(user, used)| format!("{user} uses {used}")).collect()
}

fn crate_of(files: &[(&str, &str)]) -> Crate {
    Crate::of(
        files.iter().map(|(module, text)| (module.split_whitespace().map(String::from).collect(), text.to_string())),
    )
}

#[test]
fn no_folder_of_any_crate_uses_one_that_comes_after_it() {
    let mut all = Vec::new();
    for (name, order) in ORDERS {
        let (source, backwards) = (Crate::read(name), Vec::from_iter(order.rsplit(' ')).join(" "));
        assert!(order_faults(&source, &backwards).iter().any(|fault| fault.contains(" uses ")), "{name} is unread");
        all.extend(order_faults(&source, order).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(all.is_empty(), "move what is used to an earlier folder, or mend ORDERS:\n{}", all.join("\n"));
}

#[test]
fn the_modules_within_each_folder_have_no_cycles() {
    let of = |name| cycles(&Crate::read(name)).into_iter().map(move |edge| format!("{name}: {edge}"));
    let all = Vec::from_iter(ORDERS.into_iter().flat_map(|(name, _)| of(name)));
    assert!(all.is_empty(), "these are on cycles; move what they share to a module of its own:\n{}", all.join("\n"));
}

#[test]
fn world_has_methods_only_in_its_facade() {
    let source = Crate::read("sim_proc");
    let (inside, outside): (Vec<_>, Vec<_>) =
        source.implementing("World").map(|module| module.join("::")).partition(|path| path.starts_with("world::api::"));
    assert!(!inside.is_empty());
    assert!(outside.is_empty(), "make these systems, which borrow only the stores that they use: {outside:?}");
}

#[test]
fn a_cycle_is_caught_through_reexports_and_through_a_parent_module() {
    let judge = |parent, first, second| {
        let files =
            [("", "mod top;"), ("top", parent), ("top first", first), ("top second", ""), ("top second deep", second)];
        Vec::from_iter(cycles(&crate_of(&files)))
    };
    let (parent, first) = ("pub use first::First; pub(crate) use second::deep::Second;", "use super::Second;");
    let both = ["top::first uses top::second", "top::second uses top::first"];
    assert_eq!(judge(parent, first, "use crate::top::First;"), both);
    assert_eq!(judge(parent, first, "fn f() { super::super::first::g() }"), both);
    assert_eq!(judge(parent, first, "use other::First;"), [""; 0]);
    let through_parent = judge("struct Shared; fn f() { first::g() }", "use super::Shared;", "");
    assert_eq!(through_parent, ["top uses top::first", "top::first uses top"]);
}

#[test]
fn each_way_of_reaching_a_later_folder_is_caught_but_not_comments_strings_or_tests() {
    let judge = |source: &str| {
        let root = "mod low; mod high; pub use high::{Top, Roof};";
        let files = [("", root), ("low", "mod deep;"), ("low deep", source), ("high", "use crate::low;")];
        Vec::from_iter(order_faults(&crate_of(&files), "low high"))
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
