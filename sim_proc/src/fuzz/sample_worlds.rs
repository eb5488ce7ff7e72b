//! The small worlds that every seed comes from.

use std::sync::OnceLock;

use super::mock_host::Session;
use crate::content::{Scene, Spawn, import_model_bytes};
use crate::history::RunConfig;
use crate::world::GameKind;

/// A scene, and requests that give its world one of everything.
pub struct SampleWorld {
    pub name: &'static str,
    pub scene: &'static str,
    /// Each paragraph can be sent alone to a new world.
    pub script: &'static str,
    config: OnceLock<RunConfig>,
}

macro_rules! samples {
    ($($name:literal),*) => {
        [$(SampleWorld {
            name: $name,
            scene: include_str!(concat!("samples/", $name, ".toml")),
            script: include_str!(concat!("samples/", $name, ".jsonl")),
            config: OnceLock::new(),
        }),*]
    };
}

pub static SAMPLES: [SampleWorld; 4] = samples!["yard", "cellar", "sky", "land"];

impl SampleWorld {
    /// Returns the index of the sample that an input's first line names, and its other lines.
    pub fn named_by(input: &[u8]) -> Result<(usize, impl Iterator<Item = &[u8]>), String> {
        let mut lines = input.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let name = lines.next().unwrap_or_default();
        let index = SAMPLES.iter().position(|sample| sample.name.as_bytes() == name);
        Ok((index.ok_or("the first line names no sample")?, lines))
    }

    /// Returns its world at tick 0. The template `puppet` has a skin and a clip.
    pub fn begin(&self) -> Session {
        let config = self.config.get_or_init(|| {
            let mut scene = Scene::parse(self.scene).expect("a sample is valid");
            let puppet = import_model_bytes(include_bytes!("samples/puppet.gltf"), &scene.library);
            scene.templates.insert("puppet".into(), Spawn::model(puppet.expect("a sample's model is valid")));
            RunConfig::new(scene, self.name.into(), GameKind::of::<()>())
        });
        Session::begin(config.clone()).expect("its world can be built")
    }

    /// Returns its world after the whole of its script.
    pub fn current_animation(&self) -> Session {
        let mut session = self.begin();
        for line in self.script.lines().filter(|line| !line.is_empty()) {
            session.serve(line.as_bytes()).unwrap_or_else(|refusal| panic!("{line} is refused: {refusal}"));
        }
        session
    }
}
