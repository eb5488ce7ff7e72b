//! The text encodings that a scene may have.

use farfield_sim::content::{Scene, SceneError};

const TEXT: &str = "[[entity]]\nname = 'café 🚀'\nshape.box = 1\n";

fn load(bytes: &[u8]) -> Result<Scene, SceneError> {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, bytes).unwrap();
    Scene::load(&file).inspect_err(|error| assert_eq!(error.file(), file.path()))
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
    let marked = format!("\u{feff}{TEXT}");
    let files =
        [TEXT.into(), marked.clone().into(), utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)];
    for scene in files.iter().map(|bytes| load(bytes)).chain([Scene::parse(&marked)]) {
        assert_eq!(scene.unwrap().placements[0].spawn.name.as_deref(), Some("café 🚀"));
    }
    assert_eq!(Scene::parse("\u{feff}wrold = 1").unwrap_err().line_and_column(), Some((1, 1)));
}

#[test]
fn text_in_no_supported_encoding_is_refused_with_help() {
    let lone_surrogate = [utf16("\u{feff}# ", u16::to_le_bytes), vec![0x00, 0xd8, b'\n', 0]].concat();
    for bytes in [b"# caf\xe9".to_vec(), lone_surrogate, utf16(TEXT, u16::to_le_bytes)] {
        assert_eq!(load(&bytes).unwrap_err().cure(), "save it as UTF-8", "{bytes:?}");
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_not_guessed() {
    let text = "[world]\r\ngm = 1\r\n";
    assert!(load(text.as_bytes()).is_ok());
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert!(load(&utf16(text, order)).unwrap_err().problem().starts_with("it is not valid TOML"));
    }
}
