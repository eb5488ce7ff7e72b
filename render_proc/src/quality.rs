//! The settings that trade speed for looks.

use std::str::FromStr;

/// How linear light becomes a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputTransform {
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

/// Every quality key.
///
/// ```
/// use farfield_render::Quality;
///
/// let quality: Quality = ["shadows=off".parse()?, "msaa=1".parse()?].into_iter().collect();
/// assert!(!quality.shadows && quality.lod);
/// # Ok::<(), farfield_render::QualityError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// Unless told, a window's follows from its adapter, and a shot's is high.
    pub preset: Option<Preset>,
    /// What light is multiplied by before the output transform.
    pub exposure: f32,
    /// How linear light becomes a pixel.
    pub output_transform: OutputTransform,
    /// Whether each pixel has four samples. Unless told, the preset decides.
    pub msaa: Option<bool>,
    /// Whether the brightest directional light casts shadows.
    pub shadows: bool,
    /// Whether coarse levels and proxies stand in for distant content.
    pub lod: bool,
    /// The pixels by which a coarse level or proxy may stray from the real thing.
    pub lod_error: f32,
    /// Whether rooms are culled through their portals.
    pub portals: bool,
    /// The share of a picture's width and height that is drawn, and then enlarged. Unless told it is 1,
    /// but a window at the low preset lowers it while the picture moves.
    pub render_scale: Option<f32>,
}

impl Default for Quality {
    fn default() -> Self {
        let output_transform = OutputTransform::default();
        Self {
            preset: None,
            exposure: 1.0,
            output_transform,
            msaa: None,
            shadows: true,
            lod: true,
            lod_error: 1.5,
            portals: true,
            render_scale: None,
        }
    }
}

/// One `KEY=VALUE`, checked. Collect them into a [`Quality`]; of two with one key, the later wins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum QualitySetting {
    /// `preset=auto|low|medium|high`
    Preset(Option<Preset>),
    /// `exposure=FACTOR`
    Exposure(f32),
    /// `output_transform=none|srgb|aces`
    OutputTransform(OutputTransform),
    /// `msaa=1|4`
    Msaa(bool),
    /// `shadows=on|off`
    Shadows(bool),
    /// `lod=on|off`
    Lod(bool),
    /// `lod_error=PIXELS`
    LodError(f32),
    /// `portals=on|off`
    Portals(bool),
    /// `render_scale=SHARE`
    RenderScale(f32),
}

/// Why some text is not a [`QualitySetting`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QualityError {
    /// There is no such key.
    #[error(
        "`{0}` is not a quality key; use preset, output_transform, exposure, msaa, shadows, lod, lod_error, portals or render_scale"
    )]
    Key(String),
    /// The value is missing, or doesn't suit the key.
    #[error("write {key}=VALUE, where VALUE is {expected}")]
    Value {
        /// The key.
        key: String,
        /// What it takes.
        expected: &'static str,
    },
}

impl FromStr for QualitySetting {
    type Err = QualityError;

    fn from_str(text: &str) -> Result<Self, QualityError> {
        let (key, value) = text.split_once('=').unwrap_or((text, ""));
        let either = |no, yes| (value == no || value == yes).then_some(value == yes);
        let switch = |setting: fn(bool) -> Self| (either("off", "on").map(setting), "on or off");
        let number = |least, most| value.parse().ok().filter(|number| (least..=most).contains(number));
        let (setting, expected) = match key {
            "output_transform" => {
                let transform = match value {
                    "none" => Some(OutputTransform::None),
                    "srgb" => Some(OutputTransform::Srgb),
                    "aces" => Some(OutputTransform::Aces),
                    _ => None,
                };
                (transform.map(Self::OutputTransform), "none, srgb or aces")
            }
            "preset" => {
                let presets = [
                    ("auto", None),
                    ("low", Some(Preset::Low)),
                    ("medium", Some(Preset::Medium)),
                    ("high", Some(Preset::High)),
                ];
                let preset = presets.into_iter().find(|(name, _)| *name == value);
                (preset.map(|(_, preset)| Self::Preset(preset)), "auto, low, medium or high")
            }
            "exposure" => (number(1e-4, 1e4).map(Self::Exposure), "a factor from 0.0001 to 10000"),
            "msaa" => (either("1", "4").map(Self::Msaa), "1 or 4"),
            "shadows" => switch(Self::Shadows),
            "lod" => switch(Self::Lod),
            "portals" => switch(Self::Portals),
            "lod_error" => (number(0.1, 100.0).map(Self::LodError), "a number of pixels from 0.1 to 100"),
            "render_scale" => (number(0.25, 1.0).map(Self::RenderScale), "a number from 0.25 to 1"),
            _ => return Err(QualityError::Key(key.into())),
        };
        setting.ok_or_else(|| QualityError::Value { key: key.into(), expected })
    }
}

impl FromIterator<QualitySetting> for Quality {
    fn from_iter<I: IntoIterator<Item = QualitySetting>>(settings: I) -> Self {
        let mut quality = Self::default();
        for setting in settings {
            match setting {
                QualitySetting::Preset(preset) => quality.preset = preset,
                QualitySetting::Exposure(factor) => quality.exposure = factor,
                QualitySetting::OutputTransform(transform) => quality.output_transform = transform,
                QualitySetting::Msaa(on) => quality.msaa = Some(on),
                QualitySetting::Shadows(on) => quality.shadows = on,
                QualitySetting::Lod(on) => quality.lod = on,
                QualitySetting::LodError(pixels) => quality.lod_error = pixels,
                QualitySetting::Portals(on) => quality.portals = on,
                QualitySetting::RenderScale(share) => quality.render_scale = Some(share),
            }
        }
        quality
    }
}

impl Quality {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_setting_of_a_key_wins() {
        let settings = ["msaa=4", "output_transform=none", "msaa=1", "lod_error=3"];
        let quality: Quality = settings.iter().map(|text| text.parse::<QualitySetting>().unwrap()).collect();
        assert_eq!((quality.msaa, quality.output_transform), (Some(false), OutputTransform::None));
        assert_eq!(quality.tolerance(), Some(3.0));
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
