//! Least squares for a plain function, whose slopes are found by nudging it.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

const FINE_NUDGE: f64 = 1e-5;
const COARSE_NUDGE: f64 = 0.2;

/// The parameters near `start` with the least sum of squared errors. They should be of about the size of one.
pub fn minimise(errors: impl Fn(&DVector<f64>) -> Vec<f64>, start: DVector<f64>) -> DVector<f64> {
    let problem = LeastSquares { errors, parameters: start, nudge: FINE_NUDGE };
    LevenbergMarquardt::new().with_tol(1e-6).minimize(problem).0.parameters
}

/// Like `minimise`, for errors that are slow to work out and that change in small jumps, as those of a simulation with
/// friction and encoders do.
pub fn minimise_roughly(errors: impl Fn(&DVector<f64>) -> Vec<f64>, start: DVector<f64>) -> DVector<f64> {
    // The first step is kept short, and none is scaled by the slopes. Otherwise a parameter could leap to where it has
    // no effect, and stay there.
    let solver = LevenbergMarquardt::new()
        .with_ftol(3e-3)
        .with_xtol(1e-2)
        .with_patience(2)
        .with_scale_diag(false)
        .with_stepbound(1.0);
    solver.minimize(LeastSquares { errors, parameters: start, nudge: COARSE_NUDGE }).0.parameters
}

/// Like `covariance`, for such errors.
pub fn rough_covariance(errors: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    covariance_from(&slopes_over(COARSE_NUDGE, errors, at))
}

/// A row for each of the function's values, and a column for each parameter.
pub fn slopes(of: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    slopes_over(FINE_NUDGE, of, at)
}

fn slopes_over(nudge: f64, of: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    let here = DVector::from_vec(of(at));
    let slope = |index| {
        let mut nudged = at.clone();
        nudged[index] += nudge;
        (DVector::from_vec(of(&nudged)) - &here) / nudge
    };
    DMatrix::from_columns(&(0..at.len()).map(slope).collect::<Vec<_>>())
}

/// Of the parameters, for errors that are in standard deviations.
pub fn covariance(errors: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    covariance_from(&slopes(errors, at))
}

fn covariance_from(slopes: &DMatrix<f64>) -> DMatrix<f64> {
    slopes.tr_mul(slopes).try_inverse().unwrap_or_else(|| DMatrix::identity(slopes.ncols(), slopes.ncols()))
}

struct LeastSquares<F> {
    errors: F,
    parameters: DVector<f64>,
    nudge: f64,
}

impl<F: Fn(&DVector<f64>) -> Vec<f64>> LeastSquaresProblem<f64, Dyn, Dyn> for LeastSquares<F> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, parameters: &DVector<f64>) {
        self.parameters.copy_from(parameters);
    }

    fn params(&self) -> DVector<f64> {
        self.parameters.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(DVector::from_vec((self.errors)(&self.parameters)))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        Some(slopes_over(self.nudge, &self.errors, &self.parameters))
    }
}
