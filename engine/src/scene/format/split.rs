//! Cuts a scene's text into a [`Sheet`]: one quick pass for the spans, then entities in parallel.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sheet::{Piece, Surround, place_as_read};
use super::style::Style;
use super::{Entry, FORMAT_VERSION, Findings, Sheet, Snippet, value};
use crate::reflect::ComponentRegistry;
use crate::scene::text::{
    Encoding, Fault, Kind, Node, Tree, comments_end, excerpt, indent_before, line_end,
    newline_before,
};
use crate::scene::{EntityId, limits};

const VERSION: &str = "version";
const ENTITIES: &str = "entities";
/// Entities that one thread reads at a time. A smaller scene starts no threads.
const BATCH: usize = 2048;

/// An entry's text, after the comments that lead up to it.
struct Cut {
    note: Range<usize>,
    entry: Range<usize>,
}

impl Sheet {
    /// Reads a scene, unless `findings` gains an error.
    pub(in crate::scene) fn read(
        source: &Arc<String>,
        encoding: Encoding,
        registry: &ComponentRegistry,
        findings: &mut Findings,
    ) -> Option<Self> {
        let (style, surround, cuts) = {
            let tree = Tree::outline(source).map_err(|fault| findings.fault(fault)).ok()?;
            let entities = read_header(tree.root(), findings);
            if findings.first_error().is_some() {
                return None;
            }
            cut(source, tree.root(), entities)
        };
        if let Some(excess) = cuts.get(limits::ENTITIES) {
            findings.fault(Fault::too_many_entities(excess.entry.start));
            return None;
        }
        let first_read = read_entries(source, &cuts, registry, findings);
        let entries = index(source, &first_read, findings);
        let pieces = cuts.into_iter().zip(&first_read).flat_map(|(Cut { note, .. }, entry)| {
            let note = (!note.is_empty()).then(|| Piece::Note(Snippet::of(source, note)));
            let entry = (entry.place, Piece::Entry(Arc::clone(entry)));
            note.map(|note| (entry.0 - 1, note)).into_iter().chain([entry])
        });
        let (pieces, first_read) = (pieces.collect(), first_read.into());
        let sheet = Self { encoding, style, surround, pieces, entries, first_read };
        findings.first_error().is_none().then_some(sheet)
    }
}

/// Checks all that is not an entity, and returns the map of entities.
fn read_header<'a>(scene: Node<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let is_named = scene.name().eq_ignore_ascii_case("Scene");
    let looks_right =
        scene.member(VERSION).or(scene.member(ENTITIES)).is_some() || scene.is_empty();
    if !(scene.is_struct() && (is_named || scene.name().is_empty() && looks_right)) {
        let cause = "this is not a scene; a scene is `Scene(version: 1, entities: {..})`";
        findings.error(scene.span().start, || cause.into());
        return None;
    }
    if let Some(version) = scene.member(VERSION).map(Node::plain) {
        match value::whole(version).filter(|number| *number > 0) {
            Some(number) if number <= i64::from(FORMAT_VERSION) => {}
            Some(number) => {
                findings.error(version.span().start, || {
                    format!(
                        "this scene has format version {number}, which is newer than this Khora \
                         reads (version {FORMAT_VERSION}); open it with a newer Khora"
                    )
                });
                return None;
            }
            None => findings.wrong_shape(version, "`version`", "a whole number from 1"),
        }
    }
    let mut seen = [false; 2];
    for member in scene.members() {
        let (key, mut known) = (member.key(), [VERSION, ENTITIES].into_iter().zip(&mut seen));
        match known.find(|(field, _)| field.eq_ignore_ascii_case(&key)) {
            Some((_, true)) => findings.repeated(member),
            Some((_, seen)) => *seen = true,
            None => {
                let what = |key: &str| format!("a scene has no field `{key}`");
                findings.unknown(member, what, [VERSION, ENTITIES]);
            }
        }
    }
    let entities = scene.member(ENTITIES)?;
    if entities.kind() != Kind::Map {
        findings.wrong_shape(
            entities,
            "`entities`",
            "a map from ids to entities, as {\"lid\": ()}",
        );
    }
    Some(entities)
}

fn cut(
    source: &Arc<String>,
    scene: Node<'_>,
    map: Option<Node<'_>>,
) -> (Style, Surround, Vec<Cut>) {
    let indent_of = |member: Node<'_>| indent_before(source, member.member_span().start);
    let outer = map.or(scene.members().next()).and_then(indent_of);
    let first = map.and_then(|map| map.members().next());
    let style = match source.find('\n') {
        Some(end) if first.is_none_or(|first| indent_of(first).is_some()) => {
            Style::new(newline_before(source, end + 1), outer, first.and_then(indent_of))
        }
        _ => Style::one_line(),
    };
    let (newline, outer) = (style.newline, outer.unwrap_or_default());
    let through_line = |at: usize| line_end(source, at).unwrap_or(at);
    let (start, filler) = match map.map(|map| map.inside().start) {
        Some(open) if first.is_some() || through_line(open) > open => {
            (through_line(open), Default::default())
        }
        Some(open) => (open, [newline.into(), outer.into()]),
        None => {
            let last = scene.members().last();
            let comma = if last.is_some_and(|last| !last.has_comma()) { "," } else { "" };
            let opening = format!("{comma}{newline}{outer}{ENTITIES}: {{{newline}");
            let at = last.map_or(scene.inside().start, |last| last.member_span().end);
            (at, [opening, format!("{outer}}},")])
        }
    };
    let (mut at, mut cuts) = (start, Vec::new());
    for member in map.into_iter().flat_map(Node::members) {
        let note = at..comments_end(source, at).unwrap_or(at);
        at = through_line(member.member_span().end);
        cuts.push(Cut { entry: note.end..at, note });
    }
    let (head, tail) = (Snippet::of(source, 0..start), Snippet::of(source, at..source.len()));
    (style, Surround { head, filler, tail }, cuts)
}

fn read_entries(
    source: &Arc<String>,
    cuts: &[Cut],
    registry: &ComponentRegistry,
    findings: &mut Findings,
) -> Vec<Arc<Entry>> {
    let read_batch = |(batch, cuts): (usize, &[Cut])| {
        let mut found = Findings::default();
        let entries = (batch * BATCH..).zip(cuts).filter_map(|(index, cut)| {
            let text = Snippet::of(source, cut.entry.clone());
            Entry::read(place_as_read(index), text, registry, &mut found).map(Arc::new)
        });
        (entries.collect::<Vec<_>>(), found)
    };
    let batches: Vec<_> = match cuts.len() {
        ..=BATCH => vec![read_batch((0, cuts))],
        _ => cuts.par_chunks(BATCH).enumerate().map(read_batch).collect(),
    };
    let mut all = Vec::with_capacity(cuts.len());
    for (entries, found) in batches {
        all.extend(entries);
        findings.absorb(found);
    }
    all
}

fn index(
    source: &str,
    entries: &[Arc<Entry>],
    findings: &mut Findings,
) -> FxHashMap<EntityId, Arc<Entry>> {
    let mut index = FxHashMap::with_capacity_and_hasher(entries.len(), FxBuildHasher);
    for entry in entries {
        if let Some(earlier) = index.insert(entry.id, Arc::clone(entry)) {
            findings.enter(entry.text.origin(), Some(&entry.spelling));
            findings.error(entry.id_offset(), || {
                let before = source.get(..earlier.text.origin() + earlier.id_offset());
                let line = before.unwrap_or_default().matches('\n').count() + 1;
                let id = excerpt(&entry.spelling);
                format!("duplicate id \"{id}\": the entity in line {line} has it too")
            });
        }
    }
    index
}
