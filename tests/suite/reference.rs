//! Statistics, verdicts and exit codes against `data/cases/expected.json`, which SciPy computed.

use crate::common::*;
use serde_json::Value;
use std::path::Path;

/// Whether `got` has all that `want` does. A list in `want` is a choice.
fn fits(want: &Value, got: &Value) -> bool {
    match (want, got.as_f64()) {
        (Value::Object(fields), _) => fields.iter().all(|(name, want)| fits(want, &got[name])),
        (Value::Array(choices), _) => choices.contains(got),
        (Value::Number(want), Some(got)) => {
            let want = want.as_f64().unwrap();
            (got - want).abs() <= 1e-6 * want.abs() || (want == 0.0 && got.abs() < 1e-9)
        }
        _ => want == got,
    }
}

#[test]
fn every_reference_case_holds() {
    let cases: Vec<Value> = serde_json::from_str(&data("cases/expected.json")).unwrap();
    assert!(cases.len() > 40);
    for case in cases {
        let args: Vec<&str> =
            case["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()).collect();
        let line = args.join(" ") + " --format json";
        let ran = Ran::from(command(&Path::new(ROOT).join("data/cases"), &line).output().unwrap());
        assert!(fits(&case["exit"], &ran.code.into()), "{line}: exit {} {}", ran.code, ran.err);
        let says = case["says"].as_str().unwrap_or_default();
        assert!((ran.err.clone() + &ran.out).to_lowercase().contains(says), "{line}");
        let Some(wanted) = case["comparisons"].as_array() else { continue };
        let report = ran.json();
        let rows = report["comparisons"].as_array().unwrap();
        assert_eq!(rows.len(), wanted.len(), "{line}");
        for want in wanted {
            let is_named =
                |row: &&Value| row["benchmark"].as_str().unwrap().rsplit('.').next() == want[0].as_str();
            let row = rows.iter().filter(is_named).find(|row| fits(&want[1], row)).unwrap();
            assert!(fits(&want[2], row), "{line}:\n{row}\nis not\n{want}");
        }
        for (variant, want) in case["overall"].as_object().into_iter().flatten() {
            let all = report["overall"].as_array().unwrap();
            assert!(all.iter().any(|own| own["variant"] == *variant && fits(want, own)), "{line}: {variant}");
        }
    }
}

#[test]
fn the_nmt_log_flags_every_allocating_row_and_no_other() {
    let report = jmhstat("gate $RUNS/nmt-classes-rerun.log --format json").ends(1, &[]).json();
    assert_eq!(report["comparisons"].as_array().unwrap().len(), 12);
    for row in report["comparisons"].as_array().unwrap() {
        assert_eq!(row["fails"], !row["benchmark"].as_str().unwrap().ends_with("noNativeAlloc"));
    }
    // 2188.425 / 1219.485, by hand from the log's table.
    assert_near(&report["steps"][0]["overhead"]["estimate"], 0.794548, 1e-6);
}
