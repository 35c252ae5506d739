use bootdiff::{Config, Diff, Format, Matrix};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::support::simulation::{Setting, Tails, simulate, varied};
use crate::support::*;

fn noisy(seed: u64) -> Log {
    varied(&full(), Setting::of(1), &mut StdRng::seed_from_u64(seed))
}

fn against(baselines: impl IntoIterator<Item = Log>, candidate: &Log) -> Diff {
    diff_texts(
        "",
        &baselines.into_iter().map(|log| log.text()).collect::<Vec<_>>(),
        &candidate.text(),
    )
}

fn numbered(runs: impl IntoIterator<Item = Log>) -> Vec<bootdiff::Timeline> {
    let config = Config::default();
    let load = |(log, number): (Log, usize)| {
        config.loader().read(&format!("run-{number}"), log.text().as_bytes()).unwrap()
    };
    runs.into_iter().zip(1..).map(load).collect()
}

pub fn matrix(runs: impl IntoIterator<Item = Log>) -> Matrix {
    Matrix::new(&numbered(runs), &Config::default()).unwrap()
}

fn odd_runs(matrix: &Matrix) -> Vec<String> {
    let proven = |(label, findings): (&str, &[bootdiff::Finding])| {
        let proven: Vec<_> =
            findings.iter().filter(|own| own.reason().is_none()).cloned().collect();
        (!proven.is_empty()).then(|| format!("{label}: {}", outline(&proven).join(", ")))
    };
    matrix.runs().filter_map(proven).collect()
}

#[track_caller]
fn assert_rates(setting: Setting, most_false_alarms: usize, least_named: usize) {
    let (false_alarms, named) = simulate(100, setting);
    assert!(
        false_alarms <= most_false_alarms && named >= least_named,
        "{false_alarms} false alarms, {named} stalls named"
    );
}

#[test]
fn two_noisy_logs_rarely_cry_wolf_and_name_most_stalls() {
    assert_rates(Setting::of(1), 3, 80);
}

#[test]
fn five_baselines_rarely_cry_wolf_although_the_slowest_is_outvoted() {
    assert_rates(Setting::of(5), 3, 90);
}

#[test]
fn ten_baselines_do_better_even_if_one_is_wild() {
    assert_rates(Setting::of(10), 2, 96);
    assert_rates(Setting { has_wild_baseline: true, ..Setting::of(10) }, 3, 94);
}

#[test]
fn heavier_tails_do_not_hide_stalls() {
    let (_, named) = simulate(20, Setting { tails: Tails::Student(5.0), ..Setting::of(10) });
    assert!(named >= 15, "{named} stalls named");
}

#[test]
fn what_a_pairs_noise_excuses_is_shown_and_can_be_made_to_fail() {
    let rough = |seed| {
        varied(
            &full(),
            Setting { spread: 0.15, ..Setting::of(1) },
            &mut StdRng::seed_from_u64(seed),
        )
    };
    let (excused, strict) =
        (diff(&rough(1), &rough(2)), diff_with("noise: off", &rough(1), &rough(2)));
    assert_eq!((excused.passed(), strict.passed()), (true, false));
    assert_eq!(excused.findings().len(), strict.findings().len());
    assert_eq!(json(&excused)["findings"][0]["doubt"], "pair-noise");
    assert_contains(&render(&excused, Format::Text), "so this may be noise");
    assert_contains(&render(&excused, Format::Markdown), "a step of one minute may vary by");
}

#[test]
fn many_real_stalls_are_not_a_pairs_noise() {
    let names = ["keystone", "barbican", "glance", "cinder", "heat"];
    let stalled =
        names.iter().fold(noisy(2), |log, name| log.stalled(&format!("{name}-api"), 200.0));
    assert_eq!(failing(&diff(&noisy(1), &stalled)), names.map(|name| format!("slower {name}")));
}

#[test]
fn a_stall_that_a_pairs_noise_would_hide_stands_out_in_a_short_part() {
    let stalled = |after| failing(&diff(&noisy(1), &noisy(2).stalled(after, 70.0)));
    // Of cinder's two parts, the first takes 34 s and the second 288 s.
    assert_eq!(stalled("rabbitmq-cinder"), ["slower cinder"]);
    assert_eq!(stalled("cinder-api"), NONE);
}

#[test]
fn a_noisy_component_is_excused_and_a_steady_one_is_not() {
    let baselines =
        || [0.0, 150.0, 40.0, 110.0, 10.0, 70.0].map(|wait| full().stalled("glance-api", wait));
    // Slower than every baseline, but within their range of the median.
    let diff = against(baselines(), &full().stalled("glance-api", 160.0).stalled("heat-api", 70.0));
    assert_eq!(found(&diff), ["(slower glance)", "slower heat"]);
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
fn one_slow_baseline_counts_among_four_and_is_outvoted_among_five() {
    let slow = |wait| full().stalled("glance-api", wait);
    let four = || [0.0, 0.0, 0.0, 200.0].map(slow);
    assert_eq!(
        [failing(&against(four(), &slow(200.0))), failing(&against(four(), &slow(220.0)))],
        [vec![], vec!["slower glance"]]
    );
    let five = against([0.0, 0.0, 200.0, 0.0, 0.0].map(slow), &slow(100.0));
    assert_eq!(
        (failing(&five), codes(five.warnings())),
        (vec!["slower glance".into()], vec!["odd-baseline"])
    );
}

#[test]
fn the_warning_names_the_baseline_that_is_outvoted() {
    let warnings = |odd: [Log; 2]| {
        let runs = numbered([full(), full(), full()].into_iter().chain(odd));
        let diff = Diff::new(&runs, &runs[0], &Config::default()).unwrap();
        diff.warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    };
    let cut = || full().keeping(|record| record.at < 600.0);
    assert_contains(
        &warnings([full().stalled("glance-api", 200.0), full()]),
        "run-4: only this baseline is so slow in glance",
    );
    assert_contains(
        &warnings([cut(), full()]),
        "run-4: this baseline lacks openstack/rabbitmq-barbican, openstack/barbican-api, objectbucket.io and 42 more, and is outvoted",
    );
    assert_contains(
        &warnings([cut(), cut()]),
        "run-5: this baseline lacks openstack/rabbitmq-barbican",
    );
}

#[test]
fn what_two_baselines_share_is_normal_and_must_be_cleared_by_the_least_change() {
    let slow = |wait| full().stalled("glance-api", wait);
    let baselines = || [0.0, 100.0, 0.0, 0.0, 100.0, 0.0, 0.0].map(slow);
    assert_eq!(
        [119.0, 120.0].map(|wait| against(baselines(), &slow(wait)).passed()),
        [true, false]
    );
}

#[test]
fn a_baseline_that_lacks_a_component_is_outvoted_and_named() {
    let lacking = full().without("valkey");
    let diff = against([full(), full(), lacking.clone(), full(), full()], &lacking);
    assert_eq!(failing(&diff), ["missing valkey"]);
    assert_contains(&diff.warnings()[0].to_string(), "this baseline lacks openstack/valkey");
}

#[test]
fn what_every_baseline_but_the_typical_one_has_is_still_expected_and_timed() {
    let names = ["valkey", "goldpinger", "loki", "memcached", "staffeln"];
    let baselines = || names.map(|name| full().without(name));
    for name in names {
        assert_eq!(
            failing(&against(baselines(), &full().without(name))),
            [format!("missing {name}")]
        );
    }
    assert_eq!(
        failing(&against(baselines(), &full().stalled("goldpinger", 60.0))),
        ["slower goldpinger"]
    );
    assert_eq!(failing(&against(baselines(), &full())), NONE);
}

#[test]
fn the_usual_duration_is_one_that_the_baselines_had() {
    let document =
        json(&against(["full", "stable", "parallel"].map(Log::sample), &Log::sample("identity")));
    assert_near(&find(&document["components"], "name", "staffeln")["baseline"], 20.3);
}

#[test]
fn a_baseline_of_another_sort_is_left_out() {
    let texts = [full().text(), recorded("ansible/base.log"), full().text()];
    let diff = diff_texts("", &texts, &full().stalled("glance-api", 99.0).text());
    assert_eq!(
        (found(&diff), codes(diff.warnings())),
        (vec!["slower glance".into()], vec!["few-runs", "odd-baseline"])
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
        ["(drift)"]
    );
}

#[test]
fn what_only_some_baselines_have_is_reported_and_does_not_fail() {
    let candidate = full().without("goldpinger").without("monitoring/loki");
    let mostly = against([full(), full().without("goldpinger"), full()], &candidate);
    let rarely =
        against([full().without("goldpinger"), full().without("goldpinger"), full()], &candidate);
    for diff in [mostly, rarely] {
        assert_eq!(found(&diff), ["missing loki", "(missing goldpinger)"]);
    }
}

#[test]
fn short_baselines_warn_and_excuse_only_a_run_that_stops_too() {
    let cut = |end| full().keeping(|record| record.at < end);
    let baselines = || [full(), full(), cut(600.0), full()];
    let stopped = against(baselines(), &cut(700.0));
    assert_eq!(
        (stopped.passed(), codes(stopped.warnings())),
        (true, vec!["few-runs", "odd-baseline"])
    );
    assert_eq!(found(&against(baselines(), &full().without("nova-api"))), ["missing nova"]);
    assert!(!against(baselines(), &cut(400.0)).passed());
    // Among five, it is outvoted.
    assert!(!against(baselines().into_iter().chain([full()]), &cut(700.0)).passed());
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
fn a_component_is_missing_only_if_most_clusters_have_it() {
    let failing = |having, all| {
        let run = |number| if number < having { full() } else { full().without("goldpinger") };
        let matrix = matrix((0..all).map(run));
        matrix.runs().filter(|(_, findings)| findings.iter().any(bootdiff::Finding::fails)).count()
    };
    assert_eq!([failing(3, 5), failing(3, 6), failing(2, 6)], [2, 0, 0]);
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
fn a_level_survives_one_stray_run_in_five_and_no_more() {
    let with_strays = |strays: &[u64]| {
        shifts(|number| if (number >= 15) != strays.contains(&number) { 120.0 } else { 0.0 })
    };
    assert_eq!(with_strays(&[4, 9, 17, 20]), ["keystone run-15"]);
    assert_eq!(with_strays(&[3, 7, 11]), NONE);
    assert_eq!(with_strays(&[17, 20, 23]), NONE);
}

#[test]
fn steady_growth_is_a_trend_and_no_shift() {
    let creeping =
        matrix((0..30).map(|night| noisy(night).stalled("haproxy-replicas", 5.0 * night as f64)));
    let document = json(&creeping);
    assert_eq!(
        (list(&document["shifts"]).len(), &document["trends"][0]["component"]),
        (0, &"percona".into())
    );
    assert!((document["trends"][0]["per_run"].as_f64().unwrap() - 5.0).abs() < 0.5);
    assert!(bootdiff::Report::summary(&creeping).ends_with("1 trend"));
}

#[test]
fn growth_too_small_for_any_component_is_a_trend_of_the_whole_run() {
    let nights = (0..12).map(|night| {
        full().stalled("horizon-int", -400.0).retimed(|at| at * (1.0 + 0.012 * f64::from(night)))
    });
    let config = config("thresholds: {min-delta: 2m, min-percent: 10}");
    let runs: Vec<_> = nights.map(|log| read(log.text())).collect();
    let document = json(&Matrix::new(&runs, &config).unwrap());
    assert_eq!(
        list(&document["trends"]).iter().map(|trend| &trend["component"]).collect::<Vec<_>>(),
        ["(whole run)"]
    );
}

#[test]
fn a_fleet_that_is_half_broken_fails_that_half() {
    let spoiled = |broken, spoil: fn(Log) -> Log| {
        matrix(
            (1..=6)
                .map(|number| if number <= broken { spoil(noisy(number)) } else { noisy(number) }),
        )
    };
    let stalled = spoiled(3, |log| log.stalled("keystone-api", 900.0));
    let died = spoiled(4, |log| log.keeping(|record| record.at < 200.0));
    for (matrix, broken) in [(&stalled, 3), (&died, 4)] {
        let failing =
            matrix.runs().map(|(_, findings)| findings.iter().any(bootdiff::Finding::fails));
        assert_eq!(
            failing.collect::<Vec<_>>(),
            (1..=6).map(|number| number <= broken).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_fleets_verdict_says_where_its_runs_broke() {
    let stack = "recorded/stack/serial";
    let runs = ["base", "new-image", "crash-loop"]
        .map(|name| load(&format!("{stack}/{name}/objects.json.gz")));
    let crashed = Matrix::against(&runs[0], &runs[1..], &Config::default()).unwrap();
    assert_contains(
        &bootdiff::Report::summary(&crashed),
        "2 of 2 runs: 1 failed in glance, 1 slower",
    );

    let hung = || {
        let stop = full().when("keystone-api");
        full().keeping(|record| record.at <= stop).with(
            stop + 900.0,
            'I',
            "controller.go:1] still here",
        )
    };
    let stuck = matrix([full(), hung(), full(), hung(), full()]);
    assert_contains(&bootdiff::Report::summary(&stuck), "2 of 5 runs: 2 stuck in keystone");
    assert_contains(&render(&stuck, Format::Text), "▁x▁x▁");
}

#[test]
fn a_reference_outweighs_any_majority() {
    let runs = [full().without("valkey"), full().without("valkey")].map(|log| read(log.text()));
    let matrix = Matrix::against(&read(full().text()), &runs, &Config::default()).unwrap();
    assert_eq!(odd_runs(&matrix), ["run.log: missing valkey"; 2]);
}

#[test]
fn a_run_that_cannot_be_compared_is_a_failing_column() {
    let runs = [full().text(), recorded("ansible/base.log"), full().text()].map(read);
    let matrix = Matrix::new(&runs, &Config::default()).unwrap();
    assert_eq!(odd_runs(&matrix), ["run.log: not-seen"]);
    assert_contains(&render(&matrix, Format::Text), "it cannot be compared with the others");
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
        let log = varied(&stable, Setting::of(1), &mut StdRng::seed_from_u64(number));
        if number == 77 {
            log.stalled("glance-api", 300.0)
        } else {
            log.stalled("haproxy-replicas", if number > 200 { 70.0 } else { 0.0 })
        }
    };
    insta::assert_snapshot!(render(&matrix((1..=300).map(run)), Format::Text));
}

#[test]
fn a_folder_of_dumps_or_logs_of_several_clusters_is_a_set_of_runs() {
    let desk = Desk::new();
    for name in ["base", "repeat", "never-ready"] {
        desk.write(&format!("dumps/{name}.json"), recorded(&format!("eager/{name}.json.gz")));
        desk.write(
            &format!("logs/{name}.log"),
            recorded("injected/base.log.gz").replace(
                "I1225",
                if name == "base" {
                    "I1225"
                } else if name == "repeat" {
                    "I1226"
                } else {
                    "I1227"
                },
            ),
        );
    }
    let Outcome { status, out, .. } = desk.run("matrix dumps");
    assert_eq!(status, 1);
    assert_contains(&out, "1 of 3 runs: 1 failed in percona");
    assert_contains(&desk.run("diff logs logs/base.log").out, "the median of");
}

#[test]
fn logs_without_a_clock_are_no_copies_just_because_their_steps_start_alike() {
    let desk = Desk::new();
    let log = |end: &str| {
        format!(
            "a_net.n: Creating...\na_vm.m: Creating...\n{end}\na_net.n: Creation complete after 5m0s\n"
        )
    };
    for (name, seconds) in [("a", 5), ("b", 6)] {
        let end = format!("a_vm.m: Creation complete after {seconds}s");
        desk.write(&format!("runs/{name}.log"), log(&end) + "Apply complete!\n");
    }
    desk.write("runs/c.log", log("a_vm.m: Creation complete after 4m0s") + "Apply complete!\n");
    assert_contains(&desk.run("matrix runs").out, "1 of 3 runs: 1 slower");
}

#[test]
fn of_two_runs_the_slower_is_held_against_the_faster_and_not_against_their_middle() {
    let both = matrix([full(), full().stalled("cinder-api", 70.0)]);
    assert_eq!(odd_runs(&both), ["run-2: slower cinder"]);
}
