//! Hexapawn, Klondike, the learners and the arena.

use std::fs;

use crate::program::{command, finish, repository, run, run_in, run_typing};

#[test]
fn check_passes_on_the_hexapawn_and_klondike_scenes_and_can_fail() {
    for scene in ["hexapawn", "klondike"] {
        assert!(run(&format!("check {scene} --json")).json(0)["transfers"].as_u64() > Some(100));
        let faults = run(&format!("check {scene} --order simultaneous --fail-fast --json")).json(1)["faults"].clone();
        assert!(!faults.as_array().unwrap().is_empty());
    }
}

#[test]
fn the_arm_plays_a_hexapawn_tournament_and_the_learner_remembers_it() {
    let folder = tempfile::tempdir().unwrap();
    let play = |more: &str| {
        run_in(folder.path(), &format!("play hexapawn --opponent perfect --memory mind.ron --seed 1 {more}"))
    };
    let games = play("--games 30 --tidy --json").json(0)["games"].as_array().unwrap().clone();
    let losses = |games: &[serde_json::Value]| games.iter().filter(|game| game["result"] == "opponent").count();
    assert!(games.iter().all(|game| game["result"] != "unfinished") && losses(&games[..10]) > losses(&games[20..]));
    assert!(play("").messages.contains("remembers 30 games"));
    let fresh = play("--new-tournament --first robot");
    assert!(
        fresh.messages.contains("The robot starts") && fresh.messages.contains("won 0 and lost 1"),
        "{}",
        fresh.messages
    );
    assert!(folder.path().join("mind.ron.bak").exists());
}

#[test]
fn a_damaged_memory_is_reported_and_left_in_place() {
    let folder = tempfile::tempdir().unwrap();
    for game in ["hexapawn", "tictactoe"] {
        let whole = fs::read_to_string(repository(&format!("tests/frozen/memory-{game}-v1.ron"))).unwrap();
        let play = |text: &str| {
            fs::write(folder.path().join("mind.ron"), text).unwrap();
            run_in(folder.path(), &format!("play {game} --player learner --opponent random --memory mind.ron"))
        };
        for damaged in
            [&whole[..whole.len() / 2], "", &whole.replace("version: 1", "version: 9"), &whole.replace("X", "Z")]
        {
            play(damaged).fails(2, "left as it is");
            assert_eq!(fs::read_to_string(folder.path().join("mind.ron")).unwrap(), damaged);
        }
        assert_eq!(play(&whole).status, Some(0));
    }
    assert_eq!(
        fs::read(folder.path().join("mind.ron")).unwrap(),
        fs::read(repository("tests/frozen/memory-tictactoe-v1.ron")).unwrap()
    );
}

#[test]
fn the_arm_deals_and_wins_a_klondike_game() {
    let game = run("play klondike --player expectimax --tidy --seed 1 --json").json(0)["games"][0].clone();
    assert_eq!(game["result"], "robot");
    assert!(
        game["placement"].as_str().unwrap().starts_with("clubs: AC 2C 3C 4C 5C 6C 7C 8C 9C 10C JC QC KC; diamonds: AD")
    );
}

#[test]
fn a_human_plays_hexapawn_and_klondike_from_the_keyboard() {
    let pawns = run_typing("play hexapawn --player perfect --seed 1", "8 4\n8 5\n");
    assert!(["That is no move", "Blue: 8 to 5.", "Robot: "].iter().all(|words| pawns.messages.contains(words)));
    let cards = run_typing("play klondike --draw 1 --seed 1", "h\nd\nf 1\n");
    assert!(["Hint: ", "(23 in the stock)", "No card can go"].iter().all(|words| cards.messages.contains(words)));
}

#[test]
fn the_arena_gives_the_same_on_any_number_of_threads() {
    for contest in [
        "tictactoe --player learner:300 --games 500",
        "hexapawn --games 200",
        "klondike --player rules --games 60",
        "chess --player classic --games 2",
    ] {
        let [one, three] = ["1", "3"].map(|threads| {
            let mut command = command(&std::env::temp_dir(), &format!("arena {contest} --seed 5 --json"));
            let report = finish(command.env("RAYON_NUM_THREADS", threads), "").json(0);
            ["wins", "draws", "losses", "can_lose"].map(|key| report[key].clone())
        });
        assert!(one == three && one[0] != 0, "{contest}: {one:?} {three:?}");
    }
}

#[test]
fn the_arena_says_honestly_whether_a_player_can_lose() {
    let can_lose = |contest: &str| run(&format!("arena {contest} --seed 1 --json")).json(0)["can_lose"].clone();
    assert_eq!(
        ["tictactoe --player learner:100", "tictactoe --player learner", "hexapawn --games 3", "hexapawn --games 2000"]
            .map(can_lose),
        [true, false, true, false]
    );
    run("arena klondike --opponent rules").fails(2, "--opponent is for");
}
