//! Chess in the terminal.

use cozy_chess::{Board, Color, File, Move, Piece, Rank, Square};

use super::Terminal;
use crate::{
    cli::{args::PlayArgs, output::tell, pgn_file},
    document::{InputError, files},
    games::chess::{
        Ending, Game, Man, Reading,
        notation::{MoveError, parse_move, piece_named},
        pgn,
    },
    referee::{
        FaultKind, GameRecord, Lineup, Observer, Rig, RunError, Setup,
        chess::{Hand, Player, Table},
    },
};

/// Where the moves of a game come from.
enum Source<'a> {
    Script(&'a Game),
    /// The robot's player, and its opponent unless that is a human.
    Players(&'a mut Player, Option<&'a mut Player>),
}

struct Match<'a> {
    args: &'a PlayArgs,
    side: Color,
    table: Table,
    rig: Rig,
    terminal: &'a mut Terminal,
    records: Vec<GameRecord>,
    /// The games so far, for `--save`.
    saved: String,
}

pub(super) fn play(
    args: &PlayArgs,
    setup: &Setup,
    lineup: &Lineup,
    terminal: &mut Terminal,
) -> Result<(Rig, Vec<GameRecord>), RunError> {
    if let Some(path) = &args.save
        && path.is_file()
    {
        return Err(InputError::new(format!("{} already exists", path.display()), "save under another name").into());
    }
    let (table, side) = (Table::new(&lineup.start), if lineup.is_white { Color::White } else { Color::Black });
    let rig = setup.simulate(&table.layout());
    let mut games = Match { args, side, table, rig, terminal, records: Vec::new(), saved: String::new() };
    if let Some(path) = &args.pgn {
        let file = pgn_file::open(path)?;
        let wanted = args.games.unwrap_or(usize::MAX);
        games.terminal.expect_games(file.count.map(|count| count.min(wanted)));
        for game in file.games.take(wanted) {
            let game = game?;
            games.play_one(game.start(), Source::Script(&game))?;
        }
    } else {
        let mut robot = Player::named(lineup.player.as_deref().unwrap_or(Player::USUAL), lineup, 0)?;
        let mut opponent = (!args.is_human()).then(|| Player::named(&args.opponent, lineup, 1)).transpose()?;
        let wanted = args.games.unwrap_or(1);
        games.terminal.expect_games(Some(if args.is_human() { 1 } else { wanted }));
        while games.records.len() < wanted && !games.terminal.has_quit {
            games.play_one(&lineup.start, Source::Players(&mut robot, opponent.as_mut()))?;
        }
    }
    Ok((games.rig, games.records))
}

impl Match<'_> {
    fn play_one(&mut self, start: &Board, mut source: Source) -> Result<(), RunError> {
        self.table.restart(start, &mut self.rig);
        self.table.name = format!("game {}", self.records.len() + 1);
        let mut names = match &source {
            Source::Script(_) => ["?".to_owned(), "?".to_owned()],
            Source::Players(robot, _) => [self.args.opponent.clone(), robot.name.clone()],
        };
        if self.side == Color::White {
            names.reverse();
        }
        let outcome = self.make_moves(&mut source, &names);
        self.save(&names)?;
        if outcome.is_err() {
            let game = &self.table.game;
            tell(format_args!(
                "The game so far:\n\n{}To go on, add --fen \"{}\"\n",
                pgn::write(game, &names[0], &names[1]),
                game.board()
            ));
        }
        outcome?;

        self.saved += &self.pgn_if_saving(&names);
        self.terminal.say(&draw(self.table.game.board(), !self.side));
        self.terminal.say(&self.table.game.ending().map_or("The game is unfinished".to_owned(), Ending::describe));
        self.records.push(self.table.record(self.side, self.rig.twin()));
        self.terminal.games_played(self.records.len());
        if self.args.tidy {
            if !self.table.is_in_order(&self.rig) {
                self.table.put_right_by_hand(&mut self.rig);
            }
            self.table.tidy(&mut self.rig, self.terminal)?;
        }
        Ok(())
    }

    fn make_moves(&mut self, source: &mut Source, names: &[String; 2]) -> Result<(), RunError> {
        loop {
            let game = &self.table.game;
            let (is_robots_turn, has_human) =
                (game.board().side_to_move() == self.side, matches!(source, Source::Players(_, None)));
            let next = match source {
                Source::Script(script) => script.history().get(game.history().len()).map(|&(_, legal)| legal),
                _ if game.ending().is_some() => None,
                Source::Players(robot, _) if is_robots_turn => robot.choose(game)?,
                Source::Players(_, Some(opponent)) => opponent.choose(game)?,
                Source::Players(_, None) => {
                    self.save(names)?;
                    self.ask_for_move()
                }
            };
            let Some(legal) = next else {
                if let Source::Script(script) = source {
                    self.table.game.declared = script.declared;
                }
                return Ok(());
            };
            if has_human && !is_robots_turn {
                self.move_by_hand(legal)?;
            } else {
                self.table.carry_out(legal, &mut self.rig, self.terminal)?;
            }
            if !self.table.is_in_order(&self.rig) {
                if !has_human {
                    self.terminal.say("A piece is not where it belongs, so the game stops here.");
                    return Ok(());
                }
                self.terminal.say("A hand puts the board right.");
                self.table.put_right_by_hand(&mut self.rig);
            }
        }
    }

    fn move_by_hand(&mut self, legal: Move) -> Result<(), RunError> {
        let reading = Hand::default().play(legal, &mut self.table, &mut self.rig, self.terminal)?;
        if !matches!(reading, Reading::Moved(read) if (read.from, read.to) == (legal.from, legal.to)) {
            let detail = format!("the reeds did not show the move from {} to {}", legal.from, legal.to);
            self.rig.occasion = Some(self.table.name.clone());
            self.rig.sensed_fault(
                FaultKind::ReedMismatch,
                detail,
                "look at the reeds' offset, sensitivity and diodes",
                self.terminal,
            );
        }
        self.table.accept(legal, &mut self.rig, self.terminal);
        Ok(())
    }

    /// None once the human has resigned or quit.
    fn ask_for_move(&mut self) -> Option<Move> {
        let board = self.table.game.board().clone();
        self.terminal.say(&draw(&board, !self.side));
        loop {
            let line = self.terminal.ask("Your move (such as e4, Nf3 or g1f3), resign, or quit:")?;
            match parse_move(&board, &line) {
                Ok(legal) => return Some(legal),
                Err(MoveError::NeedsPromotion(to_queen)) => {
                    let answer = self.terminal.read_line("Promote to q, r, b or n? [q]").unwrap_or_default();
                    let letter = if answer.starts_with("kn") { Some('n') } else { answer.chars().next() };
                    let chosen = Move { promotion: letter.map_or(Some(Piece::Queen), piece_named), ..to_queen };
                    if board.is_legal(chosen) {
                        return Some(chosen);
                    }
                    self.terminal.say(&format!("A pawn cannot become `{answer}`."));
                }
                Err(_) if line.eq_ignore_ascii_case("resign") => {
                    self.table.game.declared = Some(Ending::Resignation { winner: self.side });
                    return None;
                }
                Err(why) => self.terminal.say(&format!("`{line}` {why}.")),
            }
        }
    }

    fn pgn_if_saving(&self, [white, black]: &[String; 2]) -> String {
        self.args.save.as_ref().map(|_| pgn::write(&self.table.game, white, black)).unwrap_or_default()
    }

    fn save(&self, names: &[String; 2]) -> Result<(), InputError> {
        self.args
            .save
            .iter()
            .try_for_each(|path| files::write(path, (self.saved.clone() + &self.pgn_if_saving(names)).as_bytes()))
    }
}

/// The board as `viewer` sees it.
fn draw(board: &Board, viewer: Color) -> String {
    let files = File::ALL.map(|file| if viewer == Color::White { file } else { file.flip() });
    let mut text = String::new();
    for rank in Rank::ALL.iter().rev().map(|rank| rank.relative_to(viewer)) {
        let row: String = files
            .iter()
            .flat_map(|&file| [' ', Man::on(board, Square::new(file, rank)).map_or('.', Man::letter)])
            .collect();
        text += &format!("  {rank} {row}\n");
    }
    text + "    " + &files.iter().flat_map(|&file| [' ', file.into()]).collect::<String>()
}
