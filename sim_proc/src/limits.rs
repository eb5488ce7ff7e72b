//! The limits that a game can meet. A later release may raise one. `docs/limits.md` has these and all the rest.

pub use farfield_shm::limits::MAX_HUD_BYTES;
pub(crate) use farfield_shm::limits::MAX_MODEL_PARTS;

// Content.

/// Metres from a space's origin, along any axis, at which an entity may be placed.
pub const MAX_COORDINATE: f64 = 1e15;
/// Metres across the smallest shape.
pub const MIN_SIZE: f64 = 1e-6;
/// Metres across the largest shape.
pub const MAX_SIZE: f64 = 1e13;
/// The most that a model may be enlarged or shrunk by.
pub(crate) const MAX_SCALE: f64 = 1e9;
/// Any component of a new entity's velocity or acceleration, in metres and seconds.
pub const MAX_SPEED: f64 = 3e8;
/// Any component of a new entity's spin, in radians a second.
pub const MAX_SPIN: f64 = 1e5;
/// The least and the greatest mass, in kilograms. The solver takes anything much heavier to be immovable.
pub(crate) const MASS_RANGE: std::ops::RangeInclusive<f64> = 1e-9..=1e19;
/// The least and the greatest moment of inertia that may be given, in kg·m².
pub(crate) const INERTIA_RANGE: std::ops::RangeInclusive<f64> = 1e-30..=1e45;
/// The least and the greatest density of air or water, in kg/m³.
pub(crate) const DENSITY_RANGE: std::ops::RangeInclusive<f64> = 1e-30..=1e5;
/// Rows in a table of air.
pub(crate) const MAX_AIR_LEVELS: usize = 256;
/// Boxes of water in a world.
pub const MAX_WATER_BOXES: usize = 1_024;
/// Burns in a flight plan.
pub const MAX_BURNS: usize = 16;
/// The seconds that a prediction looks ahead.
pub(crate) const MAX_PREDICTED_SECONDS: f64 = 1e12;
/// The legs of a predicted path.
pub const MAX_LEGS: usize = 64;
/// The work of a prediction: a step counts once for each space in the world.
pub(crate) const MAX_PREDICTION_WORK: usize = 200_000;
/// The flight plans whose paths a packet shows to everyone.
pub const MAX_SHOWN_PLANS: usize = 16;
/// Wheels on one entity, and likewise wings and thrusters.
pub const MAX_FITTINGS: usize = 256;
/// The force, torque, power or impulse of a piece of equipment, in SI units.
pub(crate) const MAX_FORCE: f64 = 1e30;
/// Square metres of a wing, or of a drag area.
pub(crate) const MAX_AREA: f64 = 1e12;
/// The last collision layer. The first is 0.
pub const MAX_LAYER: u32 = 31;
/// Any channel of a light or a glow.
pub(crate) const MAX_BRIGHTNESS: f64 = 1e30;
/// Bytes of UTF-8 in a name.
pub const MAX_NAME_BYTES: usize = 128;
/// Points that a hull is made from.
pub(crate) const MAX_HULL_POINTS: usize = 10_000;
/// Shapes in an entity's `parts`.
pub(crate) const MAX_ENTITY_PARTS: usize = 4_096;
/// Vertices, and also triangles, of a `mesh` shape.
pub(crate) const MAX_SHAPE_MESH: usize = 4_000_000;
/// Points and triangles that a scene's entities copy from templates, and likewise a level's.
pub(crate) const MAX_COPIED_POINTS: usize = 16_000_000;
/// Bytes in a scene file.
pub(crate) const MAX_SCENE_BYTES: u64 = 128 << 20;
/// Entities that a scene places, with all their copies.
pub(crate) const MAX_SCENE_ENTITIES: u64 = 100_000_000;
/// The same for a scene without a `live_radius`, all of whose entities stay in memory.
pub(crate) const MAX_UNFROZEN_ENTITIES: u64 = 4_000_000;
/// Ticks in a simulated second.
pub(crate) const TICK_RATE_RANGE: std::ops::RangeInclusive<f64> = 1.0..=10_000.0;
/// Warnings listed for one file. The rest are counted.
pub(crate) const MAX_WARNINGS: usize = 50;
/// Bytes in a model's file and all the files that it names.
pub(crate) const MAX_MODEL_BYTES: u64 = 2 << 30;
/// Triangles, lines and points in a model, counting a mesh once for each node that uses it.
pub(crate) const MAX_MODEL_PRIMITIVES: u64 = 32_000_000;
/// Triangles, lines or points in one mesh of a model, whose blob must fit the wire's limit.
pub(crate) const MAX_MESH_PRIMITIVES: usize = 5_000_000;
/// Nodes of a model that its clips move, with their ancestors.
pub(crate) const MAX_BONES: usize = 1 << 14;
/// Joints in all the skins of a model, and its rigid parts that move.
pub(crate) const MAX_MODEL_JOINTS: usize = 1 << 16;
/// A mesh's vertices times its morph targets, if a clip plays them.
pub(crate) const MAX_MORPH_DELTAS: usize = 1 << 22;
/// Lights in a model.
pub(crate) const MAX_MODEL_LIGHTS: usize = 256;
/// Clips in a model.
pub(crate) const MAX_CLIPS: usize = 4096;
/// Keyframes in all the clips of a model.
pub(crate) const MAX_KEYFRAMES: usize = 1 << 24;
/// Clips that an entity plays at once.
pub const MAX_BLENDED_CLIPS: usize = 16;
/// How many times its own speed a clip may play at.
pub(crate) const MAX_CLIP_SPEED: f64 = 1000.0;
/// Seconds into a clip that it may start at, and seconds that a fade may take.
pub(crate) const MAX_CLIP_SECONDS: f64 = 1e6;
/// Elements of a model's accessors that no bytes stand behind, as in sparse ones.
pub(crate) const MAX_IMPLIED_ELEMENTS: u64 = 1 << 20;
/// Pixels along either side of an image. A texture wider than the wire's limit is halved.
pub(crate) const MAX_IMAGE_SIDE: u32 = 16_384;
/// Pixels in all of a model's textures.
pub(crate) const MAX_MODEL_TEXELS: u64 = 1 << 29;
/// Bytes in a height map's file.
pub(crate) const MAX_HEIGHT_MAP_BYTES: u64 = 1 << 29;
/// Pixels in a height map.
pub(crate) const MAX_HEIGHT_MAP_PIXELS: u64 = 1 << 27;
/// Metres between the vertices of a terrain.
pub(crate) const TERRAIN_SPACING_RANGE: std::ops::RangeInclusive<f64> = 0.05..=1e5;
/// Metres from its position at which terrain or a scatter ends, though it has no bounds of its own.
pub const MAX_TERRAIN_REACH: f64 = 1e12;
/// Flattened areas of a terrain.
pub(crate) const MAX_FLATS: usize = 256;
/// Bytes in a GeoTIFF, which is read in pieces.
pub(crate) const MAX_MAP_BYTES: u64 = 64 << 30;
/// Pixels along a side of a planet's elevation or imagery file.
pub(crate) const MAX_MAP_SIDE: u32 = 1 << 18;
/// Pixels in such a file.
pub(crate) const MAX_MAP_PIXELS: u64 = 1 << 32;
/// Such files of each kind on one planet.
pub(crate) const MAX_MAP_FILES: usize = 4_096;
/// A value in a height map, above or below zero.
pub(crate) const MAX_MAP_HEIGHT: f64 = 1e7;
/// Tilesets in a scene.
pub(crate) const MAX_TILESETS: usize = 256;
/// Tiles in a tileset, with its external tilesets. It may have as many contents.
pub(crate) const MAX_TILES: usize = 1 << 20;
/// Levels of tiles in a tileset.
pub(crate) const MAX_TILE_DEPTH: usize = 128;
/// Bytes in one file of a tileset, once it is unpacked.
pub(crate) const MAX_TILE_BYTES: u64 = 256 << 20;
/// Instances in one tile's content.
pub(crate) const MAX_TILE_INSTANCES: usize = 1 << 20;
/// Metres from a planet's middle to a height of zero.
pub(crate) const PLANET_RADIUS_RANGE: std::ops::RangeInclusive<f64> = 10.0..=1e9;
/// Metres between a planet's finest vertices.
pub(crate) const PLANET_SPACING_RANGE: std::ops::RangeInclusive<f64> = 1.0..=1e7;
/// The steepest slope that a planet's relief may give, as rise over run.
pub(crate) const MAX_PLANET_STEEPNESS: f64 = 12.0;
/// Colours in a planet's bands.
pub(crate) const MAX_PLANET_BANDS: usize = 64;
/// `[[scatter]]` tables in a scene.
pub(crate) const MAX_SCATTERS: usize = 256;
/// Kinds of entity in one scatter.
pub(crate) const MAX_SCATTER_KINDS: usize = 1_024;
/// Entities that one scatter, or a game's generator, puts in a cell.
pub(crate) const MAX_SCATTER_PER_CELL: u64 = 1 << 20;
/// Cells along the ground that one scatter spans around one observer, or in all where nothing freezes.
pub(crate) const MAX_SCATTER_CELLS: u64 = 1 << 22;
/// Colours that one kind in a scatter varies over.
pub(crate) const MAX_SCATTER_COLORS: usize = 256;

// The world.

/// Entities that are live at once. Frozen ones don't count.
pub const MAX_LIVE_ENTITIES: usize = 8_000_000;
/// Joints between live entities.
pub const MAX_JOINTS: usize = 1_000_000;
/// Bytes of a game's data on one entity.
pub const MAX_ENTITY_DATA_BYTES: usize = 1 << 20;
/// Players that a world remembers, connected or not.
pub const MAX_PLAYERS: usize = 65_536;
/// Debug lines in one tick.
pub const MAX_LINES: usize = 100_000;
/// Attributes on all entities together. Each is in every packet.
pub const MAX_ATTRIBUTES: usize = 16_384;
/// One-shot events that packets repeat at one time.
pub const MAX_ONE_SHOTS: usize = 4096;
/// Any component of a force, torque or impulse. It keeps their sums finite.
pub(crate) const MAX_PUSH: f64 = 1e60;
/// The most that one request may add to an accumulating axis.
pub(crate) const MAX_AXIS_STEP: f64 = 1e9;
/// Metres that a cast may reach.
pub const MAX_REACH: f64 = 1e9;
/// Tiles of terrain that one cast may pass close to before it hits.
pub(crate) const MAX_CAST_TILES: usize = 4096;
/// Cells of generated content that one cast may pass through before it hits.
pub(crate) const MAX_CAST_CELLS: usize = 65_536;
/// Blocks of cells, around each source of generated content, in which an id is looked for.
pub(crate) const MAX_SEARCHED_BLOCKS: u64 = 1 << 20;
/// Dynamic bodies that may be moving outside the live area. Past it, the slowest freeze.
pub const MAX_UNOBSERVED_BODIES: usize = 8_000;
/// Typed values on one entity.
pub const MAX_ENTITY_VALUES: usize = 256;
/// Entities in a chain of attachments.
pub const MAX_ATTACHMENT_DEPTH: usize = 64;
/// Tiles of terrain, and cells of each generated source, that are solid to one body.
pub(crate) const MAX_REACHED_TILES: usize = 16_384;
/// Hits that the swept pass gives one body in a tick. After them it waits for the next tick.
pub(crate) const MAX_HITS_PER_TICK: u32 = 16;
/// Metres that a body may fall below the land, the generated content and the lowest place where anything
/// was put, before it is set aside.
pub const MAX_FALL: f64 = 100_000.0;

// Spaces.

/// The mass of a space, in m³/s²: about ten thousand galaxies.
pub(crate) const MAX_GM: f64 = 1e36;
/// Seconds that spaces move for in a simulated second.
pub const WARP_RANGE: std::ops::RangeInclusive<f64> = 0.0..=1e10;
/// Pulls of one space on another that a tick works out: over two years of the solar system. The warp
/// is lowered to what that keeps up with.
pub(crate) const MAX_GRAVITY_PAIRS_PER_TICK: u64 = 10_000_000;
/// The oblateness of a mass, to either side of zero. Saturn's is 0.016.
pub(crate) const MAX_J2: f64 = 0.1;
/// Years from its epoch for which a two-line element set is followed.
pub(crate) const MAX_TLE_YEARS: f64 = 100.0;
/// Revolutions about an oblate mass that one leg of a prediction follows.
pub(crate) const MAX_PREDICTED_REVOLUTIONS: f64 = 100.0;
/// Spaces that the engine makes for ships and other strays. What finds no room for another stays in the space that it
/// is in.
pub(crate) const MAX_MADE_SPACES: usize = 1_024;
/// Times in one tick that a coasting body or a space is moved on, so that nothing is passed. What is left of the tick's
/// warped time is made up later.
pub(crate) const MAX_COASTING_STEPS: usize = 65_536;
/// Ticks in a row that may fall short of their warped time. The warp is then lowered to what they kept up with.
pub(crate) const MAX_TICKS_BEHIND: u32 = 600;

// Levels.

/// Bytes in a level file.
pub(crate) const MAX_LEVEL_BYTES: u64 = 64 << 20;
/// Rooms in a level.
pub(crate) const MAX_LEVEL_ROOMS: usize = 8_192;
/// Sectors in all of a level's rooms, with their walls and rims.
pub(crate) const MAX_LEVEL_SECTORS: usize = 1 << 20;
/// Faces in a level file's rooms and static meshes.
pub(crate) const MAX_LEVEL_FACES: usize = 1 << 21;
/// Lights, static meshes and other entities that a level brings.
pub(crate) const MAX_LEVEL_FIXTURES: usize = 1 << 17;
/// Sectors from a level's origin at which a room's map may begin.
pub(crate) const MAX_LEVEL_REACH: i32 = 1 << 15;
/// Clicks in any height or slant of a level's text.
pub(crate) const MAX_CLICKS: i16 = 4_096;
/// Words in one sector's floor data.
pub(crate) const MAX_FLOOR_DATA_WORDS: usize = 256;
/// Rooms that overlap others, in any one neighbourhood. Each needs a collision layer.
pub(crate) const MAX_OVERLAPPING_ROOMS: usize = 29;
/// Doorways and openings that are followed from one sector, to find its floor or its ceiling.
pub(crate) const MAX_SECTOR_LINKS: usize = 256;
/// Portals that are followed along one cast, or one tick of a body's path.
pub(crate) const MAX_PORTALS_CROSSED: usize = 4_096;

// Streaming.

/// Bytes of a memory budget.
pub(crate) const MEMORY_BUDGET_RANGE: std::ops::RangeInclusive<u64> = 1 << 10..=1 << 50;
/// Bytes of the entities that freeze together in one cell, when they are stored.
pub(crate) const MAX_PARCEL_BYTES: usize = 2 << 30;
/// Untouched cells that `inspect` counts as unloaded.
pub(crate) const MAX_COUNTED_CELLS: usize = 65_536;
/// Milliseconds that `--load-delay` may hold a load up for.
pub(crate) const MAX_LOAD_DELAY_MS: u64 = 10_000;

// Navigation.

/// Metres along one path.
pub const MAX_PATH_METRES: f64 = 4_096.0;
/// Tiles of the navigation mesh that one search may come to.
pub(crate) const MAX_PATH_TILES: usize = 1_024;
/// The least and the greatest radius, in metres, that a path can be found for.
pub(crate) const AGENT_RADIUS_RANGE: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// The greatest height that a path can be found for, in radii.
pub(crate) const MAX_AGENT_SLENDERNESS: f64 = 30.0;
/// Characters that look for a way in one tick. The rest stand, and take their turns in order of id.
pub(crate) const MAX_PLANS_PER_TICK: usize = 16;

// What is shown.

/// Cells' widths from a view within which content that is generated without bounds is shown.
pub(crate) const ENDLESS_HORIZON_CELLS: f64 = 24.0;
/// Metres from a view to which terrain without bounds is shown, at least. From high up it is more.
pub(crate) const TERRAIN_HORIZON: f64 = 100_000.0;

// History and the host.

/// Stretches of history that a save keeps.
pub(crate) const MAX_STRETCHES: usize = 64;
/// Journal entries that a save keeps: four days at 60 ticks a second.
pub(crate) const MAX_JOURNAL_ENTRIES: u64 = 20_000_000;
/// Bytes in either layer of a checkpoint, unpacked.
pub(crate) const MAX_LAYER_BYTES: u64 = 16 << 30;
/// Any count in a save, such as its tick. No world gets near it, so counting on from it can't overflow.
pub(crate) const MAX_SAVED_COUNT: u64 = 1 << 62;
/// Keys of requests that are remembered, so that a retry isn't applied again.
pub(crate) const MAX_RECEIPTS: usize = 16_384;
/// Bytes of the answers that are remembered with them.
pub(crate) const MAX_RECEIPT_BYTES: usize = 32 << 20;
/// Seconds that players have to reconnect after a restart, before they leave.
pub(crate) const REJOIN_SECONDS: f64 = 3.0;
/// Connections to the control socket.
pub(crate) const MAX_CLIENTS: usize = 128;
/// Requests a second that a client may send without waiting for the replies to earlier ones.
pub(crate) const MAX_REQUEST_RATE: f64 = 2_000.0;
/// Such requests that it may send at once.
pub(crate) const MAX_REQUEST_BURST: f64 = 10_000.0;
/// Depth of arrays and objects in a request.
pub(crate) const MAX_REQUEST_DEPTH: usize = 32;
/// Bytes that may wait for a client to read them.
pub(crate) const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// Seconds for which a client may leave its socket full.
pub(crate) const MAX_STALL_SECONDS: f64 = 5.0;
/// Actions in one `step`, and likewise queries.
pub(crate) const MAX_STEP_PARTS: usize = 4_096;
/// Queries in one `step` that list entities, players or joints.
pub(crate) const MAX_STEP_LISTINGS: usize = 4;
/// Queries in one `step` that find a path.
pub(crate) const MAX_STEP_PATHS: usize = 64;
/// Ticks in one `step`.
pub(crate) const MAX_STEP_TICKS: u64 = 1_000_000_000;
/// Events in the reply to one `step`.
pub(crate) const MAX_STEP_EVENTS: usize = 16_384;
/// Entities in one page of `entities`.
pub(crate) const MAX_PAGE_ENTITIES: usize = 1_000;
/// Bytes in a notice.
pub(crate) const MAX_NOTICE_BYTES: usize = 8 << 10;
/// The slowest and fastest pace of a clock that has one, in simulated seconds per real second.
pub(crate) const SPEED_RANGE: std::ops::RangeInclusive<f64> = 0.001..=1_000.0;
/// Threads that step the world.
pub(crate) const MAX_THREADS: u16 = 1_024;

// Tuning: nothing is refused past these, and nothing of the world is lost.

/// Metres ahead of a body at which the solver is given obstacles. Beyond it only the swept pass looks.
pub(crate) const MAX_LOOK_AHEAD: f64 = 256.0;
/// Metres to the bounds of a space that has neither a mass nor contents that need more.
pub(crate) const DEFAULT_SPACE_RADIUS: f64 = 10_000.0;
/// Metres from its space's origin beyond which a ship, or whatever passes out of a child space, gets a
/// space of its own. There an f64 resolves a tenth of a micrometre.
pub(crate) const DEEP_SPACE_DISTANCE: f64 = 1e9;
/// Metres a second beyond which a ship gets one.
pub(crate) const DEEP_SPACE_SPEED: f64 = 1_000.0;
/// The least radius of such a space, in metres.
pub(crate) const DEEP_SPACE_RADIUS: f64 = 10_000.0;
/// Metres from its parent's origin within which such a space is hidden from games. There an f64 resolves 0.1 mm.
pub(crate) const SHOWN_DISTANCE: f64 = 1e12;
/// Cells of each source that the loader looks at along one path, or around one view.
pub(crate) const MAX_FORESEEN_CELLS: usize = 32_768;
/// Tiles of terrain that the loader makes ready ahead of one observer.
pub(crate) const MAX_FORESEEN_TILES: usize = 1_024;
/// Cells whose state one packet carries. Those nearest to a view are kept.
pub(crate) const MAX_SURVEYED_CELLS: usize = 4_096;
/// Bytes of navigation tiles that are kept. Those used longest ago are dropped, and made again if need be.
pub(crate) const MAX_TILE_CACHE_BYTES: usize = 16 << 20;
/// Tiles that may wait to be made ahead of need. Any more are made when they are needed.
pub(crate) const MAX_TILES_AHEAD: usize = 4_096;
/// Entities that aren't live, in a world that is shown whole even while it has no view.
pub(crate) const SMALL_WORLD_ENTITIES: u64 = 32_768;
/// Cells that they may lie in when the world begins.
pub(crate) const SMALL_WORLD_CELLS: usize = 1024;
/// Figures that one proxy draws as they are, for being large. Any more are merged like the rest.
pub(crate) const MAX_PROXY_LANDMARKS: usize = 256;
/// Lights in one proxy. Those that reach farthest are kept.
pub(crate) const MAX_PROXY_LIGHTS: usize = 32;
/// Bytes on disk of the proxies that are kept for later, though no view needs them yet.
pub(crate) const MAX_SPARE_PROXY_BYTES: u64 = 512 << 20;
/// The most detail that a view gets of terrain without bounds, a little over a 4K screen's. The
/// number of tiles follows its square.
pub(crate) const MAX_ENDLESS_TERRAIN_DETAIL: f64 = 1400.0;
/// Of the finest tiles of such terrain, the widths within which a view that asks for more gets every one.
pub(crate) const FULL_TERRAIN_TILES: f64 = 8.0;
/// Seconds of simulating after which a checkpoint is due: about what a recovery has to replay.
pub(crate) const CHECKPOINT_COST_SECONDS: f64 = 1.0;
/// Seconds between flushes of the journal to the disk: about what a power cut can lose.
pub(crate) const JOURNAL_SYNC_SECONDS: f64 = 1.0;
/// The newest checkpoints, which are never pruned.
pub(crate) const RECENT_CHECKPOINTS: usize = 3;
/// Requests of one client that wait for the tick thread. No more are read until they are answered.
pub(crate) const MAX_REQUESTS_IN_FLIGHT: usize = 64;
