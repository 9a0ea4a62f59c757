use std::{fs, path::Path};

use crate::program::{command, finish, has_tool, run, run_in, run_typing};

const TWO_GAMES: &str = "1. f3 e5 2. g4 Qh4# 0-1\n\n1. e4 d5 2. exd5 Qxd5 3. Nc3 Qa5 1/2-1/2\n";

#[test]
fn the_hard_cases_pass_routed_and_fail_straight() {
    let routed = run("check chess --json").json(0);
    assert!(
        routed["max_placement_error_mm"].as_f64().unwrap() < 1.0 && routed["min_clearance_mm"].as_f64().unwrap() > 2.0
    );
    let straight = run("check chess --order straight --json").json(1);
    assert!(straight["faults"].as_array().unwrap().iter().any(|fault| fault["kind"] == "collision"));
}

#[test]
fn a_pgn_is_played_checked_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("two.pgn"), TWO_GAMES).unwrap();
    let games = run_in(folder.path(), "play chess --pgn two.pgn --tidy --save out.pgn --json").json(0)["games"].clone();
    assert_eq!(games[0]["placement"], "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR");
    assert_eq!([&games[0]["result"], &games[1]["result"]], ["robot", "draw"]);
    assert_eq!(run_in(folder.path(), "check chess --pgn out.pgn --json").json(0)["transfers"], 12);
    run_in(folder.path(), "play chess --pgn two.pgn --save out.pgn").fails(2, "already exists");
    fs::write(folder.path().join("bad.pgn"), TWO_GAMES.replace("Nc3", "Nc4")).unwrap();
    run_in(folder.path(), "check chess --pgn bad.pgn").fails(2, "bad.pgn:3: game 2, move 3. Nc4 is not legal");
    run("play tictactoe --pgn two.pgn").fails(2, "--pgn is for chess");
}

#[test]
fn a_human_types_moves_and_is_asked_about_promotion() {
    let mut program = command(Path::new("."), "play chess --player classic --json --fen");
    let game = finish(program.arg("8/P7/8/8/7k/8/7P/K7 w"), "Kc3\na8\nn\nresign\n");
    let record = &game.json(0)["games"][0];
    assert!(record["result"] == "robot" && record["placement"].as_str().unwrap().starts_with("N7/"), "{record}");
    assert!(game.messages.contains("`Kc3` is not legal"));
    run("play chess --fen 8/8/8").fails(2, "not a legal position");
}

#[test]
fn uci_answers_with_legal_moves_and_shrugs_off_nonsense() {
    let script = "uci\nblah\nisready\nposition fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo depth 3\nposition startpos moves e2e5\ngo\nposition startpos\ngo infinite\nstop\n";
    let answers = run_typing("uci", script).output;
    for expected in ["uciok", "readyok", "score mate 1", "bestmove a1a8", "`e2e5` is not a legal move"] {
        assert!(answers.contains(expected), "{answers}");
    }
    assert_eq!(answers.matches("bestmove").count(), 3);
}

#[test]
fn stockfish_beats_a_random_opponent() {
    if has_tool("stockfish") {
        let report = run("play chess --player uci:stockfish --movetime 0.01 --opponent random --seed 1 --json").json(0);
        assert_eq!(report["games"][0]["result"], "robot");
        run("play chess --player uci:stockfish --engine-option UCI_Eloo=1500").fails(2, "did you mean `UCI_Elo`?");
    }
}

#[cfg(unix)]
#[test]
fn an_engine_that_dies_hangs_or_cheats_is_named_and_the_game_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    for (name, on_go, words) in [
        ("dies", "exit", "quit before"),
        ("hangs", ":", "did not say `bestmove`"),
        ("cheats", "echo bestmove e7e4", "not a legal move"),
    ] {
        let script = format!(
            "#!/bin/sh\nwhile read word rest; do case $word in uci) echo uciok;; isready) echo readyok;; go) {on_go};; esac; done\n"
        );
        // Written by another process, since a file that a sibling test's fork still holds open cannot be run.
        let mut install = std::process::Command::new("sh");
        install
            .args(["-c", "printf %s \"$1\" > \"$0\" && chmod +x \"$0\"", name, &script])
            .current_dir(&folder)
            .status()
            .unwrap();
        let game =
            finish(&mut command(folder.path(), &format!("play chess --player ./{name} --save {name}.pgn")), "e4\n");
        game.fails(3, words);
        assert!(
            game.messages.contains("--fen")
                && fs::read_to_string(folder.path().join(format!("{name}.pgn"))).unwrap().contains("1. e4 *")
        );
    }
    run("play chess --player ./no-such-engine").fails(2, "cannot start the engine");
}
