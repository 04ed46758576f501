use super::*;

const SAMPLE: &[u8] = include_bytes!("../../../tests/fixtures/classes/Sample.class");

fn bodies(bytes: &[u8]) -> Vec<u64> {
    Outline::of(bytes).unwrap().methods.iter().map(|method| method.body).collect()
}

/// The names of the methods whose bodies are not those of the sample.
fn changed_in(bytes: &[u8]) -> Vec<String> {
    let methods = Outline::of(SAMPLE).unwrap().methods.into_iter().zip(bodies(bytes));
    methods
        .filter(|(method, body)| method.body != *body)
        .map(|(method, _)| method.name().to_owned())
        .collect()
}

fn replaced(old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = memchr::memmem::find(SAMPLE, old).unwrap();
    [&SAMPLE[..start], new, &SAMPLE[start + old.len()..]].concat()
}

#[test]
fn the_outline_has_what_javap_shows() {
    let sample = Outline::of(SAMPLE).unwrap();
    assert_eq!(sample.supertypes, ["java/lang/Record", "java/lang/Comparable"]);
    assert!(sample.names_class_files && sample.private_static_fields.keys().eq(["SEED"]));
    let lambda = Use::Call {
        class: "Sample".into(),
        method: "lambda$compareTo$0(LSample;)I".into(),
        is_virtual: true,
    };
    assert_eq!(sample.methods[1].signature, "compareTo(LSample;)I");
    assert!(sample.methods[1].uses.contains(&lambda), "{:?}", sample.methods[1].uses);
}

#[test]
fn a_method_changes_with_its_constants_and_not_with_the_number_of_a_lambda() {
    assert_eq!(changed_in(&replaced(b"few ", b"one ")), ["describe"]);
    assert_eq!(changed_in(&replaced(&1_234_567_890_123_u64.to_be_bytes(), &[7; 8])), ["describe"]);
    assert_eq!(changed_in(&replaced(b"lambda$compareTo$0", b"lambda$compareTo$7")), [""; 0]);
}

#[test]
fn a_tripwire_replaces_one_body_and_no_other() {
    assert_eq!(
        changed_in(&with_tripwires(SAMPLE, &[(1, "tripped".to_owned())].into()).unwrap()),
        ["compareTo"]
    );
}

#[test]
fn what_is_cut_off_or_of_an_unknown_kind_cannot_be_read() {
    assert!((0..SAMPLE.len()).all(|length| Outline::of(&SAMPLE[..length]).is_none()));
    assert!(Outline::of(&replaced(b"SourceFile", b"FutureFile")).is_none());
}

#[test]
fn whatever_damaged_class_can_be_read_can_still_be_read_with_a_tripwire() {
    let (mut random, mut copies) = (fastrand::Rng::with_seed(24), 0);
    for _ in 0..3000 {
        let mut bytes = SAMPLE.to_vec();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..SAMPLE.len())] = random.u8(..);
        }
        let copy = Outline::of(&bytes).and_then(|_| with_tripwires(&bytes, &[(2, String::new())].into()));
        copies += copy.map_or(0, |copy| usize::from(!bodies(&copy).is_empty()));
    }
    assert!(copies > 100, "{copies}");
}
