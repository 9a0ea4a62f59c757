//! A stock against the bodies in a twin.

use cozy_chess::Piece;

use crate::{
    games::{
        PieceKind,
        chess::{Place, Stock, StockChange},
    },
    sim::{hand::Hand, plant::Plant},
};

/// Does what is left of `actions`, such as swapping a promoted pawn, until their places are as in `goal`.
/// No piece on any other square is touched.
pub(super) fn finish(actions: &[StockChange], goal: &Stock, hand: &mut Hand, twin: &mut Plant) {
    let is_part = |place: Place| {
        actions.iter().any(|action| match *action {
            StockChange::Carry(from, to) => place == from || place == to,
            StockChange::Swap(swapped, _) => place == swapped,
        })
    };
    let shown = read_stock(twin);
    let wrong = || Place::all().filter(|&place| shown.at(place) != goal.at(place));
    // A person may have put a captured piece anywhere in a graveyard.
    let mut loose: Vec<_> = wrong()
        .filter(|&place| is_part(place) || place.square().is_none())
        .filter_map(|place| twin.piece_on(&place.slot()).zip(shown.at(place)))
        .collect();
    let mut swaps = Vec::new();
    let mut brought = Vec::new();
    for (place, man) in wrong().filter(|&place| is_part(place)).filter_map(|place| Some((place, goal.at(place)?))) {
        let same = loose.iter().position(|(_, other)| *other == man);
        let pawn = || loose.iter().position(|(_, other)| other.side == man.side && other.piece == Piece::Pawn);
        let Some(&centre) = twin.slots().get(&place.slot()) else { continue };
        let Some(found) = same.or_else(pawn) else {
            brought.push((place, man));
            continue;
        };
        hand.place(loose.swap_remove(found).0, centre, twin);
        swaps.extend(same.is_none().then_some((place, man)));
    }
    // With no graveyard, what is left over has gone into the box.
    if !twin.scene().table.chess_set().has_graveyards {
        loose.into_iter().for_each(|(piece, _)| hand.take_away(piece, twin));
        brought.into_iter().for_each(|(place, man)| hand.bring(&place.slot(), PieceKind::Chess(man), twin));
    }
    for (place, man) in swaps {
        hand.swap(&place.slot(), PieceKind::Chess(man), twin);
    }
}

/// What stands upright on each place.
pub fn read_stock(twin: &Plant) -> Stock {
    Stock::from_fn(|place: Place| {
        let piece = &twin.snapshot().pieces[twin.piece_on(&place.slot())?];
        match piece.kind {
            PieceKind::Chess(man) if piece.up().z > 0.9 => Some(man),
            _ => None,
        }
    })
}
