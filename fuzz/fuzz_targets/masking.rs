//! Any text, through the masking. It must come to rest, or a timeline would change each time that it is saved.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let line = text.lines().next().unwrap_or_default();
    let once = bootdiff::inert(line);
    assert_eq!(bootdiff::inert(&once), once);
});
