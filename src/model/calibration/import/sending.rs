//! What happens to a table's number on its way to the servo, as the sketch or its owner says.

use super::{
    ImportOptions, PulseEnds, TableUnit, Written,
    find::{PulseRange, ServoCalls, Write},
    problem::{Problem, SourceLine},
    wanted::{Wanted, words_of},
};
use crate::{
    base::units::{Hertz, Micros},
    model::{
        PulseScale,
        kinematics::is_gripper,
        pca9685,
        scene::{Scene, netlist::Connections},
    },
};

const USUAL_FREQUENCY: Hertz = Hertz(50.0);

#[derive(Default)]
pub(super) struct Sending {
    /// How long a count of a PCA9685 lasts.
    pub count: Micros,
    frequency: Option<Hertz>,
    /// For each joint, the pulses at 0 and 180 degrees, if they are not simply the scene's.
    pulses: Vec<Option<(Micros, Micros)>>,
    written: Vec<Written>,
    /// What the sketch leaves unclear about the frequency, the pulses and what is written.
    frequency_doubt: Option<Problem>,
    pulses_doubt: Option<Problem>,
    written_doubt: Option<Problem>,
    are_pulses_in_counts: bool,
    clock_remark: Option<String>,
}

/// One value stands for every joint.
fn for_each_joint<T: Copy>(given: &[T], joints: usize) -> Vec<T> {
    given.iter().copied().cycle().take(joints).collect()
}

impl Sending {
    pub fn of(calls: &ServoCalls, scene: &Scene, (wanted, options): (&Wanted, &ImportOptions)) -> Self {
        if !scene.has_servo_joints() {
            return Self::default();
        }
        let mut sending = Self::default();
        let stated = calls.frequency.and_then(|(_, hertz)| hertz).filter(|hertz| (24.0..=400.0).contains(&hertz.0));
        sending.frequency = options.pwm_hertz.map(Hertz).or(stated);
        if let Some((number, _)) = calls.frequency
            && sending.frequency.is_none()
        {
            let problem = "the table is in PCA9685 counts, and this line does not tell at what servo frequency";
            sending.frequency_doubt =
                Some(SourceLine::of_text(number).problem(problem, "write the frequency there as a number"));
        }
        // The sketch's idea of the clock sets the prescaler, and the real clock then sets the pulses.
        let believed = calls.clock.filter(|clock| pca9685::CLOCKS_MHZ.contains(&clock.0));
        let frequency = sending.frequency.unwrap_or(USUAL_FREQUENCY);
        let pre_scale = pca9685::pre_scale_for(frequency, believed.unwrap_or(pca9685::NOMINAL_CLOCK));
        sending.count = pca9685::count_time(pre_scale, scene.pca9685_clock());
        sending.clock_remark = believed.filter(|&clock| clock != scene.pca9685_clock()).map(|clock| {
            format!(
                "The sketch sets its PCA9685 up for {clock:.0}, and the counts are read so. If you have measured that \
                 clock, put it in the scene's `wiring.pca9685_mhz`, and import again."
            )
        });
        let pin_numbers = |wired: Connections| {
            let joints = wired.servos.iter().take(scene.joints().len());
            joints.map(|wire| Some(f64::from(wired.board.number_of(wire.pin()?)))).collect()
        };
        let pins = scene.connections().map(pin_numbers).unwrap_or_default();
        let joints = Joints { wanted, pins, calls };
        sending.read_pulses(&joints, options);
        sending.read_writes(&joints, options);
        sending
    }

    fn read_pulses(&mut self, joints: &Joints, options: &ImportOptions) {
        let count = joints.wanted.columns.len();
        if !options.pulses.is_empty() {
            self.pulses = for_each_joint(&options.pulses, count).into_iter().map(|range| Some(range.0)).collect();
            return;
        }
        let all = joints.calls.ranges.iter().filter(|range| !joints.is_spare(&range.servo));
        let (mapped, attached): (Vec<&PulseRange>, Vec<&PulseRange>) = all.partition(|range| range.is_mapped);
        for joint in 0..count {
            let found = joints.range_of(joint, &mapped).or_else(|| joints.range_of(joint, &attached));
            let Some((range, is_sure)) = found else {
                self.pulses.push(None);
                continue;
            };
            let unit = if range.is_in_counts { self.count } else { Micros(1.0) };
            let travel = joints.calls.travels.get(&range.servo).unwrap_or(&range.travel);
            let at_180 = |[least, most]: [f64; 2]| (unit * least, unit * (least + (most - least) * 180.0 / travel.0));
            // With the library's own range, a sketch's degrees are taken to be the scene's.
            let ends = range.ends.map(at_180).filter(|&ends| ends != PulseScale::ARDUINO.pulses);
            let has_own_pulses = |range: &&PulseRange| range.ends.map(at_180) != Some(PulseScale::ARDUINO.pulses);
            if let Some(own) = mapped.iter().chain(&attached).copied().find(has_own_pulses)
                && !is_sure
            {
                let problem = "the sketch gives a servo pulses of its own, and it is unclear which joint gets which";
                self.pulses_doubt =
                    Some(SourceLine::of_text(own.line).problem(problem, "name each servo for its joint"));
            }
            self.are_pulses_in_counts |= range.is_in_counts;
            self.pulses.push(ends);
        }
    }

    fn read_writes(&mut self, joints: &Joints, options: &ImportOptions) {
        let count = joints.wanted.columns.len();
        let writes = &joints.calls.writes;
        if !options.written.is_empty() {
            self.written = for_each_joint(&options.written, count);
            return;
        }
        self.written = vec![Written::default(); count];
        for write in writes.iter().filter(|write| !write.is_plain() && !joints.is_spare(&write.servo)) {
            let problem = match write.servo.as_str() {
                "" => "this line changes the number on its way to a servo".to_owned(),
                servo => format!("this line changes the number on its way to `{servo}`"),
            };
            let remedy = "put the numbers that the servos really get into the table";
            self.written_doubt.get_or_insert(SourceLine::of_text(write.line).problem(problem, remedy));
            // If a servo also gets the table's number as it is, our guess is that the change is a lift or a nudge.
            let is_as_near_the_table = |other: &Write| other.place.is_some() || write.place.is_none();
            if writes.iter().any(|other| other.servo == write.servo && other.is_plain() && is_as_near_the_table(other))
            {
                continue;
            }
            let own = joints.joint_of(&write.servo).or(write.place).or_else(|| joints.guess_joint(&write.servo));
            for joint in (0..count).filter(|&joint| own.map_or(is_for_all(&write.servo), |own| own == joint)) {
                let trim = write.trims[if write.trims.len() > joint { joint } else { 0 }];
                self.written[joint] = Written { is_reversed: write.is_reversed, trim };
            }
        }
    }

    pub fn written(&self, joint: usize, value: f64) -> f64 {
        self.written.get(joint).map_or(value, |written| written.of(value))
    }

    /// The time from one pulse to the next.
    pub fn period(&self) -> Micros {
        Micros(1e6 / self.frequency.unwrap_or(USUAL_FREQUENCY).0)
    }

    pub fn pulses_of(&self, joint: usize) -> Option<(Micros, Micros)> {
        *self.pulses.get(joint)?
    }

    /// What is unclear about a table in this unit. Our guesses go into `proposal`.
    pub fn questions(&self, unit: TableUnit, proposal: &mut ImportOptions) -> Vec<Problem> {
        let mut questions = Vec::new();
        let has_counts = unit == TableUnit::Counts || (unit == TableUnit::Degrees && self.are_pulses_in_counts);
        if let Some(doubt) = self.frequency_doubt.clone()
            && has_counts
        {
            questions.push(doubt);
            proposal.pwm_hertz = Some(USUAL_FREQUENCY.0);
        }
        if let Some(doubt) = self.pulses_doubt.clone()
            && unit == TableUnit::Degrees
        {
            questions.push(doubt);
            let stated = |ends: &Option<_>| PulseEnds(ends.unwrap_or(PulseScale::ARDUINO.pulses));
            proposal.pulses = self.pulses.iter().map(stated).collect();
        }
        if let Some(doubt) = self.written_doubt.clone()
            && unit != TableUnit::Millimetres
        {
            questions.push(doubt);
            proposal.written = self.written.clone();
        }
        questions
    }

    /// The unit of a table and what was done to its numbers, as it follows "in".
    pub fn describe(&self, unit: TableUnit) -> String {
        let mut ranges: Vec<String> =
            self.pulses.iter().flatten().map(|(least, most)| format!("{:.0} to {most:.0}", least.0)).collect();
        ranges.dedup();
        match (unit, self.frequency) {
            (TableUnit::Degrees, _) if ranges.is_empty() => "degrees".to_owned(),
            (TableUnit::Degrees, _) => format!("degrees of the sketch's own pulses, {}", ranges.join(" and ")),
            (TableUnit::Microseconds, _) => "microseconds".to_owned(),
            (TableUnit::Counts, Some(frequency)) => format!("PCA9685 counts at {frequency:.0}"),
            (TableUnit::Counts, None) => {
                format!("PCA9685 counts at {USUAL_FREQUENCY:.0} (unless you give another PWM frequency)")
            }
            (TableUnit::DutyCycle, frequency) => format!("duty cycles at {:.0}", frequency.unwrap_or(USUAL_FREQUENCY)),
            (TableUnit::Radians, _) => "radians".to_owned(),
            (TableUnit::Steps, _) => "a bus servo's steps, with 2048 in the middle of its travel".to_owned(),
            (TableUnit::Millimetres, _) => "millimetres".to_owned(),
        }
    }

    pub fn remark(&self, unit: TableUnit) -> Option<String> {
        if unit == TableUnit::Counts || self.are_pulses_in_counts { self.clock_remark.clone() } else { None }
    }
}

/// Tells which joint a sketch's servo turns.
struct Joints<'a> {
    wanted: &'a Wanted,
    /// The scene's pin for each joint.
    pins: Vec<Option<f64>>,
    calls: &'a ServoCalls,
}

/// The number in the brackets of `servos[2]`.
fn index_in(servo: &str) -> Option<usize> {
    servo.rsplit_once('[')?.1.strip_suffix(']')?.trim().parse().ok()
}

/// Whether a servo's variable stands for each servo in turn, as `servos[i]` does.
fn is_for_all(servo: &str) -> bool {
    servo.is_empty() || (servo.contains('[') && index_in(servo).is_none())
}

impl Joints<'_> {
    /// Finds a servo's joint by the servo's name, or else by its pin.
    fn joint_of(&self, servo: &str) -> Option<usize> {
        let by_pin = || {
            let pin = self.calls.ranges.iter().filter(|range| range.servo == servo).find_map(|range| range.pin)?;
            self.pins.iter().position(|&own| own == Some(pin))
        };
        if is_for_all(servo) { None } else { self.wanted.column_in(servo).or_else(by_pin) }
    }

    /// Whether the servo works a gripper, and so turns no joint.
    fn is_spare(&self, servo: &str) -> bool {
        words_of(servo).iter().any(|word| word.len() > 1 && is_gripper(word))
    }

    /// By its place in an array, or else by the order in which the servos are attached.
    fn guess_joint(&self, servo: &str) -> Option<usize> {
        let attached = self.calls.ranges.iter().filter(|range| !range.is_mapped && !self.is_spare(&range.servo));
        let by_order = || attached.map(|range| range.servo.as_str()).position(|attached| attached == servo);
        if is_for_all(servo) { None } else { index_in(servo).or_else(by_order) }
    }

    /// The one of these ranges that a joint gets, and whether that is sure.
    fn range_of<'r>(&self, joint: usize, ranges: &[&'r PulseRange]) -> Option<(&'r PulseRange, bool)> {
        if let Some(own) = ranges.iter().find(|range| self.joint_of(&range.servo) == Some(joint)) {
            return Some((own, own.ends.is_some()));
        }
        let unnamed: Vec<&PulseRange> =
            ranges.iter().copied().filter(|range| self.joint_of(&range.servo).is_none()).collect();
        let first = *unnamed.first()?;
        let are_alike = unnamed.iter().all(|range| (range.ends, range.travel) == (first.ends, first.travel));
        if are_alike && (is_for_all(&first.servo) || ranges.len() >= self.wanted.required) {
            return Some((first, first.ends.is_some()));
        }
        let guessed =
            unnamed.iter().find(|range| is_for_all(&range.servo) || self.guess_joint(&range.servo) == Some(joint));
        Some((guessed?, false))
    }
}
