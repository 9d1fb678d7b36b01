//! A macOS program with a game inside it.
//!
//! Apple's machines run only signed programs, and a signature must be the file's last part and cover
//! all before it. So the game goes where the old one was, as more of the string table, and the whole
//! is signed again, with no identity, as a linker signs it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use sha2::{Digest, Sha256};

pub(super) const MAGIC: &[u8] = b"\xcf\xfa\xed\xfe";
/// A program for two processors.
pub(super) const UNIVERSAL_MAGIC: &[u8] = b"\xca\xfe\xba\xbe";

const HEADER_BYTES: usize = 32;
const SYMBOL_TABLE: u32 = 0x2;
const SEGMENT: u32 = 0x19;
const CODE_SIGNATURE: u32 = 0x1d;
const SIGNATURE_ALIGNMENT: u64 = 16;
const SEGMENT_ALIGNMENT: u64 = 16 << 10;
const PAGE_BITS: u8 = 12;
const HASH_BYTES: u8 = 32;
/// The signature's index, its code directory, and the name in that.
const INDEX_BYTES: u32 = 20;
const DIRECTORY_BYTES: u32 = 88;
const NAME: &[u8; 4] = b"app\0";

/// Where the load commands are that a game changes.
pub(super) struct Layout {
    text: usize,
    link_edit: usize,
    symbols: usize,
    /// A program for an Intel processor may have none.
    signature: Option<usize>,
    /// The header and all the commands.
    head: Vec<u8>,
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn long(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

impl Layout {
    pub fn of(program: &[u8]) -> Option<Self> {
        let commands = word(program.strip_prefix(MAGIC)?, 16)? as usize;
        let head = program.get(..HEADER_BYTES + commands)?.to_vec();
        let (mut text, mut link_edit, mut symbols, mut signature) = (None, None, None, None);
        let mut at = HEADER_BYTES;
        while at < head.len() {
            let command = head[at..].get(..word(&head, at + 4)? as usize)?;
            let name = command.get(8..).unwrap_or_default();
            match (word(command, 0)?, command.len()) {
                (SEGMENT, 72..) if name.starts_with(b"__TEXT\0") => text = Some(at),
                (SEGMENT, 72..) if name.starts_with(b"__LINKEDIT\0") => link_edit = Some(at),
                (SYMBOL_TABLE, 24) => symbols = Some(at),
                (CODE_SIGNATURE, 16) => signature = Some(at),
                _ => {}
            }
            at += command.len();
        }
        Some(Self { text: text?, link_edit: link_edit?, symbols: symbols?, signature, head })
    }

    pub fn signature_start(&self) -> Option<usize> {
        Some(word(&self.head, self.signature? + 8)? as usize)
    }

    /// Takes the signature off `program`, unless it is not laid out as linkers do.
    pub fn make_room(&self, program: &mut Vec<u8>) -> Option<()> {
        let end = self.signature_start().unwrap_or(program.len());
        let strings_end = self.strings_start()? + u64::from(word(&self.head, self.symbols + 20)?);
        let is_last = (end as u64).checked_sub(strings_end)? < SIGNATURE_ALIGNMENT;
        if !is_last || end > program.len() || self.link_edit_start()? > strings_end {
            return None;
        }
        program.truncate(end);
        Some(())
    }

    fn strings_start(&self) -> Option<u64> {
        word(&self.head, self.symbols + 16).map(u64::from)
    }

    fn link_edit_start(&self) -> Option<u64> {
        long(&self.head, self.link_edit + 40)
    }

    /// Makes all that has been written behind the program a part of it.
    pub fn seal(&self, file: &mut File) -> io::Result<()> {
        let end = file.seek(SeekFrom::End(0))?.next_multiple_of(SIGNATURE_ALIGNMENT);
        let (head, mut signature) = u32::try_from(end)
            .ok()
            .and_then(|end| self.sealed(end))
            .ok_or(io::ErrorKind::FileTooLarge)?;
        file.set_len(end)?;
        file.rewind()?;
        file.write_all(&head)?;
        if self.signature.is_none() {
            return Ok(());
        }
        file.rewind()?;
        let mut pages = BufReader::with_capacity(1 << 20, &*file);
        for _ in 0..end.div_ceil(1 << PAGE_BITS) {
            let mut page = Vec::with_capacity(1 << PAGE_BITS);
            pages.by_ref().take(1 << PAGE_BITS).read_to_end(&mut page)?;
            signature.extend(Sha256::digest(page));
        }
        file.write_all(&signature)
    }

    /// The head of a program that is signed up to `end`, and its signature but for the pages' hashes.
    fn sealed(&self, end: u32) -> Option<(Vec<u8>, Vec<u8>)> {
        let pages = end.div_ceil(1 << PAGE_BITS);
        let hashes_start = DIRECTORY_BYTES + NAME.len() as u32;
        let directory_bytes = hashes_start + pages * u32::from(HASH_BYTES);
        let signature_bytes = self.signature.map_or(0, |_| INDEX_BYTES + directory_bytes);

        let mut head = self.head.clone();
        let mut put = |at: usize, bytes: &[u8]| head[at..][..bytes.len()].copy_from_slice(bytes);
        let link_edit = u64::from(end) + u64::from(signature_bytes) - self.link_edit_start()?;
        put(self.link_edit + 32, &link_edit.next_multiple_of(SEGMENT_ALIGNMENT).to_le_bytes());
        put(self.link_edit + 48, &link_edit.to_le_bytes());
        put(self.symbols + 20, &(end - self.strings_start()? as u32).to_le_bytes());
        if let Some(command) = self.signature {
            put(command + 8, [end, signature_bytes].map(u32::to_le_bytes).as_flattened());
        }

        // The fields of `CS_SuperBlob` and `CS_CodeDirectory` in Apple's cs_blobs.h, in order.
        let (version, ad_hoc_by_a_linker, sha_256, main_program) = (0x2_0400, 0x2_0002, 2, 1);
        let index = [0xfade_0cc0, signature_bytes, 1, 0, INDEX_BYTES];
        let start = [0xfade_0c02, directory_bytes, version, ad_hoc_by_a_linker];
        let places = [hashes_start, DIRECTORY_BYTES, 0, pages, end];
        let text = [long(&self.head, self.text + 40)?, long(&self.head, self.text + 48)?];
        let signature = [
            index.map(u32::to_be_bytes).as_flattened(),
            start.map(u32::to_be_bytes).as_flattened(),
            places.map(u32::to_be_bytes).as_flattened(),
            &[HASH_BYTES, sha_256, 0, PAGE_BITS],
            &[0; 24],
            [text[0], text[1], main_program].map(u64::to_be_bytes).as_flattened(),
            NAME,
        ]
        .concat();
        Some((head, signature))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The least that is laid out as a linker's work, with `constants` in its text.
    pub(in crate::pack) fn program(constants: &[u8]) -> Vec<u8> {
        let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
        let segment = |name: &str, start, size| {
            let name = format!("{name:\0<16}").into_bytes();
            [
                words(&[SEGMENT, 72]),
                name,
                words(&[start, 1, size, 0, start, 0, size, 0, 0, 0, 0, 0]),
            ]
            .concat()
        };
        let mut bytes = [
            MAGIC.to_vec(),
            words(&[0x0100_000c, 0, 2, 4, 184, 0, 0]),
            segment("__TEXT", 0, 0x4000),
            segment("__LINKEDIT", 0x4000, 0x110),
            words(&[SYMBOL_TABLE, 24, 0x4000, 0, 0x4000, 8]),
            words(&[CODE_SIGNATURE, 16, 0x4010, 0x100]),
            constants.to_vec(),
        ]
        .concat();
        bytes.resize(0x4110, 0);
        bytes
    }

    #[test]
    fn the_signature_ends_the_file_and_covers_every_page_before_it() {
        let mut bytes = program(b"");
        let (layout, mut file) = (Layout::of(&bytes).unwrap(), tempfile::tempfile().unwrap());
        layout.make_room(&mut bytes).unwrap();
        file.write_all(&[bytes, vec![7; 10_001]].concat()).unwrap();
        layout.seal(&mut file).unwrap();
        let mut sealed = Vec::new();
        file.rewind().unwrap();
        file.read_to_end(&mut sealed).unwrap();

        let layout = Layout::of(&sealed).unwrap();
        let (signed, signature) = sealed.split_at(layout.signature_start().unwrap());
        assert_eq!(long(&sealed, layout.link_edit + 48), Some(sealed.len() as u64 - 0x4000));
        assert_eq!(word(&sealed, layout.symbols + 20), Some(signed.len() as u32 - 0x4000));
        let field = |at| word(signature, at).unwrap().swap_bytes() as usize;
        let directory = field(16);
        assert_eq!([field(4), field(directory + 32)], [signature.len(), signed.len()]);
        let hashes = Vec::from_iter(signed.chunks(4096).flat_map(Sha256::digest));
        assert_eq!(signature[directory + field(directory + 16)..], hashes);
    }
}
