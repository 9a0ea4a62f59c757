//! How often something happened, and how sure that is.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub count: usize,
    pub total: usize,
}

impl Rate {
    pub fn share(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    /// Wilson's 95% interval, which stays honest at none and at all.
    pub fn interval(self) -> [f64; 2] {
        const Z: f64 = 1.96;
        let share = self.share();
        let total = self.total.max(1) as f64;
        let spread = Z * (share * (1.0 - share) / total + (Z / total / 2.0).powi(2)).sqrt();
        [-spread, spread].map(|side| ((share + Z * Z / total / 2.0 + side) / (1.0 + Z * Z / total)).clamp(0.0, 1.0))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([low, high], digits) = (self.interval().map(|share| share * 100.0), if self.total > 2000 { 2 } else { 1 });
        write!(
            f,
            "{} of {}, {:.digits$}% ({low:.digits$} to {high:.digits$}%)",
            self.count,
            self.total,
            self.share() * 100.0
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_textbook() {
        assert_eq!(Rate { count: 50, total: 100 }.to_string(), "50 of 100, 50.0% (40.4 to 59.6%)");
        assert_eq!(Rate { count: 0, total: 10 }.to_string(), "0 of 10, 0.0% (0.0 to 27.8%)");
    }
}
