//! The quality settings, which trade speed against image quality.

use std::fmt;
use std::str::FromStr;

/// The values that a key takes, each with its name.
pub(crate) type Choices<T> = &'static [(&'static str, T)];

pub(crate) const PRESETS: Choices<Option<Preset>> =
    &[("auto", None), ("low", Some(Preset::Low)), ("medium", Some(Preset::Medium)), ("high", Some(Preset::High))];
pub(crate) const TRANSFORMS: Choices<OutputTransform> =
    &[("none", OutputTransform::None), ("srgb", OutputTransform::Srgb), ("aces", OutputTransform::Aces)];
pub(crate) const SAMPLES: Choices<Option<bool>> = &[("auto", None), ("1", Some(false)), ("4", Some(true))];
pub(crate) const SWITCH: Choices<bool> = &[("on", true), ("off", false)];

/// The help text of every command that has `--quality`.
pub(crate) const QUALITY_HELP: &str = "Set preset (low, medium, high), output_transform (none, srgb, aces), exposure \
    (a factor), msaa (1, 4), shadows, lod, portals, cull (on, off), lod_error (pixels) or render_scale (0.25 to 1)";

/// The tone mapping and transfer curve that turn linear light into pixel values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputTransform {
    /// Clipped at 1, and stored as it is.
    None,
    /// Clipped at 1, and encoded as sRGB.
    Srgb,
    /// Tone-mapped by a fit to the ACES curve, and encoded as sRGB.
    #[default]
    Aces,
}

/// A quality preset. It sets the size and filter of the shadow maps, and the default of `msaa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// One sample a pixel, and small, hard shadows. A window also uses dynamic resolution.
    Low,
    /// Four samples, and soft shadows.
    Medium,
    /// Four samples, and soft shadows with four times the texels.
    High,
}

impl Preset {
    /// Returns the preset that keeps a window interactive on this kind of adapter.
    pub(crate) fn for_adapter(adapter: wgpu::DeviceType) -> Self {
        match adapter {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    /// Returns the texels along the side of each shadow map.
    pub(crate) fn shadow_map_size(self) -> u32 {
        match self {
            Self::Low => 768,
            Self::Medium => 1024,
            Self::High => 2048,
        }
    }
}

/// The value of every key that `--quality` takes. As text it is settings with spaces between them, and a key
/// that is left out has its default.
///
/// ```
/// use farfield_render::Quality;
///
/// let quality: Quality = "shadows=off msaa=1".parse()?;
/// assert!(quality.to_string().contains("lod=on"));
/// # Ok::<(), farfield_render::QualityError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// With `None`, a window's preset depends on its adapter, and a shot's is high.
    pub(crate) preset: Option<Preset>,
    /// The factor that light is multiplied by before the output transform.
    pub(crate) exposure: f32,
    pub(crate) output_transform: OutputTransform,
    /// Whether each pixel has four samples. With `None`, the preset decides.
    pub(crate) msaa: Option<bool>,
    /// Whether the brightest directional light casts shadows.
    pub(crate) shadows: bool,
    /// Whether coarser LODs and proxies replace distant content.
    pub(crate) lod: bool,
    /// The screen-space error allowed for a LOD or a proxy, in pixels.
    pub(crate) lod_error: f32,
    /// Whether rooms are culled through their portals.
    pub(crate) portals: bool,
    /// Whether frustum culling is on.
    pub(crate) cull: bool,
    /// The fraction of the width and height that is rendered, and then upscaled. With `None` it is 1, except that a
    /// window at the low preset lowers it while the picture changes.
    pub(crate) render_scale: Option<f32>,
}

impl Default for Quality {
    fn default() -> Self {
        Self {
            preset: None,
            exposure: 1.0,
            output_transform: OutputTransform::default(),
            msaa: None,
            shadows: true,
            lod: true,
            lod_error: 1.5,
            portals: true,
            cull: true,
            render_scale: None,
        }
    }
}

/// One validated `KEY=VALUE`. Collect them into a [`Quality`]; of two with one key, the later wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QualitySetting(String);

/// Why some text is not a [`QualitySetting`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QualityError(String);

impl Quality {
    fn set(&mut self, setting: &str) -> Result<(), QualityError> {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let pair = KeyValue { key, value };
        match key {
            "preset" => self.preset = pair.choice(PRESETS)?,
            "output_transform" => self.output_transform = pair.choice(TRANSFORMS)?,
            "exposure" => self.exposure = pair.number("a factor", 1e-4, 1e4)?,
            "msaa" => self.msaa = pair.choice(SAMPLES)?,
            "shadows" => self.shadows = pair.choice(SWITCH)?,
            "lod" => self.lod = pair.choice(SWITCH)?,
            "lod_error" => self.lod_error = pair.number("a number of pixels", 0.1, 100.0)?,
            "portals" => self.portals = pair.choice(SWITCH)?,
            "cull" => self.cull = pair.choice(SWITCH)?,
            "render_scale" if value == "auto" => self.render_scale = None,
            "render_scale" => self.render_scale = Some(pair.number("auto, or a number", 0.25, 1.0)?),
            _ => {
                let keys = join_with_or(&self.settings().map(|(key, _)| key));
                return Err(QualityError(format!("`{key:.60}` is not a quality key; use {keys}")));
            }
        }
        Ok(())
    }

    fn settings(&self) -> [(&'static str, String); 10] {
        [
            ("preset", name_of(self.preset, PRESETS)),
            ("output_transform", name_of(self.output_transform, TRANSFORMS)),
            ("exposure", self.exposure.to_string()),
            ("msaa", name_of(self.msaa, SAMPLES)),
            ("shadows", name_of(self.shadows, SWITCH)),
            ("lod", name_of(self.lod, SWITCH)),
            ("lod_error", self.lod_error.to_string()),
            ("portals", name_of(self.portals, SWITCH)),
            ("cull", name_of(self.cull, SWITCH)),
            ("render_scale", self.render_scale.map_or("auto".into(), |share| share.to_string())),
        ]
    }

    /// Returns the preset, which is high if neither the user nor an adapter has chosen one.
    pub(crate) fn preset(&self) -> Preset {
        self.preset.unwrap_or(Preset::High)
    }

    pub(crate) fn samples(&self) -> u32 {
        if self.msaa.unwrap_or(self.preset() != Preset::Low) { 4 } else { 1 }
    }

    /// Returns the pixels of error allowed, or `None` if LOD is off.
    pub(crate) fn tolerance(&self) -> Option<f32> {
        self.lod.then_some(self.lod_error)
    }
}

/// A setting that is being parsed.
struct KeyValue<'a> {
    key: &'a str,
    value: &'a str,
}

impl KeyValue<'_> {
    fn choice<T: Copy>(&self, choices: Choices<T>) -> Result<T, QualityError> {
        let found = choices.iter().find(|(name, _)| *name == self.value).map(|&(_, choice)| choice);
        found.ok_or_else(|| self.error(&join_with_or(&Vec::from_iter(choices.iter().map(|&(name, _)| name)))))
    }

    fn number(&self, what: &str, min: f32, max: f32) -> Result<f32, QualityError> {
        let found = self.value.parse().ok().filter(|number| (min..=max).contains(number));
        found.ok_or_else(|| self.error(&format!("{what} from {min} to {max}")))
    }

    fn error(&self, expected: &str) -> QualityError {
        QualityError(format!("write {}=VALUE, where VALUE is {expected}", self.key))
    }
}

fn name_of<T: PartialEq>(value: T, choices: Choices<T>) -> String {
    choices.iter().filter(|(_, choice)| *choice == value).map(|&(name, _)| name).collect()
}

/// Joins names as in "a, b or c".
fn join_with_or(names: &[&str]) -> String {
    names.split_last().map(|(last, others)| format!("{} or {last}", others.join(", "))).unwrap_or_default()
}

impl FromStr for QualitySetting {
    type Err = QualityError;

    fn from_str(text: &str) -> Result<Self, QualityError> {
        Quality::default().set(text).map(|()| Self(text.into()))
    }
}

impl FromIterator<QualitySetting> for Quality {
    fn from_iter<I: IntoIterator<Item = QualitySetting>>(settings: I) -> Self {
        let mut quality = Self::default();
        settings.into_iter().for_each(|setting| quality.set(&setting.0).expect("it was checked when it was made"));
        quality
    }
}

impl FromStr for Quality {
    type Err = QualityError;

    fn from_str(text: &str) -> Result<Self, QualityError> {
        text.split_whitespace().map(str::parse::<QualitySetting>).collect()
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.settings().map(|(key, value)| format!("{key}={value}")).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_setting_of_a_key_wins() {
        let quality: Quality = "msaa=4 output_transform=none msaa=1 lod_error=3".parse().unwrap();
        assert_eq!((quality.msaa, quality.output_transform), (Some(false), OutputTransform::None));
        assert_eq!(quality.tolerance(), Some(3.0));
    }

    #[test]
    fn every_key_reads_back_as_it_is_written() {
        let text = "preset=medium output_transform=srgb exposure=0.3 msaa=1 shadows=off lod=off lod_error=2.5 \
                    portals=off cull=off render_scale=0.75";
        assert_eq!(text.parse::<Quality>().unwrap().to_string(), text);
        assert_eq!(format!("{text} {}", Quality::default()).parse(), Ok(Quality::default()));
    }

    #[test]
    fn a_bad_setting_is_refused_with_the_choices() {
        let refusals =
            [("msaa=2", "1 or 4"), ("shadows", "on or off"), ("lod_error=NaN", "0.1 to 100"), ("shadow=on", "shadows")];
        for (text, hint) in refusals {
            let message = text.parse::<QualitySetting>().unwrap_err().to_string();
            assert!(message.contains(hint), "{text}: {message}");
        }
    }
}
