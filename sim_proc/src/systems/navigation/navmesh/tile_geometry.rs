//! The static colliders that a navmesh tile is baked from.

use bytemuck::bytes_of;
use farfield_shm::coords::SpaceId;
use glam::{DQuat, DVec3};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_128_with_seed};

use super::{Grid, TileIndex};
use crate::content::{Body, Extent, LayerMask};
use crate::physics::{CollisionShape, Pose, Probe, StaticCollider, StaticColliderKey};
use crate::state::{Entities, Entity, FrozenEntities, Halt, Spaces};
use crate::systems::frames;
use rustc_hash::FxHashSet;

/// The speed, in metres and in radians a second, below which two spaces are at rest against each other.
const AT_REST: f64 = 1e-9;

/// The fixed solids in and around a tile, in the tile's own coordinates.
pub(in crate::systems::navigation) struct TileGeometry {
    pub(super) grid: Grid,
    /// In order of digest, so it doesn't matter which were live and which frozen.
    pub(super) pieces: Vec<StaticShape>,
    /// Of all the above. Equal geometries make equal tiles, wherever they are.
    pub(super) digest: u128,
}

pub(super) struct StaticShape {
    /// Scaling a shape may be slow, and most geometries serve only to find a tile that is already made.
    unstretched: CollisionShape,
    scale: DVec3,
    pub pose: Pose,
    pub extent: Extent,
    digest: u128,
}

impl StaticShape {
    /// `identity` stands for the solid's shape.
    fn new(solid: &CollisionShape, identity: u64, scale: DVec3, pose: Pose) -> Self {
        let extent = pose.place(Extent { min: solid.bounds.min * scale, max: solid.bounds.max * scale });
        let mut numbers = [0.0; 10];
        numbers[..7].copy_from_slice(bytemuck::cast_ref::<_, [f64; 7]>(&pose));
        scale.write_to_slice(&mut numbers[7..]);
        let digest = xxh3_128_with_seed(bytes_of(&numbers), identity);
        Self { unstretched: solid.clone(), scale, pose, extent, digest }
    }

    /// The shape of an entity at `pose`, if walkers collide with it.
    fn of(entity: &Entity, pose: Pose) -> Option<Self> {
        let kind = &entity.kind;
        let is_there =
            !kind.blueprint.sensor && !entity.layers().is_hidden() && !entity.filter().contains(&LayerMask::NONE);
        Some(Self::new(kind.solid.as_ref().filter(|_| is_there)?, kind.digest, entity.scale, pose))
    }

    pub fn solid(&self) -> CollisionShape {
        self.unstretched.scaled(self.scale)
    }
}

impl TileGeometry {
    /// The exact height of the highest surface at most `margin` above or below `point`.
    pub fn floor_near(&self, point: DVec3, margin: f64) -> Option<f64> {
        let (from, to) = (point + DVec3::Y * margin, point - DVec3::Y * margin);
        let probe = Probe { solid: None, from: Pose::at(from), direction: DVec3::NEG_Y, reach: 2.0 * margin };
        let below = self.pieces.iter().filter(|piece| piece.extent.overlaps(Extent { min: to, max: from }));
        let impacts = below.filter_map(|piece| probe.cast(&piece.solid(), piece.pose));
        impacts.filter(|impact| impact.distance > 0.0).map(|impact| impact.point.y).reduce(f64::max)
    }

    /// Gathers what a tile is made from. It waits for cells that are not in memory.
    pub(in crate::systems::navigation) fn gather(
        spaces: &Spaces,
        entities: &mut Entities,
        frozen: &FrozenEntities,
        space: SpaceId,
        grid: Grid,
        place: TileIndex,
    ) -> Result<TileGeometry, Halt> {
        let (origin, local) = (grid.origin(place), grid.surroundings());
        let tilt = (grid.axes != DQuat::IDENTITY).then_some(Pose { position: DVec3::ZERO, rotation: grid.axes });
        let area = Extent { min: local.min + origin, max: local.max + origin };
        // The box around a tall column that is tilted would take in much else, so it is searched slice by slice.
        let slices =
            tilt.map_or_else(|| vec![area], |tilt| slices_of(area, grid.side).map(|it| tilt.place(it)).collect());
        let area = tilt.map_or(area, |tilt| tilt.place(area));
        let mut pieces = Vec::new();
        // Another space's solids count while it is at rest against this one.
        let is_still = |&other: &SpaceId| {
            let relation = spaces.relate(other, space);
            relation.velocity.length() < AT_REST && relation.spin.length() < AT_REST
        };
        let others = (spaces.is_divided() && spaces.get(space).is_some())
            .then(|| spaces.proximity().around(spaces, space, area));
        for other in others.into_iter().flatten().filter(is_still).chain([space]) {
            let there = (other != space).then(|| Pose::of_space(&spaces.relate(other, space)));
            let in_tile = |pose: Pose| {
                let pose = there.map_or(pose, |there| there.then(pose));
                let pose = tilt.map_or(pose, |tilt| tilt.relative(pose));
                Pose { position: grid.relative(pose.position, origin), ..pose }
            };
            let is_own_hull = |it: &Entity| spaces.hulls_around(space).any(|hull| hull == it.id);
            let (procgen, mut seen) = (frozen.procgen(other), FxHashSet::default());
            for area in slices.iter().map(|&slice| there.map_or(slice, |there| there.inverse().place(slice))) {
                let mut note = |it: &Entity| {
                    let is_new = it.kind.blueprint.body == Body::Fixed
                        && !is_own_hull(it)
                        && seen.insert(StaticColliderKey::Entity(it.id));
                    pieces.extend(is_new.then(|| StaticShape::of(it, in_tile(it.pose()))).flatten());
                };
                entities.fixed_solids_in(other, area).into_iter().for_each(|live| note(&live.entity));
                frozen.for_each_solid(other, area, note)?;
                for piece in procgen.surfaces_in(area).filter(|piece| seen.insert(piece.key())) {
                    let Some(StaticCollider { solid, pose, .. }) = procgen.collider(piece) else { continue };
                    // A space's ground never changes, so a piece's number stands for its shape.
                    let identity = xxh3_64(&postcard::to_stdvec(&(other, piece.key())).expect("plain data"));
                    pieces.push(StaticShape::new(&solid, identity, DVec3::ONE, in_tile(pose)));
                }
            }
        }
        // A hull that has gaps is the floor and the walls of its own interior.
        let hull =
            spaces.get(space).and_then(|node| node.attachment()).filter(|it| !frames::is_sealed(entities, it.hull));
        let pose = Pose::at(grid.relative(DVec3::ZERO, origin));
        pieces.extend(
            hull.and_then(|it| StaticShape::of(entities.get(it.hull)?, pose)).filter(|it| it.extent.overlaps(local)),
        );
        pieces.sort_unstable_by_key(|piece| piece.digest);
        let mut hasher = Xxh3Default::new();
        hasher.update(bytes_of(&grid.key()));
        pieces.iter().for_each(|piece| hasher.update(&piece.digest.to_le_bytes()));
        Ok(TileGeometry { grid, pieces, digest: hasher.digest128() })
    }
}

/// Cuts a column into boxes that are about twice as tall as `side`.
fn slices_of(column: Extent, side: f64) -> impl Iterator<Item = Extent> {
    let count = (column.size().y / (2.0 * side)).ceil() as u32;
    let level = move |slice: u32| column.min.y + column.size().y * f64::from(slice) / f64::from(count);
    (0..count)
        .map(move |slice| Extent { min: column.min.with_y(level(slice)), max: column.max.with_y(level(slice + 1)) })
}
