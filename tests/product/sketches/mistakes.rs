//! Each warning, provoked by the mistake that it names.

use super::{Bench, TO_THE_END, once};

#[test]
fn a_sound_sketch_passes_with_no_warning_and_each_mistake_is_named_on_its_pin() {
    for (mistake, status, warning) in [
        ("", 0, None),
        ("#define ATTACH_FIRST 1", 1, Some("power_up_jump D10")),
        ("#define NAP_MS 4000", 1, Some("unread_key A2, A5")),
        ("#define BLIND_US 300", 0, Some("servo_jitter D9")),
        ("#define VENT_MS 14", 1, Some("short_vent D8")),
    ] {
        let Some(bench) = Bench::of_mover(mistake) else { return };
        let run = bench.check_with("", "1 4");
        let (report, mut warnings) = (run.report(), run.warnings());
        assert!(run.status == Some(status) || mistake.contains("BLIND"), "{mistake}: {report}");
        assert_eq!(report["passed"], run.status == Some(0));
        warnings.retain(|found| !found.starts_with("servo_jitter D1"));
        assert_eq!(warnings, Vec::from_iter(warning), "{report}");
    }
}

#[test]
fn a_line_that_is_never_read_and_bytes_that_are_lost_are_named() {
    let steps = "delay(500); while (Serial.read() >= 0); say(\"blind\"); Serial.flush(); cli(); _delay_ms(500); sei();
                 while (Serial.read() >= 0);";
    let Some(bench) = Bench::new("chess", "board: Uno", &once("#include <util/delay.h>", steps)) else { return };
    let detail = |script: &str, warning: &str| {
        let run = bench.check(script);
        assert_eq!((run.status, run.warnings()), (Some(1), vec![warning.to_owned()]), "{script}");
        run.report()["warnings"][0]["detail"].to_string()
    };
    assert!(bench.check(&format!("send:{} serial:done end", "x".repeat(62))).warnings().is_empty());
    assert!(detail(&format!("send:{} serial:done end", "x".repeat(70)), "bytes_lost D0").contains("buffer were full"));
    assert!(
        detail("serial:blind wait:0.1 send:e2e4 serial:done end", "bytes_lost D0").contains("before Serial had taken")
    );
    assert!(detail("serial:done send:e2e4 wait:1 end", "unread_line D0").contains("`e2e4` was never read"));
}

#[test]
fn an_input_floats_until_a_resistor_holds_it() {
    let source =
        once("", "randomSeed(analogRead(A0)); pinMode(3, INPUT_PULLUP); say(digitalRead(3)); say(digitalRead(2));");
    let Some(bench) = Bench::new("chess", r#"board: Uno, parts: {"go": Button(pin: 2)}"#, &source) else { return };
    assert_eq!(bench.check(TO_THE_END).warnings(), ["floating_input D2"]);
    bench.wire("chess", r#"board: Uno, parts: {"go": Button(pin: 2), "up": Resistor(pin: 2, to: "5V")}"#);
    let run = bench.check(TO_THE_END);
    assert_eq!((run.numbers(), run.warnings()), (vec![1, 1], Vec::new()));
}

#[test]
fn a_pin_that_a_real_chip_would_not_drive_so_is_named() {
    let steps =
        "digitalWrite(4, HIGH); pinMode(5, OUTPUT); pinMode(1, OUTPUT); pinMode(A0, OUTPUT); pinMode(A4, OUTPUT);
        Wire.begin(); pinMode(6, OUTPUT); digitalWrite(6, HIGH); attachInterrupt(1, [] {}, RISING); delay(200);";
    let parts = r#""pump": Mosfet(gate: 4, switches: Pump), "valve": Mosfet(gate: 5, switches: Valve),
        "tx": Mosfet(gate: 1, switches: Spare), "sda": Relay(input: "A4", switches: Spare),
        "knob": Potentiometer(wiper: "A0"), "go": Button(pin: 6)"#;
    let netlist = format!("board: Uno, parts: {{{parts}}}");
    let Some(bench) = Bench::new("tictactoe", &netlist, &once("#include <Wire.h>", steps)) else { return };
    let mut warnings = bench.check("serial:done press:go end").warnings();
    warnings.retain(|warning| !warning.starts_with("unread_key"));
    warnings.sort();
    let conflicts = ["A0", "A4", "D1", "D4", "D6"].map(|pin| format!("pin_conflict {pin}"));
    assert_eq!(warnings, [&["floating_input D3".to_owned()], &conflicts[..]].concat());
}

#[test]
fn a_sketch_that_freezes_with_its_pump_on_fails() {
    let steps = r#"Serial.print("Homing..."); delay(400); say(" done"); pinMode(7, OUTPUT); digitalWrite(7, HIGH);
        Serial.flush(); noInterrupts(); for (;;);"#;
    let netlist = r#"board: Uno, parts: {"pump": Mosfet(gate: 7, switches: Pump)}"#;
    let Some(bench) = Bench::new("tictactoe", netlist, &once("", steps)) else { return };
    let run = bench.check(r#"timeout:2 serial:"Homing... done" wait:1.5 end"#);
    assert_eq!((run.status, run.warnings()), (Some(1), vec!["frozen -".to_owned(), "pump_left_on D7".to_owned()]));
}

#[test]
fn a_first_pulse_is_judged_whenever_it_comes_and_a_pause_is_no_rest() {
    let helpers = "void hold(int width, int pulses) { pinMode(9, OUTPUT); while (pulses--) {
        digitalWrite(9, 1); delayMicroseconds(width); digitalWrite(9, 0); delay(19); } }";
    let netlist = r#"board: Uno, parts: {"base": Servo(signal: 9, turns: Base)}"#;
    for (steps, script, jumps) in [
        ("hold(1472, 10); hold(1800, 80); hold(1472, 90);", "", false),
        ("hold(2300, 10); hold(1472, 120);", "", true),
        ("while (Serial.read() != '\\n'); hold(2300, 10); hold(1472, 120);", "send:go", true),
    ] {
        let Some(bench) = Bench::new("tictactoe", netlist, &once(helpers, steps)) else { return };
        let warnings = bench.check(&format!("{script} {TO_THE_END}")).warnings();
        assert_eq!(warnings.contains(&"power_up_jump D9".to_owned()), jumps, "{steps}");
    }
}

#[test]
fn a_magnet_or_a_stalled_servo_that_is_left_on_is_named() {
    let source = "void setup() { pinMode(9, OUTPUT); }
        void loop() { digitalWrite(9, 1); delayMicroseconds(600); digitalWrite(9, 0); delay(19); }";
    let netlist = r#"board: Uno, parts: {"shoulder": Servo(signal: 9, turns: Shoulder)}"#;
    let Some(bench) = Bench::new("tictactoe", netlist, source) else { return };
    assert_eq!(bench.check("wait:3").warnings(), ["servo_left_stalled D9"]);

    let netlist = r#"board: Uno, parts: {"coil": Mosfet(gate: 6, switches: Magnet)}"#;
    let Some(bench) = Bench::new("chess", netlist, &once("", "pinMode(6, OUTPUT); digitalWrite(6, 1);")) else {
        return;
    };
    assert_eq!(bench.check("wait:3").warnings(), ["magnet_left_on D6"]);
}

#[test]
fn a_stack_that_reaches_the_heap_and_a_watchdogs_reset_are_named() {
    let helpers = "#include <avr/wdt.h>
        __attribute__((noinline)) int dive(int depth) { volatile char room[40]; room[0] = depth; return depth ? dive(depth - 1) + room[0] : 0; }
        void *volatile heap;";
    let steps = "MCUSR = 0; wdt_disable(); delay(300); char order = Serial.read();
        if (order == 'h') heap = malloc(1000);
        if (order == 'w') { delay(3000); wdt_enable(WDTO_15MS); delay(100); }
        while (Serial.read() >= 0); say(dive(20));";
    let Some(bench) = Bench::new("chess", "board: Uno", &once(helpers, steps)) else { return };
    assert!(bench.check(TO_THE_END).warnings().is_empty());
    assert_eq!(bench.check("send:h serial:done end").warnings(), ["stack_in_heap -"]);
    let reset = bench.check("send:w serial:done end");
    assert_eq!((reset.status, reset.warnings()), (Some(1), vec!["reset -".to_owned()]));
    assert!(reset.output.contains("its watchdog ran out"));
    assert!(bench.check("reset serial:done end").warnings().is_empty());
}

#[test]
fn a_bus_made_in_software_is_not_taken_for_two_motors() {
    let steps = "DDRC = 0x30; for (byte bit = 0; bit < 40; bit++) PORTC ^= 0x30, delay(1);";
    let Some(bench) = Bench::new("tictactoe", "board: Uno", &once("", steps)) else { return };
    let report = bench.check(TO_THE_END).output;
    assert!(report.contains("bus made in software") && !report.contains("StepDir"), "{report}");
}

#[test]
fn unwired_pins_are_described_with_a_netlist_that_works_when_pasted() {
    let Some(bench) = Bench::of_mover("") else { return };
    let keypad = r#""keys": Keypad(rows: ["A1", "A2"], columns: ["A5"], keys: "14")"#;
    bench.wire("tictactoe", &format!("board: Uno, parts: {{{keypad}}}"));
    let run = bench.check_with("", "1 wait:12");
    run.fails(2, "servo pulses on D9, D10, D11; an on/off signal on D7, D8");
    let remedy = run.report()["warnings"][0]["remedy"].as_str().unwrap().to_owned();
    bench.wire("tictactoe", &format!("board: Uno, parts: {{{keypad}, {}}}", remedy.split_once('\n').unwrap().1));
    assert_eq!(bench.check_with("", "1 expect:O1-5").json(0)["transfers"], 1);
}
