#![no_main]

farfield_fuzz::target!(farfield_sim::fuzz::TILES);
