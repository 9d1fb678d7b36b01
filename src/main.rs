//! The `khora` program.

fn main() -> std::process::ExitCode {
    // With no desktop session, Mesa's layer that picks the desktop's GPU has nothing to pick by,
    // and prints errors that are none of ours.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[allow(unsafe_code, reason = "there is no other way to reach the driver's setting")]
        // SAFETY: no other thread has started yet.
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    khora::main(Vec::new())
}
