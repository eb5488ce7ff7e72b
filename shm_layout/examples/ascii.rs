//! A complete renderer, which draws a running world in the terminal with lighting and a depth buffer.
//!
//! ```sh
//! farfield run tumble --headless &
//! cargo run -p farfield-shm --example ascii
//! ```

use std::io::Write;
use std::time::Duration;

use farfield_shm::glam::{Vec2, Vec3, Vec4, vec2};
use farfield_shm::kit::{Frame, Settings, Viewer};
use farfield_shm::wire::Topology;
use farfield_shm::{NAME_VARIABLE, WorldName};

/// Each character is two pixels, one above the other.
const SIZE: [u32; 2] = [120, 64];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name: WorldName = std::env::var(NAME_VARIABLE).map_or(Ok(WorldName::default()), |name| name.parse())?;
    let mut viewer = Viewer::attach(&name, Settings::default());
    loop {
        std::thread::sleep(Duration::from_millis(50));
        let Some(frame) = viewer.frame(None, SIZE) else { continue };
        let (pixels, width) = (draw(&frame), SIZE[0] as usize);
        let rgb = |color: Vec3| color.powf(1.0 / 2.2).to_array().map(|value| ((value * 255.0) as u8).to_string());
        let mut text = String::from("\x1b[H");
        for rows in pixels.chunks(2 * width) {
            for (upper, lower) in rows.iter().zip(&rows[width..]) {
                text += &format!("\x1b[38;2;{};48;2;{}m▀", rgb(upper.0).join(";"), rgb(lower.0).join(";"));
            }
            text += "\x1b[0m\n";
        }
        writeln!(std::io::stdout(), "{text}tick {}, {} objects\x1b[J", frame.info.tick, frame.objects.len())?;
    }
}

/// Returns the colour and depth of each pixel.
fn draw(frame: &Frame) -> Vec<(Vec3, f32)> {
    let mut pixels = vec![(frame.environment.horizon, f32::INFINITY); (SIZE[0] * SIZE[1]) as usize];
    let (sunlight, to_sun) = frame.lamps.first().map_or((Vec3::ZERO, Vec3::Y), |sun| (sun.color, -sun.direction));
    for draw in frame.draws.iter().filter(|draw| draw.mesh.topology == Topology::TRIANGLES) {
        let albedo = (frame.objects[draw.object].color * Vec4::from(draw.material.base_color)).truncate();
        let clip_from_mesh = frame.projection * frame.view * draw.matrix;
        for triangle in draw.mesh.indices[draw.indices.clone()].as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| draw.mesh.positions[index as usize]);
            let normal = draw.matrix.transform_vector3(b - a).cross(draw.matrix.transform_vector3(c - a));
            let normal = if draw.mirrored { -normal } else { normal }.normalize_or_zero();
            let light = frame.environment.sky * 0.6 + sunlight * 0.5 * normal.dot(to_sun).max(0.0);
            let corners = [a, b, c].map(|corner| clip_from_mesh * corner.extend(1.0));
            fill(&mut pixels, corners, albedo * light + draw.material.emissive);
        }
    }
    pixels
}

/// Rasterises a triangle in homogeneous coordinates, so one that passes behind the camera needs no clipping.
fn fill(pixels: &mut [(Vec3, f32)], corners: [Vec4; 3], color: Vec3) {
    let size = vec2(SIZE[0] as f32, SIZE[1] as f32);
    let [a, b, c] = corners.map(|clip| ((vec2(clip.x, -clip.y) + clip.w) * size / 2.0).extend(clip.w).as_dvec3());
    let edges = [b.cross(c), c.cross(a), a.cross(b)].map(|edge| edge / a.dot(b.cross(c)));
    let [p, q, r] = [a, b, c].map(|corner| (corner.truncate() / corner.z).as_vec2());
    let ahead = a.z > 0.0 && b.z > 0.0 && c.z > 0.0;
    let (min, max) = if ahead { (p.min(q).min(r), p.max(q).max(r).ceil().min(size)) } else { (Vec2::ZERO, size) };
    for y in min.y as u32..max.y as u32 {
        for x in min.x as u32..max.x as u32 {
            let weights = edges.map(|edge| edge.x * (f64::from(x) + 0.5) + edge.y * (f64::from(y) + 0.5) + edge.z);
            let (pixel, distance) =
                (&mut pixels[(y * SIZE[0] + x) as usize], weights.iter().sum::<f64>().recip() as f32);
            if weights.iter().all(|&weight| weight >= 0.0) && distance < pixel.1 {
                *pixel = (color, distance);
            }
        }
    }
}
