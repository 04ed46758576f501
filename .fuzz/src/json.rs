#![no_main]

const BASE: &str = include_str!("../../data/runs/warmup-forks.json");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jmhstat_fuzz::exercise("", bytes, BASE));
