#![no_main]

farfield_fuzz::target!(farfield_fuzz::NETWORK);
