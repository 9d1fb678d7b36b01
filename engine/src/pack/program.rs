//! The binary that a game is packed into.

use std::path::Path;

use super::manifest::MARK;
use super::{mach_o, portable_executable};
use crate::assets::source;
use crate::core::Diagnostic;

const MOST_BYTES: u64 = 4 << 30;
/// A signature begins at a multiple of 8 or 16 bytes, after zeros.
const MOST_PADDING: usize = 15;

pub(super) enum System {
    Linux,
    Windows,
    MacOs(mach_o::Layout),
}

impl System {
    /// The size from which it will not load a program.
    pub fn limit_gib(&self) -> Option<u64> {
        match self {
            Self::Linux => None,
            Self::Windows => Some(4),
            Self::MacOs(_) => Some(2),
        }
    }
}

/// A `khora` for any system, ready for a game to be written behind it.
pub(super) struct Program {
    pub bytes: Vec<u8>,
    pub system: System,
}

impl Program {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = source::read(path, MOST_BYTES).map_err(|it| {
            Diagnostic::error(format!("it {}", source::unreadable(it))).in_file(path)
        })?;
        Self::of(bytes.into_owned()).map_err(|cause| Diagnostic::error(cause).in_file(path))
    }

    pub(super) fn of(mut bytes: Vec<u8>) -> Result<Self, &'static str> {
        const DAMAGED: &str = "its header is damaged";
        if up_to_end_of_game(&bytes).is_some() {
            return Err("this is a packed game already; give a khora itself");
        }
        let system = if bytes.starts_with(b"\x7fELF") {
            System::Linux
        } else if bytes.starts_with(portable_executable::MAGIC) {
            System::Windows
        } else if bytes.starts_with(mach_o::MAGIC) {
            System::MacOs(mach_o::Layout::of(&bytes).ok_or(DAMAGED)?)
        } else if bytes.starts_with(mach_o::UNIVERSAL_MAGIC) {
            return Err("this is a program for two processors; take one out with `lipo -thin`");
        } else {
            return Err("this is no program for Linux, Windows or macOS");
        };
        // Any program that can open a pack has the mark among its constants.
        if memchr::memmem::find(&bytes, MARK.as_bytes()).is_none() {
            return Err(
                "this is no khora that can play a packed game; use the same version as this one",
            );
        }
        match &system {
            System::Linux => {}
            System::Windows => portable_executable::leave_console_out(&mut bytes).ok_or(DAMAGED)?,
            System::MacOs(layout) => layout.make_room(&mut bytes).ok_or(DAMAGED)?,
        }
        Ok(Self { bytes, system })
    }
}

/// All of a packed game but the signature that may follow it, or `None` for a program with no game.
pub(super) fn up_to_end_of_game(program: &[u8]) -> Option<&[u8]> {
    let signature = portable_executable::signature_start(program)
        .or_else(|| mach_o::Layout::of(program)?.signature_start());
    [Some(program.len()), signature].into_iter().find_map(|end| {
        let padded = program.get(..end?)?;
        let zeros = padded.iter().rev().take(MOST_PADDING).take_while(|it| **it == 0).count();
        let game = &padded[..padded.len() - zeros];
        // Compared as a constant, it might be folded into instructions, where a packer cannot find it.
        game.ends_with(std::hint::black_box(MARK).as_bytes()).then_some(game)
    })
}
