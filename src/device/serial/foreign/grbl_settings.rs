//! Grbl's `$` settings: what the board has, what the scene needs, and what the owner must agree to.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use crate::{
    base::{
        document::InputError,
        units::{Mm, MmPerS2, Ratio, Seconds},
    },
    control::protocol::{
        gcode::Profile,
        grbl::Flavour,
        grbl_needs::{ACCELERATION, HOMING, LASER_MODE, LEAST_POWER, PULL_OFF},
    },
    model::{
        kinematics::Corner,
        scene::{Tool, grbl::MagnetOutput},
    },
};

const STEP_PULSE: u8 = 0;
const REPORT_INCHES: u8 = 13;
const SOFT_LIMITS: u8 = 20;
const HOMING_DIRECTIONS: u8 = 23;
const HOMING_FEED: u8 = 24;
const HOMING_SEEK: u8 = 25;
const FULL_POWER: u8 = 30;
const MAX_TRAVEL: [u8; 3] = [130, 131, 132];

/// Grbl 1.1 cuts these down to a byte without a word, so that 256 becomes 0.
const BYTES: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 10, 13, 20, 21, 22, 23, 26, 32];
/// The rest of Grbl 1.1's.
const DECIMALS: [u8; 19] = [11, 12, 24, 25, 27, 30, 31, 100, 101, 102, 110, 111, 112, 120, 121, 122, 130, 131, 132];
/// Both Grbl's and FluidNC's, which has no `$27`.
const USUAL_PULL_OFF: Mm = Mm(1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
struct SettingChange {
    number: u8,
    found: Option<f64>,
    wanted: f64,
}

pub(super) struct Settings {
    profile: Profile,
    travel: DVec3,
    pub flavour: Flavour,
    /// Those that it was built with, if it was asked and has told.
    pub options: Option<String>,
    found: BTreeMap<u8, f64>,
    /// They wait for the first homing.
    changes: Vec<SettingChange>,
    agreed: Option<Vec<SettingChange>>,
}

impl Settings {
    pub fn new(profile: &Profile) -> Self {
        Self {
            profile: profile.clone(),
            travel: profile.axes.all_lengths(),
            options: None,
            flavour: Flavour::default(),
            found: BTreeMap::new(),
            changes: Vec::new(),
            agreed: None,
        }
    }

    /// What to ask a board that has just started.
    pub fn queries(&self) -> &'static [&'static str] {
        if self.profile.kinematics.is_coupled() { &["$I", "$$"] } else { &["$$"] }
    }

    pub fn note(&mut self, number: u8, value: f64) {
        self.found.insert(number, value);
    }

    /// Works out the changes, once the board has listed what it has.
    pub fn compare(&mut self) {
        let mut wanted = self.profile.assumed.clone();
        let spec = &self.profile.spec;
        let is_laser = self.is_on(LASER_MODE);
        wanted.retain(|&number, _| match number {
            _ if spec.settings.contains_key(&number) => true,
            LASER_MODE => is_laser,
            LEAST_POWER => true,
            _ => spec.from_drawing,
        });
        if self.flavour == Flavour::FluidNc {
            wanted.remove(&PULL_OFF);
        }
        // Homing searches only 1.5 times this far, and soft limits would end a move beyond it.
        for (number, travel) in MAX_TRAVEL.into_iter().zip(self.travel.to_array()) {
            let is_short = self.found.get(&number).is_some_and(|&found| found < travel);
            if is_short && self.can_home() {
                wanted.entry(number).or_insert(travel.ceil());
            }
        }
        let changes = wanted.into_iter().map(|(number, wanted)| SettingChange {
            number,
            found: self.found.get(&number).copied(),
            wanted,
        });
        self.changes =
            changes.filter(|change| change.found.is_none_or(|found| (found - change.wanted).abs() > 0.001)).collect();
        // Grbl takes soft limits only once homing is on.
        self.changes.sort_by_key(|change| change.number == SOFT_LIMITS);
    }

    /// The value that the board will have when it moves.
    fn value(&self, number: u8) -> Option<f64> {
        let changed = self.changes.iter().find(|change| change.number == number).map(|change| change.wanted);
        changed.or(self.profile.spec.settings.get(&number).map(|value| value.0)).or(self.found.get(&number).copied())
    }

    /// grblHAL makes bit fields of Grbl's switches, with the switch itself as bit 0.
    fn is_on(&self, number: u8) -> bool {
        self.value(number).is_some_and(|value| value as u32 & 1 == 1)
    }

    pub fn tool(&self) -> &Tool {
        &self.profile.tool
    }

    pub fn can_home(&self) -> bool {
        self.is_on(HOMING) && !self.profile.spec.zero_by_hand
    }

    /// What one unit of a reported position is.
    pub fn report_unit(&self) -> Mm {
        Mm(if self.found.get(&REPORT_INCHES) == Some(&1.0) { 25.4 } else { 1.0 })
    }

    pub fn full_power(&self) -> Ratio {
        Ratio(self.value(FULL_POWER).unwrap_or(1000.0).max(1.0))
    }

    pub fn acceleration(&self) -> MmPerS2 {
        MmPerS2(ACCELERATION.into_iter().filter_map(|number| self.value(number)).fold(0.0, f64::max))
    }

    fn pull_off(&self) -> Mm {
        self.value(PULL_OFF).map_or(USUAL_PULL_OFF, Mm)
    }

    /// For X and Y: 1 if it counts away from where it homes, and -1 if towards that.
    fn homing_signs(&self) -> DVec2 {
        let mask = self.value(HOMING_DIRECTIONS).unwrap_or(0.0) as u32;
        DVec2::from([0, 1].map(|axis| if mask >> axis & 1 == 1 { 1.0 } else { -1.0 }))
    }

    fn homes_to_near_end(&self, axis: usize) -> bool {
        self.homing_signs()[axis] == self.profile.directions()[axis]
    }

    /// Where in its travel the carriage is after homing: a pull-off away from the switches. Those of x and y may be at
    /// either end.
    pub fn place_after_homing(&self) -> DVec3 {
        if !self.can_home() {
            return DVec3::ZERO;
        }
        let pull_off = self.pull_off().0;
        let [x, y] =
            [0, 1].map(|axis| if self.homes_to_near_end(axis) { pull_off } else { self.travel[axis] - pull_off });
        DVec3::new(x, y, if self.profile.axes.z.is_some() { pull_off } else { 0.0 })
    }

    /// The longest that homing can take, with a cycle for each axis: the search, and then the slow approach.
    pub fn longest_homing(&self) -> Seconds {
        const LEAST: Seconds = Seconds(120.0);
        let per_second = |number, stock: f64| self.value(number).filter(|&rate| rate > 0.0).unwrap_or(stock) / 60.0;
        let longest =
            MAX_TRAVEL.into_iter().filter_map(|number| self.value(number)).fold(self.travel.max_element(), f64::max);
        let cycle =
            1.5 * longest / per_second(HOMING_SEEK, 500.0) + 5.0 * self.pull_off().0 / per_second(HOMING_FEED, 25.0);
        Seconds((self.profile.axes.count() as f64 * cycle + 10.0).max(LEAST.0))
    }

    /// Checks every change before any is written, so that a bad one cannot leave the board half set.
    fn validate(&self) -> Result<(), InputError> {
        let refuse = |problem: String, remedy: &str| {
            Err(InputError::new(format!("{problem}, so nothing was written to the board"), remedy).at("grbl.settings"))
        };
        let is_cartesian =
            self.flavour != Flavour::FluidNc && self.options.as_ref().is_some_and(|letters| !letters.contains('C'));
        if is_cartesian && self.profile.kinematics.is_coupled() {
            let problem = "this Grbl was built for a Cartesian machine, so it would move the carriage diagonally";
            return Err(InputError::new(problem, "build it with COREXY defined in its config.h"));
        }
        let homes_downwards = self.value(HOMING_DIRECTIONS).is_some_and(|mask| mask as u32 & 4 != 0);
        if self.profile.axes.z.is_some() && self.can_home() && homes_downwards {
            let problem = "by its $23, Grbl would home Z downwards, into the pieces".to_owned();
            return refuse(problem, "put the end stop of Z at the top, and give 23 a value from 0 to 3");
        }
        if self.flavour == Flavour::FluidNc && !self.changes.is_empty() {
            let problem = format!("FluidNC takes its settings only from its config.yaml, and needs {}", self.listed());
            return refuse(problem, "change them there, or put FluidNC's own values in the scene");
        }
        for &SettingChange { number, found, wanted } in &self.changes {
            if found.is_none() && !BYTES.contains(&number) && !DECIMALS.contains(&number) {
                return refuse(format!("this board has no setting ${number}"), "correct the number, or remove it");
            }
            let least = if number == STEP_PULSE { 3.0 } else { 0.0 };
            let is_byte = wanted.fract() == 0.0 && (least..=255.0).contains(&wanted);
            if self.flavour == Flavour::Grbl && BYTES.contains(&number) && !is_byte {
                let remedy = format!("use a whole number from {least} to 255");
                return refuse(format!("Grbl cannot store {wanted} in ${number}"), &remedy);
            }
            if number == SOFT_LIMITS && wanted != 0.0 && !self.is_on(HOMING) {
                return refuse("Grbl takes soft limits, $20, only with homing".to_owned(), "add 22: 1, or remove 20");
            }
        }
        Ok(())
    }

    /// Stock Grbl homes away from the corner where a scene has its end stops, which would be a crash.
    fn doubtful_direction(&self) -> Option<String> {
        let is_stated = self.profile.spec.settings.contains_key(&HOMING_DIRECTIONS);
        if !self.can_home() || is_stated || (self.homes_to_near_end(0) && self.homes_to_near_end(1)) {
            return None;
        }
        let Profile { axes, .. } = &self.profile;
        let found = Corner::with_inwards(axes.reordered(self.homing_signs() * self.profile.signs()));
        let mask = self.profile.directions().cmpgt(DVec2::ZERO).bitmask();
        Some(format!(
            "By its $23, it homes towards the corner beyond {found}. Are the end stops there? If they are beyond {}, \
             say no and add 23: {mask} to the scene's `grbl.settings`.",
            axes.home
        ))
    }

    pub fn question(&self) -> Result<Option<String>, InputError> {
        self.validate()?;
        if self.is_agreed() {
            return Ok(None);
        }
        let writing = (!self.changes.is_empty()).then(|| format!("Change Grbl's EEPROM for good: {}?", self.listed()));
        let parts: Vec<String> = writing.into_iter().chain(self.doubtful_direction()).collect();
        Ok((!parts.is_empty()).then(|| parts.join(" ")))
    }

    pub fn agree(&mut self) {
        self.agreed = Some(self.changes.clone());
    }

    fn is_agreed(&self) -> bool {
        self.agreed.as_ref().is_some_and(|agreed| self.changes.iter().all(|change| agreed.contains(change)))
    }

    /// The lines that make the changes; none of them without the owner's yes.
    pub fn take_lines(&mut self) -> Vec<String> {
        if !self.is_agreed() {
            return Vec::new();
        }
        let changes = std::mem::take(&mut self.changes);
        self.found.extend(changes.iter().map(|change| (change.number, change.wanted)));
        changes.iter().map(|change| format!("${}={}", change.number, change.wanted)).collect()
    }

    fn listed(&self) -> String {
        let describe = |change: &SettingChange| {
            format!("${} from {} to {}", change.number, change.found.unwrap_or(0.0), change.wanted)
        };
        self.changes.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// Sentences for the briefing, each after a space.
    pub fn remarks(&self) -> String {
        let mut text = String::new();
        if !self.changes.is_empty() {
            text += &format!(" Before the first move it needs {}.", self.listed());
        }
        if self.profile.spec.magnet == MagnetOutput::Z {
            text += " The magnet must be down now, and a stop leaves it up.";
        }
        if !self.can_home() {
            let home = self.profile.axes.home;
            text += &format!(
                " It will not home: the carriage must stand in the corner beyond {home}, at the end of both axes."
            );
            if self.profile.axes.z.is_some() {
                text += " Z must be at its top.";
            }
        } else if self.value(PULL_OFF).is_none() {
            text += &format!(
                " It does not tell its pull-off, so {USUAL_PULL_OFF} is assumed; give another as 27 in `grbl.settings`."
            );
        }
        text
    }
}
