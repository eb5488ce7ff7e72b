//! The example game, played by a bot.

#[path = "../../examples/topple.rs"]
#[expect(dead_code, reason = "its `main`")]
mod game;

use farfield_sim::prelude::*;
use farfield_sim::serde_json::{from_value, json};
use farfield_sim::shm::coords::yaw_pitch_of;
use game::{Piece, Topple};

fn begin() -> (Simulation, PlayerId) {
    let mut simulation = Simulation::new(&Scene::default(), GameKind::of::<Topple>(), 1).unwrap();
    let bot = simulation.world_mut().join("bot").unwrap();
    (simulation, bot)
}

fn play(simulation: &mut Simulation, bot: PlayerId, input: Value, ticks: u32) {
    simulation.world_mut().set_input(bot, &from_value(input).unwrap()).unwrap();
    (0..ticks).for_each(|_| simulation.tick().unwrap());
}

#[test]
fn the_towers_stand_until_something_is_thrown() {
    let (mut simulation, bot) = begin();
    play(&mut simulation, bot, json!({}), 600);
    let game = simulation.game::<Topple>().unwrap();
    assert_eq!((game.wave, game.score), (1, 0));
}

#[test]
fn a_bot_that_throws_at_the_idols_clears_waves() {
    let (mut simulation, bot) = begin();
    play(&mut simulation, bot, json!({}), 30);
    for _ in 0..20 {
        let world = simulation.world();
        let idol = world.entities().find(|entity| entity.data() == Some(Piece::Idol)).unwrap();
        let to_idol = idol.position() - world.eye(bot).unwrap();
        let ((yaw, pitch), now) = (yaw_pitch_of(to_idol), yaw_pitch_of(world.player(bot).unwrap().gaze()));
        // The hand is right of the eye and lobs, and the ball drops on its way.
        let (yaw, pitch) = (yaw - 0.3 / to_idol.length(), pitch - 0.11 + to_idol.length() / 300.0);
        let turn = json!({ "look_x": (yaw - now.0).to_degrees(), "look_y": (pitch - now.1).to_degrees() });
        play(&mut simulation, bot, json!({ "axes": turn, "buttons": { "throw": true } }), 60);
        play(&mut simulation, bot, json!({ "buttons": { "throw": false } }), 90);
    }
    let game = simulation.game::<Topple>().unwrap();
    assert!(game.wave >= 3 && game.score >= 700, "wave {}, score {}", game.wave, game.score);

    let best = game.score;
    assert_eq!(simulation.command(None, "restart", Value::Null).unwrap(), best);
    assert_eq!(simulation.game::<Topple>().unwrap().score, 0);
}
