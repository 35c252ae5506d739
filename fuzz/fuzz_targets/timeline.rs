//! A saved timeline with any values in it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let config = bootdiff::Config::default();
    if let Ok(run) =
        config.loader().read("run", &[b"schema: bootdiff/timeline/v1\n", bytes].concat()[..])
    {
        bootdiff_fuzz::one(&run, &config);
        bootdiff_fuzz::render(&run);
        bootdiff_fuzz::many(&[run.clone(), run], &config);
    }
});
