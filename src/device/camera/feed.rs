//! Gets the names of the webcams and their pictures from the helper process.

use std::{
    io::{
        BufRead, BufReader, Read, Write, {self},
    },
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{
        RecvTimeoutError, {self},
    },
    time::Duration,
};

use image::RgbImage;

use super::{
    PATIENCE,
    helper::{HelperAnswer, Trouble},
    webcam::Webcam,
};
use crate::{base::DeviceError, device::process, model::camera::Picture};

/// The system may first ask its owner whether boardtwin may use a camera.
const FIRST_PATIENCE: Duration = Duration::from_secs(20);

/// A running helper. It is ended when this is dropped.
struct HelperProcess {
    child: Child,
    /// Each answer, with the pixels that followed it.
    answers: mpsc::Receiver<(HelperAnswer, Vec<u8>)>,
}

impl HelperProcess {
    fn with_arguments(arguments: &[String]) -> io::Result<Self> {
        Self::start(process::command(std::env::current_exe()?).arg("webcam-helper").args(arguments))
    }

    fn start(command: &mut Command) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || while read_answer(&mut output).is_ok_and(|answer| sender.send(answer).is_ok()) {});
        Ok(Self { child, answers })
    }

    fn answer(&mut self, patience: Duration) -> Result<(HelperAnswer, Vec<u8>), Trouble> {
        match self.answers.recv_timeout(patience) {
            Ok((HelperAnswer::Failed(trouble), _)) => Err(trouble),
            Ok(answer) => Ok(answer),
            Err(RecvTimeoutError::Timeout) => {
                // A late picture would be taken for the next one.
                process::end(&mut self.child);
                self.answers = mpsc::channel().1;
                Err(Trouble::Other(format!("no answer came in {} s", patience.as_secs())))
            }
            Err(RecvTimeoutError::Disconnected) => Err(Trouble::Other("its driver crashed".to_owned())),
        }
    }

    fn picture(&mut self, patience: Duration) -> Result<Picture, Trouble> {
        // A helper that has ended has left its reason among its answers.
        self.child.stdin.as_mut().map(|input| input.write_all(b"\n"));
        let picture = match self.answer(patience)? {
            (HelperAnswer::Picture { width, height }, pixels) => RgbImage::from_raw(width, height, pixels),
            _ => None,
        };
        picture.map(Picture).ok_or(Trouble::Other("its driver crashed".to_owned()))
    }
}

impl Drop for HelperProcess {
    fn drop(&mut self) {
        process::end(&mut self.child);
    }
}

fn read_answer(output: &mut impl BufRead) -> io::Result<(HelperAnswer, Vec<u8>)> {
    // A driver may print lines of its own.
    let answer = output.lines().map_while(Result::ok).find_map(|line| serde_json::from_str(&line).ok());
    let answer = answer.ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut pixels = Vec::new();
    if let HelperAnswer::Picture { width, height } = answer {
        output.take(3 * u64::from(width) * u64::from(height)).read_to_end(&mut pixels)?;
    }
    Ok((answer, pixels))
}

/// The computer's webcams, in the order that their numbers count them.
pub fn webcams() -> Result<Vec<Webcam>, DeviceError> {
    let list = || match HelperProcess::with_arguments(&["--names".to_owned()])?.answer(FIRST_PATIENCE)? {
        (HelperAnswer::Webcams(webcams), _) => Ok(webcams),
        _ => Ok(Vec::new()),
    };
    list().map_err(|trouble| match trouble {
        Trouble::Missing => DeviceError::new("boardtwin cannot find its own program file", "start it again"),
        trouble => cannot_open("the camera", trouble),
    })
}

/// The device of the webcam with this number, or else of the only one that has `wanted` in its name.
fn device_of(wanted: &str, webcams: &[Webcam]) -> Result<String, DeviceError> {
    let found: Vec<&Webcam> = match wanted.parse::<u8>() {
        Ok(number) => webcams.get(usize::from(number)).into_iter().collect(),
        Err(_) => webcams.iter().filter(|webcam| webcam.name.to_lowercase().contains(&wanted.to_lowercase())).collect(),
    };
    let listed: Vec<String> =
        webcams.iter().enumerate().map(|(number, webcam)| format!("{number} is `{}`", webcam.name)).collect();
    let choose = format!("give its name or its number: {}", listed.join(", "));
    match found[..] {
        [only] => Ok(only.device.clone()),
        [] if webcams.is_empty() => Err(cannot_open(&format!("camera {wanted}"), Trouble::Missing)),
        [] => Err(DeviceError::new(format!("there is no camera {wanted}"), choose)),
        _ => Err(DeviceError::new(format!("more than one camera is called {wanted}"), choose)),
    }
}

pub struct Feed {
    name: String,
    helper: HelperProcess,
}

impl Feed {
    /// Returns once the first picture has come.
    pub(super) fn start(name: &str, (width, height): (u32, u32)) -> Result<Self, DeviceError> {
        let is_path = name.starts_with(['/', '.']) || (name.parse::<u8>().is_err() && Path::new(name).is_file());
        let device = if is_path { name.to_owned() } else { device_of(name, &webcams()?)? };
        let arguments = [format!("--device={device}"), format!("--width={width}"), format!("--height={height}")];
        Self::over(name, HelperProcess::with_arguments(&arguments))
    }

    fn over(name: &str, helper: io::Result<HelperProcess>) -> Result<Self, DeviceError> {
        let warmed_up = || {
            let mut helper = helper?;
            helper.picture(FIRST_PATIENCE)?;
            Ok(Self { name: name.to_owned(), helper })
        };
        warmed_up().map_err(|trouble| cannot_open(&format!("camera {name}"), trouble))
    }

    pub(super) fn take(&mut self) -> Result<Picture, DeviceError> {
        self.helper.picture(PATIENCE).map_err(|trouble| {
            let why = if let Trouble::Other(why) = trouble { format!(": {why}") } else { String::new() };
            let problem = format!("camera {} was unplugged, or has stopped{why}", self.name);
            DeviceError::new(problem, "check its cable, and start again")
        })
    }
}

fn cannot_open(camera: &str, trouble: Trouble) -> DeviceError {
    let allow = if cfg!(target_os = "linux") {
        "join the group `video` with `sudo usermod -aG video $USER`, then log in again"
    } else {
        "allow it under Camera in the system's privacy settings"
    };
    match trouble {
        Trouble::Missing => DeviceError::new(format!("there is no {camera}"), "plug it in"),
        Trouble::Busy => DeviceError::new(format!("{camera} is busy"), "close the other program that uses it"),
        Trouble::Forbidden => DeviceError::new(format!("you may not use {camera}"), allow),
        Trouble::Other(why) => DeviceError::new(
            format!("{camera} gives no pictures: {why}"),
            "check that it is a camera, and that no other program uses it. Or have another program keep a JPEG \
             fresh, and name that file as the camera",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_webcam_is_found_by_its_name_or_by_its_place_among_the_webcams() {
        let webcams = [("Integrated Camera", "/dev/video0"), ("HD Webcam C270", "/dev/video2")]
            .map(|(name, device)| Webcam { name: name.to_owned(), device: device.to_owned() });
        for wanted in ["1", "c270"] {
            assert_eq!(device_of(wanted, &webcams).unwrap(), "/dev/video2");
        }
        for wanted in ["2", "cam", "Brio"] {
            assert!(device_of(wanted, &webcams).unwrap_err().to_string().contains("1 is `HD Webcam C270`"));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_busy_camera_and_a_driver_that_crashes_are_named_and_leave_the_host_running() {
        let feed = |script: &str| Feed::over("2", HelperProcess::start(process::command("sh").args(["-c", script])));
        let busy = feed(r#"echo '{"Failed":"Busy"}'"#).err().unwrap();
        assert!(busy.to_string().starts_with("camera 2 is busy"));

        let picture = r#"read line; echo '{"Picture":{"width":2,"height":1}}'; printf abcdef"#;
        let mut crashing = feed(&format!("{picture}; {picture}; read line; kill -KILL $$")).unwrap();
        assert_eq!(crashing.take().unwrap().0.as_raw(), b"abcdef");
        assert!(crashing.take().unwrap_err().to_string().contains("its driver crashed"));
    }
}
