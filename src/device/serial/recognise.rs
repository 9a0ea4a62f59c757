//! Finds out which protocol a port speaks.

use std::time::{Duration, Instant};

use serialport::SerialPort;

use crate::{
    control::protocol::{FromDevice, Lines, firmata, grbl},
    device::{
        Dialect, StopButton,
        port::{
            TrafficStats, {self},
        },
    },
};

/// Opening a port reboots an Arduino, and a byte sent to its bootloader can keep it there.
const QUIET: Duration = Duration::from_millis(2500);
const GRBL_WAIT: Duration = Duration::from_millis(500);
/// FluidNC prints a log as it starts, and may look for its wireless network for 40 s before it sends its banner.
const FLUIDNC_BOOT: Duration = Duration::from_secs(45);
/// StandardFirmata blinks its version before it listens.
const FIRMATA_WAIT: Duration = Duration::from_millis(2500);

pub(super) struct GreetingProbe<'a> {
    pub port: &'a mut dyn SerialPort,
    /// The rate that the port is at.
    pub baud: u32,
    pub stop: &'a StopButton,
    pub chatter: TrafficStats,
}

impl GreetingProbe<'_> {
    /// Listens first, and then prompts each firmware that `wanted` allows. With `may_change_baud`, the port is
    /// left at the rate that was answered at.
    pub fn recognise(&mut self, wanted: Option<Dialect>, may_change_baud: bool) -> Option<Dialect> {
        let may_be = |dialect| wanted.is_none_or(|wanted| wanted == dialect);
        let found = self.listen(&[], QUIET);
        // Some other sketch is talking, and might take a prompt for an order.
        if found.is_some() || (self.chatter.is_text() && wanted.is_none()) {
            return found;
        }
        // Not every board restarts and sends its banner, but any answers a poll, which moves nothing.
        let found = may_be(Dialect::Grbl).then(|| self.listen(&[grbl::STATUS], GRBL_WAIT)).flatten();
        if found.is_some() || !may_be(Dialect::Firmata) {
            return found;
        }
        let first_rate = self.baud;
        let chatter = self.chatter;
        // By the time of the second, any board has booted.
        let usual_rates = [(firmata::BAUD, FIRMATA_WAIT), (firmata::CONFIGURABLE_BAUD, GRBL_WAIT * 2)];
        let attempts = if may_change_baud { &usual_rates[..] } else { &[(first_rate, FIRMATA_WAIT)] };
        for &(rate, wait) in attempts {
            self.set_baud(rate);
            let found = self.listen(&firmata::FirmataRequest::Version.encode(), wait);
            if found.is_some() {
                return found;
            }
        }
        self.chatter = chatter;
        self.set_baud(first_rate);
        None
    }

    fn set_baud(&mut self, rate: u32) {
        if std::mem::replace(&mut self.baud, rate) != rate {
            // A pseudo-terminal on macOS takes no rate, and needs none.
            self.port.set_baud_rate(rate).ok();
        }
    }

    fn listen(&mut self, mut prompt: &[u8], mut time: Duration) -> Option<Dialect> {
        let (started, mut prompts, mut buffer) = (Instant::now(), 0, [0; 256]);
        let mut lines = Lines::default();
        let mut replies = firmata::Replies::default();
        let mut found = None;
        while found.is_none() && started.elapsed() < time && !self.stop.is_pressed() {
            if started.elapsed() >= GRBL_WAIT / 2 * prompts {
                self.port.write_all(prompt).ok();
                prompts += 1;
            }
            let bytes = port::read(self.port, &mut buffer).ok()?;
            self.chatter.count(bytes);
            lines.feed(bytes, |line| {
                let reply = grbl::GrblReply::decode(line);
                if reply == Some(grbl::GrblReply::Log) {
                    time = FLUIDNC_BOOT;
                    // A FluidNC that was already running may have printed a line of its log too, and sends no banner.
                    prompt = &[grbl::STATUS];
                }
                let is_grbl = matches!(reply, Some(grbl::GrblReply::Banner(..) | grbl::GrblReply::Status(_)));
                found =
                    found.or(FromDevice::decode(line).map(|_| Dialect::Boardtwin)).or(is_grbl.then_some(Dialect::Grbl));
            });
            let is_firmata =
                replies.feed(bytes).iter().any(|reply| matches!(reply, firmata::FirmataReply::Version(2, ..=20)));
            found = found.or(is_firmata.then_some(Dialect::Firmata));
        }
        found
    }
}
