//! Finds the libraries of an owner's sketch, where the Arduino tools would and where downloads leave them.

use std::path::{Path, PathBuf};

use crate::base::{DeviceError, Message, Term, message};

/// Under the home folder: sketchbooks, and what the Arduino IDE 2 brings along, such as Servo.
const AT_HOME: [&str; 7] = [
    "Arduino/libraries",
    "Documents/Arduino/libraries",
    "sketchbook/libraries",
    "snap/arduino/current/Arduino/libraries",
    ".arduino15/libraries",
    "Library/Arduino15/libraries",
    "AppData/Local/Arduino15/libraries",
];
/// What the Arduino IDE 1 brings along.
const OF_SYSTEM: [&str; 2] = ["/usr/share/arduino/libraries", "/Applications/Arduino.app/Contents/Java/libraries"];
/// So many folders up from the sketch are looked at.
const LEVELS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Libraries {
    /// Folders of libraries, the one that wins first.
    pub shelves: Vec<PathBuf>,
    /// Libraries that stand on none.
    pub loose: Vec<PathBuf>,
}

impl Libraries {
    /// Each of `given` is a library or a folder of them.
    pub fn find(sketch_folder: &Path, given: &[PathBuf]) -> Self {
        let (mut loose, mut shelves): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|folder| is_library(folder));
        for folder in sketch_folder.ancestors().take(LEVELS) {
            shelves.extend(["libraries", "Libraries", "lib"].map(|name| folder.join(name)));
            // A library's own example.
            if folder.ends_with("examples") {
                loose.extend(folder.parent().filter(|parent| is_library(parent)).map(Path::to_owned));
            }
        }
        shelves.extend(std::env::var_os("ARDUINO_DIRECTORIES_USER").map(|book| Path::new(&book).join("libraries")));
        shelves.extend(dirs::home_dir().iter().flat_map(|home| AT_HOME.map(|shelf| home.join(shelf))));
        shelves.extend(OF_SYSTEM.map(PathBuf::from));
        shelves.retain(|shelf| shelf.is_dir());
        Self { shelves, loose }
    }

    /// How to get the libraries that have these headers.
    pub fn remedy(&self) -> Message {
        let searched: Vec<String> = self.shelves.iter().map(|shelf| shelf.display().to_string()).collect();
        let searched = match searched.as_slice() {
            [] => "No folder of libraries was found".to_owned(),
            _ => format!("These were searched: {}", searched.join(", ")),
        };
        message![
            "install it with the Arduino IDE's Library Manager, put it in a folder `libraries` beside the sketch, \
             or ",
            Term::GiveLibraries,
            format!(". {searched}")
        ]
    }
}

/// Finds the library that nearly every arm's sketch includes. Debian's Arduino packages come without it.
pub fn find_servo_library() -> Result<String, DeviceError> {
    let shelves = Libraries::find(Path::new(""), &[]).shelves;
    let mut libraries = shelves.iter().flat_map(|shelf| shelf.read_dir().into_iter().flatten().flatten());
    let has_it = |library: &Path| ["Servo.h", "src/Servo.h"].iter().any(|header| library.join(header).is_file());
    let found = libraries.find(|library| has_it(&library.path())).ok_or_else(|| {
        DeviceError::new(
            "no library has Servo.h",
            "install Servo with the Arduino IDE's Library Manager or `arduino-cli lib install Servo`, or unpack \
             github.com/arduino-libraries/Servo into Arduino/libraries in your home folder",
        )
    })?;
    Ok(format!("Servo.h is in {}", found.path().display()))
}

fn is_library(folder: &Path) -> bool {
    let mut files = folder.read_dir().into_iter().flatten().flatten();
    folder.join("library.properties").is_file()
        || files.any(|file| file.path().extension().is_some_and(|kind| kind == "h"))
}

/// The header that a compiler's complaint says is not there.
pub(super) fn missing_header(complaint: &str) -> Option<&str> {
    let (header, _) = complaint.split_once("fatal error: ")?.1.split_once(": No such file")?;
    Some(header).filter(|header| !header.contains('\n'))
}
