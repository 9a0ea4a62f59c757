//! The thread that keeps the link alive, whatever the rest of the program is busy with.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use serialport::SerialPort;

use super::foreign::Interpreter;
use crate::{
    device::{
        DeviceError, StopButton, lock,
        port::{self, Chatter},
    },
    protocol::{Break, FromDevice, Host, Lines, State, ToDevice},
    units::Seconds,
};

/// The oldest reports are dropped beyond this; the twin then bridges the gap.
const MAX_BACKLOG: usize = 30_000;
/// The longest that closing waits for the robot to be stopped. Grbl must come to rest first.
const PARTING_TIME: Duration = Duration::from_millis(2500);

pub(super) struct Shared {
    pub host: Host,
    pub interpreter: Option<Interpreter>,
    pub states: VecDeque<State>,
    pub chatter: Chatter,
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
        port: Box<dyn SerialPort>,
        (name, baud): (&str, u32),
        host: Host,
        interpreter: Option<Interpreter>,
        stop: StopButton,
    ) -> Self {
        let shared = Shared {
            host,
            interpreter,
            states: VecDeque::new(),
            chatter: Chatter::default(),
            is_port_open: false,
            is_closing: false,
        };
        let shared = Arc::new((Mutex::new(shared), Condvar::new()));
        let mut link = Self { name: name.to_owned(), baud, shared, stop, epoch: Instant::now(), thread: None };
        link.attend(port);
        link
    }

    pub fn reopen_port(&mut self) -> Result<(), DeviceError> {
        port::open(&self.name, self.baud).map(|port| self.attend(port))
    }

    fn attend(&mut self, mut port: Box<dyn SerialPort>) {
        self.lock().is_port_open = true;
        let (shared, stop, epoch) = (self.shared.clone(), self.stop.clone(), self.epoch);
        self.thread = Some(std::thread::spawn(move || {
            let outcome = pump(&mut *port, &shared, &stop, epoch);
            drop(port);
            let mut state = lock(&shared.0);
            state.is_port_open = false;
            if outcome.is_err() {
                state.host.abandon(Break::Unplugged);
            }
            shared.1.notify_all();
        }));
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

/// Leaves the robot stopped, with pump and magnet off.
impl Drop for Link {
    fn drop(&mut self) {
        self.lock().is_closing = true;
        if !self.wait(PARTING_TIME, |shared| !shared.is_port_open).is_port_open {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

fn pump(
    port: &mut dyn SerialPort,
    (shared, changed): &(Mutex<Shared>, Condvar),
    stop: &StopButton,
    epoch: Instant,
) -> io::Result<()> {
    let (mut lines, mut buffer) = (Lines::default(), [0; 4096]);
    loop {
        let bytes = port::read(port, &mut buffer)?;
        let (now, mut shared) = (Seconds(epoch.elapsed().as_secs_f64()), lock(shared));
        shared.chatter.count(bytes);
        let interpreted = shared.interpreter.as_mut().map(|interpreter| interpreter.hear(bytes, now));
        let interpreted: Option<String> = interpreted.map(|said| said.iter().map(FromDevice::encode).collect());
        lines.feed(interpreted.as_ref().map_or(bytes, String::as_bytes), |line| {
            let state = shared.host.hear(line, now);
            shared.states.extend(state);
        });
        let excess = shared.states.len().saturating_sub(MAX_BACKLOG);
        shared.states.drain(..excess);
        if stop.is_pressed() {
            shared.host.abandon(Break::Stopped);
        }
        let is_closing = shared.is_closing;
        let has_spoken = shared.host.is_ready() || shared.host.broken().is_some();
        let messages =
            if is_closing { vec![ToDevice::Stop; 3 * usize::from(has_spoken)] } else { shared.host.speak(now) };
        let (bytes, is_halting) = match &mut shared.interpreter {
            Some(interpreter) => (interpreter.speak(&messages, now), interpreter.is_halting()),
            None => (messages.iter().flat_map(|message| message.encode().into_bytes()).collect(), false),
        };
        drop(shared);
        changed.notify_all();
        // A line that times out is as good as lost, and the protocol allows for that.
        port.write_all(&bytes)
            .or_else(|error| if error.kind() == io::ErrorKind::TimedOut { Ok(()) } else { Err(error) })?;
        if is_closing && !(is_halting && has_spoken) {
            return Ok(());
        }
    }
}
