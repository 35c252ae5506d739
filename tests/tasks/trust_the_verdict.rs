//! The four promises of a comparison, on generated deployments with waits, back-off and idle time.

use bootdiff::{Config, Diff, FindingKind, Format, Matrix, Report, Style};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::objects::{app, crash_looping, deployment, dump};
use crate::support::{self, *};

/// How an app waits for the earlier one that it needs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Manner {
    /// An init container names the other's Service.
    Declared,
    /// An init container waits, and does not say for what.
    Silent,
    /// It crashes, and the kubelet restarts it after 10, 30, 70 seconds and so on.
    CrashLoop,
    /// The deployer creates it only when the other is ready.
    Deployer,
}

#[derive(Clone, Debug)]
struct App {
    needs: Index,
    manner: Manner,
    /// The seconds that the deployer stands idle before it creates the app.
    pause: u32,
    work: u32,
}

/// When an app was created, when its wait ended, and when it was ready.
#[derive(Clone, Copy, Debug)]
struct Times {
    created: u32,
    released: u32,
    ready: u32,
}

fn name(index: usize) -> String {
    format!("app{}", char::from(b'a' + index as u8))
}

fn apps() -> impl Strategy<Value = Vec<App>> {
    let manner = select(&[Manner::Declared, Manner::Silent, Manner::CrashLoop, Manner::Deployer]);
    let app = (any::<Index>(), manner, select(&[0, 0, 0, 5, 40]), 5..90_u32);
    prop::collection::vec(
        app.prop_map(|(needs, manner, pause, work)| App { needs, manner, pause, work }),
        3..9,
    )
}

/// The same stack twice, with some of its work and its pauses longer the second time.
fn slowed() -> impl Strategy<Value = (Vec<App>, Vec<App>)> {
    let change = (any::<Index>(), select(&[0, 3, 12, 19, 70]), select(&[0, 0, 15, 90]));
    (apps(), prop::collection::vec(change, 1..6)).prop_map(|(usual, changes)| {
        let mut slow = usual.clone();
        for (which, work, pause) in changes {
            let app = which.get_mut(&mut slow);
            (app.work, app.pause) = (app.work + work, app.pause + pause);
        }
        (usual, slow)
    })
}

fn times(apps: &[App]) -> Vec<Times> {
    let mut all: Vec<Times> = Vec::new();
    for (index, app) in apps.iter().enumerate() {
        let needed = if index == 0 { 10 } else { all[app.needs.index(index)].ready };
        let created = app.pause + if app.manner == Manner::Deployer { needed } else { 10 };
        let (mut released, mut pause) = (created, 10);
        while app.manner == Manner::CrashLoop && released < needed {
            (released, pause) = (released + pause, (pause * 2).min(300));
        }
        let released = released.max(needed);
        let work = if app.manner == Manner::CrashLoop { app.work.min(8) } else { app.work };
        all.push(Times { created, released, ready: released + work });
    }
    all
}

fn objects(apps: &[App], times: &[Times]) -> Vec<[Value; 3]> {
    let one = |(index, (plan, times)): (usize, (&App, &Times))| {
        let [created, released, ready] =
            [times.created, times.released, times.ready].map(f64::from);
        let needs = Vec::from_iter(
            (index > 0 && plan.manner == Manner::Declared).then(|| name(plan.needs.index(index))),
        );
        match plan.manner {
            Manner::CrashLoop if released > created => crash_looping(&name(index), created, ready),
            _ => app(&name(index), created, &needs, released, Some(ready)),
        }
    };
    apps.iter().zip(times).enumerate().map(one).collect()
}

fn written(apps: &[App]) -> String {
    dump(objects(apps, &times(apps)).concat())
}

fn length(apps: &[App]) -> f64 {
    times(apps).iter().map(|times| f64::from(times.ready)).fold(0.0, f64::max)
}

/// The least that is drift in a run of this length.
fn drift(length: f64) -> f64 {
    (length / 2.0).clamp(20.0, 60.0).max(length / 10.0)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_run_that_ends_far_later_fails((usual, slow) in slowed()) {
        prop_assume!(length(&slow) - length(&usual) >= drift(length(&usual)));
        prop_assert!(!diff_texts("", &[written(&usual)], &written(&slow)).passed());
    }

    #[test]
    fn accepting_one_component_accepts_only_its_own_time((usual, slow) in slowed(), which in any::<Index>()) {
        let index = which.index(usual.len());
        let own_time = |apps: &[App]| f64::from(apps[index].work + apps[index].pause );
        prop_assume!(usual[index].manner != Manner::CrashLoop);
        prop_assume!(length(&slow) - length(&usual) >= drift(length(&usual)) + own_time(&slow) - own_time(&usual));
        let config = format!("expect: [{{kind: slower, component: {}, reason: known}}]", name(index));
        let diff = diff_texts(&config, &[written(&usual)], &written(&slow));
        prop_assert!(!diff.passed(), "{}", render(&diff, Format::Text));
    }

    #[test]
    fn a_run_in_which_nothing_is_later_or_longer_is_not_slower(
        apps in apps(),
        savings in prop::collection::vec((0..3_u32, 0..3_u32), 9),
    ) {
        let usual = times(&apps);
        let early = |(times, (earlier, shorter)): (&Times, (u32, u32))| {
            let created = times.created - (times.created - 10) * earlier / 2;
            let ready = created + 1 + (times.ready - times.created - 1) * (2 - shorter) / 2;
            Times { created, released: (created + times.released - times.created).min(ready), ready }
        };
        let candidate: Vec<_> = usual.iter().zip(savings).map(early).collect();
        let diff = diff_texts("", &[written(&apps)], &dump(objects(&apps, &candidate).concat()));
        let is_about_time = |kind| matches!(kind, FindingKind::Slower | FindingKind::Drift);
        prop_assert!(!diff.findings().iter().any(|finding| is_about_time(finding.kind())), "{}", render(&diff, Format::Text));
    }

    #[test]
    fn a_component_has_one_duration((usual, slow) in slowed()) {
        let runs = [read(written(&usual)), read(written(&slow))];
        let diff = support::json(&Diff::new(&runs[..1], &runs[1], &Config::default()).unwrap());
        let matrix = support::json(&Matrix::new(&runs, &Config::default()).unwrap());
        for (index, side) in ["baseline", "candidate"].into_iter().enumerate() {
            for component in list(&support::json(&runs[index])["components"]) {
                let name = component["name"].as_str().unwrap();
                prop_assert_eq!(&find(&diff["components"], "name", name)[side], &component["duration"]);
                prop_assert_eq!(&find(&matrix["components"], "name", name)["durations"][index], &component["duration"]);
            }
        }
    }

    #[test]
    fn an_error_is_shown_unless_its_workload_is_declared_to_need_the_cause(apps in apps(), broken in prop::collection::vec(any::<bool>(), 9)) {
        let mut all = objects(&apps, &times(&apps));
        for (index, [workload, _, pod]) in all.iter_mut().enumerate().filter(|(index, _)| broken[*index]) {
            workload["status"]["readyReplicas"] = json!(0);
            pod["status"]["conditions"][2]["status"] = json!("False");
            pod["status"]["containerStatuses"] = json!([{"restartCount": 3, "state": {"terminated": {"exitCode": 100 + index}}}]);
        }
        let diff = diff_texts("", &[written(&apps)], &dump(all.concat()));
        let text = diff.render(Format::Text, &Style::default().width(300).verbose(true)).unwrap();
        for index in (0..apps.len()).filter(|index| broken[*index]) {
            let is_declared = index > 0 && apps[index].manner == Manner::Declared && broken[apps[index].needs.index(index)];
            prop_assert!(is_declared || text.contains(&format!("exit code {}", 100 + index)), "{}", text);
        }
        for line in text.lines().filter(|line| line.trim_start().starts_with("held up:")) {
            let names = line.trim_start().trim_start_matches("held up: ").split(", ");
            prop_assert!(names.into_iter().all(|said| (0..apps.len()).any(|index| name(index) == said && apps[index].manner == Manner::Declared)), "{}", text);
        }
    }
}

#[test]
fn a_slowdown_lands_on_its_cause_even_if_that_is_late_by_little() {
    let run = |db: f64, web: f64| {
        dump([app("db", 10.0, &[], 10.0, Some(db)), crash_looping("web", 10.0, web)].concat())
    };
    let diff = diff_texts("", &[run(75.0, 80.0)], &run(85.0, 320.0));
    assert!(!diff.passed());
    let diff = diff_texts("", &[run(18.0, 20.0)], &run(30.0, 48.0));
    assert_eq!(found(&diff), ["slower db"]);
    assert_eq!(support::json(&diff)["findings"][0]["held_up"], json!(["web"]));
}

#[test]
fn the_noise_of_others_does_not_excuse_a_steady_step() {
    let apply = |disk: u32, cluster: u32| {
        let steps = [
            ("disk", disk),
            ("nic", disk + 2),
            ("ip", disk + 4),
            ("dns", disk + 5),
            ("cluster", cluster),
        ];
        let starts: String =
            steps.iter().map(|(name, _)| format!("demo_{name}.x: Creating...\n")).collect();
        let ends: String = steps
            .iter()
            .map(|(name, took)| format!("demo_{name}.x: Creation complete after {took}s\n"))
            .collect();
        starts + &ends + "Apply complete!\n"
    };
    let green = [(20, 480), (55, 481), (22, 482), (58, 480), (40, 481), (25, 482)]
        .map(|(disk, cluster)| apply(disk, cluster));
    assert_eq!(failing(&diff_texts("", &green, &apply(38, 590))), ["slower demo_cluster.x"]);
}

#[test]
fn a_slow_pull_is_blamed_for_those_that_queue_behind_it() {
    let diff = diff_files("recorded/node/healthy-1.json.gz", "recorded/node/slow-pull.json.gz");
    assert_eq!(failing(&diff), ["slower thumbnailer"]);
    insta::assert_snapshot!(render(&diff, Format::Text));
}

#[test]
fn a_deleted_hook_belongs_to_its_release_and_a_second_fault_has_its_own_finding() {
    let against = |name: &str| {
        failing(&diff_files(
            "recorded/node/healthy-1.json.gz",
            &format!("recorded/node/{name}.json.gz"),
        ))
    };
    assert_eq!(against("slow-hook"), ["slower ledger"]);
    assert_eq!(against("two-faults"), ["failed redis", "failed ledger"]);
}

#[test]
fn an_outcome_of_a_later_release_is_no_success() {
    let usual = dump(app("db", 10.0, &[], 10.0, Some(20.0)));
    let saved = render(&read(dump(app("db", 10.0, &[], 10.0, None))), Format::Yaml);
    let later = saved
        .replace("outcome: starting", "outcome: vaporised")
        .replace("outcome: unready", "outcome: vaporised");
    assert_contains(
        &diff_texts("", &[usual], &later).summary(),
        "db: this release does not know its outcome",
    );
}

/// What fails between two runs of Deployments, each with the seconds at which it was created and ready.
fn failing_with(config: &str, runs: [&[(&str, f64, f64)]; 2]) -> Vec<String> {
    let [baseline, candidate] =
        runs.map(|run| {
            dump(run.iter().map(|&(name, created, ready)| {
                deployment(name, created + 10.0, Some(ready + 10.0))
            }))
        });
    failing(&diff_texts(config, &[baseline], &candidate))
}

#[test]
fn a_small_newcomer_does_not_absorb_the_stall_before_it() {
    let usual = [("alder", 0.0, 30.0), ("birch", 31.0, 60.0)];
    let stalled = [("alder", 0.0, 30.0), ("fig", 1830.0, 1832.0), ("birch", 1833.0, 1862.0)];
    assert_ne!(failing_with("", [&usual, &stalled]), NONE);
}

#[test]
fn a_rule_for_a_component_forgives_no_more_than_it_says() {
    let run = |late: f64| {
        [("alder", 0.0, 30.0), ("elm", 0.0, 600.0), ("birch", 31.0 + late, 400.0 + late)]
    };
    for config in [
        "thresholds: {components: {birch: {min-delta: 21s}}}",
        "expect: [{kind: slower, component: birch, up-to: 10s, reason: more data}]",
    ] {
        assert_eq!(failing_with(config, [&run(0.0), &run(564.0)]), ["drift"], "{config}");
    }
}

#[test]
fn speed_ups_beside_the_path_do_not_excuse_a_much_later_run() {
    let run = |step: f64, side: f64| {
        let path = ["alder", "birch", "cedar", "elm"].into_iter().zip([0.0, 1.0, 2.0, 3.0]);
        let path =
            path.map(|(name, place)| (name, place * (step + 1.0), place * (step + 1.0) + step));
        path.chain(["fig", "gum", "hop", "ivy"].map(|name| (name, 0.0, side))).collect::<Vec<_>>()
    };
    assert_ne!(failing_with("", [&run(300.0, 100.0), &run(450.0, 20.0)]), NONE);
}
