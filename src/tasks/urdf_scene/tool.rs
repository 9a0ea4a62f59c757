//! The tool that a description has, and tokens that suit it.

use crate::{
    base::units::Mm,
    games::Game,
    model::{kinematics::JointedArm, urdf::FingerSizes},
};

/// The width and the thickness of a finger that has no shape. A guess.
const USUAL_FINGER: (Mm, Mm) = (Mm(14.0), Mm(10.0));
/// Further up than this, the fingers' own shapes collide, and not the plain ones that take a piece.
const LONGEST_FINGER: Mm = Mm(45.0);
const SHORTEST_FINGER: Mm = Mm(16.0);
const USUAL_TOKEN: Mm = Mm(24.0);
const USUAL_TOKEN_HEIGHT: Mm = Mm(15.0);
const USUAL_CLEARANCE: Mm = Mm(10.0);
const FINGERS_REACH_DOWN: Mm = Mm(8.0);
const CUP_PRESSES: Mm = Mm(1.5);
/// Nothing passes nearer than this to the table or to another token.
const GAP: Mm = Mm(4.0);

pub(super) struct ToolChoice {
    /// None for a cup.
    pub fingers: Option<FingerSizes>,
    pub finger_width: Mm,
    pub finger_thickness: Mm,
    pub finger_length: Mm,
    pub clearance: Mm,
    pub press: Mm,
    pub token_diameter: Mm,
    pub token_height: Mm,
    /// How far the tool's tip is lifted to pass over a piece.
    pub lift: Mm,
}

impl ToolChoice {
    pub fn of(arm: &JointedArm, game: Game) -> Self {
        let fingers = if game.has_cards() { None } else { arm.hand.fingers };
        let (finger_width, finger_thickness) =
            fingers.and_then(|fingers| fingers.width_and_thickness).unwrap_or(USUAL_FINGER);
        let span = fingers.map_or(Mm(f64::MAX), |fingers| fingers.span);
        let clearance = USUAL_CLEARANCE.min(span * 0.35);
        let press = if fingers.is_some() { FINGERS_REACH_DOWN } else { CUP_PRESSES };
        let hang = hang_below_tip(arm);
        let token_height = if fingers.is_some() { USUAL_TOKEN_HEIGHT.max(hang + press + GAP) } else { Mm(4.0) };
        Self {
            fingers,
            finger_width: finger_width.max(Mm(2.0)).min(Mm(100.0)),
            finger_thickness: finger_thickness.max(Mm(2.0)).min(Mm(50.0)),
            finger_length: fingers
                .map_or(LONGEST_FINGER, |fingers| fingers.length)
                .min(LONGEST_FINGER)
                .max(SHORTEST_FINGER),
            clearance: Mm(clearance.0.floor()),
            press,
            token_diameter: Mm(USUAL_TOKEN.min(span - clearance - Mm(1.0)).0.floor()),
            token_height: Mm(token_height.0.ceil()),
            lift: if game.has_figures() { Mm(55.0) } else { Mm((token_height + hang + GAP * 3.0).0.ceil()) },
        }
    }

    pub fn open_gap(&self) -> Mm {
        if self.fingers.is_some() { self.token_diameter + self.clearance } else { Mm(0.0) }
    }

    /// The distance between two slots that leaves the open fingers room.
    pub fn slot_pitch(&self) -> Mm {
        let beside = match self.fingers {
            // The whole clearance is on the side of the moving finger once the fixed one has come up to a token.
            Some(fingers) if fingers.is_one_fixed => self.clearance + self.finger_thickness,
            Some(_) => self.clearance * 0.5 + self.finger_thickness,
            None => GAP * 2.0,
        };
        Mm((self.token_diameter + beside + GAP * 1.5).0.ceil())
    }
}

/// How far the hand reaches below its tip, if it is one that is always held level and so cannot point down.
fn hang_below_tip(arm: &JointedArm) -> Mm {
    let is_level = |pose| arm.hand_at(pose, Mm(0.0)).pitch().0.abs() < 10.0;
    if !arm.spread_poses(0.5).take(8).all(is_level) {
        return Mm(0.0);
    }
    let placements = arm.links_at(arm.middle(), Mm(0.0));
    let tip = arm.hand_at(arm.middle(), Mm(0.0)).tip;
    let of_hand = (0..placements.len()).filter(|&link| arm.description.hangs_from(link, arm.hand.link));
    let heights = of_hand.flat_map(|link| arm.description.links[link].surface.points().map(move |point| (link, point)));
    Mm(heights.map(|(link, point)| tip.0.z - placements[link].place(point).z).fold(0.0, f64::max))
}
