//! The usual ways of writing a table down in the wrong order.

use super::Pose;
use std::collections::BTreeMap;

use super::Calibration;
use crate::games::Game;
use crate::games::Slot;
use crate::games::chess::Place;
use crate::model::kinematics::Joint;
use crate::model::scene::Scene;

/// For each of cells 1 to 9 as written, the cell that it really is.
const CELL_ORDERS: [(&str, [u8; 9]); 7] = [
    ("the rows run 7-8-9 first, as on a number pad", [7, 8, 9, 4, 5, 6, 1, 2, 3]),
    ("the cells run down the columns, 1-4-7 first", [1, 4, 7, 2, 5, 8, 3, 6, 9]),
    ("each row runs backwards, 3-2-1 first", [3, 2, 1, 6, 5, 4, 9, 8, 7]),
    ("the cells run backwards, 9-8-7 first", [9, 8, 7, 6, 5, 4, 3, 2, 1]),
    ("the cells run up the columns, 7-4-1 first", [7, 4, 1, 8, 5, 2, 9, 6, 3]),
    ("the cells run down the columns from the right, 3-6-9 first", [3, 6, 9, 2, 5, 8, 1, 4, 7]),
    ("the cells run up the columns from the right, 9-6-3 first", [9, 6, 3, 8, 5, 2, 7, 4, 1]),
];

/// For base, shoulder and elbow, the column that holds it.
const TURNED_ORDERS: [(&str, [usize; 3]); 2] =
    [("the columns run elbow, base, shoulder", [1, 2, 0]), ("the columns run shoulder, elbow, base", [2, 0, 1])];

#[derive(Clone, Debug)]
enum Mistake {
    /// For each of the first joints, the column that holds it.
    Columns(String, Vec<usize>),
    /// Each slot as written, with the slot that it really is.
    Slots(&'static str, BTreeMap<Slot, Slot>),
}

/// One or more mistakes in the same table.
#[derive(Clone, Debug, Default)]
pub(super) struct MixUp(Vec<Mistake>);

impl MixUp {
    pub fn all(scene: &Scene) -> Vec<Self> {
        let joints = if scene.has_servo_joints() {
            column_orders(&scene.joints())
        } else {
            vec![Mistake::Columns("x and y look swapped".to_owned(), vec![1, 0])]
        };
        let choices = match scene.table.taught_game() {
            Game::TicTacToe if scene.table.supply != Default::default() => vec![joints, cell_orders()],
            Game::TicTacToe | Game::Hexapawn => vec![joints, cell_orders(), backward_racks(), swapped_racks()],
            Game::Klondike => vec![joints],
            Game::Chess => vec![
                joints,
                vec![mirrored_board("the files run from h to a", |(file, rank)| (7 - file, rank))],
                vec![mirrored_board("the ranks run from 8 to 1", |(file, rank)| (file, 7 - rank))],
            ],
        };
        // Every way of taking at most one from each choice, but none at all.
        let mut all = vec![Self::default()];
        for choice in choices {
            let with = |known: &Self, mistake: &Mistake| Self([&known.0[..], std::slice::from_ref(mistake)].concat());
            let more: Vec<Self> =
                all.iter().flat_map(|known| choice.iter().map(|mistake| with(known, mistake))).collect();
            all.extend(more);
        }
        all.split_off(1)
    }

    pub fn parts(&self) -> usize {
        self.0.len()
    }

    pub fn describe(&self) -> String {
        let words = self.0.iter().map(|mistake| match mistake {
            Mistake::Columns(words, _) => words.as_str(),
            Mistake::Slots(words, _) => words,
        });
        words.collect::<Vec<_>>().join(", and ")
    }

    pub fn undo(&self, calibration: &Calibration, scene: &Scene) -> Calibration {
        let mut mended = calibration.clone();
        for mistake in &self.0 {
            mended.change_taught(scene, |taught| match mistake {
                Mistake::Columns(_, order) => taught.values_mut().for_each(|pose| reorder(pose, order)),
                Mistake::Slots(_, really) => rename(taught, really),
            });
        }
        mended
    }
}

fn reorder(pose: &mut Pose, order: &[usize]) {
    let written = pose.0;
    pose.0.iter_mut().zip(order).for_each(|(value, &column)| *value = written[column]);
}

fn rename<T>(taught: &mut BTreeMap<Slot, T>, really: &BTreeMap<Slot, Slot>) {
    let renamed = |(slot, values)| (really.get(&slot).cloned().unwrap_or(slot), values);
    *taught = std::mem::take(taught).into_iter().map(renamed).collect();
}

/// Any two joints swapped, and the first three turned round.
fn column_orders(joints: &[Joint]) -> Vec<Mistake> {
    let mut orders = Vec::new();
    for second in (1..joints.len()).rev() {
        for first in (0..second).rev() {
            let mut order: Vec<usize> = (0..joints.len()).collect();
            order.swap(first, second);
            orders.push(Mistake::Columns(format!("{} and {} look swapped", joints[first], joints[second]), order));
        }
    }
    if joints.contains(&Joint::Elbow) {
        orders.extend(TURNED_ORDERS.map(|(words, order)| Mistake::Columns(words.to_owned(), order.into())));
    }
    orders
}

fn cell_orders() -> Vec<Mistake> {
    let cell = |number: u8| Slot::new(number.to_string());
    CELL_ORDERS.map(|(words, order)| Mistake::Slots(words, (1..=9).map(cell).zip(order.map(cell)).collect())).to_vec()
}

fn rack(letter: char) -> impl DoubleEndedIterator<Item = Slot> {
    (1..=5).map(move |number| Slot::new(format!("{letter}{number}")))
}

fn backward_racks() -> Vec<Mistake> {
    let backwards = |letters: &str| letters.chars().flat_map(|letter| rack(letter).zip(rack(letter).rev())).collect();
    vec![
        Mistake::Slots("both racks run backwards", backwards("XO")),
        Mistake::Slots("the X rack runs backwards", backwards("X")),
        Mistake::Slots("the O rack runs backwards", backwards("O")),
    ]
}

fn swapped_racks() -> Vec<Mistake> {
    let really = rack('X').zip(rack('O')).chain(rack('O').zip(rack('X'))).collect();
    vec![Mistake::Slots("the X and O racks look swapped", really)]
}

fn mirrored_board(words: &'static str, mirror: fn((i32, i32)) -> (i32, i32)) -> Mistake {
    let image =
        |place: Place| Some((place.slot(), Place::all().find(|other| other.grid() == mirror(place.grid()))?.slot()));
    Mistake::Slots(words, Place::all().filter_map(image).collect())
}
