use proptest::prelude::*;
use rand::seq::IndexedRandom;

use super::*;
use crate::{
    base::units::dice,
    games::stacks::{carry, rearrange, stacks},
    testing::seeded,
};

fn allowed_moves(view: &VisibleCards) -> Vec<CardMove> {
    let piles = || (0..COLUMNS).map(Pile::Column).chain([Pile::Foundation]);
    let plays = Card::all().flat_map(|card| piles().map(move |pile| CardMove::Play(card, pile)));
    plays.chain([CardMove::Draw]).filter(|&next| view.allows(next)).collect()
}

#[test]
fn a_card_builds_on_the_next_rank_of_the_other_colour() {
    for (card, other) in Card::all().flat_map(|card| Card::all().map(move |other| (card, other))) {
        let fits = card.rank() + 1 == other.rank() && card.suit().is_red() != other.suit().is_red();
        assert_eq!(card.builds_on(other), fits, "{card} on {other}");
        assert_eq!(Card::new(card.rank(), card.suit()), card);
    }
}

#[test]
fn drawing_turns_three_or_one_and_goes_round() {
    for (draw, turned) in [(Draw::Three, [3, 24, 0]), (Draw::One, [1, 8, 9])] {
        let mut game = Deal::shuffled(draw, &mut dice(1, 0));
        assert_eq!((game.view().hidden, game.view().talon.len()), ([0, 1, 2, 3, 4, 5, 6], 24));
        let counts: Vec<usize> = (0..9).map(|_| (game.make(CardMove::Draw), game.view().turned).1).collect();
        assert_eq!([counts[0], counts[7], counts[8]], turned);
        assert!(!game.make(CardMove::Play(game.view().talon[23], Pile::Waste)));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_transfers_of_any_move_lead_to_the_layout_of_the_game(seed: u64) {
        let mut dice = dice(seed, 0);
        let mut game = Deal::shuffled(Draw::Three, &mut dice);
        let mut layout = table::layout(&Deal::sorted(Draw::Three));
        let dealing = rearrange(&layout, &table::layout(&game), &table::slots());
        prop_assert!(dealing.len() <= 104);
        dealing.iter().for_each(|transfer| carry(&mut layout, transfer));
        for _ in 0..150 {
            let expected = table::layout(&game);
            prop_assert_eq!(stacks(&layout), stacks(&expected));
            let Some(&next) = allowed_moves(game.view()).choose(&mut dice) else { break };
            table::transfers(game.view(), &[next]).iter().for_each(|transfer| carry(&mut layout, transfer));
            game.make(next);
        }
    }
}
