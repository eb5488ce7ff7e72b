//! The shaders' text. A development build reads it from its source folder, again after each edit.

use std::path::PathBuf;
use std::sync::Arc;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

/// Names a folder of edited `.wgsl` files, which take the place of the built-in ones of the same names.
const FOLDER_VARIABLE: &str = "FARFIELD_SHADERS";

macro_rules! files {
    ($($name:literal),*) => {
        &[$((concat!($name, ".wgsl"), include_str!(concat!($name, ".wgsl")))),*]
    };
}

/// WGSL has no includes, so each shader is its files end to end. They are in the order of [`Shader`].
const FILES: [&[(&str, &str)]; 4] = [
    files!["rotation", "sky", "air", "geometry", "skinning", "material", "lighting", "daylight", "shadows", "surfaces"],
    files!["lines"],
    files!["screen", "air", "air_tables"],
    files!["screen", "rotation", "sky", "air", "output"],
];

#[derive(Clone, Copy, Debug)]
pub enum Shader {
    Surfaces,
    Lines,
    AirTables,
    Output,
}

/// The text of every shader, known to be valid. Clones share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaders(Arc<[String; FILES.len()]>);

impl Default for Shaders {
    /// The built-in ones.
    fn default() -> Self {
        Self(Arc::new(FILES.map(|files| files.iter().map(|(_, text)| *text).collect())))
    }
}

impl Shaders {
    /// The edited ones if they are valid, and otherwise the built-in ones.
    pub fn newest() -> Self {
        let edited = ShaderFolder::usual().and_then(|mut folder| folder.poll());
        edited.and_then(|edit| edit.inspect_err(|problem| tracing::warn!("{problem}")).ok()).unwrap_or_default()
    }

    pub fn module(&self, device: &wgpu::Device, shader: Shader) -> wgpu::ShaderModule {
        let (label, source) =
            (format!("{shader:?}"), wgpu::ShaderSource::Wgsl(self.0[shader as usize].as_str().into()));
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source })
    }
}

/// Where shaders are edited.
pub struct ShaderFolder {
    path: PathBuf,
    /// What it last held, valid or not.
    seen: Shaders,
}

impl ShaderFolder {
    /// The one that the environment names, or else a development build's source.
    pub fn usual() -> Option<Self> {
        let source = cfg!(debug_assertions).then(|| concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes").into());
        std::env::var_os(FOLDER_VARIABLE).or(source).map(|path| Self { path: path.into(), seen: Shaders::default() })
    }

    /// The shaders, or what is wrong with them, if they have changed since the last call.
    pub fn poll(&mut self) -> Option<Result<Shaders, String>> {
        let read = |&(name, built_in): &(&str, &str)| {
            std::fs::read_to_string(self.path.join(name)).unwrap_or_else(|_| built_in.into())
        };
        let texts = FILES.map(|files| files.iter().map(read).collect::<Vec<_>>());
        let shaders = Shaders(Arc::new(texts.each_ref().map(|texts| texts.concat())));
        if std::mem::replace(&mut self.seen, shaders.clone()) == shaders {
            return None;
        }
        Some(FILES.iter().zip(&texts).try_for_each(|(files, texts)| validate(files, texts)).map(|()| shaders))
    }
}

/// Checks a shader against WebGPU's baseline, and says in which file and line it fails.
fn validate(files: &[(&str, &str)], texts: &[String]) -> Result<(), String> {
    let source = texts.concat();
    let (problem, location) = match wgpu::naga::front::wgsl::parse_str(&source) {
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
            return Err(format!("{name}:{}: {problem}", before.matches('\n').count() + 1));
        }
        offset = offset.saturating_sub(text.len());
    }
    Err(format!("a shader is invalid: {problem}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shader_is_valid_without_a_gpu() {
        for files in FILES {
            let texts: Vec<String> = files.iter().map(|(_, text)| text.to_string()).collect();
            validate(files, &texts).unwrap_or_else(|problem| panic!("{problem}"));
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
        let mut folder = ShaderFolder { path: temporary.path().into(), seen: Shaders::default() };
        assert_eq!(folder.poll(), None);
        let edit = |extra: &str| {
            std::fs::write(temporary.path().join("air.wgsl"), format!("\n{extra}\n{}", include_str!("air.wgsl")))
                .unwrap()
        };
        edit("fn wrong() -> f32 { return missing; }");
        let problem = folder.poll().unwrap().unwrap_err();
        assert!(problem.starts_with("air.wgsl:2: ") && problem.contains("missing"), "{problem}");
        assert_eq!(folder.poll(), None);
        edit("const RIGHT = 1.0;");
        assert!(folder.poll().unwrap().unwrap().0[Shader::Output as usize].contains("RIGHT"));
    }
}
