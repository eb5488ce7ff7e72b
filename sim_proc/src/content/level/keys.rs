//! The `[[level]]` table, and level files on their own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use farfield_shm::coords::{Convention, SpaceId, rotation_from_ypr};
use farfield_shm::limits::MAX_LEVELS;
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};

use super::phd::read_phd;
use super::text::{KEYS, read_text};
use super::{Draft, Level, Levels, OUTDOORS, validate_room_name};
use crate::content::invalid::{all_within, at_most, require};
use crate::content::rules::COORDINATES;
use crate::content::source::{Value, read_file, read_keys, resolve};
use crate::content::{Invalid, Library, SceneError, Spawn};
use crate::limits::MAX_LEVEL_BYTES;

/// Reads a scene's levels, and gathers what they add to it.
#[derive(Default)]
pub(in crate::content) struct LevelReader {
    library: Library,
    is_one_of_many: bool,
    pub levels: Levels,
    /// Their masonry and fittings, each in its level's space.
    pub fixtures: Vec<Spawn>,
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The light from all around that the last level file asks for.
    pub ambient: Option<f32>,
}

impl LevelReader {
    /// For `count` levels.
    pub fn new(count: usize, library: &Library) -> Result<Self, Invalid> {
        at_most("level", count, MAX_LEVELS, "tables")?;
        Ok(Self { library: library.clone(), is_one_of_many: count > 1, ..Self::default() })
    }

    /// Reads a table whose `space` the caller has read. Its paths are relative to `folder`.
    pub fn read(
        &mut self,
        table: Value<'_>,
        space: SpaceId,
        (folder, inherited): (&Path, Convention),
        templates: &BTreeMap<String, Spawn>,
    ) -> Result<(), Invalid> {
        let (mut level, mut file, convention) =
            (Level { space, ..self.unplaced() }, None, table.convention(inherited)?);
        read_keys!(table, besides &[&KEYS[..], &["space", "convention"]].concat(), |value| {
            "name" => level.name = value.text()?.to_owned(),
            "file" => file = Some(resolve(folder, value.text()?)),
            "position" => level.position = value.point(convention)?,
            "yaw" => level.rotation = rotation_from_ypr(value.degrees(convention)?.to_radians(), 0.0, 0.0),
            "respawn" => level.respawn = value.read()?,
        })?;
        validate_room_name(&level.name)?;
        let is_new = self.levels.iter().all(|earlier| earlier.level.name != level.name);
        require(is_new, "name", "is that of an earlier level", "give each level its own name")?;
        all_within::<f64>("position", level.position, COORDINATES)?;
        let Some(file) = file else { return self.add(level, read_text(table, templates, &self.library)?) };
        let (problem, cure) = ("is for a level that is written out", "leave it out, or leave `file` out");
        KEYS.iter().try_for_each(|key| require(table.get(key).is_none(), key, problem, cure))?;
        self.add_file(level, file).map_err(|error| error.named_by("file"))
    }

    /// Reads a level file as the only level, at the origin.
    pub fn read_alone(&mut self, path: &Path) -> Result<(), SceneError> {
        self.add_file(Level { respawn: true, ..self.unplaced() }, path.to_owned())
    }

    fn unplaced(&self) -> Level {
        Level {
            name: format!("level{}", self.levels.iter().count() + 1),
            space: SpaceId::ROOT,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            respawn: false,
            layout: BlobId::NONE,
        }
    }

    fn add_file(&mut self, level: Level, path: PathBuf) -> Result<(), SceneError> {
        let invalid = |error| SceneError::invalid(&path, &error);
        let draft = read_phd(&read_file(&path, MAX_LEVEL_BYTES)?, &self.library).map_err(invalid)?;
        self.warnings.extend(draft.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.ambient = draft.ambient;
        self.add(level, draft).map_err(invalid)?;
        self.sources.push(path);
        Ok(())
    }

    fn add(&mut self, level: Level, Draft { layout, fixtures, .. }: Draft) -> Result<(), Invalid> {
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
