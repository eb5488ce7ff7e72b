//! Variable-length integers (LEB128), with zigzag-encoded residuals and run-length encoded zeroes.

use crate::net::protocol_violation::ProtocolViolation;

#[derive(Debug, Default)]
pub struct VarintWriter {
    bytes: Vec<u8>,
    /// The length of the run of zero residuals that hasn't been written yet.
    zeroes: u32,
}

impl VarintWriter {
    pub fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Writes a residual, which is a wrapping difference. Residuals must come after all other numbers.
    #[inline]
    pub fn residual(&mut self, difference: u32) {
        if difference == 0 {
            self.zeroes += 1;
        } else {
            self.end_run();
            self.number((difference << 1) ^ ((difference as i32) >> 31) as u32);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.end_run();
        self.bytes
    }

    fn end_run(&mut self) {
        if let Some(more) = std::mem::take(&mut self.zeroes).checked_sub(1) {
            self.number(0);
            self.number(more);
        }
    }
}

#[derive(Debug)]
pub struct VarintReader<'a> {
    bytes: &'a [u8],
    /// The zero residuals that remain in the current run.
    zeroes: u32,
}

impl<'a> VarintReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, zeroes: 0 }
    }

    pub fn number(&mut self) -> Result<u32, ProtocolViolation> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = *self.bytes.split_off_first().ok_or("a packet is cut short")?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err("a packet has a number of over five bytes".into())
    }

    #[inline]
    pub fn residual(&mut self) -> Result<u32, ProtocolViolation> {
        if self.zeroes > 0 {
            self.zeroes -= 1;
            return Ok(0);
        }
        let zigzag = self.number()?;
        if zigzag == 0 {
            self.zeroes = self.number()?;
        }
        Ok((zigzag >> 1) ^ (zigzag & 1).wrapping_neg())
    }

    /// Checks that the whole input was used.
    pub fn finish(self) -> Result<(), ProtocolViolation> {
        ProtocolViolation::unless(self.bytes.is_empty() && self.zeroes == 0, "a packet runs past its tables")
    }
}
