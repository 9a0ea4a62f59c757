//! The usual ways of writing a table down in the wrong order.

use std::collections::BTreeMap;

use super::{Calibration, Pose};
use crate::{
    games::{Slot, SlotMixUp},
    model::{kinematics::Joint, scene::Scene},
};

/// For base, shoulder and elbow, the column that holds it.
const TURNED_ORDERS: [(&str, [usize; 3]); 2] =
    [("the columns run elbow, base, shoulder", [1, 2, 0]), ("the columns run shoulder, elbow, base", [2, 0, 1])];

#[derive(Clone, Debug)]
enum TableMistake {
    /// For each of the first joints, the column that holds it.
    Columns(String, Vec<usize>),
    Slots(SlotMixUp),
}

/// One or more mistakes in the same table.
#[derive(Clone, Debug, Default)]
pub(super) struct MixUp(Vec<TableMistake>);

impl MixUp {
    pub fn all(scene: &Scene) -> Vec<Self> {
        let joints = if scene.has_servo_joints() {
            column_orders(&scene.joints())
        } else {
            vec![TableMistake::Columns("x and y look swapped".to_owned(), vec![1, 0])]
        };
        let mut choices = vec![joints];
        for group in SlotMixUp::groups(scene.table.taught_game(), scene.table.supply) {
            choices.push(group.into_iter().map(TableMistake::Slots).collect());
        }
        // Every way of taking at most one from each choice, but none at all.
        let mut all = vec![Self::default()];
        for choice in choices {
            let with =
                |known: &Self, mistake: &TableMistake| Self([&known.0[..], std::slice::from_ref(mistake)].concat());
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
            TableMistake::Columns(words, _) => words.as_str(),
            TableMistake::Slots(mix_up) => mix_up.words,
        });
        words.collect::<Vec<_>>().join(", and ")
    }

    pub fn undo(&self, calibration: &Calibration, scene: &Scene) -> Calibration {
        let mut mended = calibration.clone();
        for mistake in &self.0 {
            mended.change_taught(scene, |taught| match mistake {
                TableMistake::Columns(_, order) => taught.values_mut().for_each(|pose| reorder(pose, order)),
                TableMistake::Slots(mix_up) => rename(taught, &mix_up.really),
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
fn column_orders(joints: &[Joint]) -> Vec<TableMistake> {
    let mut orders = Vec::new();
    for second in (1..joints.len()).rev() {
        for first in (0..second).rev() {
            let mut order: Vec<usize> = (0..joints.len()).collect();
            order.swap(first, second);
            orders.push(TableMistake::Columns(format!("{} and {} look swapped", joints[first], joints[second]), order));
        }
    }
    if joints.contains(&Joint::Elbow) {
        orders.extend(TURNED_ORDERS.map(|(words, order)| TableMistake::Columns(words.to_owned(), order.into())));
    }
    orders
}
