//! Tic-tac-toe as the article's robot plays it.

use rand::RngExt;

use super::Key;
use super::Mover;
use super::Play;
use super::Position;
use super::board_of;
use crate::base::document::InputError;
use crate::base::units::Dice;
use crate::base::units::dice;
use crate::games::Game;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::MemoryFile;
use crate::games::PieceKind;
use crate::games::Transfer;
use crate::games::stacks::height_of;
use crate::games::tictactoe::Board;
use crate::games::tictactoe::Cell;
use crate::games::tictactoe::Mark;
use crate::games::tictactoe::Supply;
use crate::games::tictactoe::players::Player;
use crate::run::RunError;
use crate::session::First;
use crate::session::Lineup;

pub(super) struct TicTacToe {
    /// X's, then O's.
    sides: [(Player, Dice); 2],
    memory: MemoryFile,
    training_dice: Dice,
    first: Option<First>,
    supply: Supply,
    board: Board,
    to_move: Mark,
}

impl TicTacToe {
    pub fn new(lineup: &Lineup, supply: Supply) -> Result<Self, InputError> {
        let mut training_dice = dice(lineup.seed, 2);
        let stand_in =
            Player::named(lineup.opponent.as_deref().unwrap_or("random"), &MemoryFile::default(), &mut training_dice)?;
        Ok(Self {
            sides: [(Player::Book, dice(lineup.seed, 0)), (stand_in, dice(lineup.seed, 1))],
            memory: lineup.memory_file(Game::TicTacToe),
            training_dice,
            first: lineup.first,
            supply,
            board: Board::default(),
            to_move: Mark::O,
        })
    }

    /// `is_entered` if a person has pressed the cell's key.
    fn take(&mut self, cell: Cell, is_entered: bool, mover: &mut Mover) -> Result<(), RunError> {
        let mark = self.to_move;
        let used = Cell::all().filter(|&cell| self.board.at(cell) == Some(mark)).count();
        mover.say(&format!("{} takes cell {}.", mark.letter(), cell.number()));
        let (token, to) = (PieceKind::Token(mark), cell.slot());
        let request = |slot| format!("Put an {} on {slot}.", mark.letter());
        // A person may have taken their tokens from the rack in any order.
        let stocked = mark.rack().find(|slot| height_of(mover.layout, slot) > 0);
        match self
            .supply
            .source(mark, used)
            .map(|next| if height_of(mover.layout, &next) > 0 { next } else { stocked.unwrap_or(next) })
        {
            Some(from) => {
                if height_of(mover.layout, &from) == 0 {
                    mover.have_brought(&from, token, Some(request(&from)))?;
                }
                mover.carry(vec![Transfer { from, to }])?;
            }
            None => mover.have_brought(&to, token, (!is_entered).then(|| request(&to)))?,
        }
        self.board = self.board.with(cell, mark);
        self.to_move = mark.other();
        Ok(())
    }
}

impl Play for TicTacToe {
    fn begin(&mut self, index: usize) -> Layout {
        let robot_starts = self.first.map_or_else(|| self.sides[0].1.random(), |first| first.is_player(index));
        self.board = Board::default();
        self.to_move = if robot_starts { Mark::X } else { Mark::O };
        self.supply.start_layout(Game::TicTacToe)
    }

    fn greeting(&self, can_see: bool) -> String {
        let how = if can_see {
            " Put your O on a cell, and take your hand away."
        } else if self.supply.person_places {
            " Put your O on a cell, take your hand away, and then press its number."
        } else {
            ""
        };
        format!("New game. {} starts.{how}", if self.is_robots_turn() { "The robot" } else { "O" })
    }

    fn is_robots_turn(&self) -> bool {
        self.to_move == Mark::X
    }

    fn make_move(&mut self, mover: &mut Mover) -> Result<(), RunError> {
        let board = if self.is_robots_turn() { self.board } else { self.board.swapped() };
        let (player, dice) = &mut self.sides[self.to_move];
        player.choose(board, dice).map_or(Ok(()), |cell| self.take(cell, false, mover))
    }

    fn enter(&mut self, key: Key, mover: &mut Mover) -> Result<(), RunError> {
        if let Key::Placed(cell) = key {
            mover.say(&format!("O takes cell {}.", cell.number()));
            mover.note_placed(&cell.slot(), Mark::O);
            self.board = self.board.with(cell, Mark::O);
            self.to_move = Mark::X;
        }
        let Key::Cell(cell) = key else { return Ok(()) };
        if self.board.at(cell).is_some() {
            mover.say(&format!("Cell {} is taken. Choose a free one.", cell.number()));
            return Ok(());
        }
        self.take(cell, true, mover)
    }

    fn result(&self) -> GameResult {
        self.board.result()
    }

    fn conclude(&mut self) -> Result<String, InputError> {
        let news = match self.result() {
            GameResult::Robot => "The robot wins.",
            GameResult::Opponent => "O wins.",
            GameResult::Draw => "It is a draw.",
            GameResult::Unfinished => "",
        };
        Ok(news.to_owned())
    }

    fn seat(&mut self, name: &str) -> Result<Option<String>, InputError> {
        self.sides[0].0 = Player::named(name, &self.memory, &mut self.training_dice)?;
        Ok(self.sides[0].0.report())
    }

    fn players(&self) -> (&'static str, &'static [&'static str]) {
        (self.sides[0].0.name(), &Player::NAMES)
    }

    /// The learner's scores are for the side to move, so on the human's turn they are its advice.
    fn position(&self, layout: &Layout) -> Position {
        let (board, mut scores) = (board_of(layout), Vec::new());
        if let Player::Learner(learner) = &self.sides[0].0
            && board == self.board
            && !board.is_over()
        {
            let own = if self.is_robots_turn() { board } else { board.swapped() };
            scores.extend(own.free_cells().map(|cell| (cell, learner.score(own, cell))));
        }
        Position::TicTacToe(board, scores)
    }
}
