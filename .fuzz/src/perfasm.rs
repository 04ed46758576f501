#![no_main]

const START: &str = "Result \"a.B.c\":\n 90.000 ±(99.9%) 0.100 ns/op\nPrintAssembly processed: 1\n";
const BASE: &str = "Result \"a.B.c\":\n 1.000 ±(99.9%) 0.100 ns/op\n....[Hottest Methods]....\n 100.00%  c2  a.B::c\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jmhstat_fuzz::exercise(START, bytes, BASE));
