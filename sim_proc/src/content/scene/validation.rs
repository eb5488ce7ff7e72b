//! The checks that span a scene's tables: on its entities' names, and on their number.

use std::collections::HashSet;

use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use crate::content::Invalid;
use crate::content::error::{at_most, require, suggest};
use crate::limits::{MAX_COORDINATE, MAX_SCATTER_CELLS, MAX_SCATTERS, MAX_SCENE_ENTITIES, MAX_UNFROZEN_ENTITIES};

impl Scene {
    /// Checks what a world assumes of its scene. Every parsed scene passes, so one from a save must too.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.settings.validate()?;
        for EntityPlacement { spawn, repeat, on_planet, .. } in &self.placements {
            let is_sound =
                on_planet.is_none_or(|grid| grid.chart.is_sound() && grid.bounds.farthest() <= 4.0 * MAX_COORDINATE);
            require(is_sound, "repeat", "lies nowhere on its planet", "shorten its `step`")?;
            spawn.validate()?;
            repeat.map_or(Ok(()), |repeat| repeat.validate(spawn.position))?;
        }
        self.scatters.iter().try_for_each(|scatter| scatter.validate(self.settings.cell_size))?;
        self.validate_joints()?;
        self.validate_engines()?;
        self.validate_water_count()?;
        check_count(self)
    }
}

pub(in crate::content) fn check_names(placements: &[EntityPlacement], followed: Option<&str>) -> Result<(), Invalid> {
    let mut names = HashSet::new();
    for (index, placement) in placements.iter().enumerate().filter(|(_, placement)| placement.repeat.is_none()) {
        if let Some(name) = placement.spawn.name.as_deref().filter(|name| !names.insert(*name)) {
            let problem = format!("is \"{name}\", which an earlier entity has");
            return Err(Invalid::new(format!("entity[{index}].name"), problem, "give each entity its own name"));
        }
    }
    let Some(missing) = followed.filter(|name| !names.contains(name)) else { return Ok(()) };
    let mut names: Vec<&str> = names.into_iter().collect();
    names.sort_unstable();
    let problem = format!("is \"{missing:.60}\", and no entity without `repeat` has that name");
    Err(Invalid::new("camera.follow", problem, suggest(missing, &names)))
}

/// Refuses a repeat that has more copies around one observer than could be live.
fn check_crowding(scene: &Scene) -> Result<(), Invalid> {
    let Some(radius) = scene.settings.live_radius else { return Ok(()) };
    let width = 2.0 * radius + scene.settings.cell_size.metres();
    for (index, placement) in scene.placements.iter().enumerate() {
        let near = placement.repeat.map_or(1, |repeat| repeat.copies_within(width));
        if near > MAX_UNFROZEN_ENTITIES {
            let problem = format!("puts {near} copies around one observer, and {MAX_UNFROZEN_ENTITIES} can be live");
            let help = "spread them out, or lower `live_radius` and `cell_size` in [world]";
            return Err(Invalid::new(format!("entity[{index}].repeat"), problem, help));
        }
    }
    Ok(())
}

fn check_count(scene: &Scene) -> Result<(), Invalid> {
    let (limit, or_else) = match scene.settings.live_radius {
        Some(_) => (MAX_SCENE_ENTITIES, ""),
        None => (MAX_UNFROZEN_ENTITIES, ", or set `live_radius` in [world] so that far ones can freeze"),
    };
    at_most("scatter", scene.scatters.len(), MAX_SCATTERS, "tables")?;
    check_crowding(scene)?;
    let placed = scene.placements.iter().enumerate().map(|(index, it)| ("entity", index, ".repeat", Some(it.copies())));
    let scattered = scene.scatters.iter().enumerate().map(|(index, scatter)| ("scatter", index, "", scatter.total()));
    let mut total = 0_u64;
    for (table, index, key, count) in placed.chain(scattered) {
        total = total.saturating_add(count.unwrap_or(0));
        let (problem, help) = match count {
            None if scene.settings.live_radius.is_none() => {
                ("has no bounds".to_owned(), "give it an `area`".to_owned())
            }
            _ if total > limit => (format!("brings the scene to {total} entities"), format!("use at most {limit}")),
            _ => continue,
        };
        return Err(Invalid::new(format!("{table}[{index}]{key}"), problem, help + or_else));
    }
    Ok(())
}

/// Refuses a scatter that has more entities around one observer than could be live, or too many cells to search.
pub(in crate::content) fn check_scatters(scene: &Scene) -> Result<(), Invalid> {
    let cell = scene.settings.cell_size.metres();
    let width = scene.settings.live_radius.map_or(f64::INFINITY, |radius| 2.0 * radius + cell);
    for (index, scatter) in scene.scatters.iter().enumerate() {
        let (entities, sides) = scatter.count_within(width);
        let cells = (sides / cell).ceil().element_product() as u64;
        let (problem, help) = if entities > MAX_UNFROZEN_ENTITIES {
            let problem =
                format!("puts {entities} entities around one observer, and {MAX_UNFROZEN_ENTITIES} can be live");
            (problem, "thin it out, or lower `live_radius` and `cell_size` in [world]")
        } else if cells > MAX_SCATTER_CELLS {
            let problem = format!("spans {cells} live cells, and the limit is {MAX_SCATTER_CELLS}");
            (problem, "narrow its `area`, or in [world] set a smaller `live_radius` or a larger `cell_size`")
        } else {
            continue;
        };
        return Err(Invalid::new(format!("scatter[{index}]"), problem, help));
    }
    Ok(())
}
