//! A mock renderer, which knows only the wire format and lists what it would draw.

use farfield_sim::content::Extent;
use farfield_sim::glam::DVec3;
use farfield_sim::shm::BlobStore;
use farfield_sim::shm::coords::{Cell, CellSize, SpaceId};
use farfield_sim::shm::wire::control::View;
use farfield_sim::shm::wire::{
    BlobId, Child, Contents, EntityId, Light, Mesh, Model, Node, Packet, PacketInfo, RoomId,
};

pub struct PublishedPacket {
    pub bytes: Vec<u8>,
    blobs: BlobStore,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawnInstance {
    pub id: EntityId,
    pub space: SpaceId,
    pub room: RoomId,
    pub position: DVec3,
    pub model: BlobId,
    pub color: [u16; 4],
}

/// One cut through a packet's tree.
#[derive(Debug, Default, PartialEq)]
pub struct DrawnScene {
    /// The instances outside all proxies.
    pub exact: Vec<DrawnInstance>,
    /// The branches that are drawn as proxies, with the metres to each.
    pub proxies: Vec<(Child, f64)>,
    /// The instances inside those proxies.
    pub coarse: Vec<DrawnInstance>,
    pub lights: Vec<Light>,
}

impl PublishedPacket {
    pub fn new(bytes: Vec<u8>, blobs: BlobStore) -> Self {
        Self { bytes, blobs }
    }

    pub fn packet(&self) -> Packet<'_> {
        Packet::parse(&self.bytes).unwrap()
    }

    pub fn is_loading(&self) -> bool {
        self.packet().info.flags & PacketInfo::LOADING != 0
    }

    /// Returns the finest cut, which uses a proxy only where there is nothing else.
    pub fn finest(&self) -> DrawnScene {
        self.seen_from(&super::view(DVec3::ZERO, f64::INFINITY))
    }

    /// Takes each proxy whose error is within the view's tolerance, or that has no node behind it.
    pub fn seen_from(&self, view: &View) -> DrawnScene {
        let (packet, mut scene) = (self.packet(), DrawnScene::default());
        let size = packet.cell_size;
        scene.add(&packet.moving, size, false);
        let mut nodes = Vec::from_iter(packet.info.root.some().map(|root| (root, false)));
        while let Some((id, is_proxy)) = nodes.pop() {
            let bytes = self.blobs.get(id).unwrap();
            let node = Node::parse(&bytes).unwrap();
            scene.add(&node.contents, size, is_proxy);
            for child in node.children.iter() {
                let (bounds, eye) = (Extent::from(child.bounds), view.position - size.corner(child.cell).0);
                let metres = eye.clamp(bounds.min, bounds.max).distance(eye);
                let is_fine_enough = metres > f64::from(child.proxy_error) * view.detail;
                let is_coarse = child.proxy != BlobId::NONE && (is_fine_enough || child.node == BlobId::NONE);
                scene.proxies.extend(is_coarse.then_some((child, metres)));
                nodes.push((if is_coarse { child.proxy } else { child.node }, is_coarse));
            }
        }
        scene
    }

    /// Returns the corners of a model's triangles, for an instance with no rotation or scale.
    pub fn triangles(&self, drawn: &DrawnInstance) -> Vec<[DVec3; 3]> {
        let mut corners = Vec::new();
        for part in Model::parse(&self.blobs.get(drawn.model).unwrap()).unwrap().parts.iter() {
            assert!(self.blobs.contains(part.material));
            let bytes = self.blobs.get(part.mesh).unwrap();
            let mesh = Mesh::parse(&bytes).unwrap();
            let corner = |index: u32| drawn.position + mesh.positions.get(index as usize).unwrap().0.as_dvec3();
            corners.extend(mesh.finest_indices().iter().map(|index| corner(index.0)));
        }
        corners.as_chunks().0.to_vec()
    }
}

impl DrawnScene {
    fn add(&mut self, contents: &Contents<'_>, size: CellSize, is_proxy: bool) {
        let corner = |cell: Cell| size.corner(cell).0;
        for group in contents.groups.iter() {
            let drawn = contents.instances_of(&group).iter().map(|instance| DrawnInstance {
                id: instance.id,
                space: group.space,
                room: group.room,
                position: corner(group.cell) + instance.offset.as_dvec3(),
                model: contents.looks.get(instance.look as usize).unwrap().model,
                color: instance.color,
            });
            if is_proxy { &mut self.coarse } else { &mut self.exact }.extend(drawn);
        }
        self.lights.extend(contents.lights.iter());
    }

    /// Returns the sorted ids of the entities that are drawn as themselves, with any duplicates.
    pub fn ids(&self) -> Vec<EntityId> {
        let mut ids: Vec<_> = self.exact.iter().map(|drawn| drawn.id).filter(|&id| id != EntityId::NONE).collect();
        ids.sort_unstable();
        ids
    }

    /// Returns the number of entities that are drawn, as themselves or by a proxy.
    pub fn entity_count(&self) -> u64 {
        self.ids().len() as u64 + self.proxies.iter().map(|(child, _)| child.instances).sum::<u64>()
    }

    /// Returns whether every proxy's error is within the view's tolerance.
    pub fn is_within_tolerance(&self, view: &View) -> bool {
        self.proxies.iter().all(|(child, metres)| *metres > f64::from(child.proxy_error) * view.detail)
    }
}
