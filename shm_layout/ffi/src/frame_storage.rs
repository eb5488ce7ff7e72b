//! Converts a frame to C structs, and owns the memory that they point to.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use farfield_shm::glam::Mat4;
use farfield_shm::kit::{Draw, Frame, Mesh};
use farfield_shm::wire::{BlobId, Datum, EntityId, Material};

use crate::boundary::c_string;
use crate::*;

/// The memory behind one frame. Nothing in it is moved or freed before the next [`convert`](Self::convert).
#[derive(Default)]
pub(crate) struct FrameStorage {
    eye: FarfieldEye,
    texts: HashMap<String, CString>,
    meshes: HashMap<BlobId, Rc<(FarfieldMesh, Arc<Mesh>)>>,
    materials: HashMap<BlobId, Rc<FarfieldMaterial>>,
    objects: Vec<FarfieldObject>,
    draws: Vec<FarfieldDraw>,
    joints: Vec<Mat4>,
    lamps: Vec<FarfieldLamp>,
    lines: Vec<FarfieldLine>,
    events: Vec<FarfieldEvent>,
    event_data: Vec<FarfieldDatum>,
    attributes: Vec<FarfieldDatum>,
}

// SAFETY: its pointers lead only to what it owns, which is never changed through them, and no `Rc` is cloned.
unsafe impl Send for FrameStorage {}

impl FrameStorage {
    pub fn convert(&mut self, frame: &Frame) -> FarfieldFrame {
        *self = Self { eye: FarfieldEye::of(&frame.eye), ..Self::default() };
        self.convert_draws(frame);
        self.convert_values(frame);
        self.lamps.extend(frame.lamps.iter().map(|lamp| FarfieldLamp {
            size: size_of::<FarfieldLamp>(),
            entity: lamp.entity.0,
            kind: lamp.kind.0.into(),
            position: lamp.position.into(),
            direction: lamp.direction.into(),
            color: lamp.color.into(),
            range: lamp.range,
            cone: lamp.cone,
        }));
        self.lines.extend(frame.lines.iter().map(|line| FarfieldLine {
            size: size_of::<FarfieldLine>(),
            ends: line.ends.map(Into::into),
            color: line.color.into(),
        }));
        let ambient = frame.environment;
        FarfieldFrame {
            size: size_of::<FarfieldFrame>(),
            timeline: frame.info.timeline,
            tick: frame.info.tick,
            paused: frame.info.flags & farfield_shm::wire::PacketInfo::PAUSED != 0,
            settled: frame.settled,
            driven: frame.driven,
            hud: self.intern(&frame.hud),
            notice: self.intern(&frame.notice),
            eye: &raw const self.eye,
            cell_size: frame.cell_size.metres(),
            view: frame.view.to_cols_array(),
            projection: frame.projection.to_cols_array(),
            near_plane: frame.near,
            environment: [ambient.sky, ambient.horizon, ambient.ground].map(Into::into),
            objects: ptr_or_null(&self.objects),
            object_count: self.objects.len(),
            draws: ptr_or_null(&self.draws),
            draw_count: self.draws.len(),
            lamps: ptr_or_null(&self.lamps),
            lamp_count: self.lamps.len(),
            lines: ptr_or_null(&self.lines),
            line_count: self.lines.len(),
            events: ptr_or_null(&self.events),
            event_count: self.events.len(),
            attributes: ptr_or_null(&self.attributes),
            attribute_count: self.attributes.len(),
            omitted: frame.omitted,
        }
    }

    pub fn attribute(&self, entity: u64, name: &str) -> Option<FarfieldDatum> {
        // Strings are interned, so comparing addresses compares their text.
        let name = self.texts.get(name)?.as_ptr();
        let own = &self.attributes[self.attributes.partition_point(|datum| datum.entity < entity)..];
        own.iter().take_while(|datum| datum.entity == entity).find(|datum| datum.name == name).copied()
    }

    fn convert_draws(&mut self, frame: &Frame) {
        let objects = frame.objects.iter().map(|object| FarfieldObject {
            size: size_of::<FarfieldObject>(),
            entity: object.entity.0,
            asset: self.intern(object.asset),
            matrix: object.matrix.to_cols_array(),
            color: object.color.into(),
            mirrored: object.mirrored,
            scissor: object.scissor,
        });
        (self.objects, self.joints) = (objects.collect(), frame.joints.clone());
        self.draws.extend(frame.draws.iter().map(|draw| FarfieldDraw {
            size: size_of::<FarfieldDraw>(),
            object: &raw const self.objects[draw.object],
            mesh:
                &raw const self.meshes.entry(draw.mesh_id).or_insert_with(|| (mesh(draw), draw.mesh.clone()).into()).0,
            material: Rc::as_ptr(self.materials.entry(draw.material_id).or_insert_with(|| material(draw).into())),
            first_index: draw.indices.start,
            index_count: draw.indices.len(),
            matrix: draw.matrix.to_cols_array(),
            mirrored: draw.mirrored,
            joints: ptr_or_null(&self.joints[draw.joints.clone()]).cast(),
            joint_count: draw.joints.len(),
        }));
    }

    fn convert_values(&mut self, frame: &Frame) {
        self.attributes = frame.attributes.iter().map(|one| self.datum(one.id, one.name(), one.value())).collect();
        self.event_data = frame.events.iter().map(|one| self.datum(one.entity, one.name, one.value.clone())).collect();
        self.events.extend(frame.events.iter().zip(&self.event_data).map(|(event, datum)| FarfieldEvent {
            size: size_of::<FarfieldEvent>(),
            number: event.number,
            datum,
            age: event.age,
            position: event.position.unwrap_or_default().into(),
            placed: event.position.is_some(),
        }));
    }

    fn datum(&mut self, entity: EntityId, name: &str, value: Option<Datum>) -> FarfieldDatum {
        let none = FarfieldDatum {
            size: size_of::<FarfieldDatum>(),
            entity: entity.0,
            name: self.intern(name),
            text: self.intern(""),
            numbers: [value.as_ref().and_then(Datum::as_number).unwrap_or_default(), 0.0, 0.0],
            ..FarfieldDatum::default()
        };
        match value {
            Some(Datum::Flag(flag)) => FarfieldDatum { kind: FARFIELD_DATUM_FLAG, integer: flag.into(), ..none },
            Some(Datum::Integer(integer)) => FarfieldDatum { kind: FARFIELD_DATUM_INTEGER, integer, ..none },
            Some(Datum::Number(_)) => FarfieldDatum { kind: FARFIELD_DATUM_NUMBER, ..none },
            Some(Datum::Vector(vector)) => {
                FarfieldDatum { kind: FARFIELD_DATUM_VECTOR, numbers: vector.into(), ..none }
            }
            Some(Datum::Text(text)) => FarfieldDatum { kind: FARFIELD_DATUM_TEXT, text: self.intern(&text), ..none },
            _ => none,
        }
    }

    fn intern(&mut self, text: &str) -> *const c_char {
        if !self.texts.contains_key(text) {
            self.texts.insert(text.into(), c_string(text));
        }
        CStr::as_ptr(&self.texts[text])
    }
}

/// Returns a pointer to the first element, or NULL if there is none.
fn ptr_or_null<T>(elements: &[T]) -> *const T {
    if elements.is_empty() { ptr::null() } else { elements.as_ptr() }
}

fn mesh(&Draw { mesh_id, mesh, .. }: &Draw) -> FarfieldMesh {
    FarfieldMesh {
        size: size_of::<FarfieldMesh>(),
        id: mesh_id.0,
        topology: mesh.topology.0,
        indices: ptr_or_null(&mesh.indices),
        index_count: mesh.indices.len(),
        vertex_count: mesh.positions.len(),
        positions: ptr_or_null(&mesh.positions).cast(),
        normals: ptr_or_null(&mesh.normals).cast(),
        uv: mesh.uv.each_ref().map(|set| ptr_or_null(set).cast()),
        colors: ptr_or_null(&mesh.colors).cast(),
        influences: ptr_or_null(&mesh.influences).cast(),
    }
}

fn material(&Draw { material_id, material, .. }: &Draw) -> FarfieldMaterial {
    FarfieldMaterial {
        size: size_of::<FarfieldMaterial>(),
        id: material_id.0,
        base_color: material.base_color,
        emissive: material.emissive.into(),
        metallic: material.metallic,
        roughness: material.roughness,
        alpha_cutoff: material.alpha_cutoff,
        alpha_mode: material.alpha_mode.0,
        unlit: material.flags & Material::UNLIT != 0,
        double_sided: material.flags & Material::DOUBLE_SIDED != 0,
        maps: material.maps().map(|map| map.texture.0),
    }
}
