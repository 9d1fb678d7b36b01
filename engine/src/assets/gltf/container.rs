//! From a file's bytes to its JSON and its binary chunk.

use std::borrow::Cow;

use gltf::json::Root;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extensions;
use crate::core::{Diagnostic, Position};

pub(super) struct Contents<'a> {
    pub root: Root,
    pub binary: Option<&'a [u8]>,
    /// These are parsed one by one, so that a damaged one does not cost the model.
    pub animations: Vec<Value>,
    pub cameras: Vec<Value>,
}

pub(super) fn open(bytes: &[u8]) -> Result<Contents<'_>, Diagnostic> {
    let is_binary = bytes.starts_with(b"glTF");
    let (text, binary) =
        if is_binary { chunks(bytes).map_err(Diagnostic::error)? } else { (bytes, None) };
    let text = decode_text(text);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}', '\u{fffd}']);
    if !text.trim_start().starts_with('{') {
        return Err(Diagnostic::error("this is not a glTF or GLB file"));
    }
    let mut json: Value = serde_json::from_str(text).map_err(|error| syntax(&error, is_binary))?;
    check_compatible(&json).map_err(Diagnostic::error)?;
    tidy(&mut json);
    let [animations, cameras] = ["animations", "cameras"].map(|name| {
        match json.as_object_mut().and_then(|root| root.shift_remove(name)) {
            Some(Value::Array(list)) => list,
            _ => Vec::new(),
        }
    });
    let root = Root::deserialize(&json).map_err(|error| Diagnostic::error(place(&json, &error)))?;
    Ok(Contents { root, binary, animations, cameras })
}

/// The JSON and binary chunks of a GLB.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length)) = (word(4), word(8)) else {
        return Err("the file is cut short within its header".into());
    };
    if version != 2 {
        return Err(format!("this is GLB version {version}, and only version 2 is supported"));
    }
    if length > bytes.len() {
        return Err(format!("the file is cut short: it has {} of its {length} bytes", bytes.len()));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length
        && let Some(size) = word(at)
    {
        let data = bytes[at + 8..].get(..size);
        let data =
            data.ok_or_else(|| format!("the chunk at byte {at} runs past the end of the file"))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((json.ok_or("the file has no JSON chunk")?, binary))
}

/// glTF is UTF-8, but a text editor may have saved it as UTF-16, or a name in another encoding.
fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn syntax(error: &serde_json::Error, is_binary: bool) -> Diagnostic {
    if error.is_eof() {
        return Diagnostic::error("the file is cut short within its JSON");
    }
    if is_binary {
        return Diagnostic::error(format!("its JSON chunk is damaged: {error}"));
    }
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    let position = Position { line: error.line() as u32, column: (error.column() as u32).max(1) };
    Diagnostic::error(format!("this is not valid JSON: {cause}")).at(position)
}

fn check_compatible(json: &Value) -> Result<(), String> {
    let asset = &json["asset"];
    let version =
        asset["version"].as_str().ok_or("this is not glTF 2.0: it has no asset.version")?;
    let needed = asset["minVersion"].as_str().filter(|needed| *needed != "2.0");
    if let Some(other) = needed.or(Some(version).filter(|text| text.split('.').next() != Some("2")))
    {
        return Err(format!("this is glTF {}, and only 2.0 is supported", other.escape_debug()));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    extensions::check_required(required.filter_map(Value::as_str))
}

/// Removes what is never read, and respells what the format allows but the crate's schema does not.
fn tidy(json: &mut Value) {
    respell(json);
    let scenes = json.get_mut("scenes").and_then(Value::as_array_mut);
    for scene in scenes.into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
}

/// Drops `extras` and nulls, and writes whole numbers such as `1.0` as integers.
fn respell(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, value| key != "extras" && !value.is_null());
            fields.values_mut().for_each(respell);
        }
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Number(number) => {
            if let Some(real) = number.as_f64().filter(|real| f64::from(*real as u32) == *real) {
                *number = (real as u32).into();
            }
        }
        _ => {}
    }
}

/// Finds the entry that does not fit the schema, by trying each one alone.
fn place(json: &Value, error: &serde_json::Error) -> String {
    let lists = json.as_object().into_iter().flatten();
    for (name, list) in lists.filter_map(|(name, list)| Some((name, list.as_array()?))) {
        for (index, entry) in list.iter().enumerate() {
            let alone = json!({ "asset": { "version": "2.0" }, name: [entry] });
            if let Err(error) = Root::deserialize(&alone) {
                return format!("{}[{index}]: {error}", name.escape_debug());
            }
        }
    }
    format!("this is not valid glTF: {error}")
}
