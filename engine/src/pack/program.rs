//! The binary that a game is packed behind.

use std::path::Path;

use super::manifest::MARK;
use crate::assets::source;
use crate::core::Diagnostic;

const MOST_BYTES: u64 = 4 << 30;
/// In a Windows program: where its header's place is told, and where in that it says whether it
/// wants a console (3) or not (2).
const HEADER_POINTER: usize = 0x3c;
const SUBSYSTEM: usize = 0x5c;

pub(super) struct Program {
    pub bytes: Vec<u8>,
    pub is_for_windows: bool,
}

impl Program {
    /// A `khora` for any system.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let refusal = |cause: String| Diagnostic::error(cause).in_file(path);
        let mut bytes = source::read(path, MOST_BYTES)
            .map_err(|it| refusal(format!("it {}", source::unreadable(it))))?
            .into_owned();
        if bytes.ends_with(MARK.as_bytes()) {
            return Err(refusal("this is a packed game already; give a khora itself".into()));
        }
        let is_for_windows = bytes.starts_with(b"MZ");
        let others = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
        if !is_for_windows && !others.iter().any(|start| bytes.starts_with(*start)) {
            return Err(refusal("this is no program for Linux, Windows or macOS".into()));
        }
        // Any program that can open a pack has the mark among its constants.
        if memchr::memmem::find(&bytes, MARK.as_bytes()).is_none() {
            return Err(refusal(
                "this is no khora that can play a packed game; use the same version as this one"
                    .into(),
            ));
        }
        if is_for_windows {
            leave_console_out(&mut bytes).ok_or_else(|| refusal("its header is damaged".into()))?;
        }
        Ok(Self { bytes, is_for_windows })
    }
}

fn leave_console_out(program: &mut [u8]) -> Option<()> {
    let header = u32::from_le_bytes(*program.get(HEADER_POINTER..)?.first_chunk()?) as usize;
    let header = program.get_mut(header..).filter(|header| header.starts_with(b"PE\0\0"))?;
    *header.get_mut(SUBSYSTEM..)?.first_chunk_mut()? = 2_u16.to_le_bytes();
    Some(())
}
