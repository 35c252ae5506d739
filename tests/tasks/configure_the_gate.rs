use bootdiff::Config;

use crate::support::*;

fn slow_glance() -> Log {
    full().stalled("glance-api", 400.0)
}

#[test]
fn thresholds_apply_overall_and_per_component() {
    let candidate = slow_glance().stalled("heat-api", 50.0);
    let with = |yaml| found(&diff_with(yaml, &full(), &candidate));
    assert_eq!(with(""), ["slower glance", "slower heat"]);
    assert_eq!(with("thresholds: {min-delta: 1m}"), ["slower glance"]);
    assert_eq!(with("thresholds: {min-percent: 20%}"), ["slower glance"]);
    // What a component's own threshold allows does not come back as drift.
    assert_eq!(with("thresholds: {components: {glance: {min-delta: 10m}}}"), ["slower heat"]);
}

#[test]
fn an_ignored_component_keeps_its_time_and_is_never_judged() {
    assert_eq!(found(&diff_with("ignore: [glance]", &full(), &slow_glance())), NONE);
    assert_eq!(
        found(&diff_with("ignore: ['gold*']", &full(), &full().without("goldpinger"))),
        NONE
    );
    assert_eq!(
        found(&diff_with("ignore: [memcached]", &full(), &full().moving("memcached", -20.0))),
        NONE
    );
}

#[test]
fn a_budget_holds_whatever_the_baseline_took() {
    let crept = || full().stalled("haproxy-replicas", 60.0);
    let with = |yaml| found(&diff_with(yaml, &crept(), &crept()));
    assert_eq!(with("budgets: {total: 56m, components: {percona: 3m}}"), NONE);
    assert_eq!(
        with("budgets: {total: 50m, components: {percona: 2m}}"),
        ["over-budget percona", "over-budget"]
    );
}

#[test]
fn an_expectation_ends_at_its_bound() {
    let with = |bound| {
        found(&diff_with(
            &format!(
                "expect: [{{kind: slower, component: glance, up-to: {bound}, reason: larger}}]"
            ),
            &full(),
            &slow_glance(),
        ))
    };
    assert_eq!([with("400s"), with("399s")], [["(slower glance)"], ["slower glance"]]);
}

fn offered(diff: &bootdiff::Diff) -> Option<String> {
    let style = bootdiff::Style::default().verbose(true);
    let text = bootdiff::Report::render(diff, bootdiff::Format::Text, &style).unwrap();
    text[text.find("expect:")?..].split("\n\n").next().map(Into::into)
}

#[test]
fn the_offered_lines_accept_the_change_when_pasted() {
    let candidate = slow_glance().without("goldpinger").retimed(|at| at * 1.12);
    let offered = offered(&diff(&full(), &candidate)).unwrap();
    insta::assert_snapshot!(offered);
    let accepted = diff_with(&offered, &full(), &candidate);
    assert_eq!((failing(&accepted), codes(accepted.warnings())), (vec![], vec![]));
}

#[test]
fn lines_are_offered_for_a_shorter_stack_and_not_for_a_stuck_run() {
    let shorter = full().keeping(|record| record.at <= full().when("manila-api"));
    let stuck = shorter.clone().with(5000.0, 'I', "log.go:1] still here");
    assert_contains(&offered(&diff(&full(), &shorter)).unwrap(), "component: horizon");
    assert_eq!(offered(&diff(&full(), &stuck)), None);
}

#[test]
fn an_offered_name_matches_only_itself() {
    let yaml = "patterns: [{match: 'begin (.+)', name: $1}]\n";
    let run = |seconds: f64| {
        let steps = [(0.0, "vm[0], *"), (seconds, "dns"), (seconds + 5.0, "done")];
        steps.map(|(at, name)| format!("{} begin {name}\n", stamp(at))).concat()
    };
    let against = |yaml: &str| diff_texts(yaml, &[run(10.0)], &run(90.0));
    assert_eq!(failing(&against(yaml)), ["slower vm[0], *"]);
    assert!(against(&format!("{yaml}{}", offered(&against(yaml)).unwrap())).passed());
}

#[test]
fn a_name_that_matches_nothing_warns_with_the_nearest() {
    let yaml = "thresholds: {components: {percnoa: {}}}\nbudgets: {components: {glanse: 1h, nova: 1h}}\nignore: [gold*, loky]";
    let warnings: Vec<_> =
        diff_with(yaml, &full(), &full()).warnings().iter().map(ToString::to_string).collect();
    insta::assert_snapshot!(warnings.join("\n"));
}

#[test]
fn a_hundred_aliases_of_one_anchor_are_ordinary() {
    let aliases: String = (0..100).map(|number| format!("    team{number}: *slow\n")).collect();
    let yaml =
        format!("thresholds:\n  components:\n    glance: &slow {{min-delta: 10m}}\n{aliases}");
    assert_eq!(found(&diff_with(&yaml, &full(), &slow_glance())), NONE);
}

#[test]
fn expecting_a_move_does_not_excuse_drift() {
    let yaml = "expect: [{kind: moved, component: '*', reason: new order}]";
    assert_eq!(found(&diff_with(yaml, &full(), &full().retimed(|at| at * 1.12))), ["drift"]);
}

#[test]
fn an_ignored_milestone_leaves_the_rest_of_its_component_judged() {
    let without =
        |name| found(&diff_with("ignore: ['*/nova-metadata']", &full(), &full().without(name)));
    assert_eq!(
        (without("nova-metadata"), without("nova-api")),
        (vec![], vec!["missing nova".into()])
    );
}

#[test]
fn an_expected_change_is_shown_and_an_outdated_one_warns() {
    let yaml = "expect:\n- {kind: slower, component: glance, reason: bigger images}\n- {kind: missing, component: loki, reason: moved out}";
    let diff =
        diff_with(yaml, &full(), &slow_glance().stalled("heat-api", 50.0).without("glance-api"));
    assert_eq!(found(&diff), ["missing glance", "(slower glance)", "slower heat"]);
    assert_eq!(find(&json(&diff)["findings"], "reason", "bigger images")["expected"], true);
    assert_eq!(codes(diff.warnings()), ["unused-expectation"]);
    assert_contains(&diff.warnings()[0].to_string(), "loki");
}

#[test]
fn expecting_one_component_to_go_does_not_excuse_a_run_that_died() {
    let yaml = "expect: [{kind: missing, component: horizon, reason: replaced by skyline}]";
    assert_eq!(
        found(&diff_with(yaml, &full(), &full().without("horizon"))),
        ["(not-reached horizon)"]
    );
    assert_eq!(
        found(&diff_with(yaml, &full(), &full().without("horizon").without("manila"))),
        ["not-reached manila horizon"]
    );
}

#[test]
fn drift_and_swaps_can_be_expected() {
    assert_eq!(
        found(&diff_with(
            "expect: [{kind: drift, reason: smaller nodes}]",
            &full(),
            &full().retimed(|at| at * 1.12)
        )),
        ["(drift)"]
    );
    let swapped = full().moving("staffeln", 60.0);
    assert_eq!(failing(&diff_with("fail-on: moved", &full(), &swapped)), ["moved cinder staffeln"]);
    assert!(
        diff_with(
            "fail-on: moved\nexpect: [{kind: moved, component: staffeln, reason: needs cinder}]",
            &full(),
            &swapped
        )
        .passed()
    );
}

#[test]
fn own_components_come_before_the_catalogue_and_say_so() {
    let yaml = "components:\n- {name: identity, services: [keystone*, 'auth-system/*']}\n- {name: db, api-groups: ['*.percona.com'], role: presence}";
    let document = json(&read_with(&config(yaml), full().text()));
    let shown = |name| {
        ["component", "role", "rule"]
            .map(|key| find(&document["milestones"], "name", name)[key].clone())
    };
    assert_eq!(shown("openstack/keystone-api"), ["identity", "timed", "configuration: keystone*"]);
    assert_eq!(shown("pxc.percona.com"), ["db", "presence", "configuration: *.percona.com"]);
    assert_eq!(shown("openstack/rabbitmq-keystone")[0], "identity");
}

#[test]
fn the_file_in_the_working_directory_applies_and_flags_override_it() {
    let desk = Desk::new();
    let status = |flags| desk.run(&format!("diff stable.log identity.log {flags}")).status;
    desk.write("bootdiff.yaml", "fail-on: [slower]\nthresholds: {min-delta: 5m, components: {kubernetes: {}, secretgen-controller: {}}}\n");
    assert_eq!([status(""), status("--min-delta 30s"), status("--fail-on moved,added")], [0, 1, 1]);
    desk.write("other.yaml", "fail-on: none\n");
    assert_eq!(status("--config other.yaml --min-delta 1s"), 0);
}

#[test]
fn a_mistake_is_refused_with_its_line_and_the_nearest_name() {
    let mistakes = [
        "treshold: {}",
        "thresholds: {min_delta: 5s}",
        "thresholds: {min-delta: 20}",
        "thresholds: {components: {nova: {min-percent: -1}}}",
        "fail-on: [missing, slow]",
        "fail-on: mising",
        "expect: [{kind: missing, component: loki}]",
        "expect: [{kind: gone, reason: why}]",
        "components: [{name: a, service: [b]}]",
        "components: [{name: a, services: ['[b']}]",
        "components: [{name: a, services: [b], role: timd}]",
        "ignore: loki",
        "patterns: [{match: '(a'}]",
        "patterns: [{match: '(?<step>a)', name: $step_done}]",
        "ignore: []\nignore: []",
        "expect: [{kind: missing, up-to: 1m, reason: why}]",
        "budgets: {total: 3600}",
        "patterns: [{match: 'a', marks: duration}]",
        "readers: [{name: ours, recognise: [], patterns: []}]",
    ];
    let message = |yaml: &str| {
        format!(
            "{yaml}\n  {}\n",
            Config::parse("bootdiff.yaml", &format!("# Ours\n{yaml}\n")).unwrap_err()
        )
    };
    insta::assert_snapshot!(mistakes.map(message).concat());
}

#[test]
fn a_stall_of_hours_does_not_hide_the_rest_of_the_run_from_its_budget() {
    let stalled = full().stalled("glance-api", 7200.0);
    assert_eq!(
        found(&diff_with("budgets: {total: 1h}", &full(), &stalled)),
        ["slower glance", "over-budget"]
    );
}

#[test]
fn a_name_with_brackets_can_be_ignored() {
    let apply = |took: u32| {
        let steps = [("aws_vpc.main", 5), ("aws_instance.web[0]", took), ("aws_lb.front", 9)];
        let lines = steps.map(|(name, took)| {
            format!("{name}: Creating...\n{name}: Creation complete after {took}s\n")
        });
        lines.concat() + "Apply complete!\n"
    };
    let against = |yaml| failing(&diff_texts(yaml, &[apply(10)], &apply(55)));
    assert_eq!(against(""), ["slower aws_instance.web[0]"]);
    assert_eq!(against("ignore: ['aws_instance.web[0]']"), NONE);
}
