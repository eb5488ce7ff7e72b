//! Holds the page, the constants and the trials together.

use std::fs;

use super::stated::{PARTS, constants, path, rows, sources, stated};

/// The page's rows after this need no trials.
const UNTRIED_ROWS: &str = "\n## Caches and looks\n";
/// A file's constants after this need no rows.
const UNSTATED_CONSTANTS: &str = "\n// Tuning";

/// Tests beside the code that pass a limit, where no user's input can, or where its topic has the means.
const TRIED_ELSEWHERE: &[(&str, &[&str])] = &[
    ("oddities_are_warned_of_by_line_and_counted_past_the_limit", &["sim::MAX_WARNINGS"]),
    ("a_warp_that_the_integrator_cannot_keep_up_with_is_lowered_and_told", &["sim::MAX_GRAVITY_PAIRS_PER_TICK"]),
    (
        "a_warp_that_takes_too_many_steps_or_never_catches_up_is_lowered_and_told",
        &["sim::MAX_COASTING_STEPS", "sim::MAX_TICKS_BEHIND"],
    ),
    ("past_the_budget_the_slowest_bodies_freeze_with_an_event_and_a_count", &["sim::MAX_UNOBSERVED_BODIES"]),
    (
        "a_plan_and_its_path_keep_within_their_limits",
        &["sim::MAX_BURNS", "sim::MAX_PREDICTED_SECONDS", "sim::MAX_LEGS", "sim::MAX_PREDICTION_WORK"],
    ),
    (
        "j2_a_prediction_about_it_and_an_element_set_keep_within_their_limits",
        &["sim::MAX_J2", "sim::MAX_PREDICTED_REVOLUTIONS", "sim::MAX_TLE_YEARS"],
    ),
    (
        "a_map_past_a_limit_is_refused_before_it_is_read",
        &[
            "sim::MAX_MAP_BYTES",
            "sim::MAX_MAP_SIDE",
            "sim::MAX_MAP_PIXELS",
            "sim::MAX_MAP_FILES",
            "sim::MAX_MAP_HEIGHT",
        ],
    ),
    (
        "a_tileset_past_a_limit_is_refused",
        &[
            "sim::MAX_TILESETS",
            "sim::MAX_TILES",
            "sim::MAX_TILE_DEPTH",
            "sim::MAX_TILE_BYTES",
            "sim::MAX_TILE_INSTANCES",
        ],
    ),
    (
        "morph_targets_and_lights_past_their_limits_are_left_out_with_a_warning",
        &["sim::MAX_MORPH_DELTAS", "sim::MAX_MODEL_LIGHTS"],
    ),
    ("a_pilot_is_shown_their_own_path_and_everyone_those_of_so_many_plans", &["sim::MAX_SHOWN_PLANS"]),
    ("of_too_many_boxes_of_water_the_farthest_is_left_to_its_mesh", &["render::MAX_WATERS"]),
    ("a_cast_through_too_many_generated_cells_is_refused", &["sim::MAX_CAST_CELLS"]),
    ("an_id_is_found_in_the_blocks_around_its_source_and_not_past_the_limit", &["sim::MAX_SEARCHED_BLOCKS"]),
    ("an_entity_takes_only_so_many_values", &["sim::MAX_ENTITY_VALUES"]),
    ("a_cycle_a_dynamic_child_and_too_long_a_chain_are_refused", &["sim::MAX_ATTACHMENT_DEPTH"]),
    ("an_endless_world_is_shown_out_to_the_stated_horizon_wherever_the_view_goes", &["sim::ENDLESS_HORIZON_CELLS"]),
    (
        "noise_is_drawn_within_its_tolerance_of_what_collides_out_to_the_horizon",
        &["sim::TERRAIN_HORIZON", "sim::HORIZON_IN_HEIGHTS"],
    ),
    (
        "a_shape_keeps_so_many_moving_neighbours_and_contacts_and_counts_the_rest",
        &["solver::MAX_MOVING_CONTACTS", "solver::MAX_MOVING_NEIGHBOURS"],
    ),
    (
        "a_shape_keeps_so_many_fixed_neighbours_and_contacts_and_counts_the_rest",
        &["solver::MAX_FIXED_CONTACTS", "solver::MAX_FIXED_NEIGHBOURS"],
    ),
    ("history_beyond_the_limits_is_forgotten", &["sim::MAX_STRETCHES", "sim::MAX_JOURNAL_ENTRIES"]),
    ("decompression_stops_at_the_limit_whether_or_not_a_frame_declares_its_size", &["sim::MAX_LAYER_BYTES"]),
    ("a_layer_too_large_to_be_read_back_is_not_written", &["sim::MAX_LAYER_BYTES"]),
    ("a_proxy_with_too_many_lights_loses_the_shortest", &["sim::MAX_PROXY_LIGHTS"]),
    ("of_too_many_cells_around_a_view_the_nearest_are_listed", &["sim::MAX_SURVEYED_CELLS"]),
    ("a_walk_past_the_limit_on_portals_is_given_up", &["shm::MAX_PORTAL_STEPS"]),
    ("of_too_many_orbits_the_smallest_is_left_out", &["shm::MAX_ORBITS"]),
    ("the_oldest_reply_is_forgotten_when_results_are_large", &["sim::MAX_RECEIPT_BYTES"]),
    ("after_a_crash_keys_are_released_and_players_who_dont_return_leave", &["sim::REJOIN_SECONDS"]),
    ("a_client_that_never_reads_is_dropped_and_nothing_waits_for_it", &["sim::MAX_STALL_SECONDS"]),
    (
        "a_tree_that_is_too_deep_or_fans_out_without_end_is_cut_short_and_reported",
        &["shm::MAX_TREE_DEPTH", "shm::MAX_BRANCHES"],
    ),
    ("more_than_a_buffer_holds_is_refused_by_size", &["render::MAX_BUFFER_BYTES"]),
    ("hundreds_of_lamps_each_light_their_own_spot_and_those_past_the_limit_are_counted", &["render::MAX_LOCAL_LIGHTS"]),
    ("the_shared_library_refuses_null_stale_and_missized_arguments", &["shm::FARFIELD_MAX_VIEWERS"]),
    ("an_address_has_its_share_of_connections_and_no_more", &["net::MAX_CONNECTIONS_PER_ADDRESS"]),
    ("a_client_may_ask_for_one_burst_of_blobs_and_little_more", &["net::WANT_RATE"]),
    ("a_stalled_client_is_sent_one_window_and_delays_nobody", &["net::WINDOW_PACKETS"]),
    ("a_small_message_that_inflates_without_end_is_refused", &["net::MAX_GATEWAY_MESSAGE_BYTES"]),
    ("a_mirror_that_is_full_takes_no_more_blobs", &["net::MAX_MIRROR_BYTES", "net::MAX_MIRROR_BLOBS"]),
    ("a_simulation_that_crashes_at_every_start_is_given_up_with_its_last_output", &["launcher::MAX_FAILURES"]),
];

/// Limits that the readers in other languages repeat.
const COPIES: &[(&str, &str)] = &[
    ("python::MAX_MANIFEST_BYTES", "shm::MAX_MANIFEST_BYTES"),
    ("python::MAX_CONTAINER_BYTES", "shm::MAX_PACKET_BYTES"),
    ("python::MAX_SECTIONS", "shm::MAX_SECTIONS"),
    ("python::MAX_CELL_SIZE_LOG2", "shm::MAX_CELL_SIZE_LOG2"),
    ("python::MAX_SPACE_DEPTH", "shm::MAX_SPACE_DEPTH"),
    ("python::MAX_TREE_DEPTH", "shm::MAX_TREE_DEPTH"),
    ("python::MAX_NODES", "shm::MAX_BRANCHES"),
    ("python::MAX_MESSAGE_BYTES", "shm::MAX_MESSAGE_BYTES"),
    ("python::MAX_UNREAD_MESSAGES", "shm::MAX_UNREAD_MESSAGES"),
    ("web::MAX_WORDS", "net::MAX_PACKET_WORDS"),
    ("web::MAX_DEPTH", "shm::MAX_TREE_DEPTH"),
];

/// Where a page disagrees with the code, or has a limit that the text of the `trials` doesn't name.
fn faults(page: &str, trials: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for row in rows(page).iter().filter(|row| row.names[0].contains("::")) {
        let numbers = Vec::from_iter(row.names.iter().flat_map(|name| stated(name)));
        if numbers != row.numbers {
            faults.push(format!("{:?} are {numbers:?}, and the page says {:?}", row.names, row.numbers));
        }
    }
    let limits = Vec::from_iter(rows(page.split_once(UNTRIED_ROWS).unwrap().0).into_iter().flat_map(|row| row.names));
    let untried = limits.iter().filter(|limit| !trials.contains(&format!("\"{limit}\"")));
    faults.extend(untried.map(|limit| format!("{limit} has no trial")));
    for (part, folder, file) in PARTS {
        let code = file.map(|file| fs::read_to_string(path(folder).join(file)).unwrap()).unwrap_or_default();
        let names = constants(code.split(UNSTATED_CONSTANTS).next().unwrap()).map(|it| format!("{part}::{}", it.0));
        faults.extend(names.filter(|name| !limits.contains(name)).map(|name| format!("{name} has no row")));
    }
    faults
}

#[test]
fn each_limit_has_a_row_with_its_value_and_a_trial() {
    let page = fs::read_to_string(path("docs/limits.md")).unwrap();
    let mut files = sources(&path("launcher/tests/all/limits"));
    files.retain(|code| code != include_str!("page.rs"));
    let trials = format!("{}{TRIED_ELSEWHERE:?}", files.concat());
    assert_eq!(faults(&page, &trials), [""; 0]);

    let controls = [
        (faults(&page.replace("| A scene file | ", "| A scene file | 1"), &trials), "and the page says"),
        (faults(&page.replace("| A scene file | ", ""), &trials), "has no row"),
        (faults(&page, &trials.replace("sim::MAX_SCENE_BYTES", "")), "has no trial"),
    ];
    for (found, fault) in controls {
        assert!(found.len() == 1 && found[0].contains(fault), "{found:?}");
    }
}

#[test]
fn the_tests_that_stand_for_trials_exist_and_are_not_ignored() {
    let code = ["launcher", "render_proc", "shm_layout", "sim_proc", "tools"].map(|part| sources(&path(part)).concat());
    let lines = Vec::from_iter(code.iter().flat_map(|code| code.lines().map(str::trim)));
    let tests = Vec::from_iter(lines.windows(2).filter(|pair| pair[0] == "#[test]").map(|pair| pair[1]));
    for (test, _) in TRIED_ELSEWHERE {
        assert!(tests.contains(&&*format!("fn {test}() {{")), "there is no test {test}");
    }
}

#[test]
fn the_readers_in_other_languages_keep_the_same_limits() {
    for (copy, original) in COPIES {
        assert_eq!(stated(copy), stated(original), "{copy}");
    }
}
