//! What can't be is refused, and what can't be met stays finite.

use farfield_sim::content::LayerMask;

use super::random_trials::so_many_trials;
use super::*;

#[test]
fn an_impossible_inertia_a_joint_to_itself_and_a_layer_out_of_range_are_refused() {
    trials(110, |draw| {
        let size = draw.size();
        let (mass, mut fixture) = (draw.mass(size), Fixture::weightless(draw, size, 60.0));
        let DVec3 { x, y, .. } = draw.vector("moments", 0.1..1.0) * mass * size * size;
        // No moment of a real body passes the sum of the other two.
        let with_third = |moment| cube(size).mass(mass).principal_inertia([x, y, moment]);
        let excessive = (x + y) * draw.log("excess", 1.05..1e3);
        for (moment, cure) in [(excessive, "at most the sum of the other two"), (-x, ""), (f64::NAN, "")] {
            let refusal = fixture.world().spawn(with_third(moment)).unwrap_err().to_string();
            assert!(refusal.contains("inertia") && refusal.contains(cure), "{refusal}");
        }
        let body = fixture.add(with_third(0.99 * (x + y)));

        let joint = draw.each("joint", &[Joint::Fixed, ball_joint(DVec3::ZERO), slider(DVec3::X)]);
        let refusal = fixture.world().add_joint(body, Some(body), joint).unwrap_err().to_string();
        assert!(refusal.contains("name a different entity"), "{refusal}");
        assert_eq!((fixture.world().counts().entities, fixture.world().joints().count()), (1, 0));

        let refusal = LayerMask::of([draw.count("layer", 32..200) as u32]).unwrap_err().to_string();
        assert!(refusal.contains("use layers from 0 to 31") && LayerMask::of([31]).is_ok(), "{refusal}");
    });
}

#[test]
fn joints_that_cannot_all_be_met_stay_finite_and_near() {
    trials(111, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let (mut fixture, x) = (Fixture::new(draw, size, rate), |sizes: f64| DVec3::X * sizes * size);
        let links = [0.5, 1.5, 2.5]
            .map(|at| fixture.add(cube(0.5 * size).mass(if at == 1.5 { mass * ratio } else { mass }).at(x(at))));
        for (index, link) in links.into_iter().enumerate() {
            let base = index.checked_sub(1).map(|base| links[base]);
            fixture.join(link, base, hinge(x(index as f64), DVec3::Z));
        }
        // The chain is straight, and each of these pulls its end further.
        let (last, excess) = (links[2], draw.uniform("excess", 0.1..3.0));
        match draw.each("conflict", &["short rope", "slider's limits", "receding base", "motor"]) {
            "short rope" => {
                _ = fixture.join(last, None, Joint::Rope { anchor: x(3.0), base_anchor: x(4.0 + excess), length: size })
            }
            "slider's limits" => {
                fixture.join(last, None, Joint::Slider { axis: DVec3::X, limits: Some([excess * size, 4.0 * size]) });
            }
            "receding base" => {
                let base = fixture.add(cube(0.5 * size).kinematic().at(x(4.0)).moving(x(excess) * rate / 300.0));
                fixture.join(last, Some(base), ball_joint(x(3.0)));
            }
            _ => {
                let rail = fixture.join(last, None, slider(DVec3::X));
                fixture
                    .drive(rail, Motor::Speed { speed: excess * speed_scale(size), max_force: 1e3 * mass * ratio * G });
            }
        }
        for _ in 0..300 {
            assert!(!fixture.run(1).iter().any(|event| matches!(event, Event::SetAside { .. })), "a link is set aside");
            for link in links {
                within("a link's distance, in sizes", fixture.position(link).length() / size, 0.0..20.0);
                assert!(fixture.velocity(link).is_finite() && fixture.spin(link).is_finite());
            }
        }
        assert!(fixture.world().joints().all(|joint| joint.force.is_finite() && joint.torque.is_finite()));
    });
}

#[test]
fn a_thousand_boxes_at_one_point_come_apart_and_the_contacts_left_out_are_counted() {
    so_many_trials(1, 112, |draw| {
        let size = draw.log("size", 0.1..10.0);
        let rate = draw.fine_rate(size);
        // A smaller crowd goes first: with no limit on contacts, the large one would take gigabytes.
        let mut few = Fixture::weightless(draw, size, rate);
        (0..250).for_each(|_| _ = few.add(cube(size)));
        few.run(1);
        assert!(few.world().contacts_left_out() > 0, "none of the contacts of 250 boxes is left out");

        let mut fixture = Fixture::weightless(draw, size, rate);
        let boxes: Vec<_> = (0..1000).map(|_| fixture.add(cube(size))).collect();
        // Cubes that don't overlap have their centres at least a size apart.
        let overlapping = |fixture: &Fixture| {
            let mut centres: Vec<_> = boxes.iter().map(|&id| fixture.position(id) / size).collect();
            assert!(centres.iter().all(|centre| centre.length() < 1e4), "a box is thrown away, or isn't finite");
            centres.sort_by(|a, b| a.x.total_cmp(&b.x));
            let meets_a_later = |index: usize| {
                let mut later = centres[index + 1..].iter().take_while(|other| other.x < centres[index].x + 0.9);
                later.any(|other| other.distance(centres[index]) < 0.9)
            };
            (0..centres.len()).filter(|&index| meets_a_later(index)).count()
        };
        assert_eq!(overlapping(&fixture), 999);
        let are_apart = (0..60).any(|_| {
            fixture.run(20);
            overlapping(&fixture) == 0
        });
        assert!(are_apart, "{} still overlap after {} s", overlapping(&fixture), fixture.seconds());
        assert!(fixture.world().contacts_left_out() > 0);
    });
}
