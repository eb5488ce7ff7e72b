//! The `Game` trait: its commands, its state and its errors.

use farfield_sim::serde_json::{Value, json};
use farfield_sim::shm::wire::PlayerId;
use farfield_sim::world::{Halt, Joint, Random, Stored, World};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Default, Serialize, Deserialize)]
struct Shop {
    sold: u32,
}

impl Game for Shop {
    const NAME: &'static str = "shop";

    fn tick(&mut self, _: &mut World) -> GameResult {
        Ok(())
    }

    /// Does a good deal before it finds out whether it should have.
    fn command(&mut self, world: &mut World, sender: Option<PlayerId>, _: &str, args: Value) -> GameResult<Value> {
        self.sold += 1;
        let height = world.random().range(20.0..30.0);
        let goods = world.spawn(crate_at(at(0.0, height, 0.0)).named(format!("goods {}", self.sold))).unwrap();
        let oldest = world.entities().find(|entity| entity.name().is_none()).unwrap().id();
        world.add_joint(goods, Some(oldest), Joint::Fixed).unwrap();
        world.remove(oldest).unwrap();
        if args["paid"] == true { Ok(json!({ "to": sender })) } else { Err("pay first".into()) }
    }
}

#[test]
fn a_refused_command_leaves_no_trace_and_an_accepted_one_knows_its_sender() {
    let [mut asked, mut left_alone] = [(); 2].map(|()| {
        let mut simulation = with_floor(start::<Shop>(""));
        pile(&mut simulation, FAR);
        run(&mut simulation, 30);
        simulation
    });
    assert_eq!(asked.command(None, "buy", json!({})).unwrap_err().to_string(), "pay first");
    assert_eq!(asked.game::<Shop>().unwrap().sold, 0);
    assert_eq!(hashes(&mut asked, 60), hashes(&mut left_alone, 60));

    let player = asked.world_mut().join("ada").unwrap();
    assert_eq!(asked.command(Some(player), "buy", json!({ "paid": true })).unwrap(), json!({ "to": player.0 }));
    assert!(asked.world().find("goods 1").is_some());
}

#[derive(Default, Serialize, Deserialize)]
struct ShopWithStock {
    sold: u32,
    stock: Vec<String>,
}

impl Game for ShopWithStock {
    const NAME: &'static str = "shop";

    fn tick(&mut self, _: &mut World) -> GameResult {
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct ShopInCents {
    sold: String,
}

impl Game for ShopInCents {
    const NAME: &'static str = "shop";
    const VERSION: u32 = 2;

    fn tick(&mut self, _: &mut World) -> GameResult {
        Ok(())
    }

    fn migrate(stored: Stored, _: &mut World) -> GameResult<Self> {
        Ok(Self { sold: format!("{} in version {}", stored.read::<Shop>()?.sold, stored.version()) })
    }
}

#[test]
fn a_save_survives_a_new_field_and_a_migration_but_not_another_or_an_older_game() {
    let mut simulation = with_floor(start::<Shop>(""));
    let bodies = pile(&mut simulation, FAR);
    simulation.command(None, "buy", json!({ "paid": true })).unwrap();
    simulation.world_mut().set_data(bodies[9], &Shop { sold: 5 }).unwrap();
    let save = Save::of(&simulation);

    let (grown, _) = save.open::<ShopWithStock>().unwrap();
    assert_eq!(grown.game::<ShopWithStock>().map(|shop| (shop.sold, shop.stock.len())), Some((1, 0)));
    assert_eq!(get(&grown, bodies[9]).data::<ShopWithStock>().map(|data| data.sold), Some(5));

    let (migrated, _) = save.open::<ShopInCents>().unwrap();
    assert_eq!(migrated.game::<ShopInCents>().unwrap().sold, "1 in version 1");

    assert!(save.open::<()>().err().unwrap().to_string().contains("saved by the game `shop`"));
    assert!(Save::of(&migrated).open::<Shop>().err().unwrap().to_string().contains("saved by version 2"));
}

/// Needs a `vase`, and removes it in every tick.
#[derive(Default, Serialize, Deserialize)]
struct Clumsy;

impl Game for Clumsy {
    const NAME: &'static str = "clumsy";

    fn setup(&mut self, world: &mut World) -> GameResult {
        world.find("vase").ok_or("there is no vase")?;
        Ok(())
    }

    fn tick(&mut self, world: &mut World) -> GameResult {
        Ok(world.remove(EntityId(1))?)
    }
}

#[test]
fn a_failing_game_stops_the_world_and_names_its_own_line() {
    let line_of = |code| include_str!("games.rs").lines().position(|line| line.contains(code)).unwrap() + 1;
    let refusal = Simulation::new(&Scene::default(), GameKind::of::<Clumsy>(), 0).err().unwrap().to_string();
    let place = format!("set-up, at {}:{}:", file!(), line_of("there is no vase"));
    assert!(refusal.contains(&place) && refusal.ends_with("there is no vase"), "{refusal}");

    let mut simulation = start::<Clumsy>("[[entity]]\nname = 'vase'\nshape = { sphere = 1 }");
    assert_eq!(simulation.tick(), Ok(()));
    let Err(Halt::Game(failure)) = simulation.tick() else { panic!("the vase was removed twice") };
    let place = format!("tick 1, at {}:{}:", file!(), line_of("EntityId(1)"));
    assert!(failure.contains(&place) && failure.contains("no entity has the id #1"), "{failure}");
    assert_eq!(simulation.world().tick_count(), 1);
}

#[test]
fn settings_that_code_has_changed_are_held_to_the_rules_of_a_file() {
    let mut scene = Scene::default();
    scene.settings.tick_rate = 0.0;
    let refusal = Simulation::new(&scene, GameKind::of::<()>(), 0).err().unwrap();
    assert!(refusal.to_string().contains("`tick_rate` is out of range"), "{refusal}");
}

#[test]
fn random_numbers_are_splitmix64_and_carry_on_after_a_save() {
    // The published first outputs for the seed 1234567.
    let mut random = Random::new(1_234_567);
    assert_eq!([random.bits(), random.bits()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);

    let mut original = weightless();
    let before = original.hash();
    original.world_mut().random().unit();
    assert_ne!(original.hash(), before);
    assert_eq!(reopened::<()>(&original).world_mut().random().bits(), original.world_mut().random().bits());
}
