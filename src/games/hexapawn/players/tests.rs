use std::path::Path;

use rand::seq::IndexedRandom;

use super::*;
use crate::base::units::dice;
use crate::games::MemoryFile;

/// A learner that has played second against `opponent` until nothing beats it.
fn trained(seed: u64, opponent: Player) -> Learner {
    let (mut learner, mut dice) = (Learner::default(), dice(seed, 0));
    while DUEL.can_lose(&|board| learner.choices(board), false) {
        for _ in 0..10 {
            let (result, [line, _]) = DUEL.play(1, |side, board| {
                [Player::Learner, opponent][side].choices(board, &learner).choose(&mut dice).copied()
            });
            learner.learn(&line, result == GameResult::Robot);
            learner.keep_score(result == GameResult::Robot);
        }
    }
    learner
}

#[test]
fn the_second_player_wins_with_best_play() {
    let can_lose =
        |player: Player, moves_first| DUEL.can_lose(&|board| player.choices(board, &Learner::default()), moves_first);
    assert!(!can_lose(Player::Perfect, false) && can_lose(Player::Perfect, true) && can_lose(Player::Learner, false));
}

#[test]
fn the_learner_is_unbeatable_within_sixteen_losses() {
    for seed in 0..200 {
        let lost = trained(seed, if seed % 2 == 0 { Player::Random } else { Player::Perfect }).lost;
        assert!((1..=16).contains(&lost), "seed {seed}: {lost}");
    }
}

#[test]
fn its_memory_comes_back_whole_and_the_first_version_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    let (file, learner) = (MemoryFile::new(Some(folder.path().join("new/memory.ron"))), trained(1, Player::Random));
    learner.save(&file, false).unwrap();
    assert_eq!(Learner::load(&file).unwrap(), learner);

    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/memory-hexapawn-v1.ron");
    let learner = Learner::load(&MemoryFile::new(Some(frozen))).unwrap();
    assert!(learner.won + learner.lost == 300 && !DUEL.can_lose(&|board| learner.choices(board), false));
}
