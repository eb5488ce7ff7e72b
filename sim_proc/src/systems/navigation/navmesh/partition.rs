//! Divides the walkable voxels into the regions that rerecast outlines.
//!
//! Its own watershed can leave a post as a hole in a region, and its later steps then fail or pave
//! the hole over. A sweep gives each region one run of voxels in a row, so none has a hole or lies
//! above itself. It is also several times quicker.

use rerecast::{CompactHeightfield, RegionId};

use super::grid::BORDER_VOXELS;

/// Rerecast's numbers for the neighbours at lesser x and lesser z.
const WEST: u8 = 0;
const NORTH: u8 = 3;
/// The regions that stand for the four borders come first.
const FIRST_REGION: u16 = 5;

/// Voxels that are joined along a row.
#[derive(Default)]
struct Run {
    spans: Vec<usize>,
    /// The regions of the row before that it touches.
    behind: Vec<u16>,
}

pub(super) fn partition(field: &mut CompactHeightfield) -> Result<(), &'static str> {
    paint_borders(field);
    let mut next = FIRST_REGION;
    let mut run_of = vec![None; field.spans.len()];
    for z in BORDER_VOXELS..field.height - BORDER_VOXELS {
        let runs = runs_in_row(field, z, &mut run_of);
        let mut heirs = vec![0_u16; usize::from(next)];
        runs.iter().flat_map(|run| &run.behind).for_each(|&region| heirs[usize::from(region)] += 1);
        for run in runs {
            // Where runs fork or join, each begins a new region.
            let region = match run.behind[..] {
                [only] if heirs[usize::from(only)] == 1 => only,
                _ if next == RegionId::BORDER_REGION.bits() => return Err("it has too many separate places to stand"),
                _ => {
                    next += 1;
                    next - 1
                }
            };
            run.spans.into_iter().for_each(|span| field.spans[span].region = region.into());
        }
    }
    (field.max_region, field.border_size) = (next.into(), BORDER_VOXELS);
    Ok(())
}

fn paint_borders(field: &mut CompactHeightfield) {
    let far = field.width - BORDER_VOXELS;
    for z in 0..field.height {
        for x in 0..field.width {
            let Some(border) = [z < BORDER_VOXELS, z >= far, x < BORDER_VOXELS, x >= far].iter().position(|&is| is)
            else {
                continue;
            };
            for span in field.cell_at(x, z).index_range().filter(|&span| field.areas[span].is_walkable()) {
                field.spans[span].region = RegionId::from(border as u16 + 1) | RegionId::BORDER_REGION;
            }
        }
    }
}

/// `run_of` is given each span's place among the runs of its row.
fn runs_in_row(field: &CompactHeightfield, z: u16, run_of: &mut [Option<usize>]) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for x in BORDER_VOXELS..field.width - BORDER_VOXELS {
        for span in field.cell_at(x, z).index_range().filter(|&span| field.areas[span].is_walkable()) {
            let neighbour = |direction, x, z| {
                Some(field.cell_at(x, z).index() as usize + usize::from(field.spans[span].con(direction)?))
            };
            let index = neighbour(WEST, x - 1, z).and_then(|west| run_of[west]).unwrap_or_else(|| {
                runs.push(Run::default());
                runs.len() - 1
            });
            run_of[span] = Some(index);
            let run = &mut runs[index];
            run.spans.push(span);
            let north = neighbour(NORTH, x, z - 1).filter(|&north| run_of[north].is_some());
            let behind = north.map(|north| field.spans[north].region.bits());
            run.behind.extend(behind.filter(|region| !run.behind.contains(region)));
        }
    }
    runs
}
