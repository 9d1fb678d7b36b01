//! The file dialogs that commands open.

use std::path::PathBuf;

use khora_engine::reflect::AssetKind;
use khora_engine::scene::EntityId;

use crate::actions::{Action, AppAction, FileRequest};
use crate::control_room::{Baseline, DebugAction, MeasureAction};
use crate::session::{Addition, EditAction, FileAction, GameAction, LevelAction};
use crate::trace::Format;

pub(crate) fn open() -> FileRequest {
    FileRequest::open("Open Scene", &endings(&[AssetKind::Scene, AssetKind::Model]), |path| {
        FileAction::Open(path).into()
    })
}

pub(crate) fn save_as() -> FileRequest {
    FileRequest::save("Save Scene As", &["ron"], "", |path| FileAction::SaveAs(path).into())
}

pub(crate) fn export() -> FileRequest {
    FileRequest::save("Export glTF", &["glb"], "", |path| FileAction::Export(path).into())
}

pub(crate) fn screenshot() -> FileRequest {
    FileRequest::save("Save Screenshot", &["png"], "", |path| FileAction::Screenshot(path).into())
}

pub(crate) fn new_script() -> FileRequest {
    FileRequest::save("New Script", &["luau"], "script", |path| GameAction::NewScript(path).into())
}

pub(crate) fn open_script() -> FileRequest {
    FileRequest::open("Open Script", &["luau"], |path| GameAction::Open(path, None).into())
}

/// Behind another system's `khora`, or else this one.
pub(crate) fn pack(program: Option<PathBuf>) -> FileRequest {
    FileRequest::save("Pack Game", &[], "", move |output| {
        GameAction::Pack { output, program: program.clone() }.into()
    })
}

pub(crate) fn pack_for_another_system() -> FileRequest {
    FileRequest::open("Choose That System's khora", &[], |program| pack(Some(program)).into())
}

/// As a child of `parent`, if there is one.
pub(crate) fn add_file(parent: Option<EntityId>) -> FileRequest {
    FileRequest::open(
        "Add a File",
        &endings(&[
            AssetKind::Model,
            AssetKind::Scene,
            AssetKind::Sound,
            AssetKind::Environment,
            AssetKind::Texture,
        ]),
        move |path| match parent {
            Some(parent) => Action::AddUnder(parent, Addition::File(path)),
            None => Addition::File(path).into(),
        },
    )
}

pub(crate) fn replace() -> FileRequest {
    FileRequest::open("Replace With", &endings(&[AssetKind::Model, AssetKind::Scene]), |path| {
        LevelAction::Replace(Some(path)).into()
    })
}

pub(crate) fn make_prefab() -> FileRequest {
    FileRequest::save("Make Prefab", &["ron"], "prefab", |path| EditAction::MakePrefab(path).into())
}

pub(crate) fn make_material() -> FileRequest {
    FileRequest::save("New Material", &["ron"], "new.material", |path| {
        EditAction::MakeMaterial(path).into()
    })
}

pub(crate) fn asset_folder() -> FileRequest {
    FileRequest::folder("Add Asset Folder", |path| AppAction::AddAssetFolder(path).into())
}

pub(crate) fn record() -> FileRequest {
    FileRequest::save("Record Trace", &["jsonl"], "trace", |path| DebugAction::Record(path).into())
}

pub(crate) fn open_trace() -> FileRequest {
    FileRequest::open("Open Trace", &["jsonl"], |path| DebugAction::OpenTrace(path).into())
}

pub(crate) fn open_profile() -> FileRequest {
    FileRequest::open("Open Device Profile", &["ron"], |path| DebugAction::OpenProfile(path).into())
}

pub(crate) fn survey_report() -> FileRequest {
    FileRequest::save("Save Survey Report", &["html"], "", |path| {
        MeasureAction::SaveReport(path).into()
    })
}

pub(crate) fn compare_scene() -> FileRequest {
    FileRequest::open(
        "Compare with a Scene",
        &endings(&[AssetKind::Scene, AssetKind::Model]),
        |path| MeasureAction::Compare(Baseline::File(path)).into(),
    )
}

pub(crate) fn compare_traces() -> FileRequest {
    FileRequest::open("Open the Earlier Trace", &["jsonl"], |earlier| {
        let start = earlier.parent().map(Into::into);
        let mut later = FileRequest::open("Open the Later Trace", &["jsonl"], move |later| {
            MeasureAction::CompareTraces([earlier.clone(), later]).into()
        });
        later.start = start;
        later.into()
    })
}

pub(crate) fn calibrate() -> FileRequest {
    FileRequest::save("Save This Machine's Profile", &["ron"], "this-machine", |path| {
        MeasureAction::Calibrate(path).into()
    })
}

/// Each with its command's id and label.
pub(crate) fn trace_exports() -> [(&'static str, &'static str, FileRequest); 3] {
    let request = |title, endings: &[_], format| {
        FileRequest::save(title, endings, "trace", move |path| {
            DebugAction::Export(format, path).into()
        })
    };
    [
        ("debug.save_trace", "Save Trace…", request("Save Trace", &["jsonl"], Format::Trace)),
        (
            "debug.export_chrome",
            "Export for Perfetto or Chrome…",
            request("Export Chrome Trace", &["json"], Format::Chrome),
        ),
        ("debug.export_csv", "Export as CSV…", request("Export CSV", &["csv"], Format::Csv)),
    ]
}

fn endings(kinds: &[AssetKind]) -> Vec<&'static str> {
    kinds.iter().flat_map(|kind| kind.known_extensions()).collect()
}
