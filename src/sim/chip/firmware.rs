//! A sketch that is ready to run, and the files that go with it.

use std::path::PathBuf;

use super::{Chip, Image, eeprom::Eeprom, trace::Trace};
use crate::{
    base::{DeviceError, document::InputError, units::Seconds},
    control::{
        command::Outputs,
        protocol::{FromDevice, Lines},
    },
    model::{
        MechanismName,
        scene::{Scene, netlist::Netlist},
    },
    sim::{
        mcu::Mcu,
        plant::{PinDriver, Senses, TICK},
    },
};

/// A controller reports from boot, so it shows within this time whether a sketch is one.
const FIRST_WORDS: Seconds = Seconds(1.0);

#[derive(Clone, Debug, Default)]
pub struct FirmwareFiles {
    /// A sketch, or a compiled one.
    pub program: PathBuf,
    /// Folders to look for its libraries in.
    pub libraries: Vec<PathBuf>,
    pub eeprom: Option<PathBuf>,
    /// Where to write what the pins do.
    pub vcd: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Firmware {
    pub files: FirmwareFiles,
    pub image: Image,
    pub netlist: Netlist,
}

impl Firmware {
    /// Refuses at once the files that a run could not use.
    pub fn new(files: FirmwareFiles, image: Image, netlist: Netlist) -> Result<Self, InputError> {
        Eeprom::open(files.eeprom.as_deref(), netlist.board)?;
        files.vcd.as_deref().map(Trace::claim).transpose()?;
        Ok(Self { files, image, netlist })
    }

    /// The robot that it says it controls. With none, it takes no commands and plays on its own.
    pub fn listen(&self, scene: &Scene, at_rest: Outputs) -> Result<Option<MechanismName>, DeviceError> {
        let mut chip = Chip::start_without_files(self, scene, at_rest)?;
        let mut lines = Lines::default();
        let mut robot = None;
        for _ in 0..(FIRST_WORDS.0 / TICK.0) as u32 {
            chip.drive(TICK, Senses::default());
            lines.feed(&chip.take_sent(), |line| {
                if let Some(FromDevice::State(state)) = FromDevice::decode(line) {
                    robot = Some(state.robot);
                }
            });
            if robot.is_some() || chip.failure.is_some() {
                break;
            }
        }
        Ok(robot)
    }
}
