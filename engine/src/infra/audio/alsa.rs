//! ALSA, loaded at run time so that the build needs no headers. PulseAudio and PipeWire answer
//! through its `default` device.

#![allow(unsafe_code, reason = "calls into the system's sound library")]

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::sync::LazyLock;
use std::time::Duration;

use libloading::Library;

use super::{AudioStreamInfo, BLOCK, Feed, Pacer, Refusal};

const STREAM_PLAYBACK: c_int = 0;
const FORMAT_S16: c_int = if cfg!(target_endian = "little") { 2 } else { 3 };
const ACCESS_RW_INTERLEAVED: c_int = 3;
const LATENCY_MICROSECONDS: c_uint = 50_000;

/// A file device takes samples as fast as they come. These limits hold it to real time, and are
/// too loose to starve a sound card whose clock runs fast.
const MAX_LEAD: Duration = Duration::from_millis(120);
const MAX_SPEED: f64 = 1.005;

type Pcm = *mut c_void;
type ErrorHandler =
    extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);

struct Alsa {
    open: unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    writei: unsafe extern "C" fn(Pcm, *const c_void, c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int,
    drain: unsafe extern "C" fn(Pcm) -> c_int,
    close: unsafe extern "C" fn(Pcm) -> c_int,
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
    set_error_handler: Option<unsafe extern "C" fn(ErrorHandler) -> *const c_void>,
    _library: Library,
}

static ALSA: LazyLock<Option<Alsa>> = LazyLock::new(|| {
    // SAFETY: each type is the function's in <alsa/asoundlib.h>, and the library, whose
    // initialisers ask nothing of us, is never unloaded.
    unsafe {
        let library = Library::new("libasound.so.2").ok()?;
        Some(Alsa {
            open: *library.get("snd_pcm_open").ok()?,
            set_params: *library.get("snd_pcm_set_params").ok()?,
            writei: *library.get("snd_pcm_writei").ok()?,
            recover: *library.get("snd_pcm_recover").ok()?,
            drain: *library.get("snd_pcm_drain").ok()?,
            close: *library.get("snd_pcm_close").ok()?,
            strerror: *library.get("snd_strerror").ok()?,
            set_error_handler: library.get("snd_lib_error_set_local").ok().map(|found| *found),
            _library: library,
        })
    }
});

/// Plays until the feed ends.
pub(super) fn play(device: Option<&str>, mut feed: Feed) -> Result<(), Refusal> {
    stream_to(device.unwrap_or("default"), &mut feed).map_err(|cause| (cause, Some(feed)))
}

fn stream_to(name: &str, feed: &mut Feed) -> Result<(), String> {
    let stream = AudioStreamInfo::default();
    let device = Device::open(name, stream)?;
    let (mut pacer, mut block) = (Pacer::new(stream, MAX_SPEED), [[0.0; 2]; BLOCK]);
    while feed.fill(&mut block, stream) {
        device.write(&block.map(|frame| frame.map(|sample| (sample * 32767.0).round() as i16)))?;
        pacer.wait(MAX_LEAD);
    }
    Ok(())
}

/// An open playback stream, which only its own thread uses.
struct Device {
    alsa: &'static Alsa,
    pcm: Pcm,
}

impl Device {
    fn open(name: &str, stream: AudioStreamInfo) -> Result<Self, String> {
        let alsa = ALSA.as_ref().ok_or("libasound.so.2 is not installed")?;
        if let Some(set) = alsa.set_error_handler {
            // SAFETY: the handler has the type that ALSA calls, and reads no argument.
            unsafe { set(keep_quiet) };
        }
        let text = CString::new(name).map_err(|_| "the device's name holds a zero byte")?;
        let mut pcm = std::ptr::null_mut();
        // SAFETY: both pointers are valid for the call.
        let code = unsafe { (alsa.open)(&raw mut pcm, text.as_ptr(), STREAM_PLAYBACK, 0) };
        alsa.check(code).map_err(|cause| format!("ALSA cannot open {name:?}: {cause}"))?;
        let device = Self { alsa, pcm };
        let (access, rate) = (ACCESS_RW_INTERLEAVED, stream.sample_rate);
        // SAFETY: the stream is open.
        let code =
            unsafe { (alsa.set_params)(pcm, FORMAT_S16, access, 2, rate, 1, LATENCY_MICROSECONDS) };
        alsa.check(code).map(|()| device)
    }

    fn write(&self, mut frames: &[[i16; 2]]) -> Result<(), String> {
        while !frames.is_empty() {
            let (start, count) = (frames.as_ptr().cast(), frames.len() as c_ulong);
            // SAFETY: the stream is open, and was set to frames of two 16-bit samples.
            let written = unsafe { (self.alsa.writei)(self.pcm, start, count) };
            match usize::try_from(written) {
                Ok(written) => frames = frames.get(written..).unwrap_or_default(),
                Err(_) => {
                    // SAFETY: the stream is open.
                    let status = unsafe { (self.alsa.recover)(self.pcm, written as c_int, 1) };
                    self.alsa.check(status)?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the stream is open, and is not used again.
        unsafe {
            (self.alsa.drain)(self.pcm);
            (self.alsa.close)(self.pcm);
        }
    }
}

impl Alsa {
    fn check(&self, code: c_int) -> Result<(), String> {
        if code >= 0 {
            return Ok(());
        }
        // SAFETY: ALSA returns a terminated string for any code.
        Err(unsafe { CStr::from_ptr((self.strerror)(code)) }.to_string_lossy().into_owned())
    }
}

/// Without this, a machine with no sound card gets eight lines of ALSA's on standard error.
extern "C" fn keep_quiet(
    _file: *const c_char,
    _line: c_int,
    _function: *const c_char,
    _error: c_int,
    _format: *const c_char,
    _arguments: *mut c_void,
) {
}
