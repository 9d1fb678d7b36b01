//! Which fields do nothing, given the others. The Inspector leaves those out, and they keep their values.

use khora_engine::reflect::{Color, Value};

/// `holder` is the component, or the struct within it, that has `field`.
pub(super) fn applies(component: &str, holder: &Value, field: &str) -> bool {
    let is =
        |name, variant| matches!(holder.field(name), Some(Value::Enum(own)) if *own == variant);
    let has = |name| match holder.field(name) {
        Some(Value::Bool(is_on)) => *is_on,
        Some(Value::Asset(path)) => !path.is_empty(),
        Some(Value::Text(text)) => !text.is_empty(),
        Some(Value::Float(number)) => *number != 0.0,
        Some(Value::Color(color)) => *color != Color::BLACK,
        _ => true,
    };
    match (component, field) {
        ("Animator", "blend") => has("blend_clip"),
        ("AudioSource", "range") => has("spatial"),
        ("Blockout", "steps") => is("shape", "Stairs"),
        ("Blockout", "thickness") => {
            (is("shape", "Room") || is("shape", "Arch")) && !is("operation", "Subtract")
        }
        ("Camera", "fov") => !is("projection", "Orthographic"),
        ("Camera", "height") => !is("projection", "Perspective"),
        ("Character", "steering") => holder.field("controlled") != Some(&Value::Bool(true)),
        ("Character", "velocity" | "grounded" | "jumps") => {
            holder.field("grounded") == Some(&Value::Bool(true))
                || holder.field("velocity") != Some(&Value::Vec3(glam::Vec3::ZERO))
        }
        ("Joint", "axis" | "limits" | "motor") => !is("kind", "Fixed"),
        ("Particles", "image" | "opacities") => !has("model"),
        ("Trigger", "by") if let Some(Value::Variant(cause, _)) = holder.field("on") => {
            ["Touch", "Leave", "Use"].contains(cause)
        }
        ("Trigger", "while_paused") => {
            !matches!(holder.field("on"), Some(Value::Variant("Touch" | "Leave", _)))
        }
        ("Collider", "friction" | "restitution") => {
            holder.field("sensor") != Some(&Value::Bool(true))
        }
        ("Environment", "sky" | "horizon" | "ground") => !has("panorama"),
        ("Environment", "rotation") => has("panorama"),
        ("Environment", "fog_color") => has("fog_density"),
        ("File" | "Material", "roughness" | "metallic")
            if holder.field("unlit") == Some(&Value::Bool(true)) =>
        {
            false
        }
        ("File", "roughness") => !has("roughness_map"),
        ("File", "metallic") => !has("metallic_map"),
        ("File", "normal_strength") => has("normal_map"),
        ("Light", "range") => !is("kind", "Directional"),
        ("Light", "angle" | "softness") => !is("kind", "Directional") && !is("kind", "Point"),
        ("Material", "emissive_strength") => has("emissive"),
        ("RigidBody", "mass" | "velocity" | "gravity_scale" | "damping") => {
            !is("kind", "Static") && !is("kind", "Kinematic")
        }
        ("Terrain", "cells") => !has("path"),
        ("Terrain", "path") => {
            !matches!(holder.field("path"), Some(Value::Asset(it)) if it.as_str().starts_with("unsaved-"))
        }
        ("Terrain", "color") => !has("material"),
        _ => true,
    }
}
