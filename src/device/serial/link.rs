//! The thread that keeps the link alive, whatever the rest of the program is busy with.

use std::{
    collections::VecDeque,
    io::{
        Read, Write, {self},
    },
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use super::{
    foreign::Interpreter,
    parting::{
        CLOSING_TIME, Parting, Registration, {self},
    },
};
use crate::{
    base::{DeviceError, lock, units::Seconds},
    control::protocol::{Break, FromDevice, Host, Lines, State},
    device::{
        StopButton,
        port::{
            Outbox, TrafficStats, {self},
        },
    },
};

/// The oldest reports are dropped beyond this; the twin then bridges the gap.
const MAX_BACKLOG: usize = 30_000;
/// Firmata and Grbl are polled. After this much silence, which lets Grbl be held and reset, the polls pause.
const POLLING_IN_VAIN: Seconds = Seconds(3.0);
/// A Mega's bootloader starts its sketch only after 9 s without a byte, and Firmata then takes 3 s to speak.
const POLLING_PAUSE: Seconds = Seconds(14.0);
const POLLING_BURST: Seconds = Seconds(0.3);

pub(super) struct Shared {
    pub host: Host,
    pub interpreter: Option<Interpreter>,
    pub states: VecDeque<State>,
    pub chatter: TrafficStats,
    pub is_port_open: bool,
    is_closing: bool,
}

impl Shared {
    pub fn failure(&self) -> Option<DeviceError> {
        let problem = self.interpreter.as_ref()?.failure.clone()?;
        Some(DeviceError::new(problem, "put that right, and connect again"))
    }
}

pub(super) struct Link {
    pub name: String,
    pub baud: u32,
    shared: Arc<(Mutex<Shared>, Condvar)>,
    stop: StopButton,
    epoch: Instant,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    /// Takes over an open port, whose name and rate serve to open it again.
    pub fn over(
        port: impl Read + Write + Send + 'static,
        (name, baud): (&str, u32),
        host: Host,
        interpreter: Option<Interpreter>,
        stop: StopButton,
    ) -> Self {
        let shared = Shared {
            host,
            interpreter,
            states: VecDeque::new(),
            chatter: TrafficStats::default(),
            is_port_open: false,
            is_closing: false,
        };
        let shared = Arc::new((Mutex::new(shared), Condvar::new()));
        let mut link = Self { name: name.to_owned(), baud, shared, stop, epoch: Instant::now(), thread: None };
        link.attend(port);
        link
    }

    pub fn reopen_port(&mut self) -> Result<(), DeviceError> {
        let port = port::open(&self.name, self.baud)?;
        self.lock().interpreter.iter_mut().for_each(Interpreter::port_reopened);
        self.attend(port);
        Ok(())
    }

    fn attend(&mut self, mut port: impl Read + Write + Send + 'static) {
        self.lock().is_port_open = true;
        let shared = self.shared.clone();
        let stop = self.stop.clone();
        let epoch = self.epoch;
        let registration = Registration::new();
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| pump(&mut port, &shared, &stop, &registration, epoch)));
            if outcome.is_err() {
                say_last_words(&mut port, &lock(&shared.0));
            }
            drop(port);
            let mut state = lock(&shared.0);
            state.is_port_open = false;
            state.host.abandon(if matches!(outcome, Ok(Err(_))) { Break::Unplugged } else { Break::Stopped });
            shared.1.notify_all();
        };
        self.thread = std::thread::Builder::new().name(Registration::THREAD.to_owned()).spawn(work).ok();
    }

    pub fn lock(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared.0)
    }

    /// Waits until `is_enough` says so, or for `time`.
    pub fn wait(&self, time: Duration, mut is_enough: impl FnMut(&Shared) -> bool) -> MutexGuard<'_, Shared> {
        self.shared
            .1
            .wait_timeout_while(self.lock(), time, |shared| !is_enough(shared))
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }

    pub fn release_stop(&self) {
        self.stop.release();
    }
}

/// Leaves the robot stopped, with pump, valve and magnet off.
impl Drop for Link {
    fn drop(&mut self) {
        self.lock().is_closing = true;
        if !self.wait(CLOSING_TIME, |shared| !shared.is_port_open).is_port_open {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

/// With no time for an exchange, since this thread has panicked.
fn say_last_words(port: &mut impl Write, shared: &Shared) {
    let ours = || parting::switch_off(shared.host.make(), shared.host.session().wrapping_add(1));
    port.write_all(&shared.interpreter.as_ref().map_or_else(ours, Interpreter::last_words)).ok();
    std::thread::sleep(parting::LINGER);
}

fn may_poll(silence: Seconds) -> bool {
    let cycle = POLLING_PAUSE + POLLING_BURST;
    silence < POLLING_IN_VAIN || (silence - POLLING_IN_VAIN).0 % cycle.0 > POLLING_PAUSE.0
}

impl Shared {
    /// Takes in what the port has sent. Returns whether the controller gave a sign of life.
    fn hear(&mut self, bytes: &[u8], lines: &mut Lines, now: Seconds, mut on_state: impl FnMut(State)) -> bool {
        self.chatter.count(bytes);
        let interpreted = self.interpreter.as_mut().map(|interpreter| interpreter.hear(bytes, now));
        let interpreted: Option<String> = interpreted.map(|said| said.iter().map(FromDevice::encode).collect());
        let said = interpreted.as_ref().map_or(bytes, String::as_bytes);
        lines.feed(said, |line| {
            if let Some(state) = self.host.hear(line, now) {
                self.states.push_back(state);
                on_state(state);
            }
        });
        let excess = self.states.len().saturating_sub(MAX_BACKLOG);
        self.states.drain(..excess);
        !bytes.is_empty() || !said.is_empty()
    }

    fn speak(&mut self, silence: Seconds, now: Seconds) -> Vec<u8> {
        match &mut self.interpreter {
            Some(_) if !may_poll(silence) => Vec::new(),
            Some(interpreter) => interpreter.speak(&self.host.speak(now), now),
            None => parting::encode(&self.host.speak(now)),
        }
    }
}

fn pump(
    port: &mut (impl Read + Write),
    (shared, changed): &(Mutex<Shared>, Condvar),
    stop: &StopButton,
    registration: &Registration,
    epoch: Instant,
) -> io::Result<()> {
    let clock = || Seconds(epoch.elapsed().as_secs_f64());
    let (mut lines, mut outbox, mut buffer) = (Lines::default(), Outbox::default(), [0; 4096]);
    let mut heard_at = clock();
    let mut parting: Option<Parting> = None;
    loop {
        let bytes = port::read(port, &mut buffer)?;
        let now = clock();
        let mut shared = lock(shared);
        if shared.hear(bytes, &mut lines, now, |state| parting.iter_mut().for_each(|parting| parting.hear(state))) {
            heard_at = now;
        }
        if stop.is_pressed() {
            shared.host.abandon(Break::Stopped);
        }
        if parting.is_none() && (shared.is_closing || registration.has_seen_panic()) {
            if !shared.host.has_opened() {
                return Ok(());
            }
            parting = Some(Parting::new(shared.host.make(), shared.host.session(), now));
        }
        let bytes = match &mut parting {
            Some(parting) => parting.speak(shared.interpreter.as_mut(), now),
            None if outbox.is_full() => Vec::new(),
            None => shared.speak(now - heard_at, now),
        };
        drop(shared);
        changed.notify_all();
        outbox.send(port, &bytes)?;
        if parting.as_ref().is_some_and(|parting| parting.is_over(outbox.is_empty(), now)) {
            return Ok(());
        }
    }
}
