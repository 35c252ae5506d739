use bootdiff::{Config, Diff, Format, Matrix, Report, Schema, Timeline};

use crate::judge_many_runs::matrix;
use crate::support::*;

fn identity() -> Diff {
    diff_files("openstack/stable.log", "openstack/identity.log")
}

fn playbook() -> Diff {
    diff_files("recorded/ansible/base.log", "recorded/ansible/changed.log")
}

#[test]
fn yaml() {
    insta::assert_snapshot!(render(&playbook(), Format::Yaml));
}

#[test]
fn markdown() {
    insta::assert_snapshot!(render(&playbook(), Format::Markdown));
}

#[test]
fn junit() {
    insta::assert_snapshot!(render(&playbook(), Format::Junit));
}

#[test]
fn github_gets_no_more_than_ten_errors() {
    insta::assert_snapshot!(render(&identity(), Format::Github));
}

#[test]
fn a_matrix_for_ci() {
    let short = || full().keeping(|record| record.at < 125.0);
    let matrix = matrix([short(), short().without("ingress-nginx"), short()]);
    insta::assert_snapshot!(
        [Format::Markdown, Format::Github, Format::Yaml]
            .map(|format| render(&matrix, format))
            .join("\n")
    );
    assert_eq!(render(&matrix, Format::Junit).matches("<failure").count(), 1);
}

#[test]
fn junit_fails_whenever_the_gate_does() {
    let xml = render(&diff(&full(), &full().retimed(|at| at * 1.12)), Format::Junit);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failed = document.descendants().filter(|node| node.has_tag_name("failure"));
    assert_eq!(
        failed.map(|node| node.parent().unwrap().attribute("name").unwrap()).collect::<Vec<_>>(),
        ["(whole run)"]
    );
}

#[test]
fn markdown_fits_a_comment_however_much_changed() {
    let crowded = (0..2000).fold(full(), |log, n| {
        log.with_service(600.0 + f64::from(n) / 100.0, &format!("team{n}/web{n}"))
    });
    assert!(render(&diff(&crowded, &full()), Format::Markdown).len() < 65_536);
}

#[test]
fn a_trace_has_a_process_a_run_the_spans_of_each_component_and_an_instant_a_milestone() {
    let trace: serde_json::Value =
        serde_json::from_str(&render(&identity(), Format::Trace)).unwrap();
    for (pid, name) in [(1, "stable"), (2, "identity")] {
        let run = json(&load(&format!("openstack/{name}.log")));
        let events = |phase: &str| {
            list(&trace["traceEvents"])
                .iter()
                .filter(|e| e["pid"] == pid && e["ph"] == phase)
                .collect::<Vec<_>>()
        };
        assert_eq!(events("I").len(), list(&run["milestones"]).len());
        // cilium's time lies inside envoy-gateway's, which is drawn on both sides of it.
        let spans = |name: &str| events("X").iter().filter(|event| event["name"] == name).count();
        assert_eq!(["cilium", "envoy-gateway", "percona"].map(spans), [1, 2, 1]);
        assert_eq!(events("M")[0]["args"]["name"], run["label"]);
    }
}

#[test]
fn pages_need_no_network_and_every_link_has_its_target() {
    let fleet = matrix([full(), full().without("loki"), full()]);
    for page in [
        render(&identity(), Format::Html),
        render(&fleet, Format::Html),
        render(&load("openstack/full.log"), Format::Html),
    ] {
        assert!(page.contains("<svg") && !page.contains("<script") && !page.contains("//"));
        for link in page.split("href=\"#").skip(1) {
            assert_contains(&page, &format!("id=\"{}\"", link.split('"').next().unwrap()));
        }
    }
}

#[test]
fn text_from_logs_and_file_names_is_inert_in_every_format() {
    const HOSTILE: &str = "\x1b]0;t\x07\u{9b}31m\u{202e}\r::error::x ::stop-commands::y ##[error]z <img src=x>|`]]>%0A@all";
    let config = config("patterns: [{match: 'step (.+)', name: $1}]\nfail-on: [added, missing]");
    let run = |label: &str, name: &str| -> Timeline {
        let text = format!(
            "2026-03-02T09:00:00Z step a\n{}\n2026-03-02T09:00:20Z step z\n",
            serde_json::json!({"time": "2026-03-02T09:00:10Z", "msg": format!("step {name}")})
        );
        config.loader().read(label, text.as_bytes()).unwrap()
    };
    let runs = [
        run("clean", "b"),
        run("clean too", "b"),
        run(&format!("::warning::\n{HOSTILE}"), HOSTILE),
    ];
    fn all<R: Report>(report: &R) -> Vec<(Format, String)> {
        R::FORMATS
            .iter()
            .filter(|format| **format != Format::Otlp)
            .map(|&format| (format, render(report, format)))
            .collect()
    }
    let reports = [
        all(&runs[2]),
        all(&Diff::new(&runs[..1], &runs[2], &config).unwrap()),
        all(&Matrix::new(&runs, &config).unwrap()),
    ];
    let error = Config::default().loader().load(HOSTILE).unwrap_err().to_string();
    for (format, text) in reports.concat().into_iter().chain([(Format::Text, error)]) {
        assert!(
            !text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}')
                && !text.contains("##["),
            "{format}"
        );
        let mut commands = text.lines().filter(|line| line.trim_start().starts_with("::"));
        assert!(
            commands.all(|line| format == Format::Github && line.contains(" title=")),
            "{format}:\n{text}"
        );
        match format {
            Format::Junit => assert!(roxmltree::Document::parse(&text).is_ok()),
            Format::Html | Format::Markdown => {
                assert!(!text.contains("<img") && !text.contains(">|`"))
            }
            Format::Github => assert!(!text.contains("%0A@")),
            _ => {}
        }
    }
}

#[test]
fn the_published_schemas_are_current() {
    for schema in Schema::ALL {
        let published =
            std::fs::read_to_string(root().join(format!("schemas/{schema}.json"))).unwrap();
        assert!(
            published == schema.to_json(),
            "run `cargo run -- schema {schema} > schemas/{schema}.json`"
        );
    }
}

#[test]
fn otlp_is_a_tree_of_spans_by_opentelemetrys_own_types() {
    use opentelemetry_proto::tonic::trace::v1::TracesData;

    let text = render(&load("recorded/eager/never-ready.json.gz"), Format::Otlp);
    assert_eq!(text.lines().count(), 1);
    let data: TracesData = serde_json::from_str(&text).unwrap();
    let [root, others @ ..] = &data.resource_spans[0].scope_spans[0].spans[..] else {
        panic!("no spans")
    };
    assert_eq!((root.trace_id.len(), root.span_id.len(), root.parent_span_id.len()), (16, 8, 0));
    for span in others {
        let mut parents =
            others.iter().chain([root]).filter(|own| own.span_id == span.parent_span_id);
        assert!(parents.next().is_some() && parents.next().is_none(), "{}", span.name);
        assert!(root.start_time_unix_nano <= span.start_time_unix_nano, "{}", span.name);
        assert!(span.start_time_unix_nano <= span.end_time_unix_nano, "{}", span.name);
    }
    let status = |name| {
        others.iter().find(|own| own.name == name).unwrap().status.as_ref().map(|own| own.code)
    };
    assert_eq!([status("percona"), status("cilium")], [Some(2), None]);
}

#[test]
fn otlp_is_refused_for_a_log_without_a_date() {
    assert_contains(&Desk::new().refusal("timeline full.log --format otlp"), "no year");
}

#[test]
fn many_findings_of_one_kind_are_one_entry_and_lead_the_verdict() {
    let diff = diff_files("openstack/full.log", "openstack/identity.log");
    assert_contains(
        render(&diff, Format::Text).rsplit("FAIL").next().unwrap(),
        "of 34 components are missing",
    );
    for format in [Format::Text, Format::Markdown, Format::Html, Format::Github] {
        assert!(
            render(&diff, format).matches("missing: ").count() < 4,
            "{}",
            render(&diff, format)
        );
    }
}

#[test]
fn a_timeline_ends_with_where_to_win() {
    let text = render(&load("recorded/eager/base-watch"), Format::Text);
    insta::assert_snapshot!(text[text.find("Where to win").unwrap()..]);
}
