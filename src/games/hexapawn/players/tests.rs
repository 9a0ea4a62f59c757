use std::path::Path;

use rand::seq::IndexedRandom;

use super::*;
use crate::{base::units::dice, games::MemoryFile};

/// A learner that has played second against `opponent` until nothing beats it.
fn trained(seed: u64, opponent: HexapawnPlayer) -> HexapawnLearner {
    let mut learner = HexapawnLearner::default();
    let mut dice = dice(seed, 0);
    while DUEL.can_lose(&|board| learner.choices(board), false) {
        for _ in 0..10 {
            let (result, [line, _]) = DUEL.play(1, |side, board| {
                [HexapawnPlayer::Learner, opponent][side].choices(board, &learner).choose(&mut dice).copied()
            });
            learner.learn(&line, result == GameResult::Robot);
            learner.keep_score(result == GameResult::Robot);
        }
    }
    learner
}

#[test]
fn the_second_player_wins_with_best_play() {
    let can_lose = |player: HexapawnPlayer, moves_first| {
        DUEL.can_lose(&|board| player.choices(board, &HexapawnLearner::default()), moves_first)
    };
    assert!(
        !can_lose(HexapawnPlayer::Perfect, false)
            && can_lose(HexapawnPlayer::Perfect, true)
            && can_lose(HexapawnPlayer::Learner, false)
    );
}

#[test]
fn the_learner_is_unbeatable_within_sixteen_losses() {
    for seed in 0..200 {
        let lost = trained(seed, if seed % 2 == 0 { HexapawnPlayer::Random } else { HexapawnPlayer::Perfect }).lost;
        assert!((1..=16).contains(&lost), "seed {seed}: {lost}");
    }
}

#[test]
fn its_memory_comes_back_whole_and_the_first_version_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    let file = MemoryFile::new(Some(folder.path().join("new/memory.ron")));
    let learner = trained(1, HexapawnPlayer::Random);
    learner.save(&file, false).unwrap();
    assert_eq!(HexapawnLearner::load(&file).unwrap(), learner);

    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/memory-hexapawn-v1.ron");
    let learner = HexapawnLearner::load(&MemoryFile::new(Some(frozen))).unwrap();
    assert!(learner.won + learner.lost == 300 && !DUEL.can_lose(&|board| learner.choices(board), false));
}
