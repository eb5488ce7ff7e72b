//! Numbers as people read them.

/// With a comma between thousands.
pub fn grouped(number: f64, decimals: usize) -> String {
    let mut text = format!("{number:.decimals$}");
    let (start, mut end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while end > start + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

pub fn per_second(metres: f64) -> String {
    match metres {
        ..1.0 => format!("{:.1} cm/s", metres * 100.0),
        ..1000.0 => format!("{metres:.1} m/s"),
        _ => format!("{} km/s", grouped(metres / 1000.0, 1)),
    }
}

/// Three lengths, to the centimetre.
pub fn triple(metres: glam::DVec3) -> String {
    metres.to_array().map(|metres| grouped(metres, 2)).join("  ")
}
