//! Mutates scenes at random, and holds the reader to its promises. `scripts/fuzz` runs it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use khora_engine::reflect::{ComponentRegistry, Value};
use khora_engine::scene::Document;
use khora_engine::sdk::prelude::*;

const TOKENS: [&str; 48] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "\"",
    "'",
    "\\",
    "//",
    "/*",
    "*/",
    "\n",
    "\r\n",
    "\u{feff}",
    "\0",
    "é",
    "\u{2028}",
    "r#\"",
    "\"#",
    "r#",
    "b\"",
    "b'",
    "\\u{",
    "\\x",
    "Some(",
    "None",
    "-",
    "+",
    ".",
    "_",
    "e",
    "1e39",
    "0x",
    "0b1",
    "f32",
    "u8",
    "inf",
    "NaN",
    "#![enable(implicit_some)]",
    "parent: \"box\",",
    "order: 1e38,",
    "name: \"\",",
    "components: {},",
    "\"a/b\": (),",
    "..",
];

fn mutate(bytes: &mut Vec<u8>, corpus: &[Vec<u8>], random: &mut fastrand::Rng) {
    let span = |length: usize, random: &mut fastrand::Rng| {
        let (start, most) = (random.usize(..=length), 1 << random.u8(..8));
        start..length.min(start + random.usize(..=most))
    };
    let (place, other) = (span(bytes.len(), random), &corpus[random.usize(..corpus.len())]);
    let new = match random.u8(..8) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 | 3 => other[span(other.len(), random)].to_vec(),
        4 => bytes[span(bytes.len(), random)].repeat(1 << random.u8(..9)),
        _ => TOKENS[random.usize(..TOKENS.len())].into(),
    };
    bytes.splice(place.start..if random.bool() { place.start } else { place.end }, new);
}

/// Panics at a broken promise, and says whether the file opened.
fn try_file(file: &Path, registry: &Arc<ComponentRegistry>, random: &mut fastrand::Rng) -> bool {
    let Ok(mut document) = Document::open(file, registry) else { return false };
    let (text, bytes) = (document.text(), std::fs::read(file).ok());
    assert!(
        document.save_copy(file).is_ok() && std::fs::read(file).ok() == bytes,
        "a save changed it"
    );
    let ron_reads = |text: &str| ron::from_str::<ron::Value>(text).is_ok();
    for _ in 0..3 {
        let Some(id) = random.choice(document.ids()) else { break };
        let _refusal = document.edit("Edit", |edit| match random.u8(..6) {
            0 => edit.rename(id, "a \"new\" name"),
            1 => edit.delete(&[id]),
            2 => edit.spawn("child", Some(id)).map(drop),
            3 => edit.remove_component(id, "Mesh"),
            4 => edit.group(&[id]).map(drop),
            _ => {
                let path =
                    edit.schema("Transform")?.parse_path("translation.y").unwrap_or_default();
                edit.set(id, "Transform", &path, Value::Float(0.1))
            }
        });
    }
    let edited = document.text();
    let again = Document::from_text(&edited, registry).map(|again| again.ids());
    assert_eq!(again, Ok(document.ids()), "edited, it reads otherwise:\n{edited}");
    assert!(ron_reads(&edited) || !ron_reads(&text), "edited, the ron crate refuses it:\n{edited}");
    document.go_to(0);
    assert_eq!(document.text(), text, "undo did not restore it");
    true
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [seconds, case, seeds @ ..] = &words[..] else {
        return Err("usage: SECONDS CASE.ron SEED.ron...".into());
    };
    let mut corpus = seeds.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let (registry, mut random) = (Engine::builder().registry(), fastrand::Rng::new());
    let (end, mut cases, mut opened) =
        (Instant::now() + Duration::from_secs(seconds.parse()?), 0, 0);
    println!("A case that fails is left in {case}");
    while Instant::now() < end {
        let mut bytes = random.choice(&corpus).ok_or("there are no seeds")?.clone();
        (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &corpus, &mut random));
        std::fs::write(case, &bytes)?;
        cases += 1;
        if try_file(Path::new(case), &registry, &mut random) && bytes.len() < 8000 {
            // What opens is mutated further, so that oddities pile up.
            opened += 1;
            corpus.push(bytes);
            if corpus.len() > seeds.len() + 300 {
                corpus.swap_remove(random.usize(seeds.len()..corpus.len()));
            }
        }
    }
    println!("{cases} cases, of which {opened} opened; none failed");
    Ok(())
}
