//! What levels add to a scene: their entities, and a start for the player and the camera.

use std::path::Path;

use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};

use super::camera::CameraKeys;
use super::entity::EntityReader;
use super::{Placement, Scene};
use crate::content::level::LevelReader;
use crate::content::source::Value;
use crate::content::{Body, Extent, Gait, Invalid, LevelStart, Levels, SceneError, Spawn};

/// Metres above a start at which a camera begins.
const EYE_HEIGHT: f64 = 1.4;
/// Metres above a start at which a player's feet begin, so that they are clear of a slanted floor.
const CLEARANCE: f64 = 0.1;
/// The least light from all around in a level file's scene. With less, the player can't be seen.
const LEAST_AMBIENT: f32 = 0.2;

impl Scene {
    /// A level file alone, with a player at its start.
    pub(super) fn of_level(path: &Path) -> Result<Self, SceneError> {
        let (mut scene, invalid) = (Self::default(), |error| SceneError::invalid(path, &error));
        let mut reader = LevelReader::new(1, &scene.library).map_err(invalid)?;
        reader.read_alone(path)?;
        let ambient = Vec3::splat(reader.ambient.unwrap_or_default().max(LEAST_AMBIENT));
        scene.settings.environment = Environment { sky: ambient, horizon: 0.7 * ambient, ground: 0.4 * ambient };
        (scene.settings.sun, scene.sources, scene.warnings) = (None, reader.sources, reader.warnings);
        let camera = scene.add_levels(&reader.levels, reader.fixtures, true, CameraKeys::default()).map_err(invalid)?;
        let extents = scene.extents(&Default::default()).map_err(invalid)?;
        scene.camera = camera.framing(extents.into_iter().map(|it| it.1).fold(Extent::EMPTY, Extent::union), None);
        Ok(scene)
    }

    /// Reads the `[[level]]` tables, and checks the rooms that the rest of the scene names.
    pub(super) fn read_levels(
        &mut self,
        root: Value<'_>,
        entities: &mut EntityReader<'_>,
        camera: CameraKeys,
    ) -> Result<CameraKeys, Invalid> {
        let count = root.key("level", |tables| tables.one_or_many(Ok))?.map_or(0, |tables| tables.len());
        let mut reader = LevelReader::new(count, &self.library)?;
        let read = |table: Value<'_>| {
            let space =
                self.find_space("space", &table.key("space", Value::text)?.map(Into::into).unwrap_or_default())?;
            reader.read(table, space, (entities.folder, entities.convention), &self.templates)
        };
        root.key("level", |tables| tables.one_or_many(read))?;

        let check = |spawn: &Spawn| {
            let Some(room) = &spawn.room else { return Ok(()) };
            reader.levels.find_in(room, self.find_space("space", &spawn.space)?).map(drop)
        };
        for (index, placement) in self.placements.iter().enumerate() {
            check(&placement.spawn).map_err(|error| error.under(format_args!("entity[{index}]")))?;
        }
        for (name, template) in &self.templates {
            check(template).map_err(|error| error.under(format_args!("template.{name}")))?;
        }
        self.player.iter().try_for_each(check).map_err(|error| error.under("player"))?;
        camera
            .room
            .iter()
            .try_for_each(|room| reader.levels.find(room).map(drop))
            .map_err(|error| error.under("camera"))?;

        entities.sources.extend(reader.sources);
        entities.warnings.extend(reader.warnings);
        let starts_player = root.get("player").is_none_or(|player| player.get("position").is_none());
        self.add_levels(&reader.levels, reader.fixtures, starts_player, camera)
    }

    fn add_levels(
        &mut self,
        levels: &Levels,
        fixtures: Vec<Spawn>,
        starts_player: bool,
        camera: CameraKeys,
    ) -> Result<CameraKeys, Invalid> {
        self.levels = levels.iter().map(|opened| opened.level.clone()).collect();
        self.placements.extend(fixtures.into_iter().map(|spawn| Placement::new(spawn, None)));
        let Some(start) = levels.report().and_then(|report| report.start) else { return Ok(camera) };
        if starts_player {
            let LevelStart { position, rotation, space, .. } = start;
            let player = Spawn { space: space.into(), ..self.player.take().unwrap_or_else(walker) };
            let player = player.rotated(rotation).in_room(&start.name);
            let soles =
                Some(player.extent(&self.library)?).filter(|extent| !extent.is_empty()).map_or(0.0, |it| it.min.y);
            self.player = Some(player.at(position + DVec3::Y * (CLEARANCE - soles)));
        }
        Ok(camera.or_at(&start, EYE_HEIGHT))
    }
}

/// A character to suit sectors: it passes under three clicks, steps up one, and jumps onto four.
fn walker() -> Spawn {
    let gait = Gait { jump_speed: 6.6, step_height: 0.55, ..Gait::default() };
    Spawn::capsule(0.28, 1.45).body(Body::Character).gait(gait).colored([0.1, 0.45, 0.5])
}
