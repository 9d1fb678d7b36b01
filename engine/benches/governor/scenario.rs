//! What happens to the simulated machine.

use crate::agents::AGENTS;
use crate::invented;
use crate::load::{FRAMES, Load, MID, UNSCORED};
use crate::noise::{exponential, normal};

#[derive(Clone, Copy, Debug)]
pub enum Scenario {
    Steady,
    Step,
    Ramp,
    Hitch,
    Thermal,
    Wrong3x,
    Neighbour,
    Flip,
    Vram,
    Stall,
    Liar,
    Nan,
    Infeasible,
    Wander,
    Square,
    Heavytail,
    Mix,
    Invented(invented::Invented),
    Recorded(&'static [Load]),
}

use Scenario::*;

impl Scenario {
    pub const ALL: [Self; 17] = [
        Steady, Step, Ramp, Hitch, Thermal, Wrong3x, Neighbour, Flip, Vram, Stall, Liar, Nan,
        Infeasible, Wander, Square, Heavytail, Mix,
    ];

    pub fn name(self) -> String {
        match self {
            Self::Invented(load) => load.0.into(),
            Recorded(_) => "recorded".into(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    pub fn loads(self, random: &mut fastrand::Rng) -> Vec<Load> {
        match self {
            Self::Invented(load) => return load.loads(random),
            Recorded(loads) => return loads.to_vec(),
            _ => {}
        }
        let mut burst = 0..0;
        let mut walks = [(); AGENTS.len() + 1].map(|()| 0.15 * normal(random));
        let load = |frame: usize| {
            let (mut load, time, is_mid) = (Load::STEADY, frame as f64, MID.contains(&frame));
            let (is_early, is_late) = ((600..1800).contains(&frame), (1800..3000).contains(&frame));
            match self {
                Step | Stall | Nan if is_mid => load.scale([1.0, 1.6]),
                Ramp => {
                    load.scale([1.0 + 0.8 * (1.0 - (time - 1800.0).abs() / 1200.0).max(0.0); 2])
                }
                Hitch => {
                    load.is_hitch =
                        frame > 0 && frame.is_multiple_of(300) || frame == 1501 || frame == 1502
                }
                Thermal => {
                    let steps = ((time - 600.0) / 1800.0 * 8.0).floor().clamp(0.0, 8.0);
                    load.unowned_factor = 1.0 / (1.0 - 0.05 * steps);
                    load.scale([load.unowned_factor; 2]);
                }
                Neighbour => {
                    if frame >= burst.end {
                        let start = frame + exponential(random, 120.0);
                        burst = start..start + 3 + exponential(random, 30.0);
                    }
                    load.extra_unowned_ms[0] = if burst.contains(&frame) { 4.0 } else { 0.0 };
                }
                Flip if is_early => load.scale([2.0, 1.0]),
                Flip if is_late => load.scale([1.0, 1.8]),
                Vram if is_mid => load.vram_cap_mb = 1500.0,
                Liar if is_mid => load.scale([1.4; 2]),
                Infeasible if is_mid => load.extra_unowned_ms[0] = 14.0,
                Wander => {
                    let keep = (-1.0_f64 / 180.0).exp();
                    walks = walks.map(|walk| {
                        keep * walk + 0.15 * (1.0 - keep * keep).sqrt() * normal(random)
                    });
                    load.factors = std::array::from_fn(|agent| {
                        [1.15 * (walks[agent] + walks[AGENTS.len()]).exp(); 2]
                    });
                }
                Square if frame / 60 % 2 == 1 => load.scale([1.0, 1.4]),
                Mix if is_early => load.factors[2] = [4.0; 2],
                Mix if is_late => load.factors[4] = [4.0; 2],
                _ => {}
            }
            load
        };
        (0..FRAMES).map(load).collect()
    }
}

/// Reads a row a frame, under a header of `AGENT.cpu`, `AGENT.gpu`, `unowned.cpu` and `unowned.gpu`.
pub fn read_load(path: &str) -> Result<Vec<Load>, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
    let cells = |line: &str| {
        line.split(',').map(|cell| cell.trim().trim_matches('"').to_lowercase()).collect::<Vec<_>>()
    };
    let header = cells(lines.next().ok_or("the file is empty")?.1);
    let row = |(number, line): (usize, &str)| {
        let (mut load, cells) = (Load::STEADY, cells(line));
        if cells.len() != header.len() {
            return Err(format!(
                "line {number} has {} cells, and the header {}",
                cells.len(),
                header.len()
            ));
        }
        for (column, cell) in
            header.iter().zip(cells).filter(|(column, cell)| *column != "frame" && !cell.is_empty())
        {
            let unknown = || {
                format!("there is no column `{column}`; write render.gpu or the like, with commas")
            };
            let (owner, resource) = column.split_once('.').ok_or_else(unknown)?;
            let resource =
                ["cpu", "gpu"].iter().position(|it| *it == resource).ok_or_else(unknown)?;
            let pair = match AGENTS.iter().position(|(name, _)| *name == owner) {
                Some(agent) => &mut load.factors[agent],
                None if owner == "unowned" => &mut load.extra_unowned_ms,
                None => return Err(unknown()),
            };
            let value = cell.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
            pair[resource] = value.ok_or_else(|| {
                format!("line {number}: {column} is `{cell}`, not a number from 0 up")
            })?;
        }
        Ok(load)
    };
    let loads = lines.map(row).collect::<Result<Vec<_>, _>>()?;
    if loads.len() <= UNSCORED {
        return Err(format!(
            "there are {} rows, and the first {} are not scored",
            loads.len(),
            UNSCORED
        ));
    }
    Ok(loads)
}
