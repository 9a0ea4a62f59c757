//! The emulator's pseudo-terminal, and the link that names it.

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicUsize, Ordering},
        mpsc,
    },
    time::Duration,
};

use serialport::{SerialPort, TTYPort};

use crate::{base::DeviceError, control::protocol::BAUD, device::port};

/// Lines waiting to be written; past twice this they are dropped, as when nobody reads a real port.
const BACKED_UP: usize = 64;

pub(super) struct PseudoTerminal {
    port: TTYPort,
    link: PathBuf,
    /// A write blocks when the host stops reading, so a thread does it.
    outbox: mpsc::Sender<Vec<u8>>,
    unwritten: Arc<AtomicUsize>,
    baud: Arc<AtomicU32>,
}

impl PseudoTerminal {
    pub fn create(link: &Path) -> Result<Self, DeviceError> {
        let failed = |error: &dyn std::error::Error| {
            DeviceError::new(
                format!("cannot make {}: {error}", link.display()),
                "give --link a new path in a folder that you can write to",
            )
        };
        // An emulator that was killed leaves a link to nowhere. It must go before the new terminal takes that name.
        if link.is_symlink() && !link.exists() {
            std::fs::remove_file(link).map_err(|error| failed(&error))?;
        }
        let (port, mut far_end) = TTYPort::pair().map_err(|error| failed(&error))?;
        far_end.set_baud_rate(BAUD).ok();

        let mut writer = port.try_clone_native().map_err(|error| failed(&error))?;
        writer.set_timeout(Duration::from_millis(500)).map_err(|error| failed(&error))?;
        std::os::unix::fs::symlink(far_end.name().unwrap_or_default(), link).map_err(|error| failed(&error))?;

        let ((outbox, lines), unwritten) = (mpsc::channel::<Vec<u8>>(), Arc::new(AtomicUsize::new(0)));
        let baud = Arc::new(AtomicU32::new(BAUD));
        let count = unwritten.clone();
        let rate = baud.clone();
        std::thread::spawn(move || {
            for mut line in lines {
                if !is_at_rate(&writer, &rate) {
                    line.iter_mut().for_each(|byte| *byte = byte.rotate_left(3) | 0x80);
                }
                // With no host there, the line is lost.
                writer.write_all(&line).ok();
                count.fetch_sub(1, Ordering::Relaxed);
            }
        });
        Ok(Self { port, link: link.to_owned(), outbox, unwritten, baud })
    }

    pub fn expect_baud(&self, baud: Option<u32>) {
        baud.into_iter().for_each(|baud| self.baud.store(baud, Ordering::Relaxed));
    }

    pub fn read(&mut self, may_wait: bool) -> Vec<u8> {
        self.port.set_timeout(Duration::from_micros(if may_wait { 500 } else { 0 })).ok();
        match port::read(&mut self.port, &mut [0; 1024]).map(<[u8]>::to_vec) {
            Ok(bytes) if is_at_rate(&self.port, &self.baud) => bytes,
            Ok(_) => Vec::new(),
            Err(_) => {
                // No host has the terminal open, so the read did not wait.
                std::thread::sleep(self.port.timeout());
                Vec::new()
            }
        }
    }

    pub fn write(&self, line: Vec<u8>) {
        if self.unwritten.load(Ordering::Relaxed) < 2 * BACKED_UP {
            self.unwritten.fetch_add(1, Ordering::Relaxed);
            self.outbox.send(line).ok();
        }
    }

    pub fn is_backed_up(&self) -> bool {
        self.unwritten.load(Ordering::Relaxed) >= BACKED_UP
    }
}

/// A host at another rate gets garbage, as on a wire. Only Linux tells this end the other's rate.
fn is_at_rate(port: &TTYPort, ours: &AtomicU32) -> bool {
    // A UART bears a few percent of difference.
    !cfg!(target_os = "linux")
        || port.baud_rate().ok().is_none_or(|rate| rate.abs_diff(ours.load(Ordering::Relaxed)) < rate / 20)
}

impl Drop for PseudoTerminal {
    fn drop(&mut self) {
        std::fs::remove_file(&self.link).ok();
    }
}
