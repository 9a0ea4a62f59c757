//! Stands still while the robot is being set up, and moves one channel a little when asked.

use super::Activity;
use crate::{
    games::Layout,
    model::scene::Scene,
    run::{Executor, Observer, RunError},
};

pub struct Standby(pub Scene);

impl Activity for Standby {
    /// The index of a joint, or of a carriage's axis.
    type Input = usize;

    fn layout(&self) -> Layout {
        self.0.table.start_layout()
    }

    fn take(&mut self, channel: usize, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        executor.drive(|sequencer| Ok(sequencer.wiggle(channel)), observer).map(drop)
    }

    fn watch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<Option<usize>, RunError> {
        executor.glance(observer)?;
        executor.idle(observer).map(|()| None)
    }

    /// Its wiring is still in doubt, so it is not moved unasked.
    fn park(&mut self, _: &mut Executor, _: &mut dyn Observer) -> Result<(), RunError> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{
        run::{Event, Observer},
        session::Setup,
    };

    struct Tips(Vec<DVec3>);

    impl Observer for Tips {
        fn notice(&mut self, event: Event) {
            if let Event::Ticked(tick) = event {
                self.0.push(tick.snapshot.machine.tip.0);
            }
        }
    }

    fn tips(scene: &str, overrides: &[&str], channel: usize) -> Vec<DVec3> {
        let setup = Setup::built_in(scene, overrides);
        let mut standby = Standby(setup.scene.clone());
        let mut tips = Tips(Vec::new());
        standby.take(channel, &mut setup.simulate(&standby.layout()), &mut tips).unwrap();
        tips.0
    }

    /// How far the arm's tool gets from where it was, at the furthest.
    fn swing(overrides: &[&str], channel: usize) -> DVec3 {
        let tips = tips("tictactoe", overrides, channel);
        tips.iter().map(|tip| tip - tips[0]).max_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
    }

    #[test]
    fn each_channel_goes_the_way_that_the_form_says() {
        for overrides in [&[][..], &["arm.base.gain=-1"]] {
            assert!(swing(overrides, 0).y > 20.0);
        }
        assert!(swing(&[], 1).x < -10.0);
        assert!(swing(&[], 2).z > 10.0);
        let home = Setup::built_in("chess-corexy", &[]).drawn_gantry().drawn_map.point_at(Default::default()).0;
        let [x, y] = [0, 1].map(|channel| tips("chess-corexy", &[], channel).pop().unwrap() - home);
        assert!(x.distance(DVec3::X * 20.0) < 1.0 && y.distance(DVec3::NEG_Y * 20.0) < 1.0, "{x} {y}");
    }
}
