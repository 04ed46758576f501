//! Student's t distribution: two-sided tails and their inverse.
//!
//! statrs supplies the tail, which holds at very small p. It loses digits at very large df, which
//! `sample` mode reaches (0.1% off at 10¹²), so those go through a normal transform. statrs' own
//! quantile takes from 15 µs to over a millisecond, too long for every row of a large suite, so
//! quantiles are solved from the tail.
//!
//! Both agree with SciPy to 10⁻⁸, down to p = 10⁻¹⁹⁶ for tails and 10⁻³⁰ for quantiles.

use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};
use statrs::function::erf::{erfc, erfc_inv};
use std::f64::consts::SQRT_2;

/// From here on, z² = (df − ½)·ln(1 + t²/df) is exact to more digits than the beta function.
const LARGE_DF: f64 = 1e5;

/// The factor that corrects that z to the next order (Hill 1970, Algorithm 395).
fn next_term(z: f64, df: f64) -> f64 {
    1.0 + (z * z + 3.0) / (48.0 * (df - 0.5).powi(2))
}

/// P(Z < z) for a standard normal Z.
pub(super) fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// P(|T| > |t|). What cannot be computed is no evidence, and gives 1.
pub(super) fn two_sided_p(t: f64, df: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, df) {
        Ok(_) if t.is_nan() || df.is_infinite() => 1.0,
        Ok(_) if df >= LARGE_DF => {
            let z = ((df - 0.5) * (t * t / df).ln_1p()).sqrt();
            erfc(z * next_term(z, df) / SQRT_2)
        }
        Ok(student) => (2.0 * student.sf(t.abs())).min(1.0),
        Err(_) => 1.0,
    }
}

/// The t with P(|T| > t) = `p`, for df ≥ 1.
///
/// Starts from the normal transform, and refines by Newton's method on ln p against ln t, where
/// the tail is nearly a straight line.
pub(super) fn critical(p: f64, df: f64) -> f64 {
    let Ok(student) = StudentsT::new(0.0, 1.0, df) else {
        return f64::INFINITY;
    };
    let (z, shifted) = (SQRT_2 * erfc_inv(p), df - 0.5);
    let z = z / next_term(z, df);
    let mut t = (df * (z * z / shifted).exp_m1()).sqrt();
    if df >= LARGE_DF {
        return t;
    }
    for _ in 0..20 {
        let tail = two_sided_p(t, df);
        let step = (tail / p).ln() * tail / (2.0 * t * student.pdf(t));
        if !step.is_finite() {
            break;
        }
        t *= step.exp();
        // Convergence is quadratic: what is left is about the square of this step.
        if step.abs() < 1e-5 {
            break;
        }
    }
    t
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(got: f64, want: f64, case: (f64, f64)) {
        assert!((got / want - 1.0).abs() < 1e-8, "{case:?}: {got} != {want}");
    }

    /// `2 * scipy.stats.t.sf(t, df)`
    #[test]
    fn tails_match_scipy_at_tiny_p_and_huge_df() {
        for (t, df, want) in [
            (0.01, 4.0, 9.92500156246e-01),
            (2.0, 1.0, 2.95167235301e-01),
            (2.5, 7.3, 3.96502346656e-02),
            (74.0, 27.4, 4.27218424854e-33),
            (1000000.0, 4.0, 5.99999999996e-24),
            (30.0, 2000.0, 1.37077301911e-163),
            (1.9, 99999.0, 5.74359933128e-02),
            (30.0, 100000.0, 7.37853687222e-197),
            (1.96, 9000000.0, 4.99958211063e-02),
            (12.0, 3000000000.0, 3.55297044867e-33),
            (0.5, 1000000000000.0, 6.17075077452e-01),
        ] {
            assert_close(two_sided_p(t, df), want, (t, df));
            assert_close(two_sided_p(-t, df), want, (-t, df));
        }
    }

    /// `scipy.stats.t.isf(p / 2, df)`
    #[test]
    fn quantiles_match_scipy_at_tiny_p_and_huge_df() {
        for (p, df, want) in [
            (0.9, 4.0, 1.33830367112e-01),
            (0.05, 1.0, 1.27062047362e+01),
            (0.001, 2.0, 3.15990545764e+01),
            (0.05, 4.0, 2.77644510520e+00),
            (0.05, 13.9, 2.14623518953e+00),
            (1e-12, 4.0, 1.56508351517e+03),
            (1e-30, 8.0, 1.35254662266e+04),
            (0.001, 99999.0, 3.29062403238e+00),
            (0.001, 100000.0, 3.29062403141e+00),
            (0.001, 9064421.0, 3.29052780489e+00),
            (1e-09, 3000000000.0, 6.10941022438e+00),
        ] {
            assert_close(critical(p, df), want, (p, df));
        }
    }

    #[test]
    fn nonsense_is_no_evidence() {
        assert_eq!(two_sided_p(f64::NAN, 4.0), 1.0);
        assert_eq!(two_sided_p(3.0, f64::NAN), 1.0);
        assert_eq!(two_sided_p(f64::INFINITY, 4.0), 0.0);
    }
}
