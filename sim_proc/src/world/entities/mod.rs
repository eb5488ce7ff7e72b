//! Entities: their records, the table of live ones, and their stored form.

mod batch;
mod entity;
mod kind;
mod live;
mod marks;
mod places;
mod view;

pub(crate) use batch::Batch;
pub(crate) use entity::Entity;
pub use entity::Steering;
pub(crate) use kind::{Kind, Kinds};
pub(crate) use live::{Live, Resident};
pub(crate) use places::Sort;
pub use view::EntityView;
