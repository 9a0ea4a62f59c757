use std::process::Command;

use glam::DVec3;
use serde_json::{Value, json};

use super::*;
use crate::{
    base::units::{Deg, Mm},
    control::protocol::gcode::Profile,
    model::{
        calibration::Calibration,
        kinematics::{ServoAngles, Travel},
    },
    session::Setup,
    testing::game_of,
};

/// Loads the URDF on its first argument, and prints the tip for each set of joint values on its second.
const READER: &str = "
import json, sys, mujoco, xml.etree.ElementTree as xml
model = mujoco.MjModel.from_xml_string(sys.argv[1])
data = mujoco.MjData(model)
for pose in json.loads(sys.argv[2]):
    for joint in xml.fromstring(sys.argv[1]).iter('joint'):
        mimic = joint.find('mimic')
        if mimic is not None:
            pose[joint.get('name')] = float(mimic.get('multiplier')) * pose[mimic.get('joint')]
    for name, value in pose.items():
        data.joint(name).qpos = value
    mujoco.mj_kinematics(model, data)
    print(json.dumps((data.body('tip').xpos * 1000).tolist()))
";

/// None without MuJoCo, which `scripts/test` installs.
fn in_mujoco(script: &str, arguments: &[String]) -> Option<String> {
    let python = |script| Command::new("python3").args(["-c", script]).args(arguments).output();
    if !python("import mujoco").is_ok_and(|ran| ran.status.success()) {
        assert!(std::env::var_os("BOARDTWIN_TEST_ALL").is_none(), "mujoco is not installed");
        return None;
    }
    let ran = python(script).unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).ok()
}

/// Joint values by name, each with where we put the tip.
fn poses(calibration: &Calibration) -> Vec<(Value, DVec3)> {
    let pose = |[a, b, c]: [f64; 3]| match (calibration.linkage(), calibration.gantry()) {
        (Some(belief), _) => {
            let servos = ServoAngles([a, b, c, b, a].map(Deg).into());
            let angles = belief.arm.joint_angles(servos);
            let values = belief.arm.joints().into_iter().map(|joint| (joint.name(), angles.0[joint].radians()));
            (values.collect(), belief.arm.tip(servos).0)
        }
        (None, belief) => {
            let belief = belief.unwrap();
            let place = |x, y| belief.map.point_at(Travel([x, y].into())).0;
            let [x, y] = [place(4.0 * a, 0.0), place(0.0, 4.0 * b)].map(|end| end.distance(place(0.0, 0.0)) / 1000.0);
            if belief.map.height == Mm(0.0) {
                return (json!({ "x": x, "y": y }), place(4.0 * a, 4.0 * b));
            }
            let depth = c / 2.0;
            (
                json!({ "x": x, "y": y, "z": depth / 1000.0 }),
                place(4.0 * a, 4.0 * b).with_z(belief.map.height.0 - depth),
            )
        }
    };
    [[90.0, 90.0, 90.0], [31.0, 55.0, 120.0], [150.0, 110.0, 60.0]].map(pose).into()
}

#[test]
fn mujoco_puts_the_urdfs_tip_where_we_do() {
    let other_arm = ["arm.linkage=Serial", "arm.elbow.zero=10", "arm.shoulder.gain=-1.02", "arm.shoulder.zero=140"];
    let mut skewed = Setup::built_in("chess", &[]);
    let mut belief = skewed.calibration.gantry().unwrap().clone();
    belief.map.skew = Deg(1.0);
    skewed.calibration = Calibration::of(Box::new(belief));
    for setup in [
        Setup::built_in("tictactoe", &[]),
        Setup::built_in("tictactoe", &other_arm),
        Setup::built_in("chess-arm", &[]),
        Setup::built_in("chess-plotter", &[]),
        Setup::built_in("tictactoe-braccio", &[]),
        Setup::built_in("tictactoe-uarm", &[]),
        skewed,
    ] {
        let (joints, tips): (Vec<Value>, Vec<DVec3>) = poses(&setup.calibration).into_iter().unzip();
        let Some(printed) = in_mujoco(READER, &[urdf(&setup), json!(joints).to_string()]) else { return };
        assert_eq!(printed.lines().count(), tips.len());
        for (line, ours) in printed.lines().zip(tips) {
            let theirs = DVec3::from(serde_json::from_str::<[f64; 3]>(line).unwrap());
            assert!(theirs.distance(ours) < 0.01, "{theirs} and {ours}");
        }
    }
}

#[test]
fn mujoco_loads_the_scenes_with_all_their_pieces() {
    let count = "import sys, mujoco; print((mujoco.MjModel.from_xml_string(sys.argv[1]).jnt_type == 0).sum())";
    for (scene, pieces) in [
        ("tictactoe", "10"),
        ("tictactoe-braccio", "10"),
        ("tictactoe-mearm", "10"),
        ("chess", "32"),
        ("chess-so101", "32"),
    ] {
        let Some(printed) = in_mujoco(count, &[mjcf(&Setup::built_in(scene, &[]))]) else { return };
        assert_eq!(printed.trim(), pieces);
    }
}

#[test]
fn in_mujoco_a_joint_stops_at_its_limit_and_the_tool_on_the_table() {
    let script = "
import json, sys, mujoco
model = mujoco.MjModel.from_xml_string(sys.argv[1])
data = mujoco.MjData(model)
def settle(controls):
    data.ctrl[:len(controls)] = controls
    mujoco.mj_step(model, data, 1500)
settle(model.key('parked').ctrl)
settle(json.loads(sys.argv[2]))
print(json.dumps([data.qpos[0], data.site('tool').xpos[2] * 1000]))
";
    let after = |scene: &str, controls: &str| {
        let printed = in_mujoco(script, &[mjcf(&Setup::built_in(scene, &[])), controls.to_owned()])?;
        Some(serde_json::from_str::<[f64; 2]>(&printed).unwrap())
    };
    let Some([yaw, _]) = after("tictactoe", "[200]") else { return };
    assert!((89.0..98.0).contains(&yaw.to_degrees()), "{yaw}");
    // With nothing in the way, these would put it 51 mm under the table.
    let [_, height] = after("tictactoe", "[140, 78, 130]").unwrap();
    assert!(height > -20.0, "{height}");
    let [travel, _] = after("chess", "[-500]").unwrap();
    assert!(travel > -0.04, "{travel}");
}

#[test]
fn gcode_drags_from_square_to_square_and_names_its_faults() {
    let code = |changes: &[&str]| {
        let setup = Setup::built_in("chess-grbl", changes);
        gcode(&setup, &Profile::of(&setup.scene).unwrap(), game_of("1. e4")).unwrap().0
    };
    let text = code(&[]);
    let [from, to] = ["M8", "M9"].map(|switch| {
        let before = text.split(&format!("\n{switch}\n")).next().unwrap();
        let mut words = before.rsplit("G1 ").next().unwrap().split(' ').map(|word| word[1..].parse::<f64>().unwrap());
        [words.next().unwrap(), words.next().unwrap()]
    });
    assert!(from[0] == to[0] && (110.0..114.0).contains(&(to[1] - from[1])), "{text}");
    assert!(code(&["grbl.magnet=Spindle"]).contains("M3 S1000\n"));
    assert!(code(&["flaws.pull=0.1"]).contains("(FAULT") && !text.contains("FAULT"));
}
