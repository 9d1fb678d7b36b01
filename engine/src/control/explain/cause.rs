//! What called a round, in a few words.

use super::{Explainer, listed};
use crate::control::Trigger;

impl Explainer<'_> {
    pub(super) fn cause(&self) -> String {
        let (outlook, forced) = (self.outlook, &self.predictor.controls.forced);
        let state = |what: &str, is_forced: bool, state: Option<&str>| match state {
            Some(name) if is_forced => format!("{what} forced to {name}"),
            Some(name) => format!("{what} is {name}"),
            None => format!("{what} no longer forced or known"),
        };
        match self.trigger {
            Trigger::Boot => "First round".to_owned(),
            Trigger::Overload => "The load has risen".to_owned(),
            Trigger::Forecast => "The load is nearing the limit".to_owned(),
            Trigger::Probe => "The GPU's clock may be idling".to_owned(),
            Trigger::Headroom => "A better plan is in reach".to_owned(),
            Trigger::Review => "Costs have moved".to_owned(),
            Trigger::Thermal => {
                state("Heat", forced.thermal.is_some(), outlook.thermal.map(|it| it.label()))
            }
            Trigger::Battery => {
                state("Battery", forced.battery.is_some(), outlook.battery.map(|it| it.label()))
            }
            Trigger::Phase => state("Phase", forced.phase.is_some(), Some(outlook.phase.label())),
            Trigger::Target => format!("The target is now {:.0} fps", outlook.target_fps),
            Trigger::Forced if !self.has_new_settings => "A round was asked for".to_owned(),
            Trigger::Forced => match &forced.device {
                Some(device) => format!("Previewing {}", device.name),
                None => "A setting changed".to_owned(),
            },
            Trigger::Offers => "An agent's strategies changed".to_owned(),
            Trigger::Fault => self.faults().unwrap_or_else(|| "An agent has recovered".to_owned()),
            Trigger::Emergency => format!(
                "Emergency Stop ({})",
                self.faults().unwrap_or_else(|| "asked for".to_owned())
            ),
            Trigger::Recovery => "Emergency Stop is easing".to_owned(),
        }
    }

    fn faults(&self) -> Option<String> {
        let faults = self.predictor.roster.0.iter().filter_map(|known| {
            let failing = known.offers.iter().find(|offer| offer.failing);
            match failing {
                _ if known.is_stalled => Some(format!("{} has stalled", known.id)),
                Some(offer) => {
                    Some(format!("{}'s {} lane is failing", known.id, offer.strategy_id))
                }
                None => {
                    (known.health < 0.5).then(|| format!("{} is far over its contract", known.id))
                }
            }
        });
        listed(faults.collect())
    }
}
