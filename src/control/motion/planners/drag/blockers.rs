//! For pieces too wide to pass between two others: moves what is in the way aside, and back again afterwards.
//!
//! It is a sliding puzzle on the slots. A blocker with no free slot beside it pushes the pieces between it and the
//! nearest one along.

use std::collections::BTreeMap;

use pathfinding::directed::dijkstra::dijkstra;

use crate::{
    base::units::{Mm, Point},
    control::motion::lifting::distance_to_segment,
    games::{Layout, Slot, Transfer},
};

/// Moving a piece aside and back takes about as long as dragging one this far.
const COST_OF_A_PIECE: u32 = 600;

struct Grid<'a> {
    slots: Vec<(&'a Slot, Point)>,
    is_taken: Vec<bool>,
    /// For each slot, those that a piece can slide to whatever stands on the rest.
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Grid<'a> {
    fn new(slots: Vec<(&'a Slot, Point)>, layout: &Layout, keep_off: Mm) -> Self {
        let is_clear = |from: usize, to: usize| {
            let others = slots.iter().enumerate().filter(|(other, _)| *other != from && *other != to);
            others.into_iter().all(|(_, (_, centre))| {
                distance_to_segment(centre.flat(), slots[from].1.flat(), slots[to].1.flat()) >= keep_off.0 - 1e-6
            })
        };
        let neighbours_of = |from| (0..slots.len()).filter(|&to| to != from && is_clear(from, to)).collect();
        Self {
            neighbours: (0..slots.len()).map(neighbours_of).collect(),
            is_taken: slots.iter().map(|(slot, _)| layout.iter().any(|(taken, _)| taken == *slot)).collect(),
            slots,
        }
    }

    fn index_of(&self, wanted: &Slot) -> Option<usize> {
        self.slots.iter().position(|(slot, _)| *slot == wanted)
    }

    /// The slots from `start` to a goal that have the fewest pieces on them.
    fn cheapest(
        &self,
        start: usize,
        is_barred: impl Fn(usize) -> bool,
        is_goal: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let onward = |&here: &usize| {
            let cost = move |next: usize| {
                self.slots[here].1.distance(self.slots[next].1).0 as u32
                    + if self.is_taken[next] { COST_OF_A_PIECE } else { 0 }
            };
            self.neighbours[here].iter().filter(|&&next| !is_barred(next)).map(move |&next| (next, cost(next)))
        };
        dijkstra(&start, onward, |&here| is_goal(here)).map(|(path, _)| path)
    }

    /// Empties the first slot of `chain` and fills the last. The rest end as they were.
    fn push_along(&mut self, chain: &[usize]) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        let Some((&(mut hole), rest)) = chain.split_last() else { return transfers };
        for &slot in rest.iter().rev() {
            if self.is_taken[slot] {
                transfers.push(Transfer { from: self.slots[slot].0.clone(), to: self.slots[hole].0.clone() });
                self.is_taken.swap(slot, hole);
                hole = slot;
            }
        }
        transfers
    }
}

/// The transfers that clear a way, then `transfer`, then those that put the rest back. None if there is no room.
pub(super) fn move_aside(
    transfer: &Transfer,
    layout: &Layout,
    slots: &BTreeMap<Slot, Point>,
    drop_off: Option<&Slot>,
    keep_off: Mm,
) -> Option<Vec<Transfer>> {
    let mut grid = Grid::new(slots.iter().map(|(slot, centre)| (slot, *centre)).collect(), layout, keep_off);
    let from = grid.index_of(&transfer.from)?;
    let to = grid.index_of(&transfer.to)?;
    let drop_off = drop_off.and_then(|slot| grid.index_of(slot));
    let way = grid.cheapest(from, |slot| slot != to && Some(slot) == drop_off, |slot| slot == to)?;

    let mut clearing = Vec::new();
    for &blocker in &way[1..] {
        if grid.is_taken[blocker] {
            // One end of the way is taken before the move, and the other after it.
            let is_barred = |slot| slot == from || slot == to || Some(slot) == drop_off;
            let chain = grid.cheapest(blocker, is_barred, |slot| !grid.is_taken[slot] && !way.contains(&slot))?;
            clearing.extend(grid.push_along(&chain));
        }
    }
    let back = clearing.iter().rev().map(|Transfer { from, to }| Transfer { from: to.clone(), to: from.clone() });
    Some(clearing.iter().cloned().chain([transfer.clone()]).chain(back).collect())
}
