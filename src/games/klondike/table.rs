//! Klondike for a cup that can neither turn a card over nor turn it round. Every card lies face up. A column
//! is a ray of slots: the hidden cards are squared under the first open one, and the run goes outwards.

use super::{COLUMNS, Card, CardMove, Deal, Pile, Suit, VisibleCards};
use crate::games::{Layout, PieceKind, Slot, Transfer, stacks};

/// The rest of a longer run is squared on the last slot.
const SLOTS_IN_A_RAY: usize = 8;
pub const STOCK: &str = "stock";
pub const WASTE: &str = "waste";
/// A run waits here on its way, since the cup reaches its top card first.
const SPARE: &str = "spare";

fn in_column(column: usize, index: usize) -> Slot {
    Slot::new(format!("{}{}", column + 1, char::from(b'a' + index.min(SLOTS_IN_A_RAY - 1) as u8)))
}

pub fn slots() -> Vec<Slot> {
    let rays = (0..SLOTS_IN_A_RAY).flat_map(|index| (0..COLUMNS).map(move |column| in_column(column, index)));
    rays.chain([STOCK, WASTE, SPARE].into_iter().chain(Suit::ALL.map(Suit::name)).map(Slot::new)).collect()
}

/// The pile that a slot belongs to; the stock counts as the waste.
pub fn pile_at(slot: &Slot) -> Option<Pile> {
    match slot.name().as_bytes() {
        [column @ b'1'..=b'7', _] => Some(Pile::Column(usize::from(column - b'1'))),
        _ if [STOCK, WASTE].contains(&slot.name()) => Some(Pile::Waste),
        _ => Suit::ALL.iter().any(|suit| suit.name() == slot.name()).then_some(Pile::Foundation),
    }
}

pub fn layout(Deal { view, hidden }: &Deal) -> Layout {
    let mut layout = Layout::new();
    let mut put = |slot: Slot, card: Card| layout.push((slot, PieceKind::Card(card)));
    for (column, (hidden, open)) in hidden.iter().zip(&view.open).enumerate() {
        hidden.iter().for_each(|&card| put(in_column(column, 0), card));
        open.iter().enumerate().for_each(|(index, &card)| put(in_column(column, index), card));
    }
    let (waste, stock) = view.talon.split_at(view.turned);
    waste.iter().for_each(|&card| put(Slot::new(WASTE), card));
    stock.iter().rev().for_each(|&card| put(Slot::new(STOCK), card));
    for suit in Suit::ALL {
        (0..view.founded[suit]).for_each(|rank| put(Slot::new(suit.name()), Card::new(rank, suit)));
    }
    layout
}

/// The transfers that make allowed moves. Draws in a row are done as one, the shorter way round.
pub fn transfers(view: &VisibleCards, moves: &[CardMove]) -> Vec<Transfer> {
    let mut view = view.clone();
    let mut transfers = Vec::new();
    let mut carry = |from: Slot, to: Slot| transfers.push(Transfer { from, to });
    for group in moves.chunk_by(|a, b| *a == CardMove::Draw && a == b) {
        let before = view.clone();
        group.iter().for_each(|&next| view.make(next));
        let CardMove::Play(card, _) = group[0] else {
            let [from, to] = if view.turned > before.turned { [STOCK, WASTE] } else { [WASTE, STOCK] };
            (0..view.turned.abs_diff(before.turned)).for_each(|_| carry(Slot::new(from), Slot::new(to)));
            continue;
        };
        let run = before.open.iter().find_map(|open| open.get(open.iter().position(|&other| other == card)? + 1..));
        let run = run.unwrap_or_default();
        run.iter().rev().for_each(|&rider| carry(slot_of(&before, rider), Slot::new(SPARE)));
        carry(slot_of(&before, card), slot_of(&view, card));
        run.iter().for_each(|&rider| carry(Slot::new(SPARE), slot_of(&view, rider)));
    }
    transfers
}

fn slot_of(view: &VisibleCards, card: Card) -> Slot {
    match view.pile_of(card) {
        Some(Pile::Column(column)) => {
            in_column(column, view.open[column].iter().take_while(|&&other| other != card).count())
        }
        Some(Pile::Foundation) => Slot::new(card.suit().name()),
        Some(Pile::Waste) | None => Slot::new(WASTE),
    }
}

/// Every slot to the spare pile and back, and the top and the bottom of the tallest piles.
pub(in crate::games) fn hard_transfers() -> Vec<(Layout, Transfer)> {
    let slots = slots();
    let card = PieceKind::Card(Card::default());
    let way = |from: &str, to: &str| Transfer { from: Slot::new(from), to: Slot::new(to) };
    let singles = slots
        .iter()
        .map(Slot::name)
        .filter(|&name| name != SPARE)
        .flat_map(|name| [(way(name, SPARE), 1, 0), (way(SPARE, name), 1, 0)]);
    let tall = [
        (STOCK, WASTE, 24, 0),
        (STOCK, WASTE, 1, 23),
        (WASTE, STOCK, 24, 0),
        (WASTE, STOCK, 1, 23),
        (WASTE, "diamonds", 24, 12),
        ("7a", SPARE, 7, 11),
        ("1h", "clubs", 6, 12),
    ];
    let pile_up = |(transfer, on_start, on_goal): (Transfer, usize, usize)| {
        let (mut layout, transfer) = stacks::crowded(&slots, transfer, |_| card);
        layout.extend(vec![(transfer.from.clone(), card); on_start - 1]);
        layout.extend(vec![(transfer.to.clone(), card); on_goal]);
        (layout, transfer)
    };
    singles.chain(tall.map(|(from, to, on_start, on_goal)| (way(from, to), on_start, on_goal))).map(pile_up).collect()
}
