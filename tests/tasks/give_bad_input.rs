use std::io::{Read, repeat};

use bootdiff::Config;

use crate::support::*;

const MIB: usize = 1 << 20;

#[test]
fn each_refusal_names_the_file_the_cause_and_the_remedy() {
    let desk = Desk::new();
    let bare: String = full()
        .0
        .iter()
        .map(|record| format!("{}\n", record.text.split_once("] ").unwrap().1))
        .collect();
    desk.write("empty.log", "\n").write("notes.txt", "hello\n").write("bare.log", bare);
    desk.write("scheduler.log", "I0302 09:00:00.000000 1 server.go:1] Version: v1.20.3\n");
    desk.write("next.yaml", "schema: bootdiff/timeline/v99\nmilestones: {}\n");
    desk.write("untimed.txt", "PLAY [all] ***\nTASK [a : b] ***\nok: [node]\n");
    desk.write("early.log", full().keeping(|record| record.at < 4.0).text());
    desk.write("playbook.log", recorded("ansible/base.log"));
    desk.run("diff stable.log full.log -o report.json");
    let files = [
        "absent.log", "empty.log", "notes.txt", "bare.log", "scheduler.log", "next.yaml",
        "untimed.txt", "early.log", "playbook.log", "report.json",
    ];
    let calls = files.map(|file| format!("diff full.log {file}")).into_iter();
    let calls = calls.chain(
        [
            "diff - -",
            "matrix full.log",
            "diff full.log full.log --fail-on none,moved",
            "diff full.log full.log --min-percent nan",
        ]
        .map(Into::into),
    );
    insta::assert_snapshot!(calls.map(|call| desk.refusal(&call)).collect::<String>());
}

fn outcome(input: impl Read) -> Result<(), String> {
    Config::default().loader().read("run.log", input).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_record_may_take_sixteen_mebibytes() {
    let text = full().text();
    let with_line = |bytes: usize| {
        outcome(repeat(b'x').take(bytes as u64).chain(&b"\n"[..]).chain(text.as_bytes()))
    };
    assert_eq!(with_line(16 * MIB), Ok(()));
    assert_contains(
        &with_line(16 * MIB + 1).unwrap_err(),
        "line 1 holds a record longer than the limit of 16 MiB",
    );

    let piece = format!("2026-03-02T09:00:00Z stderr P {}\n", "x".repeat(MIB));
    assert_contains(&refusal(piece.repeat(17)), "longer than the limit");
}

#[test]
fn a_run_may_have_a_hundred_thousand_milestones() {
    let line =
        |n| format!("I0302 09:00:00.000000 1 a.go:1] quota admission added evaluator for: r{n}\n");
    let text: String = (0..100_000).map(line).collect();
    assert_eq!(outcome(text.as_bytes()), Ok(()));
    assert_contains(&refusal(text + &line(100_000)), "more milestones than the limit of 100000");
}

#[test]
fn archives_may_nest_eight_deep() {
    let nested = |depth| (0..depth).fold(full().text().into_bytes(), |bytes, _| gzip(bytes));
    assert_eq!(outcome(&nested(8)[..]), Ok(()));
    assert_contains(&refusal(nested(9)), "nested deeper than the limit of 8");
}

#[test]
fn a_compression_bomb_is_refused() {
    let bomb = gzip(gzip([vec![b'x'; 100_000], vec![b'\n']].concat().repeat(10)).repeat(100));
    assert_contains(&refusal(bomb), "expands past the limit of 1000 times its size");
}

#[test]
fn an_alias_bomb_is_refused() {
    let level =
        |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let bomb = format!(
        "schema: bootdiff/timeline/v1\na0: &a0 [x]\n{}",
        (1..12).map(level).collect::<String>()
    );
    assert_contains(&refusal(bomb), "alias");
}

#[test]
fn a_configuration_may_take_one_mebibyte() {
    let desk = Desk::new();
    assert_eq!(desk.write("bootdiff.yaml", "\n".repeat(MIB)).run("timeline full.log").status, 0);
    assert_contains(
        &desk.write("bootdiff.yaml", "\n".repeat(MIB + 1)).refusal("timeline full.log"),
        "limit of 1 MiB",
    );
}

#[test]
fn an_impossible_date_never_makes_a_timeline_that_cannot_be_saved() {
    let playbook = recorded("ansible/base.log");
    assert_contains(
        &refusal(playbook.replacen("2026-12-25", "2926-12-25", 1)),
        "over sixty years apart",
    );
    let objects = recorded("stack/serial/crash-loop/objects.json.gz");
    let events = recorded("stack/serial/crash-loop/events.json.gz");
    let mut events: serde_json::Value = serde_json::from_str(&events).unwrap();
    for event in events["items"].as_array_mut().unwrap() {
        if event["reason"] == "BackOff" {
            event["firstTimestamp"] = "4052-12-25T15:22:49Z".into();
        }
    }
    assert_contains(&refusal(format!("{objects}\n{events}")), "over sixty years apart");
    let unset = |time, line: &str| envelopes::cri(time, line).replace("2026-03-02T", "0001-01-01T");
    assert_eq!(facts(&read(full().wrapped(unset))), facts(&read(full().text())));
}

#[test]
fn a_decompressor_gets_no_gigabyte_of_memory() {
    let zstd_header_for_a_gibibyte = [0x28, 0xb5, 0x2f, 0xfd, 0, (30 - 10) << 3];
    assert_contains(&refusal(zstd_header_for_a_gibibyte), "window over the limit of 256 MiB");
}
