//! The article's nine rules of thumb, as an order of preference. It looks no further than a move or two.

use super::outline::{DealOutline, Depths, KINGS, OutlineStep, cards, successors, with_twins};
use crate::games::klondike::Card;

/// Fives to eights.
const MIDDLE: u64 = 0xFFFF << 16;

pub(super) fn choose(outline: &DealOutline, depths: &Depths) -> Option<OutlineStep> {
    let drawable = outline.drawable();
    let buildable = outline.buildable();
    let foundable = outline.foundable();
    let building = drawable & buildable;
    let founding = foundable | drawable & outline.wanted();
    // 3 and 6: of several, the one that frees the largest pile.
    let deepest =
        |set| cards(set).max_by_key(|&card| outline.column_of(card, depths).map(|column| outline.heights[column]));
    // Cards are taken from the end of the talon, which leaves those before them within reach.
    let latest =
        |set: u64| outline.talon().iter().rev().copied().find(|card| set & card.bit() != 0).or(cards(set).next());
    let frees_a_card = with_twins(outline.lids & !buildable) << 4;
    let leads_there = with_twins(frees_a_card & drawable) << 4;
    let helps_to_found = cards(founding).filter(|card| successors(card.bit()) & outline.lids != 0).map(Card::bit).sum();

    // 1: aces at once. 7: other cards go up when nothing will need them, or when that frees a card.
    (latest(founding & 0xF | foundable & outline.spent()).map(OutlineStep::Found))
        // 2 and 4: a move between columns must uncover a card.
        .or(deepest(outline.loose() & outline.lids).map(OutlineStep::Build))
        .or(deepest(foundable & outline.lids).map(OutlineStep::Found))
        .or(latest(building & frees_a_card).map(OutlineStep::Build))
        // 5: a column is emptied only for a king that is ready.
        .or(cards(outline.loose()).next().map(OutlineStep::Build))
        .or(latest(helps_to_found).map(OutlineStep::Found))
        .or(latest(building & leads_there).map(OutlineStep::Build))
        .or(latest(founding & outline.spent()).map(OutlineStep::Found))
        // 1: kings are played.
        .or(latest(building & KINGS).map(OutlineStep::Build))
        // 8: fives to eights only for want of another move.
        .or(latest(building & !MIDDLE).map(OutlineStep::Build))
        .or(latest(building).map(OutlineStep::Build))
        // 9: when nothing better is left, to the foundations.
        .or(latest(founding).map(OutlineStep::Found))
}
