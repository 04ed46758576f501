#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/jvm/class_file/mod.rs"]
mod class_file;

use class_file::{Outline, with_tripwires};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(original) = Outline::of(bytes) else { return };
    for index in 0..original.methods.len().min(4) {
        if let Some(copy) = with_tripwires(bytes, &[(index, "tripped".to_owned())].into()) {
            let copy = Outline::of(&copy).expect("a copy can be read too");
            assert_eq!((copy.shape, copy.methods.len()), (original.shape, original.methods.len()));
        }
    }
});
