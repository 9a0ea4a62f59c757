//! The arm's trials: every rack slot to every cell, and back.

use super::Trial;
use crate::{
    games::{
        PieceKind, Slot, Transfer,
        tictactoe::{Cell, Mark},
    },
    scene::ArmScene,
};

pub(super) fn trials(scene: &ArmScene) -> Vec<Trial> {
    let mut trials = Vec::new();
    for mark in Mark::BOTH {
        for rack in mark.rack() {
            for cell in Cell::all().map(Cell::slot) {
                trials.push(crowded(scene, mark, rack.clone(), cell.clone()));
                trials.push(crowded(scene, mark, cell, rack.clone()));
            }
        }
    }
    trials
}

/// Every slot but the goal holds a token: more than any game has, so no position is worse.
fn crowded(scene: &ArmScene, moving: Mark, from: Slot, to: Slot) -> Trial {
    let mark_on = |slot: &Slot| {
        let rack = Mark::BOTH.into_iter().find(|mark| mark.rack().any(|place| place == *slot));
        if *slot == from { moving } else { rack.unwrap_or(moving.other()) }
    };
    let occupied = scene.slots.keys().filter(|&slot| *slot != to);
    let layout = occupied.map(|slot| (slot.clone(), PieceKind::Token(mark_on(slot)))).collect();
    Trial::Transfer { layout, transfer: Transfer { from, to } }
}
