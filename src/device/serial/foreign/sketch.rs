//! An owner's own sketch, which takes a line of angles. The ramps run here, and go out a line at a time.

use std::collections::VecDeque;

use super::{BoardNews, Foreign};
use crate::{
    base::{document::files::decode, units::Seconds},
    control::{
        command::{Command, Outputs},
        protocol::template::Template,
    },
    sim::{
        controller::Controller,
        plant::{PinDriver, Senses, TICK},
    },
};

const REPORT_EVERY: Seconds = Seconds(0.02);
/// A sketch may answer only once its servos have arrived.
pub(in crate::device::serial) const REPLY_TIME: Seconds = Seconds(4.0);
/// Of what it has said since the last line, this much is kept.
const MOST_HEARD: usize = 512;

pub(super) struct SketchInterpreter {
    template: Template,
    at_rest: Outputs,
    controller: Controller,
    /// When the port was opened, once that is known.
    opened_at: Option<Seconds>,
    /// What the sketch was last told; none if it must be told everything.
    told: Option<Outputs>,
    unsent: VecDeque<String>,
    /// The last line and when it went out, until the next may follow.
    in_flight: Option<(String, Seconds)>,
    heard: Vec<u8>,
    has_answered: bool,
    driven_at: Seconds,
    reported_at: Seconds,
}

impl SketchInterpreter {
    pub fn new(template: Template, at_rest: Outputs) -> Self {
        Self {
            template,
            at_rest,
            controller: Controller::new(at_rest, Default::default()),
            opened_at: None,
            told: None,
            unsent: VecDeque::new(),
            in_flight: None,
            heard: Vec::new(),
            has_answered: false,
            driven_at: Seconds(0.0),
            reported_at: Seconds(0.0),
        }
    }

    fn has_booted(&self, now: Seconds) -> bool {
        self.opened_at.is_some_and(|at| now - at >= self.template.spec.boot)
    }

    fn lines_for(&self, outputs: Outputs, told: Option<Outputs>) -> Vec<String> {
        let Self { template, .. } = self;
        let tool =
            template.tool_line(outputs).filter(|&line| told.is_none_or(|told| template.tool_line(told) != Some(line)));
        let pose = Some(template.line(outputs)).filter(|line| told.is_none_or(|told| template.line(told) != *line));
        tool.map(str::to_owned).into_iter().chain(pose).collect()
    }

    /// Ends the wait for the last line, or says why it cannot end.
    fn await_reply(&mut self, now: Seconds) -> Option<BoardNews> {
        let (line, sent_at) = self.in_flight.as_ref()?;
        let spec = &self.template.spec;
        let heard = decode(&self.heard);
        if heard.contains(&spec.reply) && now - *sent_at >= spec.pace(line.len() + 1) {
            self.has_answered = true;
            self.in_flight = None;
        } else if !heard.contains(&spec.reply) && now - *sent_at > REPLY_TIME {
            let instead = if heard.trim().is_empty() { "nothing".to_owned() } else { format!("{:?}", heard.trim()) };
            let why = format!(
                "the sketch did not answer {line:?} with {:?} at {} baud; it said {instead}",
                spec.reply, spec.baud
            );
            self.in_flight = None;
            return Some(BoardNews::Failed(why));
        }
        None
    }

    /// The motion stands still while the sketch is behind, so no wait is used up before the servos were told.
    fn drive(&mut self, now: Seconds) {
        let period = self.template.spec.period();
        if self.in_flight.is_some() || !self.unsent.is_empty() || now - self.driven_at < period {
            return;
        }
        self.driven_at = now;
        for _ in 0..(period.0 / TICK.0).round() as u32 {
            self.controller.drive(TICK, Senses::default());
        }
    }
}

impl Foreign for SketchInterpreter {
    fn hear(&mut self, bytes: &[u8], now: Seconds) -> Vec<BoardNews> {
        if self.opened_at.is_none() {
            self.opened_at = Some(now);
            return vec![BoardNews::Rebooted];
        }
        self.heard.extend(bytes);
        let mut news = Vec::from_iter(self.await_reply(now));
        self.heard.drain(..self.heard.len().saturating_sub(MOST_HEARD));
        if self.has_answered {
            self.drive(now);
            if now - self.reported_at >= REPORT_EVERY {
                self.reported_at = now;
                news.push(BoardNews::Report(self.controller.report()));
            }
        }
        news
    }

    fn speak(&mut self, now: Seconds) -> Vec<u8> {
        if !self.has_booted(now) || self.in_flight.is_some() {
            return Vec::new();
        }
        if self.unsent.is_empty() {
            let outputs = self.controller.report().outputs;
            let told = self.told.replace(outputs);
            self.unsent = self.lines_for(outputs, told).into();
        }
        let Some(line) = self.unsent.pop_front() else { return Vec::new() };
        let bytes = format!("{line}\n").into_bytes();
        self.heard.clear();
        self.in_flight = Some((line, now));
        bytes
    }

    fn enqueue(&mut self, command: Command) {
        self.controller.enqueue(command);
    }

    fn halt(&mut self) {
        self.controller.halt();
    }

    /// A sketch that is still busy with a line might lose the next.
    fn is_halting(&self) -> bool {
        self.in_flight.is_some()
    }

    fn port_reopened(&mut self) {
        *self = Self::new(self.template.clone(), self.at_rest);
    }

    fn last_words(&self) -> Vec<u8> {
        let Some(told) = self.told else { return Vec::new() };
        let off = Outputs { pump: false, valve: false, magnet: false, ..told };
        self.lines_for(off, None).iter().flat_map(|line| format!("{line}\n").into_bytes()).collect()
    }

    fn is_known_to_be_off(&self) -> bool {
        false
    }

    fn briefing(&self) -> String {
        let deafness = if self.template.spec.reply.is_empty() {
            " It gives no reply, so boardtwin cannot tell whether it is there at all."
        } else {
            ""
        };
        "This is your own sketch. The link has no watchdog: if the cable or this program fails, a pump or a magnet \
         stays on. It has no checksums, so a garbled line is obeyed, and no limits but those in your sketch. A stop \
         is a last line that switches the tool off, and the servos finish their move. The twin shows what was sent, \
         not where the arm is."
            .to_owned()
            + deafness
    }
}
