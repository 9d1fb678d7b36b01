//! What tests of several layers share.

use std::path::PathBuf;

/// The folder of public scenes, models and sounds, or `None`, with a notice, when it is not given.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("KHORA_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // Written directly, because the harness hides what a passing test prints.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let notice = format!("skipped {test}: KHORA_CORPUS is not set\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).ok();
    }
    folder
}
