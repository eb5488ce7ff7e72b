//! The world's small, global state: its counters, spaces, joints, players and events.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, PlayerId};
use glam::{DVec3, Vec3};

use super::render_events::RenderSignals;
use super::{CellRange, ContentBounds, Event, Joints, LiveArea, Player, Spaces, WorldError};
use crate::content::random::Random;
use crate::content::{Flips, Settings};

/// This bit is set in the ids of scattered and generated entities, which come from a hash and not from the counter.
pub(crate) const GENERATED_ID: u64 = 1 << 63;

/// The state that is cheap enough to copy whole, for a snapshot or an undo. Its large tables are copied on write.
#[derive(Clone, Debug)]
pub(crate) struct Globals {
    pub tick: u64,
    pub random: Random,
    /// The last id given to an entity or a joint.
    pub last_id: u64,
    pub spaces: Arc<Spaces>,
    pub live_area: LiveArea,
    /// Which levels have their alternate rooms swapped in.
    pub flips: Flips,
    pub players: BTreeMap<PlayerId, Player>,
    /// The events that the game has yet to see.
    pub events: Vec<Event>,
    pub joints: Arc<Joints>,
    /// The HUD text of each player, and that of [`PlayerId::EVERYONE`].
    pub hud: BTreeMap<PlayerId, String>,
    pub lines: Vec<DebugLine>,
    pub signals: RenderSignals,
    /// The models that the game has added. A save keeps them even while no entity uses them.
    pub models: BTreeSet<BlobId>,
    /// How many bodies have been frozen in motion, because too many were moving outside the live area.
    pub frozen_in_motion: u64,
}

/// A line that a game has asked renderers to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DebugLine {
    pub space: SpaceId,
    pub from: DVec3,
    pub to: DVec3,
    pub color: Vec3,
    /// The tick count when it was drawn. It is shown until the count is two higher.
    pub drawn: u64,
}

impl Globals {
    pub fn new(seed: u64, spaces: Spaces) -> Self {
        Self {
            tick: 0,
            random: Random::new(seed),
            last_id: 0,
            spaces: spaces.into(),
            live_area: LiveArea::default(),
            flips: Flips::default(),
            players: BTreeMap::new(),
            events: Vec::new(),
            joints: Arc::default(),
            hud: BTreeMap::new(),
            lines: Vec::new(),
            signals: RenderSignals::default(),
            models: BTreeSet::new(),
            frozen_in_motion: 0,
        }
    }

    /// Allocates `count` consecutive ids, and returns the first.
    pub fn take_ids(&mut self, count: u64) -> u64 {
        self.last_id += count;
        self.last_id - count + 1
    }

    /// Refuses a saved id that was never allocated.
    pub fn check_id(&self, id: u64) -> Result<(), WorldError> {
        let is_given = id & GENERATED_ID != 0 || (1..=self.last_id).contains(&id);
        if is_given { Ok(()) } else { Err(WorldError::Invalid(format!("nothing was ever given the id #{id}"))) }
    }

    pub fn spaces_mut(&mut self) -> &mut Spaces {
        Arc::make_mut(&mut self.spaces)
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Result<&mut Player, WorldError> {
        self.players.get_mut(&id).ok_or(WorldError::NoSuchPlayer(id))
    }

    /// Whether any of these cells is simulated. Nothing freezes in an automatic space, which may be removed at any
    /// time.
    pub fn is_live(&self, cells: CellRange, settings: &Settings) -> bool {
        self.live_area.covers(cells, settings) || self.spaces[cells.space].is_automatic()
    }

    /// Lowers a space's kill plane to allow for something that was put at `position`, and didn't fall there.
    pub fn lower_kill_plane(&mut self, space: SpaceId, position: DVec3) {
        let depth = self.spaces[space].depth_of(position);
        if depth > self.spaces[space].max_spawn_depth {
            self.spaces_mut().edit(space, |node| node.max_spawn_depth = depth);
        }
    }

    /// Allows for something that stays where it is in a space.
    pub fn grow_contents(&mut self, space: SpaceId, bounds: ContentBounds) {
        let before = self.spaces[space].contents;
        let after = Some(before.map_or(bounds, |before| before.union(bounds)));
        if after != before {
            self.spaces_mut().edit(space, |node| node.contents = after);
        }
    }

    /// Sets the time warp, with an event if that changes it. The factor must be within the limits.
    pub fn set_warp(&mut self, warp: f64) {
        if warp != self.spaces.clock().warp {
            self.spaces_mut().set_warp(warp);
            self.events.push(Event::Warped { warp });
        }
    }
}
