//! The build script. It gathers the notices of the crates that Khora is built from, so that a packed
//! game can show them on a machine that has no sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Fonts and bundled C libraries keep their own notices in folders below a crate's.
const DEEPEST: usize = 4;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=Cargo.lock");
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
    let registries = entries(&home.join("registry/src"));
    let (mut index, mut users_of_text) = (String::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for package in fs::read_to_string("Cargo.lock")?.split("[[package]]").skip(1) {
        let (name, version) = (value(package, "name"), value(package, "version"));
        let mut folders = registries.iter().map(|it| it.join(format!("{name}-{version}")));
        // Cargo unpacks only what some build on this machine has needed.
        let Some(folder) = folders.find(|folder| folder.is_dir()) else { continue };
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        let source = Some(value(&manifest, "repository")).filter(|it| !it.is_empty());
        let (licence, source) = (value(&manifest, "license"), source.unwrap_or("crates.io"));
        index += &format!("{name} {version}: {licence}; source at {source}\n");
        for text in notices(&folder, DEEPEST) {
            users_of_text.entry(text).or_default().insert(name.to_owned());
        }
    }
    if index.is_empty() {
        println!(
            "cargo::warning=no crate's sources were found, so packed games will lack their notices"
        );
    }
    let mut all = format!(
        "Made with Khora.\n\n{}\nKhora is built from these crates, though not every system's program holds all of them. \
         The notices that they ship follow the list.\n\n{index}",
        fs::read_to_string("LICENSE-MIT")?
    );
    for (text, users) in users_of_text {
        all += &format!("\n{}\n{}\n\n{text}\n", "=".repeat(60), Vec::from_iter(users).join(", "));
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("licences.txt"), all)
}

/// Of the first line that is `key = "value"`.
fn value<'a>(toml: &'a str, key: &str) -> &'a str {
    let given = |line: &'a str| line.strip_prefix(key)?.strip_prefix(" = \"")?.strip_suffix('"');
    toml.lines().find_map(given).unwrap_or_default()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn notices(folder: &Path, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for path in entries(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_notice = ["licence", "license", "copying", "copyright", "notice"]
            .iter()
            .any(|it| name.contains(it))
            || ["ofl.txt", "ufl.txt", "hack-regular.txt"].contains(&name.as_str());
        if path.is_dir() {
            found.extend(
                depth.checked_sub(1).map(|depth| notices(&path, depth)).unwrap_or_default(),
            );
        } else if is_notice
            && !name.ends_with(".rs")
            && let Ok(bytes) = fs::read(&path)
        {
            found.push(String::from_utf8_lossy(&bytes).trim().replace("\r\n", "\n"));
        }
    }
    found
}
