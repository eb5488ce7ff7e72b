//! One node of the static tree. Its instances are uploaded once, and culled in clusters.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat};

use super::backend::{Backend, LoadError};
use super::model::{LoadedModel, short_key};
use crate::coords::{Cell, SpaceId};
use crate::kit::scene::view::transformed_bounds;
use crate::wire::{BlobId, Bounds, Child, EntityId, Instance, Light, Look, Node, RoomId};

/// A cluster is split until it draws at most this many indices, so that culling it and choosing its LOD stay cheap
/// compared with drawing it.
const MAX_CLUSTER_INDICES: u64 = 8192;

/// A node blob, with its instances sorted into batches and clusters.
pub struct StaticNode<B: Backend> {
    /// The instance buffer, ordered by batch and then by cluster. `None` if there are no instances.
    pub instances: Option<B::Instances>,
    pub batches: Vec<StaticBatch<B>>,
    pub lights: Vec<Light>,
    pub children: Vec<Child>,
}

/// The instances of one group that share a model and a handedness.
pub struct StaticBatch<B: Backend> {
    pub space: SpaceId,
    pub cell: Cell,
    pub room: RoomId,
    pub model: Arc<LoadedModel<B>>,
    /// The node's table of looks.
    pub looks: Arc<[Look]>,
    pub mirrored: bool,
    /// The bounding box, relative to the cell's corner.
    pub bounds: Bounds,
    pub clusters: Vec<Cluster>,
}

/// Neighbouring instances that are culled together and drawn at one LOD.
pub struct Cluster {
    pub instances: Range<u32>,
    /// The bounding box, relative to the cell's corner.
    pub bounds: Bounds,
    /// The largest scale factor of any instance.
    pub max_scale: f32,
    /// Identifies the cluster from frame to frame, and usually from one version of its node to the next.
    pub key: u64,
    /// The first instance's transform. A cluster of a transparent model has only one instance.
    pub cell_from_model: Affine3A,
}

/// Returns an instance's transform, or `None` if it isn't finite or its rotation isn't a unit quaternion.
#[inline]
pub fn instance_transform(instance: &Instance) -> Option<Affine3A> {
    let rotation = Quat::from_array(instance.rotation);
    let is_valid =
        instance.offset.is_finite() && instance.scale.is_finite() && (rotation.length_squared() - 1.0).abs() < 0.1;
    is_valid.then(|| Affine3A::from_scale_rotation_translation(instance.scale, rotation.normalize(), instance.offset))
}

#[inline]
pub fn is_mirrored(instance: &Instance) -> bool {
    instance.scale.signum().element_product() < 0.0
}

struct ClusterMember {
    instance: Instance,
    cell_from_model: Affine3A,
    bounds: Bounds,
}

impl<B: Backend> StaticNode<B> {
    /// `models` holds the model of each of the node's looks.
    pub fn new(
        id: BlobId,
        node: &Node,
        models: &[Option<Arc<LoadedModel<B>>>],
        backend: &B,
    ) -> Result<Self, LoadError> {
        let model_of = |instance: &Instance| models.get(instance.look as usize)?.as_ref();
        let (mut ordered, mut batches) = (Vec::with_capacity(node.contents.instances.len()), Vec::new());
        let looks: Arc<[Look]> = node.contents.looks.iter().collect();
        for group in node.contents.groups.iter() {
            let members = node.contents.instances_of(&group).iter().filter_map(|instance| {
                let (model, cell_from_model) = (model_of(&instance)?, instance_transform(&instance)?);
                let member = ClusterMember {
                    instance,
                    cell_from_model,
                    bounds: transformed_bounds(&model.bounds, &cell_from_model),
                };
                Some(((model.key, is_mirrored(&instance)), member))
            });
            let mut members: Vec<_> = members.collect();
            members.sort_by_key(|(key, _)| *key);
            for same_kind in members.chunk_by_mut(|a, b| a.0 == b.0) {
                let ((_, mirrored), first) = &same_kind[0];
                let (mirrored, Some(model)) = (*mirrored, model_of(&first.instance)) else { continue };
                let size = if model.is_transparent {
                    1
                } else {
                    (MAX_CLUSTER_INDICES / model.lod_index_counts[0]).max(1) as usize
                };
                let mut clusters = Vec::new();
                split_into_clusters(same_kind, size, short_key(id), &mut ordered, &mut clusters);
                let bounds = clusters.iter().map(|cluster| cluster.bounds).fold(Bounds::EMPTY, Bounds::union);
                let (space, cell) = (group.space, group.cell);
                batches.push(StaticBatch {
                    space,
                    cell,
                    room: group.room,
                    model: model.clone(),
                    looks: looks.clone(),
                    mirrored,
                    bounds,
                    clusters,
                });
            }
        }
        Ok(Self {
            instances: (!ordered.is_empty()).then(|| backend.instances(&ordered)).transpose()?,
            batches,
            lights: node.contents.lights.iter().collect(),
            children: node.children.iter().collect(),
        })
    }
}

/// Splits `members` at the median of their longest axis until no cluster has more than `size`. Neighbouring
/// clusters end up adjacent in `ordered`, so that one draw call can cover several.
fn split_into_clusters<K>(
    members: &mut [(K, ClusterMember)],
    size: usize,
    node: u64,
    ordered: &mut Vec<Instance>,
    out: &mut Vec<Cluster>,
) {
    let bounds = members.iter().map(|(_, member)| member.bounds).fold(Bounds::EMPTY, Bounds::union);
    if members.len() > size {
        let (axis, half) = ((bounds.max - bounds.min).max_position(), members.len() / 2);
        members.select_nth_unstable_by(half, |a, b| a.1.instance.offset[axis].total_cmp(&b.1.instance.offset[axis]));
        let (low, high) = members.split_at_mut(half);
        split_into_clusters(low, size, node, ordered, out);
        return split_into_clusters(high, size, node, ordered, out);
    }
    let start = ordered.len() as u32;
    ordered.extend(members.iter().map(|(_, member)| member.instance));
    let (_, first) = &members[0];
    out.push(Cluster {
        instances: start..ordered.len() as u32,
        bounds,
        max_scale: members.iter().map(|(_, member)| member.instance.scale.abs().max_element()).fold(0.0, f32::max),
        key: if first.instance.id == EntityId::NONE { node ^ u64::from(start) } else { first.instance.id.0 },
        cell_from_model: first.cell_from_model,
    });
}
