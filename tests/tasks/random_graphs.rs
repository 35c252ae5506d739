//! Deployments made from random dependency graphs, so that the truth about each is known.

use bootdiff::Diff;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::support::*;

/// Each component's seconds, and the earlier ones that it waits for.
#[derive(Clone, Debug)]
struct Graph(Vec<(u32, Vec<usize>)>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Server,
    Audit,
    Ansible,
}
use Source::{Ansible, Audit, Server};

fn name(index: usize) -> String {
    format!("app{}", char::from(b'a' + index as u8))
}

impl Graph {
    /// Each component's start and end. The fractions keep any two ends apart.
    fn times(&self) -> Vec<(f64, f64)> {
        let mut times: Vec<(f64, f64)> = Vec::new();
        for (index, (seconds, needs)) in self.0.iter().enumerate() {
            let start = needs.iter().map(|&need| times[need].1).fold(10.0, f64::max);
            times.push((start, start + f64::from(*seconds) + f64::from(1 << index) / 10_000.0));
        }
        times
    }

    fn critical_path(&self) -> Vec<String> {
        let times = self.times();
        let last = |among: &[usize]| {
            among.iter().copied().max_by(|&a, &b| times[a].1.total_cmp(&times[b].1))
        };
        let path = std::iter::successors(last(&Vec::from_iter(0..times.len())), |&index| {
            last(&self.0[index].1)
        });
        let mut names: Vec<_> = path.map(name).chain(["kubernetes".into()]).collect();
        names.reverse();
        names
    }

    fn stalled(&self, index: usize, seconds: u32) -> Self {
        let mut graph = self.clone();
        graph.0[index].0 += seconds;
        graph
    }

    fn written(&self, sources: &[Source]) -> String {
        let text = |source: &Source| match source {
            Server => self.server_log(),
            Audit => self.audit_log(),
            Ansible => self.playbooks(),
        };
        sources.iter().map(text).collect()
    }

    fn server_log(&self) -> String {
        let cluster = full().keeping(|record| record.at < 4.0);
        let services = self.times().into_iter().enumerate();
        services
            .fold(cluster, |log, (index, (start, _))| {
                log.with_service(start, &format!("{}/web", name(index)))
            })
            .text()
    }

    fn audit_log(&self) -> String {
        let event = |at: f64, verb: &str, resource: &str, namespace: &str, name: &str| {
            let event = json!({
                "auditID": "0", "stage": "ResponseComplete", "verb": verb, "stageTimestamp": stamp(at),
                "responseStatus": {"code": if verb == "create" { 201 } else { 200 }},
                "objectRef": {"resource": resource, "namespace": namespace, "name": name},
            });
            format!("{event}\n")
        };
        let mut text =
            event(full().when("default/kubernetes"), "create", "services", "default", "kubernetes");
        for (index, (start, end)) in self.times().into_iter().enumerate() {
            let (own, secret) = (name(index), format!("sh.helm.release.v1.{}.v1", name(index)));
            text += &event(start, "create", "secrets", &own, &secret);
            text += &event(start, "create", "services", &own, "web");
            text += &event(end, "update", "secrets", &own, &secret);
        }
        text
    }

    /// Everything is created at once, and each pod waits in an init container. That names what it waits
    /// for only if the needs are `declared`.
    fn dump(&self, is_declared: bool) -> String {
        let times = self.times();
        let apps = self.0.iter().zip(&times).enumerate().flat_map(
            |(index, ((_, needs), (start, end)))| {
                let needs: Vec<_> =
                    needs.iter().filter(|_| is_declared).map(|&need| name(need)).collect();
                objects::app(&name(index), 10.0, &needs, *start, Some(*end))
            },
        );
        objects::dump(apps)
    }

    /// The components that have to wait longer if this one takes `seconds` longer.
    fn held_up_by(&self, index: usize, seconds: u32, least: f64) -> Vec<String> {
        let starts = self.times().into_iter().zip(self.stalled(index, seconds).times());
        starts
            .enumerate()
            .filter(|(_, (was, now))| now.0 - was.0 >= least)
            .map(|(other, _)| name(other))
            .collect()
    }

    /// One playbook for each component, as an orchestrator runs them.
    fn playbooks(&self) -> String {
        let mut lines = Vec::new();
        for (index, (start, end)) in self.times().into_iter().enumerate() {
            let task = format!("TASK [{} : Install] ***", name(index));
            let said = [
                (start, "PLAY [all] ***"),
                (start, &task),
                (end, "changed: [node]"),
                (end, "PLAY RECAP ***"),
            ];
            lines.extend(
                said.map(|(at, text)| (stamp(at), format!("p={index} u=ci n=ansible | {text}"))),
            );
        }
        lines.sort_by(|a, b| a.0.cmp(&b.0));
        lines.into_iter().map(|(stamp, text)| format!("{stamp} {text}\n")).collect()
    }
}

fn graph() -> impl Strategy<Value = Graph> {
    let component = (5..90_u32, prop::collection::vec(any::<Index>(), 0..3));
    prop::collection::vec(component, 3..12).prop_map(|components| {
        let needs = |index: usize, picks: Vec<Index>| {
            picks.iter().filter(|_| index > 0).map(|pick| pick.index(index)).collect()
        };
        Graph(
            components
                .into_iter()
                .enumerate()
                .map(|(index, (seconds, picks))| (seconds, needs(index, picks)))
                .collect(),
        )
    })
}

fn chain() -> impl Strategy<Value = Graph> {
    graph().prop_map(|Graph(all)| {
        Graph(
            all.into_iter()
                .zip(0..)
                .map(|((seconds, _), index)| {
                    (seconds, Vec::from_iter(usize::checked_sub(index, 1)))
                })
                .collect(),
        )
    })
}

const MEASURED: [&[Source]; 6] = [
    &[Audit],
    &[Ansible],
    &[Audit, Server],
    &[Ansible, Server],
    &[Ansible, Audit],
    &[Ansible, Audit, Server],
];

/// Any graph from sources that measure it, or a chain from the server's log alone.
fn deployment() -> impl Strategy<Value = (Graph, &'static [Source])> {
    prop_oneof![3 => (graph(), select(&MEASURED)), 1 => (chain(), select(&MEASURED)), 1 => (chain(), Just(&[Server][..]))]
}

fn between(baseline: &Graph, candidate: &Graph, sources: &[Source]) -> Diff {
    diff_texts("", &[baseline.written(sources)], &candidate.written(sources))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_run_equals_itself_also_once_it_is_saved((graph, sources) in deployment()) {
        let text = graph.written(sources);
        let saved = render(&read(&text), bootdiff::Format::Yaml);
        prop_assert_eq!(found(&diff_texts("", &[text.clone(), saved], &text)), NONE);
    }

    #[test]
    fn the_ledger_sums_to_the_total_and_mirrors(a in graph(), b in graph(), sources in prop_oneof![select(&MEASURED), Just(&[Server][..])]) {
        let document = json(&between(&a, &b, sources));
        let sum: i64 = list(&document["ledger"]).iter().map(|row| micros(&row["delta"])).sum();
        prop_assert_eq!(sum, micros(&document["total"]["candidate"]) - micros(&document["total"]["baseline"]));
        prop_assert_eq!(sum, -micros(&json(&between(&b, &a, sources))["total"]["delta"]));
    }

    #[test]
    fn the_ledger_is_by_how_much_the_run_ended_later((graph, sources) in deployment(), which in any::<Index>(), seconds in 1..600_u32) {
        let stalled = graph.stalled(which.index(graph.0.len() - 1), seconds);
        let end = |graph: &Graph| read(graph.written(sources)).milestones().map(|m| m.end().unwrap_or(m.at())).max().unwrap();
        let document = json(&between(&graph, &stalled, sources));
        let sum: i64 = list(&document["ledger"]).iter().map(|row| micros(&row["delta"])).sum();
        prop_assert_eq!(sum as u128, (end(&stalled) - end(&graph)).as_micros());
    }

    #[test]
    fn one_stall_fails_its_own_component_alone((graph, sources) in deployment(), which in any::<Index>(), seconds in 25..600_u32) {
        // A server's log cannot show how long the last component took.
        let index = which.index(graph.0.len() - usize::from(sources == [Server]));
        let stalled = graph.stalled(index, seconds);
        let diff = between(&graph, &stalled, sources);
        prop_assert_eq!(failing(&diff), [format!("slower {}", name(index))]);
        let document = json(&diff);
        let finding = list(&document["findings"]).iter().find(|finding| finding["fails"] == true).unwrap();
        prop_assert_eq!(micros(&finding["delta"]), i64::from(seconds) * 1_000_000);
        prop_assert_eq!(&finding["critical"], stalled.critical_path().contains(&name(index)));
    }

    #[test]
    fn where_pods_wait_one_stall_is_one_finding_with_its_victims(graph in graph(), is_declared in any::<bool>(), which in any::<Index>(), seconds in 25..600_u32) {
        let index = which.index(graph.0.len());
        let diff = diff_texts("", &[graph.dump(is_declared)], &graph.stalled(index, seconds).dump(is_declared));
        prop_assert_eq!(found(&diff), [format!("slower {}", name(index))]);
        let mut held_up: Vec<String> = serde_json::from_value(json(&diff)["findings"][0]["held_up"].clone()).unwrap();
        held_up.sort();
        prop_assert_eq!(held_up, graph.held_up_by(index, seconds, 10.0));
    }

    #[test]
    fn the_critical_path_follows_what_pods_say_they_wait_for(graph in graph()) {
        let path = json(&read(graph.dump(true)))["critical_path"].clone();
        prop_assert_eq!(&list(&path)[1..], &graph.critical_path()[1..]);
    }

    #[test]
    fn the_critical_path_is_the_graphs((graph, sources) in deployment()) {
        let expected = &graph.critical_path()[usize::from(sources == [Ansible])..];
        prop_assert_eq!(&json(&read(graph.written(sources)))["critical_path"], &json!(expected));
    }

    #[test]
    fn a_second_source_turns_no_right_verdict_wrong(
        (graph, sources) in deployment(),
        second in select(&[Server, Audit, Ansible]),
        which in any::<Index>(),
        seconds in select(&[0, 40, 300]),
    ) {
        prop_assume!(!sources.contains(&second));
        let stalled = graph.stalled(which.index(graph.0.len() - 1), seconds);
        let (right, more) = (failing(&between(&graph, &stalled, sources)), [sources, &[second]].concat());
        prop_assert_eq!(right.len(), usize::from(seconds > 0));
        for (baseline, candidate) in [(sources, &more[..]), (&more, sources), (&more, &more)] {
            prop_assert_eq!(&failing_as_far_as_checked(&diff_texts("", &[graph.written(baseline)], &stalled.written(candidate))), &right);
        }
    }
}
