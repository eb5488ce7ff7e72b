//! The content of a tile: a glTF model, alone or in a b3dm, i3dm or cmpt file.

use farfield_shm::wire::BlobId;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::feature_table::{FROM_Z_UP, FeatureTable};
use super::folder::{malformed, take, take_words};
use super::manifest::UpAxis;
use crate::content::assets::{TileImport, TileModel};
use crate::content::error::{COORDINATE_RANGE, all_within};
use crate::content::{Extent, Invalid, Library};

/// The most cmpt files that may be within each other.
const MAX_NESTING: usize = 8;
/// The least scale of an instance that is not left out.
const MIN_SCALE: f64 = 1e-9;

/// One place where a content's model stands in its space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContentInstance {
    pub position: DVec3,
    pub rotation: DQuat,
    /// It is positive.
    pub scale: DVec3,
    pub extent: Extent,
}

/// A content, imported.
pub(super) struct Content {
    pub model: BlobId,
    pub instances: Vec<ContentInstance>,
    pub warnings: Vec<String>,
}

/// Returns the contents that a file holds: itself, unless it is a composite.
pub(super) fn split_composite(bytes: &[u8]) -> Result<Vec<&[u8]>, Invalid> {
    let (mut found, mut left) = (Vec::new(), vec![(bytes, 0)]);
    while let Some((mut rest, depth)) = left.pop() {
        if !rest.starts_with(b"cmpt") {
            found.push(rest);
            continue;
        } else if depth == MAX_NESTING {
            return Err(malformed(format!("has composites nested over {MAX_NESTING} deep")));
        }
        let [_, _, _, count] = take_words(&mut rest)?;
        for _ in 0..count {
            let [_, _, length] = take_words(&mut { rest })?;
            left.push((take(&mut rest, length.max(12), "inner tile")?, depth + 1));
        }
    }
    Ok(found)
}

/// Imports one content that is no composite, unless it has nothing to draw. `transform` takes the tile's coordinates to
/// its space's, and `import` says how to read what it names.
pub(super) fn import_content(
    bytes: &[u8],
    (transform, up): (DAffine3, UpAxis),
    import: TileImport<'_>,
    library: &Library,
) -> Result<Option<Content>, Invalid> {
    let z_from_model = match up {
        UpAxis::X => DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X),
        UpAxis::Y => FROM_Z_UP.transpose(),
        UpAxis::Z => DMat3::IDENTITY,
    };
    let (model, placements) = match bytes.first_chunk::<4>() {
        Some(b"i3dm") => {
            let (table, body, [is_embedded]) = sections(bytes)?;
            let instances = table.instances()?;
            let uri = String::from_utf8_lossy(if is_embedded == 0 { body } else { &[] });
            let fetched = (is_embedded == 0).then(|| (import.fetch)(uri.trim_end_matches([' ', '\0']))).transpose()?;
            // What that model names in turn is beside it.
            let folder = &uri[..uri.rfind('/').map_or(0, |slash| slash + 1)];
            let fetch = |name: &str| (import.fetch)(&format!("{folder}{name}"));
            let import = TileImport { fetch: &fetch, ..import };
            let Some(model) = import.model(fetched.as_deref().unwrap_or(body), z_from_model, library)? else {
                return Ok(None);
            };
            let origin = DAffine3::from_translation(model.origin + model.centre);
            (model, Vec::from_iter(instances.into_iter().map(|instance| transform * instance * origin)))
        }
        Some(b"pnts" | b"vctr" | b"geom") => {
            let problem = format!("is a {} file, which is not read", String::from_utf8_lossy(&bytes[..4]));
            return Err(Invalid::new(
                "",
                problem,
                "convert it to glb with `3d-tiles-tools upgrade --targetVersion 1.1`",
            ));
        }
        magic => {
            let batched = (magic == Some(b"b3dm")).then(|| sections::<0>(bytes)).transpose()?;
            let (centre, body) =
                batched.map_or(Ok((DVec3::ZERO, bytes)), |(table, body, _)| table.centre().map(|it| (it, body)))?;
            let Some(model) = import.model(body, transform.matrix3 * z_from_model, library)? else { return Ok(None) };
            let origin = transform.transform_point3(centre + model.centre) + model.origin;
            (model, vec![DAffine3::from_translation(origin)])
        }
    };
    let instances =
        placements.into_iter().filter_map(|it| instance_of(&model, it).transpose()).collect::<Result<Vec<_>, _>>()?;
    Ok((!instances.is_empty()).then_some(Content { model: model.model, instances, warnings: model.warnings }))
}

/// Returns the feature table and the body of a b3dm or i3dm file, and the `N` words that end its header.
fn sections<const N: usize>(mut bytes: &[u8]) -> Result<(FeatureTable<'_>, &[u8], [u64; N]), Invalid> {
    let [_, version, length] = take_words(&mut { bytes })?;
    if version != 1 {
        return Err(malformed(format!("is of version {version}")));
    }
    let mut rest = take(&mut bytes, length, "declared length")?;
    let [_, _, _, json, binary, batch_json, batch_binary] = take_words(&mut rest)?;
    let more = take_words(&mut rest)?;
    let table =
        FeatureTable::parse(take(&mut rest, json, "feature table")?, take(&mut rest, binary, "feature table")?)?;
    take(&mut rest, batch_json + batch_binary, "batch table")?;
    Ok((table, rest, more))
}

fn instance_of(model: &TileModel, placement: DAffine3) -> Result<Option<ContentInstance>, Invalid> {
    let reach = model.extent.transformed(placement);
    let is_in_range = placement.is_finite()
        && [reach.min, reach.max].iter().all(|&end| all_within::<f64>("", end, COORDINATE_RANGE).is_ok());
    if !is_in_range {
        return Err(malformed("is placed out of range"));
    }
    let DMat3 { x_axis, y_axis, z_axis } = placement.matrix3;
    let scale = DVec3::new(x_axis.length(), y_axis.length(), z_axis.length());
    let (right, position) = (x_axis / scale.x, placement.translation);
    let Some(up) = y_axis.reject_from_normalized(right).try_normalize().filter(|_| scale.min_element() >= MIN_SCALE)
    else {
        return Ok(None);
    };
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up))).normalize();
    let extent = model.extent.transformed(DAffine3::from_scale_rotation_translation(scale, rotation, position));
    Ok(Some(ContentInstance { position, rotation, scale, extent }))
}
