//! `boardtwin arena`.

use std::time::Instant;

use serde_json::json;

use super::{
    Outcome,
    args::{ArenaArgs, fresh_seed, only_for, require_heeded},
    output::{print, progress},
};
use crate::{
    base::rate::Rate,
    games::Game,
    run::{Basis, RunError},
    session::Lineup,
    tasks::arena::Arena,
};

pub fn run(args: &ArenaArgs) -> Result<Outcome, RunError> {
    let started = Instant::now();
    let game = Game::named(&args.game)?;
    only_for(&[Game::TicTacToe, Game::Chess, Game::Hexapawn], game, "--opponent", args.opponent.is_some())?;
    let lineup = args.lineup.lineup(game, args.seed.unwrap_or_else(fresh_seed))?;
    // A contest starts from nothing unless it is given a memory.
    let lineup = Lineup { opponent: args.opponent.clone(), memory_folder: None, ..lineup };
    require_heeded(&lineup, game)?;
    let bar = progress(args.games, "games");
    let standing = Arena { lineup: &lineup, games: args.games, on_game: &|| bar.inc(1) }.run(game)?;
    drop(bar);

    let [wins, draws, losses] =
        [standing.wins, standing.draws, standing.losses].map(|count| Rate { count, total: args.games });
    let seconds = started.elapsed().as_secs_f64();
    if args.json {
        print(json!({
            "basis": Basis::Simulated,
            "wins": wins.count,
            "draws": draws.count,
            "losses": losses.count,
            "win_interval": wins.interval(),
            "draw_interval": draws.interval(),
            "loss_interval": losses.interval(),
            "can_lose": standing.can_lose,
            "training_games": standing.training_games,
            "seed": lineup.seed,
            "seconds": seconds,
            "slowest_game_seconds": standing.slowest,
        }));
        return Ok(Outcome::Fine);
    }
    print(format_args!("Won    {wins}"));
    if matches!(game, Game::TicTacToe | Game::Chess) {
        print(format_args!("Drawn  {draws}"));
    }
    print(format_args!("Lost   {losses}\nThe ranges are 95% intervals."));
    standing.training_games.iter().for_each(|games| print(format_args!("The player was trained on {games} games.")));
    standing
        .can_lose
        .iter()
        .for_each(|&can| print(if can { "Some line of play beats it." } else { "No line of play beats it." }));
    print(format_args!("{seconds:.2} s, seed {}. Basis: simulated, by the rules alone.", lineup.seed));
    Ok(Outcome::Fine)
}
