use super::*;
use crate::{
    base::units::Point,
    games::{GameResult, stacks::stacks, tictactoe::start_layout},
    run::Executor,
    session::{GameRecord, Lineup, Setup},
    sim::plant::Snapshot,
    testing::Transcript,
};

struct TestGame {
    series: KeyedSeries,
    executor: Executor,
}

impl TestGame {
    fn new(overrides: &[&str], seed: u64) -> Self {
        Self {
            series: KeyedSeries::new(
                &Setup::built_in("tictactoe", overrides).scene,
                &Lineup { seed, ..Lineup::default() },
            )
            .unwrap(),
            executor: Setup::built_in("tictactoe", overrides).simulate(&start_layout()),
        }
    }

    fn press(&mut self, key: Key) -> String {
        let mut heard = Transcript::default();
        self.series.press(key, &mut self.executor, &mut heard).unwrap();
        heard.0.join(" ")
    }

    fn play_out(mut self) -> Self {
        self.press(Key::NewGame);
        self.series.plays_itself = true;
        while self.series.is_playing() {
            self.series.play_on(&mut self.executor, &mut Transcript::default()).unwrap();
        }
        self
    }
}

#[test]
fn keys_that_do_not_apply_say_why_and_move_nothing() {
    let mut game = TestGame::new(&[], 1);
    let centre = Key::Cell(Cell::numbered(5).unwrap());
    assert!(game.press(centre).contains("No game"));
    assert!(game.press(Key::EndGame).contains("No game"));
    assert!(game.press(Key::Tidy).contains("already"));
    assert_eq!(game.executor.seen_by_onlooker().snapshot().time.0, 0.0);
    game.press(Key::NewGame);
    game.press(centre);
    assert!(game.press(centre).contains("taken"));
    assert!(game.press(Key::NewGame).contains("in progress"));
    assert!(game.press(Key::Tidy).contains("in progress"));
    game.press(Key::EndGame);
    assert_eq!(game.series.records()[0].result, GameResult::Unfinished);
    assert!(game.press(Key::Tidy).contains("Setting the pieces out"));
    assert_eq!(board_of(&game.executor.seen_by_onlooker().layout()), Board::default());
    assert_eq!(game.executor.faults(), []);
}

#[test]
fn either_side_may_start() {
    let robot_starts =
        (0..8).filter(|&seed| TestGame::new(&[], seed).press(Key::NewGame).contains("robot starts")).count();
    assert!((1..8).contains(&robot_starts));
}

#[test]
fn the_same_seed_gives_the_same_run_bit_for_bit() {
    let end = |seed| -> Snapshot { TestGame::new(&[], seed).play_out().executor.seen_by_onlooker().snapshot().clone() };
    assert_eq!(end(7), end(7));
    assert_ne!(end(7), end(8));
}

#[test]
fn the_outcome_is_read_from_the_bodies() {
    let mut game = TestGame::new(&["vacuum.pump_vacuum=0"], 1).play_out();
    assert_eq!(
        game.series.records(),
        [GameRecord { result: GameResult::Unfinished, placement: ".../.../...".to_owned() }]
    );
    game.press(Key::Tidy);
    assert_eq!(game.series.position(), KeyedPosition::TicTacToe(Board::default(), Vec::new()));
}

#[test]
fn a_hand_sets_out_what_the_tidying_leaves_astray_and_says_so() {
    let mut game = TestGame::new(&["motion.order=simultaneous", "flaws.field_shift=(0,9)"], 1).play_out();
    assert!(game.press(Key::Tidy).contains("strayed. A simulated hand"));
    assert_eq!(stacks(&game.executor.seen_by_onlooker().layout()), stacks(&start_layout()));
}

#[test]
fn centring_brings_tokens_that_have_crept_back_to_their_slots() {
    let furthest_off = |every: u32| {
        let mut game = TestGame::new(&[&format!("motion.centre_every={every}")], 1);
        game.executor.by_hand(|hand, plant| {
            for (index, piece) in plant.snapshot().pieces.clone().into_iter().enumerate() {
                hand.place(index, Point(piece.base.0 + piece.base.0.normalize() * 2.5), plant);
            }
        });
        let mut game = game.play_out();
        game.press(Key::Tidy);
        assert_eq!(game.executor.faults(), []);
        let twin = game.executor.seen_by_onlooker();
        let outwards =
            |slot| twin.snapshot().pieces[twin.piece_on(slot).unwrap()].base.0.length() - twin.slots()[slot].0.length();
        start_layout().iter().map(|(slot, _)| outwards(slot)).fold(0.0, f64::max)
    };
    assert!(furthest_off(0) > 2.4 && furthest_off(1) < 1.5, "{} {}", furthest_off(0), furthest_off(1));
}
