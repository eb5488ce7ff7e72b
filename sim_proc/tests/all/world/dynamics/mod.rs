//! Rigid-body dynamics against closed forms, over seeded random sizes, masses, speeds, tick rates and places.

mod bad_input;
mod energy;
mod fixture;
mod friction;
mod impacts;
mod joint_loads;
mod joints;
mod landing;
mod motors;
mod random_trials;
mod seams;
mod sleep;
mod stacking;
mod welds;

use farfield_sim::glam::{DQuat, DVec3, dvec3};
use farfield_sim::prelude::{EntityId, Event, Joint, Motor, Spawn};

use fixture::{Block, Fixture};
use random_trials::{Draw, near, trials, within};

/// The default gravity, in metres a second squared.
const G: f64 = 9.81;

/// The seconds that a fall of about `size` takes. Scenes of any size look alike when time is counted in these.
fn time_scale(size: f64) -> f64 {
    (size / G).sqrt()
}

/// The speed that such a fall gives.
fn speed_scale(size: f64) -> f64 {
    (size * G).sqrt()
}

fn cube(size: f64) -> Spawn {
    Spawn::cuboid([size; 3]).dynamic()
}

fn ball(diameter: f64) -> Spawn {
    Spawn::sphere(diameter / 2.0).dynamic()
}

fn hinge(anchor: DVec3, axis: DVec3) -> Joint {
    Joint::Hinge { anchor, axis, limits: None }
}

fn ball_joint(anchor: DVec3) -> Joint {
    Joint::Ball { anchor, axis: None, cone: None, twist: None }
}

fn slider(axis: DVec3) -> Joint {
    Joint::Slider { axis, limits: None }
}
