//! Least squares for a plain function, whose slopes are found by nudging it.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

/// The parameters near `start` with the least sum of squared errors. They should be of about the size of one.
pub fn minimise(errors: impl Fn(&DVector<f64>) -> Vec<f64>, start: DVector<f64>) -> DVector<f64> {
    LevenbergMarquardt::new().with_tol(1e-6).minimize(LeastSquares { errors, parameters: start }).0.parameters
}

/// A row for each of the function's values, and a column for each parameter.
pub fn slopes(of: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    const NUDGE: f64 = 1e-5;
    let here = DVector::from_vec(of(at));
    let slope = |index| {
        let mut nudged = at.clone();
        nudged[index] += NUDGE;
        (DVector::from_vec(of(&nudged)) - &here) / NUDGE
    };
    DMatrix::from_columns(&(0..at.len()).map(slope).collect::<Vec<_>>())
}

/// Of the parameters, for errors that are in standard deviations.
pub fn covariance(errors: impl Fn(&DVector<f64>) -> Vec<f64>, at: &DVector<f64>) -> DMatrix<f64> {
    let slopes = slopes(errors, at);
    slopes.tr_mul(&slopes).try_inverse().unwrap_or_else(|| DMatrix::identity(at.len(), at.len()))
}

struct LeastSquares<F> {
    errors: F,
    parameters: DVector<f64>,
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
        Some(slopes(&self.errors, &self.parameters))
    }
}
