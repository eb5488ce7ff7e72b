//! Entities: their records, the table of live ones, and their stored form.

mod batch;
mod entity;
mod homes;
mod id_map;
mod kind;
mod live;
mod marks;
mod news;
mod places;
mod resident;
mod view;
mod walker;

pub(crate) use batch::Batch;
pub(crate) use entity::Entity;
pub(crate) use id_map::IdMap;
pub(crate) use kind::{Kind, Kinds};
pub(crate) use live::{Live, Shift};
pub(crate) use places::Sort;
pub(crate) use resident::Resident;
pub use view::EntityView;
pub use walker::Steering;
