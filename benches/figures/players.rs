//! The strength and speed of the learner and the Klondike players.

use crate::measure;

fn report(arguments: &str) {
    let (result, _) = measure::run(arguments);
    let figure = |key: &str| result[key].as_f64().unwrap();
    let games = figure("wins") + figure("draws") + figure("losses");
    let [low, high] = [0, 1].map(|end| 100.0 * result["win_interval"][end].as_f64().unwrap());
    println!(
        "  {arguments}: won {:.2}% ({low:.2} to {high:.2}), lost {}, can lose: {}; {:.2} s in all, slowest game {:.3} s",
        100.0 * figure("wins") / games,
        result["losses"],
        result["can_lose"],
        figure("seconds"),
        figure("slowest_game_seconds"),
    );
}

pub fn learner() {
    for first in ["player", "opponent"] {
        report(&format!("arena tictactoe --player learner --first {first} --games 50000 --seed 1"));
    }
}

/// The players were tuned on other deals.
pub fn klondike() {
    for player in ["rules", "expectimax"] {
        report(&format!("arena klondike --player {player} --games 1000 --seed 2026"));
    }
}
