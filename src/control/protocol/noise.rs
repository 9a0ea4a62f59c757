//! A bad link, from a seed.

use std::collections::VecDeque;

use rand::RngExt;

use crate::base::units::{Dice, Ratio, Seconds};

/// One direction of a link that loses, corrupts and delays lines, but like a wire keeps their order.
pub struct Noise {
    loss: Ratio,
    corruption: Ratio,
    /// The longest delay.
    delay: Seconds,
    dice: Dice,
    under_way: VecDeque<(Seconds, Vec<u8>)>,
}

impl Noise {
    pub fn new(loss: Ratio, corruption: Ratio, delay: Seconds, dice: Dice) -> Self {
        Self { loss, corruption, delay, dice, under_way: VecDeque::new() }
    }

    pub fn put(&mut self, mut line: Vec<u8>, now: Seconds) {
        if line.is_empty() || self.dice.random::<f64>() < self.loss.0 {
            return;
        }
        if self.dice.random::<f64>() < self.corruption.0 {
            let at = self.dice.random_range(0..line.len());
            match self.dice.random_range(0..3) {
                0 => line[at] ^= self.dice.random_range(1..=u8::MAX),
                1 => drop(line.remove(at)),
                _ => line.insert(at, self.dice.random()),
            }
        }
        self.under_way.push_back((now + self.delay * self.dice.random(), line));
    }

    /// The next line that has arrived by `now`.
    pub fn take(&mut self, now: Seconds) -> Option<Vec<u8>> {
        self.under_way.pop_front_if(|(due, _)| *due <= now).map(|(_, line)| line)
    }
}
