use std::collections::BTreeSet;
use std::io::Read;

use bootdiff::{Config, Diff, FindingKind};
use chrono::NaiveDateTime;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

fn sample() -> impl Strategy<Value = Log> {
    select(&["stable", "full", "identity", "parallel"]).prop_map(Log::sample)
}

fn services(log: &Log) -> Vec<String> {
    let names =
        log.0.iter().filter_map(|record| record.text.split("service=").nth(1)?.split(' ').next());
    names.skip(2).map(Into::into).collect()
}

/// A sample with some of its Services stalled, moved and, if `lossy`, gone.
fn changed(log: Log, lossy: bool) -> impl Strategy<Value = Log> {
    prop::collection::vec((0..2 + u8::from(lossy), any::<Index>(), 1..300_u32), 0..6).prop_map(
        move |changes| {
            changes.into_iter().fold(log.clone(), |log, (change, index, seconds)| {
                let service = index.get(&services(&log)).clone();
                match change {
                    0 => log.stalled(&service, seconds.into()),
                    1 => log.moving(&service, seconds.into()),
                    _ => log.without(&service),
                }
            })
        },
    )
}

fn any_run() -> impl Strategy<Value = Log> {
    sample().prop_flat_map(|log| changed(log, true))
}

fn named(diff: &Diff, kind: FindingKind) -> BTreeSet<&str> {
    diff.findings()
        .iter()
        .filter(|f| f.kind() == kind)
        .flat_map(bootdiff::Finding::components)
        .collect()
}

/// Records that are hard to tell from their surroundings.
fn awkward() -> Log {
    let ghost = r#"I0302 09:05:00.000000       1 alloc.go:330] "allocated clusterIPs" service="ghost/ghost""#;
    (full().with(
        100.0,
        'E',
        &format!("status.go:71] \"Refused\" body={:?} code=400", format!("was: {ghost}")),
    ))
    .with(
        200.0,
        'E',
        &format!(
            "status.go:71] \"Unhandled Error\" err=<\n\tthe pod said\n\t{ghost}\n > logger=\"x\""
        ),
    )
    .with(300.0, 'E', "status.go:71] an odd quote: \" and\na second line")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_run_equals_itself(run in any_run()) {
        prop_assert_eq!(found(&diff(&run, &run)), NONE);
    }

    #[test]
    fn swapping_the_runs_mirrors_presence_and_order(a in any_run(), b in any_run()) {
        use FindingKind::*;
        let (there, back) = (diff(&a, &b), diff(&b, &a));
        // A parallel baseline has no order to keep.
        let is_parallel = codes(there.warnings()).contains(&"parallel");
        for (kind, mirror) in [(Missing, Added), (NotReached, BeyondBaseline), (Moved, Moved)].into_iter().take(if is_parallel { 2 } else { 3 }) {
            prop_assert_eq!(named(&there, kind), named(&back, mirror));
        }
    }

    // Beside a newcomer and in a parallel run, timing is one-sided on purpose.
    #[test]
    fn swapping_the_runs_mirrors_timing(
        (a, b) in sample().prop_flat_map(|log| (changed(log.clone(), false), changed(log, false)))
    ) {
        let (there, back) = (diff(&a, &b), diff(&b, &a));
        prop_assume!(!codes(there.warnings()).contains(&"parallel"));
        prop_assert_eq!(named(&there, FindingKind::Slower), named(&back, FindingKind::Faster));
    }

    #[test]
    fn a_run_passes_against_a_few_baselines_that_include_it(
        (run, others) in sample().prop_flat_map(|log| (changed(log.clone(), false), prop::collection::vec(changed(log, false), 1..4)))
    ) {
        let baselines: Vec<_> = others.iter().chain([&run]).map(Log::text).collect();
        let diff = diff_texts("", &baselines, &run.text());
        prop_assume!(!codes(diff.warnings()).contains(&"parallel"));
        prop_assert_eq!(failing(&diff), NONE);
    }



    #[test]
    fn cutting_the_end_fails_only_as_not_reached(run in any_run(), cut in any::<Index>()) {
        let text = run.text();
        let (first, last) = (text.find("daemonsets").unwrap(), text.rfind("service=").unwrap());
        let diff = diff_texts("", std::slice::from_ref(&text), &text[..first + cut.index(last - first)]);
        let kinds: Vec<_> = diff.findings().iter().filter(|f| f.fails()).map(bootdiff::Finding::kind).collect();
        prop_assert_eq!(kinds, [FindingKind::NotReached]);
    }

    #[test]
    fn one_stall_gives_one_finding(after in any::<Index>(), seconds in 60..1800_u32) {
        let run = full();
        let (first, last) = (run.when("kube-dns"), run.when("horizon-int"));
        let times: Vec<_> = run.0.iter().map(|record| record.at).filter(|at| (first..last).contains(at)).collect();
        let point = *after.get(&times);
        let stalled = run.clone().retimed(|at| if at > point { at + f64::from(seconds) } else { at });
        let document = json(&diff(&run, &stalled));
        prop_assert_eq!(list(&document["findings"]).len(), 1);
        prop_assert_eq!(&document["findings"][0]["kind"], "slower");
        prop_assert_eq!(micros(&document["findings"][0]["delta"]), i64::from(seconds) * 1_000_000);
    }

    #[test]
    fn wrapping_flattening_compressing_and_splitting_change_nothing(
        is_flat in any::<bool>(),
        layers in prop::collection::vec(select(&envelopes::ALL), 0..3),
        compress in select(&[|bytes| bytes, gzip, zstd, xz] as &[fn(Vec<u8>) -> Vec<u8>]),
        member_split in any::<Index>(),
        read_split in any::<Index>(),
    ) {
        let wrap = |time: NaiveDateTime, line: &str| {
            layers.iter().fold(line.to_owned(), |text, (_, envelope)| {
                text.lines().map(|line| envelope(time, line)).collect::<Vec<_>>().join("\n")
            })
        };
        let text = match is_flat {
            true => wrap(log::moment(2026, 3, 2, 9, 0), &awkward().text().split_whitespace().collect::<Vec<_>>().join(" ")),
            false => awkward().wrapped(wrap),
        };
        let (first, second) = text.as_bytes().split_at(member_split.index(text.len()));
        let bytes = [compress(first.to_vec()), compress(second.to_vec())].concat();
        let (early, late) = bytes.split_at(read_split.index(bytes.len()));
        let timeline = Config::default().loader().read("run", early.chain(late)).unwrap();
        prop_assert_eq!(facts(&timeline), facts(&read(awkward().text())));
        prop_assert!(!facts(&timeline).iter().any(|fact| fact.contains(r#""ghost/ghost" "ghost""#)));
    }
}
