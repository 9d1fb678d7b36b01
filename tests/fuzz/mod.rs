//! Gives each of our readers damaged files: a few in every test run, and many under `scripts/fuzz`.

mod mutation;
mod readers;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;

use readers::{READERS, Reader};

const MOST_BYTES: usize = 64 << 10;
const MOST_KEPT: usize = 300;
const HANG: Duration = Duration::from_secs(20);
/// The files that make up a model with a case.
const COMPANIONS: [&str; 3] =
    ["tests/fuzz/seeds/lid.obj", "tests/fuzz/seeds/lid.mtl", "tests/fuzz/seeds/dots.png"];

/// Tries cases in `folder` while `goes_on`, which is told how many have been. Returns that count,
/// and how many opened.
fn fuzz(
    reader: &Reader,
    (folder, more_seeds): (&Path, Vec<PathBuf>),
    random: &mut Rng,
    mut goes_on: impl FnMut(usize) -> bool,
) -> (usize, usize) {
    let Reader(name, file, seeds, opens) = *reader;
    for companion in COMPANIONS.map(Path::new) {
        fs::copy(companion, folder.join(companion.file_name().unwrap())).unwrap();
    }
    let case = folder.join(file);
    let seeds = seeds.iter().map(PathBuf::from).chain(more_seeds);
    let mut corpus: Vec<_> = seeds.map(|seed| fs::read(seed).unwrap()).collect();
    fs::write(&case, &corpus[0]).unwrap();
    assert!(opens(&case), "{name}: its first seed does not open");
    let (seeds, mut cases, mut opened) = (corpus.len(), 0, 0);
    while goes_on(cases) {
        // What has opened is mutated further, so that oddities pile up.
        let among = if random.bool() { seeds } else { corpus.len() };
        let mut bytes = mutation::mutated(&corpus[random.usize(..among)], &corpus, random);
        bytes.truncate(MOST_BYTES);
        fs::write(&case, &bytes).unwrap();
        cases += 1;
        if opens(&case) {
            opened += 1;
            corpus.push(bytes);
            if corpus.len() > seeds + MOST_KEPT {
                corpus.swap_remove(random.usize(seeds..corpus.len()));
            }
        }
    }
    (cases, opened)
}

#[test]
fn each_reader_keeps_its_promises_on_damaged_files() {
    for reader in READERS {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(7));
        let (_, opened) =
            fuzz(reader, (folder.path(), Vec::new()), &mut random, |cases| cases < 200);
        assert!(opened > 0, "{}: no case got far", reader.0);
    }
}

/// The small files in `KHORA_CORPUS` that have the ending of a reader's own, and that it opens.
fn public_seeds(&Reader(_, file, _, opens): &Reader, folder: &Path) -> Vec<PathBuf> {
    let case = folder.join(file);
    let entries = env::var_os("KHORA_CORPUS").into_iter().flat_map(walkdir::WalkDir::new).flatten();
    let mut seeds = Vec::new();
    for seed in entries.map(walkdir::DirEntry::into_path) {
        if seed.extension() == case.extension()
            && seed.metadata().is_ok_and(|it| it.is_file() && it.len() < MOST_BYTES as u64 / 8)
        {
            fs::write(&case, fs::read(&seed).unwrap()).unwrap();
            seeds.extend(opens(&case).then_some(seed));
        }
    }
    seeds
}

#[test]
#[ignore = "scripts/fuzz runs it"]
fn at_length() {
    let seconds = env::var("KHORA_FUZZ_SECONDS").map_or(1, |it| it.parse().unwrap());
    let named = env::var("KHORA_FUZZ_READERS").unwrap_or_default();
    let find = |name| READERS.iter().find(|it| it.0 == name).expect("there is no such reader");
    let named: Vec<_> = named.split_whitespace().map(find).collect();

    // So that a panic fails even where an importer would catch it.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(1);
    }));
    let (beat, beats) = mpsc::channel();
    std::thread::spawn(move || {
        let silence = std::iter::repeat_with(|| beats.recv_timeout(HANG)).find_map(Result::err);
        assert_ne!(silence, Some(RecvTimeoutError::Timeout), "a case hangs");
    });

    let folder = tempfile::tempdir().unwrap();
    println!("A case that fails is left in {}", folder.path().display());
    for reader in if named.is_empty() { READERS.iter().collect() } else { named } {
        let own = folder.path().join(reader.0);
        fs::create_dir_all(&own).unwrap();
        let (seeds, end) =
            (public_seeds(reader, &own), Instant::now() + Duration::from_secs(seconds));
        let (cases, opened) = fuzz(reader, (&own, seeds), &mut Rng::new(), |_| {
            beat.send(()).unwrap();
            Instant::now() < end
        });
        println!("{}: {cases} cases, of which {opened} opened", reader.0);
        fs::remove_dir_all(own).unwrap();
    }
}
