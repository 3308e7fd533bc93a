//! Checking the counts in a place or model against the bytes that it has.
//!
//! The formats' readers set memory aside for a count before they read what is counted. A damaged one
//! asks for more than the machine has, and that ends the process instead of raising an error.

use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const HEADER_SIZE: usize = 32;
const MAX_LZ4_RATIO: usize = 255;
const NUMBER_KEYPOINT_SIZE: usize = 12;
const COLOR_KEYPOINT_SIZE: usize = 20;

/// A binary file with its chunks unpacked, which spares the reader doing that again, if each count is
/// backed by as many items. Any other damage is left to the reader.
pub fn unpack_if_sound(file: &[u8]) -> Option<Vec<u8>> {
    Bytes(file).file()
}

/// In XML only attributes have counts, inside their base64.
pub fn are_sound_in_xml(file: &[u8]) -> bool {
    static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?-u)name=["']Attributes(?:Serialize)?["']\s*>\s*(?:<!\[CDATA\[)?([A-Za-z0-9+/\s]*)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let base64 = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    ATTRIBUTES.captures_iter(file).all(|found| {
        let letters: Vec<u8> = found[1].iter().copied().filter(|letter| !letter.is_ascii_whitespace()).collect();
        base64.decode(letters).ok().is_none_or(|attributes| are_sound_in_attributes(&attributes))
    })
}

pub fn are_sound_in_attributes(attributes: &[u8]) -> bool {
    Bytes(attributes).attributes().is_some()
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?) as usize)
    }

    /// A count, and as many items of this size.
    fn list(&mut self, item_size: usize) -> Option<&'a [u8]> {
        let count = self.number()?;
        self.take(count.checked_mul(item_size)?)
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        self.list(1)
    }

    /// A count, and as many items as `item` passes over.
    fn each<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<()> {
        (0..self.number()?).try_for_each(|_| item(self).map(drop))
    }

    fn file(&mut self) -> Option<Vec<u8>> {
        let mut unpacked = self.0.get(..HEADER_SIZE)?.to_vec();
        self.take(16)?;
        let claimed = self.number()?.max(self.number()?);
        self.take(8)?;
        let mut classes = FxHashMap::default();
        loop {
            let name = self.take(4)?;
            unpacked.extend(name);
            let mut chunk = Bytes(self.chunk(&mut unpacked)?);
            match name {
                b"META" => chunk.each(|entry| entry.text().and(entry.text()))?,
                b"SSTR" => chunk.take(4).and(chunk.each(|entry| entry.take(16).and(entry.text())))?,
                b"INST" => {
                    let class = chunk.number()?;
                    chunk.text().and(chunk.byte())?;
                    classes.insert(class, chunk.list(4)?.len() / 4);
                }
                b"PROP" => {
                    let instances = *classes.get(&chunk.number()?)?;
                    chunk.property(instances)?;
                }
                b"PRNT" => _ = chunk.byte().and(chunk.list(8))?,
                // The header's counts are only hints, which some writers get wrong.
                b"END\0" => return (claimed <= unpacked.len()).then_some(unpacked),
                _ => {}
            }
        }
    }

    /// Appends a chunk's lengths and contents as if it had never been packed, and gives the contents.
    fn chunk<'out>(&mut self, unpacked: &'out mut Vec<u8>) -> Option<&'out [u8]> {
        let (packed_length, length) = (self.number()?, self.number()?);
        self.number().filter(|&reserved| reserved == 0)?;
        unpacked.extend([0, length as u32, 0].map(u32::to_le_bytes).as_flattened());
        let (start, packed) = (unpacked.len(), self.take(packed_length)?);
        if packed.is_empty() {
            unpacked.extend(self.take(length)?);
        } else if packed.starts_with(&ZSTD_MAGIC) {
            zstd::Decoder::with_buffer(packed).ok()?.take(length as u64).read_to_end(unpacked).ok()?;
        } else if length / MAX_LZ4_RATIO <= packed_length {
            unpacked.resize(start + length, 0);
            let written = lz4_flex::block::decompress_into(packed, &mut unpacked[start..]).ok()?;
            unpacked.truncate(start + written);
        }
        Some(&unpacked[start..]).filter(|contents| contents.len() == length)
    }

    fn property(&mut self, instances: usize) -> Option<()> {
        let name = self.text()?;
        let value: fn(&mut Self) -> Option<()> = match self.byte() {
            Some(0x01) if name == b"AttributesSerialize" => |values| Bytes(values.text()?).attributes(),
            Some(0x01) => |values| values.text().map(drop),
            Some(0x15) => |values| values.list(NUMBER_KEYPOINT_SIZE).map(drop),
            Some(0x16) => |values| values.list(COLOR_KEYPOINT_SIZE).map(drop),
            Some(0x20) => |font| font.text().and(font.take(3)).and(font.text()).map(drop),
            Some(0x22) => return self.contents(instances),
            _ => return Some(()),
        };
        (0..instances).try_for_each(|_| value(self))
    }

    /// The kind of each `Content`, then the URIs, and two lists of objects.
    fn contents(&mut self, instances: usize) -> Option<()> {
        self.take(instances * 4)?;
        self.each(Self::text)?;
        self.list(4).and(self.list(4)).map(drop)
    }

    fn attributes(&mut self) -> Option<()> {
        for _ in 0..self.number().unwrap_or(0) {
            self.text()?;
            match self.byte()? {
                0x02 => self.text(),
                0x03 => self.take(1),
                0x04 | 0x05 | 0x0e => self.take(4),
                0x06 | 0x09 | 0x10 | 0x1b => self.take(8),
                0x0f | 0x11 => self.take(12),
                0x0a | 0x1c => self.take(16),
                // A CFrame's matrix follows, unless its last byte names a rotation.
                0x14 => self.take(13).and_then(|start| self.take(if start[12] == 0 { 36 } else { 0 })),
                0x15 => self.text().and(self.take(4)),
                0x17 => self.list(NUMBER_KEYPOINT_SIZE),
                0x19 => self.list(COLOR_KEYPOINT_SIZE),
                0x21 => self.take(3).and(self.text()).and(self.text()),
                // The reader stops at a type that it does not know.
                _ => break,
            }?;
        }
        Some(())
    }
}
