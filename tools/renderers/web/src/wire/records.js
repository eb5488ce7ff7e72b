// The records that the viewer reads, with the kinds, sizes and offsets of docs/protocol.md.

/** @typedef {import("./container.js").Fields} Fields */

/**
 * @template T
 * @param {number} kind @param {number} size @param {(fields: Fields) => T} read
 */
const layout = (kind, size, read) => ({ kind, size, read });

/** A cell, its space, and one key for the two. @param {Fields} f @param {number} at */
function site(f, at) {
  const [cell, space] = [f.cell(at), f.u32(at + 24)];
  return { cell, space, key: `${space}:${cell}` };
}

export const PAUSED = 1n;

export const PACKET_INFO = layout(1, 72, (f) => ({
  timeline: f.u64(0),
  tick: Number(f.u64(8)),
  tickSeconds: f.f64(16),
  speed: f.f32(24),
  cellWidth: 2 ** f.u32(28),
  flags: f.u64(32),
  root: f.blob(40),
}));

export const SPACE = layout(2, 272, (f) => ({
  id: f.u32(0),
  parent: f.u32(4),
  cell: f.cell(8),
  offset: f.f64s(32),
  rotation: f.f64s(56, 4),
  clock: f.f64(136),
  gm: f.f64(152),
  discontinuity: f.u16(206),
  name: f.text(208, 64),
}));

export const ENVIRONMENT = layout(3, 36, (f) => ({ sky: f.f32s(0), horizon: f.f32s(12), ground: f.f32s(24) }));

export const CAMERA = layout(4, 128, (f) => ({
  player: f.u64(0),
  hides: f.u64(16),
  cell: f.cell(24),
  space: f.u32(48),
  room: f.u32(52),
  offset: f.f64s(56),
  rotation: f.f64s(80, 4),
  fov: f.f32(112),
  focus: f.f32(116),
  isDriven: f.u16(120) === 1,
  discontinuity: f.u16(122),
}));

export const HUD_TEXT = layout(5, 128, (f) => ({ player: f.u64(0), kind: f.u32(8), text: f.text(16, 112) }));

export const LINE = layout(6, 64, (f) => ({ site: site(f, 0), from: f.f32s(28), to: f.f32s(40), color: f.f32s(52) }));

export const LOOK = layout(16, 128, (f) => f.blob(0));

export const GROUP = layout(17, 64, (f) => ({
  site: site(f, 0),
  room: f.u32(28),
  first: f.u32(32),
  count: f.u32(36),
  bounds: f.box(40),
}));

export const INSTANCE = layout(18, 64, (f) => ({
  id: f.u64(0),
  offset: f.f32s(8),
  rotation: f.f32s(20, 4),
  scale: f.f32s(36),
  color: [48, 50, 52, 54].map((at) => f.u16(at) / 65535),
  look: f.u32(56),
  discontinuity: f.u16(60),
}));

export const LIGHT = layout(19, 96, (f) => ({
  id: f.u64(0),
  site: site(f, 8),
  room: f.u32(36),
  offset: f.f32s(40),
  direction: f.f32s(52),
  color: f.f32s(64),
  range: f.f32(76),
  cone: f.f32s(80, 2),
  kind: f.u16(88),
  discontinuity: f.u16(90),
}));

export const CHILD = layout(20, 144, (f) => {
  const where = site(f, 0);
  const name = `${where.key}:${f.u32(28)}:${f.u32(32)}:${f.u64(72)}`;
  return { site: where, name, error: f.f32(36), bounds: f.box(40), node: f.blob(80), proxy: f.blob(112) };
});

export const INTERIOR = layout(24, 120, (f) => ({
  site: site(f, 0),
  offset: f.f64s(32),
  rotation: f.f64s(56, 4),
  rooms: f.blob(88),
}));

export const ROOM = layout(25, 32, (f) => ({ id: f.u32(0), isHidden: (f.u32(4) & 1) !== 0 }));

export const PORTAL = layout(26, 44, (f) => ({ from: f.u32(0), to: f.u32(4), normal: f.f32s(8), bounds: f.box(20) }));

export const ROOM_BOX = layout(27, 28, (f) => ({ room: f.u32(0), bounds: f.box(4) }));

export const OVERLAP = layout(28, 8, (f) => [f.u32(0), f.u32(4)]);

export const MODEL_INFO = layout(32, 24, (f) => f.box(0));

export const PART = layout(33, 128, (f) => ({ mesh: f.blob(0), material: f.blob(32), modelFromMesh: f.f32s(64, 16) }));

export const MATERIAL = layout(34, 392, (f) => ({
  baseColor: f.f32s(0, 4),
  emissive: f.f32s(16),
  /** Metallic, roughness, normal scale and occlusion strength. */
  finish: f.f32s(28, 4),
  cutoff: f.f32(44),
  alphaMode: f.u32(48),
  isUnlit: (f.u32(52) & 1) !== 0,
  isDoubleSided: (f.u32(52) & 2) !== 0,
  checker: f.f32(56),
  maps: [72, 136, 200, 264, 328].map((at) => ({
    texture: f.blob(at),
    transform: f.f32s(at + 32, 6),
    uvSet: f.u8(at + 56),
    wrap: [f.u8(at + 57), f.u8(at + 58)],
    filters: [f.u8(at + 59), f.u8(at + 60), f.u8(at + 61)],
  })),
}));

export const ATMOSPHERE = layout(44, 56, (f) => ({
  space: f.u32(0),
  shape: f.u32(4),
  level: f.f64(8),
  air: f.f32s(16, 4),
  haze: f.f32s(32, 2),
}));

export const STARFIELD = layout(45, 4, (f) => f.f32(0));

export const TOPOLOGY = layout(48, 28, (f) => f.u32(0));

export const DETAIL_LEVEL = layout(49, 12, (f) => ({ first: f.u32(0), count: f.u32(4), error: f.f32(8) }));

export const TEXTURE_INFO = layout(64, 16, (f) => ({
  width: f.u32(0),
  height: f.u32(4),
  mips: f.u32(8),
  isSrgb: f.u32(12) === 1,
}));

/** @typedef {ReturnType<typeof site>} Site */
/** @typedef {ReturnType<typeof SPACE.read>} Space */
/** @typedef {ReturnType<typeof CAMERA.read>} Camera */
/** @typedef {ReturnType<typeof GROUP.read>} Group */
/** @typedef {ReturnType<typeof INSTANCE.read>} Instance */
/** @typedef {ReturnType<typeof LIGHT.read>} Light */
/** @typedef {ReturnType<typeof CHILD.read>} Child */
/** @typedef {ReturnType<typeof PORTAL.read>} Portal */
