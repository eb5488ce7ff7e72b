//! Scatters: entities that are generated cell by cell from a seed, so that an untouched cell is never stored.
//!
//! The land is divided into plots. Each plot has exactly one entity, which is a pure function of the seeds and the
//! plot's coordinates. So the result depends neither on the cell size nor on the order in which cells are generated.

mod from_description;
mod generator;
mod kind;
mod on_planet;
mod plot_axis;
mod validation;

pub(in crate::content) use self::from_description::ScatterBuilder;
pub use self::generator::{Scatter, ScatteredEntity};
pub(in crate::content) use self::kind::{ScatterKind, Variation};
pub(in crate::content) use self::plot_axis::PlotAxis;
