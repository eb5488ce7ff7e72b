//! What the GPU does in a frame. Pipelines last; the rest is written afresh each frame.
//!
//! Shaders work in metres from the eye, along its space's axes. An instance reaches that from its
//! cell by one subtraction, which is exact for whatever is near.

mod cascades;
mod enlarge;
mod lighting;
mod lines;
mod output;
mod pipelines;
mod shadows;
mod surfaces;
mod upload;

pub use cascades::{Cascades, SunView};
pub use enlarge::Enlarger;
pub use lighting::{Illumination, Lighting};
pub use lines::Lines;
pub use output::Output;
pub use pipelines::Pipelines;
pub use shadows::ShadowMaps;
pub use surfaces::Surfaces;
pub use upload::Uploader;

/// WGSL has no includes, so each shader is its files end to end.
const SURFACE_SHADER: &str = concat!(
    include_str!("sky.wgsl"),
    include_str!("geometry.wgsl"),
    include_str!("material.wgsl"),
    include_str!("lighting.wgsl"),
    include_str!("shadows.wgsl"),
    include_str!("surfaces.wgsl"),
);
const LINE_SHADER: &str = include_str!("lines.wgsl");
const OUTPUT_SHADER: &str = concat!(include_str!("sky.wgsl"), include_str!("output.wgsl"));

#[cfg(test)]
mod tests {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    fn validate(source: &str) -> Result<(), String> {
        let module = wgpu::naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
        let mut baseline = Validator::new(ValidationFlags::all(), Capabilities::default());
        baseline.validate(&module).map(drop).map_err(|error| error.emit_to_string(source))
    }

    #[test]
    fn every_shader_is_valid_without_a_gpu() {
        for source in [super::SURFACE_SHADER, super::LINE_SHADER, super::OUTPUT_SHADER] {
            validate(source).unwrap_or_else(|error| panic!("{error}"));
        }
        assert!(validate(&super::LINE_SHADER.replace("vec4f(position, 1.0)", "position")).is_err());
    }
}
