//! Writes a small level file, and notes where its fields are.

use std::collections::HashMap;

/// Two rooms of one sector each, side by side along X. The second has a slanted, deadly floor and a
/// trigger. Each has one quad, a light, and a static mesh that is turned a quarter to the right.
#[derive(Clone, Default)]
pub struct PhdFile {
    pub bytes: Vec<u8>,
    /// The offset of the last field with each label.
    pub offsets: HashMap<&'static str, usize>,
}

impl PhdFile {
    pub fn new() -> Self {
        let mut file = Self::default();
        file.long(&[0x20, 1]).zeros(65_536).long(&[0]).mark("rooms").short(&[2]);
        file.room(0).room(1);
        let floor_data = [0, 0x8001, 1, 0x8001, 0, 0x0002, 0x00ff, 0x0005, 0x8004, 0x3e00, 0x0407, 0x8000];
        file.mark("floor data").long(&[floor_data.len() as i32]).short(&floor_data);
        // One triangle of the palette's colour 1, with shades.
        let mesh = [0, 0, 0, 0, 0, 3, 0, 0, 0, 0, -256, 0, 0, 0, 512, -3, 4096, 4096, 4096, 0, 0, 0, 1, 0, 1, 2, 1];
        file.long(&[mesh.len() as i32]).short(&mesh).long(&[1, 0]).long(&[0; 7]);
        file.long(&[1, 9]).short(&[0]).short(&[0; 6]).short(&[-64, 64, -256, 0, 0, 512, 2]);
        file.long(&[1]).mark("texture").short(&[0, 0, 0, 0, 0x4000, 0, 0x4000, 0x4000, 0, 0x4000]).long(&[0; 7]);
        file.long(&[1]).short(&[0]).mark("start room").short(&[0]).long(&[1536, 0, 1536]).short(&[16_384, -1, 0]);
        file.zeros(8192).mark("palette").zeros(768).short(&[0, 0]).zeros(512).long(&[0; 3]);
        file
    }

    fn room(&mut self, index: i32) -> &mut Self {
        self.long(&[1024 * index, 0, 0, -1024, 25]).mark("vertices").short(&[4]);
        [[1024, 1024], [1024, 2048], [2048, 2048], [2048, 1024]]
            .iter()
            .for_each(|&[x, z]| _ = self.short(&[x, 0, z, 4096]));
        self.short(&[1]).mark("quad").short(&[0, 1, 2, 3, 0]).short(&[0, 0]);
        let (x, normal) = if index == 0 { (2048, -1) } else { (1023, 1) };
        self.short(&[1]).mark("portal").short(&[1 - index, normal, 0, 0]);
        self.short(&[x, 0, 1024, x, -1024, 1024, x, -1024, 2048, x, 0, 2048]).mark("size").short(&[3, 3]);
        for sector in 0..9 {
            let (floor_data, floor, ceiling) = match (index, sector) {
                (0, 4) => (0, 0, -4),
                (1, 4) => (5, -1, -4),
                (0, 7) => (1, -127, -127),
                (1, 1) => (3, -127, -127),
                _ => (0, -127, -127),
            };
            self.mark("sector").short(&[floor_data, -1, floor << 8 | 255, ceiling << 8 | 255]);
        }
        let middle = [1536 + 1024 * index, -700, 1536];
        self.short(&[4096, 1]).long(&middle).short(&[4096]).long(&[2048]);
        self.short(&[1]).long(&middle).short(&[16_384, 4096, 9]).mark("alternate").short(&[-1, 0])
    }

    fn mark(&mut self, label: &'static str) -> &mut Self {
        self.offsets.insert(label, self.bytes.len());
        self
    }

    fn short(&mut self, words: &[i32]) -> &mut Self {
        self.bytes.extend(words.iter().flat_map(|&word| (word as u16).to_le_bytes()));
        self
    }

    fn long(&mut self, words: &[i32]) -> &mut Self {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self
    }

    fn zeros(&mut self, count: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len() + count, 0);
        self
    }
}
