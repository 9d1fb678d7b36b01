//! Pictures, models and reports, for the editor and the command line alike.

use std::io::Cursor;
use std::path::Path;

use khora_engine::core::Diagnostic;
use khora_engine::infra::files::write_atomically;
use khora_engine::infra::gpu::GpuError;
use khora_engine::reflect::AssetKind;
use khora_engine::sdk::Engine;

fn not_written(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("it could not be written: {cause}")).in_file(path)
}

/// No picture, model or report may take the place of somebody's scene or script.
pub(crate) fn check_output_name(path: &Path) -> Result<(), Diagnostic> {
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron")) {
        return Err(not_written(path, "that is a scene's name"));
    }
    if AssetKind::of(path) == Some(AssetKind::Script) {
        return Err(not_written(path, "that is a script's name"));
    }
    Ok(())
}

pub(crate) fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    check_output_name(path)?;
    write_atomically(path, bytes).map_err(|cause| not_written(path, cause))
}

/// Writes the engine's latest picture as a PNG.
pub(crate) fn save_picture(engine: &mut Engine, path: &Path) -> Result<(), Diagnostic> {
    engine.check_output(path)?;
    let picture =
        engine.gpu().ok_or(GpuError::NoAdapter).and_then(|gpu| engine.picture().read(gpu));
    let picture =
        image::DynamicImage::from(picture.map_err(|cause| not_written(path, cause))?).into_rgb8();
    let mut png = Cursor::new(Vec::new());
    picture
        .write_to(&mut png, image::ImageFormat::Png)
        .map_err(|cause| not_written(path, cause))?;
    write_output(path, png.get_ref())
}

/// Returns what glTF could not carry.
pub(crate) fn export_glb(engine: &mut Engine, path: &Path) -> Result<Vec<Diagnostic>, Diagnostic> {
    engine.check_output(path)?;
    engine.wait_for_assets();
    let exported =
        khora_engine::export::glb(engine.document(), engine.world(), engine.projection())?;
    write_output(path, &exported.bytes).map(|()| exported.notes)
}
