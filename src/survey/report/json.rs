//! What scripts read.

use serde_json::{Value, json};

use crate::survey::level::Measured;
use crate::survey::places::{Place, Source};
use crate::survey::times::Times;
use crate::survey::{Comparison, Cost, Figure, Fit, Pair, Survey};
use crate::trace::figures::megabytes;

/// To the microsecond or the millimetre, without the noise of a float's last digits.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3 + 0.0
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn times(Times { cpu_ms, gpu_ms, frame_ms }: Times) -> Value {
    json!({"cpu_ms": rounded(cpu_ms), "gpu_ms": rounded(gpu_ms), "frame_ms": rounded(frame_ms)})
}

fn place(place: &Place) -> Value {
    json!({
        "position": place.view.position.to_array().map(rounded),
        "direction": place.view.forward().to_array().map(rounded),
        "source": match place.source {
            Source::Camera(_) => "camera",
            Source::Spot(_) => "floor",
            Source::Around => "around",
        },
        "name": place.label(),
    })
}

fn measured(it: &Measured) -> Value {
    let rest = json!({
        "vram_mb": rounded(megabytes(it.vram_bytes)),
        "holds": it.fit != Fit::Never,
        "holds_at_top": it.fit == Fit::AtTop,
        "lowest_ms": it.lowest.map(|it| rounded(it.frame_ms)),
    });
    joined(joined(place(&it.place), times(it.times)), rest)
}

fn cost(it: &Cost) -> Value {
    json!({
        "id": it.spellings.first().map_or("", String::as_str),
        "name": it.name,
        "ms": rounded(it.saving.frame_ms),
        "why": it.why,
        "advice": it.advice,
        "cause": it.cause.map(|it| it.label()),
        "measured": matches!(it.figure, Figure::Measured { .. }),
        "noise_ms": if let Figure::Measured { noise_ms } = it.figure { Some(rounded(noise_ms)) } else { None },
        "cpu_ms": rounded(it.saving.cpu_ms),
        "gpu_ms": rounded(it.saving.gpu_ms),
        "ids": it.spellings,
    })
}

pub(crate) fn survey_json(survey: &Survey) -> Value {
    let mut costs: Vec<_> = survey.costs.entities.iter().collect();
    costs.sort_by(|a, b| b.saving.frame_ms.total_cmp(&a.saving.frame_ms));
    let asset = |it: &Cost| json!({"name": it.name, "vram_mb": rounded(megabytes(it.vram_bytes)), "why": it.why});
    let model = |it: &Cost| joined(asset(it), json!({"gpu_ms": rounded(it.saving.gpu_ms)}));
    let given_up = survey.given_up.iter().map(|it| {
        json!({"agent": it.agent, "top": it.top, "strategy": it.strategy, "scale": it.scale.map(rounded)})
    });
    let findings = json!({
        "holds": survey.fit() != Fit::Never,
        "holds_at_top": survey.fit() == Fit::AtTop,
        "verdict": survey.verdict(),
        "target_fps": rounded(survey.target_fps),
        "profile": survey.conditions.device.as_ref().map(|it| &*it.name),
        "unsteadiness": rounded(survey.unsteadiness),
        "worst": survey.worst[0],
        "given_up": Vec::from_iter(given_up),
        "places": Vec::from_iter(survey.places.iter().map(measured)),
        "costs": Vec::from_iter(costs.into_iter().map(cost)),
        "models": Vec::from_iter(survey.costs.models.iter().map(model)),
        "textures": Vec::from_iter(survey.costs.textures.iter().map(asset)),
    });
    joined(findings, json!(survey.origin))
}

pub(crate) fn comparison_json(comparison: &Comparison) -> Value {
    let pair = |it: &Pair| {
        let rest = json!({
            "a": times(it.a),
            "b": times(it.b),
            "change_ms": rounded(it.change_ms()),
            "verdict": it.verdict.label(),
        });
        joined(it.place.as_ref().map_or_else(|| json!({"name": it.label}), place), rest)
    };
    json!({
        "verdict": comparison.verdict().label(),
        "a_ms": rounded(comparison.mean(|it| it.a.frame_ms)),
        "b_ms": rounded(comparison.mean(|it| it.b.frame_ms)),
        "change_ms": rounded(comparison.change_ms()),
        "change_percent": rounded(comparison.change_percent()),
        "noise_ms": rounded(comparison.noise_ms),
        "notes": comparison.notes,
        "places": Vec::from_iter(comparison.pairs.iter().map(pair)),
    })
}
