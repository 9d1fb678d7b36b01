//! The header of a Windows program.

pub(super) const MAGIC: &[u8] = b"MZ";

const HEADER_POINTER: usize = 0x3c;
/// Where in the header it says whether it wants a console (3) or not (2).
const SUBSYSTEM: usize = 0x5c;
/// Where in the header of a 64-bit program it says where its signature is.
const SIGNATURE: usize = 0xa8;

fn header_start(program: &[u8]) -> Option<usize> {
    let start = u32::from_le_bytes(*program.get(HEADER_POINTER..)?.first_chunk()?) as usize;
    (program.starts_with(MAGIC) && program.get(start..)?.starts_with(b"PE\0\0")).then_some(start)
}

pub(super) fn leave_console_out(program: &mut [u8]) -> Option<()> {
    let subsystem = header_start(program)? + SUBSYSTEM;
    *program.get_mut(subsystem..)?.first_chunk_mut()? = 2_u16.to_le_bytes();
    Some(())
}

pub(super) fn signature_start(program: &[u8]) -> Option<usize> {
    let entry = program.get(header_start(program)? + SIGNATURE..)?;
    Some(u32::from_le_bytes(*entry.first_chunk()?) as usize)
}
