//! A grid of colours, and the filters that are run over it.

use std::ops::{Index, IndexMut};

use glam::{IVec2, Vec2, Vec3A};

#[derive(Clone, Debug)]
pub(super) struct Raster {
    size: IVec2,
    colours: Vec<Vec3A>,
}

impl Raster {
    pub fn from_fn(size: IVec2, mut colour_at: impl FnMut(IVec2) -> Vec3A) -> Self {
        let mut colours = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            colours.extend((0..size.x).map(|x| colour_at(IVec2::new(x, y))));
        }
        Self { size, colours }
    }

    /// For each dot that has room for `pattern` after it, the sum of the products with that.
    pub fn products(&self, pattern: &Self) -> Self {
        let ((width, length), room) = ((self.size.x as usize, pattern.size.x as usize), self.size - pattern.size + 1);
        Self::from_fn(room.max(IVec2::ZERO), |dot| {
            let rows = self.colours[self.offset(dot)..].chunks(width).zip(pattern.colours.chunks(length));
            rows.map(|(own, other)| own.iter().zip(other).map(|(own, other)| own * other).sum::<Vec3A>()).sum()
        })
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    pub fn map(&self, change: impl Fn(Vec3A) -> Vec3A) -> Self {
        Self { size: self.size, colours: self.colours.iter().copied().map(change).collect() }
    }

    pub fn zip(&self, other: &Self, combine: impl Fn(Vec3A, Vec3A) -> Vec3A) -> Self {
        let pairs = self.colours.iter().zip(&other.colours);
        Self { size: self.size, colours: pairs.map(|(own, other)| combine(*own, *other)).collect() }
    }

    pub fn sample(&self, at: Vec2) -> Vec3A {
        interpolate(at, |dot| self[dot])
    }

    /// By a Gaussian with this standard deviation.
    pub fn blurred(&self, spread: f32) -> Self {
        let reach = (2.5 * spread).ceil() as i32;
        let weights: Vec<f32> = (-reach..=reach).map(|by| (-0.5 * (by as f32 / spread).powi(2)).exp()).collect();
        let total: f32 = weights.iter().sum();
        // Each pass blurs the rows and stores them as columns, so that both read their memory in order.
        let pass = |source: &Self| {
            let width = source.size.x as usize;
            let height = source.size.y as usize;
            let mut turned = vec![Vec3A::ZERO; width * height];
            for y in 0..height {
                let row: Vec<Vec3A> =
                    (-reach..source.size.x + reach).map(|x| source[IVec2::new(x, y as i32)]).collect();
                for (x, near) in row.windows(weights.len()).enumerate() {
                    turned[x * height + y] =
                        near.iter().zip(&weights).map(|(colour, weight)| colour * weight).sum::<Vec3A>() / total;
                }
            }
            Self { size: IVec2::new(source.size.y, source.size.x), colours: turned }
        };
        pass(&pass(self))
    }

    fn offset(&self, dot: IVec2) -> usize {
        let dot = dot.max(IVec2::ZERO).min(self.size - 1);
        (dot.y * self.size.x + dot.x) as usize
    }
}

/// Beyond its edge, the edge goes on.
impl Index<IVec2> for Raster {
    type Output = Vec3A;

    fn index(&self, dot: IVec2) -> &Vec3A {
        &self.colours[self.offset(dot)]
    }
}

impl IndexMut<IVec2> for Raster {
    fn index_mut(&mut self, dot: IVec2) -> &mut Vec3A {
        let offset = self.offset(dot);
        &mut self.colours[offset]
    }
}

/// Between the four dots around a place.
pub(super) fn interpolate(at: Vec2, colour_at: impl Fn(IVec2) -> Vec3A) -> Vec3A {
    // Beyond the first row and column they go on, and without negative places no rounding down is needed.
    let at = at.clamp(Vec2::ZERO, Vec2::splat(1e6));
    let corner = at.as_ivec2();
    let share = at - at.as_ivec2().as_vec2();
    let row = |start: IVec2| colour_at(start).lerp(colour_at(start + IVec2::X), share.x);
    row(corner).lerp(row(corner + IVec2::Y), share.y)
}

/// Every `stride`th dot from one corner to the other, row by row.
pub(super) fn dots(first: IVec2, last: IVec2, stride: usize) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..=last.y)
        .step_by(stride)
        .flat_map(move |y| (first.x..=last.x).step_by(stride).map(move |x| IVec2::new(x, y)))
}

/// The dots that are at least `inner` and less than `outer` from `centre`.
pub(super) fn ring(centre: Vec2, inner: f32, outer: f32) -> impl Iterator<Item = IVec2> + Clone {
    let square = dots((centre - outer).ceil().as_ivec2(), (centre + outer).floor().as_ivec2(), 1);
    square.filter(move |dot| (inner * inner..outer * outer).contains(&dot.as_vec2().distance_squared(centre)))
}

pub(super) fn mean(colours: impl Iterator<Item = Vec3A>) -> Vec3A {
    let (sum, count) = colours.fold((Vec3A::ZERO, 0.0), |(sum, count), colour| (sum + colour, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// The median of each channel by itself.
pub(super) fn median(colours: impl Iterator<Item = Vec3A>) -> Vec3A {
    let mut colours: Vec<Vec3A> = colours.collect();
    if colours.is_empty() {
        return Vec3A::ZERO;
    }
    let middle = colours.len() / 2;
    Vec3A::from_array(
        [0, 1, 2]
            .map(|channel| colours.select_nth_unstable_by(middle, |a, b| a[channel].total_cmp(&b[channel])).1[channel]),
    )
}

pub(super) fn brightness(colour: Vec3A) -> f32 {
    colour.element_sum() / 3.0
}

/// From 1 for pairs that rise and fall together, to -1.
pub(super) fn correlation(pairs: impl Iterator<Item = (f32, f32)>) -> f32 {
    let mut count = 0.0;
    let mut sum = Vec2::ZERO;
    let mut squares = Vec2::ZERO;
    let mut product = 0.0;
    for pair in pairs.map(Vec2::from) {
        count += 1.0;
        sum += pair;
        squares += pair * pair;
        product += pair.x * pair.y;
    }
    let spreads = squares * count - sum * sum;
    (product * count - sum.x * sum.y) / (spreads.x * spreads.y).max(f32::MIN_POSITIVE).sqrt()
}
