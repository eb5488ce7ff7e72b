//! A snapshot of one packet, which is prepared once for all clients and then filtered for each.

use std::collections::HashSet;

use farfield_shm::BlobStore;
use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{
    BlobId, Bounds, Camera, CameraMode, EntityId, Group, Instance, Light, LightKind, Line, Packet, PacketInfo,
    PlayerId, Scope, Spaces,
};
use glam::Vec3;

use crate::net::delta::{PacketTables, WordTable};
use crate::net::interest::{CellBounds, InterestFilter};
use crate::net::limits::MAX_INSTANCES;

/// A group's bounds are rounded outward to this fraction of a cell, so that they seldom change.
const BOUNDS_STEP: f32 = 1.0 / 16.0;
/// An upper bound, in metres, on how far quantizing a pose moves any point of its model.
const QUANTIZATION_MARGIN: f32 = 1e-3;

pub struct PacketSnapshot {
    /// The number of packets that the gateway had read by this one.
    pub serial: u64,
    pub info: PacketInfo,
    pub spaces: Spaces,
    /// The blobs that the packet names, apart from its root.
    pub references: Vec<BlobId>,
    pub blobs: BlobStore,
    cameras: Vec<Camera>,
    packet: PacketTables,
    /// Each group, with the width of its largest instance.
    groups: Vec<(Group, f32)>,
}

/// The views and players for which a packet is filtered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipient {
    pub views: Vec<View>,
    /// The players whose private records are included.
    pub players: Vec<PlayerId>,
}

/// The part of a packet that one client is sent.
pub struct FilteredPacket {
    pub tables: PacketTables,
    /// The number of visible instances that were over the limit.
    pub left_out: usize,
}

impl PacketSnapshot {
    /// `radii` holds the bounding radius of each look's model.
    pub fn new(serial: u64, packet: &Packet<'_>, bytes: &[u8], radii: &[f32], blobs: BlobStore) -> Self {
        let radius =
            |of: &Instance| radii.get(of.look as usize).map_or(0.0, |model| model * of.scale.abs().max_element());
        let step = packet.cell_size.metres() as f32 * BOUNDS_STEP;
        let measure = |group: Group| {
            let Bounds { min, max } = group.bounds;
            let bounds = Bounds {
                min: ((min - QUANTIZATION_MARGIN) / step).floor() * step,
                max: ((max + QUANTIZATION_MARGIN) / step).ceil() * step,
            };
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
            packet: PacketTables::from_container(&packet.container, bytes, radius, packet.cell_size.log2()),
            groups: packet.moving.groups.iter().map(measure).collect(),
        }
    }

    /// Returns a recipient's views, with the cameras that the simulation drives for it. Those may jump, which the
    /// client could report only a round trip later.
    pub fn views(&self, recipient: &Recipient) -> Vec<View> {
        let Some(detail) = recipient.views.iter().map(|view| view.detail).reduce(f64::max) else { return Vec::new() };
        let is_own = |camera: &&Camera| recipient.players.contains(&camera.player);
        let has_own = self.cameras.iter().any(|camera| is_own(&camera));
        let cameras =
            self.cameras.iter().filter(|camera| is_own(camera) || (!has_own && camera.player == PlayerId::EVERYONE));
        let driven = cameras.filter(|camera| camera.mode == CameraMode::DRIVEN).map(|camera| {
            let position = self.spaces.tree().cell_size().corner(camera.cell).0 + camera.offset;
            View { space: camera.space, position, detail, ..View::default() }
        });
        driven.chain(recipient.views.iter().copied()).collect()
    }

    /// Filters the packet for one recipient. It goes by each section's scope, so it also works for unknown sections.
    pub fn filter_for(&self, recipient: &Recipient) -> FilteredPacket {
        let interest = InterestFilter { views: &self.views(recipient), spaces: &self.spaces };
        let (is_sent, left_out) = self.choose_groups(interest);
        let [groups, instances] = [WordTable::has_records::<Group>, WordTable::has_records::<Instance>]
            .map(|matches| self.packet.tables.iter().position(matches));
        // This set is built only if some section needs it.
        let culled_ids = std::cell::LazyCell::new(|| {
            let culled = self.groups.iter().zip(&is_sent).filter(|(_, is_sent)| !**is_sent);
            let runs = culled.filter_map(|((group, _), _)| {
                Some((instance_words(&self.packet.tables[instances?], group), instances?))
            });
            let rows = runs.flat_map(|(words, at)| words.chunks_exact(self.packet.tables[at].format.row_words()));
            rows.filter_map(WordTable::read_record).filter(|&id| id != EntityId::NONE).collect::<HashSet<EntityId>>()
        });
        let keeps = |table: &WordTable, row: &[u32]| match table.format.scope {
            _ if table.has_records::<Light>() => {
                WordTable::read_record(row).is_some_and(|light| is_light_visible(interest, &light))
            }
            _ if table.has_records::<Line>() => {
                WordTable::read_record(row).is_some_and(|line| is_line_visible(interest, &line))
            }
            Scope::CELL => self.is_cell_visible(interest, row),
            Scope::ENTITY => WordTable::read_record(row).is_none_or(|id: EntityId| !culled_ids.contains(&id)),
            Scope::PLAYER => WordTable::read_record(row)
                .is_some_and(|player: PlayerId| player == PlayerId::EVERYONE || recipient.players.contains(&player)),
            _ => true,
        };

        let sent_groups =
            || self.groups.iter().zip(&is_sent).filter(|(_, is_sent)| **is_sent).map(|((group, _), _)| group);
        let filter_table = |(index, table): (usize, &WordTable)| {
            let mut kept = WordTable { format: table.format, words: Vec::new() };
            if Some(index) == instances {
                sent_groups().for_each(|group| kept.words.extend_from_slice(instance_words(table, group)));
            } else if Some(index) == groups {
                table
                    .rows()
                    .zip(&is_sent)
                    .filter(|(_, is_sent)| **is_sent)
                    .for_each(|(row, _)| kept.words.extend_from_slice(row));
                let mut first = 0;
                for (row, group) in kept.rows_mut().zip(sent_groups()) {
                    WordTable::write_record(row, &Group { first, ..*group });
                    first += group.count;
                }
            } else {
                table.rows().filter(|row| keeps(table, row)).for_each(|row| kept.words.extend_from_slice(row));
            }
            (!kept.words.is_empty()).then_some(kept)
        };
        let tables = self.packet.tables.iter().enumerate().filter_map(filter_table).collect();
        FilteredPacket { tables: PacketTables { minor: self.packet.minor, tables }, left_out }
    }

    /// Returns whether each group is sent, nearest first up to the limit, and how many visible instances were left out.
    fn choose_groups(&self, interest: InterestFilter<'_>) -> (Vec<bool>, usize) {
        let visible =
            self.groups.iter().enumerate().filter_map(|(index, &(Group { space, cell, bounds, .. }, widest))| {
                let tolerance = interest.tolerance(&CellBounds { space, cell, bounds });
                InterestFilter::is_visible(widest, tolerance).then_some((tolerance, index))
            });
        let mut visible: Vec<(f64, usize)> = visible.collect();
        visible.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (mut is_sent, mut instances_left, mut left_out) = (vec![false; self.groups.len()], MAX_INSTANCES, 0);
        for (_, index) in visible {
            let count = self.groups[index].0.count as usize;
            is_sent[index] = count <= instances_left;
            if is_sent[index] { instances_left -= count } else { left_out += count }
        }
        (is_sent, left_out)
    }

    /// Tests a record with cell scope. Its extent is unknown, so it is assumed to fill its cell.
    fn is_cell_visible(&self, interest: InterestFilter<'_>, row: &[u32]) -> bool {
        let space = row.get(size_of::<Cell>() / 4).map(|&word| SpaceId(word));
        let Some((cell, space)) = WordTable::read_record(row).zip(space) else { return true };
        let width = self.spaces.tree().cell_size().metres() as f32;
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(width) };
        InterestFilter::is_visible(width, interest.tolerance(&CellBounds { space, cell, bounds }))
    }
}

/// Returns the words of a group's instances.
fn instance_words<'a>(instances: &'a WordTable, group: &Group) -> &'a [u32] {
    let width = instances.format.row_words();
    &instances.words[group.first as usize * width..][..group.count as usize * width]
}

/// Tests a light by its range, because it may be visible when its entity isn't.
fn is_light_visible(interest: InterestFilter<'_>, light: &Light) -> bool {
    let site = CellBounds { space: light.space, cell: light.cell, bounds: Bounds::around(light.offset, light.range) };
    ![LightKind::POINT, LightKind::SPOT].contains(&light.kind)
        || InterestFilter::is_visible(2.0 * light.range, interest.tolerance(&site))
}

fn is_line_visible(interest: InterestFilter<'_>, line: &Line) -> bool {
    let bounds = Bounds { min: line.from.min(line.to), max: line.from.max(line.to) };
    // Short lines may be pieces of a long one.
    let size = line.from.distance(line.to).max(interest.spaces.tree().cell_size().metres() as f32);
    InterestFilter::is_visible(size, interest.tolerance(&CellBounds { space: line.space, cell: line.cell, bounds }))
}

#[cfg(test)]
mod tests;
