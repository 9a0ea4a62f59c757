//! The faults that any robot can have.

use super::{
    PartJudge,
    case::{Case, Moment},
};
use crate::{
    base::units::{Deg, Mm},
    control::motion::Step,
    run::FaultKind,
    sim::plant::{Obstacle, Snapshot},
};

/// No piece rights itself from this tilt.
const TOPPLED: Deg = Deg(45.0);

pub(super) struct CommonJudge;

impl PartJudge for CommonJudge {
    fn watch(&mut self, case: &mut Case, Snapshot { machine, pieces, .. }: &Snapshot, _: &Step, moment: Moment) {
        if let Some(volts) = machine.supply.brown_out {
            case.note(FaultKind::BrownOut, moment, Mm(0.0), |_| {
                format!("the controller's supply sagged to {volts} or less")
            });
        }
        case.verdict.margins.max_supply_sag = case.verdict.margins.max_supply_sag.max(machine.supply.sag);
        if let Some(strike) = machine.strike {
            case.note(FaultKind::Collision, moment, strike.depth, |case| {
                let struck = match strike.obstacle {
                    Obstacle::Piece(piece) => format!("the {} from {}", case.noun, case.home_of(piece)),
                    Obstacle::Table => "the table".to_owned(),
                    Obstacle::Link(link) => format!("the arm's own {link}"),
                };
                format!("the {} was driven {} into {struck}", strike.part, strike.depth)
            });
        }
        let upright = TOPPLED.radians().cos();
        for (index, piece) in pieces.iter().enumerate() {
            let has_fallen = piece.uprightness() < upright
                && case.uprightness_at_start.get(index).is_some_and(|&start| start >= upright);
            // A flat token that a tool drops is as good on either face.
            if has_fallen && (piece.is_figure() || machine.magnet().is_some()) {
                case.note(FaultKind::Toppled, moment, piece.height, |case| {
                    format!("the {} from {} fell over", piece.kind.noun(), case.home_of(index))
                });
            }
        }
    }
}
