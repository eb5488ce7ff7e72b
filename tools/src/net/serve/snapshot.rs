//! One packet, made ready once for all clients, and the part of it that each is shown.

use std::collections::HashSet;

use farfield_shm::BlobStore;
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{
    BlobId, Bounds, Camera, CameraMode, EntityId, Group, Instance, Light, LightKind, Line, Packet, PacketInfo,
    PlayerId, Scope, Spaces,
};
use glam::Vec3;

use crate::net::delta::{Sheet, Table};
use crate::net::limits::MAX_INSTANCES;
use crate::net::sight::{Sight, Site};

/// A group's bounds are widened to this share of a cell, so that they seldom change.
const BOUNDS_STEP: f32 = 1.0 / 16.0;
/// Metres that rounding a pose may move what it draws, with room to spare.
const ROUNDING: f32 = 1e-3;

pub struct Snapshot {
    /// Counts the packets that the gateway has read.
    pub serial: u64,
    pub info: PacketInfo,
    pub spaces: Spaces,
    /// The blobs that it names, but for its root.
    pub references: Vec<BlobId>,
    pub blobs: BlobStore,
    cameras: Vec<Camera>,
    sheet: Sheet,
    /// Each with the width of its largest instance.
    groups: Vec<(Group, f32)>,
}

/// Whom a packet is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audience {
    pub views: Vec<View>,
    /// The players whose own records it gets.
    pub players: Vec<PlayerId>,
}

pub struct Selection {
    pub sheet: Sheet,
    /// Instances in view that were over the limit.
    pub left_out: usize,
}

impl Snapshot {
    /// `radii` has the reach of each look's model.
    pub fn new(serial: u64, packet: &Packet<'_>, bytes: &[u8], radii: &[f32], blobs: BlobStore) -> Self {
        let radius =
            |of: &Instance| radii.get(of.look as usize).map_or(0.0, |model| model * of.scale.abs().max_element());
        let step = packet.cell_size.metres() as f32 * BOUNDS_STEP;
        let measure = |group: Group| {
            let Bounds { min, max } = group.bounds;
            let bounds =
                Bounds { min: ((min - ROUNDING) / step).floor() * step, max: ((max + ROUNDING) / step).ceil() * step };
            let widest = packet.moving.instances_of(&group).iter().map(|one| radius(&one)).fold(0.0, f32::max);
            (Group { bounds, ..group }, 2.0 * widest)
        };
        let mut spaces = Spaces::default();
        spaces.read(packet);
        Self {
            serial,
            info: packet.info,
            spaces,
            references: packet.container.references().unwrap_or_default(),
            blobs,
            cameras: packet.cameras.iter().collect(),
            sheet: Sheet::of(&packet.container, bytes, radius, packet.cell_size.log2()),
            groups: packet.moving.groups.iter().map(measure).collect(),
        }
    }

    /// An audience's views, and the cameras that the simulation drives for it. Those may jump, and the client
    /// would say so only a round trip later.
    pub fn views(&self, audience: &Audience) -> Vec<View> {
        let Some(detail) = audience.views.iter().map(|view| view.detail).reduce(f64::max) else { return Vec::new() };
        let is_own = |camera: &&Camera| audience.players.contains(&camera.player);
        let has_own = self.cameras.iter().any(|camera| is_own(&camera));
        let cameras =
            self.cameras.iter().filter(|camera| is_own(camera) || (!has_own && camera.player == PlayerId::EVERYONE));
        let driven = cameras.filter(|camera| camera.mode == CameraMode::DRIVEN).map(|camera| {
            let position = self.spaces.tree().cell_size().corner(camera.cell).0 + camera.offset;
            View { space: camera.space, position, detail, ..View::default() }
        });
        driven.chain(audience.views.iter().copied()).collect()
    }

    /// Filters by each section's scope, so it serves sections that it doesn't know.
    pub fn select(&self, audience: &Audience) -> Selection {
        let sight = Sight { views: &self.views(audience), spaces: &self.spaces };
        let (shown, left_out) = self.choose_groups(sight);
        let [groups, instances] =
            [Table::holds::<Group>, Table::holds::<Instance>].map(|holds| self.sheet.tables.iter().position(holds));
        // Only made if some section needs it.
        let hidden = std::cell::LazyCell::new(|| {
            let unseen = self.groups.iter().zip(&shown).filter(|(_, shown)| !**shown);
            let runs =
                unseen.filter_map(|((group, _), _)| Some((run(&self.sheet.tables[instances?], group), instances?)));
            let rows = runs.flat_map(|(words, at)| words.chunks_exact(self.sheet.tables[at].shape.width()));
            rows.filter_map(Table::start).filter(|&id| id != EntityId::NONE).collect::<HashSet<EntityId>>()
        });
        let keeps = |table: &Table, row: &[u32]| match table.shape.scope {
            _ if table.holds::<Light>() => Table::start(row).is_some_and(|light| sees_light(sight, &light)),
            _ if table.holds::<Line>() => Table::start(row).is_some_and(|line| sees_line(sight, &line)),
            Scope::CELL => self.sees_cell(sight, row),
            Scope::ENTITY => Table::start(row).is_none_or(|id: EntityId| !hidden.contains(&id)),
            Scope::PLAYER => Table::start(row)
                .is_some_and(|player: PlayerId| player == PlayerId::EVERYONE || audience.players.contains(&player)),
            _ => true,
        };

        let seen = || self.groups.iter().zip(&shown).filter(|(_, shown)| **shown).map(|((group, _), _)| group);
        let select = |(index, table): (usize, &Table)| {
            let mut kept = Table { shape: table.shape, words: Vec::new() };
            if Some(index) == instances {
                seen().for_each(|group| kept.words.extend_from_slice(run(table, group)));
            } else if Some(index) == groups {
                table
                    .rows()
                    .zip(&shown)
                    .filter(|(_, shown)| **shown)
                    .for_each(|(row, _)| kept.words.extend_from_slice(row));
                let mut first = 0;
                for (row, group) in kept.rows_mut().zip(seen()) {
                    Table::set(row, &Group { first, ..*group });
                    first += group.count;
                }
            } else {
                table.rows().filter(|row| keeps(table, row)).for_each(|row| kept.words.extend_from_slice(row));
            }
            (!kept.words.is_empty()).then_some(kept)
        };
        let tables = self.sheet.tables.iter().enumerate().filter_map(select).collect();
        Selection { sheet: Sheet { minor: self.sheet.minor, tables }, left_out }
    }

    /// Which groups are shown, and how many instances in view there was no room for.
    fn choose_groups(&self, sight: Sight<'_>) -> (Vec<bool>, usize) {
        let in_view =
            self.groups.iter().enumerate().filter_map(|(index, &(Group { space, cell, bounds, .. }, widest))| {
                let grain = sight.grain(&Site { space, cell, bounds });
                Sight::shows(widest, grain).then_some((grain, index))
            });
        let mut in_view: Vec<(f64, usize)> = in_view.collect();
        in_view.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (mut shown, mut room, mut left_out) = (vec![false; self.groups.len()], MAX_INSTANCES, 0);
        for (_, index) in in_view {
            let count = self.groups[index].0.count as usize;
            shown[index] = count <= room;
            if shown[index] { room -= count } else { left_out += count }
        }
        (shown, left_out)
    }

    /// A record of unknown extent is taken to fill its cell.
    fn sees_cell(&self, sight: Sight<'_>, row: &[u32]) -> bool {
        let space = row.get(size_of::<Cell>() / 4).map(|&word| SpaceId(word));
        let Some((cell, space)) = Table::start(row).zip(space) else { return true };
        let width = self.spaces.tree().cell_size().metres() as f32;
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(width) };
        Sight::shows(width, sight.grain(&Site { space, cell, bounds }))
    }
}

/// The words of a group's instances.
fn run<'a>(instances: &'a Table, group: &Group) -> &'a [u32] {
    let width = instances.shape.width();
    &instances.words[group.first as usize * width..][..group.count as usize * width]
}

/// A light may show where the entity that gives it doesn't.
fn sees_light(sight: Sight<'_>, light: &Light) -> bool {
    let site = Site { space: light.space, cell: light.cell, bounds: Bounds::around(light.offset, light.range) };
    ![LightKind::POINT, LightKind::SPOT].contains(&light.kind) || Sight::shows(2.0 * light.range, sight.grain(&site))
}

fn sees_line(sight: Sight<'_>, line: &Line) -> bool {
    let bounds = Bounds { min: line.from.min(line.to), max: line.from.max(line.to) };
    // Short lines may be pieces of a long one.
    let size = line.from.distance(line.to).max(sight.spaces.tree().cell_size().metres() as f32);
    Sight::shows(size, sight.grain(&Site { space: line.space, cell: line.cell, bounds }))
}

#[cfg(test)]
mod tests;
