use proptest::prelude::*;

use super::*;
use crate::{
    games::{PieceKind, chess::Place, tictactoe::Mark},
    session::Setup,
    testing::seeded,
};

fn planned(from: Place, to: Place, others: &[Place]) -> (Vec<Point>, DragPlanner) {
    let setup = Setup::built_in("chess", &["orders.routed.overshoot=0"]);
    let mut sequencer = DragPlanner::new(
        &setup.scene,
        setup.drawn_gantry(),
        GantryCalibration::from_drawing(&setup.scene).unwrap(),
        "routed",
    )
    .unwrap();
    let layout = others.iter().map(|place| (place.slot(), PieceKind::Token(Mark::X))).collect();
    let program = sequencer.transfer(&Transfer { from: from.slot(), to: to.slot() }, &layout).unwrap();
    (program.iter().filter_map(|step| step.waypoint).collect(), sequencer)
}

#[test]
fn an_open_move_is_one_leg_and_a_boxed_in_knight_follows_a_line() {
    use cozy_chess::Square::*;
    assert_eq!(planned(G1.into(), F3.into(), &[]).0.len(), 2);
    let (route, _) = planned(G1.into(), F3.into(), &[F1, H1, E2, F2, G2, H2].map(Place::from));
    assert_eq!(route.iter().map(|point| point.0.x).collect::<Vec<_>>(), [137.5, 110.0, 110.0, 82.5]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn routes_keep_their_clearance_however_crowded(places in Just(Place::all().collect::<Vec<_>>()).prop_shuffle(), crowd in 2..=96_usize) {
        let (route, sequencer) = planned(places[0], places[1], &places[2..crowd]);
        let centre = |place: &Place| sequencer.slots[&place.slot()];
        prop_assert_eq!((route[0], route[route.len() - 1]), (centre(&places[0]), centre(&places[1])));
        for leg in route.windows(2) {
            for point in (0..=200).map(|step| Point(leg[0].0.lerp(leg[1].0, f64::from(step) / 200.0))) {
                prop_assert!(places[2..crowd].iter().all(|other| centre(other).distance(point) > Mm(24.0 + 2.999)));
            }
        }
    }
}
