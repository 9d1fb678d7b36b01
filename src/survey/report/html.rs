//! One page that needs nothing else: no script, no font and no file.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use glam::{Vec2, Vec3Swizzles};
use image::{DynamicImage, ImageFormat};
use khora_engine::lanes::render::ViewMode;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::survey::rig::SETTLING_S;
use crate::survey::{Cost, Fit, Survey};
use crate::trace::figures::{maybe_ms, mb, ms};

const ROWS: usize = 10;
/// In pixels.
const WIDEST_PICTURE: u32 = 960;
/// The map's longer side, in the units of its drawing.
const MAP_SIDE: f32 = 600.0;

pub(super) fn page(survey: &Survey) -> Markup {
    let name = survey.origin.scene_name().unwrap_or("an untitled scene");
    let class = match survey.fit() {
        Fit::AtTop => "verdict holds",
        Fit::ByGivingWay => "verdict gives",
        Fit::Never => "verdict misses",
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "Survey of " (name) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Survey of " (name) }
                p.weak { (survey.origin) }
                div class=(class) {
                    strong { (survey.verdict()) }
                    p { (survey.worst_text()) }
                    @if let Some(caution) = survey.caution() { p { (caution) } }
                }
                (conditions(survey))
                h2 { "Where" }
                (map(survey))
                h2 { "The worst places" }
                div.pictures {
                    @for (rank, (at, image)) in survey.worst.iter().zip(&survey.pictures).enumerate() {
                        @let it = &survey.places[*at];
                        @let note = format!("· {}, {}", ms(it.times.frame_ms), it.fit.label());
                        (picture(image, &format!("{}. {}", rank + 1, it.place.label()), &note))
                    }
                }
                h2 { "What costs at the worst place" }
                (costs(&survey.costs.entities))
                h2 { "What is given up" }
                p { "At the worst place. " (survey.given_up_text()) }
                @if let Some((top, given_up)) = survey.pictures.first().zip(survey.picture_given_up.as_ref()) {
                    div.pictures { (picture(top, "At the top", "")) (picture(given_up, "As it would run", "")) }
                }
                (assets("Models", &survey.costs.models))
                (assets("Textures", &survey.costs.textures))
                (places(survey))
            }
        }
    }
}

fn conditions(survey: &Survey) -> Markup {
    html! {
        p.weak {
            "Times are of a camera that stands still, after " (SETTLING_S) " s of play, at top quality"
            @for (agent, strategy) in &survey.conditions.pins { ", with " (agent) " pinned to " (strategy) }
            ". "
            @if let Some(device) = &survey.conditions.device {
                "They are an estimate for " (device.name) ": what was measured here, for a CPU "
                (format!("{:.3}", device.cpu_speed)) " and a GPU " (format!("{:.3}", device.gpu_speed))
                " times as fast."
            }
        }
    }
}

fn data_url(image: DynamicImage, format: ImageFormat) -> String {
    let mut bytes = Cursor::new(Vec::new());
    // A picture that cannot be encoded shows as a broken one, with its caption.
    image.write_to(&mut bytes, format).ok();
    format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes.get_ref()))
}

fn picture(image: &image::RgbImage, caption: &str, note: &str) -> Markup {
    let mut image = DynamicImage::from(image.clone());
    if image.width() > WIDEST_PICTURE {
        image = image.resize(WIDEST_PICTURE, u32::MAX, image::imageops::FilterType::Triangle);
    }
    html! {
        figure {
            img src=(data_url(image, ImageFormat::Jpeg)) alt=(caption);
            figcaption { (caption) " " span { (note) } }
        }
    }
}

fn css_color([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn map(survey: &Survey) -> Markup {
    let (frame, scale) = (survey.map_frame(), survey.heat_scale());
    let size = frame.size * MAP_SIDE / frame.size.max_element();
    let locate = |point: Vec2| (frame.locate(point) * size * 10.0).round() / 10.0;
    let marked = survey.marked_places();
    let radius = (MAP_SIDE / 12.0 / (marked.len() as f32).sqrt()).clamp(2.0, 6.0);
    let stops = [0.0, 0.25, 0.5, 0.75, 1.0].map(|heat| css_color(ViewMode::heat_color(heat)));
    html! {
        svg viewBox=(format!("0 0 {} {}", size.x, size.y)) role="img" aria-label="The level from above" {
            @if let Some((floor, [from, to])) = survey.floor_picture().zip(survey.floor_extent()) {
                @let (from, to) = (locate(from), locate(to));
                image href=(data_url(floor.into(), ImageFormat::Png)) preserveAspectRatio="none"
                    x=(from.x) y=(from.y) width=(to.x - from.x) height=(to.y - from.y) {}
            }
            @for it in marked.iter().map(|at| &survey.places[*at]) {
                @let at = locate(it.place.view.position.xz());
                @let tip = at + it.place.view.forward().xz().normalize_or_zero() * 2.5 * radius;
                g stroke="#fff" {
                    title { (it.place.label()) ": " (ms(it.times.frame_ms)) }
                    line x1=(at.x) y1=(at.y) x2=(tip.x) y2=(tip.y) {}
                    circle cx=(at.x) cy=(at.y) r=(radius) fill=(css_color(scale.color(it.times.frame_ms))) {}
                }
            }
            @for (rank, at) in survey.worst.iter().enumerate().rev() {
                @let at = locate(survey.places[*at].place.view.position.xz());
                circle cx=(at.x) cy=(at.y) r="9" fill="#fff" stroke="#000" {}
                text x=(at.x) y=(at.y + 4.5) font-size="13" font-weight="bold" text-anchor="middle" { (rank + 1) }
            }
        }
        div.scale {
            (ms(scale.cold_ms))
            div style=(format!("background: linear-gradient(to right, {})", stops.join(", "))) {}
            (ms(scale.hot_ms))
        }
        p.weak {
            "From above, with X to the right and Z downward; " (format!("{:.0} by {:.0} m", frame.size.x, frame.size.y))
            ". Each place has the time of its worst way to face, which its line shows."
        }
    }
}

fn costs(all: &[Cost]) -> Markup {
    html! {
        p.weak {
            "A measured figure is the CPU and GPU time that leaving the thing out saved. An estimated one is "
            "its share of the frame, going by counters."
        }
        table {
            tr { th { "What" } th.figure { "Time" } th { "Figure" } th { "Why, and what to try" } }
            @for cost in all.iter().take(ROWS) {
                tr {
                    td { (cost.name) }
                    td.figure { (cost.time_text()) }
                    td.figure { (cost.figure.label()) }
                    td { (cost.why) br; span.weak { (cost.advice) } }
                }
            }
        }
    }
}

fn assets(title: &str, all: &[Cost]) -> Markup {
    let has_times = all.iter().any(|it| it.saving.work_ms() > 0.0);
    html! {
        @if !all.is_empty() {
            h2 { (title) }
            table {
                tr { th { "Name" } @if has_times { th.figure { "Estimated time" } } th.figure { "Memory" } th {} }
                @for cost in all.iter().take(ROWS) {
                    tr {
                        td { (cost.name) }
                        @if has_times { td.figure { (cost.time_text()) } }
                        td.figure { (mb(cost.vram_bytes)) }
                        td { (cost.why) }
                    }
                }
            }
        }
    }
}

fn places(survey: &Survey) -> Markup {
    let mut all: Vec<_> = survey.places.iter().collect();
    all.sort_by(|a, b| b.times.frame_ms.total_cmp(&a.times.frame_ms));
    html! {
        details {
            summary { "Every place, the worst first" }
            table {
                tr {
                    th { "Place" }
                    @for title in ["CPU", "GPU", "Frame", "At the lowest", "Verdict"] { th.figure { (title) } }
                }
                @for it in all {
                    tr {
                        td { (it.place.label()) }
                        @for time in [it.times.cpu_ms, it.times.gpu_ms, it.times.frame_ms] { td.figure { (ms(time)) } }
                        td.figure { (maybe_ms(it.lowest.map(|it| it.frame_ms))) }
                        td.figure { (it.fit.label()) }
                    }
                }
            }
        }
    }
}
