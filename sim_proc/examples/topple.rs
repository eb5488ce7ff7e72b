//! Topple: knock the golden idols into the sea before the clock runs out.
//!
//! ```sh
//! cargo build --release --example topple
//! cargo run --release -- run --sim target/release/examples/topple
//! ```

use std::collections::BTreeMap;

use farfield_sim::prelude::*;
use serde::{Deserialize, Serialize};

/// The middle of the players' deck, at sea level and 40,000 km from the origin.
const DECK: DVec3 = DVec3::new(40_000_000.0, 0.0, -7_500_000.0);
const START: DVec3 = DVec3::new(DECK.x, 4.0, DECK.z);
const ROUND_SECONDS: f64 = 120.0;
/// Idols that sink within this many seconds of each other are worth more and more.
const STREAK_SECONDS: f64 = 4.0;
const BLAST_RADIUS: f64 = 7.0;

/// All that the game keeps. The engine saves it, and restores it after a crash.
#[derive(Default, Serialize, Deserialize)]
pub struct Topple {
    /// How many sets of towers this round has had.
    pub wave: u32,
    /// The points of this round.
    pub score: u32,
    best: u32,
    idols_left: u32,
    seconds_left: f64,
    streak: u32,
    streak_seconds: f64,
    /// How far each player who holds the button has wound up, from 0 to 1.
    wind_ups: BTreeMap<PlayerId, f64>,
}

/// The game's data on each entity that a wave brings.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    /// Platforms, blocks and balls.
    #[default]
    Plain,
    /// Scores when it sinks.
    Idol,
    /// Blows up when it is hit hard.
    Keg,
}

impl Game for Topple {
    const NAME: &'static str = "topple";

    fn controls() -> Controls {
        Controls::default().button("throw", [Source::Mouse(MouseButton::Left), Source::key("KeyE")])
    }

    fn setup(&mut self, world: &mut World) -> GameResult {
        build_shore(world)?;
        self.begin_round(world)
    }

    fn tick(&mut self, world: &mut World) -> GameResult {
        for event in world.events().to_vec() {
            match event {
                Event::Joined { player } => welcome(world, player)?,
                Event::SensorEntered { entity, .. } => self.sink(world, entity)?,
                Event::ContactBegan { a, b, speed, .. } if speed > 7.0 => {
                    [a, b].into_iter().try_for_each(|hit| set_off(world, hit))?;
                }
                _ => {}
            }
        }
        let players: Vec<_> = world.players().filter(|player| player.is_connected()).map(Player::id).collect();
        players.iter().try_for_each(|&player| self.aim(world, player))?;

        self.streak_seconds -= world.tick_seconds();
        self.seconds_left -= if players.is_empty() { 0.0 } else { world.tick_seconds() };
        if self.seconds_left < -5.0 {
            self.begin_round(world)?;
        } else if self.idols_left == 0 {
            self.begin_wave(world)?;
        }
        Ok(world.set_hud(PlayerId::EVERYONE, self.status())?)
    }

    /// `farfield ctl command restart`
    fn command(&mut self, world: &mut World, _: Option<PlayerId>, name: &str, _: Value) -> GameResult<Value> {
        match name {
            "restart" => self.begin_round(world).map(|()| self.best.into()),
            _ => Err(format!("there is no command `{name}`; try `restart`").into()),
        }
    }
}

impl Topple {
    fn status(&self) -> String {
        let Self { wave, score, best, idols_left, seconds_left, streak, .. } = self;
        if *seconds_left <= 0.0 {
            return format!("Time! You scored {score}; the best is {best}.");
        }
        let hint = match *score {
            0 => "Knock the golden idols into the sea! Hold E or the mouse button, and let go.".into(),
            _ if self.streak_seconds > 0.0 => format!("Sink another now for {} points!", 100 * (streak + 1)),
            _ => "Red kegs explode when they are hit.".into(),
        };
        format!("{seconds_left:.0} s    wave {wave}    idols {idols_left}    score {score}    best {best}\n{hint}")
    }

    fn begin_round(&mut self, world: &mut World) -> GameResult {
        *self = Self { best: self.best, seconds_left: ROUND_SECONDS, ..Self::default() };
        self.begin_wave(world)
    }

    /// Clears the sea, and raises more and taller towers than before.
    fn begin_wave(&mut self, world: &mut World) -> GameResult {
        let old: Vec<_> = world.entities().filter(|old| old.data::<Piece>().is_some()).map(EntityView::id).collect();
        old.into_iter().try_for_each(|id| world.remove(id))?;
        self.wave += 1;
        self.idols_left = (self.wave + 2).min(7);
        for tower in 0..self.idols_left {
            let across = 7.0 * (f64::from(tower) - f64::from(self.idols_left - 1) / 2.0);
            let away = world.random().range(15.0..21.0 + 3.0 * f64::from(self.wave.min(6)));
            let storeys = 2 + world.random().index(self.wave.min(4) as usize + 1);
            let turns = self.wave > 1 && tower % 2 == 1;
            build_tower(world, DECK + DVec3::new(across, 2.0, -away), storeys, turns)?;
        }
        Ok(())
    }

    /// Something has fallen into the sea.
    fn sink(&mut self, world: &mut World, id: EntityId) -> GameResult {
        let Some(entity) = world.entity(id) else { return Ok(()) };
        let Some(piece) = entity.data::<Piece>() else {
            world.set_velocity(id, DVec3::ZERO)?;
            return Ok(world.teleport(id, START, DQuat::IDENTITY)?);
        };
        if piece == Piece::Idol {
            self.idols_left -= 1;
            self.streak = if self.streak_seconds > 0.0 { self.streak + 1 } else { 1 };
            self.streak_seconds = STREAK_SECONDS;
            self.score += if self.seconds_left > 0.0 { 100 * self.streak } else { 0 };
            self.best = self.best.max(self.score);
        }
        Ok(world.remove(id)?)
    }

    /// Winds a player's throw up while they hold the button, and throws when they let go.
    fn aim(&mut self, world: &mut World, id: PlayerId) -> GameResult {
        let (Some(player), Some(eye)) = (world.player(id), world.eye(id)) else { return Ok(()) };
        let gaze = player.gaze();
        let hand = eye + gaze * 0.9 + gaze.cross(DVec3::Y) * 0.3 - DVec3::Y * 0.25;
        let velocity = |wind_up: f64| (gaze + DVec3::Y * 0.12) * (16.0 + 22.0 * wind_up);
        if player.input().is_down("throw") {
            let wind_up = self.wind_ups.entry(id).or_default();
            *wind_up = (*wind_up + world.tick_seconds()).min(1.0);
            draw_arc(world, hand, velocity(*wind_up), Vec3::new(3.0, 2.4, 0.6))
        } else if let Some(wind_up) = self.wind_ups.remove(&id) {
            let ball = Spawn::sphere(0.3).dynamic().mass(60.0).colored([0.04, 0.04, 0.05]).roughness(0.3);
            add(world, Piece::Plain, ball.at(hand).moving(velocity(wind_up))).map(drop)
        } else {
            draw_arc(world, hand, velocity(0.0), Vec3::ONE)
        }
    }
}

fn build_shore(world: &mut World) -> GameResult {
    let sea = Spawn::cuboid([40_000.0, 2.0, 40_000.0]).at(DECK - DVec3::Y).body(Body::None);
    world.spawn(sea.colored([0.01, 0.16, 0.26]).roughness(0.25).checkered(4.0))?;
    world.spawn(Spawn::cuboid([600.0, 20.0, 600.0]).at(DECK - DVec3::Y * 11.0).sensor().invisible())?;
    let deck = Spawn::cuboid([22.0, 3.0, 9.0]).at(DECK + DVec3::Y * 1.5).colored([0.55, 0.4, 0.24]);
    world.spawn(deck.checkered(1.0))?;
    Ok(())
}

fn welcome(world: &mut World, player: PlayerId) -> GameResult {
    if world.player(player).is_some_and(|player| player.entity().is_none()) {
        let body = world.spawn(Spawn::character().at(START).colored([0.1, 0.35, 0.8]))?;
        world.possess(player, Some(body))?;
        world.set_camera(player, Camera::FirstPerson)?;
    }
    Ok(())
}

/// Stacks pillars and slabs on a platform, with an idol on top and sometimes a keg below.
fn build_tower(world: &mut World, base: DVec3, storeys: usize, turns: bool) -> GameResult {
    let stone = Spawn::cylinder(1.7, 0.4).colored([0.3, 0.32, 0.35]).friction(0.9).at(base - DVec3::Y * 0.2);
    add(world, Piece::Plain, Spawn::cylinder(0.5, 2.0).colored([0.2, 0.21, 0.23]).at(base - DVec3::Y * 1.45))?;
    if turns {
        let platform = add(world, Piece::Plain, stone.dynamic())?;
        let hinge = world.add_joint(platform, None, Joint::Hinge { anchor: base, axis: DVec3::Y, limits: None })?;
        world.set_motor(hinge, Some(Motor::Speed { speed: 0.6, max_force: 3e3 }))?;
    } else {
        add(world, Piece::Plain, stone)?;
    }

    let wood =
        |size: [f64; 3], shade: f32| Spawn::cuboid(size).dynamic().mass(12.0).colored([shade, 0.5 * shade, 0.16]);
    for storey in 0..storeys {
        let floor = base + DVec3::Y * 1.5 * storey as f64;
        for side in [-0.8, 0.8] {
            add(world, Piece::Plain, wood([0.45, 1.25, 1.0], 0.8).at(floor + DVec3::new(side, 0.625, 0.0)))?;
        }
        add(world, Piece::Plain, wood([2.3, 0.25, 1.3], 0.5).at(floor + DVec3::Y * 1.375))?;
    }
    if world.random().unit() < 0.5 {
        let keg = Spawn::cylinder(0.4, 0.9).dynamic().mass(30.0).colored([0.8, 0.03, 0.02]);
        add(world, Piece::Keg, keg.at(base + DVec3::Y * 0.45))?;
    }
    let idol = Spawn::sphere(0.45).dynamic().mass(8.0).colored([1.0, 0.72, 0.2]).metallic(0.8).roughness(0.3);
    let top = base + DVec3::Y * (1.5 * storeys as f64 + 0.45);
    add(world, Piece::Idol, idol.glowing([0.5, 0.3, 0.03]).at(top)).map(drop)
}

fn add(world: &mut World, piece: Piece, spawn: Spawn) -> GameResult<EntityId> {
    let id = world.spawn(spawn)?;
    world.set_data(id, &piece)?;
    Ok(id)
}

/// If the entity is a keg, it throws all that is loose around it outward, and is gone.
fn set_off(world: &mut World, id: EntityId) -> GameResult {
    let keg = world.entity(id).filter(|entity| entity.data() == Some(Piece::Keg));
    let Some(centre) = keg.map(EntityView::position) else { return Ok(()) };
    world.remove(id)?;
    for near in world.entities_in(SpaceId::ROOT, Extent::around(centre, BLAST_RADIUS)) {
        let Some(body) = world.entity(near).filter(|body| body.blueprint().body == Body::Dynamic) else { continue };
        let (away, is_plain) = (body.position() - centre, body.data() == Some(Piece::Plain));
        let strength = 260.0 * (1.0 - away.length() / (2.0 * BLAST_RADIUS)).max(0.0);
        world.apply_impulse(near, away.normalize_or_zero() * strength, away.cross(DVec3::Y) * 8.0)?;
        if is_plain {
            world.set_color(near, Vec3::splat(0.06))?;
        }
    }
    Ok(())
}

/// Shows where a throw would go, as far as the first thing in its way.
fn draw_arc(world: &mut World, mut point: DVec3, mut velocity: DVec3, color: Vec3) -> GameResult {
    const STEP: f64 = 0.05;
    let gain = world.settings().gravity * STEP;
    for _ in 0..60 {
        let leg = (velocity + gain / 2.0) * STEP;
        let hit = world.cast_ray(Ray::new(point, leg, leg.length()))?;
        world.draw_line(SpaceId::ROOT, point, hit.map_or(point + leg, |hit| hit.point), color)?;
        if hit.is_some() {
            break;
        }
        (point, velocity) = (point + leg, velocity + gain);
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    farfield_sim::main::<Topple>()
}
