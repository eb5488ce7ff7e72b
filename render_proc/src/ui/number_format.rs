//! Formats numbers for the HUD.

/// Formats a number with commas between thousands.
pub fn with_thousands(number: f64, decimals: usize) -> String {
    let mut text = format!("{number:.decimals$}");
    let (start, mut end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while end > start + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

pub fn format_speed(metres: f64) -> String {
    match metres {
        ..1.0 => format!("{:.1} cm/s", metres * 100.0),
        ..1000.0 => format!("{metres:.1} m/s"),
        _ => format!("{} km/s", with_thousands(metres / 1000.0, 1)),
    }
}

/// Formats three lengths to the centimetre.
pub fn format_lengths(metres: glam::DVec3) -> String {
    metres.to_array().map(|metres| with_thousands(metres, 2)).join("  ")
}
