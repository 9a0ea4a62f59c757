//! Reads the servo angles that an owner's own sketch prints.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Micros},
    },
    model::{
        Pulse, PulseScale,
        kinematics::{Joint, is_gripper},
        scene::ServoChannel,
    },
};

const NUMBER: &str = r"-?\d+(?:\.\d+)?";

static NAMED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r"(\p{{L}}+)\s*[:=]?\s*({NUMBER})")).ok());

pub struct SketchReader {
    /// The scene's own pattern, with a group named for each servo that it holds.
    pattern: Option<Regex>,
    channels: Vec<ServoChannel>,
}

impl SketchReader {
    /// A pattern is the printed text, with a servo's name in braces for its number, and `{}` for any other.
    pub fn new(pattern: Option<&str>, channels: Vec<ServoChannel>) -> Result<Self, InputError> {
        let Some(pattern) = pattern else { return Ok(Self { pattern: None, channels }) };
        let mut expression = regex::escape(pattern).replace(r"\{\}", NUMBER).replace(' ', r"\s*");
        for ServoChannel { name, .. } in &channels {
            expression = expression.replace(&format!(r"\{{{name}\}}"), &format!(r"\s*(?<{name}>{NUMBER})"));
        }
        match Regex::new(&expression) {
            Ok(compiled) if compiled.captures_len() > 1 => Ok(Self { pattern: Some(compiled), channels }),
            _ => Err(InputError::new(
                format!("the pattern `{pattern}` must name a joint, and each only once"),
                "write it like \"B{base} S{shoulder} E{elbow}\"",
            )),
        }
    }

    /// The pulse of each servo that the line tells of.
    pub fn read(&self, line: &str) -> Channels<Option<Pulse>> {
        let channels = self.channels.iter();
        if let Some(pattern) = &self.pattern {
            let found = pattern.captures(line);
            return channels
                .map(|channel| pulse(found.as_ref()?.name(channel.name)?.as_str(), channel.scale))
                .collect();
        }
        let words: Vec<&str> = line.split([',', ';', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        let bare: Channels<_> =
            channels.clone().zip(&words).map(|(channel, word)| pulse(word, channel.scale)).collect();
        if words.len() == self.channels.len() && bare.iter().all(Option::is_some) {
            return bare;
        }
        let named: Vec<_> = NAMED.iter().flat_map(|named| named.captures_iter(line)).collect();
        let last_for =
            |channel: &ServoChannel| named.iter().rfind(|found| servo_called(&found[1]) == Some(channel.name));
        channels.map(|channel| pulse(&last_for(channel)?[2], channel.scale)).collect()
    }
}

fn servo_called(word: &str) -> Option<&'static str> {
    Joint::called(word).map(Joint::name).or(is_gripper(word).then_some("gripper"))
}

/// Degrees or microseconds, told apart by size as `Servo.write` does.
fn pulse(written: &str, scale: PulseScale) -> Option<Pulse> {
    let number = written.parse::<f64>().ok()?;
    let as_micros = || scale.has_pulse(Micros(number)).then(|| Pulse(number.round() as u16));
    if scale.has_angle(Deg(number)) { Some(scale.pulse(Deg(number))) } else { as_micros() }
}
