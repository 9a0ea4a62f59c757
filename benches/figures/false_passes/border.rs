//! Finds how far one key of a scene can be moved before its robot stops playing cleanly.

use ron::Value;

/// They describe the controller, the picture, the trials or the solver, and not the machine or its motion.
const OTHER_SECTIONS: [&str; 8] = ["version", "wiring", "grbl", "sketch", "camera", "tolerances", "physics", "slots"];
/// The range of distances that is searched.
const NEAREST: f64 = 0.01;
const FURTHEST: f64 = 40.0;
const HALVINGS: usize = 5;

/// A number of a scene, and the way in which it is moved.
#[derive(Clone)]
pub struct Key {
    name: String,
    nominal: f64,
    is_raised: bool,
}

/// What a few games show of a robot.
#[derive(PartialEq)]
pub enum Probe {
    Clean,
    Faulty,
    /// It is no valid scene.
    Refused,
}

impl Key {
    /// Every number of a whole scene, once to be raised and once to be lowered.
    pub fn all_of(scene: &str) -> Vec<Self> {
        let mut numbers = Vec::new();
        collect("", &ron::from_str(scene).unwrap(), &mut numbers);
        numbers.retain(|(name, _)| !OTHER_SECTIONS.iter().any(|section| name.starts_with(section)));
        let both_ways = |(name, nominal): (String, f64)| {
            [true, false].map(|is_raised| Self { name: name.clone(), nominal, is_raised })
        };
        numbers.into_iter().flat_map(both_ways).collect()
    }

    /// A distance is a share of the nominal value, or from 0 an amount in the key's own unit.
    pub fn setting_at(&self, distance: f64) -> String {
        let value = match (self.nominal == 0.0, self.is_raised) {
            (true, true) => distance,
            (true, false) => -distance,
            (false, true) => self.nominal * (1.0 + distance),
            (false, false) => self.nominal / (1.0 + distance),
        };
        format!("--set {}={value:.5}", self.name)
    }

    /// The distance at which the robot begins to have faults. None if it has none in the key's whole range.
    pub fn border(&self, probe: impl Fn(&str) -> Probe) -> Option<f64> {
        let inwards = std::iter::successors(Some(FURTHEST), |distance| Some(distance / 2.0));
        let mut outcomes = inwards.take_while(|&far| far > NEAREST).map(|far| (far, probe(&self.setting_at(far))));
        let (mut faulty, outcome) = outcomes.find(|(_, outcome)| *outcome != Probe::Refused)?;
        if outcome == Probe::Clean {
            return None;
        }
        let mut clean = NEAREST;
        for _ in 0..HALVINGS {
            let between = (clean * faulty).sqrt();
            match probe(&self.setting_at(between)) {
                Probe::Clean => clean = between,
                Probe::Faulty | Probe::Refused => faulty = between,
            }
        }
        Some((clean * faulty).sqrt())
    }
}

fn collect(name: &str, value: &Value, numbers: &mut Vec<(String, f64)>) {
    let inside = |part: &str| if name.is_empty() { part.to_owned() } else { format!("{name}.{part}") };
    match value {
        Value::Number(number) => numbers.push((name.to_owned(), number.into_f64())),
        Value::Map(entries) => {
            for (key, value) in entries.iter() {
                if let Value::String(key) = key {
                    collect(&inside(key), value, numbers);
                }
            }
        }
        Value::Seq(items) => {
            items.iter().enumerate().for_each(|(index, item)| collect(&inside(&index.to_string()), item, numbers));
        }
        Value::Option(Some(value)) => collect(&inside("0"), value, numbers),
        _ => {}
    }
}
