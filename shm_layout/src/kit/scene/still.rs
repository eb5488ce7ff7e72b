//! One node of still content, laid out for drawing: uploaded once, and culled in clusters.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat};

use super::art::short_key;
use super::volume::transformed;
use super::{Backend, Fault, Model};
use crate::coords::{Cell, SpaceId};
use crate::wire::{BlobId, Bounds, Child, EntityId, Instance, Light, Look, Node, RoomId};

/// A cluster is split until it draws no more indices than this, so that the cost of culling it and
/// choosing its detail stays small beside the cost of drawing it.
const CLUSTER_WEIGHT: u64 = 8192;

pub struct StillNode<B: Backend> {
    /// Batch after batch, cluster after cluster. Absent if there are none.
    pub instances: Option<B::Instances>,
    pub batches: Vec<Batch<B>>,
    pub lights: Vec<Light>,
    pub children: Vec<Child>,
}

/// The instances of one group that share a model and a handedness.
pub struct Batch<B: Backend> {
    pub space: SpaceId,
    pub cell: Cell,
    pub room: RoomId,
    pub model: Arc<Model<B>>,
    /// Its node's.
    pub looks: Arc<[Look]>,
    pub mirrored: bool,
    /// From the cell's corner.
    pub bounds: Bounds,
    pub clusters: Vec<Cluster>,
}

/// Neighbours that are culled together and drawn at one level of detail.
pub struct Cluster {
    pub instances: Range<u32>,
    /// From the cell's corner.
    pub bounds: Bounds,
    /// The greatest scale of any of them.
    pub stretch: f32,
    /// Names it from frame to frame, and usually from one version of its node to the next.
    pub key: u64,
    /// The pose of its first instance: its only one, if the model blends.
    pub cell_from_model: Affine3A,
}

/// An instance's pose as a matrix, unless it isn't a pose.
#[inline]
pub fn pose(instance: &Instance) -> Option<Affine3A> {
    let rotation = Quat::from_array(instance.rotation);
    let sound =
        instance.offset.is_finite() && instance.scale.is_finite() && (rotation.length_squared() - 1.0).abs() < 0.1;
    sound.then(|| Affine3A::from_scale_rotation_translation(instance.scale, rotation.normalize(), instance.offset))
}

#[inline]
pub fn is_mirrored(instance: &Instance) -> bool {
    instance.scale.signum().element_product() < 0.0
}

struct Member {
    instance: Instance,
    cell_from_model: Affine3A,
    bounds: Bounds,
}

impl<B: Backend> StillNode<B> {
    /// `models` holds the model of each of the node's looks.
    pub fn new(id: BlobId, node: &Node, models: &[Option<Arc<Model<B>>>], backend: &B) -> Result<Self, Fault> {
        let model_of = |instance: &Instance| models.get(instance.look as usize)?.as_ref();
        let (mut ordered, mut batches) = (Vec::with_capacity(node.contents.instances.len()), Vec::new());
        let looks: Arc<[Look]> = node.contents.looks.iter().collect();
        for group in node.contents.groups.iter() {
            let members = node.contents.instances_of(&group).iter().filter_map(|instance| {
                let (model, cell_from_model) = (model_of(&instance)?, pose(&instance)?);
                let member = Member { instance, cell_from_model, bounds: transformed(&model.bounds, &cell_from_model) };
                Some(((model.key, is_mirrored(&instance)), member))
            });
            let mut members: Vec<_> = members.collect();
            members.sort_by_key(|(kind, _)| *kind);
            for alike in members.chunk_by_mut(|a, b| a.0 == b.0) {
                let ((_, mirrored), first) = &alike[0];
                let (mirrored, Some(model)) = (*mirrored, model_of(&first.instance)) else { continue };
                let size = if model.blends { 1 } else { (CLUSTER_WEIGHT / model.weights[0]).max(1) as usize };
                let mut clusters = Vec::new();
                cluster(alike, size, short_key(id), &mut ordered, &mut clusters);
                let bounds = clusters.iter().map(|cluster| cluster.bounds).fold(Bounds::EMPTY, Bounds::union);
                let (space, cell) = (group.space, group.cell);
                batches.push(Batch {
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

/// Halves `members` along their longest side until no cluster has more than `size`. Neighbouring
/// clusters end up side by side in `ordered`, so that one draw takes a whole run of them.
fn cluster<K>(
    members: &mut [(K, Member)],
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
        cluster(low, size, node, ordered, out);
        return cluster(high, size, node, ordered, out);
    }
    let start = ordered.len() as u32;
    ordered.extend(members.iter().map(|(_, member)| member.instance));
    let (_, first) = &members[0];
    out.push(Cluster {
        instances: start..ordered.len() as u32,
        bounds,
        stretch: members.iter().map(|(_, member)| member.instance.scale.abs().max_element()).fold(0.0, f32::max),
        key: if first.instance.id == EntityId::NONE { node ^ u64::from(start) } else { first.instance.id.0 },
        cell_from_model: first.cell_from_model,
    });
}
