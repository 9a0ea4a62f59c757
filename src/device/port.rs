//! Finding and opening serial ports, with a message for each way that fails.

use std::{
    io::{
        Read, Write, {self},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;
use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortType};

use crate::base::{DeviceError, Term, message};

/// The USB vendors of Arduinos and of the serial chips on their clones.
const ARDUINO_VENDORS: [u16; 5] = [0x2341, 0x2A03, 0x1A86, 0x0403, 0x10C4];
/// For reads and writes alike: serialport has only one.
const TIMEOUT: Duration = Duration::from_millis(2);

/// The firmware at the other end of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Boardtwin,
    Firmata,
    Grbl,
    /// Servos on a bus, with no firmware between.
    ServoBus,
    /// The line that a scene gives for its owner's sketch.
    Sketch,
}

impl std::fmt::Display for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Boardtwin => "boardtwin's protocol",
            Self::Firmata => "Firmata",
            Self::Grbl => "Grbl",
            Self::ServoBus => "a servo bus",
            Self::Sketch => "a sketch's own lines",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub port: String,
    /// The rate, or none for the protocol's own.
    pub baud: Option<u32>,
    /// The protocol, or none to have it recognised.
    pub dialect: Option<Dialect>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Found {
    pub port: String,
    pub description: String,
    pub likely_arduino: bool,
}

/// The machine's ports, likely Arduinos first.
pub fn list() -> Vec<Found> {
    // Without udev, serialport panics if this folder is missing, as it is in some containers.
    let can_list = !cfg!(target_os = "linux") || Path::new("/sys/class/tty").is_dir();
    rank(if can_list { serialport::available_ports().unwrap_or_default() } else { Vec::new() })
}

fn rank(ports: Vec<serialport::SerialPortInfo>) -> Vec<Found> {
    let describe = |info: serialport::SerialPortInfo| {
        let (description, likely_arduino) = match info.port_type {
            SerialPortType::UsbPort(usb) => (
                usb.product.unwrap_or(format!("USB {:04x}:{:04x}", usb.vid, usb.pid)),
                ARDUINO_VENDORS.contains(&usb.vid),
            ),
            _ => (String::new(), ["ttyACM", "ttyUSB"].iter().any(|kind| info.port_name.contains(kind))),
        };
        Found { port: info.port_name, description, likely_arduino }
    };
    let mut found: Vec<Found> = ports.into_iter().map(describe).collect();
    found.sort_by_key(|found| (!found.likely_arduino, found.port.clone()));
    found
}

/// The ports that may be robots, if there are any and all may be opened. None of them is.
pub fn require_usable() -> Result<String, DeviceError> {
    let ports: Vec<String> = list().into_iter().filter(|found| found.likely_arduino).map(|found| found.port).collect();
    if let Some(port) = ports.iter().find(|port| !may_open(port)) {
        return Err(forbidden(port));
    }
    if ports.is_empty() {
        if let Some(error) = taken_by_brltty(Path::new("/")) {
            return Err(error);
        }
        let driver =
            if cfg!(target_os = "linux") { "" } else { "; a clone with a CH340 chip needs that chip's driver" };
        return Err(DeviceError::new(
            "no Arduino is plugged in",
            format!("plug it in, with a cable that carries data{driver}"),
        ));
    }
    Ok(ports.join(", "))
}

/// On Ubuntu 22.04 and Mint 21, a rule of brltty takes every CH340 for a braille display, and its port goes away.
fn taken_by_brltty(root: &Path) -> Option<DeviceError> {
    let text_of = |path: PathBuf| std::fs::read_to_string(path).unwrap_or_default();
    let mut devices = root.join("sys/bus/usb/devices").read_dir().ok()?.flatten();
    let has_ch340 = devices.any(|device| text_of(device.path().join("uevent")).contains("PRODUCT=1a86/7523/"));
    // A file in /etc takes the place of the package's own.
    let folders = ["etc", "usr/lib", "lib"].map(|folder| root.join(folder).join("udev/rules.d/85-brltty.rules"));
    let rules = folders.into_iter().find(|rules| rules.exists())?;
    // Later versions narrow the rule to one hub, by its attributes.
    let takes_all = |rule: &str| !rule.starts_with('#') && rule.contains("1a86/7523") && !rule.contains("ATTR");
    (has_ch340 && text_of(rules).lines().any(takes_all)).then(|| {
        DeviceError::new(
            "a board with a CH340 chip is plugged in, but brltty takes it for a braille display",
            "unless you use such a display, run `sudo apt remove brltty`, and plug the board in again",
        )
    })
}

#[cfg(unix)]
fn may_open(port: &str) -> bool {
    use rustix::fs::{Access, access};
    access(port, Access::READ_OK | Access::WRITE_OK).is_ok()
}

#[cfg(not(unix))]
fn may_open(_: &str) -> bool {
    true
}

fn forbidden(port: &str) -> DeviceError {
    let group = owning_group(port).unwrap_or("dialout".to_owned());
    let remedy = format!("join the group `{group}` with `sudo usermod -aG {group} $USER`, then log in again");
    DeviceError::new(format!("no permission to open {port}"), remedy)
}

pub fn open(port: &str, baud: u32) -> Result<Box<dyn SerialPort>, DeviceError> {
    // A pseudo-terminal on macOS takes no baud rate.
    let is_pseudo = cfg!(target_os = "macos")
        && Path::new(port).canonicalize().is_ok_and(|path| path.to_string_lossy().starts_with("/dev/ttys"));
    let mut opened = serialport::new(port, if is_pseudo { 0 } else { baud })
        .timeout(TIMEOUT)
        // Linux does this by itself and Windows does not. It resets an Arduino, and a board with its own USB waits for it.
        .dtr_on_open(true)
        .open()
        .map_err(|error| explain(port, &error))?;
    // Windows leaves RTS low. With DTR high, that holds an ESP32's boot pin down, and a reset then starts its loader.
    opened.write_request_to_send(true).ok();
    opened.clear(ClearBuffer::Input).ok();
    Ok(opened)
}

fn explain(port: &str, error: &serialport::Error) -> DeviceError {
    let is_missing = if cfg!(unix) { !Path::new(port).exists() } else { list().iter().all(|found| found.port != port) };
    match error.kind() {
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => forbidden(port),
        _ if is_missing
            && port.contains("ttyUSB")
            && let Some(error) = taken_by_brltty(Path::new("/")) =>
        {
            error
        }
        _ if is_missing => DeviceError::new(
            format!("there is no port {port}"),
            message!["plug the robot in; ", Term::ListPorts, " lists what is there"],
        ),
        ErrorKind::NoDevice => DeviceError::new(
            format!("{port} is busy"),
            "close the program that has it open, such as the Arduino IDE's serial monitor",
        ),
        _ => DeviceError::new(
            format!("{port} does not open as a serial port: {error}"),
            message![Term::ListPorts, " lists the serial ports"],
        ),
    }
}

#[cfg(unix)]
fn owning_group(port: &str) -> Option<String> {
    let id = std::os::unix::fs::MetadataExt::gid(&std::fs::metadata(port).ok()?).to_string();
    let groups = std::fs::read_to_string("/etc/group").ok()?;
    groups.lines().find(|line| line.split(':').nth(2) == Some(&id))?.split(':').next().map(str::to_owned)
}

#[cfg(not(unix))]
fn owning_group(_: &str) -> Option<String> {
    None
}

/// Reads what has arrived; nothing after a short wait. An error means that the port is gone.
pub(super) fn read<'a>(port: &mut (impl Read + ?Sized), buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    match port.read(buffer) {
        Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
        Ok(length) => Ok(&buffer[..length]),
        Err(error) if matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::Interrupted) => Ok(&[]),
        Err(error) => Err(error),
    }
}

/// Bytes on their way out. What the port does not take in time waits here, whole and in order.
#[derive(Debug, Default)]
pub(super) struct Outbox(Vec<u8>);

impl Outbox {
    const FULL: usize = 4096;

    /// An error means that the port is gone.
    pub fn send(&mut self, port: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
        self.0.extend(bytes);
        while !self.0.is_empty() {
            match port.write(&self.0) {
                // Windows reports a timeout as a short write.
                Ok(0) => break,
                Ok(written) => drop(self.0.drain(..written)),
                Err(error) if matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::Interrupted) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Self::FULL
    }
}

/// Counts what a port has sent, to tell why none of it made sense.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TrafficStats {
    pub bytes: usize,
    unprintable: usize,
}

impl TrafficStats {
    pub fn count(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.unprintable += bytes.iter().filter(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace()).count();
    }

    pub fn is_text(&self) -> bool {
        self.bytes >= 8 && self.unprintable * 8 < self.bytes
    }

    pub fn is_garbled(&self) -> bool {
        self.bytes >= 32 && self.unprintable * 4 > self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likely_arduinos_come_first() {
        let port =
            |name: &str| serialport::SerialPortInfo { port_name: name.to_owned(), port_type: SerialPortType::Unknown };
        let ranked = rank(vec![port("/dev/ttyS0"), port("/dev/ttyUSB0")]);
        assert_eq!(
            ranked.iter().map(|found| (&found.port[8..], found.likely_arduino)).collect::<Vec<_>>(),
            [("USB0", true), ("S0", false)]
        );
    }

    #[test]
    fn brltty_is_blamed_only_if_its_rule_takes_a_board_that_is_there() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
            taken_by_brltty(root.path()).is_some()
        };
        assert!(!write("sys/bus/usb/devices/1-2/uevent", "PRODUCT=2341/43/1\n"));
        assert!(!write("usr/lib/udev/rules.d/85-brltty.rules", "ENV{PRODUCT}==\"1a86/7523/*\"\n"));
        assert!(write("sys/bus/usb/devices/1-3/uevent", "PRODUCT=1a86/7523/264\n"));
        assert!(!write("etc/udev/rules.d/85-brltty.rules", "# ENV{PRODUCT}==\"1a86/7523/*\"\n"));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn no_permission_names_the_group() {
        let denied = serialport::Error::new(ErrorKind::Io(io::ErrorKind::PermissionDenied), "denied");
        assert!(explain("/dev/null", &denied).to_string().contains("usermod -aG root"));
    }
}
