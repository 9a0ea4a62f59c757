use super::*;
use crate::{
    base::units::{Deg, Volts},
    control::command::Millis,
    session::Setup,
    sim::{
        bus::VirtualBus,
        mcu::{BusTrouble, Mcu, ServoReadout},
        plant::{Pins, Plant, TICK},
    },
};

const FEETECH: &[&str] = &[];
const DYNAMIXEL: &[&str] = &["servos.part=XM430", "bus.gains=(800, 0, 0)"];

/// A host wired straight to a virtual bus, on simulated time.
struct Bench {
    host: BusHost,
    bus: VirtualBus,
    plant: Plant,
    parked: Channels<Pulse>,
    now: Seconds,
    failures: Vec<String>,
    has_heard_of_a_reboot: bool,
    is_reported_limp: bool,
}

impl Bench {
    fn new(changes: &[&str]) -> Self {
        let setup = Setup::built_in("tictactoe-so101", changes);
        let (servos, at_rest) = (setup.scene.bus().unwrap(), setup.at_rest());
        let mut plant = Plant::new(&setup.scene, &Vec::new(), Pins::from(at_rest));
        let mut bench = Self {
            host: BusHost::new(&setup.scene, servos, &[], at_rest),
            bus: VirtualBus::new(servos, &[], &mut plant),
            plant,
            parked: at_rest.servos,
            now: Seconds(0.0),
            failures: Vec::new(),
            has_heard_of_a_reboot: false,
            is_reported_limp: false,
        };
        bench.run(0.2);
        bench
    }

    /// A bench whose base is a second into a quarter turn.
    fn turning(changes: &[&str]) -> Self {
        let mut bench = Self::new(changes);
        bench.turn_base(1024, 3000);
        bench.run(1.0);
        bench
    }

    fn turn_base(&mut self, steps: u16, millis: u16) {
        let mut to = self.parked;
        to[0].0 += steps;
        self.host.enqueue(Command::Servos { to, over: to.map(|_| Millis(millis)) });
    }

    fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / TICK.0) as u32 {
            self.now = self.now + TICK;
            self.bus.receive(&self.host.speak(self.now), self.now);
            for news in self.host.hear(&self.bus.take_sent(), self.now) {
                match news {
                    BoardNews::Failed(why) => {
                        self.failures.push(why);
                        self.host.halt();
                    }
                    BoardNews::Rebooted => self.has_heard_of_a_reboot = true,
                    BoardNews::Report(report) => self.is_reported_limp = report.outputs.is_limp,
                    BoardNews::Held => {}
                }
            }
            self.bus.tick(&mut self.plant, self.now).unwrap();
        }
    }

    fn servos(&self) -> Vec<ServoReadout> {
        self.bus.servo_readouts()
    }

    /// The most steps that any servo goes while this much time passes.
    fn most_steps_in(&mut self, seconds: f64) -> i32 {
        let before = self.servos();
        self.run(seconds);
        before.iter().zip(self.servos()).map(|(before, now)| (now.position - before.position).abs()).max().unwrap()
    }
}

#[test]
fn watching_switches_nothing_on_and_the_first_move_starts_where_the_arm_stands() {
    for family in [FEETECH, DYNAMIXEL] {
        let mut bench = Bench::new(family);
        assert!(bench.servos().iter().all(|servo| !servo.torque));
        // A hand has left the base far from where the host will send it.
        bench.plant.servos().next().unwrap().put_at(Deg(230.0));
        bench.run(0.1);
        bench.turn_base(0, 6000);
        assert!(bench.most_steps_in(0.2) < 45);
        assert!(bench.servos().iter().all(|servo| servo.torque));
        bench.run(7.0);
        let base = bench.servos()[0];
        assert!((base.position - i32::from(bench.parked[0].0)).abs() <= 7, "{family:?}: {base:?}");
        assert!(bench.servos().iter().all(|servo| servo.eeprom_writes == 0));
        assert_eq!(bench.failures, [""; 0]);
    }
}

#[test]
fn a_stop_holds_the_pose_under_power() {
    for family in [FEETECH, DYNAMIXEL] {
        let mut bench = Bench::turning(family);
        bench.host.halt();
        assert!(bench.most_steps_in(0.5) < 20);
        assert!(bench.most_steps_in(3.0) <= 7);
        assert!(bench.servos().iter().all(|servo| servo.torque));
        assert!(!bench.host.is_halting() && bench.host.parting_words().is_some());
    }
}

#[test]
fn each_trouble_is_named_with_its_servo_and_stops_the_arm() {
    let troubles = [
        (BusTrouble::Heat(6), "gripper servo (ID 6) is too hot"),
        (BusTrouble::Jam(1), "shoulder_pan servo (ID 1) is overloaded or blocked"),
        (BusTrouble::Unplug(6), "gripper servo (ID 6) has stopped answering"),
        (BusTrouble::Supply(Volts(7.0)), "has a low voltage, of 7"),
    ];
    for family in [FEETECH, DYNAMIXEL] {
        for (trouble, words) in troubles {
            let mut bench = Bench::turning(family);
            bench.bus.suffer(trouble).unwrap();
            bench.run(1.2);
            assert!(bench.failures.first().is_some_and(|why| why.contains(words)), "{words}: {:?}", bench.failures);
            // The base's backlash is seven steps, and its move would have gone on for 270.
            let steps = bench.most_steps_in(3.0);
            assert!(steps <= 14, "{words}: {steps}");
            assert!(bench.servos()[..5].iter().all(|servo| servo.torque), "{words}");
        }
    }
}

#[test]
fn a_joint_that_was_blocked_does_not_leap_when_it_comes_free() {
    let mut bench = Bench::turning(FEETECH);
    bench.bus.suffer(BusTrouble::Jam(1)).unwrap();
    bench.run(1.5);
    bench.bus.suffer(BusTrouble::Mend).unwrap();
    assert!(bench.most_steps_in(1.0) < 20);
}

#[test]
fn servos_that_lost_their_power_end_the_move() {
    let mut bench = Bench::turning(DYNAMIXEL);
    bench.bus.reboot(bench.now);
    bench.run(0.5);
    assert!(bench.has_heard_of_a_reboot && bench.servos().iter().all(|servo| !servo.torque));
}

#[test]
fn a_joint_that_is_blocked_just_short_of_its_goal_is_named_and_pushed_no_more() {
    for is_stopped_first in [false, true] {
        let mut bench = Bench::new(FEETECH);
        bench.turn_base(0, 100);
        bench.run(1.0);
        bench.bus.suffer(BusTrouble::Jam(1)).unwrap();
        bench.turn_base(30, 100);
        bench.run(if is_stopped_first { 0.7 } else { 4.0 });
        assert_eq!(bench.failures.is_empty(), is_stopped_first);
        bench.host.halt();
        bench.run(0.1);
        let base = bench.servos()[0];
        assert!((base.goal - base.position).abs() < 12, "{base:?}");
    }
}

#[test]
fn a_servo_that_has_let_go_is_named_at_the_end_and_the_rest_can_still_go_limp() {
    let mut bench = Bench::turning(FEETECH);
    bench.bus.suffer(BusTrouble::Heat(6)).unwrap();
    bench.run(0.5);
    assert!(bench.host.state_at_parting().unwrap().contains("the gripper servo (ID 6) may have let go"));
    assert!(!bench.is_reported_limp);
}

#[test]
fn a_calibration_that_the_servos_do_not_share_is_asked_about() {
    let mut bench = Bench::new(FEETECH);
    assert_eq!(bench.host.question().unwrap(), None);
    bench.host.encoders = bench.host.held_encoders();
    assert_eq!(bench.host.question().unwrap(), None);
    bench.host.encoders[1].homing_offset += 170;
    assert!(bench.host.question().unwrap().unwrap().contains("stored in the shoulder_lift servo (ID 2), so"));

    bench.host.encoders.clear();
    let registers = &mut bench.host.poller.servos[2].registers;
    registers.set(registers.map.least_position, 0);
    registers.set(registers.map.most_position, 4095);
    assert!(bench.host.question().unwrap().unwrap().contains("no calibration in the elbow_flex servo (ID 3), so"));
}

#[test]
fn a_joint_that_is_sent_to_its_limit_is_not_taken_for_blocked() {
    let mut bench = Bench::new(FEETECH);
    let wrist = bench.host.scene.servo_channels[3];
    let mut to = bench.parked;
    to[3] = wrist.scale.pulse(wrist.limits.1);
    bench.host.enqueue(Command::Servos { to, over: to.map(|_| Millis(1000)) });
    bench.run(20.0);
    assert_eq!(bench.failures, [""; 0]);
}
