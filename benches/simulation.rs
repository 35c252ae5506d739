//! Prints the table of false alarms and named stalls in `docs/many-runs.md`.

#[path = "../tests/tasks/support"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support {
    pub mod log;
    pub mod simulation;
}

use support::simulation::{Tails, simulate};

const TRIALS: u64 = 1000;

fn main() {
    println!("| Baselines | Noise | False alarms | Stalls named |\n|--:|---|--:|--:|");
    let normal = [1, 3, 5, 10, 20].map(|baselines| (baselines, Tails::Normal));
    for (baselines, tails) in
        normal.into_iter().chain([(10, Tails::Student(5.0)), (10, Tails::Student(3.0))])
    {
        let (false_alarms, named) = simulate(TRIALS, baselines, tails);
        let noise = match tails {
            Tails::Normal => "normal".into(),
            Tails::Student(freedom) => format!("Student's t, {freedom} degrees of freedom"),
        };
        let percent = |count: usize| count as f64 * 100.0 / TRIALS as f64;
        println!(
            "| {baselines} | {noise} | {:.1}% | {:.1}% |",
            percent(false_alarms),
            percent(named)
        );
    }
}
