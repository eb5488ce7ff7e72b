//! Reading people's files, and telling them where a file is wrong.

mod error;
mod file;
mod picture;
mod quantity;
mod value;

pub use error::SceneError;
pub(super) use file::{decode_text, read_file, resolve};
pub(super) use picture::decode_picture;
pub(super) use value::{FromValue, Value, locate, read_keys};
