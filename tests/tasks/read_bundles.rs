use std::io::{Cursor, Write};

use crate::support::log::moment;
use crate::support::*;

type Files = Vec<(String, Vec<u8>)>;

const POD: &str = "pods/kube-system_kube-apiserver-node-1_0a1b/kube-apiserver";
const OTHER_SERVER: &str = "I0302 09:00:30.000000 1 handler.go:1] Adding GroupVersion apps.openshift.io v1 to ResourceManager\n\
                            I0302 09:00:31.000000 1 controller.go:1] quota admission added evaluator for: routes.openshift.io\n";

/// A node's pod logs: the API server's, rotated once, beside things that are not.
fn pod_logs() -> Files {
    let part = |early: bool| {
        full().keeping(|record| (record.at < 600.0) == early).wrapped(envelopes::cri).into_bytes()
    };
    vec![
        (format!("{POD}/0.log"), part(false)),
        (format!("{POD}/0.log.20260302-091000"), part(true)),
        (format!("{POD}/0.log.20260302-091000.gz"), gzip(part(true))),
        (format!("{POD}/0.log.20260302-091000.gz.tmp"), gzip(part(true))[..200].to_vec()),
        ("pods/openshift-apiserver/0.log".into(), OTHER_SERVER.into()),
        ("core".into(), b"\x7fELF\0\0\0".to_vec()),
    ]
}

fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name.as_str(), zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn with_directory(files: &Files) -> Desk {
    let desk = Desk::new();
    files.iter().for_each(|(name, bytes)| _ = desk.write(&format!("logs/{name}"), bytes));
    desk
}

#[track_caller]
fn assert_is_full(timeline: &bootdiff::Timeline, warnings: &[&str]) {
    assert_eq!(
        found(&bootdiff::Diff::new(&[read(full().text())], timeline, &config("")).unwrap()),
        NONE
    );
    assert_eq!(codes(timeline.warnings()), warnings);
}

#[test]
fn directories_and_archives_give_the_same_run() {
    let desk = with_directory(&pod_logs());
    desk.write("logs.zip", zip(&pod_logs())).write("logs.tgz", gzip(tar(&pod_logs())));
    desk.write(
        "nested.zip",
        zip(&vec![("logs.tar.zst".into(), zstd(tar(&vec![("in.zip".into(), zip(&pod_logs()))])))]),
    );
    for name in ["logs", "logs.zip", "logs.tgz", "nested.zip"] {
        assert_eq!(facts(&desk.load(name)), facts(&read(full().text())), "{name}");
    }
    let used = format!(
        "note: logs: read as kube-apiserver from {POD}/0.log.20260302-091000 and {POD}/0.log\n"
    );
    assert_eq!(desk.run("timeline logs").err, used);
}

#[test]
fn a_damaged_archive_is_an_error_and_never_a_shorter_run() {
    let (text, files) = (full().text(), pod_logs());
    let between_members = 512 + files[0].1.len().next_multiple_of(512);
    let halved = [gzip(&text), zstd(&text), xz(&text), zip(&files), tar(&files)]
        .map(|bytes| bytes[..bytes.len() / 2].to_vec());
    let flipped =
        [gzip(&text), zstd(&text), xz(&text), zip(&files), gzip(tar(&files))].map(|mut bytes| {
            bytes[900] ^= 0x10;
            bytes
        });
    for bytes in halved.into_iter().chain(flipped).chain([tar(&files)[..between_members].to_vec()])
    {
        assert_contains(&refusal(bytes), "damaged or cut short");
    }
}

/// Each server logs only the Services whose request it handled. The last one joins late.
fn servers() -> Vec<Log> {
    let is_service = |record: &log::Record| record.text.contains("service=");
    let handler = |at: f64| if at < 400.0 { at as usize % 2 } else { at as usize % 3 };
    let own = |node| full().keeping(|record| !is_service(record) || handler(record.at) == node);
    let joined = own(2)
        .without("PriorityClass")
        .retimed(|at| if at < 400.0 { 390.0 + at / 100.0 } else { at });
    vec![own(0), own(1).without("PriorityClass"), joined]
}

#[test]
fn the_servers_of_a_control_plane_make_one_run() {
    let file = |(node, log): (usize, &Log)| (format!("node{node}.log"), log.text().into_bytes());
    assert_is_full(
        &with_directory(&servers().iter().enumerate().map(file).collect()).load("logs"),
        &[],
    );

    let prefixed = |(node, log): (usize, &Log)| {
        log.wrapped(|_, line| format!("[pod/kube-apiserver-{node}/kube-apiserver] {line}"))
    };
    assert_is_full(&read(servers().iter().enumerate().map(prefixed).collect::<String>()), &[]);
    assert_is_full(&read(servers().iter().rev().map(Log::text).collect::<String>()), &[]);
}

#[test]
fn a_containers_second_file_is_a_restart() {
    let start = full().keeping(|record| record.at < 1.6).retimed(|at| at + 600.0);
    let second = start.text() + &full().keeping(|record| record.at > 602.0).text();
    let first = full().keeping(|record| record.at < 600.0).text();
    let desk = with_directory(&vec![
        (format!("{POD}/0.log"), first.into()),
        (format!("{POD}/1.log"), second.into()),
    ]);
    assert_is_full(&desk.load("logs"), &["restarted"]);
}

#[test]
fn rotated_files_line_up_across_new_year_and_leap_day() {
    for start in
        [moment(2026, 12, 31, 23, 55), moment(2028, 2, 29, 23, 55), moment(2027, 2, 28, 23, 55)]
    {
        let part = |early| {
            full()
                .keeping(|r| (r.at < 600.0) == early)
                .written(start, |_, line| line.into())
                .into_bytes()
        };
        let desk = with_directory(&vec![
            ("api.log".into(), part(false)),
            ("api.log.1".into(), part(true)),
        ]);
        assert_eq!(facts(&desk.load("logs")), facts(&read(full().text())), "{start}");
    }
}

#[test]
fn several_runs_are_listed_and_one_can_be_picked() {
    let desk = Desk::new();
    desk.write("both.log", desk.read("full.log") + &desk.read("stable.log"));
    insta::assert_snapshot!(desk.refusal("timeline both.log"));
    assert_eq!(facts(&desk.load("both.log#2")), facts(&desk.load("stable.log")));
    assert_contains(&desk.refusal("timeline both.log#3"), "holds 2 runs");
}

#[test]
fn zeros_after_a_crash_and_summer_time_between_files_are_noticed() {
    let (early, late) = (full().keeping(|r| r.at < 600.0), full().keeping(|r| r.at >= 600.0));
    let zeroed = late.text().replacen('\n', "\n\0\0\0\0", 1);
    let desk = with_directory(&vec![
        ("api.log.1".into(), early.text().into()),
        ("api.log".into(), zeroed.into()),
    ]);
    assert_is_full(&desk.load("logs"), &[]);
    desk.write("logs/api.log", late.retimed(|at| at + 3600.0).text());
    assert!(codes(desk.load("logs").warnings()).contains(&"clock-jump"));
}

#[cfg(unix)]
#[test]
fn loops_and_dead_links_are_passed_over_unless_they_hide_the_server() {
    let desk = with_directory(&pod_logs());
    let link = |target: &str, name| std::os::unix::fs::symlink(target, desk.path(name)).unwrap();
    link("..", "logs/pods/loop");
    link("itself", "logs/itself");
    link("nowhere", "logs/dead.log");
    assert_is_full(&desk.load("logs"), &[]);
    link("nowhere", "logs/kube-apiserver.log");
    assert_contains(&desk.refusal("timeline logs"), "logs: kube-apiserver.log: no such file");
}

#[test]
fn a_log_that_is_there_twice_is_one_run_and_one_that_is_reversed_is_refused() {
    let pod = "container kube-apiserver of pod kube-system/kube-apiserver-n1";
    let section =
        format!("==== START logs for {pod} ====\n{}==== END logs for {pod} ====\n", full().text());
    assert_is_full(&read(section.repeat(2)), &[]);
    let reversed: String = full().text().lines().rev().map(|line| format!("{line}\n")).collect();
    assert_contains(&refusal(reversed), "newest record first");
}

#[test]
fn a_milestone_that_would_fall_between_two_rotated_files_says_so() {
    let stretch = |from: f64, to: f64| {
        full().keeping(|record| (from..to).contains(&record.at)).text().into_bytes()
    };
    let desk = with_directory(&vec![
        ("api.log.2".into(), stretch(0.0, 900.0)),
        ("api.log".into(), stretch(1100.0, 9999.0)),
    ]);
    assert_contains(
        &desk.run("diff full.log logs").out,
        "between two rotated files; one may be missing",
    );
}

#[test]
fn runs_with_one_file_name_get_labels_that_differ() {
    let desk = Desk::new();
    let names = ["ci/1/logs/api.log", "ci/2/logs/api.log", "today/api.log"];
    names.iter().for_each(|name| _ = desk.write(name, full().text()));
    let paths = [names[0], names[1], names[2], "full.log", "full.log"].map(|name| desk.path(name));
    let runs = config("").loader().load_all(&paths).unwrap();
    let labels: Vec<_> = runs.iter().map(bootdiff::Timeline::label).collect();
    assert_eq!(
        labels,
        ["1/logs/api.log", "2/logs/api.log", "today/api.log", "full.log", "full.log (2)"]
    );
}
