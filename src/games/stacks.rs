//! Layouts for a robot that takes the top piece of a slot and puts it on top of another.

use std::collections::BTreeMap;

use super::{Layout, PieceKind, Slot, Transfer};

/// Each slot that holds anything, with its pieces from the bottom.
pub fn stacks(layout: &Layout) -> BTreeMap<&Slot, Vec<PieceKind>> {
    let mut stacks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    layout.iter().for_each(|(slot, kind)| stacks.entry(slot).or_default().push(*kind));
    stacks
}

pub fn height_of(layout: &Layout, slot: &Slot) -> usize {
    layout.iter().filter(|(other, _)| other == slot).count()
}

pub fn carry(layout: &mut Layout, Transfer { from, to }: &Transfer) {
    if let Some(index) = layout.iter().rposition(|(slot, _)| slot == from) {
        let (_, kind) = layout.remove(index);
        layout.push((to.clone(), kind));
    }
}

/// The transfers that make `goal` of `start`. A piece that is in the way waits on an empty one of `slots`.
pub fn rearrange(start: &Layout, goal: &Layout, slots: &[Slot]) -> Vec<Transfer> {
    let mut layout = start.clone();
    let wanted = stacks(goal);
    let mut transfers = Vec::new();
    loop {
        let now = stacks(&layout);
        let on = |slot: &Slot| now.get(slot).map_or(&[][..], Vec::as_slice);
        let is_right_so_far =
            |slot: &Slot| wanted.get(slot).map_or(on(slot).is_empty(), |all| all.starts_with(on(slot)));
        let strays = || now.iter().filter(|(slot, _)| !is_right_so_far(slot));
        let homewards = wanted.iter().filter(|(to, _)| is_right_so_far(to)).find_map(|(&to, all)| {
            let next = all.get(on(to).len())?;
            strays().find(|(_, pieces)| pieces.last() == Some(next)).map(|(&from, _)| (from, to))
        });
        let aside = || {
            let (&from, _) = strays().find(|(slot, pieces)| pieces.len() > 1 || wanted.contains_key(*slot))?;
            Some((from, slots.iter().find(|slot| on(slot).is_empty() && !wanted.contains_key(slot))?))
        };
        let Some((from, to)) = homewards.or_else(aside) else { return transfers };
        let transfer = Transfer { from: from.clone(), to: to.clone() };
        carry(&mut layout, &transfer);
        transfers.push(transfer);
    }
}

/// A piece on every slot but the transfer's goal.
pub(super) fn crowded(slots: &[Slot], transfer: Transfer, piece_on: impl Fn(&Slot) -> PieceKind) -> (Layout, Transfer) {
    (slots.iter().filter(|slot| **slot != transfer.to).map(|slot| (slot.clone(), piece_on(slot))).collect(), transfer)
}
