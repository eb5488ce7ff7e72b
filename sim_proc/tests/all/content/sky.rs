//! The sky that a scene gets.

use farfield_sim::content::Scene;

#[test]
fn an_atmosphere_is_the_default_under_a_sun_and_gives_way_to_what_the_scene_asks_for() {
    // A sky is described by whether it has an atmosphere, at what level, and whether it has stars.
    let cases = [
        ("", Some(None), true),
        ("[terrain]\nposition = [0, 70, 0]", Some(Some(70.0)), true),
        ("[world]\natmosphere = { level = -3 }\nstars = false", Some(Some(-3.0)), false),
        ("[world]\nenvironment = { sky = [1, 0, 0] }", None, false),
        ("[world]\nsun = false", None, false),
        ("[world]\natmosphere = false", None, false),
        ("[world]\nstars = true", None, true),
        ("[planet]\nradius = 1000", None, true),
    ];
    for (text, level, has_stars) in cases {
        let settings = Scene::parse(text).unwrap().settings;
        assert_eq!((settings.atmosphere.map(|air| air.level), settings.stars > 0.0), (level, has_stars), "{text}");
    }
}

#[test]
fn an_impossible_atmosphere_is_refused_by_its_key() {
    for (keys, told) in [("{ clouds = 2 }", "clouds"), ("{ height = 0 }", "height"), ("\"thick\"", "true or false")] {
        let refusal = Scene::parse(&format!("[world]\natmosphere = {keys}")).unwrap_err().to_string();
        assert!(refusal.contains("atmosphere") && refusal.contains(told), "{refusal}");
    }
}
