use cozy_chess::{Color, Move};

use super::{
    classic,
    strong::{Limits, PlayingLevel, Strong},
};
use crate::{
    base::units::dice,
    games::chess::{
        ChessGame, Ending,
        notation::{parse_fen, san},
    },
};

fn strong(game: &ChessGame, limits: Limits) -> Move {
    Strong::default().choose(game, limits, &|| false, &mut |_| ()).unwrap()
}

#[test]
fn both_players_mate_win_exchanges_and_refuse_bait() {
    for (fen, is_right) in [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w", (|chosen| chosen == "Ra8#") as fn(&str) -> bool),
        ("4k3/2p5/3r4/8/4N3/8/5PP1/6K1 w", |chosen| chosen == "Nxd6+"),
        ("4k3/2p5/3p4/8/8/8/8/3QK3 w", |chosen| chosen != "Qxd6"),
        ("r3k3/8/8/3N4/8/8/4P3/4K3 w", |chosen| chosen == "Nc7+"),
    ] {
        let game = ChessGame::from_position(parse_fen(fen).unwrap());
        for chosen in [
            classic::choose(game.board(), &mut dice(1, 0)).unwrap(),
            strong(&game, Limits { depth: 5, ..Limits::NONE }),
        ] {
            assert!(is_right(&san(game.board(), chosen)), "{chosen} in {fen}");
        }
    }
}

#[test]
fn strong_counts_the_moves_to_mate() {
    let game = ChessGame::from_position(parse_fen("7k/8/8/8/8/8/R7/1R2K3 w").unwrap());
    let mut mate_in = None;
    Strong::default()
        .choose(&game, Limits { depth: 8, ..Limits::NONE }, &|| false, &mut |progress| mate_in = progress.mate_in());
    assert_eq!(mate_in, Some(2));
}

#[test]
fn a_higher_level_beats_the_lowest() {
    let mut game = ChessGame::default();
    let mut dice = dice(1, 0);
    while game.ending().is_none() {
        let level = PlayingLevel::new(if game.board().side_to_move() == Color::Black { 5 } else { 1 }).unwrap();
        game.play(strong(&game, level.limits(&mut dice)));
    }
    assert_eq!(game.ending(), Some(Ending::Checkmate { winner: Color::Black }));
}
