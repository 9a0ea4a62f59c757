use cozy_chess::Board;

use super::{ChessTable, bodies::read_stock, human::Human};
use crate::{
    games::{
        Rules,
        chess::{BoardReading, Stock, notation::parse_move},
    },
    run::{Event, Executor, FaultKind, Observer, Tick, Unobserved},
    session::{Setup, mover::Mover},
    testing::{Transcript, game_of},
};

const LONE_ROOK: &str = "[FEN \"7k/8/8/8/8/8/8/R6K w\"] Ra8";

fn replay(overrides: &[&str], pgn: &str, observer: &mut dyn Observer) -> (ChessTable, Executor) {
    let game = game_of(pgn);
    let setup = Setup::built_in("chess", overrides);
    let mut table = ChessTable::new(game.start(), setup.scene.table.chess_set());
    let mut executor = setup.simulate(&table.rules.layout());
    game.history().iter().for_each(|&(_, legal)| {
        table
            .carry_out(
                legal,
                &mut Mover { doubts_sensors: false, ..Mover::new(&mut table.rules.layout(), &mut executor, observer) },
            )
            .unwrap()
    });
    (table, executor)
}

#[track_caller]
fn provokes(overrides: &[&str], pgn: &str, expected: &[(FaultKind, &str)]) {
    let (_, executor) = replay(overrides, pgn, &mut Unobserved);
    for (kind, words) in expected {
        let is_found = executor.faults().iter().any(|fault| fault.kind == *kind && fault.to_string().contains(words));
        assert!(is_found, "no {kind} with `{words}` in {:#?}", executor.faults());
    }
}

#[test]
fn straight_collides_where_routed_does_not() {
    let castling = "[FEN \"4k3/8/8/8/8/8/8/4K2R w K\"] O-O";
    provokes(&["motion.order=straight"], castling, &[(FaultKind::Collision, "1. O-O: h1 to f1")]);
    assert_eq!(replay(&[], castling, &mut Unobserved).1.faults(), []);
}

#[test]
fn too_fast_leaves_the_piece_behind() {
    provokes(
        &["motion.speed=600", "motion.acceleration=1500"],
        LONE_ROOK,
        &[(FaultKind::LeftBehind, "lost the piece"), (FaultKind::ReedMismatch, "a8 should have a piece")],
    );
}

#[test]
fn too_much_acceleration_loses_steps_and_the_reeds_notice() {
    let harsh = ["motion.acceleration=60000", "motion.travel_speed=400"];
    provokes(
        &harsh,
        "e4",
        &[(FaultKind::LostSteps, "of steps"), (FaultKind::ReedMismatch, "e2 should be empty; e4 should have")],
    );
}

#[test]
fn a_weak_magnet_misses_and_a_far_reaching_one_pulls_neighbours() {
    provokes(&["flaws.pull=0.1"], "e4", &[(FaultKind::MissedPick, "short of e4")]);
    provokes(&["magnet.gap=25", "magnet.pull=0.5"], "Nf3", &[(FaultKind::Collision, "from a distance")]);
}

#[test]
fn a_knight_with_a_strong_magnet_pushes_the_pawns_that_it_passes() {
    provokes(
        &["pieces.magnet=Some((diameter: 12, height: 3, grade: N52))"],
        "Nf3",
        &[(FaultKind::Collision, "was pushed")],
    );
}

#[test]
fn a_magnet_given_by_its_size_tows_if_it_is_large_enough() {
    let bought = |disc: &str| {
        let disc = format!("magnet.disc=Some(({disc}, grade: N35))");
        let pieces = "pieces.magnet=Some((diameter: 8, height: 2, grade: N35))";
        replay(&["magnet.kind=Lifted(drop: 30, speed: 90)", pieces, &disc], "e4", &mut Unobserved).1.faults().len()
    };
    assert!(bought("diameter: 8, height: 3") == 0 && bought("diameter: 2, height: 1") > 0);
}

#[test]
fn a_jerk_topples_a_top_heavy_king() {
    let jerky = [
        "pieces.balance=0.7",
        "pieces.heights.5=120",
        "motion.acceleration=4000",
        "motion.speed=300",
        "magnet.pull=0.3",
        "gantry.holding_force=60",
    ];
    provokes(&jerky, "[FEN \"7k/8/8/8/8/8/P7/4K3 w\"] Ke2", &[(FaultKind::Toppled, "fell over")]);
}

#[test]
fn a_shifted_board_misplaces_and_ghosts_upset_the_reeds() {
    provokes(&["flaws.origin=(4, 0)"], "e4", &[(FaultKind::Misplaced, "from the centre of e4")]);
    provokes(&["reeds.diodes=false"], "e4", &[(FaultKind::ReedMismatch, "e2, a4, b4")]);
}

#[test]
fn mean_lag_matches_the_force_balance() {
    struct Lags(Vec<f64>);
    impl Observer for Lags {
        fn notice(&mut self, event: Event) {
            let Event::Ticked(Tick { snapshot, .. }) = event else { return };
            let towed = snapshot.machine.magnet().unwrap().towed;
            if snapshot.machine.tip.0.y.abs() < 100.0 {
                self.0.extend(towed.map(|(_, lag)| lag.0));
            }
        }
    }
    for (speed, felt_drag) in [(40.0, 0.0), (120.0, 0.2), (250.0, 0.2)] {
        let mut lags = Lags(Vec::new());
        replay(&[&format!("motion.speed={speed}"), &format!("pieces.felt_drag={felt_drag}")], LONE_ROOK, &mut lags);
        // The force is the slope of the energy of two dipoles 12 mm apart that pull with 0.4 N.
        let energy = |r: f64, z: f64| -0.4 * 12_f64.powi(4) / 6.0 * (2.0 * z * z - r * r) / (r * r + z * z).powf(2.5);
        let slope = |r: f64, dr: f64, dz: f64| (energy(r + dr, 12.0 + dz) - energy(r - dr, 12.0 - dz)) / 2e-4;
        let is_enough =
            |&r: &f64| slope(r, 1e-4, 0.0) >= 0.3 * (0.008 * 9.81 + slope(r, 0.0, 1e-4)) + felt_drag * speed * 1e-3;
        let expected = (0..12_000).map(|step| f64::from(step) * 1e-3).find(is_enough).unwrap();
        let mean = lags.0.iter().sum::<f64>() / lags.0.len() as f64;
        assert!((mean / expected - 1.0).abs() < 0.05, "{mean} against {expected} at {speed} mm/s");
    }
}

#[test]
fn promotion_takes_a_spare_from_the_graveyard_or_asks_for_one() {
    for (fen, is_asked) in [("7k/P7/8/8/8/8/8/K7 w", false), ("7k/P7/8/8/8/8/8/KQ6 w", true)] {
        let mut heard = Transcript::default();
        let (mut table, mut executor) = replay(&[], &format!("[FEN \"{fen}\"] a8=Q"), &mut heard);
        assert!(read_stock(executor.seen_by_onlooker()).placement().starts_with("Q6k/8/"));
        assert_eq!(heard.0.join(" ").contains("no spare white queen"), is_asked);
        table
            .tidy(&mut Mover {
                doubts_sensors: false,
                ..Mover::new(&mut table.rules.layout(), &mut executor, &mut heard)
            })
            .unwrap();
        assert_eq!(
            (read_stock(executor.seen_by_onlooker()), executor.faults()),
            (Stock::of(&Board::default()), &[][..])
        );
    }
}

#[test]
fn the_reeds_read_a_hand_even_when_the_carriage_closes_them() {
    let (mut table, mut executor) = replay(&["magnet.residual=0.1"], "e4 d5 e5 f5", &mut Unobserved);
    for (by_hand, by_gantry) in [("exf6", "Bg4"), ("Qxg4", "Nc6"), ("Bb5", "a6"), ("Nf3", "axb5"), ("O-O", "h6")] {
        let legal = parse_move(table.rules.game.board(), by_hand).unwrap();
        assert_eq!(
            Human::default().play(legal, &mut table, &mut executor, &mut Unobserved).unwrap(),
            BoardReading::Moved(legal)
        );
        table.accept(
            legal,
            &mut Mover {
                doubts_sensors: false,
                ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved)
            },
        );
        table
            .carry_out(
                parse_move(table.rules.game.board(), by_gantry).unwrap(),
                &mut Mover {
                    doubts_sensors: false,
                    ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved)
                },
            )
            .unwrap();
    }
    assert_eq!(executor.faults(), []);
}

#[test]
fn a_move_made_on_a_real_board_moves_only_its_own_pieces_in_the_twin() {
    for (fen, written) in [
        ("r3k3/8/8/8/8/8/7P/R3K3 w Q", "O-O-O"),
        ("r3k3/8/8/3pP3/8/8/7P/4K3 w - d6", "exd6"),
        ("r3k3/1P6/8/8/8/8/7P/4K3 w", "bxa8=Q"),
        ("r3k3/1P6/8/8/8/8/7P/3QK3 w", "bxa8=Q"),
    ] {
        let (mut table, mut executor) = replay(&[], &format!("[FEN \"{fen}\"] *"), &mut Unobserved);
        let bystander = executor.seen_by_onlooker().piece_on(&crate::games::Slot::new("h2")).unwrap();
        let mut off_centre = executor.seen_by_onlooker().snapshot().pieces[bystander].base;
        off_centre.0.x += 2.0;
        executor.by_hand(|hand, plant| hand.place(bystander, off_centre, plant));
        table.accept(
            parse_move(table.rules.game.board(), written).unwrap(),
            &mut Mover {
                doubts_sensors: false,
                ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved)
            },
        );
        assert!(
            Mover { doubts_sensors: false, ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved) }
                .are_in_order(),
            "{written} in {fen}"
        );
        assert_eq!(executor.seen_by_onlooker().snapshot().pieces[bystander].base, off_centre);
    }
}
