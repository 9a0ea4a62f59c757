//! A robot as its parts: a mechanism, a tool, sensors and a layout. Code that suits any robot asks for these.

use std::collections::BTreeMap;

use cozy_chess::Square;
use glam::DVec2;

use super::{
    Scene, ServoChannel,
    arm::{ArmTool, SketchSpec},
    gantry::{DropOff, MagnetKind},
    netlist::{Axis, Job, Load, Turns},
};
use crate::{
    base::{
        Channels,
        units::{Mm, Point},
    },
    games::{
        Game, Layout, Slot,
        chess::Set,
        tictactoe::{Cell, Supply},
    },
    model::kinematics::{Corner, Joint, Kinematics},
};

/// How a piece is taken and let go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    SuctionCup,
    Gripper,
    /// An electromagnet that comes down on a piece.
    OverheadMagnet,
    /// An electromagnet under the board.
    Coil,
    /// A permanent magnet that rises under the board.
    LiftedMagnet,
}

impl Tool {
    /// One that does not can only slide pieces.
    pub fn lifts_pieces(self) -> bool {
        match self {
            Self::SuctionCup | Self::Gripper | Self::OverheadMagnet => true,
            Self::Coil | Self::LiftedMagnet => false,
        }
    }

    /// What an owner does to teach a slot.
    pub fn how_to_aim(self) -> &'static str {
        match self {
            Self::SuctionCup => "centre a token there and jog until the cup presses on its middle",
            Self::Gripper => {
                "centre a token there and jog until it stands midway between the fingers, as deep as `motion.press`"
            }
            Self::OverheadMagnet => "centre a token there and jog until the magnet presses on its middle",
            Self::Coil | Self::LiftedMagnet => "jog until the magnet is under the square's centre",
        }
    }

    pub fn contact_in_words(self) -> &'static str {
        match self {
            Self::SuctionCup => "the cup is down on the table or on a piece that lies there",
            Self::Gripper => "the fingers hold a piece that stands on the table",
            Self::OverheadMagnet => "the magnet is down on the table or on a piece that lies there",
            Self::Coil => "the magnet is on",
            Self::LiftedMagnet => "the magnet is up",
        }
    }
}

/// What a controller must know to step a carriage's motors.
#[derive(Clone, Copy, Debug)]
pub struct Stepping {
    pub kinematics: Kinematics,
    /// For each motor: its driver makes no half-steps.
    pub is_full_stepped: [bool; 2],
    pub has_end_stops: [bool; 2],
}

impl Default for Stepping {
    fn default() -> Self {
        Self { kinematics: Kinematics::Cartesian, is_full_stepped: [false; 2], has_end_stops: [true; 2] }
    }
}

/// How a layout is drawn from above, as its player sees it.
pub struct TopView {
    /// The direction on the table that points down the page.
    pub down: DVec2,
    /// Half the size of a slot's mark.
    pub mark: Mm,
    pub has_round_slots: bool,
}

impl Scene {
    /// The joints that can be turned one by one. A carriage has none.
    pub fn joints(&self) -> Channels<Joint> {
        match self {
            Self::Arm(arm) => arm.arm.joints(),
            Self::Gantry(_) => Channels::default(),
        }
    }

    /// Every servo that a command sets, a gripper's too.
    pub fn servo_channels(&self) -> Vec<ServoChannel> {
        match self {
            Self::Arm(arm) => arm.channels(),
            Self::Gantry(_) => Vec::new(),
        }
    }

    /// What each of the servos that a command sets turns.
    pub fn servo_jobs(&self) -> Vec<Turns> {
        let gripper = (self.tool() == Tool::Gripper).then_some(Turns::Gripper);
        self.joints().into_iter().map(Turns::from).chain(gripper).collect()
    }

    /// What the robot has for parts to work, in the order that owners tend to wire them.
    pub fn jobs(&self) -> Vec<Job> {
        let motors = [Axis::X, Axis::Y].map(Job::Motor).into_iter().filter(|_| self.joints().is_empty());
        let tool: &[Job] = match self.tool() {
            Tool::SuctionCup => &[Job::Load(Load::Pump), Job::Load(Load::Valve)],
            Tool::Gripper => &[],
            Tool::OverheadMagnet | Tool::Coil => &[Job::Load(Load::Magnet)],
            // A solenoid lifts by being switched.
            Tool::LiftedMagnet => &[Job::Lift, Job::Load(Load::Magnet)],
        };
        self.servo_jobs().into_iter().map(Job::Servo).chain(motors).chain(tool.iter().copied()).collect()
    }

    /// How to talk to the owner's own sketch, if the robot runs one.
    pub fn sketch(&self) -> Option<&SketchSpec> {
        match self {
            Self::Arm(arm) => arm.sketch(),
            Self::Gantry(_) => None,
        }
    }

    /// Where the tokens come from.
    pub fn supply(&self) -> Supply {
        match self {
            Self::Arm(arm) => arm.layout,
            Self::Gantry(_) => Supply::default(),
        }
    }

    /// After how many tidied games the robot centres its tokens at the latest. None if it never does.
    pub fn centres_every(&self) -> Option<u32> {
        match self {
            Self::Arm(arm) if arm.tool_to_token().is_some() && arm.motion.centre_every > 0 => {
                Some(arm.motion.centre_every)
            }
            Self::Arm(_) | Self::Gantry(_) => None,
        }
    }

    pub fn has_piles(&self) -> bool {
        matches!(self, Self::Arm(arm) if arm.has_piles())
    }

    /// Whether the game ever puts a piece on top of another on this slot.
    pub fn piles_on(&self, slot: &Slot) -> bool {
        self.game().has_piles() || (self.has_piles() && Cell::of_slot(slot).is_none())
    }

    /// The slots that a calibration has, in the order of its tables.
    pub fn taught_slots(&self) -> Vec<Slot> {
        self.supply().slots(self.taught_game())
    }

    pub fn first_to_teach(&self) -> Vec<Slot> {
        self.supply().first_to_teach(self.taught_game())
    }

    /// What an owner should know before the port is opened.
    pub fn power_up_warning(&self) -> Option<&'static str> {
        let warning = "Opening the port restarts the controller, and the arm sweeps to its parked pose at full speed. \
                       Keep clear.";
        (!self.joints().is_empty()).then_some(warning)
    }

    /// How an owner's sketch prints its angles, if the scene says.
    pub fn listen_pattern(&self) -> Option<&str> {
        match self {
            Self::Arm(arm) if !arm.listen.is_empty() => Some(&arm.listen),
            Self::Arm(_) | Self::Gantry(_) => None,
        }
    }

    pub fn tool(&self) -> Tool {
        match self {
            Self::Arm(arm) => match arm.tool {
                ArmTool::Cup => Tool::SuctionCup,
                ArmTool::Gripper => Tool::Gripper,
                ArmTool::Magnet => Tool::OverheadMagnet,
            },
            Self::Gantry(gantry) if gantry.magnet.kind == MagnetKind::Coil => Tool::Coil,
            Self::Gantry(_) => Tool::LiftedMagnet,
        }
    }

    /// The height of the tool's tip at a taught position.
    pub fn taught_height(&self) -> Mm {
        match self {
            Self::Arm(arm) => arm.taught_height(),
            Self::Gantry(_) => Mm(0.0),
        }
    }

    /// For a tool that tows its piece: where it pulls hardest sideways. A piece that trails further is being lost.
    pub fn lag_limit(&self) -> Option<Mm> {
        match self {
            Self::Arm(_) => None,
            Self::Gantry(gantry) => Some(gantry.magnets().strongest_at()),
        }
    }

    /// How far a magnet under the board is lifted.
    pub fn lift_height(&self) -> Mm {
        match self {
            Self::Gantry(gantry) if let MagnetKind::Lifted { drop, .. } = gantry.magnet.kind => drop,
            Self::Arm(_) | Self::Gantry(_) => Mm(0.0),
        }
    }

    pub fn has_diodes(&self) -> bool {
        matches!(self, Self::Gantry(gantry) if gantry.sensor_spec().diodes)
    }

    pub fn has_keypad(&self) -> bool {
        matches!(self, Self::Arm(_))
    }

    pub fn has_reeds(&self) -> bool {
        matches!(self, Self::Gantry(gantry) if gantry.has_sensors())
    }

    pub fn senses_colours(&self) -> bool {
        matches!(self, Self::Gantry(gantry) if gantry.senses_colours())
    }

    /// What its owner calls the sensors under the squares.
    pub fn sensors_in_words(&self) -> &'static str {
        if matches!(self, Self::Gantry(gantry) if gantry.has_halls()) { "Hall sensors" } else { "reeds" }
    }

    pub fn has_clock_button(&self) -> bool {
        matches!(self, Self::Gantry(gantry) if gantry.wiring.as_ref().is_some_and(|wiring| wiring.clock.0.is_some()))
    }

    pub fn stepping(&self) -> Stepping {
        let Self::Gantry(gantry) = self else { return Stepping::default() };
        let motors = gantry.wiring.as_ref().map(|wiring| [wiring.x, wiring.y]);
        Stepping {
            kinematics: gantry.gantry.kinematics,
            is_full_stepped: motors.map_or([false; 2], |motors| motors.map(|motor| motor.steps_per_full_step() == 1)),
            has_end_stops: gantry.has_end_stops(),
        }
    }

    /// The corner that a hand must push the carriage to, if it has no end stops to find it by.
    pub fn zero_by_hand(&self) -> Option<Corner> {
        match self {
            Self::Gantry(gantry) if gantry.has_end_stops() != [true; 2] => Some(gantry.gantry.home),
            Self::Arm(_) | Self::Gantry(_) => None,
        }
    }

    pub fn chess_set(&self) -> Set {
        match self {
            Self::Arm(_) => Set::default(),
            Self::Gantry(gantry) => gantry.board.set(),
        }
    }

    pub fn drop_off(&self) -> Option<DropOff> {
        match self {
            Self::Arm(_) => None,
            Self::Gantry(gantry) => gantry.board.drop_off(),
        }
    }

    /// Beside a board with no graveyards, where a sketch may leave what it captures.
    pub fn is_free_ground(&self, place: Point) -> bool {
        matches!(self, Self::Gantry(gantry) if gantry.board.is_free_ground(place))
    }

    /// The pieces as it expects them when it is switched on.
    pub fn start_layout(&self) -> Layout {
        match self.game() {
            Game::Chess => self.chess_set().layout_for(&Default::default()),
            game => self.supply().start_layout(game),
        }
    }

    pub fn start_in_words(&self) -> &'static str {
        self.supply().start_in_words(self.game())
    }

    /// The square of the sensor grid that a slot lies on.
    pub fn square_of(&self, slot: &Slot) -> Option<Square> {
        match self {
            Self::Arm(_) => None,
            Self::Gantry(gantry) => gantry.slots.get(slot).unwrap_or(slot).name().parse().ok(),
        }
    }

    /// Each slot's place on the table, as drawn.
    pub fn drawn_slots(&self) -> BTreeMap<Slot, Point> {
        match self {
            Self::Arm(arm) => arm.drawn_slots().map(|(slot, place)| (slot.clone(), place)).collect(),
            Self::Gantry(gantry) => gantry.places(),
        }
    }

    pub fn top_view(&self) -> TopView {
        match self {
            Self::Arm(arm) => TopView { down: DVec2::X, mark: arm.tokens.diameter * 0.57, has_round_slots: true },
            Self::Gantry(gantry) => {
                TopView { down: DVec2::NEG_Y, mark: gantry.board.square * 0.48, has_round_slots: false }
            }
        }
    }

    /// The game whose slots a calibration names. A board is calibrated by its own squares, whatever is played on it.
    pub fn taught_game(&self) -> Game {
        match self {
            Self::Arm(arm) => arm.game,
            Self::Gantry(_) => Game::Chess,
        }
    }

    /// The same robot, with its slots named as a calibration names them.
    pub fn as_taught(&self) -> Self {
        let mut scene = self.clone();
        if let Self::Gantry(gantry) = &mut scene {
            gantry.game = self.taught_game();
            gantry.slots.clear();
        }
        scene
    }
}
