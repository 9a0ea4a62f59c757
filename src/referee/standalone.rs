//! A sketch that plays on its own. A person can only press its keys, move pieces and use its serial monitor.

use super::{Observer, RunError, Setup, Tally, Verdict, onlooker::Onlooker};
use crate::{
    command::{Keys, Report},
    device::{
        Brain, DeviceError,
        chip::{Chip, Firmware},
    },
    document::{InputError, files::decode},
    games::{Layout, Slot},
    plant::{Pins, Plant},
    protocol::Lines,
    units::{Mm, Seconds},
};

/// How long a key is down, or a piece in the air.
const GESTURE: Seconds = Seconds(0.3);
pub const DEFAULT_REST: Seconds = Seconds(2.0);
/// A robot that moves for longer than this will not stop.
const LONGEST_TURN: Seconds = Seconds(300.0);

#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    /// Counted from 0 in reading order.
    Press(u8),
    Move(Slot, Slot),
    Send(String),
    Wait(Seconds),
}

impl Gesture {
    /// Words apart by spaces or commas. A run of keys needs nothing between them.
    pub fn script(text: &str, plant: &Plant) -> Result<Vec<Self>, InputError> {
        let mut script = Vec::new();
        for word in text
            .split_whitespace()
            .flat_map(|word| word.split(move |letter| letter == ',' && !word.starts_with("send:")))
        {
            let slot = |name: &str| {
                let slot = Some(Slot::new(name)).filter(|slot| plant.slots().contains_key(slot));
                slot.ok_or_else(|| InputError::new(format!("there is no slot `{name}`"), "write a move as e2-e4"))
            };
            let time = word.strip_prefix("wait:").and_then(|time| time.parse().ok());
            if let Some(line) = word.strip_prefix("send:") {
                script.push(Self::Send(line.to_owned()));
            } else if let Some(time) = time.filter(|time| (0.0..=3600.0).contains(time)) {
                script.push(Self::Wait(Seconds(time)));
            } else if let Some(keys) = word.chars().map(Keys::with_legend).collect::<Option<Vec<u8>>>() {
                script.extend(keys.into_iter().map(Self::Press));
            } else if let Some((from, to)) = word.split_once('-').filter(|_| !word.contains(':')) {
                script.push(Self::Move(slot(from)?, slot(to)?));
            } else {
                let remedy = "list keys (0-9, *, #), moves by hand (e2-e4), send:TEXT and wait:SECONDS";
                return Err(InputError::new(format!("`{word}` is not on the keypad"), remedy));
            }
        }
        Ok(script)
    }
}

pub struct Standalone {
    chip: Chip,
    pub plant: Plant,
    onlooker: Onlooker,
    lines: Lines,
    pub tally: Tally,
}

impl Standalone {
    pub fn start(setup: &Setup, firmware: &Firmware, layout: &Layout) -> Result<Self, DeviceError> {
        let plant = Plant::new(&setup.scene, layout, Pins::from(setup.at_rest()));
        Ok(Self {
            chip: Chip::start(firmware, &setup.scene, setup.at_rest())?,
            onlooker: Onlooker::new(&plant, setup.at_rest()),
            plant,
            lines: Lines::default(),
            tally: Tally::default(),
        })
    }

    pub fn tick(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let now = self.plant.snapshot().time;
        self.chip.tick(&mut self.plant, now)?;
        let sent = self.chip.take_sent();
        self.lines.feed(&sent, |line| observer.printed(&decode(line).replace(|letter: char| letter.is_control(), " ")));
        let outputs = self.chip.outputs();
        let verdict = self.onlooker.watch(&self.plant, outputs);
        observer.reported(&Report { outputs, clock: (now.0 * 1000.0) as u32, ..Report::default() });
        self.record(verdict, observer);
        observer.tick(self.plant.snapshot(), if self.onlooker.is_busy() { "as the sketch commands" } else { "" })
    }

    pub fn act(&mut self, gesture: &Gesture, observer: &mut dyn Observer) -> Result<(), RunError> {
        match gesture {
            Gesture::Press(key) => {
                self.plant.keys_held = 1 << key;
                let outcome = self.wait(GESTURE, observer);
                self.plant.keys_held = 0;
                outcome
            }
            Gesture::Move(from, to) => {
                let (Some(piece), Some(&goal)) = (self.plant.piece_on(from), self.plant.slots().get(to)) else {
                    return Err(
                        InputError::new(format!("there is no piece on {from} to move"), "correct --keys").into()
                    );
                };
                let verdict = self.onlooker.conclude(&self.plant);
                self.record(verdict, observer);
                // A captured piece is taken right away.
                for (index, height) in
                    self.plant.piece_on(to).map(|taken| (taken, 1000.0)).into_iter().chain([(piece, 40.0)])
                {
                    self.plant.move_by_hand(index, self.plant.snapshot().pieces[index].base.raised(Mm(height)), true);
                    self.wait(GESTURE, observer)?;
                }
                self.plant.move_by_hand(piece, goal, false);
                Ok(())
            }
            Gesture::Send(line) => {
                self.chip.receive(format!("{line}\n").as_bytes(), self.plant.snapshot().time);
                Ok(())
            }
            Gesture::Wait(time) => self.wait(*time, observer),
        }
    }

    /// Runs until the robot has stood still for `rest`.
    pub fn settle(&mut self, rest: Seconds, observer: &mut dyn Observer) -> Result<(), RunError> {
        let start = self.plant.snapshot().time;
        loop {
            let now = self.plant.snapshot().time;
            if now - start >= rest && self.onlooker.still_for(now) >= rest {
                return Ok(());
            }
            if now - start > LONGEST_TURN + rest {
                observer
                    .warn(&format!("The robot has not come to rest in {LONGEST_TURN:.0}, so it is not waited for."));
                return Ok(());
            }
            self.tick(observer)?;
        }
    }

    /// Judges the last move. A sketch that never moved has not been checked at all, which is an error.
    pub fn finish(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let verdict = self.onlooker.conclude(&self.plant);
        self.record(verdict, observer);
        if self.onlooker.has_moved { Ok(()) } else { Err(self.chip.explain_stillness().into()) }
    }

    fn wait(&mut self, time: Seconds, observer: &mut dyn Observer) -> Result<(), RunError> {
        let end = self.plant.snapshot().time + time;
        while self.plant.snapshot().time < end {
            self.tick(observer)?;
        }
        Ok(())
    }

    fn record(&mut self, verdict: Option<(Verdict, bool)>, observer: &mut dyn Observer) {
        let Some((verdict, is_transfer)) = verdict else { return };
        observer.judged(&verdict);
        let is_faulty = !verdict.faults.is_empty();
        self.tally.transfers += usize::from(is_transfer || is_faulty);
        self.tally.faulty_transfers += usize::from(is_faulty);
        self.tally.add(verdict);
    }
}
