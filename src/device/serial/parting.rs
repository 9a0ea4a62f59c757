//! Leaves a robot stopped, with pump, valve and magnet off, however the program ends.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use super::foreign::Interpreter;
use crate::{
    base::units::Seconds,
    control::protocol::{Make, State, ToDevice},
};

/// The longest that a robot is given to stop. Grbl must come to rest first.
const PARTING_TIME: Seconds = Seconds(2.5);
/// That, and a little for the last bytes.
pub(super) const CLOSING_TIME: Duration = Duration::from_secs(3);
/// The port stays open this long after the last byte, since closing it can lose what is still on its way.
pub(super) const LINGER: Duration = Duration::from_millis(200);
const RETRY: Seconds = Seconds(0.08);
/// A controller that confirms nothing is told this often.
const BLIND_ROUNDS: u16 = 4;

static PANICS: AtomicUsize = AtomicUsize::new(0);
static OPEN_LINKS: AtomicUsize = AtomicUsize::new(0);

/// Has a panic on any thread close every link first, since unwinding may never reach their owners.
pub fn stop_robots_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        close_all_links();
        report(panic);
    }));
}

/// Has every link stop its robot, and waits for that.
pub(super) fn close_all_links() {
    PANICS.fetch_add(1, Ordering::SeqCst);
    // A link's own thread stops its robot as it unwinds, and must not wait for itself.
    let is_link = std::thread::current().name() == Some(Registration::THREAD);
    let started = Instant::now();
    while !is_link && OPEN_LINKS.load(Ordering::SeqCst) > 0 && started.elapsed() < CLOSING_TIME {
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Counts a link as open for as long as it lives.
pub(super) struct Registration {
    panics_before: usize,
}

impl Registration {
    pub const THREAD: &str = "link";

    pub fn new() -> Self {
        OPEN_LINKS.fetch_add(1, Ordering::SeqCst);
        Self { panics_before: PANICS.load(Ordering::SeqCst) }
    }

    pub fn has_seen_panic(&self) -> bool {
        PANICS.load(Ordering::SeqCst) != self.panics_before
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        OPEN_LINKS.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(super) fn switch_off(make: Make, session: u16) -> Vec<u8> {
    encode(&ToDevice::switch_off(make, session))
}

pub(super) fn encode(messages: &[ToDevice]) -> Vec<u8> {
    messages.iter().flat_map(|message| message.encode().into_bytes()).collect()
}

/// The last exchange on a link.
pub(super) struct Parting {
    make: Make,
    session: u16,
    started: Seconds,
    rounds: u16,
    /// The last report since the first round.
    heard: Option<State>,
    done_at: Option<Seconds>,
}

impl Parting {
    pub fn new(make: Make, session: u16, now: Seconds) -> Self {
        Self { make, session, started: now, rounds: 0, heard: None, done_at: None }
    }

    pub fn hear(&mut self, state: State) {
        self.heard = Some(state);
    }

    /// Whether the port may be closed.
    pub fn is_over(&self, is_all_sent: bool, now: Seconds) -> bool {
        let has_lingered = self.done_at.is_some_and(|at| (now - at).0 > LINGER.as_secs_f64());
        has_lingered && (is_all_sent || now - self.started > PARTING_TIME)
    }

    /// The bytes to send now.
    pub fn speak(&mut self, interpreter: Option<&mut Interpreter>, now: Seconds) -> Vec<u8> {
        if self.done_at.is_some() {
            return Vec::new();
        }
        if let Some(interpreter) = interpreter {
            let mut bytes = interpreter.speak(&[ToDevice::Stop], now);
            if !interpreter.is_halting() || now - self.started > PARTING_TIME {
                self.done_at = Some(now);
                if !interpreter.is_known_to_be_off() {
                    bytes.extend(interpreter.last_words());
                }
            }
            return bytes;
        }
        let is_off = self.heard.is_some_and(|State { halt, session, report, .. }| {
            let has_obeyed = halt.is_some() || session != self.session;
            has_obeyed && !(report.outputs.pump || report.outputs.valve || report.outputs.magnet)
        });
        let is_due = now - self.started >= RETRY * f64::from(self.rounds);
        let is_deaf = is_due && self.heard.is_none() && self.rounds >= BLIND_ROUNDS;
        if (is_off && self.rounds > 0) || is_deaf || now - self.started > PARTING_TIME {
            self.done_at = Some(now);
            return encode(&[ToDevice::Stop]);
        }
        if !is_due {
            return Vec::new();
        }
        self.rounds += 1;
        let may_valve_be_on = self.heard.is_none_or(|state| state.report.outputs.valve);
        if self.rounds == 1 || !may_valve_be_on {
            return encode(&[ToDevice::Stop]);
        }
        switch_off(self.make, self.session.wrapping_add(self.rounds))
    }
}
