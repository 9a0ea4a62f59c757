use cozy_chess::{BitBoard, Board, Square};
use glam::DVec2;

use crate::{
    base::units::{Point, Ratio, Seconds},
    games::{PieceKind, chess::Man},
    model::scene::Scene,
    session::Setup,
    sim::plant::{
        Piece,
        sensors::{FieldSource, SensorGrid},
    },
};

struct SensorBench {
    scene: Scene,
    reeds: SensorGrid,
}

impl SensorBench {
    fn new(overrides: &[&str]) -> Self {
        let scene = Setup::built_in("chess", overrides).scene;
        Self { reeds: SensorGrid::new(&scene), scene }
    }

    /// The reeds that are closed with pawns standing `aside` mm along x from these squares' centres.
    fn closed(&mut self, squares: &[Square], aside: f64) -> BitBoard {
        let pawn = PieceKind::Chess(Man::on(&Board::default(), Square::A2).unwrap());
        let place = |&square: &Square| {
            Point::on_table(self.scene.table.board.unwrap().centre_of(square.into()).flat() + DVec2::X * aside)
        };
        let pieces: Vec<Piece> = squares.iter().map(|square| Piece::new(&self.scene, pawn, place(square))).collect();
        self.reeds.tick(&pieces, FieldSource::default());
        BitBoard(self.reeds.closed)
    }
}

#[test]
fn a_reed_has_two_lobes_and_a_dead_spot() {
    let is_closed = |aside| SensorBench::new(&[]).closed(&[Square::E4], aside) == Square::E4.bitboard();
    assert_eq!([-15.0, -5.0, 0.0, 5.0, 7.5, 13.0, 27.0].map(is_closed), [false, true, true, true, false, true, false]);
    assert!(SensorBench::new(&["reeds.offset=(0,0)"]).closed(&[Square::E4], 0.0).is_empty());
}

#[test]
fn a_reed_opens_further_out_than_it_closes() {
    let mut bench = SensorBench::new(&[]);
    let closes_at =
        (-200..0).find(|&tenths| !bench.closed(&[Square::E4], f64::from(tenths) / 10.0).is_empty()).unwrap();
    let opens_at =
        (-200..0).rev().find(|&tenths| bench.closed(&[Square::E4], f64::from(tenths) / 10.0).is_empty()).unwrap();
    assert!(closes_at - opens_at > 10, "{closes_at} {opens_at}");
}

#[test]
fn a_reed_is_in_doubt_as_a_piece_nears_the_edge_of_its_lobe() {
    let doubt = |aside| {
        let mut bench = SensorBench::new(&[]);
        let is_read = !bench.closed(&[Square::E4], aside).is_empty();
        (is_read, bench.reeds.doubt().0)
    };
    let last_read = (0..75).map(|tenths| doubt(f64::from(tenths) / 10.0)).take_while(|(is_read, _)| *is_read).last();
    assert!(doubt(0.0).1 < 0.3 && last_read.unwrap().1 > 0.8, "{:?} {last_read:?}", doubt(0.0));
}

#[test]
fn a_closing_reed_bounces_and_then_holds() {
    let mut bench = SensorBench::new(&[]);
    let levels = |bench: &mut SensorBench| {
        bench.closed(&[Square::A1], 0.0);
        (0..20)
            .map(|slice| bench.reeds.columns(0, bench.reeds.contacts(Seconds(f64::from(slice) * 1e-4))))
            .collect::<Vec<_>>()
    };
    let first = levels(&mut bench);
    assert!(first.contains(&0) && first.contains(&1));
    levels(&mut bench);
    assert_eq!(levels(&mut bench), [1; 20]);
}

#[test]
fn without_diodes_three_pieces_make_a_ghost() {
    for (diodes, rank_two) in [("true", 0b001), ("false", 0b101)] {
        let mut bench = SensorBench::new(&["reeds.bounce=0", &format!("reeds.diodes={diodes}")]);
        bench.closed(&[Square::A1, Square::C1, Square::A2], 0.0);
        assert_eq!(bench.reeds.columns(1, bench.reeds.closed), rank_two);
    }
}

#[test]
fn the_live_carriage_and_an_oversensitive_reed_both_read_as_pieces() {
    let mut bench = SensorBench::new(&[]);
    for (level, expected) in [(1.0, Square::C6.bitboard()), (0.02, BitBoard::EMPTY)] {
        bench.reeds.tick(
            &[],
            FieldSource { at: bench.scene.table.board.unwrap().centre_of(Square::C6.into()), strength: Ratio(level) },
        );
        assert_eq!(BitBoard(bench.reeds.closed), expected);
    }
    assert!(SensorBench::new(&["flaws.reeds={\"d4\": 200}"]).closed(&[Square::E4], 0.0).has(Square::D4));
}

#[test]
fn a_hall_sensor_has_one_lobe_and_an_analog_one_tells_the_pole() {
    let is_closed =
        |aside| SensorBench::new(&["sensors=HallSwitches"]).closed(&[Square::E4], aside) == Square::E4.bitboard();
    assert_eq!([-10.0, -5.0, 0.0, 5.0, 10.0].map(is_closed), [false, true, true, true, false]);

    let scene = Setup::built_in("chess-lift", &[]).scene;
    let on = |square: Square| {
        Piece::new(
            &scene,
            PieceKind::Chess(Man::on(&Board::default(), square).unwrap()),
            scene.table.board.unwrap().centre_of(square.into()),
        )
    };
    let mut sensors = SensorGrid::new(&scene);
    sensors.tick(&[on(Square::A2), on(Square::A7)], FieldSource::default());
    assert_eq!(
        (sensors.closed, sensors.flipped()),
        ((Square::A2.bitboard() | Square::A7.bitboard()).0, Square::A7.bitboard().0)
    );
    let [white, none, black] =
        [Square::A2, Square::E4, Square::A7].map(|square| sensors.voltages().unwrap()[square as usize].0);
    assert!((white - 3.1).abs() < 0.01 && (none - 2.5).abs() < 0.01 && (black - 1.9).abs() < 0.01);
}
