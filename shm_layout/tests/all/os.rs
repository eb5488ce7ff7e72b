//! The portable API of the `os` module, which every port must satisfy.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use farfield_shm::os::{self, FileStamp, FolderLock, LocalListener, LocalStream};
use tempfile::TempDir;

#[test]
fn a_local_socket_carries_bytes_both_ways_times_out_and_ends() {
    let folder = TempDir::new_in(os::short_temp_dir()).unwrap();
    let path = folder.path().join("test.sock");
    assert!(LocalStream::connect(&path).is_err());
    let listener = LocalListener::bind(&path).unwrap();
    let mut client = LocalStream::connect(&path).unwrap();
    let server = listener.incoming().next().unwrap().unwrap();

    client.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    assert_eq!(client.read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    client.set_read_timeout(None).unwrap();

    client.write_all(b"request").unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(std::io::read_to_string(&server).unwrap(), "request");
    (&server).write_all(b"reply").unwrap();
    drop(server);
    assert_eq!(std::io::read_to_string(client).unwrap(), "reply");
}

#[test]
#[cfg(feature = "tokio")]
fn dropping_the_writing_half_of_an_async_socket_ends_the_stream_for_its_peer() {
    use farfield_shm::os::{AsyncLocalListener, AsyncLocalStream};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let folder = TempDir::new_in(os::short_temp_dir()).unwrap();
    let path = folder.path().join("test.sock");
    let exchange = async {
        let listener = AsyncLocalListener::new(LocalListener::bind(&path).unwrap()).unwrap();
        let (_still_open, mut writer) = AsyncLocalStream::connect(&path).await.unwrap().into_split();
        let (mut reader, _) = listener.accept().await.unwrap().into_split();
        tokio::spawn(async move { writer.write_all(b"request").await.unwrap() });
        let mut text = String::new();
        tokio::time::timeout(crate::support::DEADLINE, reader.read_to_string(&mut text)).await.unwrap().unwrap();
        text
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    assert_eq!(runtime.block_on(exchange), "request");
}

#[test]
fn a_folder_lock_keeps_other_handles_out() {
    let folder = TempDir::new().unwrap();
    let [first, second] = [(); 2].map(|()| FolderLock::open(folder.path()).unwrap());
    assert!(first.try_lock() && !second.try_lock());
}

#[test]
fn a_stamp_changes_when_its_file_is_replaced_by_one_of_the_same_size_and_age() {
    let folder = TempDir::new().unwrap();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    for path in [&old, &new] {
        fs::File::create(path).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    }
    let before = FileStamp::of(&old).unwrap();
    assert_eq!(FileStamp::of(&old), Some(before));
    fs::rename(&new, &old).unwrap();
    os::sync_folder(folder.path()).unwrap();
    assert_ne!(FileStamp::of(&old).unwrap(), before);
    assert_eq!(FileStamp::of(&new), None);
}

#[test]
fn a_process_can_open_its_own_executable_and_measure_its_memory() {
    let length = fs::metadata(std::env::current_exe().unwrap()).unwrap().len();
    assert_eq!(os::open_current_executable().unwrap().metadata().unwrap().len(), length);
    if cfg!(target_os = "linux") {
        assert!(os::resident_bytes().unwrap() > 1 << 20);
    }
}

#[test]
#[cfg(all(unix, feature = "process"))]
fn a_process_group_tells_an_exit_from_a_kill_and_a_crash() {
    use farfield_shm::os::{ProcessGroup, Termination};

    let spawn = |script: &str| {
        let mut command = std::process::Command::new(os::find_program("sh").unwrap());
        command.args(["-c", script]);
        ProcessGroup::spawn(command).unwrap()
    };
    assert_eq!(spawn("exit 3").wait().unwrap(), Termination::Exited(3));
    assert_eq!(spawn("ulimit -c 0; kill -ABRT $$").wait().unwrap(), Termination::Faulted(6));
    for (stop, signal) in [(ProcessGroup::terminate as fn(&ProcessGroup), 15), (ProcessGroup::kill, 9)] {
        let mut group = spawn("exec sleep 60");
        assert_eq!(group.try_wait().unwrap(), None);
        stop(&group);
        assert_eq!(group.wait().unwrap(), Termination::Killed(signal));
    }
}
