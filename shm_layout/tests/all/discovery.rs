//! Names, runtime folders and manifests.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;

use farfield_shm::{Link, Manifest, Reader, TransportError, WorldName, Writer, clear_world};

use crate::support::*;

#[test]
fn a_name_cannot_leave_the_runtime_folder() {
    for name in ["", ".", "..", "a/b", "../a", "-a", "a b", "a\0", &"a".repeat(65)] {
        assert!(name.parse::<WorldName>().is_err(), "{name:?}");
    }
    for name in ["a", "lobby-2.1_b", "größe", &"a".repeat(64)] {
        assert_eq!(name.parse::<WorldName>().unwrap().as_str(), name);
    }
}

#[test]
fn a_second_writer_is_refused_and_harms_nothing() {
    let (_runtime, name) = private_world();
    let mut first = Writer::create(&name).unwrap();
    let refusal = Writer::create(&name).err().unwrap().to_string();
    assert!(refusal.contains(&format!("process {}", std::process::id())), "{refusal}");
    clear_world(&name);
    first.publish(&packet(1, 1)).unwrap();
    assert!(Reader::new(&name).poll().is_some());
    drop(first);
    Writer::create(&name).unwrap();
}

#[test]
fn of_many_writers_that_come_and_go_at_once_only_one_has_the_name_at_a_time() {
    let (_runtime, name) = private_world();
    let holder = std::sync::Mutex::new(());
    let contend = || {
        for _ in 0..30 {
            match Writer::create(&name) {
                Ok(writer) => {
                    let _alone = holder.try_lock().unwrap();
                    assert_eq!(Manifest::read(&name).unwrap().epoch, writer.epoch());
                }
                Err(error) => assert!(matches!(error, TransportError::NameTaken { .. }), "{error}"),
            }
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(contend))));
}

#[test]
fn a_world_is_private_and_leaves_nothing_behind_in_any_runtime_folder() {
    let long = "long ".repeat(40);
    for folder in [OsStr::new("plain"), OsStr::new(&long), OsStr::from_bytes(b"not \xff utf-8")] {
        let (runtime, name) = private_world();
        let name = name.under(runtime.path().join(folder));
        let mut writer = Writer::create(&name).unwrap();
        let blob = writer.blobs().put(b"blob").unwrap();
        assert_eq!(fs::metadata(name.folder()).unwrap().permissions().mode() & 0o777, 0o700);
        assert_eq!(Reader::new(&name).blobs().get(blob).unwrap(), b"blob");

        let manifest = Manifest::read(&name).unwrap();
        UnixStream::connect(manifest.socket_path()).unwrap();
        writer.take_listener().accept().unwrap();

        drop(writer);
        assert!(!manifest.socket_path().exists() && !Path::new(&segment_path(&manifest.segment.address)).exists());
        assert_eq!(fs::read_dir(name.runtime_dir()).unwrap().count(), 0);
    }
}

#[test]
fn a_link_in_place_of_the_folder_is_refused() {
    let (runtime, name) = private_world();
    fs::create_dir(runtime.path().join("elsewhere")).unwrap();
    std::os::unix::fs::symlink("elsewhere", name.folder()).unwrap();
    assert!(matches!(Writer::create(&name), Err(TransportError::ForeignFolder { .. })));
    assert!(matches!(Manifest::read(&name), Err(TransportError::ForeignFolder { .. })));
}

#[test]
fn a_users_files_in_the_runtime_folder_are_left_alone() {
    let (runtime, name) = private_world();
    let files =
        ["default/notes.txt", "photos/blobs/cat.png", "photos/manifest.json"].map(|file| runtime.path().join(file));
    for file in &files {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "mine").unwrap();
    }
    drop(Writer::create(&name).unwrap());
    assert!(files.iter().all(|file| file.exists()));
}

#[test]
fn another_major_version_is_refused_with_both_versions_named() {
    let seven_three = [7, 0, 3, 0];
    let in_manifest = |name: &WorldName, _: &mut Writer| {
        fs::write(name.folder().join("manifest.json"), r#"{"format": {"major": 7, "minor": 3}}"#).unwrap();
    };
    let in_ring = |_: &WorldName, writer: &mut Writer| {
        open_segment(writer.segment_name()).write_all_at(&seven_three, 4).unwrap();
    };
    let in_packet = |_: &WorldName, writer: &mut Writer| {
        let mut packet = packet(1, 1);
        packet[4..8].copy_from_slice(&seven_three);
        writer.publish(&packet).unwrap();
    };
    for change_version in [&in_manifest as &dyn Fn(&_, &mut _), &in_ring, &in_packet] {
        let (_runtime, name) = private_world();
        let mut writer = Writer::create(&name).unwrap();
        change_version(&name, &mut writer);
        let mut reader = Reader::new(&name);
        assert!(reader.poll().is_none());
        let Link::Incompatible { message } = reader.link() else { panic!("{:?}", reader.link()) };
        assert!(message.contains("format 7.3") && message.contains("format 1."), "{message}");

        drop(writer);
        let mut writer = Writer::create(&name).unwrap();
        writer.publish(&packet(1, 1)).unwrap();
        assert!(reader.poll().is_some(), "it should recover when the world is replaced");
    }
}
