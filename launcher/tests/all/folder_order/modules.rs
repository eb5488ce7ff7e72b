//! The modules of one crate, and which uses which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::tokens::{paths_at, strip_tests, tokens};

/// A module's path within its crate. The root's is empty.
pub type Module = Vec<String>;

/// The tokens of each file, without the code that only tests and fuzzers have.
pub struct Crate(BTreeMap<Module, Vec<String>>);

impl Crate {
    /// Reads one of the workspace's crates, by its folder.
    pub fn read(name: &str) -> Self {
        let mut files = Vec::new();
        read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &[], &mut files);
        Self::of(files)
    }

    pub fn of(files: impl IntoIterator<Item = (Module, String)>) -> Self {
        let (mut modules, mut test_modules) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (module, text) in files {
            let mut tokens = tokens(&text);
            test_modules.extend(strip_tests(&mut tokens).into_iter().map(|name| [&module[..], &[name]].concat()));
            modules.entry(module).or_default().extend(tokens);
        }
        modules.retain(|module, _| !test_modules.iter().any(|tests| module.starts_with(tests)));
        Self(modules)
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.0.keys()
    }

    /// The modules that have an inherent `impl` of a type.
    pub fn implementing(&self, name: &str) -> impl Iterator<Item = &Module> {
        let is_impl = move |words: &[String]| words[0] == "impl" && words[1] == name;
        self.0.iter().filter(move |(_, tokens)| tokens.windows(2).any(is_impl)).map(|(module, _)| module)
    }

    /// Each module, paired with each other one that defines something that it names. Re-exports are followed.
    pub fn dependencies(&self) -> BTreeSet<(Module, Module)> {
        let mut found = BTreeSet::new();
        for (module, tokens) in &self.0 {
            let mut at = 0;
            while at < tokens.len() {
                let is_reexport = is_reexport(tokens, at);
                let is_path = tokens.get(at + 1).is_some_and(|next| next == "::") && tokens[at] != "{";
                let (paths, end) = if is_path { paths_at(tokens, at) } else { (Vec::new(), at + 1) };
                let used = paths.iter().filter_map(|path| self.resolve(module, path));
                // Re-exporting a child is no use of it.
                let used = used.filter(|used| !(is_reexport && used.starts_with(module)) && used != module);
                found.extend(used.map(|used| (module.clone(), used)));
                at = end;
            }
        }
        found
    }

    /// The module that defines what `path` names, as it is written in `from`. It is `None` for other crates' items.
    fn resolve(&self, from: &Module, path: &[&str]) -> Option<Module> {
        let mut at = from.clone();
        for (index, &word) in path.iter().enumerate() {
            let child = [&at[..], &[word.to_owned()]].concat();
            match word {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ if index == 0 => return None,
                _ => return self.origin_of(&at, word),
            }
        }
        Some(at)
    }

    /// The module that defines an item which `module` has or imports.
    fn origin_of(&self, module: &Module, name: &str) -> Option<Module> {
        let tokens = &self.0[module];
        let defines = |words: &[String]| {
            words[1] == name && "struct enum trait type const fn".split(' ').any(|kind| kind == words[0])
        };
        if tokens.windows(2).any(defines) {
            return Some(module.clone());
        }
        let imports = (0..tokens.len()).filter(|&at| tokens[at] == "use").flat_map(|at| paths_at(tokens, at + 1).0);
        match imports.into_iter().find(|path| path.len() > 1 && path.last() == Some(&name)) {
            // In an inline module, such as `internals`, `super` is the file's own module.
            Some(path) if path[0] == "super" && self.0.contains_key(&[&module[..], &[path[1].to_owned()]].concat()) => {
                self.resolve(module, &path[1..])
            }
            Some(path) => self.resolve(module, &path),
            None => Some(module.clone()),
        }
    }
}

/// Whether the path at `at` follows `pub use`, `pub(crate) use` or the like.
fn is_reexport(tokens: &[String], at: usize) -> bool {
    at >= 2 && tokens[at - 1] == "use" && ["pub", ")"].contains(&&*tokens[at - 2])
}

fn read_folder(folder: &Path, module: &[String], files: &mut Vec<(Module, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if ["mod", "lib", "main"].contains(&&*name) { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read_folder(&path, &own, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push((own, fs::read_to_string(path).unwrap()));
        }
    }
}
