//! Assembles and validates the WGSL source. A development build reads it from the source folder, and again after
//! each edit.

use std::path::PathBuf;
use std::sync::Arc;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

/// Names a folder of edited `.wgsl` files, which replace the built-in ones of the same names.
const FOLDER_VARIABLE: &str = "FARFIELD_SHADERS";

macro_rules! files {
    ($($name:literal),*) => {
        &[$((concat!($name, ".wgsl"), include_str!(concat!($name, ".wgsl")))),*]
    };
}

/// The files of each shader, in the order of [`ShaderId`]. WGSL has no includes, so they are concatenated.
const FILES: [&[(&str, &str)]; 4] = [
    files![
        "fullscreen",
        "quaternion",
        "sky",
        "atmosphere",
        "geometry",
        "skinning",
        "morphing",
        "material",
        "lighting",
        "aerial_perspective",
        "shadows",
        "water",
        "meshes"
    ],
    files!["lines"],
    files!["fullscreen", "atmosphere", "atmosphere_luts"],
    files!["fullscreen", "quaternion", "sky", "atmosphere", "output"],
];

#[derive(Clone, Copy, Debug)]
pub enum ShaderId {
    Meshes,
    Lines,
    AtmosphereLuts,
    Output,
}

/// The validated source of every shader. Clones share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaders(Arc<[String; FILES.len()]>);

impl Default for Shaders {
    /// Returns the built-in shaders.
    fn default() -> Self {
        Self(Arc::new(FILES.map(|files| files.iter().map(|(_, text)| *text).collect())))
    }
}

impl Shaders {
    /// Returns the edited shaders if they are valid, and otherwise the built-in ones.
    pub fn load() -> Self {
        let edited = ShaderFolder::from_env().and_then(|mut folder| folder.poll());
        edited.and_then(|edit| edit.inspect_err(|message| tracing::warn!("{message}")).ok()).unwrap_or_default()
    }

    pub fn module(&self, device: &wgpu::Device, shader: ShaderId) -> wgpu::ShaderModule {
        let (label, source) =
            (format!("{shader:?}"), wgpu::ShaderSource::Wgsl(self.0[shader as usize].as_str().into()));
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source })
    }
}

/// A folder that is watched for edited shaders.
pub struct ShaderFolder {
    path: PathBuf,
    /// The source at the last poll, valid or not.
    last_read: Shaders,
}

impl ShaderFolder {
    /// Returns the folder that the environment names, or else a development build's source folder.
    pub fn from_env() -> Option<Self> {
        let source = cfg!(debug_assertions).then(|| concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes").into());
        std::env::var_os(FOLDER_VARIABLE)
            .or(source)
            .map(|path| Self { path: path.into(), last_read: Shaders::default() })
    }

    /// Returns the shaders or their error, if the files have changed since the last call.
    pub fn poll(&mut self) -> Option<Result<Shaders, String>> {
        let read = |&(name, built_in): &(&str, &str)| {
            std::fs::read_to_string(self.path.join(name)).unwrap_or_else(|_| built_in.into())
        };
        let texts = FILES.map(|files| files.iter().map(read).collect::<Vec<_>>());
        let shaders = Shaders(Arc::new(texts.each_ref().map(|texts| texts.concat())));
        if std::mem::replace(&mut self.last_read, shaders.clone()) == shaders {
            return None;
        }
        Some(FILES.iter().zip(&texts).try_for_each(|(files, texts)| validate(files, texts)).map(|()| shaders))
    }
}

/// Validates a shader against WebGPU's baseline. An error names the file and the line.
fn validate(files: &[(&str, &str)], texts: &[String]) -> Result<(), String> {
    let source = texts.concat();
    let (message, location) = match wgpu::naga::front::wgsl::parse_str(&source) {
        Err(error) => (error.message().to_owned(), error.location(&source)),
        Ok(module) => match Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module) {
            Ok(_) => return Ok(()),
            Err(error) => {
                let first: &dyn std::error::Error = error.as_inner();
                let causes = std::iter::successors(Some(first), |error| error.source()).map(ToString::to_string);
                (causes.collect::<Vec<_>>().join(": "), error.spans().last().map(|(span, _)| span.location(&source)))
            }
        },
    };
    let mut offset = location.map_or(usize::MAX, |location| location.offset as usize);
    for ((name, _), text) in files.iter().zip(texts) {
        if let Some(before) = text.get(..offset).filter(|before| before.len() < text.len()) {
            return Err(format!("{name}:{}: {message}", before.matches('\n').count() + 1));
        }
        offset = offset.saturating_sub(text.len());
    }
    Err(format!("a shader is invalid: {message}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shader_is_valid_without_a_gpu() {
        for files in FILES {
            let texts: Vec<String> = files.iter().map(|(_, text)| text.to_string()).collect();
            validate(files, &texts).unwrap_or_else(|message| panic!("{message}"));
        }
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(
                !name.ends_with(".wgsl") || FILES.concat().iter().any(|file| file.0 == name),
                "{name} is in no shader"
            );
        }
    }

    #[test]
    fn an_edit_is_noticed_once_and_a_mistake_is_named_by_file_and_line() {
        let temporary = tempfile::tempdir().unwrap();
        let mut folder = ShaderFolder { path: temporary.path().into(), last_read: Shaders::default() };
        assert_eq!(folder.poll(), None);
        let edit = |extra: &str| {
            std::fs::write(
                temporary.path().join("atmosphere.wgsl"),
                format!("\n{extra}\n{}", include_str!("atmosphere.wgsl")),
            )
            .unwrap()
        };
        edit("fn wrong() -> f32 { return missing; }");
        let message = folder.poll().unwrap().unwrap_err();
        assert!(message.starts_with("atmosphere.wgsl:2: ") && message.contains("missing"), "{message}");
        assert_eq!(folder.poll(), None);
        edit("const RIGHT = 1.0;");
        assert!(folder.poll().unwrap().unwrap().0[ShaderId::Output as usize].contains("RIGHT"));
    }
}
