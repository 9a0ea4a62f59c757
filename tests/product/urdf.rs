//! Arms from their descriptions.

use std::{fs, process::Command};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde_json::{Value, json};

use crate::program::{Folder, repository, run};

/// Prints where MuJoCo puts each link of a URDF, for each list of angles in degrees.
const MUJOCO: &str = "
import json, sys, math, mujoco
spec = mujoco.MjSpec.from_file(sys.argv[1])
spec.compiler.fusestatic = False
model = spec.compile()
data = mujoco.MjData(model)
for angles in json.loads(sys.argv[2]):
    data.qpos[:] = [math.radians(angle) for angle in angles]
    mujoco.mj_kinematics(model, data)
    print(json.dumps({data.body(i).name: (data.body(i).xpos * 1000).tolist() for i in range(1, model.nbody)}))
";

const XACRO: &str = "name='r' xmlns:xacro='http://ros.org/wiki/xacro'";

fn with_desk_arm() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("arms")).unwrap();
    for file in fs::read_dir(repository("tests/data/arms")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path("arms").join(file.file_name())).unwrap();
    }
    folder
}

fn distance(one: &Value, other: &Value) -> f64 {
    (0..3).map(|axis| (one[axis].as_f64().unwrap() - other[axis].as_f64().unwrap()).powi(2)).sum::<f64>().sqrt()
}

fn listed(angles: &[f64]) -> String {
    angles.iter().map(f64::to_string).collect::<Vec<_>>().join(",")
}

/// A chain of turning joints, with `extra` on its own line at the end.
fn chain(joints: usize, extra: &str) -> String {
    let joint = |number: usize| {
        format!(
            "<link name='l{}'/><joint name='j{number}' type='continuous'><parent link='l{number}'/><child link='l{0}'/>\
             <origin xyz='0.1 0 0'/></joint>",
            number + 1
        )
    };
    format!("<robot name='r'>\n<link name='l0'/>{}\n{extra}\n</robot>", (0..joints).map(joint).collect::<String>())
}

#[test]
fn the_so101s_links_lie_where_mujoco_puts_them() {
    if !Command::new("python3").args(["-c", "import mujoco"]).status().is_ok_and(|status| status.success()) {
        assert!(std::env::var_os("BOARDTWIN_TEST_ALL").is_none(), "mujoco is not installed");
        return;
    }
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    let poses: Vec<[f64; 6]> = (0..20).map(|_| [(); 6].map(|()| dice.random_range(-90.0..90.0))).collect();
    let mut python = Command::new("python3");
    let ran = python.args(["-c", MUJOCO]).arg(repository("assets/so101.urdf")).arg(json!(poses).to_string());
    let ran = ran.output().unwrap();
    let printed = String::from_utf8_lossy(&ran.stdout);
    assert_eq!(printed.lines().count(), poses.len(), "{}", String::from_utf8_lossy(&ran.stderr));
    for (angles, line) in poses.iter().zip(printed.lines()) {
        let ours = run(&format!("pose tictactoe-so101 --joints {} --json", listed(angles))).json(0);
        for (link, theirs) in serde_json::from_str::<Value>(line).unwrap().as_object().unwrap() {
            assert!(distance(&ours["links"][link], theirs) < 0.01, "{link} at {angles:?}");
        }
    }
}

#[test]
fn mimic_joints_keep_a_parallelograms_hand_level() {
    let folder = with_desk_arm();
    for [turn, lean, dip] in [[0.0_f64, 0.0, 0.0], [35.0, 20.0, 50.0], [-100.0, 80.0, -10.0]] {
        let pose =
            folder.run(&format!("pose arms/parallelogram.urdf.xacro --joints {turn},{lean},{dip},10 --json")).json(0);
        let [turn, lean, dip] = [turn, lean, dip].map(f64::to_radians);
        let reach = 140.0 * lean.sin() + 150.0 * dip.cos() + 30.0;
        let palm = json!([reach * turn.cos(), reach * turn.sin(), 110.0 + 140.0 * lean.cos() - 150.0 * dip.sin()]);
        assert!(distance(&pose["links"]["palm"], &palm) < 0.01, "{pose}");
        assert_eq!(pose["beyond_limits"], json!([]));
    }
    let pose = folder.run("pose arms/parallelogram.urdf.xacro --joints 0,-30,0,0 --json").json(0);
    assert_eq!(pose["beyond_limits"], json!(["lean"]));
}

#[test]
fn a_description_gives_a_short_scene_that_plays() {
    let folder = with_desk_arm();
    let made = folder.succeeds("scene new --urdf arms/parallelogram.urdf.xacro -o desk.ron");
    made.fails(0, "The joints turn, lean, dip, twist move the link palm, and a works its gripper");
    made.fails(0, "Passed");
    assert!(!made.messages.contains("is missing") && folder.read("desk.ron").lines().count() < 20);

    // A recording brings the description with it.
    folder.run("play desk.ron --opponent random --seed 1 --record game.mcap --json").json(0);
    fs::remove_file(folder.path("arms/turret.dae")).unwrap();
    folder.run("pose desk.ron --joints 0,0,0,0").fails(0, "The mesh turret.dae is missing");
    fs::remove_dir_all(folder.path("arms")).unwrap();
    folder.run("replay game.mcap --json").json(0);
}

#[test]
fn an_arm_with_hobby_servos_gets_a_scene_too_but_never_in_its_descriptions_place() {
    let folder = with_desk_arm();
    let new = "scene new --urdf arms/parallelogram.urdf.xacro --servo MG996R";
    folder.run(&format!("{new} -o arms/parallelogram.urdf.xacro --force")).fails(2, "cannot take its place");
    assert!(folder.run(&format!("{new} -o desk.ron")).messages.contains("Wrote desk.ron"));
    folder.run("play desk.ron --opponent random --seed 1 --json").json(0);
}

#[test]
fn descriptions_as_ros_accepts_them_are_read() {
    let folder = Folder::new();
    folder.write("arm.stl", "version https://git-lfs.github.com/spec/v1\n");
    let stub = "<link name='m'><visual><geometry><mesh filename='arm.stl'/></geometry></visual></link>\
                <joint name='x' type='fixed'><parent link='l1'/><child link='m'/></joint>";
    for text in
        [format!("<!DOCTYPE robot>{}", chain(3, "")), chain(3, "<gazebo><sensor:camera/></gazebo>"), chain(3, stub)]
    {
        folder.write("arm.urdf", text);
        assert_eq!(folder.run("pose arm.urdf --joints 0,0,0 --json").json(0)["links"]["l3"], json!([300.0, 0.0, 0.0]));
    }
}

#[test]
fn the_so101_scenes_pass_and_its_links_collide() {
    for scene in ["tictactoe-so101", "chess-so101"] {
        assert!(run(&format!("check {scene} --json")).json(0)["min_margin"].as_f64().unwrap() > 0.2, "{scene}");
    }
    // A block on the wrist, as a camera might be, comes down on the table before the fingers do.
    let folder = Folder::new();
    let block = "<link name='camera'><collision><geometry><box size='0.02 0.4 0.02'/></geometry></collision></link>\
                 <joint name='mount' type='fixed'><parent link='wrist_link'/><child link='camera'/></joint></robot>";
    folder.write("arm.urdf", fs::read_to_string(repository("assets/so101.urdf")).unwrap().replace("</robot>", block));
    let game = folder.run("play tictactoe-so101 --set urdf.file=arm.urdf --opponent random --seed 1 --json").json(1);
    assert!(game["faults"].to_string().contains("the camera was driven"), "{game}");
}

#[test]
fn every_urdf_that_is_exported_is_read_back() {
    let folder = Folder::new();
    let scenes = [
        ("tictactoe", "10,20,30"),
        ("tictactoe-braccio", "10,20,30,40,50"),
        ("chess", "10,20"),
        ("chess-plotter", "10,20,30"),
        ("chess-so101", "10,20,30,40,50"),
    ];
    for (scene, joints) in scenes {
        folder.write("out.urdf", folder.succeeds(&format!("export {scene} --format urdf")).output);
        let [own, read] =
            [scene, "out.urdf"].map(|arm| folder.run(&format!("pose {arm} --joints {joints} --json")).json(0));
        assert_eq!(own["links"], read["links"], "{scene}");
    }
}

#[test]
fn a_broken_description_is_refused_with_its_line() {
    let fixed = |parent, child| {
        format!("<joint name='x' type='fixed'><parent link='{parent}'/><child link='{child}'/></joint>")
    };
    let mesh = |name| {
        format!(
            "<link name='m'><visual><geometry><mesh filename='{name}'/></geometry></visual></link>{}",
            fixed("l1", "m")
        )
    };
    let folder = Folder::new();
    fs::File::create(folder.path("huge.stl")).unwrap().set_len(65 << 20).unwrap();
    let cases = [
        (chain(3, "<link name='a' <"), "arm.urdf:3"),
        (chain(3, &fixed("l3", "l1")), "loop"),
        (chain(3, &fixed("l3", "nowhere")), "arm.urdf:3"),
        (chain(3, "<link name='l1'/>"), "arm.urdf:3"),
        (chain(3, &mesh("huge.stl")), "limit"),
        (chain(3, &" ".repeat(3 << 20)), "limit"),
        (chain(3, &"<a>".repeat(5000)), "limit"),
        (chain(200, ""), "limit"),
        (
            chain(3, "<xacro:macro name='m'><xacro:m/><xacro:m/></xacro:macro><xacro:m/>").replace("name='r'", XACRO),
            "expanded",
        ),
        (chain(9, ""), "7"),
    ];
    for (text, words) in cases {
        folder.write("arm.urdf", text);
        folder.run("scene new --urdf arm.urdf -o arm.ron").fails(2, words);
        assert!(!folder.path("arm.ron").exists());
    }
}

#[test]
fn a_table_of_joint_values_is_read_by_its_headings() {
    let folder = Folder::new();
    let clean = folder.succeeds("calibrate export tictactoe-so101").output;
    let reversed =
        |line: &str| line.rsplit(',').collect::<Vec<_>>().join(";").replace('.', ",").replace('-', "−") + "\r\n";
    folder.write("clean.csv", &clean);
    folder.write("saved.csv", format!("My arm, in May\r\n\r\n{}", clean.lines().map(reversed).collect::<String>()));
    for name in ["clean", "saved"] {
        folder.succeeds(&format!("calibrate import tictactoe-so101 {name}.csv -o {name}.ron"));
    }
    assert_eq!(folder.read("clean.ron"), folder.read("saved.ron"));
}

#[test]
fn a_descriptions_names_stay_text() {
    let folder = Folder::new();
    let described = fs::read_to_string(repository("assets/so101.urdf")).unwrap();
    folder.write("arm.urdf", described.replace("\"elbow_flex\"", "\"=1+&lt;script&gt;&quot;*/&#10;#error\""));
    let arm = "tictactoe-so101 --set urdf.file=arm.urdf";
    let written = [
        folder.succeeds(&format!("export {arm} --format mjcf")).output,
        folder.succeeds(&format!("calibrate export {arm} --format csv")).output,
        folder.succeeds(&format!("calibrate export {arm} --format arduino")).output,
    ];
    for text in written {
        assert!(["<script>", ",=1", "\n#error"].iter().all(|danger| !text.contains(danger)), "{text}");
    }
}

#[test]
fn a_turntable_that_is_drawn_into_the_table_does_not_strike_it() {
    let (folder, so101) = (Folder::new(), fs::read_to_string(repository("assets/so101.urdf")).unwrap());
    let peg = r#"<visual><geometry><box size="0.004 0.004 0.13"/></geometry></visual>"#;
    let link = r#"<link name="shoulder_link">"#;
    assert!(so101.contains(link));
    folder.write("pegged.urdf", so101.replace(link, &format!("{link}{peg}")));
    folder.succeeds("play tictactoe-so101 --set urdf.file=pegged.urdf --opponent random --seed 1");
}
