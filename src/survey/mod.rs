//! Measuring a scene: what costs, where, on which device, and whether a change helped. It runs on
//! an engine of its own, for the editor and the command line alike.

mod calibration;
mod compare;
mod costs;
mod floor;
mod level;
mod map;
mod places;
mod report;
mod rig;
mod task;
mod times;

pub(crate) use calibration::{Scores, calibrate, own_scores};
pub(crate) use compare::{Comparison, Pair, Verdict, compare_scenes, compare_traces};
pub(crate) use costs::{Cost, Costs, Figure, Motion, costs_from};
pub(crate) use level::{Fit, Pictures, Survey, survey};
pub(crate) use places::{Extent, point_label};
pub(crate) use report::{comparison_json, comparison_text, save_report, survey_json, survey_text};
pub(crate) use rig::{Conditions, Rig, USUAL_FPS, USUAL_SIZE};
pub(crate) use task::{Progress, Step, Task};
