// The records of docs/protocol.md, with their fields in camel case. 64-bit integers are bigints.
//
// @generated from shm_layout/src/wire/section_table.rs. Don't edit this file. To regenerate it, run:
// FARFIELD_WRITE_LAYOUTS=1 cargo test -p farfield-shm --lib wire

/** @typedef {import("./container.js").Fields} Fields */

/** @template T @param {number} size @param {(fields: Fields) => T} read */
const struct = (size, read) => ({ size, read });

/** @template T @param {number} kind @param {number} size @param {(fields: Fields) => T} read */
const section = (kind, size, read) => ({ kind, size, read });

/** @param {Fields} f @param {number} at */
const readBounds = (f, at) => ({
  min: f.f32s(at + 0, 3),
  max: f.f32s(at + 12, 3),
});

/** @param {Fields} f @param {number} at */
const readTextureUse = (f, at) => ({
  texture: f.blob(at + 0),
  uvTransform: f.f32s(at + 32, 6),
  uvSet: f.u8(at + 56),
  wrap: f.u8s(at + 57, 2),
  magFilter: f.u8(at + 59),
  minFilter: f.u8(at + 60),
  mipFilter: f.u8(at + 61),
});

export const HEADER = struct(24, (f) => ({
  magic: f.text(0, 4),
  major: f.u16(4),
  minor: f.u16(6),
  kind: f.u32(8),
  sectionCount: f.u32(12),
  size: f.u64(16),
}));

export const SECTION_ENTRY = struct(24, (f) => ({
  kind: f.u32(0),
  scope: f.u32(4),
  count: f.u32(8),
  stride: f.u32(12),
  offset: f.u64(16),
}));

/** @typedef {ReturnType<typeof PACKET_INFO.read>} PacketInfo */
export const PACKET_INFO = section(1, 72, (f) => ({
  timeline: f.u64(0),
  tick: f.u64(8),
  tickSeconds: f.f64(16),
  speed: f.f32(24),
  cellSizeLog2: f.u32(28),
  flags: f.u64(32),
  root: f.blob(40),
}));

/** @typedef {ReturnType<typeof SPACE.read>} Space */
export const SPACE = section(2, 288, (f) => ({
  id: f.u32(0),
  parent: f.u32(4),
  cell: f.i64s(8, 3),
  offset: f.f64s(32, 3),
  rotation: f.f64s(56, 4),
  velocity: f.f64s(88, 3),
  spin: f.f64s(112, 3),
  clock: f.f64(136),
  radius: f.f64(144),
  gm: f.f64(152),
  gravity: f.f64s(160, 3),
  orbitGm: f.f64(184),
  rides: f.u64(192),
  primary: f.u32(200),
  motion: f.u16(204),
  discontinuity: f.u16(206),
  name: f.text(208, 64),
  planetRadius: f.f64(272),
  warp: f.f64(280),
}));

/** @typedef {ReturnType<typeof ENVIRONMENT.read>} Environment */
export const ENVIRONMENT = section(3, 36, (f) => ({
  sky: f.f32s(0, 3),
  horizon: f.f32s(12, 3),
  ground: f.f32s(24, 3),
}));

/** @typedef {ReturnType<typeof CAMERA.read>} Camera */
export const CAMERA = section(4, 128, (f) => ({
  player: f.u64(0),
  follows: f.u64(8),
  hides: f.u64(16),
  cell: f.i64s(24, 3),
  space: f.u32(48),
  room: f.u32(52),
  offset: f.f64s(56, 3),
  rotation: f.f64s(80, 4),
  fov: f.f32(112),
  focus: f.f32(116),
  mode: f.u16(120),
  discontinuity: f.u16(122),
}));

/** @typedef {ReturnType<typeof HUD_TEXT.read>} HudText */
export const HUD_TEXT = section(5, 128, (f) => ({
  player: f.u64(0),
  kind: f.u32(8),
  text: f.text(16, 112),
}));

/** @typedef {ReturnType<typeof LINE.read>} Line */
export const LINE = section(6, 64, (f) => ({
  cell: f.i64s(0, 3),
  space: f.u32(24),
  from: f.f32s(28, 3),
  to: f.f32s(40, 3),
  color: f.f32s(52, 3),
}));

/** @typedef {ReturnType<typeof CELL_STATUS.read>} CellStatus */
export const CELL_STATUS = section(7, 32, (f) => ({
  cell: f.i64s(0, 3),
  space: f.u32(24),
  state: f.u32(28),
}));

/** @typedef {ReturnType<typeof PATH_LEG.read>} PathLeg */
export const PATH_LEG = section(8, 88, (f) => ({
  player: f.u64(0),
  space: f.u32(8),
  flags: f.u32(12),
  gm: f.f64(16),
  position: f.f64s(24, 3),
  velocity: f.f64s(48, 3),
  seconds: f.f64(72),
  closest: f.f64(80),
}));

/** @typedef {ReturnType<typeof SPHEROID.read>} Spheroid */
export const SPHEROID = section(9, 16, (f) => ({
  space: f.u32(0),
  flattening: f.f64(8),
}));

/** @typedef {ReturnType<typeof LOOK.read>} Look */
export const LOOK = section(16, 128, (f) => ({
  model: f.blob(0),
  asset: f.text(32, 96),
}));

/** @typedef {ReturnType<typeof GROUP.read>} Group */
export const GROUP = section(17, 64, (f) => ({
  cell: f.i64s(0, 3),
  space: f.u32(24),
  room: f.u32(28),
  first: f.u32(32),
  count: f.u32(36),
  bounds: readBounds(f, 40),
}));

/** @typedef {ReturnType<typeof INSTANCE.read>} Instance */
export const INSTANCE = section(18, 64, (f) => ({
  id: f.u64(0),
  offset: f.f32s(8, 3),
  rotation: f.f32s(20, 4),
  scale: f.f32s(36, 3),
  color: f.u16s(48, 4),
  look: f.u32(56),
  discontinuity: f.u16(60),
}));

/** @typedef {ReturnType<typeof LIGHT.read>} Light */
export const LIGHT = section(19, 96, (f) => ({
  id: f.u64(0),
  cell: f.i64s(8, 3),
  space: f.u32(32),
  room: f.u32(36),
  offset: f.f32s(40, 3),
  direction: f.f32s(52, 3),
  color: f.f32s(64, 3),
  range: f.f32(76),
  innerCos: f.f32(80),
  outerCos: f.f32(84),
  kind: f.u16(88),
  discontinuity: f.u16(90),
}));

/** @typedef {ReturnType<typeof CHILD.read>} Child */
export const CHILD = section(20, 144, (f) => ({
  cell: f.i64s(0, 3),
  space: f.u32(24),
  room: f.u32(28),
  level: f.u32(32),
  proxyError: f.f32(36),
  bounds: readBounds(f, 40),
  instances: f.u64(64),
  part: f.u64(72),
  node: f.blob(80),
  proxy: f.blob(112),
}));

/** @typedef {ReturnType<typeof ATTRIBUTE.read>} Attribute */
export const ATTRIBUTE = section(21, 96, (f) => ({
  id: f.u64(0),
  name: f.text(8, 32),
  kind: f.u32(40),
  value: f.bytes(48, 48),
}));

/** @typedef {ReturnType<typeof ONE_SHOT.read>} OneShot */
export const ONE_SHOT = section(22, 152, (f) => ({
  number: f.u64(0),
  tick: f.u64(8),
  entity: f.u64(16),
  cell: f.i64s(24, 3),
  space: f.u32(48),
  offset: f.f32s(52, 3),
  name: f.text(64, 32),
  kind: f.u32(96),
  flags: f.u32(100),
  value: f.bytes(104, 48),
}));

/** @typedef {ReturnType<typeof INTERIOR.read>} Interior */
export const INTERIOR = section(24, 120, (f) => ({
  cell: f.i64s(0, 3),
  space: f.u32(24),
  offset: f.f64s(32, 3),
  rotation: f.f64s(56, 4),
  rooms: f.blob(88),
}));

/** @typedef {ReturnType<typeof ROOM.read>} Room */
export const ROOM = section(25, 32, (f) => ({
  id: f.u32(0),
  flags: f.u32(4),
  bounds: readBounds(f, 8),
}));

/** @typedef {ReturnType<typeof PORTAL.read>} Portal */
export const PORTAL = section(26, 44, (f) => ({
  from: f.u32(0),
  to: f.u32(4),
  normal: f.f32s(8, 3),
  bounds: readBounds(f, 20),
}));

/** @typedef {ReturnType<typeof ROOM_BOX.read>} RoomBox */
export const ROOM_BOX = section(27, 28, (f) => ({
  room: f.u32(0),
  bounds: readBounds(f, 4),
}));

/** @typedef {ReturnType<typeof OVERLAP.read>} Overlap */
export const OVERLAP = section(28, 8, (f) => ({
  rooms: f.u32s(0, 2),
}));

/** @typedef {ReturnType<typeof MODEL_INFO.read>} ModelInfo */
export const MODEL_INFO = section(32, 24, (f) => ({
  bounds: readBounds(f, 0),
}));

/** @typedef {ReturnType<typeof PART.read>} Part */
export const PART = section(33, 128, (f) => ({
  mesh: f.blob(0),
  material: f.blob(32),
  modelFromMesh: f.f32s(64, 16),
}));

/** @typedef {ReturnType<typeof MATERIAL.read>} Material */
export const MATERIAL = section(34, 392, (f) => ({
  baseColor: f.f32s(0, 4),
  emissive: f.f32s(16, 3),
  metallic: f.f32(28),
  roughness: f.f32(32),
  normalScale: f.f32(36),
  occlusionStrength: f.f32(40),
  alphaCutoff: f.f32(44),
  alphaMode: f.u32(48),
  flags: f.u32(52),
  checker: f.f32(56),
  clearcoat: f.f32(60),
  clearcoatRoughness: f.f32(64),
  baseColorMap: readTextureUse(f, 72),
  metalRoughMap: readTextureUse(f, 136),
  normalMap: readTextureUse(f, 200),
  occlusionMap: readTextureUse(f, 264),
  emissiveMap: readTextureUse(f, 328),
}));

/** @typedef {ReturnType<typeof ATMOSPHERE.read>} Atmosphere */
export const ATMOSPHERE = section(44, 56, (f) => ({
  space: f.u32(0),
  shape: f.u32(4),
  level: f.f64(8),
  air: f.f32s(16, 3),
  airHeight: f.f32(28),
  haze: f.f32(32),
  hazeHeight: f.f32(36),
  ground: f.f32s(40, 3),
  clouds: f.f32(52),
}));

/** @typedef {ReturnType<typeof STARFIELD.read>} Starfield */
export const STARFIELD = section(45, 4, (f) => ({
  brightness: f.f32(0),
}));

/** @typedef {ReturnType<typeof PLAYING.read>} Playing */
export const PLAYING = section(46, 32, (f) => ({
  id: f.u64(0),
  clip: f.u32(8),
  flags: f.u32(12),
  time: f.f32(16),
  speed: f.f32(20),
  weight: f.f32(24),
  weightRate: f.f32(28),
}));

/** @typedef {ReturnType<typeof WATER.read>} Water */
export const WATER = section(47, 112, (f) => ({
  id: f.u64(0),
  cell: f.i64s(8, 3),
  space: f.u32(32),
  shape: f.u32(36),
  offset: f.f64s(40, 3),
  rotation: f.f32s(64, 4),
  half: f.f32s(80, 3),
  color: f.f32s(92, 3),
  visibility: f.f32(104),
  waves: f.f32(108),
}));

/** @typedef {ReturnType<typeof MESH_INFO.read>} MeshInfo */
export const MESH_INFO = section(48, 28, (f) => ({
  topology: f.u32(0),
  bounds: readBounds(f, 4),
}));

/** @typedef {ReturnType<typeof DETAIL_LEVEL.read>} DetailLevel */
export const DETAIL_LEVEL = section(49, 12, (f) => ({
  first: f.u32(0),
  count: f.u32(4),
  error: f.f32(8),
}));

/** @typedef {ReturnType<typeof VERTEX_INDEX.read>} VertexIndex */
export const VERTEX_INDEX = section(50, 4, (f) => f.u32(0));

/** @typedef {ReturnType<typeof POSITION.read>} Position */
export const POSITION = section(51, 12, (f) => f.f32s(0, 3));

/** @typedef {ReturnType<typeof NORMAL.read>} Normal */
export const NORMAL = section(52, 12, (f) => f.f32s(0, 3));

/** @typedef {ReturnType<typeof UV0.read>} Uv0 */
export const UV0 = section(53, 8, (f) => f.f32s(0, 2));

/** @typedef {ReturnType<typeof UV1.read>} Uv1 */
export const UV1 = section(54, 8, (f) => f.f32s(0, 2));

/** @typedef {ReturnType<typeof VERTEX_COLOR.read>} VertexColor */
export const VERTEX_COLOR = section(55, 8, (f) => f.u16s(0, 4));

/** @typedef {ReturnType<typeof INFLUENCE.read>} Influence */
export const INFLUENCE = section(56, 16, (f) => ({
  joints: f.u16s(0, 4),
  weights: f.u16s(8, 4),
}));

/** @typedef {ReturnType<typeof MORPH_DELTA.read>} MorphDelta */
export const MORPH_DELTA = section(57, 24, (f) => ({
  position: f.f32s(0, 3),
  normal: f.f32s(12, 3),
}));

/** @typedef {ReturnType<typeof TEXTURE_INFO.read>} TextureInfo */
export const TEXTURE_INFO = section(64, 16, (f) => ({
  width: f.u32(0),
  height: f.u32(4),
  mipCount: f.u32(8),
  encoding: f.u32(12),
}));

/** @typedef {ReturnType<typeof TEXEL.read>} Texel */
export const TEXEL = section(65, 4, (f) => f.u8s(0, 4));

/** @typedef {ReturnType<typeof BONE.read>} Bone */
export const BONE = section(66, 44, (f) => ({
  parent: f.u32(0),
  translation: f.f32s(4, 3),
  rotation: f.f32s(16, 4),
  scale: f.f32s(32, 3),
}));

/** @typedef {ReturnType<typeof JOINT.read>} Joint */
export const JOINT = section(67, 68, (f) => ({
  bone: f.u32(0),
  boneFromMesh: f.f32s(4, 16),
}));

/** @typedef {ReturnType<typeof SKIN.read>} Skin */
export const SKIN = section(68, 16, (f) => ({
  part: f.u32(0),
  first: f.u32(4),
  count: f.u32(8),
  reach: f.f32(12),
}));

/** @typedef {ReturnType<typeof CLIP.read>} Clip */
export const CLIP = section(69, 108, (f) => ({
  name: f.text(0, 96),
  seconds: f.f32(96),
  first: f.u32(100),
  count: f.u32(104),
}));

/** @typedef {ReturnType<typeof TRACK.read>} Track */
export const TRACK = section(70, 16, (f) => ({
  bone: f.u32(0),
  channel: f.u16(4),
  easing: f.u16(6),
  first: f.u32(8),
  count: f.u32(12),
}));

/** @typedef {ReturnType<typeof KEYFRAME.read>} Keyframe */
export const KEYFRAME = section(71, 20, (f) => ({
  time: f.f32(0),
  value: f.f32s(4, 4),
}));

/** @typedef {ReturnType<typeof MORPH.read>} Morph */
export const MORPH = section(72, 16, (f) => ({
  part: f.u32(0),
  firstWeight: f.u32(4),
  count: f.u32(8),
  firstJoint: f.u32(12),
}));

/** @typedef {ReturnType<typeof MODEL_LIGHT.read>} ModelLight */
export const MODEL_LIGHT = section(73, 52, (f) => ({
  position: f.f32s(0, 3),
  direction: f.f32s(12, 3),
  color: f.f32s(24, 3),
  range: f.f32(36),
  innerAngle: f.f32(40),
  outerAngle: f.f32(44),
  kind: f.u16(48),
}));
