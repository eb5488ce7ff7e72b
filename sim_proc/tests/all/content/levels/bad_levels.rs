//! A bad level is refused with its offset or its line, and a help text.

use farfield_sim::content::Scene;

use super::load_file;
use super::phd_file::PhdFile;
use crate::content::bad_scenes::assert_refused;

fn refusal(bytes: &[u8]) -> String {
    load_file(bytes).map(drop).unwrap_err().summary()
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused_with_an_offset() {
    let PhdFile { bytes, offsets } = PhdFile::new();
    load_file(&bytes).unwrap();
    let telling = (0..12).chain(offsets["rooms"] - 4..offsets["start room"] + 30).chain(bytes.len() - 20..bytes.len());
    for length in telling.chain([30_000, offsets["palette"] - 1, offsets["palette"] + 5]) {
        let refusal = refusal(&bytes[..length]);
        assert!(refusal.contains("cut short") && refusal.contains("offset "), "{length}: {refusal}");
    }
}

#[test]
fn another_version_is_named_as_such() {
    assert!(refusal(&[0x2d, 0, 0, 0, 9, 9]).contains("second version of the format"));
    assert!(refusal(&[0x38, 0, 0x18, 0xff]).contains("third version of the format"));
    assert!(refusal(b"TR4\0....").contains("fourth or fifth version"));
    assert!(refusal(b"%PDF-1.7").contains("not a level of any known version: it has 0x46445025 at offset 0"));
}

#[test]
fn a_bad_count_or_index_is_refused_with_its_offset() {
    let PhdFile { bytes, offsets } = PhdFile::new();
    for (offset, word, expected) in [
        (4, 0xffff, "calls for 65535 texture pages"),
        (offsets["rooms"], 0, "a count of 0 rooms"),
        (offsets["rooms"], 0xffff, "a count of 65535 rooms"),
        (offsets["vertices"], 900, "calls for 900 vertices"),
        (offsets["size"], 0xffff, "calls for 196605 sectors"),
        (offsets["floor data"], 0xffff, "calls for 65535 words of floor data"),
        (offsets["portal"], 2, "a portal to room 2, though its rooms are 0 to 1"),
        (offsets["floor data"] + 8, 7, "a portal to room 7"),
        (offsets["floor data"] + 6, 0x8009, "floor data of unknown kind 9"),
        (offsets["sector"], 500, "floor data word 500 of 12"),
        (offsets["sector"] + 4, 5, "an opening to room 5"),
        (offsets["alternate"], 3, "an alternate room 3"),
        (offsets["start room"], 4, "a start in room 4"),
        (offsets["quad"] + 2, 4, "vertex 4 of 4"),
        (offsets["quad"] + 8, 1, "texture 1 of 1"),
        (offsets["texture"] + 2, 1, "texture page 1 of 1"),
    ] {
        let mut bytes = bytes.clone();
        bytes[offset..offset + 2].copy_from_slice(&u16::to_le_bytes(word));
        let refusal = refusal(&bytes);
        assert!(refusal.contains(expected) && refusal.contains(&format!("offset {offset}")), "{refusal}");
    }
}

#[test]
fn a_bad_key_of_a_level_is_placed_and_explained() {
    let preface = "[[level]]\n[[level.room]]\nname = 'hall'\nmap = '..'\n[[level.room]]\nname = 'shed'\n";
    assert_refused(
        preface,
        &[
            ("key.d = { beside = 'hal' }", "no such room; did you mean `hall`?"),
            ("map = '.?'", "row 1, column 2 that means nothing: '?'"),
            ("map = '##'", "has no open sector"),
            ("key.dd = {}", "is not one character"),
            ("key.d = { beside = 'hall', floor = 1 }", "can't go with `beside`"),
            ("key.d = { below = 'hall', slant = [1, 0] }", "can't slant"),
            ("floor = 0.5", "must be a whole number"),
            ("at = [1e9, 0]", "out of range"),
            ("alternate = 'shed'", "paired already"),
            ("height = 3\nmap = '.4'", "column 2 that has its floor above its ceiling"),
            ("at = [9, 0]\nkey.d = { beside = 'hall' }\nmap = 'd.'", "\"hall\", which has no open sector there"),
            ("key.d = { beside = 'hall' }\nmap = 'd.'", "a sector of its own on this side"),
            ("key.d = { beside = 'shed' }\nmap = 'd.'", "this room or an alternate"),
            ("key.s = { start = 0 }\nmap = 'ss'", "column 2 that is a second start"),
            ("key.c = { put = 'crate' }\nmap = 'c'", "no such template"),
            ("map = '.'\n[[level.room]]\nname = 'hall'", "which an earlier room has"),
            ("map = '.'\n[[entity]]\nshape = { sphere = 1 }\nroom = 'shad'", "did you mean `shed`?"),
            ("map = '.'\n[camera]\nroom = 'attic'", "no such room"),
        ],
    );
    assert_refused("[[level]]\n", &[("file = 'nowhere.phd'", "there is no such file"), ("space = 'ship'", "no space")]);
}

#[test]
fn a_level_past_a_limit_is_refused() {
    let refusal = |text: String| Scene::parse(&text).map(drop).unwrap_err().summary();
    let sparse = format!("{}{}.", ".".repeat(2_000), "\n".repeat(2_000));
    assert!(refusal(format!("[level]\nroom = [{{ name = 'a', map = '''{sparse}''' }}]")).contains("1048576 sectors"));

    let heap = |rooms: usize| (0..rooms).map(|name| format!("[[level.room]]\nname = '{name}'\nmap = '.'\n")).collect();
    Scene::parse(&(heap(29) as String)).unwrap();
    assert!(refusal(heap(30)).contains("over 29 overlapping rooms"));
}
