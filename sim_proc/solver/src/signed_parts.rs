//! Clamps at zero that give the same bits in every build.

/// Replaces `max(0.0)` and `min(0.0)`. Given −0, those may return either zero, and debug and release builds do differ.
/// The sign would then reach the state hash.
pub trait SignedParts {
    /// The number if it is above zero, and otherwise +0.
    #[must_use]
    fn positive_part(self) -> Self;

    /// The number if it is below zero, and otherwise +0.
    #[must_use]
    fn negative_part(self) -> Self;
}

impl SignedParts for f64 {
    #[inline(always)]
    fn positive_part(self) -> f64 {
        if self > 0.0 { self } else { 0.0 }
    }

    #[inline(always)]
    fn negative_part(self) -> f64 {
        if self < 0.0 { self } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_zero_that_comes_out_is_positive() {
        let numbers = [-0.0, 0.0, f64::NAN, -2.0, 3.0];
        assert_eq!(numbers.map(|x| x.positive_part().to_bits()), [0.0, 0.0, 0.0, 0.0, 3.0].map(f64::to_bits));
        assert_eq!(numbers.map(|x| x.negative_part().to_bits()), [0.0, 0.0, 0.0, -2.0, 0.0].map(f64::to_bits));
    }
}
