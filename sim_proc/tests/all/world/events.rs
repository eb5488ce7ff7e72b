//! The events that a tick emits.

use super::*;

#[test]
fn a_landing_is_told_once_with_its_place_and_speed_and_so_is_the_parting() {
    let mut simulation = floored();
    let floor = simulation.world().find("floor").unwrap();
    let ball = spawn(&mut simulation, Spawn::sphere(0.5).dynamic().at(at(2.0, 5.5, 0.0)));
    let events = run(&mut simulation, 180);
    let [Event::ContactBegan { a, b, point, normal, speed, .. }] = events[..] else { panic!("{events:?}") };
    assert_eq!((a, b), (floor, ball));
    assert_near(point.distance(at(2.0, 0.0, 0.0)), 0.0, 0.2);
    assert_near(normal.y, 1.0, 1e-6);
    assert_near(speed, (2.0 * 9.81 * 5.0_f64).sqrt(), 0.3);
    assert_eq!(simulation.world().touching(ball).collect::<Vec<_>>(), [floor]);

    simulation.world_mut().remove(floor).unwrap();
    assert_eq!(run(&mut simulation, 5), [Event::ContactEnded { a: floor, b: ball }]);
}

#[test]
fn a_sensor_reports_each_sort_of_body_that_passes_and_stops_none() {
    let mut walker = Spawn::character();
    walker.velocity = DVec3::X * 6.0;
    let moving = Spawn::sphere(0.5).moving([6.0, 0.0, 0.0]);
    for passer in [moving.clone().dynamic(), moving.kinematic(), walker] {
        let mut simulation = weightless();
        let sensor = spawn(&mut simulation, Spawn::cuboid([2.0; 3]).sensor().at(FAR));
        let entity = spawn(&mut simulation, passer.at(at(-3.0, 0.0, 0.0)));
        assert_eq!(
            run(&mut simulation, 60),
            [Event::SensorEntered { sensor, entity }, Event::SensorLeft { sensor, entity }]
        );
        assert_near(offset(&simulation, entity).x, 3.0, 1e-4);
    }
}
