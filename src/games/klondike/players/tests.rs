use super::*;
use crate::{
    base::units::dice,
    games::klondike::{Deal, Draw},
};

#[test]
fn every_planned_move_is_allowed_and_only_the_last_uncovers_a_card() {
    let mut wins = [0; 2];
    for (seed, player) in (0..12).flat_map(|seed| [(seed, KlondikePlayer::Rules), (seed, KlondikePlayer::Expectimax)]) {
        let mut dice = dice(seed, 0);
        let mut game = Deal::shuffled(if seed % 2 == 0 { Draw::Three } else { Draw::One }, &mut dice);
        loop {
            let plan = player.plan(game.view(), &mut dice);
            let hidden = game.view().hidden;
            for &next in &plan {
                assert!(game.view().hidden == hidden && game.make(next), "{player:?}, seed {seed}: {next}");
            }
            if plan.is_empty() {
                break;
            }
        }
        wins[player as usize] += usize::from(game.view().is_won());
    }
    assert!(0 < wins[0] && wins[0] < wins[1], "{wins:?}");
}

#[test]
fn expectimax_does_not_give_up_with_two_aces_showing() {
    let game = Deal::shuffled(Draw::Three, &mut Deal::dice(5, 0)[0]);
    assert_eq!(game.view().open.iter().filter(|open| open[0].rank() == 0).count(), 2);
    assert!(!KlondikePlayer::Expectimax.plan(game.view(), &mut dice(1, 0)).is_empty());
}
