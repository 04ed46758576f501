//! Screening and confirming with real JMH. These tests need Java and Maven.

use crate::common::*;
use crate::java::{JMH, compile, versions};
use serde_json::{Value, json};

/// The first three changes cost next to nothing until the optimising compiler has been at the code.
const SOURCE: &str = "package lab;
    import org.openjdk.jmh.annotations.*;
    @State(Scope.Thread) @Warmup(iterations = 6, time = 1) @Measurement(iterations = 3, time = 1)
    public class Speed {
        int[] from = new int[1024], to = new int[1024];
        int never = -1;
        long start = System.nanoTime();
        static Object last;

        @Benchmark public int[] vectorised() {
            int[] from = this.from, to = this.to;
            for (int i = 0; i < from.length; i++) { «|if (from[i] == never) break;» to[i] = from[i] * 3 + 1; }
            return to;
        }

        «|@CompilerControl(CompilerControl.Mode.DONT_INLINE)» static int add(int sum, int value) { return sum + value; }

        @Benchmark public int inlined() {
            int sum = 0;
            for (int value : from) sum = add(sum, value);
            return sum;
        }

        @Benchmark public int escaped() {
            int sum = 0;
            for (int value : from) { int[] pair = {sum, value}; «|last = pair;» sum = pair[0] + pair[1]; }
            return sum;
        }

        @Benchmark public long warmsUpSlowly() {
            int steps = System.nanoTime() - start < 4_000_000_000L ? «1000|4000» : 1000;
            long sum = never;
            for (int step = 0; step < steps; step++) sum = sum * 17 + (sum >>> 5);
            return sum;
        }

        @Benchmark public long unchanged() {
            long sum = never;
            for (int step = 0; step < 1000; step++) sum = sum * 17 + (sum >>> 5);
            return sum;
        }
    }";

#[test]
#[ignore = "needs Java"]
fn a_screen_sees_what_only_optimised_code_shows_and_a_slow_warm_up_does_not_fail() {
    let dir = Dir::new();
    versions(SOURCE).iter().for_each(|(side, source)| compile(&dir, side, "Speed", source, ""));
    let _alone = crate::measuring::machine();
    let line = format!(
        "run 'old=old:{jmh}' 'new=new:{jmh}' --lengths screen --all --threshold 40% --max-forks 8",
        jmh = *JMH
    );
    dir.run(&line).ends(1, &["to screen them", "confirming, round 2", "cleared by short forks"]);

    let report = dir.json("gate jmhstat-run");
    let rows = report["comparisons"].as_array().unwrap().iter().map(|row| {
        (row["benchmark"].as_str().unwrap().replace("lab.Speed.", ""), json!([row["stage"], row["fails"]]))
    });
    let expected = json!({
        "vectorised": ["confirm", true], "inlined": ["confirm", true], "escaped": ["confirm", true],
        "warmsUpSlowly": ["confirm", false], "unchanged": ["screen", false],
    });
    assert_eq!(Value::Object(rows.collect()), expected, "{report}");

    // A fork of the screen ends long before the 120 turns of its own measurement.
    let screen: Value = serde_json::from_str(&dir.read("jmhstat-run/screen/old.json")).unwrap();
    assert!(
        screen.as_array().unwrap().iter().all(|fork| fork["primaryMetric"]["jmhstatTurns"]
            .as_array()
            .unwrap()
            .len()
            < 40)
    );
    dir.run("gate jmhstat-run --against jmhstat-run").ends(2, &["--lengths own"]);
    dir.run("record jmhstat-run --to history").ends(2, &["--lengths own"]);
}
