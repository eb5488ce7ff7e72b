//! The limits as the code and the page state them. The code is read as text, since most are private.

use std::fs;
use std::path::{Path, PathBuf};

/// What the page calls each part, its folder, and its file of limits if the page has them all.
pub const PARTS: [(&str, &str, Option<&str>); 9] = [
    ("sim", "sim_proc/src", Some("limits.rs")),
    ("solver", "sim_proc/solver/src", Some("limits.rs")),
    ("shm", "shm_layout", Some("src/limits.rs")),
    ("render", "render_proc/src", Some("limits.rs")),
    ("launcher", "launcher/src", Some("limits.rs")),
    ("net", "tools/src/net", Some("limits.rs")),
    ("python", "tools/renderers/python/farfield", None),
    ("web", "tools/renderers/web/src", None),
    ("c", "tools/renderers/c", None),
];
const UNITS: [(&str, u64); 5] =
    [("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30), ("PiB", 1 << 50), ("million", 1_000_000)];

/// One row of the page.
pub struct Row {
    /// Its constants. Without any, the keys that it lists, or else its first cell.
    pub names: Vec<String>,
    pub numbers: Vec<f64>,
}

pub fn path(within: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(within)
}

/// The text of each source file under a folder.
pub fn sources(folder: &Path) -> Vec<String> {
    let read = |path: PathBuf| match path.extension().and_then(|end| end.to_str()) {
        _ if path.is_dir() && !path.ends_with("target") && !path.ends_with("renderers") => sources(&path),
        Some("rs" | "py" | "js" | "h") => vec![fs::read_to_string(&path).unwrap()],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

pub fn rows(page: &str) -> Vec<Row> {
    let quoted = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let row = |line: &str| {
        let cells = Vec::from_iter(line.strip_prefix("| ")?.split('|').map(str::trim));
        let choices = [quoted(cells.get(3).unwrap_or(&"")), quoted(cells[0]), vec![cells[0].into()]];
        let names = choices.into_iter().find(|names| !names.is_empty())?;
        (!["What", "Key"].contains(&cells[0])).then(|| Row { names, numbers: numbers_in_prose(cells[1]) })
    };
    page.lines().filter_map(row).collect()
}

fn numbers_in_prose(text: &str) -> Vec<f64> {
    let words = Vec::from_iter(text.split(' ').map(|word| word.replace([',', ';', '±'], "")));
    let unit = |at: usize| UNITS.iter().find(|unit| words.get(at).is_some_and(|word| word == unit.0));
    let number = |at: usize| Some(words[at].parse::<f64>().ok()? * unit(at + 1).map_or(1.0, |unit| unit.1 as f64));
    (0..words.len()).filter_map(number).collect()
}

/// The name and the numbers of each constant in some Rust, Python, JavaScript or C.
pub fn constants(code: &str) -> impl Iterator<Item = (&str, Vec<f64>)> {
    code.lines().filter_map(|line| {
        let defined = || line.strip_prefix("#define ")?.split_once(' ');
        let (head, value) = line.split_once(" =").or_else(defined)?;
        let name = head.split_once("const ").map_or(head, |parts| parts.1).split(':').next()?;
        let is_constant = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
        let power = |number: f64| if name.ends_with("_LOG2") { number.exp2() } else { number };
        is_constant.then(|| (name, value.replace("..=", ",").split(',').filter_map(evaluate).map(power).collect()))
    })
}

/// A number, a shift, or a duration in seconds.
fn evaluate(term: &str) -> Option<f64> {
    let words = term.split([' ', '(', ')', ';']).filter(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    match Vec::from_iter(words.filter_map(|word| word.replace('_', "").parse::<f64>().ok()))[..] {
        [number, shift] if term.contains("<<") => Some(number * shift.exp2()),
        [number] if term.contains("from_millis") => Some(number / 1000.0),
        [number] => Some(number),
        _ => None,
    }
}

/// The numbers of a constant, or of the row that has none and goes by this name.
pub fn stated(limit: &str) -> Vec<f64> {
    let found = if let Some((part, name)) = limit.split_once("::") {
        let (_, folder, file) = PARTS.iter().find(|known| known.0 == part).expect(limit);
        let find = |code: String| {
            let mut lines = code.lines().filter(|line| line.contains(name)).flat_map(constants);
            lines.find(|constant| constant.0 == name).map(|constant| constant.1)
        };
        let listed = file.and_then(|file| find(fs::read_to_string(path(folder).join(file)).unwrap()));
        listed.or_else(|| sources(&path(folder)).into_iter().filter(|code| code.contains(name)).find_map(find))
    } else {
        let rows = rows(&fs::read_to_string(path("docs/limits.md")).unwrap());
        rows.into_iter().find(|row| row.names.iter().any(|name| name == limit)).map(|row| row.numbers)
    };
    found.filter(|numbers| !numbers.is_empty()).unwrap_or_else(|| panic!("{limit} is stated nowhere"))
}

/// A limit, or the upper end of its range.
pub fn most(limit: &str) -> f64 {
    stated(limit).pop().unwrap()
}

pub fn count(limit: &str) -> usize {
    most(limit) as usize
}
