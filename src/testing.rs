//! Helpers shared by the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::{
    referee::{Observer, Options, Setup},
    scene::{ArmScene, Scene},
};

/// A property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Keeps what was said.
#[derive(Default)]
pub struct Listener(pub Vec<String>);

impl Observer for Listener {
    fn say(&mut self, message: &str) {
        self.0.push(message.to_owned());
    }
}

impl Setup {
    pub fn built_in(scene: &str, overrides: &[&str]) -> Self {
        let overrides = overrides.iter().map(|text| (*text).to_owned()).collect();
        Self::load(&Options { scene: scene.to_owned(), overrides, ..Options::default() }).unwrap()
    }

    pub fn arm_scene(&self) -> &ArmScene {
        let Scene::Arm(arm) = &self.scene;
        arm
    }
}
