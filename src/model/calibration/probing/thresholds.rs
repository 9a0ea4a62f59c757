//! Makes measurements of yes-or-no outcomes, by Minka's expectation propagation.
//!
//! An outcome says only that some margin is above zero. Given all else that is known, that is worth as much as a
//! measurement with a certain value and precision, which a least-squares fit can use.

use nalgebra::{DMatrix, DVector};

const SWEEPS: usize = 4;

/// The measurement that stands for one outcome.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StandIn {
    precision: f64,
    /// Its value times its precision.
    pull: f64,
}

impl StandIn {
    /// The error in standard deviations.
    pub fn error(self, margin: f64) -> f64 {
        if self.precision > 1e-9 { (margin * self.precision - self.pull) / self.precision.sqrt() } else { 0.0 }
    }
}

/// `margins` and `covariance` are those of a fit that holds the stand-ins as they are. `noise` is how sharp each edge is.
pub(super) fn refine(
    stand_ins: &mut [StandIn],
    mut margins: DVector<f64>,
    mut covariance: DMatrix<f64>,
    noise: &[f64],
) {
    for index in (0..SWEEPS).flat_map(|_| 0..noise.len()) {
        let old = stand_ins[index];
        let variance = covariance[(index, index)];
        let without = 1.0 / (1.0 / variance - old.precision);
        if !(without.is_finite() && without > 0.0) {
            continue;
        }
        let expected = without * (margins[index] / variance - old.pull);
        let spread = (without + noise[index].powi(2)).sqrt();
        let hazard = hazard(expected / spread);
        let mean = expected + without * hazard / spread;
        let narrowed = without - (without / spread).powi(2) * hazard * (hazard + expected / spread);
        let new = StandIn { precision: 1.0 / narrowed - 1.0 / without, pull: mean / narrowed - expected / without };

        let more_precision = new.precision - old.precision;
        let more_pull = new.pull - old.pull;
        let column = covariance.column(index).into_owned();
        let share = 1.0 / (1.0 + more_precision * variance);
        margins += &column * (more_pull - more_precision * margins[index]) * share;
        covariance -= &column * column.transpose() * more_precision * share;
        stand_ins[index] = new;
    }
}

/// The normal density over its integral up to there.
fn hazard(at: f64) -> f64 {
    // Beyond this both underflow, and an outcome so unlikely was a mishap.
    let at = at.max(-20.0);
    let density = (-at * at / 2.0).exp() / std::f64::consts::TAU.sqrt();
    density / (libm::erfc(-at / std::f64::consts::SQRT_2) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knowing_the_sign_leaves_half_a_normal_distribution() {
        let mut stand_ins = [StandIn::default()];
        refine(&mut stand_ins, DVector::zeros(1), DMatrix::identity(1, 1), &[0.0]);
        let variance = 1.0 / (1.0 + stand_ins[0].precision);
        let two_over_pi = std::f64::consts::FRAC_2_PI;
        assert!((variance - (1.0 - two_over_pi)).abs() < 1e-9);
        assert!((stand_ins[0].pull * variance - two_over_pi.sqrt()).abs() < 1e-9);
    }
}
