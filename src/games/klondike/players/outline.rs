//! A position boiled down for search. Which of two twins a run lies on is left out, since the run can always
//! be moved across; so is drawing, since every card that drawing reaches can be had for free.

use crate::games::klondike::{COLUMNS, Card, CardMove, Pile, VisibleCards};

pub(super) const ALL: u64 = (1 << 52) - 1;
pub(super) const KINGS: u64 = 0xF << 48;
const ACES_AND_TWOS: u64 = 0xFF;
/// One of each pair of twins.
const FIRST_TWINS: u64 = 0x5_5555_5555_5555;

/// The cards of each column from its bottom to its first open one: known, or one guess at them.
pub(super) type Depths = [[Card; COLUMNS]; COLUMNS];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OutlineStep {
    Found(Card),
    /// Onto a column, from wherever the card is.
    Build(Card),
}

impl OutlineStep {
    pub fn card(self) -> Card {
        let (Self::Found(card) | Self::Build(card)) = self;
        card
    }
}

#[derive(Clone, Copy)]
pub(super) struct DealOutline {
    pub open: u64,
    /// Open cards that lie where they were dealt, as far as it matters.
    pub anchors: u64,
    /// The anchors that cover a hidden card.
    pub lids: u64,
    pub founded: u64,
    /// In each column: the hidden cards and the anchor.
    pub heights: [u8; COLUMNS],
    talon: [Card; 24],
    length: u8,
    turned: u8,
    draw: u8,
}

pub(super) fn cards(mut set: u64) -> impl Iterator<Item = Card> {
    std::iter::from_fn(move || {
        let card = (set != 0).then(|| Card::first_of(set));
        set &= set.wrapping_sub(1);
        card
    })
}

/// The set with the twin of each of its cards.
pub(super) fn with_twins(set: u64) -> u64 {
    ((set | set >> 1) & FIRST_TWINS) * 3
}

fn both_twins(set: u64) -> u64 {
    (set & set >> 1 & FIRST_TWINS) * 3
}

/// Each card's successor in its suit.
pub(super) fn successors(set: u64) -> u64 {
    const HALVES: u64 = 0x3333_3333_3333_3333;
    ((set & HALVES) << 6 | (set >> 2 & HALVES) << 4) & ALL
}

impl DealOutline {
    /// The outline, and the anchors in their places.
    pub fn of(view: &VisibleCards) -> (Self, Depths) {
        let mut outline = Self {
            open: view.open.iter().flatten().map(|card| card.bit()).sum(),
            anchors: 0,
            lids: 0,
            founded: Card::all().filter(|card| card.rank() < view.founded[card.suit()]).map(Card::bit).sum(),
            heights: [0; COLUMNS],
            talon: std::array::from_fn(|index| view.talon.get(index).copied().unwrap_or_default()),
            length: view.talon.len() as u8,
            turned: view.turned as u8,
            draw: view.draw as u8,
        };
        let mut depths = Depths::default();
        for (column, (open, &hidden)) in view.open.iter().zip(&view.hidden).enumerate() {
            let Some(&anchor) = open.first() else { continue };
            depths[column][hidden] = anchor;
            outline.heights[column] = hidden as u8 + 1;
            outline.anchors |= anchor.bit();
            outline.lids |= if hidden > 0 { anchor.bit() } else { 0 };
        }
        (outline, depths)
    }

    pub fn talon(&self) -> &[Card] {
        &self.talon[..self.length.into()]
    }

    /// Tells positions of one deal apart.
    pub fn key(&self) -> u64 {
        let is_in_step = self.turned.is_multiple_of(self.draw) || self.turned == self.length;
        let turned = if is_in_step { 0 } else { u64::from(self.turned) };
        let mix = |set: u64, factor: u64| set.wrapping_mul(factor).rotate_left(29);
        (mix(self.open | turned << 52, 0x9E37_79B9_7F4A_7C15) ^ mix(self.founded, 0xC2B2_AE3D_27D4_EB4F) ^ self.anchors)
            .wrapping_mul(0xD6E8_FEB8_6659_FD93)
    }

    /// The cards of the talon that drawing brings to the top of the waste.
    pub fn drawable(&self) -> u64 {
        let talon = self.talon();
        let draw = usize::from(self.draw);
        let turned = usize::from(self.turned);
        let pass = |mut index: usize| {
            let mut set = 0;
            while index < talon.len() {
                set |= talon[index].bit();
                index += draw;
            }
            set
        };
        let this_pass = if turned % draw == 0 { 0 } else { pass(turned - 1) };
        this_pass | pass(draw - 1) | talon.last().map_or(0, |card| card.bit())
    }

    /// The open cards that have nothing on them, or whose twin has not.
    pub fn uncovered(&self) -> u64 {
        let covers = (self.open & !self.anchors) << 4;
        with_twins(self.open) & !with_twins(covers) | both_twins(self.open) & !both_twins(covers)
    }

    pub fn has_gap(&self) -> bool {
        (self.anchors | self.open & KINGS).count_ones() < COLUMNS as u32
    }

    /// Every card that a column would take.
    pub fn buildable(&self) -> u64 {
        self.uncovered() >> 4 | if self.has_gap() { KINGS } else { 0 }
    }

    /// The four cards that the foundations wait for.
    pub fn wanted(&self) -> u64 {
        (successors(self.founded) | 0xF) & !self.founded
    }

    /// The cards that can go from the columns to the foundations.
    pub fn foundable(&self) -> u64 {
        self.wanted() & self.open & self.uncovered()
    }

    /// The cards on top of the foundations.
    pub fn retrievable(&self) -> u64 {
        let lower = cards(self.wanted() & !0xF).map(|card| Card::new(card.rank() - 1, card.suit()).bit());
        lower.sum::<u64>() | self.founded & KINGS
    }

    /// The cards on which nothing will need to be built.
    pub fn spent(&self) -> u64 {
        both_twins(self.founded) << 4 | ACES_AND_TWOS
    }

    /// The anchors that are worth moving: off hidden cards, or out of a column that a king waits for.
    pub fn loose(&self) -> u64 {
        let is_king_waiting = !self.has_gap() && KINGS & (self.lids | self.drawable()) != 0;
        (if is_king_waiting { self.lids | self.anchors & !KINGS } else { self.lids }) & self.buildable()
    }

    pub fn column_of(&self, anchor: Card, depths: &Depths) -> Option<usize> {
        (0..COLUMNS)
            .find(|&column| self.heights[column] > 0 && depths[column][usize::from(self.heights[column]) - 1] == anchor)
    }

    pub fn after(mut self, step: OutlineStep, depths: &Depths) -> Self {
        let card = step.card();
        let bit = step.card().bit();
        if self.anchors & bit != 0 {
            self.anchors &= !bit;
            self.lids &= !bit;
            if let Some(column) = self.column_of(card, depths) {
                self.heights[column] -= 1;
                let height = usize::from(self.heights[column]);
                let next = depths[column][..height].last().map_or(0, |card| card.bit());
                self.open |= next;
                self.anchors |= next;
                self.lids |= if height > 1 { next } else { 0 };
            }
        } else if (self.open | self.founded) & bit == 0
            && let Some(index) = self.talon().iter().position(|&other| other == card)
        {
            self.talon.copy_within(index + 1.., index);
            self.length -= 1;
            self.turned = index as u8;
        }
        match step {
            OutlineStep::Found(_) => {
                self.open &= !bit;
                self.founded |= bit;
            }
            OutlineStep::Build(_) => {
                self.open |= bit;
                self.founded &= !bit;
            }
        }
        self
    }
}

/// The moves of the real game that make these steps.
pub(super) fn spell_out(steps: &[OutlineStep], view: &VisibleCards) -> Vec<CardMove> {
    let mut view = view.clone();
    let mut moves = Vec::new();
    let mut make = |view: &mut VisibleCards, next: Option<CardMove>| {
        next.inspect(|&next| view.make(next)).map(|next| moves.push(next))
    };
    let onto_a_column = |view: &VisibleCards, card| {
        (0..COLUMNS).map(|column| CardMove::Play(card, Pile::Column(column))).find(|&next| view.allows(next))
    };
    for &step in steps {
        let card = step.card();
        // Two passes reach every card that can be reached.
        for _ in 0..2 * (view.talon.len() + 1) {
            let is_buried = view.talon.contains(&card) && view.pile_of(card).is_none();
            make(&mut view, is_buried.then_some(CardMove::Draw));
        }
        let next = match step {
            OutlineStep::Build(_) => onto_a_column(&view, card),
            OutlineStep::Found(_) => {
                let cover =
                    view.open.iter().flat_map(|run| run.windows(2)).find(|pair| pair[0] == card).map(|pair| pair[1]);
                let aside = cover.and_then(|cover| onto_a_column(&view, cover));
                make(&mut view, aside);
                Some(CardMove::Play(card, Pile::Foundation))
            }
        };
        make(&mut view, next);
    }
    moves
}
