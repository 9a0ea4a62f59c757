//! The second boardtwin process, which is the only one that calls a webcam's driver. A driver can abort its process,
//! and the process that drives the robot must live to stop it.
//!
//! The helper keeps the webcam running, so that its exposure stays settled and no old frame waits in a queue. Each line
//! on its input asks for one picture. Each answer is a line of JSON, and a picture's pixels follow that line.

use std::{
    io::{
        ErrorKind, Write, {self},
    },
    sync::mpsc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    driver,
    webcam::{Frames, Webcam},
};

/// A frame arrives up to this long after it was exposed. A guess.
const LATENCY: Duration = Duration::from_millis(150);
/// A webcam takes about this long to find its exposure. A guess.
const WARMING_UP: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Trouble {
    Missing,
    Busy,
    Forbidden,
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub(super) enum HelperAnswer {
    Webcams(Vec<Webcam>),
    Picture { width: u32, height: u32 },
    Failed(Trouble),
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::Missing,
            ErrorKind::ResourceBusy => Self::Busy,
            ErrorKind::PermissionDenied => Self::Forbidden,
            _ => Self::Other(error.to_string()),
        }
    }
}

/// Serves pictures of this size from a device, or with no device lists the webcams.
pub fn run(device: Option<&str>, size: (u32, u32)) {
    let outcome = match device {
        Some(device) => driver::open(device, size).and_then(serve),
        None => driver::list().and_then(|webcams| send(&HelperAnswer::Webcams(webcams), &[])),
    };
    if let Err(error) = outcome {
        send(&HelperAnswer::Failed(error.into()), &[]).ok();
    }
}

fn serve(mut frames: Frames) -> io::Result<()> {
    let (requests, wanted) = mpsc::channel();
    let warm_at = Instant::now() + WARMING_UP;
    std::thread::spawn(move || {
        for _ in io::stdin().lines().map_while(Result::ok) {
            requests.send(warm_at.max(Instant::now() + LATENCY)).ok();
        }
        // The host has gone, and the other thread may be stuck in the driver.
        std::process::exit(0);
    });
    let mut due = None;
    loop {
        due = wanted.try_recv().ok().or(due);
        if let Some(picture) = frames(due.is_some_and(|time| Instant::now() >= time))? {
            due = None;
            let (width, height) = picture.size();
            send(&HelperAnswer::Picture { width, height }, picture.0.as_raw())?;
        }
    }
}

fn send(answer: &HelperAnswer, pixels: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    writeln!(output, "{}", serde_json::to_string(answer)?)?;
    output.write_all(pixels)?;
    output.flush()
}
