//! Writing a scene as Farfield reads it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::car;
use crate::scene::{Body, FRICTION, GRAVITY, Joint, Scene, Shape, TICK_RATE, Terrain};

/// Writes `NAME.toml`, with `NAME.png` if it has terrain, and returns the first's path.
pub fn write(scene: &Scene, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let mut text = format!("format = 1\n[world]\ngravity = [0, -{GRAVITY}, 0]\ntick_rate = {TICK_RATE}\n");
    if let Some(terrain @ Terrain { spacing, scale, .. }) = &scene.terrain {
        write_height_map(terrain, &folder.join(format!("{name}.png")))?;
        text += &format!(
            "[terrain]\nheightmap = '{name}.png'\nspacing = {spacing}\nheight_scale = {scale}\nfriction = {FRICTION}\n"
        );
    }
    for (index, body) in scene.bodies.iter().enumerate() {
        text += &entity(body);
        if scene.has_wheels {
            text += &wheels();
        }
        if !scene.joints.is_empty() {
            text += &format!("name = 'part{index}'\n");
        }
    }
    text.extend(scene.joints.iter().map(joint));
    let path = folder.join(format!("{name}.toml"));
    fs::write(&path, text).map(|()| path)
}

fn entity(&Body { shape, pose, is_dynamic }: &Body) -> String {
    let motion = if is_dynamic {
        format!("body = 'dynamic'\ncan_sleep = false\nmass = {}\n", shape.mass())
    } else {
        String::new()
    };
    let shape = match shape {
        Shape::Box(half) => format!("box = {:?}", (half * 2.0).to_array()),
        Shape::Capsule { radius, half_length } => {
            format!("capsule = {{ radius = {radius}, height = {} }}", 2.0 * (half_length + radius))
        }
    };
    let (position, rotation) = (pose.position.to_array(), pose.rotation.to_array());
    format!(
        "[[entity]]\nshape = {{ {shape} }}\nposition = {position:?}\nrotation = {rotation:?}\nfriction = {FRICTION}\n{motion}"
    )
}

fn wheels() -> String {
    let (radius, travel, torque) = (car::RADIUS, car::TRAVEL, car::TORQUE);
    let wheels = car::WHEELS.map(|(hub, steer)| {
        let (position, steer) = (hub.to_array(), steer.to_degrees());
        format!("{{ position = {position:?}, steer = {steer}, radius = {radius}, travel = {travel}, torque = {torque}, friction = {FRICTION} }}")
    });
    format!("wheels = [{}]\ncontrols = {{ steer = 1, speed = {} }}\n", wheels.join(", "), car::SPEED)
}

fn joint(&Joint { body, base, anchor, axis, cone, limits }: &Joint) -> String {
    let line = format!("anchor = {:?}, axis = {:?}", anchor.to_array(), axis.to_array());
    let limits = limits.map(f64::to_degrees);
    let joint = match cone {
        Some(cone) => format!("ball = {{ {line}, cone = {}, twist = {limits:?} }}", cone.to_degrees()),
        None => format!("hinge = {{ {line}, limits = {limits:?} }}"),
    };
    format!("[[joint]]\nentity = 'part{body}'\nbase = 'part{base}'\njoint = {{ {joint} }}\n")
}

fn write_height_map(terrain: &Terrain, path: &Path) -> io::Result<()> {
    let mut encoder = png::Encoder::new(File::create(path)?, terrain.side as u32, terrain.side as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    let bytes: Vec<_> = terrain.heights.iter().flat_map(|height| height.to_be_bytes()).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
