use std::time::Duration;

use bootdiff::{Config, Diff, ErrorKind};

use crate::support::*;

#[test]
fn a_timeline_gives_its_components_and_milestones() {
    let timeline = load("recorded/stack/serial/base/objects.json.gz");
    let nova = timeline.components().find(|component| component.name() == "nova").unwrap();
    let api = timeline
        .milestones()
        .find(|own| own.kind() == "workload" && own.name() == "openstack/nova-api")
        .unwrap();
    assert_eq!((api.component(), api.at()), ("nova", nova.start()));
    assert_eq!(api.end().map(|end| end - api.at()), nova.duration());
}

#[test]
fn a_finding_gives_its_times_its_cause_and_its_reason() {
    let run = |name| load(&format!("recorded/stack/serial/{name}"));
    let config = config("expect: [{kind: slower, reason: a new release}]");
    let diff = Diff::new(&[run("base")], &run("new-image"), &config).unwrap();
    let (finding, cause) = (&diff.findings()[0], diff.findings()[0].cause().unwrap());
    assert_eq!(finding.times(), Some((Duration::from_millis(6357), Duration::from_millis(32891))));
    assert_eq!(
        (&*cause.phase(), cause.object(), cause.delta().as_secs()),
        ("readiness", "openstack/nova-conductor", 14)
    );
    assert_eq!(finding.reason(), Some("a new release"));
}

#[test]
fn an_error_gives_its_kind() {
    let config = Config::default();
    let of_text = |text: &[u8]| config.loader().read("run", text).unwrap_err();
    let errors = [
        config.loader().load("absent").unwrap_err(),
        of_text(&gzip(full().text())[..99]),
        of_text(b"hello"),
        of_text(
            (full().text() + &Log::sample("stable").retimed(|at| at + 9999.0).text()).as_bytes(),
        ),
        Config::parse("bootdiff.yaml", "what: 1").unwrap_err(),
        Diff::new(&[], &read(full().text()), &config).unwrap_err(),
    ];
    use ErrorKind::{Absent, Incomparable, Input, SeveralRuns, Unrecognised};
    assert_eq!(
        errors.map(|error| error.kind()),
        [Absent, Input, Unrecognised, SeveralRuns, ErrorKind::Config, Incomparable]
    );
}
