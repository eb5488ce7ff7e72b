//! The memory budget, and how it is divided between cells and proxies.

use std::fmt;
use std::str::FromStr;

use farfield_shm::wire::control::size_text;

use crate::limits::MEMORY_BUDGET_RANGE;

const UNITS: [(&str, u64); 13] = [
    ("b", 1),
    ("k", 1 << 10),
    ("m", 1 << 20),
    ("g", 1 << 30),
    ("t", 1 << 40),
    ("kib", 1 << 10),
    ("mib", 1 << 20),
    ("gib", 1 << 30),
    ("tib", 1 << 40),
    ("kb", 1_000),
    ("mb", 1_000_000),
    ("gb", 1_000_000_000),
    ("tb", 1_000_000_000_000),
];

/// The memory that a world's content may take. It is read from text such as `64MiB` or `1.5GB`, and
/// is 1 GiB by default. It never changes what happens in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryBudget(u64);

impl MemoryBudget {
    /// Returns the whole budget.
    pub fn bytes(self) -> u64 {
        self.0
    }

    /// Returns the share for the caches of HLOD proxies.
    pub(crate) fn for_proxies(self) -> u64 {
        self.0 / 4 - self.0 / 16
    }

    /// Returns the share for the pages of elevation and imagery. They are small, so it has a floor and a ceiling.
    pub(crate) fn for_maps(self) -> u64 {
        (self.0 / 16).clamp(2 << 20, 64 << 20)
    }

    /// Returns the share for live and frozen cells.
    pub(super) fn for_cells(self) -> u64 {
        self.0 - self.0 / 4
    }

    /// Returns the smallest budget, in whole mebibytes, whose share for cells is at least `bytes`.
    pub(super) fn fitting_cells(bytes: u64) -> Self {
        Self((bytes + bytes.div_ceil(3)).next_multiple_of(1 << 20))
    }
}

impl Default for MemoryBudget {
    fn default() -> Self {
        Self(1 << 30)
    }
}

impl FromStr for MemoryBudget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let (min, max) = MEMORY_BUDGET_RANGE.into_inner();
        if text == "unlimited" {
            return Ok(Self(max));
        }
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[number.len()..] {
            "" => Some(1),
            name => UNITS.iter().find_map(|&(known, bytes)| (known == name).then_some(bytes)),
        };
        let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit as f64);
        let bytes = bytes.ok_or("write a number and a unit, such as 64MiB, 500MB or 2GiB, or else `unlimited`")?;
        if (min as f64..=max as f64).contains(&bytes) {
            return Ok(Self(bytes as u64));
        }
        let hint = if number == text { "; a number without a unit is bytes" } else { "" };
        Err(format!("a budget is from {} to {}{hint}", size_text(min), size_text(max)))
    }
}

/// Writes a form that parses back to the same value.
impl fmt::Display for MemoryBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.trailing_zeros() / 10).min(4);
        write!(f, "{}{}", self.0 >> (10 * power), ["B", "KiB", "MiB", "GiB", "TiB"][power as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_either_kind_of_unit_and_print_so_that_they_read_back() {
        let sizes = [("64MiB", 67_108_864), ("1.5 gb", 1_500_000_000), ("2G", 2_147_483_648), ("5001", 5_001)];
        for (text, bytes) in sizes.into_iter().chain([("unlimited", 1 << 50)]) {
            let budget: MemoryBudget = text.parse().unwrap();
            assert_eq!((budget.bytes(), budget.to_string().parse()), (bytes, Ok(budget)), "{text}");
        }
    }

    #[test]
    fn other_text_is_refused_with_a_hint() {
        for text in ["", "lots", "64MiBs", "MiB", "nan", "inf", "1,5GiB", "६४é"] {
            assert!(text.parse::<MemoryBudget>().unwrap_err().contains("such as 64MiB"), "{text}");
        }
        for text in ["0", "64", "-1GiB", "1e30TiB"] {
            assert!(text.parse::<MemoryBudget>().unwrap_err().contains("from 1 KiB to"), "{text}");
        }
    }
}
