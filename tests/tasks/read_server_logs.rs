use bootdiff::{Format, Report, Style};
use chrono::{NaiveDateTime, TimeDelta};

use crate::support::log::moment;
use crate::support::*;

fn plain(_: NaiveDateTime, line: &str) -> String {
    line.into()
}

#[track_caller]
fn assert_is_full(bytes: impl AsRef<[u8]>) {
    let timeline = read(bytes);
    assert_eq!(facts(&timeline), facts(&read(full().text())));
    assert_eq!(codes(timeline.warnings()), NONE);
}

#[test]
fn a_timeline_as_a_table() {
    insta::assert_snapshot!(render(&load("openstack/full.log"), Format::Text));
}

#[test]
fn verbose_shows_each_milestones_rule_and_place() {
    let text = load("recorded/versions/v1.25.3.log.gz")
        .render(Format::Text, &Style::default().verbose(true));
    insta::assert_snapshot!(text.unwrap());
}

#[test]
fn every_envelope_is_seen_through() {
    for (name, envelope) in envelopes::ALL {
        assert_eq!(facts(&read(full().wrapped(envelope))), facts(&read(full().text())), "{name}");
    }
}

#[test]
fn as_editors_and_shells_save_it() {
    let text = full().text();
    let utf16 = |bytes: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    assert_is_full(text.replace('\n', "\r\n"));
    assert_is_full(text.replace('\n', "\r"));
    assert_is_full(text.replace("  ", "\u{a0} "));
    assert_is_full(format!("\u{feff}{text}"));
    assert_is_full(utf16(u16::to_le_bytes, "\u{feff}"));
    assert_is_full(utf16(u16::to_be_bytes, "\u{feff}"));
    assert_contains(&refusal(utf16(u16::to_le_bytes, "")), "iconv");
    assert_is_full(format!(
        "The log of 2031-01-05 10:00:00\n\n    {}",
        text.replace('\n', "\n\n    ")
    ));
    assert_is_full([b"caf\xe9\n\0\0\0", text.as_bytes()].concat());
    assert_is_full(
        text.clone()
            + r#"I0302 10:00:00.000000 1 alloc.go:330] "allocated clusterIPs" service="openstack/desi"#,
    );
}

/// The full run in 6 MB, which is read in many blocks and by two threads.
fn long_log() -> String {
    let noise = format!("log.go:1] {}", "nothing to see ".repeat(130));
    (1..3000).fold(full(), |log, second| log.with(f64::from(second) + 0.5, 'I', &noise)).text()
}

#[test]
fn a_long_log_is_cut_between_records_with_or_without_newlines() {
    let text = long_log();
    assert_is_full(text.replace('\n', " "));
    assert_is_full(text);
}

#[test]
fn damage_late_in_a_long_log_is_an_error() {
    let bytes = gzip(long_log().into_bytes());
    assert_contains(&refusal(&bytes[..bytes.len() * 9 / 10]), "damaged");
}

#[test]
fn a_milestone_says_where_it_stands() {
    for text in [long_log(), long_log().replace('\n', " ")] {
        let document = json(&read(&text));
        let milestone = find(&document["milestones"], "name", "openstack/horizon-int");
        let (before, after) = text.split_at(milestone["offset"].as_u64().unwrap() as usize);
        assert_contains(&after[..100], "openstack/horizon-int");
        assert_eq!(milestone["line"], before.matches('\n').count() + 1);
    }
}

#[test]
fn midnight_new_year_and_february_need_no_year() {
    for (year, month, day) in
        [(2026, 6, 30), (2026, 12, 31), (2027, 2, 28), (2028, 2, 28), (2028, 2, 29)]
    {
        assert_is_full(full().written(moment(year, month, day, 23, 40), plain));
        assert_is_full(full().written(moment(year, month, day, 23, 40), envelopes::cri));
    }
}

/// The full run on a machine whose clock is set by `hours` after 25 minutes.
fn across_clock_change(hours: i64, wrap: fn(NaiveDateTime, &str) -> String) -> String {
    let (before, after) = (full().keeping(|r| r.at < 1500.0), full().keeping(|r| r.at >= 1500.0));
    let (start, change) = (moment(2026, 3, 29, 1, 35), TimeDelta::hours(hours));
    before.written(start, wrap)
        + &after.written(start + change, |time, line| wrap(time - change, line))
}

#[test]
fn summer_time_is_no_regression_where_an_envelope_has_the_zone() {
    assert_is_full(across_clock_change(1, envelopes::cri));
    assert_is_full(across_clock_change(-1, envelopes::cri));
}

#[test]
fn without_a_zone_a_jump_of_the_clock_warns() {
    for hours in [1, -1] {
        assert!(codes(read(across_clock_change(hours, plain)).warnings()).contains(&"clock-jump"));
    }
}

#[test]
fn a_log_printed_at_the_end_of_a_job_keeps_its_own_times() {
    assert_is_full(full().wrapped(|_, line| format!("2026-03-02T10:15:00.1234567Z {line}")));
}

#[test]
fn other_programs_in_a_journal_or_a_dump_are_left_out() {
    let other = "I0302 09:00:30.000000 7 handler.go:1] Adding GroupVersion other.example v1 to ResourceManager\n\
                 E0302 09:00:31.000000 7 other.go:1] its own trouble";
    assert_is_full(full().wrapped(|time, line| {
        let stamp = time.format("%b %d %T");
        format!(
            "{stamp} node-1 k3s[812]: {line}\n{stamp} node-1 other[7]: {}",
            other.lines().next().unwrap()
        )
    }));
    let section = |name: &str, text: &str| {
        let title = format!("logs for container {name} of pod kube-system/{name}-node-1");
        format!("==== START {title} ====\n{text}\n==== END {title} ====\n")
    };
    assert_is_full(
        section("metrics-server", other)
            + &section("kube-apiserver", &full().text())
            + &section("etcd", other),
    );
    assert_is_full(format!(
        "==> Last Start <==\n{other}\n==> kube-apiserver [973f] <==\n{}==> kubelet <==\n{other}",
        full().text()
    ));
}

#[test]
fn json_and_verbose_servers_show_the_same_run() {
    for name in ["json", "verbose"] {
        let diff = diff_files(
            "recorded/versions/v1.34.3.log.gz",
            &format!("recorded/formats/{name}.log.gz"),
        );
        assert_eq!((found(&diff), codes(diff.warnings())), (vec![], vec![]), "{name}");
    }
    let text = recorded("formats/json.log.gz");
    let behind_stern: String =
        text.lines().map(|line| format!("kube-apiserver-node-1 kube-apiserver {line}\n")).collect();
    assert_eq!(facts(&read(behind_stern)), facts(&read(text)));
}

#[test]
fn the_oldest_servers_write_a_first_use_in_braces() {
    let first_use = regex::Regex::new(r"(evaluator for: )([^.\s]+)\.?(\S*)").unwrap();
    let text = first_use.replace_all(&full().text(), "$1{$3 $2}").into_owned();
    assert_contains(&text, "for: {apps deployments}");
    assert_contains(&text, "for: { serviceaccounts}");
    assert_is_full(text);
}

#[test]
fn a_restart_warns_and_its_replay_is_no_deployment() {
    let text = recorded("formats/restarted.log.gz");
    for text in [text.replace("external host", "-"), text] {
        let timeline = read(&text);
        assert_eq!(codes(timeline.warnings()), ["restarted"]);
        assert_near(&find(&json(&timeline)["milestones"], "name", "pxc.percona.com")["at"], 17.25);
    }
}

#[test]
fn a_server_on_an_existing_cluster_has_no_start() {
    let text = recorded("formats/restarted.log.gz");
    let second_start = text[..text.rfind("external host").unwrap()].rfind('\n').unwrap();
    let timeline = read(&text[second_start..]);
    assert_eq!(codes(timeline.warnings()), ["no-start"]);
    let role = |name| find(&json(&timeline)["milestones"], "name", name)["role"].clone();
    assert_eq!([role("pxc.percona.com"), role("billing.acme.example")], ["presence", "timed"]);
}

#[test]
fn records_that_break_off_in_the_middle_of_a_log_warn() {
    let timeline = read(full().text().replace(r#" service="openstack/glance-api""#, "\n"));
    assert_eq!(codes(timeline.warnings()), ["unreadable-records"]);
}

#[test]
fn complaints_are_grouped_by_meaning_and_stay_bounded() {
    let error = |n: u32| {
        format!(
            "e.go:1] lost 10.0.0.{n}:443 and [fd00::a{n:x}]:443, id:{:016x} after {n}ms",
            0xabc_0000_0000 + u64::from(n)
        )
    };
    let log = (0..30).fold(full(), |log, n| log.with(1000.0 + f64::from(n), 'E', &error(n)));
    let group = find(&json(&read(log.text()))["evidence"], "kind", "error").clone();
    assert_eq!(
        (&group["message"], &group["count"]),
        (&"lost * and [*]:*, id:* after *".into(), &30.into())
    );

    let word = |n: u32| format!("e.go:1] trouble with {}", "x".repeat(n as usize));
    let log = (1..=100).fold(full(), |log, n| log.with(1000.0 + f64::from(n), 'E', &word(n)));
    assert_eq!(
        find(&json(&read(log.text()))["evidence"], "message", "other complaints")["count"],
        68
    );
}

#[test]
fn unknown_software_gets_sensible_names() {
    let group =
        |name: &str| format!("handler.go:1] Adding GroupVersion {name} v1 to ResourceManager");
    let expected = [
        ("acme-system/acme-webhook", "acme"),
        ("widgets.acme.io", "acme"),
        ("source.gizmo.dev", "gizmo"),
        ("build.gizmo.dev", "gizmo"),
        ("jobset.x-k8s.io", "jobset"),
        ("kube-system/node-doctor-metrics", "node-doctor"),
        ("default/shop-api", "shop"),
        ("default/shop-scheduler", "shop"),
        ("openstack/rabbitmq-newthing", "newthing"),
        ("openstack/newthing-api", "newthing"),
        ("openstack/rabbitmq-designate", "designate"),
        ("argocd/argocd-server", "argo-cd"),
        ("kustomize.toolkit.fluxcd.io", "flux"),
    ];
    let add = |log: Log, (name, _): &(&str, &str)| {
        if name.contains('/') {
            log.with_service(900.0, name)
        } else {
            log.with(900.0, 'I', &group(name))
        }
    };
    let document = json(&read(expected.iter().fold(full(), add).text()));
    for (name, component) in expected {
        assert_eq!(find(&document["milestones"], "name", name)["component"], component, "{name}");
    }
}
