//! Chess on the robot's thread.

use std::sync::Arc;

use cozy_chess::{Color, Move, Piece};

use super::{GameView, Host, Pacer, Position, Request};
use crate::{
    games::chess::{Ending, Game, Place, Reading},
    referee::{
        Lineup, Observer, Rig, RunError, Setup,
        chess::{Hand, Player, Table},
    },
    units::Point,
};

pub enum ChessRequest {
    /// Lifts the body with this index.
    Lift(usize),
    CarryOver(Point),
    SetDown(Option<Place>),
    Promote(Piece),
    NewGame,
    Resign,
    Tidy,
    PutRight,
}

#[derive(Clone)]
pub struct ChessView {
    pub game: Arc<Game>,
    pub holding: Option<Place>,
    pub reading: Reading,
    pub asks_promotion: bool,
}

pub(super) struct Chess {
    lineup: Lineup,
    table: Table,
    robot: Player,
    /// Stands in for the human when the game plays itself.
    stand_in: Player,
    hand: Hand,
    reading: Reading,
    promoting: Option<Move>,
    /// The robot's player failed, and waits to be replaced.
    is_halted: bool,
    /// The game as last shown, shared so that a view is cheap.
    shown: Arc<Game>,
}

pub(super) fn seat(setup: &Setup, lineup: &Lineup) -> Result<(Chess, Rig), RunError> {
    let table = Table::new(&lineup.start);
    let rig = setup.simulate(&table.layout());
    let host = Chess {
        robot: Player::named(lineup.player.as_deref().unwrap_or(Player::USUAL), lineup, 0)?,
        stand_in: Player::named("random", lineup, 1)?,
        shown: Arc::new(table.game.clone()),
        lineup: lineup.clone(),
        table,
        hand: Hand::default(),
        reading: Reading::Still,
        promoting: None,
        is_halted: false,
    };
    Ok((host, rig))
}

impl Chess {
    fn robot_side(&self) -> Color {
        if self.lineup.is_white { Color::White } else { Color::Black }
    }

    fn is_humans_turn(&self) -> bool {
        self.table.game.board().side_to_move() != self.robot_side() && self.table.game.ending().is_none()
    }

    /// Call after anything that changes the game.
    fn show_game(&mut self, pacer: &mut Pacer) {
        (self.shown, self.reading, self.promoting) = (Arc::new(self.table.game.clone()), Reading::Still, None);
        if let Some(ending) = self.shown.ending() {
            pacer.say(&format!("{}.", ending.describe()));
        }
    }

    fn obey(&mut self, request: ChessRequest, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        match request {
            ChessRequest::Lift(piece) => return self.hand.lift(piece, &mut self.table, rig, pacer),
            ChessRequest::SetDown(place) => return self.hand.set_down(place, &mut self.table, rig, pacer),
            ChessRequest::CarryOver(point) => {
                self.hand.carry_over(point, rig);
                return Ok(());
            }
            _ => self.hand.set_down(None, &mut self.table, rig, pacer)?,
        }
        match request {
            ChessRequest::Promote(piece) => {
                if let Some(to_queen) = self.promoting {
                    self.table.accept(Move { promotion: Some(piece), ..to_queen }, rig, pacer);
                }
            }
            ChessRequest::NewGame => self.table.restart(&self.lineup.start, rig),
            ChessRequest::Resign => self.table.game.declared = Some(Ending::Resignation { winner: self.robot_side() }),
            ChessRequest::Tidy if self.table.is_in_order(rig) => self.table.tidy(rig, pacer)?,
            ChessRequest::Tidy => pacer.say("Put the board right first, so that the robot knows where the pieces are."),
            _ => self.table.put_right_by_hand(rig),
        }
        self.show_game(pacer);
        Ok(())
    }

    fn move_by_gantry(&mut self, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        pacer.live().game = GameView { status: "The robot is thinking".to_owned(), awaits_human: false, ..self.view() };
        let player = if self.is_humans_turn() { &mut self.stand_in } else { &mut self.robot };
        let chosen = player.choose(&self.table.game).inspect_err(|_| self.is_halted = true)?;
        if let Some(legal) = chosen {
            self.table.carry_out(legal, rig, pacer)?;
            self.show_game(pacer);
        }
        Ok(())
    }
}

impl Host for Chess {
    fn handle(&mut self, request: Request, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        match request {
            Request::Chess(request) => self.obey(request, rig, pacer)?,
            Request::Player(name) => (self.robot, self.is_halted) = (Player::named(&name, &self.lineup, 0)?, false),
            Request::Key(_) | Request::Order(_) => {}
        }
        Ok(())
    }

    fn carry_on(&mut self, plays_itself: bool, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        let reading = match self.table.watch(rig, pacer)? {
            Reading::Moved(_) if !self.is_humans_turn() => self.table.reeds(rig),
            reading => reading,
        };
        if reading != self.reading
            && let Some(complaint) = reading.complaint()
        {
            pacer.say(&format!("No legal move explains the board: {complaint}."));
        }
        (self.reading, self.promoting) = (reading, None);
        let is_gantrys_turn =
            || (plays_itself || !self.is_humans_turn()) && self.table.game.ending().is_none() && !self.is_halted;
        match reading {
            Reading::Moved(legal) if legal.promotion.is_some() => self.promoting = Some(legal),
            Reading::Moved(legal) => {
                self.table.accept(legal, rig, pacer);
                self.show_game(pacer);
            }
            Reading::Still
                if self.hand.holding().is_none() && self.table.reeds(rig) == Reading::Still && is_gantrys_turn() =>
            {
                self.move_by_gantry(rig, pacer)?
            }
            _ => {}
        }
        Ok(())
    }

    fn view(&self) -> GameView {
        let status = match (self.shown.ending(), self.reading) {
            (_, Reading::Wrong { .. }) if self.hand.holding().is_none() => "Put the marked squares right".to_owned(),
            (Some(ending), _) => ending.describe(),
            _ if self.is_halted => "Choose another player".to_owned(),
            _ if self.hand.holding().is_some() => "Set the piece down".to_owned(),
            (_, Reading::Busy) => "Reading the reeds".to_owned(),
            _ if !self.shown.board().checkers().is_empty() => "Check! Your move".to_owned(),
            _ => "Your move: drag a piece".to_owned(),
        };
        let view = ChessView {
            game: self.shown.clone(),
            holding: self.hand.holding(),
            reading: self.reading,
            asks_promotion: self.promoting.is_some(),
        };
        GameView {
            position: Position::Chess(view),
            status,
            player: self.robot.name.clone(),
            players: Player::SOME_NAMES.map(str::to_owned).to_vec(),
            awaits_human: true,
        }
    }
}
