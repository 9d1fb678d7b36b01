//! The format, written and read back for each system.

use std::collections::BTreeMap;
use std::fs;

use super::manifest::MARK;
use super::opening::read;
use super::program::{Program, System, up_to_end_of_game};
use super::{Contents, mach_o};
use crate::sdk::Engine;

const FROZEN: &[u8] = include_bytes!("../../tests/frozen/game.pack");

/// The first scene's name, and every file.
fn opened(packed: &[u8]) -> Option<(String, BTreeMap<String, Vec<u8>>)> {
    let (pack, scene) = read(up_to_end_of_game(packed)?.to_vec().leak()).ok()?;
    Some((scene, pack.files.into_iter().map(|(name, file)| (name, file.bytes.into())).collect()))
}

fn programs() -> [Vec<u8>; 3] {
    let constants = [MARK.as_bytes(), b"."].concat();
    let windows = [&b"MZ"[..], &[0; 0x3a], b"\x40\0\0\0PE\0\0", &[0; 0x100], &constants];
    [[b"\x7fELF", &constants[..]].concat(), windows.concat(), mach_o::tests::program(&constants)]
}

fn packed(program: &[u8], files: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, bytes) in files {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), bytes).unwrap();
    }
    fs::write(path("khora"), program).unwrap();
    let contents = Contents::gather(&path("level.ron"), &Engine::builder().registry()).unwrap();
    fs::read(contents.write(&path("khora"), &path("out")).unwrap().path).unwrap()
}

fn game(random: &mut fastrand::Rng) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::from([
        ("level.ron".into(), b"Scene(version: 1, entities: {})".into()),
        ("game.ron".into(), br#"Game(version: 1, include: ["data"])"#.into()),
    ]);
    for number in 0..random.u8(1..6) {
        let name = random.choice(["a", "é ü", "deep/er/b", "音"]).unwrap();
        let bytes = match random.u8(..4) {
            0 => FROZEN.into(),
            _ => (0..random.usize(..9000)).map(|_| random.u8(..)).collect(),
        };
        files.insert(format!("data/{name}{number}.bin"), bytes);
    }
    files
}

#[test]
fn version_1_opens_whole() {
    let (scene, files) = opened(FROZEN).unwrap();
    assert_eq!(scene, "level.ron");
    assert_eq!(Vec::from_iter(files.keys()), ["game.ron", "level.ron", "scripts/hello.luau"]);
    assert!(files["scripts/hello.luau"].starts_with(b"return {start"));
}

#[test]
fn any_files_come_back_from_any_systems_program() {
    let mut random = fastrand::Rng::with_seed(1);
    for program in programs().iter().cycle().take(30) {
        let files = game(&mut random);
        let packed = packed(program, &files);
        assert_eq!(opened(&packed), Some(("level.ron".into(), files)));
        assert!(Program::of(packed).err().unwrap().contains("packed game already"));
    }
}

#[test]
fn a_game_for_windows_can_be_signed() {
    let files = game(&mut fastrand::Rng::with_seed(2));
    let mut signed = packed(&programs()[1], &files);
    let start = signed.len().next_multiple_of(8);
    signed.resize(start, 0);
    signed.extend([9; 100]);
    signed[0xe8..0xec].copy_from_slice(&(start as u32).to_le_bytes());
    assert_eq!(opened(&signed).unwrap().1, files);
}

#[test]
fn no_damage_to_a_program_or_a_pack_panics() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(3), 0);
    let whole = [programs().to_vec(), vec![FROZEN.into()]].concat();
    for mut bytes in whole.into_iter().cycle().take(4000) {
        for _ in 0..random.u8(1..4) {
            let (at, any) = (random.usize(..bytes.len().min(1000)), random.u8(..));
            bytes[at] = random.choice([0, 0xff, any]).unwrap();
        }
        refused += usize::from(opened(&bytes).is_none());
        if let Ok(Program { bytes, system: System::MacOs(layout) }) = Program::of(bytes) {
            let mut file = tempfile::tempfile().unwrap();
            file.set_len(bytes.len() as u64).unwrap();
            layout.seal(&mut file).unwrap();
        }
    }
    assert!((3001..4000).contains(&refused), "{refused}");
}
