//! The proxies of cubes. A small cube's is made from its figures, so that its parts need none until a view comes
//! near. That of a large or crowded cube is made from those of its parts, so that a change costs little.

use std::hash::{Hash, Hasher};
use std::io;
use std::time::Instant;

use farfield_shm::coords::WorldPosition;
use farfield_shm::wire::{BlobId, EntityId, Instance, Light};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3;

use super::census::Census;
use crate::content::{Extent, Library, Piece, ProxyMerger};
use crate::limits::{MAX_PROXY_LANDMARKS, MAX_PROXY_LIGHTS, MAX_SPARE_PROXY_BYTES};
use crate::publish::figure::Figure;
use crate::publish::still::{Blob, Branch, Cube, Setting, Sheet, Shelf};

/// A figure of this many errors in radius is large enough on screen for its textures to show, so a
/// proxy draws it as it is.
const LANDMARK_ERRORS: f32 = 16.0;
/// So few figures are not worth merging either.
const HANDFUL: usize = 16;
/// The highest level of a small cube: 512 cells.
const SMALL: u32 = 3;
/// A cube with more figures than these is crowded. The work on them can't give way to a deadline.
const CROWD: u64 = 1 << 15;

/// A proxy, with what it takes to make a larger one from it.
pub(super) struct Sketch {
    /// It has no proxy if the cube turned out to be empty.
    pub branch: Branch,
    /// Whether nothing in the cube has changed since it was made.
    pub is_fresh: bool,
    /// A hash of what it was made from.
    source: u64,
    mesh: Option<Merged>,
    landmarks: Vec<Figure>,
    lights: Vec<Light>,
}

#[derive(Clone)]
struct Merged {
    model: Blob,
    error: f32,
    origin: WorldPosition,
    /// Roughly what it takes on disk.
    bytes: u64,
}

/// What a proxy is made from.
struct Makings {
    source: u64,
    figures: Vec<Figure>,
    meshes: Vec<Merged>,
    lights: Vec<Light>,
    extent: Extent,
    instances: u64,
}

#[derive(Default)]
pub(super) struct Sketches {
    made: FxHashMap<Cube, Sketch>,
    /// The cubes whose sketches have been begun, and wait for those of their parts.
    begun: FxHashSet<Cube>,
    /// Those of them that have been found crowded, and have not changed since.
    crowded: FxHashSet<Cube>,
    merger: ProxyMerger,
}

impl Sketches {
    pub fn get(&self, cube: Cube) -> Option<&Sketch> {
        self.made.get(&cube)
    }

    pub fn mark_stale(&mut self, cube: Cube) {
        self.made.entry(cube).and_modify(|sketch| sketch.is_fresh = false);
        self.crowded.remove(&cube);
    }

    /// Works toward a fresh sketch of `cube`, and says whether it got there. It gives way at the
    /// `deadline`, but not before it has made something.
    pub fn build(&mut self, cube: Cube, census: &Census, shelf: &Shelf, deadline: Instant) -> io::Result<bool> {
        let makings = if let Some(figures) = self.figures_of(cube, census) {
            Makings::of_figures(figures, &census.setting)
        } else {
            let parts: Vec<_> = census.parts(cube).collect();
            self.begun.insert(cube);
            for &part in &parts {
                let is_fresh = self.get(part).is_some_and(|sketch| sketch.is_fresh);
                if !is_fresh && (!self.build(part, census, shelf, deadline)? || Instant::now() >= deadline) {
                    return Ok(false);
                }
            }
            Makings::of_parts(parts.iter().map(|part| &self.made[part]))
        };
        self.begun.remove(&cube);
        self.crowded.remove(&cube);
        let sketch = match self.made.remove(&cube) {
            Some(same) if same.source == makings.source => Sketch { is_fresh: true, ..same },
            _ => self.draw(cube, makings, &census.setting, shelf)?,
        };
        self.made.insert(cube, sketch);
        Ok(true)
    }

    /// All the figures in a cube, unless its sketch is to be made from those of its parts.
    fn figures_of(&mut self, cube: Cube, census: &Census) -> Option<Vec<Figure>> {
        if cube.level == 0 {
            return Some(census.figures(cube.cell()));
        }
        // Whether it is crowded depends on its figures alone. What is known only saves counting them.
        let sketched = cube.children().filter_map(|part| self.get(part)).filter(|sketch| sketch.is_fresh);
        let known = sketched.map(|sketch| sketch.branch.instances).sum::<u64>().max(census.live(cube));
        if cube.level > SMALL || known > CROWD || self.crowded.contains(&cube) {
            return None;
        }
        let (mut figures, mut left) = (Vec::new(), vec![cube]);
        while let Some(part) = left.pop() {
            left.extend(census.parts(part));
            if part.level == 0 {
                figures.append(&mut census.figures(part.cell()));
            }
            if figures.len() as u64 > CROWD {
                self.crowded.insert(cube);
                return None;
            }
        }
        Some(figures)
    }

    fn draw(&mut self, cube: Cube, makings: Makings, setting: &Setting, shelf: &Shelf) -> io::Result<Sketch> {
        let Makings { source, mut figures, meshes, mut lights, mut extent, instances } = makings;
        let (size, mut error) = (setting.cell_size, cube.error(setting.cell_size) as f32);
        let is_handful = meshes.is_empty() && figures.len() <= HANDFUL;
        let is_landmark = |figure: &mut Figure| is_handful || figure.radius() > LANDMARK_ERRORS * error;
        let mut landmarks: Vec<_> = figures.extract_if(.., is_landmark).collect();
        landmarks.sort_by(|a, b| b.radius().total_cmp(&a.radius()));
        figures.extend(landmarks.drain(MAX_PROXY_LANDMARKS.min(landmarks.len())..));
        lights.retain(|light| light.range > error);
        lights.sort_by(|a, b| b.range.total_cmp(&a.range));
        lights.truncate(MAX_PROXY_LIGHTS);

        let (library, origin) = (setting.library.overlay(), size.corner(cube.cell()));
        meshes.iter().try_for_each(|mesh| shelf.fetch(&mesh.model, &library))?;
        let finer =
            meshes.iter().map(|mesh| Piece::proxy(mesh.model.id(), mesh.error, mesh.origin.offset_from(origin)));
        let pieces = figures.iter().filter_map(|figure| figure.piece(origin)).chain(finer);
        // Only a model that has left the library fails, and then newer news of its cell is on the way.
        let proxy = self.merger.merge_proxy(pieces, error, &library).ok();

        let (mut sheet, mut mesh) = (Sheet::new(size), None);
        if let Some((proxy, id)) = proxy.and_then(|proxy| Some((proxy, proxy.model?))) {
            let drawn = Extent::from(proxy.bounds).shifted(origin.0);
            sheet.add_plain(id, origin, drawn);
            (extent, error) = (extent.union(drawn), error.max(proxy.error));
            let bytes = bytes_of(id, &library);
            mesh = shelf.put_from(&library, id)?.map(|model| Merged { model, error: proxy.error, origin, bytes });
        }
        for (figure, look) in landmarks.iter().filter_map(|figure| Some((figure, figure.look()?))) {
            let instance = Instance { id: EntityId::NONE, discontinuity: 0, ..figure.instance() };
            sheet.add(look, figure.room, WorldPosition(figure.pose.position), instance, figure.extent());
        }
        sheet.lights.clone_from(&lights);
        let proxy = if extent.is_empty() { None } else { Some((sheet.write(&library, shelf)?, error)) };
        let branch = Branch { cell: cube.cell(), level: cube.level, extent, instances, proxy, ..Branch::EMPTY };
        Ok(Sketch { branch, is_fresh: true, source, mesh, landmarks, lights })
    }

    /// Drops what no view needs. `visited` has the cubes that the last survey looked at, and whether
    /// it opened them. What lies under a closed one is kept for when it opens or changes, as far as
    /// `budget` bytes of memory and the limit on disk allow.
    pub fn tidy(&mut self, visited: &FxHashMap<Cube, bool>, census: &Census, budget: u64) {
        let is_covered = |cube: Cube| cube.lineage().find_map(|cube| visited.get(&cube)) == Some(&false);
        self.begun.retain(|&cube| visited.contains_key(&cube) || is_covered(cube));
        self.crowded.retain(|cube| self.begun.contains(cube));
        let is_in_use = |cube: Cube| {
            visited.contains_key(&cube) || cube.parent().is_some_and(|parent| self.begun.contains(&parent))
        };
        self.made.retain(|&cube, sketch| is_in_use(cube) || (sketch.is_fresh && is_covered(cube)));

        // First those beside live figures, which may change at any time. Then the dearest to make again.
        let mut spares: Vec<_> = self.made.keys().copied().filter(|&cube| !is_in_use(cube)).collect();
        spares.sort_unstable_by_key(|&cube| (cube.parent().is_some_and(|parent| census.live(parent) > 0), cube));
        let (mut memory, mut disk) = (0, 0);
        for cube in spares.into_iter().rev() {
            let sketch = &self.made[&cube];
            (memory, disk) = (memory + sketch.memory(), disk + sketch.mesh.as_ref().map_or(0, |mesh| mesh.bytes));
            if memory > budget || disk > MAX_SPARE_PROXY_BYTES {
                self.made.remove(&cube);
            }
        }
    }
}

impl Sketch {
    fn memory(&self) -> u64 {
        // Each of its node, model and mesh has a record on the shelf.
        const RECORDS: usize = 3 * 200;
        (size_of::<Self>() + RECORDS + size_of_val(&*self.landmarks) + size_of_val(&*self.lights)) as u64
    }
}

impl Makings {
    fn of_figures(mut figures: Vec<Figure>, setting: &Setting) -> Self {
        let lights: Vec<_> = figures.iter().filter_map(|figure| figure.lamp(setting.cell_size)).collect();
        let extent = figures.iter().map(Figure::extent).fold(Extent::EMPTY, Extent::union);
        let mut source = Xxh3::new();
        figures.iter().for_each(|figure| figure.hash(&mut source));
        figures.retain(|figure| figure.look().is_some());
        Self { source: source.finish(), instances: figures.len() as u64, figures, meshes: Vec::new(), lights, extent }
    }

    fn of_parts<'a>(parts: impl Iterator<Item = &'a Sketch> + Clone) -> Self {
        let mut source = Xxh3::new();
        parts.clone().filter(|part| part.branch.proxy.is_some()).for_each(|part| part.source.hash(&mut source));
        Self {
            source: source.finish(),
            figures: parts.clone().flat_map(|part| &part.landmarks).cloned().collect(),
            meshes: parts.clone().filter_map(|part| part.mesh.clone()).collect(),
            lights: parts.clone().flat_map(|part| &part.lights).copied().collect(),
            extent: parts.clone().map(|part| part.branch.extent).fold(Extent::EMPTY, Extent::union),
            instances: parts.map(|part| part.branch.instances).sum(),
        }
    }
}

fn bytes_of(model: BlobId, library: &Library) -> u64 {
    library.closure([model]).iter().map(|(_, bytes)| bytes.len() as u64).sum()
}
