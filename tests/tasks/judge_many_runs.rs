use bootdiff::{Config, Diff, Format, Matrix};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::support::simulation::{Tails, simulate, varied};
use crate::support::*;

fn noisy(seed: u64) -> Log {
    varied(&full(), Tails::Normal, &mut StdRng::seed_from_u64(seed))
}

fn against(baselines: impl IntoIterator<Item = Log>, candidate: &Log) -> Diff {
    diff_texts(
        "",
        &baselines.into_iter().map(|log| log.text()).collect::<Vec<_>>(),
        &candidate.text(),
    )
}

pub fn matrix(runs: impl IntoIterator<Item = Log>) -> Matrix {
    let config = Config::default();
    let load = |(log, number): (Log, usize)| {
        config.loader().read(&format!("run-{number}"), log.text().as_bytes()).unwrap()
    };
    Matrix::new(&runs.into_iter().zip(1..).map(load).collect::<Vec<_>>(), &config).unwrap()
}

fn odd_runs(matrix: &Matrix) -> Vec<String> {
    let odd = matrix.runs().filter(|(_, findings)| !findings.is_empty());
    odd.map(|(label, findings)| format!("{label}: {}", outline(findings).join(", "))).collect()
}

#[test]
fn ten_baselines_rarely_cry_wolf_and_name_a_stall() {
    let (false_alarms, named) = simulate(100, 10, Tails::Normal);
    assert!(false_alarms <= 3 && named >= 95, "{false_alarms} false alarms, {named} stalls named");
}

#[test]
fn heavier_tails_do_not_hide_stalls() {
    let (_, named) = simulate(20, 10, Tails::Student(5.0));
    assert!(named >= 15, "{named} stalls named");
}

#[test]
fn a_noisy_component_is_excused_and_a_steady_one_is_not() {
    let baselines =
        || [0.0, 150.0, 40.0, 110.0, 10.0, 70.0].map(|wait| full().stalled("glance-api", wait));
    // Slower than every baseline, but within their noise.
    let diff = against(baselines(), &full().stalled("glance-api", 190.0).stalled("heat-api", 70.0));
    assert_eq!(found(&diff), ["slower heat"]);
    let spread = find(&json(&diff)["components"], "name", "glance")["spread"].clone();
    [("fastest", 192.8), ("median", 247.8), ("slowest", 342.8), ("runs", 6.0)]
        .iter()
        .for_each(|(key, value)| assert_near(&spread[key], *value));
    assert_eq!(
        found(&against(baselines(), &full().stalled("glance-api", 400.0))),
        ["slower glance"]
    );
}

#[test]
fn no_slower_than_the_slowest_baseline_is_not_slower() {
    let baselines = || [0.0, 0.0, 0.0, 0.0, 200.0].map(|wait| full().stalled("glance-api", wait));
    assert_eq!(found(&against(baselines(), &full().stalled("glance-api", 199.0))), NONE);
    assert_eq!(
        found(&against(baselines(), &full().stalled("glance-api", 201.0))),
        ["slower glance"]
    );
}

#[test]
fn drift_must_also_pass_the_baselines() {
    let stretched = |factor: f64| full().retimed(|at| at * factor);
    assert_eq!(
        found(&against([1.0, 1.01, 0.99, 1.0, 1.0].map(stretched), &stretched(1.12))),
        ["drift"]
    );
    assert_eq!(
        found(&against([1.0, 1.13, 0.9, 1.05, 0.95].map(stretched), &stretched(1.12))),
        NONE
    );
}

#[test]
fn what_only_some_baselines_have_is_reported_and_does_not_fail() {
    let candidate = full().without("goldpinger").without("monitoring/loki");
    let mostly = against([full(), full().without("goldpinger"), full()], &candidate);
    let rarely =
        against([full().without("goldpinger"), full().without("goldpinger"), full()], &candidate);
    for diff in [mostly, rarely] {
        assert_eq!(
            (found(&diff), codes(diff.warnings())),
            (vec!["missing loki".into(), "(missing goldpinger)".into()], vec!["few-runs"])
        );
    }
}

#[test]
fn a_short_baseline_warns_and_excuses_only_a_run_that_stops_too() {
    let cut = |end| full().keeping(|record| record.at < end);
    let baselines = || [full(), full(), cut(600.0), full(), full()];
    let stopped = against(baselines(), &cut(700.0));
    assert_eq!((stopped.passed(), codes(stopped.warnings())), (true, vec!["short-baseline"]));
    assert_eq!(found(&against(baselines(), &full().without("nova-api"))), ["missing nova"]);
    assert!(!against(baselines(), &cut(400.0)).passed());
}

#[test]
fn a_component_that_few_baselines_have_neither_fails_nor_hides_its_neighbour() {
    let lean = || {
        full().stalled("octavia-api", -143.0).stalled("rabbitmq-octavia", -126.0).without("octavia")
    };
    let baselines = || [lean(), lean(), lean(), lean(), full()];
    assert_eq!(found(&against(baselines(), &full())), NONE);
    assert_near(
        &find(&json(&against(baselines(), &full()))["ledger"], "component", "octavia")["delta"],
        270.2,
    );
    assert_eq!(failing(&against(baselines(), &lean().stalled("heat-api", 200.0))), ["slower heat"]);
}

#[test]
fn a_move_must_hold_against_all_baselines() {
    let moved = full().moving("goldpinger", 7.0);
    assert_eq!(found(&against([full(), full(), full()], &moved)), ["moved goldpinger"]);
    assert_eq!(found(&against([full(), moved.clone(), full()], &moved)), ["(moved goldpinger)"]);
}

#[test]
fn an_untimed_milestone_does_not_hide_that_a_baseline_has_the_move() {
    let usual = full().without("rabbitmq-barbican");
    let late = full().moving("barbican-api", 130.0);
    assert_eq!(failing(&against([usual.clone(), late.clone(), usual], &late)), NONE);
}

#[test]
fn the_text_shows_median_spread_and_the_number_of_runs() {
    insta::assert_snapshot!(render(
        &against((0..10).map(noisy), &noisy(99).stalled("glance-api", 120.0)),
        Format::Text
    ));
}

#[test]
fn two_equally_slow_clusters_both_stand_out() {
    let run = |number| match number {
        2 | 5 => noisy(number).stalled("cinder-api", 300.0),
        3 => noisy(number).without("valkey"),
        7 => noisy(number).with_service(5.5, "vault/vault"),
        _ => noisy(number),
    };
    let matrix = matrix((1..=8).map(run));
    assert_eq!(
        odd_runs(&matrix)[..3],
        ["run-2: slower cinder", "run-3: missing valkey", "run-5: slower cinder"]
    );
    assert_contains(&odd_runs(&matrix)[3], "(added vault)");
    assert!(!matrix.passed());
}

#[test]
fn order_follows_the_majority_and_a_tie_fails_nobody() {
    let moved = || full().moving("goldpinger", 7.0);
    assert_eq!(odd_runs(&matrix([moved(), full(), moved()])), ["run-2: moved goldpinger"]);
    assert!(matrix([moved(), full(), moved(), full()]).passed());
}

fn shifts(extra: impl Fn(u64) -> f64) -> Vec<String> {
    let document =
        json(&matrix((1..=24).map(|number| noisy(number).stalled("keystone-api", extra(number)))));
    list(&document["shifts"])
        .iter()
        .map(|shift| format!("{} {}", shift["component"], shift["run"]).replace('"', ""))
        .collect()
}

#[test]
fn a_shift_is_a_change_that_stays() {
    let within = |range: std::ops::Range<u64>| {
        move |number| if range.contains(&number) { 120.0 } else { 0.0 }
    };
    assert_eq!(shifts(within(15..99)), ["keystone run-15"]);
    assert_eq!(shifts(within(0..5)), ["keystone run-5"]);
    assert_eq!(
        shifts(|number| within(9..99)(number) + within(17..99)(number)),
        ["keystone run-9", "keystone run-17"]
    );
    assert_eq!(shifts(within(10..17)), NONE);
    assert_eq!(shifts(within(24..99)), NONE);
}

#[test]
fn a_matrix_of_three_has_columns() {
    let short = |seed| {
        noisy(seed)
            .keeping(|record| !record.text.contains("openstack/") || record.at < 300.0)
            .without(".io v1")
    };
    insta::assert_snapshot!(render(
        &matrix([short(1), short(2).stalled("haproxy-replicas", 90.0), short(3).without("loki")]),
        Format::Text
    ));
}

#[test]
fn a_matrix_of_three_hundred_still_fits_a_screen() {
    let stable = Log::sample("stable");
    let run = |number| {
        let log = varied(&stable, Tails::Normal, &mut StdRng::seed_from_u64(number));
        if number == 77 {
            log.stalled("glance-api", 300.0)
        } else {
            log.stalled("haproxy-replicas", if number > 200 { 70.0 } else { 0.0 })
        }
    };
    insta::assert_snapshot!(render(&matrix((1..=300).map(run)), Format::Text));
}
