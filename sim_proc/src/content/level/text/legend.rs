//! The legend: what each character of a room's map means.

use std::collections::HashMap;

use glam::Vec3;

use crate::content::level::layout::{GridSquare, RoomConnection, SectorData, SectorPlane};

/// The meaning of one character. Heights are clicks above the room's floor.
#[derive(Clone, Copy, Default)]
pub(in crate::content) struct LegendEntry<'a> {
    pub is_wall: bool,
    pub beside: Option<RoomConnection>,
    pub floor: i16,
    pub ceiling: Option<i16>,
    pub slant: [i16; 2],
    pub ceiling_slant: [i16; 2],
    /// Overrides the room's water, if it is set.
    pub water: Option<Option<i16>>,
    /// Only the openings and the `deadly`, `trigger` and `flip` fields are set.
    pub sector: SectorData,
    pub color: Option<Vec3>,
    /// The player's yaw, if the player starts here.
    pub start: Option<f64>,
    /// The name of a template to place here.
    pub put: Option<&'a str>,
    pub lift: f64,
}

pub(in crate::content) type Legend<'a> = HashMap<char, LegendEntry<'a>>;

/// The heights that a room gives to sectors which don't override them.
#[derive(Clone, Copy)]
pub(in crate::content) struct RoomDefaults {
    pub floor: i16,
    pub height: i16,
    pub water: Option<i16>,
}

impl<'a> LegendEntry<'a> {
    /// Returns the meaning of a character that no legend defines.
    pub fn built_in(character: char) -> Option<Self> {
        match character {
            '#' => Some(Self { is_wall: true, ..Self::default() }),
            '.' => Some(Self::default()),
            _ => Some(Self { floor: character.to_digit(10)? as i16, ..Self::default() }),
        }
    }

    pub fn square(&self, defaults: RoomDefaults) -> GridSquare {
        let water = self.water.unwrap_or(defaults.water);
        match self.beside {
            _ if self.is_wall => GridSquare::Wall,
            Some(link) => GridSquare::Beside(link),
            None => GridSquare::Open(SectorData {
                floor: SectorPlane::rising(defaults.floor + self.floor, self.slant),
                ceiling: SectorPlane::rising(
                    defaults.floor + self.ceiling.unwrap_or(defaults.height),
                    self.ceiling_slant,
                ),
                water: water.map(|depth| if water == SectorData::FLOODED { depth } else { defaults.floor + depth }),
                ..self.sector
            }),
        }
    }
}
