//! Levels, as maps and as files.

use serde_json::json;

use super::Edge::{Both, Past};
use super::{Counted, capped, count, list, sides, start, try_files};

fn room(name: usize, keys: &str) -> String {
    format!("[[level.room]]\nname = '{name}'\n{keys}\n")
}

/// A room that puts `count` copies of a template.
fn furnished(shape: &str, count: usize) -> String {
    let map = list(count.div_ceil(500), "\n", |row| "p".repeat((count - 500 * row).min(500)));
    format!("template.prop.shape.{shape}\n{}", room(0, &format!("key.p.put = 'prop'\nmap = '''{map}'''")))
}

const MAPS: &[Counted<String>] = &[
    ("shm::MAX_LEVELS", Both, |n| format!("[[level]]\n{}", room(0, "map = '.'")).repeat(n)),
    ("sim::MAX_LEVEL_ROOMS", Past, |n| list(n, "", |at| room(at, "map = '.'"))),
    ("sim::MAX_LEVEL_SECTORS", Past, |n| {
        let [rows, columns] = sides(n).map(|with_rim| with_rim - 2);
        room(0, &format!("map = '''{}{}.'''", ".".repeat(columns), "\n".repeat(rows - 1)))
    }),
    ("sim::MAX_LEVEL_FIXTURES", Past, |n| furnished("box = 1", n)),
    ("sim::MAX_COPIED_POINTS", Past, |n| {
        let triangles = "[0,1,2],".repeat(3997);
        let mesh = format!("mesh = {{ vertices = [[0,0,0],[1,0,0],[0,1,0]], triangles = [{triangles}] }}");
        furnished(&mesh, n.div_ceil(4000))
    }),
    ("sim::MAX_OVERLAPPING_ROOMS", Both, |n| list(n, "", |at| room(at, "map = '.'"))),
];

/// What one room of a level file has. Its triangles and lights are zeroes, and its sectors start at floor data word 1.
#[derive(Clone, Copy, Default)]
struct Room {
    triangles: usize,
    sectors: usize,
    lights: usize,
}

fn level_file(rooms: &[Room], floor_data: &[u16]) -> Vec<u8> {
    let mut words = vec![0x20, 0, 0, 0, 0, 0, rooms.len() as u16];
    let long = |count: usize| [count as u16, (count >> 16) as u16];
    for &Room { triangles, sectors, lights } in rooms {
        let geometry = [&[0, 0, triangles as u16][..], &vec![0; 4 * triangles], &[0]].concat();
        words.extend([&[0; 8][..], &long(geometry.len()), &geometry, &[0, sectors as u16, 1]].concat());
        words.extend([1, 0, 0x00ff, 0xfcff].repeat(sectors));
        words.extend([&[0, lights as u16][..], &vec![0; 9 * lights], &[0, 0xffff, 0]].concat());
    }
    // Every later list is empty, and the tables of fixed size take less than this.
    words.extend([&long(floor_data.len())[..], floor_data, &[0; 5000]].concat());
    let mut bytes = Vec::with_capacity(2 * words.len());
    words.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
    bytes
}

/// A file whose rooms share `total` of something, since each holds a 16-bit count.
fn spread(total: usize, room: fn(usize) -> Room) -> Vec<u8> {
    level_file(&[vec![room(1 << 15); total >> 15], vec![room(total % (1 << 15))]].concat(), &[0, 0x8005])
}

const FILES: &[Counted<Vec<u8>>] = &[
    ("sim::MAX_LEVEL_ROOMS", Past, |n| level_file(&vec![Room::default(); n], &[])),
    ("sim::MAX_LEVEL_SECTORS", Past, |n| spread(n, |sectors| Room { sectors, ..Room::default() })),
    ("sim::MAX_LEVEL_FACES", Past, |n| spread(n, |triangles| Room { triangles, ..Room::default() })),
    ("sim::MAX_LEVEL_FIXTURES", Past, |n| spread(n, |lights| Room { lights, ..Room::default() })),
    ("sim::MAX_FLOOR_DATA_WORDS", Both, |n| {
        // Each word makes the floor deadly, and the last ends the chain.
        level_file(&[Room { sectors: 1, ..Room::default() }], &[vec![5; n], vec![0x8005]].concat())
    }),
];

#[test]
fn maps_past_a_limit_are_refused() {
    capped(128, 10, |sandbox| try_files(sandbox, "scene.toml", MAPS));
}

#[test]
fn files_past_a_limit_are_refused() {
    capped(128, 10, |sandbox| try_files(sandbox, "level.phd", FILES));
}

#[test]
fn a_shaft_is_looked_down_through_so_many_openings() {
    capped(256, 20, |sandbox| {
        // Each room is one click of half a metre high, and the last has a floor.
        let limit = count("sim::MAX_SECTOR_LINKS");
        let storey = |at: usize| {
            let below = if at <= limit { format!("key.v.below = '{}'", at + 1) } else { "key.v = {}".into() };
            room(at, &format!("floor = -{at}\nheight = 1\nmap = 'v'\n{below}"))
        };
        let (_sim, mut line) = start(sandbox, &list(limit + 2, "", storey));
        let mut floor = |room| line.ok(json!({"op": "sector", "room": room, "position": [1, 0, 1]}))["floor"].take();
        assert_eq!([floor("1"), floor("0")], [json!(-0.5 * (limit + 1) as f64), json!(null)]);
    });
}

#[test]
#[ignore = "slow"]
fn a_body_is_followed_through_so_many_portals_in_a_tick() {
    capped(1024, 120, |sandbox| {
        let limit = count("sim::MAX_PORTALS_CROSSED");
        // At the end of its path it may still pass into a neighbour, so it is sent one room farther.
        let hall = list(limit + 3, "", |at| {
            let door =
                if at <= limit + 1 { format!("key.d.beside = '{}'", at + 1) } else { "key.d.wall = true".into() };
            room(at, &format!("at = [{at}, 0]\nmap = '.d'\n{door}"))
        });
        let ghost = "[[entity]]\nname = 'ghost'\nshape.sphere = 0.1\nbody = 'kinematic'\nposition = [1, 1, 1]";
        let (_sim, mut line) = start(sandbox, &format!("{hall}{ghost}\nvelocity = [{}, 0, 0]", 2 * (limit + 2) * 60));
        line.step(1);
        assert_eq!(line.get("ghost")["room"], limit.to_string());
    });
}
