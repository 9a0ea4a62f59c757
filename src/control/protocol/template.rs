//! Writes the lines that an owner's own sketch takes.

use crate::{
    control::command::Outputs,
    model::scene::{ServoChannel, SketchSpec, SketchUnit},
};

#[derive(Clone, Debug)]
pub struct Template {
    pub spec: SketchSpec,
    pub channels: Vec<ServoChannel>,
}

impl Template {
    /// The line for these outputs, with no line feed.
    pub fn line(&self, outputs: Outputs) -> String {
        let servos = self.channels.iter().zip(outputs.servos).map(|(channel, pulse)| {
            let angle = channel.scale.angle(pulse).0.clamp(0.0, channel.scale.travel.0);
            match self.spec.unit {
                SketchUnit::Degrees => (channel.name, format!("{angle:.*}", usize::from(self.spec.decimals))),
                SketchUnit::Microseconds => (channel.name, pulse.0.to_string()),
            }
        });
        let switches = [("pump", outputs.pump), ("valve", outputs.valve), ("magnet", outputs.magnet)];
        let values = servos.chain(switches.map(|(name, is_on)| (name, u8::from(is_on).to_string())));
        values.fold(self.spec.line.clone(), |line, (name, value)| line.replace(&format!("{{{name}}}"), &value))
    }

    /// The line of its own that switches the tool, if the sketch has one.
    pub fn tool_line(&self, outputs: Outputs) -> Option<&str> {
        let line = if outputs.pump || outputs.magnet { &self.spec.grip } else { &self.spec.release };
        (!line.is_empty()).then_some(line)
    }
}
