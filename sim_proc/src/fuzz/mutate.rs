//! Mutators, which favour boundary values: numbers at the edges of what a parser may accept.

use super::helpers::pick;
use crate::world::Random;

/// Boundary values, in a syntax that both JSON and TOML accept.
pub(super) const NUMBERS: [&str; 32] = [
    "0",
    "-0.0",
    "1",
    "-1",
    "2",
    "3",
    "0.5",
    "64",
    "255",
    "4096",
    "-4096",
    "32768",
    "65535",
    "1e-320",
    "1e-9",
    "1e-6",
    "0.01",
    "1e5",
    "3e8",
    "-1e9",
    "1e13",
    "-1e15",
    "1e19",
    "1e36",
    "1e60",
    "1e300",
    "-1.7e308",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
];

/// Changes a number, a word or a line of a text. New words and lines come from the seeds.
pub fn mutate_text(input: &[u8], seeds: &[Vec<u8>], random: &mut Random) -> Vec<u8> {
    let donor = pick(seeds, random);
    let how = random.index(10);
    let split = if how < 8 { words } else { lines };
    let (mut pieces, others) = (split(input), split(donor));
    let starts = |piece: &[u8]| match piece.first() {
        Some(first) if how < 6 => first.is_ascii_digit() || *first == b'-',
        first => how >= 8 || first.is_some_and(u8::is_ascii_alphabetic),
    };
    let places = Vec::from_iter((0..pieces.len()).filter(|&place| starts(pieces[place])));
    let Some(&place) = places.get(random.index(places.len())) else { return donor.clone() };
    let (others, small) =
        (Vec::from_iter(others.into_iter().filter(|piece| starts(piece))), random.index(999).to_string());
    match how {
        0 => pieces[place] = small.as_bytes(),
        1..6 => pieces[place] = pick(&NUMBERS, random).as_bytes(),
        6..8 => pieces[place] = others.get(random.index(others.len())).copied().unwrap_or_default(),
        8 => pieces.insert(place + 1, *pick(&others, random)),
        _ => _ = pieces.remove(place),
    }
    pieces.concat()
}

fn words(text: &[u8]) -> Vec<&[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    text.chunk_by(|one, next| in_word(one) == in_word(next)).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Overwrites a few aligned integers or floats of a binary input.
pub fn mutate_binary(input: &[u8], _: &[Vec<u8>], random: &mut Random) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..=random.index(3) {
        let finite = pick(&NUMBERS, random).parse().expect("each is a number");
        let number: f64 = *pick(&[finite, finite, finite, finite, f64::NAN, f64::INFINITY, -f64::INFINITY], random);
        let word = match random.index(6) {
            0 => (number as i16).to_le_bytes().to_vec(),
            1 => (number as i32).to_le_bytes().to_vec(),
            2 => (number as u32).to_le_bytes().to_vec(),
            3 => (number as i64).to_le_bytes().to_vec(),
            4 => (number as f32).to_le_bytes().to_vec(),
            _ => number.to_le_bytes().to_vec(),
        };
        let place = random.index(bytes.len() / word.len());
        bytes.chunks_exact_mut(word.len()).nth(place).into_iter().for_each(|old| old.copy_from_slice(&word));
    }
    bytes
}
