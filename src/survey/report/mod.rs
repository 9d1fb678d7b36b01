//! A survey for others: as text, as JSON, and as one HTML file.

mod html;
mod json;

use std::fmt::Write;
use std::path::Path;

pub(crate) use json::{comparison_json, survey_json};
use khora_engine::core::Diagnostic;

use super::{Comparison, Cost, Figure, Fit, Survey};
use crate::trace::figures::ms;

/// So many costs, or places that changed, are printed.
const PRINTED: usize = 8;

/// The caller has made sure that the scene does not read `path`.
pub(crate) fn save_report(survey: &Survey, path: &Path) -> Result<(), Diagnostic> {
    crate::session::write_output(path, html::page(survey).into_string().as_bytes())
}

impl Cost {
    /// Its time, as far as that can be told from nothing.
    pub fn time_text(&self) -> String {
        match self.figure {
            Figure::Measured { noise_ms } if self.saving.work_ms() < noise_ms => {
                format!("< {}", ms(noise_ms))
            }
            Figure::Measured { .. } => ms(self.saving.work_ms()),
            _ => format!("~ {}", ms(self.saving.work_ms())),
        }
    }
}

impl Survey {
    pub fn worst_text(&self) -> String {
        let (worst, target) = (self.worst_place(), ms(1000.0 / self.target_fps));
        let time = ms(worst.times.frame_ms);
        format!("The worst place is {}: {time} a frame, against {target}.", worst.place.label())
    }

    pub fn given_up_text(&self) -> String {
        let all: Vec<_> = self.given_up.iter().map(ToString::to_string).collect();
        match (self.worst_place().fit, all.is_empty()) {
            (Fit::AtTop, _) => "Nothing is given up there.".to_owned(),
            (Fit::ByGivingWay, true) => {
                "It is at the limit there, and gives nothing up yet.".to_owned()
            }
            (Fit::Never, true) => "Nothing is free to give way there.".to_owned(),
            (Fit::ByGivingWay, false) => format!("There, {}.", all.join(", ")),
            (Fit::Never, false) => format!("There, {}, which is not enough.", all.join(", ")),
        }
    }
}

pub(crate) fn survey_text(survey: &Survey) -> Result<String, std::fmt::Error> {
    let mut text = format!("{}\n{}\n", survey.origin, survey.verdict());
    if let Some(caution) = survey.caution() {
        writeln!(text, "{caution}")?;
    }
    writeln!(text, "{} {}\n\nWhat costs there:", survey.worst_text(), survey.given_up_text())?;
    for cost in survey.costs.entities.iter().take(PRINTED) {
        let (time, figure) = (cost.time_text(), cost.figure.label());
        writeln!(text, "{time:>12}  {figure:<9}  {} ({})", cost.name.escape_debug(), cost.why)?;
    }
    Ok(text)
}

pub(crate) fn comparison_text(comparison: &Comparison) -> Result<String, std::fmt::Error> {
    let [a, b] = &comparison.names;
    let mut text = format!("From {a} to {b}\n{}\n{}\n", comparison.headline(), comparison.spread());
    for note in &comparison.notes {
        writeln!(text, "{note}")?;
    }
    writeln!(text)?;
    for pair in comparison.by_change().into_iter().take(PRINTED) {
        let ([a, b], verdict) = ([pair.a, pair.b].map(|it| ms(it.frame_ms)), pair.verdict.label());
        let (change, place) = (pair.change_percent(), pair.label.escape_debug());
        writeln!(text, "{a:>10} to {b:>10}  {change:>+5.0}%  {verdict:<6}  {place}")?;
    }
    Ok(text)
}
