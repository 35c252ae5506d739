//! Several runs, separated by form feeds, through every comparison and report.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let config = bootdiff::Config::default();
    let runs = bytes.split(|&b| b == 0x0c).filter_map(|log| config.loader().read("run", log).ok());
    bootdiff_fuzz::many(&runs.take(7).collect::<Vec<_>>(), &config);
});
