//! The thread that keeps the link alive, whatever the rest of the program is busy with.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use serialport::SerialPort;

use crate::{
    device::{
        DeviceError, StopButton, lock,
        port::{self, Address, Chatter},
    },
    protocol::{Break, Host, Lines, State, ToDevice},
    units::Seconds,
};

/// The oldest reports are dropped beyond this; the twin then bridges the gap.
const MAX_BACKLOG: usize = 30_000;
/// The longest that closing waits for the last STOP to be written.
const PARTING_TIME: Duration = Duration::from_millis(200);

pub(super) struct Shared {
    pub host: Host,
    pub states: VecDeque<State>,
    pub chatter: Chatter,
    pub is_port_open: bool,
    is_closing: bool,
}

pub(super) struct Link {
    pub address: Address,
    shared: Arc<(Mutex<Shared>, Condvar)>,
    stop: StopButton,
    epoch: Instant,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    pub fn open(address: &Address, host: Host, stop: StopButton) -> Result<Self, DeviceError> {
        let shared = Shared {
            host,
            states: VecDeque::new(),
            chatter: Chatter::default(),
            is_port_open: false,
            is_closing: false,
        };
        let mut link = Self {
            address: address.clone(),
            shared: Arc::new((Mutex::new(shared), Condvar::new())),
            stop,
            epoch: Instant::now(),
            thread: None,
        };
        link.open_port()?;
        Ok(link)
    }

    pub fn open_port(&mut self) -> Result<(), DeviceError> {
        let mut port = port::open(&self.address)?;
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
        Ok(())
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
        lines.feed(bytes, |line| {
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
        drop(shared);
        changed.notify_all();
        for message in messages {
            // A line that times out is as good as lost, and the protocol allows for that.
            port.write_all(message.encode().as_bytes())
                .or_else(|error| if error.kind() == io::ErrorKind::TimedOut { Ok(()) } else { Err(error) })?;
        }
        if is_closing {
            return Ok(());
        }
    }
}
