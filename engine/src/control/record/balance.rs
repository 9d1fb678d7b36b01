//! What a plan needs, against what there is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::core::ResourceKind;

/// How much of a resource is lacking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shortage {
    /// The resource.
    pub resource: ResourceKind,
    /// Milliseconds, or megabytes of video memory.
    #[serde(default)]
    pub amount: f32,
    /// It is the one budget that CPU and GPU time share on a software adapter.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) shared: bool,
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resource, amount, shared } = *self;
        let decimals = if amount < 1.0 { 2 } else { 1 };
        match resource {
            ResourceKind::Vram => write!(f, "{:.0} MB of VRAM", amount.ceil()),
            _ if shared => write!(f, "{:.decimals$} ms", amount.max(0.01)),
            _ => write!(f, "{:.decimals$} ms of {resource} time", amount.max(0.01)),
        }
    }
}

/// One plan's sum, for the resource of which it takes the greatest share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Balance {
    /// The resource. The figures are milliseconds, or megabytes of video memory.
    pub resource: ResourceKind,
    /// It is the one budget that CPU and GPU time share on a software adapter.
    pub shared: bool,
    /// It is that of the plan before the round, which no longer fitted.
    pub of_last_plan: bool,
    /// What the plan's strategies are predicted to take.
    pub need: f32,
    /// What is kept free for noise and surprises.
    pub margin: f32,
    /// What the agents have between them.
    pub budget: f32,
}

/// The figures are rounded first, so that they add up as they are shown.
impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resource, shared, of_last_plan, need, margin, budget } = *self;
        let is_fine = budget < 10.0 || (need + margin - budget).abs() < 0.2;
        let (decimals, unit) = if is_fine { (2, 100.0) } else { (1, 10.0) };
        let [need, margin, budget] =
            [need, margin, budget].map(|it| (f64::from(it) * unit).round());
        let side = if need + margin > budget { "over" } else { "under" };
        let [gap, need, margin, budget] = [(need + margin - budget).abs(), need, margin, budget]
            .map(|it| format!("{:.decimals$}", it / unit));
        write!(f, "{} plan needs {need} ", if of_last_plan { "the last" } else { "this" })?;
        let kind = match resource {
            ResourceKind::Vram => return write!(f, "MB, {gap} MB {side} the {budget} MB VRAM cap"),
            _ if shared => String::new(),
            _ => format!("{resource} "),
        };
        write!(f, "ms + {margin} ms margin, {gap} ms {side} the {budget} ms {kind}budget")
    }
}
