//! Which slots hold a piece, as a grid of up to 64 sensors tells it. Each sensor goes by the name of a square.

use cozy_chess::BitBoard;

/// How the sensors differ from a position. A square in both sets holds the wrong side's piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub clear: BitBoard,
    pub fill: BitBoard,
}

impl Mismatch {
    /// None if `seen` is as expected.
    pub fn between(expected: BitBoard, seen: BitBoard) -> Option<Self> {
        (seen != expected).then(|| Self { clear: seen - expected, fill: expected - seen })
    }

    /// What to put right, with `name` for the words that list some squares.
    pub fn complaint(self, name: impl Fn(BitBoard) -> String) -> String {
        let Self { clear, fill } = self;
        let parts = [
            (clear - fill, "should be empty"),
            (fill - clear, "should have a piece"),
            (clear & fill, "should have a piece of the other colour"),
        ];
        let named = parts.iter().filter(|(squares, _)| !squares.is_empty());
        named.map(|(squares, state)| format!("{} {state}", name(*squares))).collect::<Vec<_>>().join("; ")
    }
}

pub fn name_squares(squares: BitBoard) -> String {
    squares.iter().map(|square| square.to_string()).collect::<Vec<_>>().join(", ")
}
