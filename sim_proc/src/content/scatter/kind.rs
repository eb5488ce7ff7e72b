//! One kind of thing in a scatter, and how its instances differ.

use farfield_shm::coords::{Convention, rotation_from_ypr};
use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::content::invalid::{all_within, at_most, require, within};
use crate::content::random::Random;
use crate::content::rules::SHARES;
use crate::content::source::{Value, read_keys};
use crate::content::{Invalid, Library, Shape, Spawn};
use crate::limits::MAX_SCATTER_COLORS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kind {
    pub spawn: Spawn,
    /// The chance that a plot has this kind or an earlier one.
    pub share_so_far: f64,
    /// Metres from its lowest point up to its position, unscaled.
    foot: f64,
    /// Metres from its position to its farthest point, at its largest.
    pub reach: f64,
    vary: Variation,
}

/// Ranges, each from its least to its greatest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Variation {
    size: [f64; 2],
    width: [f64; 2],
    height: [f64; 2],
    /// Without one, the depth goes with the width.
    depth: Option<[f64; 2]>,
    /// In degrees.
    yaw: [f64; 2],
    /// A gradient, on which each instance takes a point.
    colors: Vec<Vec3>,
}

impl Default for Variation {
    fn default() -> Self {
        Self { size: [1.0; 2], width: [1.0; 2], height: [1.0; 2], depth: None, yaw: [0.0; 2], colors: Vec::new() }
    }
}

/// What sets one instance apart.
pub(super) struct Traits {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub color: Vec3,
}

impl Kind {
    /// Its `share_so_far` starts as its `weight`.
    pub fn new(spawn: Spawn, weight: f64, vary: Variation, library: &Library) -> Result<Self, Invalid> {
        within("weight", weight, 1e-9..=1e9)?;
        let only_lifted = spawn.position.x == 0.0 && spawn.position.z == 0.0;
        require(
            only_lifted,
            "position",
            "may only lift or sink what is scattered",
            "leave it 0 along both level axes",
        )?;
        let cure = "place observers with [[entity]]";
        require(!spawn.blueprint.observer, "observer", "would keep all that is scattered live", cure)?;
        vary.suits(&spawn).map_err(|error| error.under("vary"))?;
        let extent = spawn.extent(library)?;
        let (foot, farthest) = if extent.is_empty() {
            (0.0, 0.0)
        } else {
            (-extent.min.y, extent.min.abs().max(extent.max.abs()).length())
        };
        let light = spawn.blueprint.light.map_or(0.0, |light| light.range.into());
        Ok(Self { reach: (farthest * vary.scale(1).max_element()).max(light), spawn, share_so_far: weight, foot, vary })
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        self.spawn.validate()?;
        let Variation { size, width, height, depth, yaw, .. } = self.vary;
        let mut factors = [size, width, height].into_iter().chain(depth).flatten();
        factors.try_for_each(|factor| within("scatter.vary", factor, 1e-3..=1e3))?;
        let mut others = yaw.into_iter().chain([self.foot, self.reach]);
        others.try_for_each(|number| within("scatter.entity", number, -1e30..=1e30))?;
        self.vary.suits(&self.spawn)
    }

    /// The height of its position above what it stands on.
    pub fn lift(&self, scale: DVec3) -> f64 {
        self.spawn.position.y + self.foot * scale.y
    }

    /// The lifts at its smallest and at its largest.
    pub fn lifts(&self) -> [f64; 2] {
        [0, 1].map(|end| self.lift(self.vary.scale(end)))
    }

    pub fn roll(&self, random: &mut Random) -> Traits {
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
        Traits { scale, rotation: turn * self.spawn.rotation, color }
    }
}

impl Variation {
    /// The least scale (`end` 0), or the greatest (1).
    fn scale(&self, end: usize) -> DVec3 {
        self.size[end] * DVec3::new(self.width[end], self.height[end], self.depth.unwrap_or(self.width)[end])
    }

    fn suits(&self, spawn: &Spawn) -> Result<(), Invalid> {
        let is_even = self.width == [1.0; 2] && self.height == [1.0; 2] && self.depth.is_none();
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

    pub fn read(table: Value<'_>, convention: Convention) -> Result<Self, Invalid> {
        let (mut vary, two_turns) = (Self::default(), 720.0 / convention.degrees(1.0));
        read_keys!(table, |value| {
            "size" => vary.size = factors(value)?,
            "width" => vary.width = factors(value)?,
            "height" => vary.height = factors(value)?,
            "depth" => vary.depth = Some(factors(value)?),
            "yaw" => vary.yaw = range(value, -two_turns..=two_turns)?.map(|yaw| convention.degrees(yaw)),
            "color" => vary.colors = value.items(|color| color.color().map_err(list_of_colors))?,
        })?;
        at_most("color", vary.colors.len(), MAX_SCATTER_COLORS, "colours")?;
        vary.colors.iter().try_for_each(|&color| all_within::<f32>("color", color, SHARES))?;
        Ok(vary)
    }
}

fn list_of_colors(error: Invalid) -> Invalid {
    Invalid { cure: "list colours to range over, such as [\"#803020\", [0.9, 0.8, 0.6]]".to_owned(), ..error }
}

fn factors(value: Value<'_>) -> Result<[f64; 2], Invalid> {
    range(value, 1e-3..=1e3)
}

fn range(value: Value<'_>, allowed: std::ops::RangeInclusive<f64>) -> Result<[f64; 2], Invalid> {
    let [low, high]: [f64; 2] = value.read()?;
    within("", low, allowed.clone()).and_then(|()| within("", high, allowed))?;
    require(low <= high, "", "runs backward", "give the least first").map(|()| [low, high])
}
