//! Tests of pictures taken from inside spaces.

use super::*;

fn pile(place: &str) -> String {
    format!(
        "[[space]]\nname = 'site'\n{place}\n[camera]\nspace = 'site'\nposition = [6, 5, 9]\nlook_at = [1, 1, 0]\n\
         [[entity]]\nspace = 'site'\nposition = [0, -1, 0]\nshape.box = [40, 2, 40]\nchecker = 1\n\
         [[entity]]\nspace = 'site'\nposition = [0, 0.8, 0]\nypr = [20, 10, 25]\nshape.box = 1\nbody = 'dynamic'\n\
         color = [0.8, 0.1, 0.1]\nrepeat = {{ count = [2, 3, 2], step = 1.5 }}"
    )
}

#[test]
fn a_collapsing_pile_gives_the_very_same_picture_in_every_space() {
    let sandbox = Sandbox::new();
    let picture = |place, tick| {
        sandbox.write("pile.toml", pile(place));
        shot(&sandbox, "pile.toml", &["--size", "200x120", "--tick", tick]).map(|(picture, _)| picture)
    };
    let Some(home) = picture("", "50") else { return };
    assert!(red_extent(&home).is_some() && difference(&picture("", "30").unwrap(), &home) > 0.005);
    for place in [
        "position = [1.5e11, 0, 0]",
        "position = [4.5e12, 0, 0]",
        "position = [1e20, 0, 0]",
        "velocity = [30_000, 0, 0]",
    ] {
        let there = picture(place, "50").unwrap();
        assert!(there == home, "with {place} it differs; see {}", keep(&there));
    }
}
