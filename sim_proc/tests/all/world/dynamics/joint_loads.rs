//! What joints report of their loads, and how they break. A load is what the joint does to its entity.

use super::*;

#[test]
fn each_weld_of_a_cantilever_bears_the_weight_and_moment_of_what_is_beyond_it() {
    trials(10, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let masses = [(); 5].map(|()| draw.any("link's mass", &[mass, mass * ratio]));
        let mut base = None;
        let welds = [0, 1, 2, 3, 4].map(|index| {
            let link = fixture.add(cube(0.9 * size).mass(masses[index]).at(DVec3::X * index as f64 * size));
            fixture.join(link, base.replace(link), Joint::Fixed)
        });
        // The second time it may be asleep.
        for ticks in [5, 200] {
            fixture.run(ticks);
            for (index, weld) in welds.into_iter().enumerate() {
                let weight = G * masses[index..].iter().sum::<f64>();
                // A weld's anchor is its entity's position.
                let moment: f64 =
                    masses[index..].iter().zip(0..).map(|(mass, arm)| G * mass * f64::from(arm) * size).sum();
                let weld = fixture.joint(weld);
                near(&format!("force {index}"), weld.force, DVec3::Y * weight, 0.01 * weight);
                near(&format!("torque {index}"), weld.torque, DVec3::Z * moment, 0.01 * (moment + weight * size));
            }
        }
    });
}

#[test]
fn the_weld_of_a_spinning_dumbbell_bears_the_centripetal_force() {
    trials(11, |draw| {
        let size = draw.size();
        let (light, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
        let (heavy, length) = (light * ratio, draw.uniform("length", 2.0..10.0) * size);
        let spin = DVec3::Z * draw.log("turn a tick", 0.002..0.1) * rate;
        let mut fixture = Fixture::weightless(draw, size, rate);
        let [inner, outer] = [(heavy, -light), (light, heavy)].map(|(mass, other)| {
            let place = DVec3::X * length * other / (light + heavy);
            fixture.add(cube(size).mass(mass).at(place).moving(spin.cross(place)).spinning(spin))
        });
        let (entity, base) = draw.each("entity and base", &[(inner, outer), (outer, inner)]);
        let weld = fixture.join(entity, Some(base), Joint::Fixed);
        fixture.run(50);
        let (force, pull) =
            (fixture.joint(weld).force, light * heavy / (light + heavy) * spin.length_squared() * length);
        near("the force", force.length(), pull, 0.01 * pull);
        near("its direction", force.normalize(), (fixture.position(base) - fixture.position(entity)) / length, 0.11);
    });
}

#[test]
fn the_weld_of_a_resting_pair_bears_the_upper_part() {
    trials(12, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.log("mass ratio", 1.0..1e3), draw.usual_rate(size));
        let [below, above] = draw.each("masses", &[[mass, mass * ratio], [mass * ratio, mass]]);
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        let lower = fixture.add(cube(size).mass(below).at(DVec3::Y * 0.5 * size));
        let upper = fixture.add(cube(size).mass(above).at(DVec3::Y * 1.5 * size));
        let weld = fixture.join(upper, Some(lower), Joint::Fixed);
        fixture.settle(6.0);
        near("the force", fixture.joint(weld).force, DVec3::Y * above * G, 0.01 * above * G);
    });
}

#[test]
fn each_joint_of_a_hanging_chain_bears_what_is_below_it() {
    trials(13, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let masses = [(); 5].map(|()| draw.any("link's mass", &[mass, mass * ratio]));
        let (mut base, mut can_tilt) = (None, false);
        let joints = [0, 1, 2, 3, 4].map(|index| {
            let top = DVec3::NEG_Y * index as f64 * size;
            let link = fixture.add(cube(0.5 * size).mass(masses[index]).at(top - DVec3::Y * 0.5 * size));
            let joint = match draw.any("joint", &["ball", "hinge", "slider"]) {
                "ball" => ball_joint(top),
                // A weight would slide off a rail that could tilt.
                "slider" if !can_tilt => slider(DVec3::Z),
                _ => hinge(top, DVec3::Z),
            };
            can_tilt |= matches!(joint, Joint::Ball { .. });
            fixture.join(link, base.replace(link), joint)
        });
        fixture.run(60);
        for (index, joint) in joints.into_iter().enumerate() {
            let (joint, weight) = (fixture.joint(joint), G * masses[index..].iter().sum::<f64>());
            near(&format!("force {index}"), joint.force, DVec3::Y * weight, 0.01 * weight);
            near(&format!("torque {index}"), joint.torque, DVec3::ZERO, 0.01 * weight * size);
        }
    });
}

#[test]
fn a_joint_holds_below_its_break_force_and_breaks_above_it_with_an_event() {
    trials(14, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let (weight, top) = (mass * G, DVec3::Y * size);
        let rope = Joint::Rope { anchor: DVec3::ZERO, base_anchor: top, length: size };
        let spring = Joint::Spring {
            anchor: DVec3::ZERO,
            base_anchor: top,
            length: size / 2.0,
            stiffness: 2.0 * weight / size,
            damping: 0.0,
        };
        let joint =
            draw.each("joint", &[Joint::Fixed, hinge(top, DVec3::Z), ball_joint(top), slider(DVec3::X), rope, spring]);
        let base = draw.any("has a base", &[false, true]).then(|| fixture.add(Spawn::cuboid([size; 3]).at(top * 2.0)));
        let body = fixture.add(cube(size).mass(mass));
        let id = fixture.join(body, base, joint);

        fixture.world().set_break_limits(id, Some(draw.uniform("strong", 1.05..2.0) * weight), None).unwrap();
        assert_eq!(fixture.run(200), []);
        near("the force", fixture.joint(id).force, DVec3::Y * weight, 0.01 * weight);

        fixture.world().set_break_limits(id, Some(draw.uniform("weak", 0.1..0.95) * weight), None).unwrap();
        let events = fixture.run(2);
        let [Event::JointBroke { joint, entity, base: held_to, force, .. }] = events[..] else {
            panic!("one joint should break, but the events are {events:?}");
        };
        assert_eq!((joint, entity, held_to, fixture.world().joints().count()), (id, body, base, 0));
        near("the force that broke it", force, weight, 0.02 * weight);
        let before = fixture.velocity(body);
        fixture.run(10);
        near(
            "the speed that it then gains",
            fixture.velocity(body) - before,
            DVec3::NEG_Y * G * 10.0 / rate,
            0.01 * G / rate,
        );
    });
}

#[test]
fn a_gates_hinge_bears_its_moment_and_breaks_past_its_break_torque() {
    trials(15, |draw| {
        let size = draw.size();
        let (mass, rate, arm) = (draw.mass(size), draw.usual_rate(size), draw.uniform("arm", 0.5..5.0) * size);
        let mut fixture = Fixture::new(draw, size, rate);
        let (gate, moment) = (fixture.add(cube(size).mass(mass).at(DVec3::X * arm)), mass * G * arm);
        let id = fixture.join(gate, None, hinge(DVec3::ZERO, DVec3::Y));
        fixture.world().set_break_limits(id, None, Some(1.05 * moment)).unwrap();
        assert_eq!(fixture.run(30), []);
        near("the torque", fixture.joint(id).torque, DVec3::Z * moment, 0.01 * moment);

        fixture.world().set_break_limits(id, None, Some(0.95 * moment)).unwrap();
        let events = fixture.run(2);
        let [Event::JointBroke { torque, .. }] = events[..] else { panic!("the events are {events:?}") };
        near("the torque that broke it", torque, moment, 0.02 * moment);
    });
}

#[test]
fn a_weld_to_the_world_breaks_under_a_blow_at_any_speed() {
    trials(16, |draw| {
        let (mut fixture, speed) = (Fixture::weightless(draw, 1.0, 60.0), draw.each("speed", &[5.0, 500.0, 2e4, 1e6]));
        let target = fixture.add(cube(1.0).mass(10.0));
        let weld = fixture.join(target, None, Joint::Fixed);
        fixture.world().set_break_limits(weld, Some(1000.0), None).unwrap();
        fixture.add(ball(0.5).mass(100.0).at(DVec3::NEG_X * (0.75 + speed / 40.0)).moving(DVec3::X * speed));
        assert!(fixture.run(4).iter().any(|event| matches!(event, Event::JointBroke { .. })), "it holds");
        near("the target's velocity", fixture.velocity(target), DVec3::X * speed / 1.1, 0.02 * speed);
    });
}
