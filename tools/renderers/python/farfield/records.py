"""The records of the protocol page as numpy types. `tests/protocol_page.py` writes this file."""

from typing import Any

import numpy as np


def _record(fields: str) -> np.dtype[np.void]:
    """Fields that lie end to end, each `name:type`. A type is numpy's, with a count before it, or an earlier record."""
    pairs = (field.split(":") for field in fields.split())
    described: list[Any] = [(name, _NESTED.get(kind, kind)) for name, kind in pairs]
    return np.dtype(described).newbyteorder("<")


_NESTED: dict[str, np.dtype[np.void]] = {}

# fmt: off
_NESTED["TextureUse"] = _record(
    "texture:V32 uv_transform:6f4 uv_set:u1 wrap:2u1 mag_filter:u1 min_filter:u1 mip_filter:u1 "
    "reserved:2u1"
)
HEADER = _record("magic:S4 major:u2 minor:u2 kind:u4 section_count:u4 size:u8")
SECTION_ENTRY = _record("kind:u4 scope:u4 count:u4 stride:u4 offset:u8")

#: Each section's number and record. A record that is one bare value has one field, `value`.
SECTIONS = {
    "PacketInfo": (1, _record(
        "timeline:u8 tick:u8 tick_seconds:f8 speed:f4 cell_size_log2:u4 flags:u8 root:V32"
    )),
    "Space": (2, _record(
        "id:u4 parent:u4 cell:3i8 offset:3f8 rotation:4f8 velocity:3f8 spin:3f8 clock:f8 radius:f8 gm:f8 "
        "gravity:3f8 orbit_gm:f8 rides:u8 primary:u4 motion:u2 discontinuity:u2 name:S64 planet_radius:f8 "
        "warp:f8"
    )),
    "Environment": (3, _record("sky:3f4 horizon:3f4 ground:3f4")),
    "Camera": (4, _record(
        "player:u8 follows:u8 hides:u8 cell:3i8 space:u4 room:u4 offset:3f8 rotation:4f8 fov:f4 focus:f4 "
        "mode:u2 discontinuity:u2 reserved:u4"
    )),
    "HudText": (5, _record("player:u8 kind:u4 reserved:u4 text:S112")),
    "Line": (6, _record("cell:3i8 space:u4 from:3f4 to:3f4 color:3f4")),
    "CellStatus": (7, _record("cell:3i8 space:u4 state:u4")),
    "Look": (16, _record("model:V32 asset:S96")),
    "Group": (17, _record("cell:3i8 space:u4 room:u4 first:u4 count:u4 bounds:6f4")),
    "Instance": (18, _record(
        "id:u8 offset:3f4 rotation:4f4 scale:3f4 color:4u2 look:u4 discontinuity:u2 reserved:u2"
    )),
    "Light": (19, _record(
        "id:u8 cell:3i8 space:u4 room:u4 offset:3f4 direction:3f4 color:3f4 range:f4 inner_cos:f4 "
        "outer_cos:f4 kind:u2 discontinuity:u2 reserved:u4"
    )),
    "Child": (20, _record(
        "cell:3i8 space:u4 room:u4 level:u4 proxy_error:f4 bounds:6f4 instances:u8 part:u8 node:V32 proxy:V32"
    )),
    "Attribute": (21, _record("id:u8 name:S32 kind:u4 reserved:u4 value:48u1")),
    "OneShot": (22, _record(
        "number:u8 tick:u8 entity:u8 cell:3i8 space:u4 offset:3f4 name:S32 kind:u4 flags:u4 value:48u1"
    )),
    "Interior": (24, _record("cell:3i8 space:u4 reserved:u4 offset:3f8 rotation:4f8 rooms:V32")),
    "Room": (25, _record("id:u4 flags:u4 bounds:6f4")),
    "Portal": (26, _record("from:u4 to:u4 normal:3f4 bounds:6f4")),
    "RoomBox": (27, _record("room:u4 bounds:6f4")),
    "Overlap": (28, _record("rooms:2u4")),
    "ModelInfo": (32, _record("bounds:6f4")),
    "Part": (33, _record("mesh:V32 material:V32 model_from_mesh:16f4")),
    "Material": (34, _record(
        "base_color:4f4 emissive:3f4 metallic:f4 roughness:f4 normal_scale:f4 occlusion_strength:f4 "
        "alpha_cutoff:f4 alpha_mode:u4 flags:u4 checker:f4 reserved:3u4 base_color_map:TextureUse "
        "metal_rough_map:TextureUse normal_map:TextureUse occlusion_map:TextureUse emissive_map:TextureUse"
    )),
    "Atmosphere": (44, _record(
        "space:u4 shape:u4 level:f8 air:3f4 air_height:f4 haze:f4 haze_height:f4 ground:3f4 clouds:f4"
    )),
    "Starfield": (45, _record("brightness:f4")),
    "Playing": (46, _record("id:u8 clip:u4 flags:u4 time:f4 speed:f4 weight:f4 weight_rate:f4")),
    "MeshInfo": (48, _record("topology:u4 bounds:6f4")),
    "DetailLevel": (49, _record("first:u4 count:u4 error:f4")),
    "VertexIndex": (50, _record("value:u4")),
    "Position": (51, _record("value:3f4")),
    "Normal": (52, _record("value:3f4")),
    "Uv0": (53, _record("value:2f4")),
    "Uv1": (54, _record("value:2f4")),
    "VertexColor": (55, _record("value:4u2")),
    "Influence": (56, _record("joints:4u2 weights:4u2")),
    "TextureInfo": (64, _record("width:u4 height:u4 mip_count:u4 encoding:u4")),
    "Texel": (65, _record("value:4u1")),
    "Bone": (66, _record("parent:u4 translation:3f4 rotation:4f4 scale:3f4")),
    "Joint": (67, _record("bone:u4 bone_from_mesh:16f4")),
    "Skin": (68, _record("part:u4 first:u4 count:u4 reach:f4")),
    "Clip": (69, _record("name:S96 seconds:f4 first:u4 count:u4")),
    "Track": (70, _record("bone:u4 channel:u2 easing:u2 first:u4 count:u4")),
    "Keyframe": (71, _record("time:f4 value:4f4")),
}
# fmt: on
