//! How Windows spells paths. All of it works on text, since scenes travel between systems.

use std::io;
use std::path::{Path, PathBuf};

/// Each of these is a device in every folder, and before Windows 11 with any ending too.
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
const PORTS: [&str; 2] = ["COM", "LPT"];

/// On Windows, refuses a name that would be written to a device, a hidden stream or another name.
pub(crate) fn check_name(path: &Path) -> io::Result<()> {
    match path.file_name().and_then(|name| fault_of_name(&name.to_string_lossy())) {
        Some(fault) if cfg!(windows) => Err(io::Error::new(io::ErrorKind::InvalidFilename, fault)),
        _ => Ok(()),
    }
}

fn fault_of_name(name: &str) -> Option<String> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = stem.split_at_checked(3).is_some_and(|(kind, number)| {
        PORTS.contains(&kind) && number.chars().count() == 1 && "123456789¹²³".contains(number)
    });
    if is_port || DEVICES.contains(&stem.as_str()) {
        Some(format!("Windows keeps the name {stem} for a device"))
    } else if let Some(sign) = name.chars().find(|it| *it < ' ' || r#"<>:"|?*"#.contains(*it)) {
        Some(format!("on Windows a name cannot hold {sign:?}"))
    } else {
        name.ends_with(['.', ' '])
            .then(|| "on Windows a name cannot end in a dot or a space".into())
    }
}

/// The drive, as `C:`, or the share, as `\\server\share`, that a whole path begins with.
pub(crate) fn volume_of(path: &str) -> Option<&str> {
    match path.as_bytes() {
        [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic() => path.get(..2),
        [b'/' | b'\\', b'/' | b'\\', first, ..] if !b"/\\".contains(first) => {
            path.get(..path.match_indices(['/', '\\']).nth(3).map_or(path.len(), |(at, _)| at))
        }
        _ => None,
    }
}

/// The `\\?\` form takes neither `/` nor `..`, and people never type it.
pub(super) fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else { return path };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if volume_of(rest).is_some() => rest.into(),
        None => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reserved_names_are_told_from_those_that_only_look_so() {
        for name in
            ["nul.ron", "Con", "aux .material.ron", "COM1.png", "lpt².ron", "a:b.ron", "a?", "a."]
        {
            assert!(fault_of_name(name).is_some(), "{name}");
        }
        for name in ["console.ron", "com.ron", "com10.ron", "my.con", ".nul", "é é.ron", "coé"] {
            assert_eq!(fault_of_name(name), None, "{name}");
        }
    }

    #[test]
    fn drives_and_shares_are_found_in_either_spelling() {
        let paths = [r"C:\a", "d:/a", r"\\nas\art\a.glb", "//nas/art", "builtin:a", "/a/b", "c:a"];
        let volumes = [Some("C:"), Some("d:"), Some(r"\\nas\art"), Some("//nas/art")];
        assert_eq!(paths.map(volume_of)[..], [&volumes[..], &[None; 3]].concat());
        let plain = |path: &str| without_verbatim_prefix(path.into()).display().to_string();
        assert_eq!(plain(r"\\?\C:\a"), r"C:\a");
        assert_eq!(plain(r"\\?\UNC\nas\art\a"), r"\\nas\art\a");
        assert_eq!(plain(r"\\?\Volume{1}\a"), r"\\?\Volume{1}\a");
    }

    #[cfg(windows)]
    #[test]
    fn a_reserved_name_is_refused_and_nothing_is_written() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["nul.ron", "scene:2.ron", "scene.ron."] {
            let error =
                super::super::write_atomically(&folder.path().join(name), b"x").unwrap_err();
            assert!(error.to_string().contains("Windows"), "{error}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
