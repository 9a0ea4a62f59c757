//! Chooses among the ways to uncover the next card. The chance layer is sampled: each way is scored by how
//! far a short search gets, on average, over guesses at the hidden cards.

use std::collections::HashSet;

use rand::seq::SliceRandom;

use super::outline::{ALL, DealOutline, Depths, OutlineStep, cards, successors, with_twins};
use crate::{base::units::Dice, games::klondike::Card};

const MAX_WAYS: usize = 12;
/// Searches in each round of comparing the ways, and the positions that each may look at.
const SEARCHES: usize = 240;
const EFFORT: u32 = 300;
/// What a guessed deal that is not won counts for, at best.
const CONSOLATION: f64 = 0.05;
/// A search that knows the deal makes a long way look safer than it is, so each step costs this share.
const STEP_COST: f64 = 0.05;
/// Positions looked at in the search for ways forward.
const MAX_EXPLORED: usize = 20_000;
/// Positions looked at once no card is hidden.
const ENDGAME_EFFORT: u32 = 300_000;

/// Depth-first search for a win in one guessed deal.
struct Solver {
    depths: Depths,
    /// The keys of the positions seen, each with the number of its search. A collision only repeats work.
    seen: Vec<u64>,
    searches: u64,
    effort: u32,
    /// With all uncovered and the talon nearly gone, a guessed deal counts as won.
    is_guessing: bool,
    fewest_hidden: u32,
    line: Vec<OutlineStep>,
}

fn hidden_count(outline: &DealOutline) -> u32 {
    outline.heights.iter().map(|&height| u32::from(height.saturating_sub(1))).sum()
}

/// Offers the steps worth trying, the most promising first, until `take` returns true.
fn any_step(outline: &DealOutline, depths: &Depths, mut take: impl FnMut(OutlineStep) -> bool) -> bool {
    let foundable = outline.foundable();
    let loose = outline.loose();
    if let Some(card) = cards(foundable & outline.spent()).next() {
        return take(OutlineStep::Found(card));
    }
    let mut openers = (loose | foundable) & outline.lids;
    while let Some(card) =
        cards(openers).max_by_key(|&card| outline.column_of(card, depths).map(|column| outline.heights[column]))
    {
        openers &= !card.bit();
        if (loose & card.bit() != 0 && take(OutlineStep::Build(card)))
            || (foundable & card.bit() != 0 && take(OutlineStep::Found(card)))
        {
            return true;
        }
    }
    let drawable = outline.drawable();
    let buildable = outline.buildable();
    let wanted = outline.wanted();
    let stuck = outline.lids & !buildable;
    // Cards that would take a stuck lid, or take a drawable card that would.
    let bridges = with_twins(stuck) << 4;
    let far_bridges = with_twins(bridges & drawable) << 4;
    let building = drawable & buildable;
    let founding = drawable & wanted;
    let retrievable =
        outline.retrievable() & buildable & !outline.spent() & (bridges | with_twins(drawable & !buildable) << 4);
    let is_needed = |card: &Card| successors(card.bit()) & (outline.lids | drawable) != 0;
    let groups = [
        (building & bridges, OutlineStep::Build as fn(Card) -> OutlineStep),
        (loose & !outline.lids, OutlineStep::Build),
        (
            founding & outline.spent() | cards(foundable | founding).filter(is_needed).map(Card::bit).sum::<u64>(),
            OutlineStep::Found,
        ),
        (building & far_bridges & !bridges, OutlineStep::Build),
        (retrievable & bridges, OutlineStep::Build),
        (foundable & !outline.lids | founding, OutlineStep::Found),
        (building & !(bridges | far_bridges), OutlineStep::Build),
        (retrievable & !bridges, OutlineStep::Build),
    ];
    groups.into_iter().any(|(set, step)| cards(set).any(|card| take(step(card))))
}

impl Solver {
    fn wins(&mut self, outline: DealOutline, effort: u32) -> bool {
        self.searches += 1;
        self.effort = effort;
        self.fewest_hidden = hidden_count(&outline);
        self.line.clear();
        self.search(outline)
    }

    fn search(&mut self, outline: DealOutline) -> bool {
        if outline.founded == ALL || (outline.lids == 0 && self.is_guessing && outline.talon().len() <= 4) {
            return true;
        }
        let key = outline.key().wrapping_add(self.searches);
        let place = (key >> 40) as usize & (self.seen.len() - 1);
        if self.effort == 0 || std::mem::replace(&mut self.seen[place], key) == key {
            return false;
        }
        self.effort -= 1;
        self.fewest_hidden = self.fewest_hidden.min(hidden_count(&outline));
        let depths = self.depths;
        let mut is_won = false;
        any_step(&outline, &depths, |step| {
            is_won = self.search(outline.after(step, &depths));
            self.line.extend(is_won.then_some(step));
            is_won || self.effort == 0
        });
        is_won
    }
}

/// The shortest few ways to uncover a card. Each ends in a step that the one before made possible.
fn ways_forward(start: DealOutline, depths: &Depths) -> Vec<Vec<OutlineStep>> {
    let mut queue = vec![(start, Vec::new(), 0)];
    let mut seen = HashSet::from([start.key()]);
    let mut ways = Vec::new();
    for index in 0..MAX_EXPLORED {
        if ways.len() >= MAX_WAYS {
            break;
        }
        let Some((outline, steps, offered)) = queue.get(index).cloned() else {
            break;
        };
        let mut opening = 0;
        any_step(&outline, depths, |step| {
            opening |= outline.lids & step.card().bit();
            false
        });
        any_step(&outline, depths, |step| {
            let longer = || [&steps[..], &[step]].concat();
            if outline.lids & step.card().bit() == 0 {
                let next = outline.after(step, depths);
                queue.extend(seen.insert(next.key()).then(|| (next, longer(), opening)));
            } else if offered & step.card().bit() == 0 {
                ways.push(longer());
            }
            false
        });
    }
    ways
}

pub(super) fn plan(start: DealOutline, depths: Depths, dice: &mut Dice) -> Vec<OutlineStep> {
    let table = if start.lids == 0 { 1 << 20 } else { 1 << 12 };
    let mut solver = Solver {
        depths,
        seen: vec![0; table],
        searches: 0,
        effort: 0,
        is_guessing: start.lids != 0,
        fewest_hidden: 0,
        line: Vec::new(),
    };
    if start.lids == 0 {
        solver.wins(start, ENDGAME_EFFORT);
        return solver.line.into_iter().rev().collect();
    }
    let known = start.talon().iter().fold(start.open | start.founded, |known, card| known | card.bit());
    let mut unseen: Vec<Card> = cards(ALL & !known).collect();
    let mut ways: Vec<(f64, Vec<OutlineStep>)> =
        ways_forward(start, &depths).into_iter().map(|way| (0.0, way)).collect();
    // Each round drops the worse half, and looks harder at the rest.
    while ways.len() > 1 {
        for _ in 0..SEARCHES / ways.len().max(3) {
            unseen.shuffle(dice);
            let places = solver
                .depths
                .iter_mut()
                .zip(start.heights)
                .flat_map(|(column, height)| &mut column[..height.saturating_sub(1).into()]);
            places.zip(&unseen).for_each(|(place, &card)| *place = card);
            for (score, way) in &mut ways {
                let end = way.iter().fold(start, |outline, &step| outline.after(step, &solver.depths));
                *score +=
                    if solver.wins(end, EFFORT) { 1.0 } else { CONSOLATION / f64::from(solver.fewest_hidden + 1) }
                        * (1.0 - STEP_COST).powi(way.len() as i32);
            }
        }
        ways.sort_by(|a, b| b.0.total_cmp(&a.0));
        ways.truncate(ways.len().div_ceil(2));
    }
    ways.pop().map(|(_, way)| way).unwrap_or_default()
}
