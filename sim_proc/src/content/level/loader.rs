//! Adding levels to a scene as it is loaded.

use std::path::{Path, PathBuf};

use farfield_shm::coords::SpaceId;
use farfield_shm::limits::MAX_LEVELS;
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};

use super::description::{Level, LevelDraft, OUTDOORS};
use super::phd::read_phd;
use super::room_queries::Levels;
use crate::content::assets::read_file;
use crate::content::error::at_most;
use crate::content::{Invalid, Library, SceneError, Spawn};
use crate::limits::MAX_LEVEL_BYTES;

/// Loads a scene's levels, and collects the entities, files and warnings that they add to it.
#[derive(Default)]
pub(in crate::content) struct LevelLoader {
    pub library: Library,
    is_one_of_many: bool,
    pub levels: Levels,
    /// The levels' geometry and other entities, each in its level's space.
    pub fixtures: Vec<Spawn>,
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The ambient light that the last level file asks for.
    pub ambient: Option<f32>,
}

impl LevelLoader {
    /// Returns a loader for `count` levels.
    pub fn new(count: usize, library: &Library) -> Result<Self, Invalid> {
        at_most("level", count, MAX_LEVELS, "tables")?;
        Ok(Self { library: library.clone(), is_one_of_many: count > 1, ..Self::default() })
    }

    /// Reads a level file as the only level, at the origin.
    pub fn read_alone(&mut self, path: &Path) -> Result<(), SceneError> {
        self.add_file(Level { respawn: true, ..self.unplaced() }, path.to_owned())
    }

    /// Returns the next level with its default name and placement.
    pub fn unplaced(&self) -> Level {
        Level {
            name: format!("level{}", self.levels.iter().count() + 1),
            space: SpaceId::ROOT,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            respawn: false,
            layout: BlobId::NONE,
        }
    }

    /// Adds a level from a `.phd` file.
    pub fn add_file(&mut self, level: Level, path: PathBuf) -> Result<(), SceneError> {
        let invalid = |error| SceneError::invalid(&path, &error);
        let draft = read_phd(&read_file(&path, MAX_LEVEL_BYTES)?, &self.library).map_err(invalid)?;
        self.warnings.extend(draft.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.ambient = draft.ambient;
        self.add(level, draft).map_err(invalid)?;
        self.sources.push(path);
        Ok(())
    }

    /// Adds a level, and moves its fixtures from its own axes into its space.
    pub fn add(&mut self, level: Level, LevelDraft { layout, fixtures, .. }: LevelDraft) -> Result<(), Invalid> {
        let mut bytes = Vec::new();
        ciborium::into_writer(&layout, &mut bytes).expect("a layout is plain data");
        let (level, first) = (Level { layout: self.library.add(&bytes), ..level }, self.levels.rooms().count());
        self.levels.add(level.clone(), layout, self.is_one_of_many, &self.library)?;
        let names = Vec::from_iter(self.levels.rooms().skip(first).map(|(_, name)| name));
        for (room, spawn) in fixtures {
            let spawn = Spawn {
                space: level.space.into(),
                room: Some(room.map_or(OUTDOORS, |room| names[room]).to_owned()),
                position: level.to_space(spawn.position),
                rotation: level.rotation * spawn.rotation,
                velocity: level.rotation * spawn.velocity,
                spin: level.rotation * spawn.spin,
                acceleration: level.rotation * spawn.acceleration,
                ..spawn
            };
            spawn.validate()?;
            self.fixtures.push(spawn);
        }
        Ok(())
    }
}
