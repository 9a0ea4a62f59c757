use super::*;

/// The first part is on line 4.
fn scene(base: &str, board: &str, parts: &str) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    let text = format!("(\nversion: 2, extends: \"{base}\",\nnetlist: (board: {board}, parts: {{\n{parts}\n}}))");
    std::fs::write(&path, text).unwrap();
    let file = Scene::document(path.to_str().unwrap(), &[""; 0]);
    file.and_then(|file| Scene::from_document(&file)).map_err(|error| error.to_string())
}

#[test]
fn what_could_not_be_built_is_refused_at_its_line() {
    let knob = r#""a": Potentiometer(wiper: "A0"),"#;
    for (part, words) in [
        (r#""b": A4899(step: 2)"#, "did you mean `A4988`?"),
        (r#""b": LED(pin: 22)"#, "has no pin D22"),
        (r#""b": LED(pin: "A6")"#, "A6 can only be read"),
        (r#""b": LED(pin: A1)"#, "needs double quotes"),
        (r#""b": LED(pin: "mux.1")"#, "no part called `mux`"),
        (r#""b": LED(pin: "X_STEP")"#, "no pin or part `X_STEP`"),
        (r#""b": Potentiometer(wiper: 14)"#, "D14 has two outputs on it: `b` and `a`"),
        (r#""b": Potentiometer(wiper: "GND")"#, "two outputs"),
        (r#""b": Servo(signal: 9, turns: Base)"#, "this robot has no base"),
        (r#""b": A4988(step: 2, direction: 3, microsteps: 32, motor: X)"#, "cannot make 32 microsteps"),
        (r#""b": L298N(inputs: [2, 3, 4], motor: X)"#, "has 3 wires"),
        (r#""b": Reeds(squares: "a1-h1", on: [2, 3])"#, "has 2 wires"),
        (r#""b": Reeds(squares: "a1-i1", on: [2])"#, "is no square"),
        (r#""b": Keypad(rows: [2], columns: [3, 4])"#, "do not make the keys"),
        (r#""b": I2cLCD(size: (16, 3))"#, "no HD44780 shows"),
        (r#""b": I2cLCD(), "c": I2cLCD()"#, "both answer at 0x27"),
        (r#""b": Relay(input: 2, switches: Magnet), "c": Mosfet(gate: 3, switches: Magnet)"#, "wired twice"),
    ] {
        let refusal = scene("chess", "Nano", &format!("{knob}\n{part}")).map(drop).unwrap_err();
        assert!(refusal.contains("mine.ron:5: ") && refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_pin_is_the_same_however_it_is_written() {
    let parts = r#""a": LED(pin: 54), "b": LED(pin: "D54"), "c": LED(pin: "a0"), "d": LED(pin: "X_STEP")"#;
    let netlist = scene("chess", "Mega, shield: RAMPS(microsteps: 16)", parts).unwrap().netlist().unwrap().clone();
    let pins = ["a", "b", "c", "d"].map(|name| netlist.pins_of(&netlist.parts[name]));
    assert_eq!(pins, [(); 4].map(|()| vec![(PortBit(40), Role::Input)]));
}

#[test]
fn the_netlist_of_every_built_in_wiring_reads_back_as_it_is_printed() {
    for name in Scene::built_in_names() {
        let built_in = Scene::from_document(&Scene::document(name, &[""; 0]).unwrap()).unwrap();
        if built_in.bus().is_some() {
            continue;
        }
        let netlist = built_in.netlist().unwrap().clone();
        let printed = netlist.to_string();
        let parts = printed.split_once('\n').unwrap().1.trim_end_matches("}),");
        let again = scene(name, &format!("{:?}", netlist.board), parts).unwrap().netlist().unwrap().clone();
        assert_eq!(again.parts, netlist.parts, "{name}");
    }
}
