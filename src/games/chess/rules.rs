//! A game of chess on a table: the position, and where each piece of the set has been put.

use cozy_chess::{Board, Color, Move};

use super::{
    CaptureExit, ChessGame, Man, Place, Set, Stock, StockChange,
    notation::{numbered, san},
};
use crate::games::{GameResult, HandTask, Layout, PieceKind, Rules, Slot, TableStep, Transfer};

pub struct Chess {
    pub game: ChessGame,
    pub robots_side: Color,
    /// Where the pieces were sent. The graveyards have no sensors, so there it is only belief.
    pub stock: Stock,
    pub set: Set,
    /// The stock before each move.
    earlier: Vec<Stock>,
}

impl Chess {
    pub fn new(start: &Board, set: Set, robots_side: Color) -> Self {
        let game = ChessGame::from_position(start.clone());
        Self { game, robots_side, stock: set.stock_for(start), set, earlier: Vec::new() }
    }

    /// A game that was broken off, with each captured piece where it was put then.
    pub fn resuming(game: &ChessGame, set: Set, robots_side: Color) -> Self {
        let mut resumed = Self::new(game.start(), set, robots_side);
        for (board, legal) in game.history() {
            resumed.restock(board, *legal);
        }
        resumed.game = game.clone();
        resumed
    }

    pub fn board(&self) -> &Board {
        self.game.board()
    }

    pub fn actions(&self, legal: Move) -> Vec<StockChange> {
        self.stock.plan_move(self.board(), legal)
    }

    /// The steps that undo the last moves. None if there are not as many.
    pub fn steps_back(&self, count: usize) -> Option<Vec<TableStep>> {
        let goal = self.earlier.get(self.earlier.len().checked_sub(count)?)?;
        Some(self.steps_for(&self.stock.plan_towards(goal)))
    }

    pub fn take_back(&mut self) {
        if let Some(stock) = self.earlier.pop() {
            self.stock = stock;
            self.game.take_back();
        }
    }

    /// The steps that set the board up for a new game.
    pub fn steps_to_start(&self) -> Vec<TableStep> {
        self.steps_for(&self.stock.plan_towards(&self.set.stock_for(&Board::default())))
    }

    /// The words that ask a person to set this position out.
    pub fn setting_out(&self) -> String {
        if !self.set.has_graveyards {
            return format!("Set the pieces out as {}.", self.stock.placement());
        }
        let in_graveyards: Vec<String> = Place::all()
            .filter(|place| place.square().is_none())
            .filter_map(|place| Some(format!("{} on {}", self.stock.at(place)?.letter(), place.slot())))
            .collect();
        let graveyards = if in_graveyards.is_empty() { "nothing".to_owned() } else { in_graveyards.join(", ") };
        format!("Set the pieces out as {}, with {graveyards} in the graveyards.", self.stock.placement())
    }

    fn restock(&mut self, board: &Board, legal: Move) {
        self.earlier.push(self.stock.clone());
        for action in self.stock.plan_move(board, legal) {
            self.stock.apply(action);
        }
    }

    /// Shares actions between the robot and a hand. The steps end with parking, since a person reaches in next.
    fn steps_for(&self, actions: &[StockChange]) -> Vec<TableStep> {
        let mut stock = self.stock.clone();
        let mut steps = Vec::new();
        for &action in actions {
            match action {
                StockChange::Carry(from, to) => {
                    match (stock.at(from), self.set.has_place(from), self.set.has_place(to)) {
                        (_, true, true) => steps.push(TableStep::Carry(StockChange::transfer(from, to))),
                        (Some(man), true, false) => steps.extend(self.steps_off_the_board(man, from)),
                        (Some(man), false, true) => {
                            let request = format!("Put a {} on {}.", man.name(), to.slot());
                            steps.push(TableStep::ByHand(HandTask::Bring(to.slot(), PieceKind::Chess(man)), request));
                        }
                        // The piece stays in the box.
                        _ => {}
                    }
                }
                StockChange::Swap(place, man) if self.set.has_place(place) => {
                    let slot = place.slot();
                    let request =
                        format!("The robot has no spare {} in reach: swap the piece on {slot} for one.", man.name());
                    steps.push(TableStep::ByHand(HandTask::Swap(slot, PieceKind::Chess(man)), request));
                }
                StockChange::Swap(..) => {}
            }
            stock.apply(action);
        }
        steps.push(TableStep::Park);
        steps
    }

    fn steps_off_the_board(&self, man: Man, from: Place) -> Vec<TableStep> {
        let carry_off = TableStep::Carry(Transfer { from: from.slot(), to: Slot::off_the_board() });
        let take_away = |slot: Slot, name: &str| {
            TableStep::ByHand(HandTask::TakeAway(slot), format!("Take the {} off {name}.", man.name()))
        };
        match self.set.exit {
            CaptureExit::Hand => vec![take_away(from.slot(), from.slot().name())],
            CaptureExit::DropOff => vec![carry_off, take_away(Slot::off_the_board(), "the drop-off place")],
            CaptureExit::Chute => vec![carry_off],
        }
    }
}

impl Rules for Chess {
    type Move = Move;

    fn allows(&self, wanted: &Move) -> bool {
        self.board().is_legal(*wanted)
    }

    fn describe(&self, legal: &Move) -> String {
        numbered(self.board(), san(self.board(), *legal))
    }

    fn steps(&self, legal: &Move, _: &Layout) -> Vec<TableStep> {
        self.steps_for(&self.actions(*legal))
    }

    fn play(&mut self, legal: &Move) {
        self.restock(&self.board().clone(), *legal);
        self.game.play(*legal);
    }

    fn layout(&self) -> Layout {
        self.set.shown(&self.stock).layout()
    }

    fn is_robots_turn(&self) -> bool {
        self.board().side_to_move() == self.robots_side
    }

    fn result(&self) -> GameResult {
        self.game.result_for(self.robots_side)
    }
}
