//! Any configuration, applied to two small runs.
#![no_main]

const LOG: &str = include_str!("../../testdata/openstack/cut-short.log");

libfuzzer_sys::fuzz_target!(|yaml: &str| {
    if let Ok(config) = bootdiff::Config::parse("bootdiff.yaml", yaml) {
        let tail = &LOG[LOG.len() - 2000..];
        let runs = [tail, &tail[..1500]].map(|log| config.loader().read("run", log.as_bytes()));
        bootdiff_fuzz::many(&runs.into_iter().flatten().collect::<Vec<_>>(), &config);
    }
});
