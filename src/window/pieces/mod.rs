//! How the pieces look, whichever robot moves them.

mod cards;
mod chessmen;
mod tokens;

use bevy::prelude::*;

pub use cards::pip;

use super::builder::ModelBuilder;
use crate::{games::PieceKind, sim::plant::Piece};

pub fn build(builder: &mut ModelBuilder, parent: Entity, piece: &Piece) {
    let is_flat = piece.height < piece.radius * 2.0;
    match piece.kind {
        PieceKind::Token(mark) if is_flat => tokens::token(builder, parent, piece, mark),
        PieceKind::Pawn(mark) if is_flat => tokens::flat_pawn(builder, parent, piece, mark),
        PieceKind::Token(mark) | PieceKind::Pawn(mark) => {
            chessmen::pawn(builder, parent, piece, tokens::colour_of(mark))
        }
        PieceKind::Card(card) => cards::card(builder, parent, piece, card),
        PieceKind::Chess(man) => chessmen::chessman(builder, parent, piece, man),
    }
}
