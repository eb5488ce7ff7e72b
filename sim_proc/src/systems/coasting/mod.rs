//! Moves the spaces, and the bodies that coast: that follow their orbits "on rails", and not in the solver.
//!
//! Free bodies coast while they are far from every observer, and while the warp isn't 1. They stay in the table of live
//! entities, and their motions are brought up to date in every tick, so they pass to and from the solver with no jump.
//!
//! A body coasts only for as long as it is sure to meet nothing. The clock moves by conservative advancement: never
//! farther than the first time at which anything could meet. What is about to meet something goes back to the solver,
//! and the clock keeps to the solver's pace until that is over.

mod approach;
mod attitude;
mod closest_approach;
mod contact_time;
mod flight;
mod forecast;
mod group;
mod grouping;
mod landing;
mod obstacles;
mod pairs;
mod prediction;
mod rails;
mod thin_air;
mod time_warp;

pub use closest_approach::ClosestApproach;
pub use prediction::{Apsis, Leg, LegEnd, Prediction};
pub(crate) use prediction::{notable_orbit, predict};
pub(crate) use rails::{Rails, update_rails};
pub(crate) use time_warp::move_spaces;
