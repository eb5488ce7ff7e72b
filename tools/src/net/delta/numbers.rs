//! Numbers in as few bytes as they need: LEB128, with runs of zeroes counted.

use crate::net::Breach;

#[derive(Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    /// Surprises of 0 that are yet to be written.
    zeroes: u32,
}

impl Writer {
    pub fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// A wrapping difference. Surprises come after all other numbers.
    #[inline]
    pub fn surprise(&mut self, difference: u32) {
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
pub struct Reader<'a> {
    bytes: &'a [u8],
    zeroes: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, zeroes: 0 }
    }

    pub fn number(&mut self) -> Result<u32, Breach> {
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
    pub fn surprise(&mut self) -> Result<u32, Breach> {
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

    pub fn finish(self) -> Result<(), Breach> {
        Breach::unless(self.bytes.is_empty() && self.zeroes == 0, "a packet runs past its tables")
    }
}
