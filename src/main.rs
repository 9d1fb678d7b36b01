//! The `khora` program.

fn main() -> std::process::ExitCode {
    khora::main(Vec::new())
}
