//! Any bytes as a run: containers, envelopes, stamps and every source.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let config = bootdiff::Config::default();
    if let Ok(run) = config.loader().read("run", bytes) {
        bootdiff_fuzz::one(&run, &config);
    }
});
