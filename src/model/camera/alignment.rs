//! Finds the field's lines again, and so how far the camera has moved.

use glam::{Affine2, IVec2, Mat2, Vec2};
use nalgebra::{Matrix6, Vector6};

use super::{
    plan::{PITCH, Plan},
    raster::{Raster, brightness, correlation, dots, ring},
};

/// A grid looks much the same one cell further on, so the search must reach that far to tell the two apart.
const SEARCHED: i32 = 40;
/// Tokens lie within this of a cell's centre, and the lines beyond it.
pub(super) const LINES_FROM: f32 = 0.44 * PITCH;
const LINES_TO: f32 = 0.8 * PITCH;
/// The shifts that look best by a few dots are tried again by many.
const SHORTLIST: usize = 30;
const REFINEMENTS: usize = 8;

/// What is narrow, such as a line, without the light around it.
pub(super) fn detail(tones: &Raster) -> Raster {
    tones.zip(&tones.blurred(2.5), |sharp, soft| sharp - soft)
}

/// The bare field's lines.
#[derive(Clone, Debug)]
pub(super) struct FieldLines {
    marks: Vec<(IVec2, f32)>,
    /// Their root mean square.
    pub contrast: f32,
}

impl FieldLines {
    pub fn of(bare: &Raster, plan: &Plan) -> Self {
        let detail = detail(bare);
        let nearest = |dot: &IVec2| plan.cells.iter().map(|cell| cell.distance(dot.as_vec2())).fold(f32::MAX, f32::min);
        let between_tokens =
            dots(IVec2::ZERO, plan.size - 1, 1).filter(|dot| (LINES_FROM..LINES_TO).contains(&nearest(dot)));
        let marks: Vec<_> = between_tokens.map(|dot| (dot, brightness(detail[dot]))).collect();
        let contrast = (marks.iter().map(|(_, mark)| mark * mark).sum::<f32>() / marks.len() as f32).sqrt();
        Self { marks, contrast }
    }

    /// So that a hand's edge or a token's counts for no more than a line.
    fn limit(&self, detail: f32) -> f32 {
        detail.clamp(-4.0 * self.contrast, 4.0 * self.contrast)
    }

    pub fn likeness(&self, detail: &Raster) -> f32 {
        correlation(self.marks.iter().map(|&(dot, mark)| (mark, self.limit(brightness(detail[dot])))))
    }

    /// How strongly the lines around a cell show against how they did: all of them, and those of the weakest side.
    pub fn strengths_around(&self, centre: Vec2, detail: &Raster) -> (f32, f32) {
        let mut sides = [Vec2::ZERO; 4];
        for &(dot, mark) in
            self.marks.iter().filter(|(dot, _)| dot.as_vec2().distance_squared(centre) < (0.62 * PITCH).powi(2))
        {
            let way = dot.as_vec2() - centre;
            let side = 2 * usize::from(way.x > way.y) + usize::from(way.x > -way.y);
            sides[side] += mark * Vec2::new(self.limit(brightness(detail[dot])), self.limit(mark));
        }
        let all = sides.iter().sum::<Vec2>();
        let strength = |sums: Vec2| sums.x / sums.y.max(f32::MIN_POSITIVE);
        // Many grids have no outer lines.
        let with_lines = sides.into_iter().filter(|side| side.y > 0.1 * all.y);
        (strength(all), with_lines.map(strength).fold(f32::MAX, f32::min))
    }

    /// Where each dot of the bare field is now.
    pub fn find(&self, detail: &Raster, middle: Vec2) -> Affine2 {
        let best_of = |shifts: &mut dyn Iterator<Item = IVec2>, stride: usize| {
            let some: Vec<_> = self.marks.iter().step_by(stride).collect();
            let likeness = |shift: IVec2| {
                correlation(some.iter().map(|&&(dot, mark)| (mark, self.limit(brightness(detail[dot + shift])))))
            };
            let mut ranked: Vec<_> = shifts.map(|shift| (shift, likeness(shift))).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.into_iter().take(SHORTLIST).map(|(shift, _)| shift).collect::<Vec<_>>()
        };
        let likely = best_of(&mut dots(IVec2::splat(-SEARCHED), IVec2::splat(SEARCHED), 2), 53);
        let shift = best_of(&mut likely.into_iter(), 5).first().copied().unwrap_or_default();
        (0..REFINEMENTS).fold(Affine2::from_translation(shift.as_vec2()), |moved, _| self.refine(moved, detail, middle))
    }

    /// One step of Lucas and Kanade's method, which gives little weight to dots that disagree.
    fn refine(&self, moved: Affine2, detail: &Raster, middle: Vec2) -> Affine2 {
        let mut normal = Matrix6::identity() * self.contrast.powi(2);
        let mut pull = Vector6::zeros();
        for &(dot, mark) in self.marks.iter().step_by(5) {
            let at = |aside: Vec2| brightness(detail.sample(moved.transform_point2(dot.as_vec2()) + aside));
            let slope = Vec2::new(at(Vec2::X) - at(-Vec2::X), at(Vec2::Y) - at(-Vec2::Y)) / 2.0;
            let error = mark - at(Vec2::ZERO);
            let lever = (dot.as_vec2() - middle) / PITCH;
            let weight = (1.0 + (error / self.contrast).powi(2)).powi(-2);
            let [along_x, along_y] = [slope * lever.x, slope * lever.y];
            let row = Vector6::new(slope.x, slope.y, along_x.x, along_x.y, along_y.x, along_y.y);
            normal += row * row.transpose() * weight;
            pull += row * error * weight;
        }
        let step = normal.try_inverse().map_or_else(Vector6::zeros, |inverse| inverse * pull);
        let stretch = Mat2::from_cols_slice(&step.as_slice()[2..]) / PITCH;
        Affine2::from_mat2_translation(
            moved.matrix2 + stretch,
            moved.translation + Vec2::new(step[0], step[1]) - stretch * middle,
        )
    }
}

/// A grid looks the same after a quarter turn, but what lies around it does not.
pub(super) fn is_turned(before: &Raster, now: &Raster, middle: Vec2) -> bool {
    let likeness = |turn: Vec2| {
        let around = ring(middle, 1.9 * PITCH, 2.9 * PITCH).step_by(7);
        let turned = |dot: IVec2| (middle + turn.rotate(dot.as_vec2() - middle)).round().as_ivec2();
        correlation(around.map(|dot| (brightness(before[dot]), brightness(now[turned(dot)]))))
    };
    let needed = f32::max(0.6, likeness(Vec2::X) + 0.3);
    [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().any(|turn| likeness(turn) > needed)
}
