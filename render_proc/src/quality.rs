//! The settings that trade speed for looks.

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

/// For every command that has `--quality`.
pub(crate) const QUALITY_HELP: &str = "Set preset (low, medium, high), output_transform (none, srgb, aces), exposure \
    (a factor), msaa (1, 4), shadows, lod, portals, cull (on, off), lod_error (pixels) or render_scale (0.25 to 1)";

/// How linear light becomes a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputTransform {
    /// Clipped at 1, and stored as it is.
    None,
    /// Clipped at 1, and put on the sRGB curve.
    Srgb,
    /// Rolled off by a fit to the ACES film curve, and put on the sRGB curve.
    #[default]
    Aces,
}

/// How much work a frame is worth. It sets the shadows' size and filter, and the default of `msaa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// One sample a pixel, and small, hard shadows. A window also draws fewer pixels while it moves slowly.
    Low,
    /// Four samples, and soft shadows.
    Medium,
    /// Four samples, and soft shadows with four times the texels.
    High,
}

impl Preset {
    /// The one that keeps a window interactive on this kind of adapter.
    pub(crate) fn suiting(adapter: wgpu::DeviceType) -> Self {
        match adapter {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    /// Texels along the side of each shadow map.
    pub(crate) fn shadow_side(self) -> u32 {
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
    /// Unless told, a window's follows from its adapter, and a shot's is high.
    pub(crate) preset: Option<Preset>,
    /// What light is multiplied by before the output transform.
    pub(crate) exposure: f32,
    /// How linear light becomes a pixel.
    pub(crate) output_transform: OutputTransform,
    /// Whether each pixel has four samples. Unless told, the preset decides.
    pub(crate) msaa: Option<bool>,
    /// Whether the brightest directional light casts shadows.
    pub(crate) shadows: bool,
    /// Whether coarse levels and proxies stand in for distant content.
    pub(crate) lod: bool,
    /// The pixels by which a coarse level or proxy may stray from the real thing.
    pub(crate) lod_error: f32,
    /// Whether rooms are culled through their portals.
    pub(crate) portals: bool,
    /// Whether what no pass can see is left out.
    pub(crate) cull: bool,
    /// The share of a picture's width and height that is drawn, and then enlarged. Unless told it is 1,
    /// but a window at the low preset lowers it while the picture moves.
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

/// One `KEY=VALUE`, checked. Collect them into a [`Quality`]; of two with one key, the later wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QualitySetting(String);

/// Why some text is not a [`QualitySetting`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QualityError(String);

impl Quality {
    fn set(&mut self, setting: &str) -> Result<(), QualityError> {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let given = Given { key, value };
        match key {
            "preset" => self.preset = given.choice(PRESETS)?,
            "output_transform" => self.output_transform = given.choice(TRANSFORMS)?,
            "exposure" => self.exposure = given.number("a factor", 1e-4, 1e4)?,
            "msaa" => self.msaa = given.choice(SAMPLES)?,
            "shadows" => self.shadows = given.choice(SWITCH)?,
            "lod" => self.lod = given.choice(SWITCH)?,
            "lod_error" => self.lod_error = given.number("a number of pixels", 0.1, 100.0)?,
            "portals" => self.portals = given.choice(SWITCH)?,
            "cull" => self.cull = given.choice(SWITCH)?,
            "render_scale" if value == "auto" => self.render_scale = None,
            "render_scale" => self.render_scale = Some(given.number("auto, or a number", 0.25, 1.0)?),
            _ => {
                let keys = listed(&self.settings().map(|(key, _)| key));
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

    /// The preset, where no adapter has chosen one.
    pub(crate) fn preset(&self) -> Preset {
        self.preset.unwrap_or(Preset::High)
    }

    pub(crate) fn samples(&self) -> u32 {
        if self.msaa.unwrap_or(self.preset() != Preset::Low) { 4 } else { 1 }
    }

    /// The pixels of error allowed, or none if only the finest detail will do.
    pub(crate) fn tolerance(&self) -> Option<f32> {
        self.lod.then_some(self.lod_error)
    }
}

/// A setting that is being read.
struct Given<'a> {
    key: &'a str,
    value: &'a str,
}

impl Given<'_> {
    fn choice<T: Copy>(&self, choices: Choices<T>) -> Result<T, QualityError> {
        let found = choices.iter().find(|(name, _)| *name == self.value).map(|&(_, choice)| choice);
        found.ok_or_else(|| self.refuse(&listed(&Vec::from_iter(choices.iter().map(|&(name, _)| name)))))
    }

    fn number(&self, what: &str, least: f32, most: f32) -> Result<f32, QualityError> {
        let found = self.value.parse().ok().filter(|number| (least..=most).contains(number));
        found.ok_or_else(|| self.refuse(&format!("{what} from {least} to {most}")))
    }

    fn refuse(&self, expected: &str) -> QualityError {
        QualityError(format!("write {}=VALUE, where VALUE is {expected}", self.key))
    }
}

fn name_of<T: PartialEq>(value: T, choices: Choices<T>) -> String {
    choices.iter().filter(|(_, choice)| *choice == value).map(|&(name, _)| name).collect()
}

/// Such as "a, b or c".
fn listed(names: &[&str]) -> String {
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
        for (text, cure) in refusals {
            let message = text.parse::<QualitySetting>().unwrap_err().to_string();
            assert!(message.contains(cure), "{text}: {message}");
        }
    }
}
