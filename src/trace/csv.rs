//! A row a frame, for spreadsheets and data frames.

use std::fmt::Display;
use std::io::{self, Write};

use khora_engine::control::{AgentFrame, FrameRecord, RoundRecord};
use khora_engine::core::AgentId;

use super::Entry;

type Column<T> = (&'static str, fn(&T) -> String);

const FRAME_COLUMNS: &[Column<FrameRecord>] = &[
    ("frame", |frame| frame.frame.to_string()),
    ("time_s", |frame| frame.time_s.to_string()),
    ("target_fps", |frame| frame.outlook.target_fps.to_string()),
    ("budget_ms", |frame| frame.outlook.budget_ms.to_string()),
    ("gpu_budget_ms", |frame| frame.outlook.gpu_budget_ms.to_string()),
    ("multiplier", |frame| frame.outlook.multiplier.to_string()),
    ("cpu_ms", |frame| frame.cpu_ms.to_string()),
    ("gpu_ms", |frame| or_blank(frame.gpu_ms)),
    ("unowned_cpu_ms", |frame| frame.unowned_cpu_ms.to_string()),
    ("unowned_gpu_ms", |frame| frame.unowned_gpu_ms.to_string()),
    ("vram_bytes", |frame| frame.vram_bytes.to_string()),
    ("missed", |frame| u8::from(frame.missed).to_string()),
    ("forced", |frame| u8::from(!frame.forced.is_empty()).to_string()),
    ("thermal", |frame| or_blank(frame.outlook.thermal).to_lowercase()),
    ("battery", |frame| or_blank(frame.outlook.battery).to_lowercase()),
    ("phase", |frame| frame.outlook.phase.label().to_lowercase()),
];

const AGENT_COLUMNS: &[Column<AgentFrame>] = &[
    ("strategy", |agent| text(agent.strategy.as_str())),
    ("cpu_ms", |agent| agent.cpu_ms.to_string()),
    ("gpu_ms", |agent| or_blank(agent.gpu_ms)),
    ("vram_bytes", |agent| agent.vram_bytes.to_string()),
    ("health", |agent| agent.health.to_string()),
];

pub(super) fn write(entries: &[Entry<'_>], out: &mut impl Write) -> io::Result<()> {
    let agents = agents_in(entries);
    // Without the byte-order mark, Excel reads UTF-8 in the system's code page.
    write!(out, "\u{feff}{}\r\n", titles(&agents).join(","))?;
    let mut rounds = Vec::new();
    for entry in entries {
        match entry {
            Entry::Round(round) => rounds.push(*round),
            Entry::Frame(frame) => {
                write!(out, "{}\r\n", row(frame, &agents, &rounds).join(","))?;
                rounds.clear();
            }
        }
    }
    Ok(())
}

fn agents_in(entries: &[Entry<'_>]) -> Vec<AgentId> {
    let mut agents = Vec::new();
    for entry in entries {
        let Entry::Frame(frame) = entry else { continue };
        for (agent, _) in frame.agents.iter() {
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
    }
    agents
}

fn titles(agents: &[AgentId]) -> Vec<String> {
    let of_agents = agents.iter().flat_map(|agent| {
        AGENT_COLUMNS.iter().map(move |(title, _)| text(&format!("{agent}.{title}")))
    });
    let of_frame = FRAME_COLUMNS.iter().map(|(title, _)| (*title).to_owned());
    of_frame.chain(of_agents).chain(["trigger".into(), "reason".into()]).collect()
}

fn row(frame: &FrameRecord, agents: &[AgentId], rounds: &[&RoundRecord]) -> Vec<String> {
    let of_agents = agents.iter().flat_map(|agent| {
        let part = frame.agents.get(*agent);
        AGENT_COLUMNS.iter().map(move |(_, cell)| part.map(cell).unwrap_or_default())
    });
    let triggers: Vec<_> = rounds.iter().map(|round| round.trigger.label()).collect();
    let reasons: Vec<_> = rounds.iter().map(|round| round.reason.as_str()).collect();
    let of_rounds = [text(&triggers.join("; ").to_lowercase()), text(&reasons.join(" "))];
    FRAME_COLUMNS.iter().map(|(_, cell)| cell(frame)).chain(of_agents).chain(of_rounds).collect()
}

fn or_blank(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Quotes a name. Spreadsheets ignore quotes when they guess a cell's type, so one that could pass
/// for a formula, a number, a date or a truth value also gets an apostrophe in front.
fn text(name: &str) -> String {
    let Some(first) = name.chars().next() else { return String::new() };
    let is_truth = ["true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word));
    let guard = if first.is_alphabetic() && !is_truth { "" } else { "'" };
    format!("\"{guard}{}\"", name.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn names_stay_text() {
        assert_eq!(text("high"), "\"high\"");
        assert_eq!(text("a, \"b\""), "\"a, \"\"b\"\"\"");
        for name in ["=1+1", "+x", "-x", "@x", "\t=x", "1-2", "007", "TRUE"] {
            assert_eq!(text(name), format!("\"'{name}\""));
        }
    }
}
