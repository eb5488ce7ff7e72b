//! One kind of entity in a scatter, and the random variation between its instances.

use farfield_shm::coords::rotation_from_ypr;
use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::content::error::{require, within};
use crate::content::math::Random;
use crate::content::{Invalid, Library, Shape, Spawn};
use crate::content::{Light, model_lights};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct ScatterKind {
    #[serde(rename = "spawn")]
    pub spawn: Spawn,
    /// The probability that a plot has this kind or an earlier one.
    #[serde(rename = "share_so_far")]
    pub cumulative_weight: f64,
    /// The height of the entity's position above its lowest point, in metres before scaling.
    #[serde(rename = "foot")]
    base_offset: f64,
    /// The distance from the entity's position to its farthest point at its largest scale, in metres.
    #[serde(rename = "reach")]
    pub reach: f64,
    #[serde(rename = "vary")]
    vary: Variation,
}

/// The ranges that instances vary over, each as its least and greatest value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct Variation {
    #[serde(rename = "size")]
    pub size: [f64; 2],
    #[serde(rename = "width")]
    pub width: [f64; 2],
    #[serde(rename = "height")]
    pub height: [f64; 2],
    /// If this is absent, the depth scales with the width.
    #[serde(rename = "depth")]
    pub depth: Option<[f64; 2]>,
    /// The yaw, in degrees.
    #[serde(rename = "yaw")]
    pub yaw: [f64; 2],
    /// A gradient from which each instance takes its colour.
    #[serde(rename = "colors")]
    pub colors: Vec<Vec3>,
}

impl Default for Variation {
    fn default() -> Self {
        Self { size: [1.0; 2], width: [1.0; 2], height: [1.0; 2], depth: None, yaw: [0.0; 2], colors: Vec::new() }
    }
}

/// The randomly chosen properties of one instance.
pub(in crate::content) struct VariedInstance {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub color: Vec3,
}

impl ScatterKind {
    /// Returns a kind whose `cumulative_weight` is its own `weight`, until the scatter is built.
    pub fn new(spawn: Spawn, weight: f64, vary: Variation, library: &Library) -> Result<Self, Invalid> {
        within("weight", weight, 1e-9..=1e9)?;
        let is_on_vertical_axis = spawn.position.x == 0.0 && spawn.position.z == 0.0;
        require(
            is_on_vertical_axis,
            "position",
            "may only lift or sink what is scattered",
            "leave it 0 along both level axes",
        )?;
        let help = "place observers with [[entity]]";
        require(!spawn.blueprint.observer, "observer", "would keep all that is scattered live", help)?;
        require(spawn.blueprint.water.is_none(), "water", "can't be scattered", "place it with [[entity]]")?;
        vary.validate_for(&spawn).map_err(|error| error.under("vary"))?;
        let extent = spawn.extent(library)?;
        let (base_offset, farthest) = if extent.is_empty() {
            (0.0, 0.0)
        } else {
            (-extent.min.y, extent.min.abs().max(extent.max.abs()).length())
        };
        let light = spawn.blueprint.light.map_or(0.0, |light| light.range.into());
        let lamps = spawn.blueprint.model.map_or(0.0, |model| Light::reach_of(&model_lights(model, library)));
        let farthest = farthest.max(lamps * spawn.blueprint.scale.abs().max_element());
        Ok(Self {
            reach: (farthest * vary.scale(1).max_element()).max(light),
            spawn,
            cumulative_weight: weight,
            base_offset,
            vary,
        })
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        self.spawn.validate()?;
        let Variation { size, width, height, depth, yaw, .. } = self.vary;
        let mut factors = [size, width, height].into_iter().chain(depth).flatten();
        factors.try_for_each(|factor| within("scatter.vary", factor, 1e-3..=1e3))?;
        let mut others = yaw.into_iter().chain([self.base_offset, self.reach]);
        others.try_for_each(|number| within("scatter.entity", number, -1e30..=1e30))?;
        self.vary.validate_for(&self.spawn)
    }

    /// Returns the height of an instance's position above the surface that it stands on.
    pub fn lift(&self, scale: DVec3) -> f64 {
        self.spawn.position.y + self.base_offset * scale.y
    }

    /// Returns that height at the smallest and the largest scale.
    pub fn lifts(&self) -> [f64; 2] {
        [0, 1].map(|end| self.lift(self.vary.scale(end)))
    }

    pub fn sample(&self, random: &mut Random) -> VariedInstance {
        let vary = &self.vary;
        let (size, width, height) =
            (random.between(vary.size), random.between(vary.width), random.between(vary.height));
        let scale = size * DVec3::new(width, height, vary.depth.map_or(width, |depth| random.between(depth)));
        let yaw = random.between(vary.yaw);
        let turn = if yaw == 0.0 { DQuat::IDENTITY } else { rotation_from_ypr(yaw.to_radians(), 0.0, 0.0) };
        let color = vary.colors.len().checked_sub(1).map_or(self.spawn.color, |last| {
            let along = random.unit() * last as f64;
            let (from, to) = (vary.colors[along as usize], vary.colors[(along as usize + 1).min(last)]);
            from.lerp(to, along.fract() as f32).min(Vec3::ONE)
        });
        VariedInstance { scale, rotation: turn * self.spawn.rotation, color }
    }
}

impl Variation {
    /// Returns the least scale if `end` is 0, or the greatest if it is 1.
    fn scale(&self, end: usize) -> DVec3 {
        self.size[end] * DVec3::new(self.width[end], self.height[end], self.depth.unwrap_or(self.width)[end])
    }

    fn validate_for(&self, spawn: &Spawn) -> Result<(), Invalid> {
        let is_even = self.width == [1.0; 2] && self.height == [1.0; 2] && self.depth.is_none();
        let is_resized = !is_even || self.size != [1.0; 2];
        let can_resize = !is_resized || spawn.blueprint.equipment.is_none();
        require(can_resize, "", "would resize a vehicle", "vary only its `yaw` and `color`")?;
        let is_round = matches!(spawn.blueprint.shape, Some(Shape::Sphere(_) | Shape::Capsule { .. }));
        require(is_even || !is_round, "", "would stretch a sphere or a capsule", "vary its `size` instead")?;
        let is_upright = (spawn.rotation * DVec3::Y).y > 1.0 - 1e-9;
        require(is_even || is_upright, "", "would stretch something that is tilted", "vary its `size` instead")?;
        let is_cylinder = matches!(spawn.blueprint.shape, Some(Shape::Cylinder { .. }));
        require(!is_cylinder || self.depth.is_none(), "depth", "would squash a cylinder", "vary its `width` instead")?;
        [0, 1].into_iter().try_for_each(|end| spawn.blueprint.resized(self.scale(end)).validate()).map_err(|error| {
            Invalid::new("", format!("goes too far, so that {}", error.statement()), "narrow its ranges")
        })
    }
}
