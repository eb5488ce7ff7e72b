//! The gateway and the mirror, on loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use farfield_shm::Writer;
use serde_json::{Value, json};
use tungstenite::Message;

use super::boundary::{info, publish_instances};
use super::{assert_names, capped, count, most, start, stated};
use crate::harness::{signal, wait_until};
use crate::network::access::Socket;
use crate::network::{Gateway, lying_gateway};
use crate::simulation::Line;

fn watcher(gateway: &Gateway) -> Socket {
    Socket::open(gateway, gateway.token("watch"))
}

/// Opens a channel, and gives the first that is heard on it.
fn open_channel(socket: &mut Socket, channel: usize) -> Value {
    socket.say(format!("{channel} open"));
    socket.say(format!(r#"{channel} {{"op": "players"}}"#));
    socket.next(&format!("{channel} {{"))
}

fn wait_for_close(mut read: impl FnMut() -> Message) {
    while read() != Message::text("1 close") {}
}

/// Whether a request for `/healthz` of so many bytes is answered.
fn is_answered(gateway: &Gateway, bytes: usize) -> bool {
    let (start, mut answer) = ("GET /healthz HTTP/1.1\r\nHost: localhost\r\nPadding: ", String::new());
    let mut stream = TcpStream::connect(gateway.listen()).unwrap();
    let request = format!("{start}{}\r\n\r\n", "x".repeat(bytes - start.len() - 4));
    let _ = stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut answer));
    !answer.is_empty()
}

#[test]
fn a_client_past_a_size_or_a_rate_is_dropped_with_the_reason() {
    capped(256, 20, |sandbox| {
        let ((_sim, mut local), gateway) = (start(sandbox, ""), Gateway::start(sandbox, &[]));
        let (bytes, wants) = (count("net::MAX_CLIENT_MESSAGE_BYTES"), count("net::MAX_WANTS"));
        let padded = |bytes: usize| Message::text(format!("1 {}", " ".repeat(bytes - 2)));
        let [rate, burst] = stated("net::REQUEST_RATE")[..] else { panic!("a rate has two numbers") };
        // The gateway may serve a window of blobs while it reads these, so that many more are asked for.
        let wanted = Message::binary([vec![2], vec![0; 32 * 1024]].concat());
        let breaches = [
            (padded(bytes + 1), 1, bytes as f64),
            (Message::text("1 close"), burst as usize / 2, rate),
            (wanted, wants / 1024 + 2, wants as f64),
        ];
        for (message, times, limit) in breaches {
            assert_names(&watcher(&gateway).parting_after(&message, times), limit);
        }

        let (mut client, detail) = (watcher(&gateway), most("net::MAX_DETAIL"));
        client.socket.send(padded(bytes)).unwrap();
        open_channel(&mut client, 1);
        client.say(format!("1 {}", json!({"op": "view", "position": [0, 0, 0], "detail": detail + 1.0})));
        client.next("1 ");
        assert!(local.op("inspect")["clients"].as_array().unwrap().iter().any(|one| one["view"]["detail"] == detail));

        assert_eq!([0, 1].map(|more| is_answered(&gateway, count("net::MAX_HANDSHAKE_BYTES") + more)), [true, false]);
    });
}

#[test]
fn channels_clients_and_connections_past_their_limits_are_turned_away() {
    capped(1024, 30, |sandbox| {
        let (_world, gateway) = (start(sandbox, ""), Gateway::start(sandbox, &[]));
        let (each, channels) = (count("net::MAX_CHANNELS_PER_CLIENT"), count("net::MAX_CHANNELS"));
        let mut clients = Vec::from_iter((0..count("net::MAX_CLIENTS")).map(|_| watcher(&gateway)));
        let (status, answer) = gateway.get("/socket", &format!("Authorization: Bearer {}\r\n", gateway.token("watch")));
        assert_eq!(status, 503);
        assert_names(answer.split_once("\r\n\r\n").unwrap().1, clients.len() as f64);

        let mut open = |client: usize, channel| open_channel(&mut clients[client], channel)["error"]["message"].take();
        for at in 0..channels {
            assert!(open(at / each, at % each).is_null());
            if at + 1 == each {
                assert_names(open(0, each).as_str().unwrap(), each as f64);
            }
        }
        assert_names(open(channels, 0).as_str().unwrap(), channels as f64);

        // Asking for the count takes a connection too.
        wait_until("only clients to be left", || gateway.metric("connections") == clients.len() as u64 + 1);
        let room = count("net::MAX_CONNECTIONS") - clients.len();
        let mut idlers = Vec::from_iter((0..=room).map(|_| TcpStream::connect(gateway.listen()).unwrap()));
        assert_eq!(idlers[room].read(&mut [0]).unwrap_or(0), 0);
        idlers[0].set_nonblocking(true).unwrap();
        assert_eq!(idlers[0].read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
        drop((idlers, clients));
        wait_until("room again", || is_answered(&gateway, 99));
        wait_until("every place to be free", || gateway.metric("clients") + gateway.metric("channels") == 0);
    });
}

#[test]
fn guests_past_the_rate_are_turned_away() {
    capped(256, 20, |sandbox| {
        let (started, gateway) = (Instant::now(), Gateway::start(sandbox, &[]));
        let [rate, burst] = stated("net::GUEST_RATE")[..] else { panic!("a rate has two numbers") };
        let invitation = format!("farfield.1 token.{}", gateway.token("play"));
        let guests = std::iter::from_fn(|| Socket::try_open(&gateway, &invitation, None).ok()).take(999).count() as f64;
        assert!((burst..=burst + rate * started.elapsed().as_secs_f64()).contains(&guests), "{guests}");
        watcher(&gateway);
    });
}

#[test]
fn a_channel_that_a_stopped_simulation_leaves_waiting_is_closed() {
    capped(256, 20, |sandbox| {
        let ((sim, _line), gateway) = (start(sandbox, ""), Gateway::start(sandbox, &[]));
        let [mut chatty, mut bulky] = [(); 2].map(|()| watcher(&gateway));
        open_channel(&mut chatty, 1);
        open_channel(&mut bulky, 1);
        signal(sim.pid(), "STOP");

        // The gateway awaits the replies that carry its own refusals, as of a watcher's input.
        let awaited = count("net::MAX_AWAITED_REPLIES");
        (0..awaited).for_each(|_| chatty.say(r#"1 {"op": "input"}"#));
        wait_until("the requests", || gateway.metric("requests_refused_total") == awaited as u64);
        assert_eq!(gateway.metric("channels"), 2);
        chatty.say(r#"1 {"op": "input"}"#);
        wait_for_close(|| chatty.read());

        // The socket itself holds about as much again.
        let request = format!("1 {}", json!({"op": "get", "entity": "x".repeat(1 << 15)}));
        (0..3 * count("net::MAX_UNREAD_REQUEST_BYTES") / (1 << 15)).for_each(|_| bulky.say(&request));
        wait_for_close(|| bulky.read());
    });
}

#[test]
fn instances_past_the_limit_are_left_out_and_counted() {
    capped(512, 30, |sandbox| {
        let (mut writer, instances) = (Writer::create(&sandbox.world()).unwrap(), count("net::MAX_INSTANCES") + 1);
        publish_instances(&mut writer, instances, 1);
        let gateway = Gateway::start(sandbox, &[]);
        let _client = watcher(&gateway);
        wait_until("the count", || gateway.metric("instances_left_out_total") == instances as u64);
    });
}

#[test]
fn a_mirror_hangs_up_on_a_packet_past_the_limit_before_making_room_for_it() {
    capped(48, 10, |sandbox| {
        let ((listener, mirror), limit) = (lying_gateway::start(sandbox, "default"), "net::MAX_PACKET_WORDS");
        // One section, whose records are a word each.
        let mut claim = vec![1, 0, 1, 1, 0, 1, 99, 0, 4];
        lying_gateway::number(count(limit) as u32 + 1, &mut claim);
        let mut socket = lying_gateway::answer(&listener, 1);
        socket.send(Message::binary(claim)).unwrap();
        mirror.wait_for_log(&format!("over the limit of {} words", count(limit)));
    });
}

#[test]
#[ignore = "slow"]
fn a_mirror_closes_a_client_that_leaves_too_much_unread() {
    capped(512, 60, |sandbox| {
        let (listener, _mirror) = lying_gateway::start(sandbox, "default");
        let mut socket = lying_gateway::answer(&listener, 1);
        socket.send(lying_gateway::packet(&[(1, &lying_gateway::bytes_of(info()))])).unwrap();
        let _deaf = Line::open(sandbox);
        while socket.read().unwrap() != Message::text("1 open") {}
        let reply = Message::text(format!("1 {}", json!({"result": "x".repeat(1 << 20)})));
        (0..count("net::MAX_UNREAD_REPLY_BYTES") >> 20).for_each(|_| socket.send(reply.clone()).unwrap());
        wait_for_close(|| socket.read().unwrap());
    });
}

#[test]
#[ignore = "slow"]
fn a_stranger_and_a_client_that_stay_silent_are_cut_off() {
    capped(256, 10, |sandbox| {
        let (gateway, started) = (Gateway::start(sandbox, &[]), Instant::now());
        let (_client, mut stranger) = (watcher(&gateway), TcpStream::connect(gateway.listen()).unwrap());
        assert_eq!(stranger.read(&mut [0]).unwrap_or(0), 0);
        assert!(started.elapsed().as_secs_f64() >= most("net::HANDSHAKE_TIME"));
        gateway.process.wait_for_log("stopped acknowledging");
        assert!(started.elapsed().as_secs_f64() >= most("net::PATIENCE"));
    });
}
