//! Prints the table of false alarms and named stalls in `docs/noise.md`.

#[path = "../tests/tasks/support"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support {
    pub mod log;
    pub mod simulation;
}

use support::simulation::{Setting, simulate};

const TRIALS: u64 = 1000;

fn main() {
    let rows = [
        ("8%", Setting::of(1)),
        ("8%", Setting::of(10)),
        ("25%", Setting { spread: 0.25, ..Setting::of(10) }),
        ("8%, and machines that differ by 10%", Setting { machine_spread: 0.1, ..Setting::of(1) }),
    ];
    println!("| Baselines | Noise | False alarms | Stalls named |\n|--:|---|--:|--:|");
    for (noise, setting) in rows {
        let (false_alarms, named) = simulate(TRIALS, setting);
        let [false_alarms, named] =
            [false_alarms, named].map(|count| count as f64 * 100.0 / TRIALS as f64);
        println!("| {} | {noise} | {false_alarms:.1}% | {named:.1}% |", setting.baselines);
    }
}
