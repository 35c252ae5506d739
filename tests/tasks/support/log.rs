//! A sample run as a list of records, to be changed and written out again.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

#[derive(Clone, Debug)]
pub struct Record {
    /// Seconds from the first record.
    pub at: f64,
    pub severity: char,
    /// `file:line] message`.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Log(pub Vec<Record>);

pub fn moment(year: i32, month: u32, day: u32, hour: u32, minute: u32) -> NaiveDateTime {
    NaiveDate::from_ymd_opt(year, month, day).unwrap().and_hms_opt(hour, minute, 0).unwrap()
}

impl Log {
    /// One of `testdata/openstack`.
    pub fn sample(name: &str) -> Self {
        let path = format!("{}/testdata/openstack/{name}.log", env!("CARGO_MANIFEST_DIR"));
        let record = |line: &str| {
            let time: NaiveTime = line[6..21].parse().unwrap();
            let at = (time - NaiveTime::from_hms_opt(9, 0, 0).unwrap()).as_seconds_f64();
            Record { at, severity: line.chars().next().unwrap(), text: line[30..].into() }
        };
        Self(std::fs::read_to_string(path).unwrap().lines().map(record).collect())
    }

    pub fn when(&self, text: &str) -> f64 {
        self.0.iter().find(|record| record.text.contains(text)).expect(text).at
    }

    pub fn retimed(mut self, mut time: impl FnMut(f64) -> f64) -> Self {
        self.0.iter_mut().for_each(|record| record.at = time(record.at));
        self
    }

    /// Everything after the first record that holds `text` comes later.
    pub fn stalled(self, text: &str, seconds: f64) -> Self {
        let point = self.when(text);
        self.retimed(|at| if at > point { at + seconds } else { at })
    }

    pub fn keeping(mut self, keep: impl Fn(&Record) -> bool) -> Self {
        self.0.retain(keep);
        self
    }

    pub fn without(self, text: &str) -> Self {
        self.keeping(|record| !record.text.contains(text))
    }

    pub fn replacing(mut self, old: &str, new: &str) -> Self {
        self.0.iter_mut().for_each(|record| record.text = record.text.replace(old, new));
        self
    }

    pub fn with(mut self, at: f64, severity: char, text: &str) -> Self {
        self.0.push(Record { at, severity, text: text.into() });
        self.0.sort_by(|a, b| a.at.total_cmp(&b.at));
        self
    }

    pub fn with_service(self, at: f64, name: &str) -> Self {
        self.with(
            at,
            'I',
            &format!(r#"alloc.go:330] "allocated clusterIPs" service="{name}" clusterIPs={{}}"#),
        )
    }

    /// Moves the records that hold `text`, and leaves all others where they are.
    pub fn moving(mut self, text: &str, by: f64) -> Self {
        self.0
            .iter_mut()
            .filter(|record| record.text.contains(text))
            .for_each(|record| record.at += by);
        self.0.sort_by(|a, b| a.at.total_cmp(&b.at));
        self
    }

    /// Each line passes through `wrap` with its time, which is the local time of its header.
    pub fn written(
        &self,
        start: NaiveDateTime,
        wrap: impl Fn(NaiveDateTime, &str) -> String,
    ) -> String {
        let mut out = String::new();
        for Record { at, severity, text } in &self.0 {
            let time = start + TimeDelta::microseconds((at * 1e6).round() as i64);
            for line in
                format!("{severity}{}       1 {text}", time.format("%m%d %H:%M:%S%.6f")).lines()
            {
                out += &(wrap(time, line) + "\n");
            }
        }
        out
    }

    pub fn wrapped(&self, wrap: impl Fn(NaiveDateTime, &str) -> String) -> String {
        self.written(moment(2026, 3, 2, 9, 0), wrap)
    }

    pub fn text(&self) -> String {
        self.wrapped(|_, line| line.into())
    }
}
