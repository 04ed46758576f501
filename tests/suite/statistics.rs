//! Properties of the statistics, on simulated forks and through the library.

use crate::common::*;
use fastrand::Rng;
use jmhstat::{Format, Options, Reader, Verdict};
use serde_json::Value;

type Forks = Vec<Vec<f64>>;

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Each JVM settles within `noise` of `level`, and its iterations scatter by 2%.
fn measure(rng: &mut Rng, level: f64, forks: usize, noise: f64) -> Forks {
    let fork = |_| {
        let own = level * (1.0 + noise * normal(rng));
        (0..5).map(|_| own * (1.0 + 0.02 * normal(rng))).collect()
    };
    (0..forks).map(fork).collect()
}

fn random_side(rng: &mut Rng) -> Vec<Forks> {
    let one = |_| {
        let (level, forks) = (80.0 + 40.0 * rng.f64(), rng.usize(1..8));
        measure(rng, level, forks, 0.03)
    };
    (0..200).map(one).collect()
}

fn records(side: &[Forks], unit: &str, convert: impl Fn(f64) -> f64) -> Vec<Value> {
    let converted = |forks: &Forks| {
        forks.iter().map(|fork| fork.iter().copied().map(&convert).collect()).collect::<Forks>()
    };
    side.iter()
        .enumerate()
        .map(|(index, forks)| record(&format!("a.B.m{index}"), unit, &converted(forks)))
        .collect()
}

fn compare(sides: [Vec<Value>; 2]) -> jmhstat::Report {
    let inputs = sides.map(|records| Reader::new().read("side", file(records).as_bytes()).unwrap());
    jmhstat::compare(&inputs, &Options::default()).unwrap()
}

fn in_nanoseconds(sides: [&[Forks]; 2]) -> jmhstat::Report {
    compare(sides.map(|side| records(side, "ns/op", |value| value)))
}

fn rows(report: &jmhstat::Report) -> Vec<Value> {
    serde_json::from_value(
        serde_json::from_str::<Value>(&report.render(Format::Json)).unwrap()["comparisons"].take(),
    )
    .unwrap()
}

#[test]
fn swapping_the_sides_inverts_the_ratio() {
    let mut rng = Rng::with_seed(1);
    let (a, b) = (random_side(&mut rng), random_side(&mut rng));
    for (forth, back) in rows(&in_nanoseconds([&a, &b])).iter().zip(rows(&in_nanoseconds([&b, &a]))) {
        for (end, other) in [("estimate", "estimate"), ("low", "high"), ("high", "low")] {
            assert_near(
                &forth["overhead"][end],
                1.0 / (1.0 + back["overhead"][other].as_f64().unwrap()) - 1.0,
                1e-9,
            );
        }
        assert_near(&forth["welch"]["p_adjusted"], back["welch"]["p_adjusted"].as_f64().unwrap(), 1e-9);
        assert_eq!(forth["verdict"] == "regressed", back["verdict"] == "improved");
    }
}

#[test]
fn units_and_the_order_of_rows_change_nothing() {
    let mut rng = Rng::with_seed(2);
    let (a, b) = (random_side(&mut rng), random_side(&mut rng));
    let mut shuffled = records(&b, "ms/op", |value| value / 1e6);
    rng.shuffle(&mut shuffled);
    let other = rows(&compare([records(&a, "us/op", |value| value / 1e3), shuffled]));
    for (want, got) in rows(&in_nanoseconds([&a, &b])).iter().zip(other) {
        assert_eq!((&want["benchmark"], &want["verdict"]), (&got["benchmark"], &got["verdict"]));
        for field in ["/overhead/low", "/overhead/high", "/welch/p_adjusted", "/pooled/p_adjusted"] {
            assert_near(got.pointer(field).unwrap(), want.pointer(field).unwrap().as_f64().unwrap(), 1e-9);
        }
    }
}

#[test]
fn less_throughput_is_a_positive_overhead() {
    let mut rng = Rng::with_seed(3);
    let sides =
        [100.0, 50.0].map(|level| records(&[measure(&mut rng, level, 5, 0.001)], "ops/s", |value| value));
    let row = &rows(&compare(sides))[0];
    assert_near(&row["overhead"]["estimate"], 1.0, 0.05);
    assert_near(&row["change"], -0.5, 0.02);
    assert_eq!(row["verdict"], "regressed");
}

#[test]
fn a_whole_suite_can_regress_where_no_row_does() {
    let open =
        |name: &str| Reader::new().open(format!("{ROOT}/data/cases/whole-suite-slower/{name}.json")).unwrap();
    let report = jmhstat::compare(&["base", "new"].map(open), &Options::default()).unwrap();
    assert!(
        !report.passed()
            && report.incidents().is_empty()
            && report.comparisons().iter().all(|row| !row.fails())
    );
    assert_eq!(report.overall("new").unwrap().1, Verdict::Regressed);
}

#[test]
fn the_interval_excludes_zero_exactly_when_p_is_below_alpha() {
    let mut rng = Rng::with_seed(4);
    let rows = rows(&in_nanoseconds([&random_side(&mut rng), &random_side(&mut rng)]));
    let is_significant = |row: &&Value| row["welch"]["p"].as_f64().unwrap() < 0.05;
    for row in &rows {
        let [low, high] = ["low", "high"].map(|end| row["overhead"][end].as_f64().unwrap());
        assert_eq!(low > 0.0 || high < 0.0, is_significant(&row));
    }
    assert!((40..160).contains(&rows.iter().filter(is_significant).count()));
}

#[test]
fn intervals_cover_the_truth_95_times_in_100_and_are_no_wider_than_they_need_be() {
    let mut rng = Rng::with_seed(5);
    for forks in [1, 2, 3, 5] {
        let [a, b] = [100.0, 120.0]
            .map(|level| (0..2000).map(|_| measure(&mut rng, level, forks, 0.04)).collect::<Vec<_>>());
        let covers = |row: &&jmhstat::Comparison| {
            row.overhead().is_some_and(|own| own.low < Some(0.2) && Some(0.2) < own.high)
        };
        let report = in_nanoseconds([&a, &b]);
        let covered = report.comparisons().iter().filter(covers).count();
        assert!(covered >= 1900, "{forks} forks: {covered} of 2000");

        // The true error of the log ratio is 0.041·√(2/forks), and t(0.975, 8) is 2.306. Below five forks the
        // assumed noise of 6% may widen that by up to 0.06/0.041.
        let half_widths = report.comparisons().iter().filter_map(|row| {
            let overhead = row.overhead()?;
            Some((overhead.high?.ln_1p() - overhead.low?.ln_1p()) / 2.0)
        });
        let times_ideal = half_widths.sum::<f64>() / 2000.0 / (2.306 * 0.041 * (2.0 / forks as f64).sqrt());
        assert!(
            (0.9..if forks < 5 { 1.5 } else { 1.1 }).contains(&times_ideal),
            "{forks} forks: {times_ideal}"
        );
    }
}

/// The advice is followed in a fresh measurement of the same suite. `docs/statistics.md` has the shares.
#[test]
fn the_advised_forks_settle_most_rows() {
    let mut rng = Rng::with_seed(6);
    for first in [2, 5] {
        let (mut advised, mut settled) = (0, 0);
        for _ in 0..30 {
            let truths: Vec<(f64, f64)> =
                (0..20).map(|index| ([1.0, 1.0, 1.1, 1.2][index % 4], 0.02 + 0.08 * rng.f64())).collect();
            let mut run = |forks: &[usize]| {
                let [a, b] = [0, 1].map(|power| {
                    let one = |((slowdown, noise), forks): (&(f64, f64), &usize)| {
                        measure(&mut rng, slowdown.powi(power), *forks, *noise)
                    };
                    truths.iter().zip(forks).map(one).collect::<Vec<_>>()
                });
                in_nanoseconds([&a, &b])
            };
            let advice: Vec<Option<u64>> =
                rows(&run(&[first; 20])).iter().map(|row| row["forks_needed"].as_u64()).collect();
            let again = run(&advice
                .iter()
                .map(|forks| forks.map_or(first, |forks| forks as usize))
                .collect::<Vec<_>>());
            for (row, _) in again.comparisons().iter().zip(advice).filter(|(_, advice)| advice.is_some()) {
                advised += 1;
                settled += usize::from(!matches!(row.verdict(), Verdict::Suspect | Verdict::Inconclusive));
            }
        }
        println!("after {first} forks: {settled} of {advised} rows settled");
        assert!(advised > 100 && settled * 100 >= advised * 70, "{settled} of {advised}");
    }
}
