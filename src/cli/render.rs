//! `khora render`.

use std::path::PathBuf;

use khora_engine::core::Diagnostic;
use khora_engine::sdk::{EngineBuilder, Pace};

use super::{Failure, Outcome, Pin, Size, field, open};
use crate::survey::USUAL_FPS;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.ron) or model (.gltf, .glb, .fbx, .obj)
    file: PathBuf,
    /// Where to write the picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    /// The id of the camera to look through, in place of the first, or the name of one in a model
    #[arg(long, value_name = "ID")]
    camera: Option<String>,
    /// Use a strategy other than the best
    #[arg(long = "pin", value_name = "AGENT=STRATEGY")]
    pins: Vec<Pin>,
}

pub(super) fn run(
    Arguments { file, output, size, camera, pins }: &Arguments,
    engine: EngineBuilder,
) -> Outcome {
    let mut engine = open::headless(engine, file, Pace::Stepped { fps: USUAL_FPS }, pins)?;
    let refusal = |cause: String| Diagnostic::error(cause).in_file(file);
    let view = match camera {
        Some(typed) => field::camera_view(&mut engine, typed, size.pixels()).map_err(refusal)?,
        None => engine.camera_view(size.pixels()),
    };
    engine.still_frame(&view);
    if engine.governor().statuses().any(|status| !status.message.is_empty()) {
        return Err(Failure::Reported);
    }
    Ok(crate::session::save_picture(&mut engine, output)?)
}
