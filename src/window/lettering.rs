//! A single-stroke font, as a laser engraver draws it.

use bevy::prelude::*;

use super::shapes::Shape;

/// Strokes on a grid 4 wide and 6 high: each pair of digits is a point, and a space lifts the pen.
fn strokes(letter: char) -> &'static str {
    match letter.to_ascii_uppercase() {
        '1' => "152620 1030",
        '2' => "0516364544010040",
        '3' => "05163645443323 334241301001",
        '4' => "30360242",
        '5' => "460604344341301001",
        '6' => "36160501103041423303",
        '7' => "064610",
        '8' => "130405163645443313020110304142 4233",
        '9' => "10304145361605041343",
        'A' => "002640 1232",
        'B' => "00063645443303 3342413000",
        'C' => "4536160501103041",
        'D' => "00062644422000",
        'E' => "46060040 0333",
        'F' => "460600 0333",
        'G' => "45361605011030414323",
        'H' => "0006 4046 0343",
        'J' => "4641301001",
        'K' => "0006 4602 1340",
        'P' => "00063645443303",
        'Q' => "100105163645413010 2240",
        'R' => "00063645443303 2340",
        'S' => "453616050413334241301001",
        'T' => "0646 2620",
        'W' => "0610243046",
        'O' | '0' => "100105163645413010",
        'X' => "0046 0640",
        _ => "",
    }
}

/// `text` lying on z = 0, centred on the origin and reading along +x.
pub fn engrave(text: &str, height: f32) -> Shape {
    let unit = height / 6.0;
    let width = text.chars().count() as f32 * 6.0 - 2.0;
    let mut shape = Shape::default();
    for (index, letter) in text.chars().enumerate() {
        let corner = Vec2::new(index as f32 * 6.0 - width / 2.0, -3.0);
        for stroke in strokes(letter).split(' ') {
            let point = |pair: &[u8]| (corner + Vec2::new(f32::from(pair[0] - b'0'), f32::from(pair[1] - b'0'))) * unit;
            let points: Vec<Vec2> = stroke.as_bytes().chunks_exact(2).map(point).collect();
            shape =
                shape.and(points.windows(2).map(|ends| Shape::bar(ends[0], ends[1], unit * 0.6, 0.0, 0.15)).collect());
        }
    }
    shape
}
