//! What this frame draws: the live robot, or a clip.

use bevy::prelude::*;

use super::{
    OpenRobot,
    certainty::{Certainty, Evidence},
    clip::Frame,
    playback::Playback,
    runner::{ControllerState, GameView, Position, Runner},
    traces::{PLOT_SPAN, Traces},
};
use crate::{
    base::units::{Point, Seconds},
    sim::circuit::Face,
};

#[derive(Resource)]
pub struct Showing {
    pub frame: Frame,
    pub traces: Traces,
    pub game: GameView,
    pub controller: ControllerState,
    pub face: Face,
    pub playback: Option<Playback>,
    /// A move has gone on since the frame before.
    pub has_advanced: bool,
    /// The frame is the twin's estimate of a real robot, and no simulation.
    pub is_of_real_robot: bool,
    /// For each of the frame's pieces, if it is of a real robot.
    pub certainties: Vec<Certainty>,
    /// Where a sensor shows a piece that the twin does not have.
    pub unexpected: Vec<Point>,
}

impl Showing {
    pub fn of(runner: &Runner) -> Self {
        let picture = runner.picture();
        Self {
            frame: picture.frame.clone(),
            traces: picture.traces.clone(),
            game: picture.game.clone(),
            controller: picture.controller,
            face: picture.face.clone(),
            playback: None,
            has_advanced: false,
            is_of_real_robot: false,
            certainties: Vec::new(),
            unexpected: Vec::new(),
        }
    }

    pub fn certainty_of(&self, piece: usize) -> Certainty {
        let unsensed = if self.is_of_real_robot { Certainty::Guessed } else { Certainty::Known };
        self.certainties.get(piece).copied().unwrap_or(unsensed)
    }

    /// Lets what a connected robot senses overrule the twin.
    fn heed_sensors(&mut self, OpenRobot { launch, runner, .. }: &OpenRobot) {
        let sighting = runner.picture().sighting.clone();
        let reeds = if self.controller.is_out_of_touch { None } else { self.controller.sensed.reeds };
        let evidence = Evidence {
            scene: &launch.setup.scene,
            slots: &runner.slots,
            reeds,
            faulty_sensors: launch.setup.calibration.faulty_sensors,
            reading: sighting.as_ref().and_then(|sighting| sighting.reading.as_ref()),
            is_moving: !self.frame.step.is_empty(),
        };
        let pieces = &self.frame.snapshot.pieces;
        self.certainties = pieces.iter().map(|piece| evidence.of_piece(piece)).collect();
        self.unexpected = evidence.unexpected(pieces);
        self.frame.snapshot.machine.reeds = reeds;
    }

    /// Whether a person has moved in this game. The view is not renewed until the robot has replied.
    pub fn has_moves(&self) -> bool {
        let is_replying = self.game.awaits_human && !self.frame.step.is_empty() && self.playback.is_none();
        self.game.has_moves || (is_replying && matches!(self.game.position, Position::Keyed(_)))
    }

    /// Whether a move made now would be taken.
    pub fn awaits_human(&self) -> bool {
        self.game.awaits_human && self.frame.step.is_empty() && self.playback.is_none()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, refresh);
}

fn refresh(mut showing: ResMut<Showing>, mut robot: ResMut<OpenRobot>, time: Res<Time<Real>>) {
    let playback = showing.playback.take();
    robot.runner.pace.is_hidden = playback.is_some();
    robot.runner.exchange();
    let before = std::mem::replace(&mut *showing, Showing::of(&robot.runner)).frame.snapshot.time;
    showing.has_advanced = showing.frame.snapshot.time != before && !showing.frame.step.is_empty();
    showing.is_of_real_robot = playback.as_ref().map_or(robot.launch.is_real(), |playback| playback.is_of_real_robot);
    let Some(mut playback) = playback else {
        if showing.is_of_real_robot {
            showing.heed_sensors(&robot);
        }
        return;
    };
    playback.advance(Seconds(time.delta_secs_f64().min(0.25) * robot.runner.pace.speed));
    let past = playback.past();
    let shown = &past[past
        .partition_point(|frame| playback.now - frame.snapshot.time > PLOT_SPAN)
        .min(past.len().saturating_sub(1))..];
    showing.traces = Traces::default();
    shown.iter().for_each(|frame| showing.traces.follow(&frame.snapshot));
    if let Some(frame) = shown.last() {
        showing.frame = frame.clone();
    }
    // A replay holds the twin's sensors, and not the robot's.
    if showing.is_of_real_robot {
        showing.frame.snapshot.machine.reeds = None;
    }
    showing.playback = Some(playback);
}
