//! Round magnets as they are sold: by diameter, height and grade, magnetised through their height.
//!
//! Each face is a disc of magnetic charge, and the force between two is an integral of Bessel functions.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};
use libm::{j0, j1};
use serde::Deserialize;

use crate::base::{
    document::{Document, InputError},
    units::{Mm, Newtons, Point},
};

/// The permeability of free space, in T²·mm² for each newton.
const MU_0: f64 = 0.4 * PI;
const OFFSETS: usize = 64;
const GAPS: usize = 32;
/// The table goes this many times both radii to the side, and as far up.
const TABLE_SIZE: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Grade {
    Ferrite,
    N35,
    N38,
    N40,
    N42,
    N45,
    N48,
    N50,
    N52,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disc {
    pub diameter: Mm,
    pub height: Mm,
    pub grade: Grade,
}

impl Disc {
    /// In tesla: the middle of the range in makers' tables. Ferrite's is a guess.
    fn remanence(self) -> f64 {
        match self.grade {
            Grade::Ferrite => 0.38,
            Grade::N35 => 1.195,
            Grade::N38 => 1.235,
            Grade::N40 => 1.265,
            Grade::N42 => 1.3,
            Grade::N45 => 1.345,
            Grade::N48 => 1.395,
            Grade::N50 => 1.415,
            Grade::N52 => 1.44,
        }
    }

    fn radius(self) -> f64 {
        self.diameter.0 / 2.0
    }

    /// The disc's magnetic moment, in T·mm³.
    fn moment(self) -> f64 {
        self.remanence() * PI * self.radius().powi(2) * self.height.0
    }

    /// How hard two of these push each other away when they stand side by side, the same way up.
    pub fn repulsion(self, apart: Mm) -> Newtons {
        let squared = apart.0.max(self.diameter.0).powi(2);
        let for_size = 1.0 + (3.75 * self.radius().powi(2) - 1.25 * self.height.0.powi(2)) / squared;
        Newtons(3.0 * self.moment().powi(2) / (4.0 * PI * MU_0 * squared * squared) * for_size.max(0.3))
    }

    pub fn validate(self, file: &Document, key: &str, widest: Mm) -> Result<(), InputError> {
        file.within(&format!("{key}.diameter"), self.diameter, 1.0..=widest.0)?;
        file.within(&format!("{key}.height"), self.height, 0.5..=50.0)
    }
}

/// The force between two discs, worked out once for every offset and gap.
#[derive(Debug)]
pub struct DiscForces {
    /// The pull at the working gap, as for a `MagnetPair`.
    pub(super) pull: Newtons,
    pub(super) distance: Mm,
    pub(super) strongest_at: Mm,
    /// From centre to centre when their faces touch.
    touching: f64,
    least_gap: f64,
    /// The logarithm of the ratio from each gap to the next.
    gap_step: f64,
    widest: f64,
    /// Inwards and downwards, times the distance to the fourth power, which leaves them smooth and finite far away.
    table: Vec<[DVec2; OFFSETS]>,
}

impl DiscForces {
    /// `gap` is between their faces.
    pub fn new(lower: Disc, upper: Disc, gap: Mm) -> Self {
        let touching = (lower.height + upper.height).0 / 2.0;
        let least_gap = gap.0 / 2.0;
        let widest = TABLE_SIZE * (lower.radius() + upper.radius()).max(gap.0 + touching);
        let gap_step = (widest / least_gap).ln() / (GAPS - 1) as f64;
        let gap_at = |row: usize| least_gap * (gap_step * row as f64).exp();
        let offset_at = |column: usize| widest * (column as f64 / (OFFSETS - 1) as f64).powi(2);

        let mut table = vec![[DVec2::ZERO; OFFSETS]; GAPS];
        let step = 0.2 / widest;
        let scale = lower.remanence() * upper.remanence() / MU_0 * PI * lower.radius() * upper.radius();
        let wavenumbers = (0..).map(|index| (f64::from(index) + 0.5) * step).take_while(|k| k * least_gap < 10.0);
        for k in wavenumbers {
            let of = |disc: Disc| j1(k * disc.radius()) * (1.0 - (-k * disc.height.0).exp());
            let weight = scale * of(lower) * of(upper) / k * step;
            let waves: [DVec2; OFFSETS] =
                std::array::from_fn(|column| k * offset_at(column)).map(|at| DVec2::new(j1(at), j0(at)));
            for (row, forces) in table.iter_mut().enumerate().take_while(|(row, _)| k * gap_at(*row) < 20.0) {
                let faded = weight * (-k * gap_at(row)).exp();
                forces.iter_mut().zip(waves).for_each(|(force, wave)| *force += wave * faded);
            }
        }
        for (row, forces) in table.iter_mut().enumerate() {
            for (column, force) in forces.iter_mut().enumerate() {
                *force *= (offset_at(column).powi(2) + (gap_at(row) + touching).powi(2)).powi(2);
            }
        }
        let distance = gap + Mm(touching);
        let forces =
            Self { pull: Newtons(0.0), distance, strongest_at: Mm(0.0), touching, least_gap, gap_step, widest, table };
        let at = |offset: f64| -forces.force(Point::new(Mm(offset), Mm(0.0), distance));
        let strongest_at = (0..OFFSETS).map(offset_at).max_by(|&a, &b| at(a).x.total_cmp(&at(b).x)).unwrap_or_default();
        Self { pull: Newtons(at(0.0).z), strongest_at: Mm(strongest_at), ..forces }
    }

    /// In newtons, on the upper one, whose centre is at `offset` from the lower one's.
    pub(super) fn force(&self, offset: Point) -> DVec3 {
        let cell = |place: f64, count: usize| {
            let place = place.clamp(0.0, (count - 1) as f64 - 1e-9);
            (place as usize, place.fract())
        };
        let gap = (offset.0.z - self.touching).max(self.least_gap);
        let (row, up) = cell((gap / self.least_gap).ln() / self.gap_step, GAPS);
        let (column, along) = cell((offset.flat().length() / self.widest).sqrt() * (OFFSETS - 1) as f64, OFFSETS);
        let in_row = |row: usize| self.table[row][column].lerp(self.table[row][column + 1], along);
        let span = offset.flat().length_squared() + (gap + self.touching).powi(2);
        let force = in_row(row).lerp(in_row(row + 1), up) / (span * span);
        -(offset.flat().normalize_or_zero() * force.x).extend(force.y)
    }

    pub(super) fn reach(&self, force: Newtons) -> Mm {
        let most = self.table.iter().flatten().map(|force| force.length_squared()).fold(0.0, f64::max).sqrt();
        Mm((most / force.0).powf(0.25))
    }
}
