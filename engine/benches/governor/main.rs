//! The real DCC on a simulated machine, beside an oracle and two baselines.

mod agents;
mod baselines;
mod briefing;
mod machine;
mod negotiator;
mod noise;
mod overhead;
mod run;
mod scenario;
mod solver_time;

use std::process::ExitCode;

use rayon::prelude::*;

use run::{Policy, Score};
use scenario::Scenario;

/// The reported seeds are the first five. Constants are tuned with `--seeds 100..120`.
const SEEDS: std::ops::Range<u64> = 0..5;

fn main() -> ExitCode {
    let (mut scenarios, mut seeds) = (Scenario::ALL.to_vec(), SEEDS);
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    while let Some(flag) = arguments.next() {
        let value = arguments.next().unwrap_or_default();
        let range =
            value.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
        match (flag.as_str(), range) {
            ("--load", _) => match scenario::read_load(&value) {
                Ok(load) => scenarios = vec![Scenario::Recorded(load.leak())],
                Err(cause) => {
                    eprintln!("{value}: {cause}");
                    return ExitCode::FAILURE;
                }
            },
            ("--seeds", Some(range)) if range.start < range.end => seeds = range,
            _ => {
                eprintln!("usage: scripts/bench governor [--load FILE.csv] [--seeds FROM..TO]");
                return ExitCode::from(2);
            }
        }
    }
    let run_all =
        |scenario: &Scenario| seeds.clone().map(|seed| run::run(*scenario, seed)).collect();
    report(&scenarios, &scenarios.par_iter().map(run_all).collect::<Vec<_>>());
    ExitCode::SUCCESS
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn report(scenarios: &[Scenario], runs: &[Vec<[Score; 4]>]) {
    type Figure = fn(&Score) -> Option<f64>;
    let [missed, quality, switches]: [Figure; 3] =
        [|it| it.missed_percent, |it| it.quality_percent, |it| it.switches_per_minute];
    let of = |runs: &[[Score; 4]], policy: Policy, figure: Figure| {
        mean(runs.iter().filter_map(|run| figure(&run[policy as usize])))
    };
    let all = runs.concat();
    let row = |name: &str, runs: &[[Score; 4]]| {
        let cells = Policy::ALL.map(|policy| {
            let [a, b, c] = [missed, quality, switches]
                .map(|figure| of(runs, policy, figure).unwrap_or(f64::NAN));
            format!("{a:7.2} {b:6.1} {c:6.1}")
        });
        println!("{name:<10}{}", cells.join(" |"));
    };
    println!(
        "{:<10}{}",
        "",
        Policy::ALL.map(|policy| format!("{:^21}", format!("{policy:?}"))).join(" |")
    );
    println!("{:<10}{}", "scenario", ["  miss% qual.% sw/min"; 4].join(" |"));
    scenarios.iter().zip(runs).for_each(|(scenario, runs)| row(&scenario.name(), runs));
    row("mean", &all);

    let mut figures = serde_json::Map::new();
    let mut put = |key: String, figure: Option<f64>| {
        figures.insert(key, figure.map(|it| (it * 1000.0).round() / 1000.0).into())
    };
    for (prefix, policy) in
        [("", Policy::Dcc), ("ladder_", Policy::Ladder), ("greedy_", Policy::Greedy)]
    {
        let worst = runs.iter().filter_map(|runs| of(runs, policy, quality)).reduce(f64::min);
        put(format!("{prefix}missed_percent"), of(&all, policy, missed));
        put(format!("{prefix}quality_percent"), of(&all, policy, quality));
        put(format!("{prefix}worst_quality_percent"), worst);
        put(format!("{prefix}switches_per_minute"), of(&all, policy, switches));
        put(format!("{prefix}down_frames"), of(&all, policy, |it| it.down_frames));
        put(format!("{prefix}up_frames"), of(&all, policy, |it| it.up_frames));
        put(
            format!("{prefix}hitch_drops"),
            Some(all.iter().map(|run| f64::from(run[policy as usize].hitch_drops)).sum()),
        );
    }
    put("arbitration_median_ms".into(), Some(solver_time::median_ms()));
    put("frame_thread_percent".into(), Some(overhead::frame_thread_percent()));
    println!("{}", serde_json::Value::from(figures));
}
