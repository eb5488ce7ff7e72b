//! The US Standard Atmosphere of 1976 (NOAA, NASA and the US Air Force): its equations up to 86 km, and its tables above.

/// The gas constant of the standard's air, in J/(kg·K).
pub(in crate::content) const GAS_CONSTANT: f64 = 8_314.32 / 28.9644;
/// In m/s². It also turns a specific impulse into an exhaust speed.
pub(crate) const STANDARD_GRAVITY: f64 = 9.80665;
/// The Earth's radius in metres, which turns a height into a geopotential one.
const RADIUS: f64 = 6_356_766.0;
/// The standard's lowest height. The air is the same all the way down from there.
const LOWEST: f64 = -5e3;

/// The geopotential height at which each layer starts, and its lapse rate in kelvins a metre.
const LAYERS: [(f64, f64); 7] =
    [(0.0, -6.5e-3), (11e3, 0.0), (20e3, 1e-3), (32e3, 2.8e-3), (47e3, 0.0), (51e3, -2.8e-3), (71e3, -2e-3)];

/// The height, density, pressure and temperature.
pub(super) const UPPER: [[f64; 4]; 23] = [
    [86e3, 6.958e-6, 3.7338e-1, 186.87],
    [90e3, 3.416e-6, 1.8359e-1, 186.87],
    [95e3, 1.393e-6, 7.5966e-2, 188.42],
    [100e3, 5.604e-7, 3.2011e-2, 195.08],
    [110e3, 9.708e-8, 7.1042e-3, 240.0],
    [120e3, 2.222e-8, 2.5382e-3, 360.0],
    [130e3, 8.152e-9, 1.2505e-3, 469.27],
    [140e3, 3.831e-9, 7.2028e-4, 559.63],
    [150e3, 2.076e-9, 4.5422e-4, 634.39],
    [160e3, 1.233e-9, 3.0395e-4, 696.29],
    [180e3, 5.194e-10, 1.5271e-4, 790.07],
    [200e3, 2.541e-10, 8.4736e-5, 854.56],
    [250e3, 6.073e-11, 2.4767e-5, 941.33],
    [300e3, 1.916e-11, 8.7704e-6, 976.01],
    [350e3, 7.014e-12, 3.4498e-6, 990.06],
    [400e3, 2.803e-12, 1.4518e-6, 995.83],
    [450e3, 1.184e-12, 6.4468e-7, 998.22],
    [500e3, 5.215e-13, 3.0236e-7, 999.24],
    [600e3, 1.137e-13, 8.2130e-8, 999.85],
    [700e3, 3.070e-14, 3.1908e-8, 999.97],
    [800e3, 1.136e-14, 1.7036e-8, 999.99],
    [900e3, 5.759e-15, 1.0873e-8, 1000.0],
    [1000e3, 3.561e-15, 7.5138e-9, 1000.0],
];

/// The same, at a height of up to 86 km.
pub(super) fn lower(height: f64) -> [f64; 4] {
    let geopotential = RADIUS * height.max(LOWEST) / (RADIUS + height.max(LOWEST));
    let (mut temperature, mut pressure) = (288.15, 101_325.0);
    for (index, (start, lapse)) in LAYERS.into_iter().enumerate() {
        let end = LAYERS.get(index + 1).map_or(geopotential, |next| next.0.min(geopotential));
        let (rise, hydrostatic) = (end - start, -STANDARD_GRAVITY / GAS_CONSTANT);
        pressure *= match lapse {
            0.0 => libm::exp(hydrostatic * rise / temperature),
            _ => libm::pow(1.0 + lapse * rise / temperature, hydrostatic / lapse),
        };
        temperature += lapse * rise;
        if end == geopotential {
            break;
        }
    }
    [height, pressure / (GAS_CONSTANT * temperature), pressure, temperature]
}
