#![no_main]

const BASE: &str = include_str!("../../data/nmt-table.txt");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jmhstat_fuzz::exercise("", bytes, BASE));
