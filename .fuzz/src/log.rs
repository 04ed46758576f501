#![no_main]

const BASE: &str = include_str!("../../data/runs/warmup-forks.log");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jmhstat_fuzz::exercise("# JMH version: 1.37\n", bytes, BASE));
