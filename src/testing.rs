//! Helpers shared by the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::{
    games::{
        Layout,
        chess::{ChessGame, pgn},
    },
    model::{kinematics::ArmModel, scene::Gantry},
    run::{Event, Executor, Observer},
    session::{Options, Setup},
};

/// A property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn game_of(text: &str) -> ChessGame {
    pgn::Games::new("test", text.as_bytes()).next().unwrap().unwrap()
}

/// Keeps what was said.
#[derive(Default)]
pub struct Transcript(pub Vec<String>);

impl Observer for Transcript {
    fn notice(&mut self, event: Event) {
        if let Event::Said(message) | Event::Warned(message) = event {
            self.0.push(message.to_string());
        }
    }
}

impl Setup {
    pub fn built_in(scene: &str, overrides: &[&str]) -> Self {
        let overrides = overrides.iter().map(|text| (*text).to_owned()).collect();
        Self::load(&Options { scene: scene.to_owned(), overrides, ..Options::default() }).unwrap()
    }

    pub fn simulate(&self, layout: &Layout) -> Executor {
        self.simulate_with(layout, Default::default())
    }

    pub fn drawn_arm(&self) -> &ArmModel {
        &self.scene.linkage().expect("the scene has an arm").arm
    }

    pub fn drawn_gantry(&self) -> &Gantry {
        self.scene.gantry().expect("the scene has a gantry")
    }
}

/// Whether a tool is installed. Plain `cargo test` skips what needs a missing one; `scripts/test` does not.
pub fn has_tool(name: &str) -> bool {
    which::which(name).is_ok() || std::env::var_os("BOARDTWIN_TEST_ALL").is_some()
}

/// Runs a virtual robot until `is_wanted` is dropped, and gives its port.
#[cfg(unix)]
pub fn emulate(setup: Setup, layout: Layout, is_wanted: &std::sync::Arc<()>) -> crate::device::port::Address {
    use std::{sync::mpsc, time::Duration};

    use crate::{
        base::units::{Ratio, Seconds},
        device::{
            Dialect,
            emulator::{Emulator, InjectedFaults},
            port::Address,
        },
        sim::{
            mcu::ModelMcu,
            plant::{Pins, Plant},
        },
    };

    let (is_wanted, (sender, port)) = (std::sync::Arc::downgrade(is_wanted), mpsc::channel());
    std::thread::spawn(move || {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("port");
        let never = Ratio(0.0);
        let faults = InjectedFaults { loss: never, corruption: never, delay: Seconds(0.0), reboots: never, seed: 0 };
        let plant = Plant::new(&setup.scene, &layout, Pins::from(setup.at_rest()));
        let mcu = Box::new(ModelMcu::new(&setup.scene, setup.at_rest()));
        let mut emulator = Emulator::start(plant, mcu, &link, faults).unwrap();
        sender.send(link.display().to_string()).unwrap();
        while is_wanted.strong_count() > 0 {
            emulator.exchange(false);
            if !emulator.is_ahead_of_host() {
                (0..10).for_each(|_| emulator.tick().unwrap());
            }
            std::thread::sleep(Duration::from_millis(3));
        }
    });
    Address { port: port.recv().unwrap(), baud: None, dialect: Some(Dialect::Boardtwin) }
}
