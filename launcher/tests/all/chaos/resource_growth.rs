//! What each process and folder holds in the calm between two rounds, and whether that grows.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::leftovers::processes_of;
use super::processes::Stack;
use crate::harness::{Sandbox, files_under, segments_like};

/// A file may be open for a moment, so each count is the least of a few.
const LOOKS: usize = 3;
/// A series with fewer figures than this is still warming up, and may rise the more for each that it lacks.
const SETTLED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    /// Resident, without files and shared memory.
    MemoryKiB,
    Descriptors,
    Threads,
    DiskKiB,
    /// The disk of a folder with blobs, where those of the last half minute come and go with the input.
    BlobsKiB,
    Count,
}

impl Measure {
    fn name(self) -> &'static str {
        ["memory, KiB", "descriptors", "threads", "disk, KiB", "disk, KiB", "count"][self as usize]
    }

    /// How far a flat series of this length may rise. Memory and disk hold what is bounded but fills
    /// slowly: caches, and checkpoints that are thinned with age.
    fn allowance(self, length: usize) -> u64 {
        let warming = SETTLED.div_ceil(length) as u64;
        match self {
            Self::MemoryKiB => 6144 * warming,
            Self::DiskKiB => 1024 * warming,
            Self::BlobsKiB => 4096 * warming,
            Self::Descriptors | Self::Threads => 3,
            Self::Count => 0,
        }
    }
}

/// By owner and measure: the process that it was taken of, or 0, and the figure.
#[derive(Default)]
pub struct ResourceUsage(BTreeMap<(&'static str, Measure), (u32, u64)>);

impl ResourceUsage {
    pub fn take(stack: &mut Stack<'_>, segments: &[String]) -> Self {
        let (mut usage, roles) = (Self::default(), stack.roles());
        stack.wait("orphans to exit", |stack| (processes_of(stack.sandbox) == roles.len()).then_some(()));
        let pids = Vec::from_iter(roles.iter().map(|&role| (role.name(), stack.wait_for(role))));
        for _ in 0..LOOKS {
            pids.iter().for_each(|&(owner, pid)| usage.count_process(owner, pid));
            usage.count_files(stack.sandbox);
            usage.note("segments", Measure::Count, 0, segments.iter().map(|it| segments_like(it) as u64).sum());
            std::thread::sleep(Duration::from_millis(30));
        }
        usage
    }

    fn note(&mut self, owner: &'static str, measure: Measure, pid: u32, figure: u64) {
        let (_, least) = self.0.entry((owner, measure)).or_insert((pid, figure));
        *least = figure.min(*least);
    }

    fn count_process(&mut self, owner: &'static str, pid: u32) {
        let entries = |folder| fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count() as u64;
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let memory = status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap();
        self.note(owner, Measure::MemoryKiB, pid, memory.parse().unwrap());
        self.note(owner, Measure::Descriptors, pid, entries("fd"));
        self.note(owner, Measure::Threads, pid, entries("task"));
    }

    fn count_files(&mut self, sandbox: &Sandbox) {
        let is_journal = |file: &Path| file.file_name().unwrap().to_string_lossy().starts_with("journal.sqlite");
        let size = |file: PathBuf| Some(file.symlink_metadata().ok().filter(|_| !is_journal(&file))?.blocks() / 2);
        let size_of = |folder| files_under(&sandbox.path(folder)).into_iter().filter_map(size).sum();
        self.note("runtime", Measure::BlobsKiB, 0, size_of("runtime"));
        self.note("temporary", Measure::DiskKiB, 0, size_of("tmp"));
        self.note("save", Measure::DiskKiB, 0, size_of("save"));
        self.note("temporary", Measure::Count, 0, fs::read_dir(sandbox.path("tmp")).unwrap().count() as u64);
    }
}

/// One owner's figures for one measure.
struct Series {
    name: String,
    measure: Measure,
    figures: Vec<(u32, u64)>,
}

impl Series {
    fn all(usages: &[ResourceUsage]) -> impl Iterator<Item = Self> {
        usages[0].0.keys().map(|key @ &(owner, measure)| Self {
            name: format!("{owner} {}", measure.name()),
            measure,
            figures: usages.iter().map(|usage| usage.0[key]).collect(),
        })
    }

    /// The figures of each process in turn.
    fn lives(&self) -> impl Iterator<Item = &[(u32, u64)]> {
        self.figures.chunk_by(|one, next| one.0 == next.0)
    }
}

/// The medians of the first and the last third, which no passing peak moves.
fn ends(figures: &[(u32, u64)]) -> [u64; 2] {
    let third = figures.len().div_ceil(3);
    [&figures[..third], &figures[figures.len() - third..]].map(|part| {
        let mut part = Vec::from_iter(part.iter().map(|&(_, figure)| figure));
        part.sort_unstable();
        part[part.len() / 2]
    })
}

/// Nothing may rise over the whole run, nor within the life of one process.
pub fn audit(usages: &[ResourceUsage]) -> Result<String, String> {
    let mut risen = Vec::new();
    for series in Series::all(usages) {
        let rise = series.lives().chain([&series.figures[..]]).find_map(|figures| {
            let [early, late] = ends(figures);
            (late > early + series.measure.allowance(figures.len())).then_some((early, late))
        });
        risen.extend(rise.map(|(early, late)| format!("{} rose from {early} to {late}", series.name)));
    }
    if risen.is_empty() { Ok("memory, descriptors, threads and disk are flat".into()) } else { Err(risen.join("; ")) }
}

pub fn table(usages: &[ResourceUsage]) -> String {
    let row = |name: &str, cells: [String; 6]| format!("{name:<24}{}", cells.map(|cell| format!("{cell:>9}")).concat());
    let describe = |series: Series| {
        let ([early, late], peak) = (ends(&series.figures), series.figures.iter().map(|it| it.1).max().unwrap());
        let life = series.lives().max_by_key(|life| life.len()).unwrap();
        let [young, old] = ends(life);
        let of_life = |figure: u64| if life[0].0 == 0 { String::new() } else { figure.to_string() };
        let [early, late, peak] = [early, late, peak].map(|figure| figure.to_string());
        row(&series.name, [early, late, peak, of_life(life.len() as u64), of_life(young), of_life(old)])
            .trim_end()
            .into()
    };
    let headings = [
        format!("{:<24}{:>27}{:>27}", "", "the whole run", "the longest life"),
        row("", ["early", "late", "peak", "rounds", "early", "late"].map(String::from)),
    ];
    Vec::from_iter(headings.into_iter().chain(Series::all(usages).map(describe))).join("\n")
}

#[test]
fn a_process_that_hoards_memory_descriptors_or_threads_and_a_folder_that_fills_are_noticed() {
    let sandbox = Sandbox::new();
    let sim = sandbox.start(&["sim", "ball.toml", "--paused"]);
    crate::harness::wait_for("the world", || sandbox.connect());
    let take = || {
        let mut usage = ResourceUsage::default();
        usage.count_process("simulation", sim.pid());
        usage.count_files(&sandbox);
        usage
    };
    let mut usages = Vec::from_iter((0..SETTLED).map(|_| take()));
    sandbox.write("save/journal.sqlite-wal", vec![1; 2 << 20]);
    usages.extend((0..SETTLED).map(|_| take()));
    assert!(audit(&usages).is_ok());

    // Each client that never ends its line costs the simulation a descriptor, threads and that line.
    let socket = farfield_shm::Manifest::read(&sandbox.world()).unwrap().socket_path().to_owned();
    let hoard = |_| {
        let mut client = std::os::unix::net::UnixStream::connect(&socket).unwrap();
        std::io::Write::write_all(&mut client, &vec![b'{'; 1_000_000]).unwrap();
        client
    };
    let _clients = Vec::from_iter((0..16).map(hoard));
    for file in ["runtime/stray", "tmp/stray", "save/stray"] {
        sandbox.write(file, vec![1; 5 << 20]);
    }
    usages.splice(SETTLED.., (0..SETTLED).map(|_| take()));
    let risen = audit(&usages).unwrap_err();
    for name in ["memory", "descriptors", "threads", "runtime disk", "temporary disk", "temporary count", "save disk"] {
        assert!(risen.contains(name), "{name} in {risen}");
    }
}
