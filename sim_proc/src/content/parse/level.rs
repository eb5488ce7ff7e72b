//! Reading a scene's `[[level]]` tables.

use std::collections::BTreeMap;
use std::path::Path;

use farfield_shm::coords::{Convention, SpaceId, rotation_from_ypr};

use super::entity::EntityReader;
use super::rooms::read_rooms;
use super::value::{Value, read_keys};
use crate::content::assets::resolve;
use crate::content::error::{COORDINATE_RANGE, all_within, require};
use crate::content::keys::{EntityKey, Key, LevelKey, RoomStyleKey, SceneKey};
use crate::content::level::{LevelLoader, validate_room_name};
use crate::content::scene::CameraOptions;
use crate::content::{Invalid, Level, Scene, Spawn};

impl Scene {
    /// Reads the `[[level]]` tables, and checks the rooms that the rest of the scene names.
    pub(super) fn read_levels(
        &mut self,
        root: Value<'_>,
        entities: &mut EntityReader<'_>,
        camera: CameraOptions,
    ) -> Result<CameraOptions, Invalid> {
        let count = root.key(SceneKey::Level, |tables| tables.one_or_many(Ok))?.map_or(0, |tables| tables.len());
        let mut reader = LevelLoader::new(count, &self.library)?;
        let read = |table: Value<'_>| {
            let space = self
                .find_space("space", &table.key(LevelKey::Space, Value::text)?.map(Into::into).unwrap_or_default())?;
            reader.read(table, space, (entities.folder, entities.convention), &self.templates)
        };
        root.key(SceneKey::Level, |tables| tables.one_or_many(read))?;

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
        let starts_player = root.get(SceneKey::Player).is_none_or(|player| player.get(EntityKey::Position).is_none());
        self.add_levels(&reader.levels, reader.fixtures, starts_player, camera)
    }
}

impl LevelLoader {
    /// Reads a table whose `space` the caller has read. Its paths are relative to `folder`.
    fn read(
        &mut self,
        table: Value<'_>,
        space: SpaceId,
        (folder, inherited): (&Path, Convention),
        templates: &BTreeMap<String, Spawn>,
    ) -> Result<(), Invalid> {
        let (mut level, mut file, convention) =
            (Level { space, ..self.unplaced() }, None, table.convention(LevelKey::Convention, inherited)?);
        read_keys!(table, |value| {
            LevelKey::Name => level.name = value.text()?.to_owned(),
            LevelKey::File => file = Some(resolve(folder, value.text()?)),
            LevelKey::Position => level.position = value.point(convention)?,
            LevelKey::Yaw => level.rotation = rotation_from_ypr(value.degrees(convention)?.to_radians(), 0.0, 0.0),
            LevelKey::Respawn => level.respawn = value.read()?,
            // Read separately.
            LevelKey::Space | LevelKey::Convention | LevelKey::Room | LevelKey::Base => (),
        })?;
        validate_room_name(&level.name)?;
        let is_new = self.levels.iter().all(|earlier| earlier.level.name != level.name);
        require(is_new, "name", "is that of an earlier level", "give each level its own name")?;
        all_within::<f64>("position", level.position, COORDINATE_RANGE)?;
        let Some(file) = file else { return self.add(level, read_rooms(table, templates, &self.library)?) };
        let (problem, help) = ("is for a level that is written out", "leave it out, or leave `file` out");
        for key in [LevelKey::Room, LevelKey::Base] {
            require(table.get(key).is_none(), key.name(), problem, help)?;
        }
        for key in [RoomStyleKey::Key, RoomStyleKey::Color, RoomStyleKey::FloorColor, RoomStyleKey::Ambient] {
            require(table.get(key).is_none(), key.name(), problem, help)?;
        }
        self.add_file(level, file).map_err(|error| error.named_by("file"))
    }
}
