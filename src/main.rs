//! The `khora` binary: the editor and its command line, with no extra plugins.

fn main() -> std::process::ExitCode {
    khora::cli::main(Vec::new())
}
