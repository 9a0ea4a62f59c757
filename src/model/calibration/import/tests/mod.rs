mod assigning;
mod limits;

use super::*;
use crate::{model::calibration::Export, session::Setup};

type Rows = Vec<(String, [f64; 3])>;

fn import(text: &str) -> Result<Rows, InputError> {
    import_with(text, &ImportOptions::default())
}

fn import_with(text: &str, options: &ImportOptions) -> Result<Rows, InputError> {
    Ok(rows_of(attempt_on("tictactoe", "t", text, options)?.outcome?))
}

fn attempt_on(scene: &str, file: &str, text: &str, options: &ImportOptions) -> Result<ImportAttempt, InputError> {
    attempt(&Setup::built_in(scene, &[]).scene, file, &[find::page_of(text)], options)
}

fn rows_of(imported: Imported) -> Rows {
    let arm = imported.calibration.linkage().unwrap().clone();
    arm.taught
        .iter()
        .map(|(slot, angles)| (slot.to_string(), angles.0.padded().map(|angle| (angle.0 * 10.0).round() / 10.0)))
        .collect()
}

#[test]
fn one_table_reads_the_same_in_many_forms() {
    for text in [
        "slot,base,shoulder,elbow\n5,90,66.5,77\nX1,116,83,89.5\n",
        "My arm, 2026;;;\r\n;;;\r\nPosizione;Base;Spalla;Gomito\r\ncasella 5;90,0;66,5;77\r\n\r\nx1;116;83;89,5\r\nnotes;;;\r\n",
        "Elbow (°)\tBASE (°)\tShoulder (°)\tName\n77°\t90°\t66.5°\t5\n89.5°\t116°\t83°\tX 1",
        "slot,base,shoulder,elbow,tries\n5,90,66.5,77,3\nX1,116,83,89.5,1",
        "Base: 90 Shoulder: 66.5 Elbow: 77 -> 5\nBase: 116 Shoulder: 83 Elbow: 89.5 -> X1",
        "5 90 66.5 77\nX1   116  83  89.5",
        "\"slot\",\"base\",\"shoulder\",\"elbow\"\r\"5\",\"90\",\"66,5\",\"77\"\r\"X1\",\"116\",\"83\",\"89,5\"",
        "slot|base µs|shoulder µs|elbow µs\n5|1472|1230|1338\nX1|1740|1400|1467",
        "09:00:01.120 -> cell 5\n09:00:02.120 -> Base: 90\nGomito: 77\nSpalla: 66.5\nX1: base=116 shoulder=83 elbow=89.5",
    ] {
        assert_eq!(
            import(text).unwrap(),
            [("5".to_owned(), [90.0, 66.5, 77.0]), ("X1".to_owned(), [116.0, 83.0, 89.5])],
            "{text}"
        );
    }
}

#[test]
fn a_sketch_gives_its_position_arrays_and_nothing_else() {
    let rack = |first: u8| {
        (0..5).map(|index| format!("{{{}, 70, 8{index}}}, // {{1, 2, 3}}\n", first + index)).collect::<String>()
    };
    let sketch = format!(
        "char keys[4][3] = {{{{'1','2','3'}},{{'4','5','6'}}}};\nint pins[] = {{1, 2, 3}};\n/* base, shoulder, elbow */\nint rackO[5][3] = {{{}}};\nconst byte X_SLOTS[][3] PROGMEM =\n{{{}}};",
        rack(50),
        rack(60)
    );
    let table = import(&sketch).unwrap();
    assert_eq!(
        (table.len(), &table[0], &table[9]),
        (10, &("O1".to_owned(), [50.0, 70.0, 80.0]), &("X5".to_owned(), [64.0, 70.0, 84.0]))
    );
    let labelled: String = (1..=5).map(|number| format!("{{6{number}, 80, 70}}, // O{number}\n")).collect();
    let with_struct = format!("struct P {{ float base, elbow, shoulder; }};\nP a[] = {{\n{labelled}}};");
    assert_eq!(import(&with_struct).unwrap()[0], ("O1".to_owned(), [61.0, 70.0, 80.0]));
    let with_comment = import(&format!("int a[5][3] = {{ // base, elbow, shoulder\n{labelled}}};"));
    assert!(with_comment.unwrap_err().to_string().contains("lists the columns of `a` in another order"));
    assert!(import(&sketch.replace("rackO", "rack")).unwrap_err().to_string().contains("t:4: `rack` has 5 rows"));
}

/// Five rows from a pattern in which `N` counts from 1 and `B` from 61.
fn rack(row: &str) -> String {
    (1..=5).map(|number| row.replace('N', &number.to_string()).replace('B', &format!("6{number}"))).collect()
}

fn expected_rack() -> Rows {
    (1..=5).map(|number| (format!("X{number}"), [60.0 + f64::from(number), 70.0, 80.0])).collect()
}

#[test]
fn one_rack_reads_the_same_from_many_programs() {
    let rows = rack("{B, 70, 80},\n");
    let wrong = rack("{B, 11, 22},\n");
    for text in [
        format!(
            "#define LOW 30 + 5\nconst int HIGH_UP = 161 / 2;\nint rackX[5][3] = {{{}}};",
            rack("{B, 2 * LOW + 5, HIGH_UP},")
        ),
        format!(
            "#define POSE(a) {{(a), 70, 0x50}}\nenum {{ ZERO, SAME }};\nint RACK_X[][3] = {{{}}};",
            rack("POSE(B * SAME),")
        ),
        format!("#if 0\nint rackX[5][3] = {{{wrong}}};\n#else\nint rackX[5][3] = {{{rows}}};\n#endif"),
        format!("#define ARM 2\nint rackX[5][3] = {{\n#if ARM == 1\n{wrong}#elif defined(ARM)\n{rows}#endif\n}};"),
        format!(
            "/*\n#if 0\nint rackX[5][3] = {{{wrong}}};*/\nvoid go() {{ static const uint8_t rackX[5][3] PROGMEM = {{{rows}}}; }}"
        ),
        format!(
            "typedef struct {{ char name[3]; int elbow, base, shoulder, wait; }} P;\nP p[] = {{{}}};",
            rack("{\"XN\", 80, B, 70, N00},")
        ),
        format!(
            "struct P {{ int base, shoulder, elbow; }};\nP rackX[] = {{{}}};",
            rack("{.elbow = 80, .base = B, .shoulder = 70},")
        ),
        format!(
            "struct P {{ int e, s, b; P(int base, int shoulder, int elbow); }};\nP rackX[] = {{{}}};",
            rack("P(B, 70, 80),")
        ),
        format!("std::vector<std::array<int, 3>> rackX = {{{rows}}};"),
        format!("int rackX[5][4] = {{{}}};", rack("{N, B, 70, 80},")),
        format!(
            "struct P {{ int id, base, shoulder, elbow; }};\nP rackX[] = {{{}}};",
            rack("{6 - N, 66 - N, 70, 80},")
        ),
        format!("int rackX[] = {{{}}};", rack("B, 70, 80,")),
        format!("int rackX[5][4] = {{{}}};", rack("{B, 70.9, 80, 33},")),
        format!("int rackX[3][5] = {{{{{}}}, {{{}}}, {{{}}}}};", rack("B,"), rack("70,"), rack("80,")),
        format!(
            "int elbow_x[] = {{{}}}, base_x[] = {{{}}};\nint shoulder_x[] = {{{}}};",
            rack("80,"),
            rack("B,"),
            rack("70,")
        ),
        rack("const int posXN[3] = {B, 70, 80};\n"),
        format!("const int UP = 80;\nvoid f() {{ int UP = 9; }}\nint rackX[5][3] = {{{}}};", rack("{B, 70, UP},")),
        format!("#if ARDUINO >= 100\nint rackX[5][3] = {{{rows}}};\n#else\nint rackX[5][3] = {{{wrong}}};\n#endif"),
        format!("int rackX[6][3] = {{{{0, 0, 0}},\n{rows}}};"),
        format!("int rackX[6][3] = {{\n{rows}{{90, 90, 90}}, // home\n}};"),
        format!("int rackX[6][3] = {{[5] = {{65, 70, 80}}, {}}};", rack("[N] = {B, 70, 80},")),
        format!("int a[5][3] = {{\n{}}};", rack("{B, 70, 80}, // XN (near)\n")),
        format!("int at = 90, rackX[5][3] = {{{rows}}};\nvoid teach(int n) {{ at++; rackX[n][0] = at; }}"),
        format!("slot,base,shoulder,elbow\nhome,90,90,90\n{}", rack("XN,B,70,80\n")),
        format!("{{{}}}", rack(r#""XN": {"down": [B, 70, 80]},"#)),
        format!(
            "LOW = 35\nrack_x = [{}]\nrack_x = np.array([{}])",
            rack("(B, 1, 2),"),
            rack("[B, LOW * 2, 161 // 2],")
        ),
        format!(
            "P = namedtuple('P', 'elbow base shoulder')\nif False:\n  X = [(1, 2, 30)]\nelse:\n  X = [{}]",
            rack("P(80, B, 70),")
        ),
        format!("places = {{}}\n{}", rack("places['XN'] = dict(base=B, shoulder=70, elbow=80)\n")),
        format!(
            "[{} ]",
            rack(r#"{"slot": "XN", "elbow": 80, "base": B, "shoulder": 70, "ok": true},"#).trim_end_matches(',')
        ),
        format!(
            r#"{{"version": 1, "rackX": {{"base": [{0}], "shoulder": [{1}], "elbow": [{2}]}}}}"#,
            rack("B,"),
            rack("70,"),
            rack("80,")
        ),
    ] {
        assert_eq!(import(&text).unwrap_or_else(|why| panic!("{text}\n{why}")), expected_rack(), "{text}");
    }
}

#[test]
fn a_program_that_could_be_misread_is_refused() {
    let rows = rack("{B, 70, 80},\n");
    for (text, words) in [
        (format!("int rackX[5][3] = {{{rows}}};\nvoid setup() {{ rackX[2][1] = 75; }}"), "this line changes `rackX`"),
        (
            format!(
                "#ifdef ARDUINO_AVR_UNO\nint rackX[][3] = {{{rows}}};\n#else\nint rackX[][3] = {{{}}};\n#endif",
                rack("{B, 1, 2},")
            ),
            "others here",
        ),
        (
            format!("int rackX[5][4] = {{{}}};", rack("{B, 7N, 8N, 9N},")),
            "nothing says which are base, shoulder, elbow",
        ),
        (format!("byte rackX[5][3] = {{{}}};", rack("{B, 270, 80},")), "`(byte) 270`"),
        (format!("int rackX[5][3] = {{{}}};", rack("{B, 70 80},")), "is no array that import can read"),
        (format!("struct P {{ int x, y, z; }};\nP rackX[] = {{{rows}}};"), "these are coordinates"),
        (format!("struct P {{ int elbow, a, c; }};\nP rackX[] = {{{rows}}};"), "out of its usual place"),
        (format!("rack_x = [{}]\nrack_x.reverse()", rack("(B, 70, 80),")), "this line changes"),
        (format!("rack_x = [{}]", rack("(B, lower(70), 80),")), "`lower(70)` in `rack_x` is not a plain number"),
        (format!("rack_x = [{}]\nrack_x = rack_x[::-1]", rack("(B, 70, 80),")), "t:2: this line changes"),
        (format!("rack_x = [{}]\nfor row in rack_x:\n  row[0] += 3", rack("[B, 70, 80],")), "t:3: this line changes"),
        (format!("self.rack_x = [{}]\nself.rack_x[4] = (1, 2, 3)", rack("[B, 70, 80],")), "t:2: this line changes"),
        (format!("enum {{ B }};\nint rackX[][3] = {{{rows}}};\nvoid f() {{ rackX[4][B] = 92; }}"), "this line changes"),
        (format!("int rackX[][3] = {{{rows}}};\nvoid f(int i) {{ rackX[i][0] += 3; }}"), "this line changes"),
        (format!("int rackX[][3] = {{{rows}}};\nvoid f() {{ rackX[4][0]++; }}"), "this line changes"),
        (format!("int up = 1;\nvoid f() {{ up = 80; int rackX[][3] = {{{}}}; }}", rack("{B, 70, up},")), "`up`"),
        (
            format!(
                "#include \"mine.h\"\n#ifndef UP\n#define UP 80\n#endif\nint rackX[][3] = {{{}}};",
                rack("{B, 70, UP},")
            ),
            "`UP`",
        ),
        (
            format!(
                "#ifdef __AVR__\n#define UP 8\n#else\n#define UP 80\n#endif\nint rackX[][3] = {{{}}};",
                rack("{B, 70, UP},")
            ),
            "`UP`",
        ),
        (format!("int rackX[][3] = {{\n{}}};", rows.replacen("},", "}, // X5 is far", 1)), "its comment says X5"),
        (
            format!("{{{}}}", rack(r#""XN": {"down": [B, 70, 80], "over": [B, 70, 60]},"#)),
            "has values in `positions.down`, and others here in `positions.over`",
        ),
        ("cell5 = [300, 300, 300]\npwm.set_pwm_freq(config.rate)".to_owned(), "t:2: the table is in PCA9685 counts"),
        (r#"{"X1": [61, 70, 80], "X2": [62, 7"#.to_owned(), "may be cut off"),
        (format!("int a[] = {{{}1{}}};", "(".repeat(600), ")".repeat(600)), "nests over"),
        (
            (0..40).map(|level| format!("#define A{level} A{0} A{0}\n", level + 1)).collect::<String>()
                + "int a[] = {A0};",
            "grow past",
        ),
    ] {
        let message = import(&text).map_or_else(|why| why.to_string(), |rows| format!("{rows:?}"));
        assert!(message.contains(words), "{text}\n{message}");
    }
}

#[test]
fn rows_go_to_the_slots_that_they_or_the_owner_name() {
    let with_ids =
        r#"[{"id": 5, "base": 90, "shoulder": 70, "elbow": 80}, {"id": 1, "base": 61, "shoulder": 70, "elbow": 80}]"#;
    assert_eq!(import(with_ids).unwrap(), [("1".to_owned(), [61.0, 70.0, 80.0]), ("5".to_owned(), [90.0, 70.0, 80.0])]);
    let options = ImportOptions { arrays: vec!["a=_,X1-X5".parse().unwrap()], ..ImportOptions::default() };
    let text = format!("int a[6][3] = {{{{90, 90, 90}}, {}}};", rack("{B, 70, 80},"));
    assert_eq!(import_with(&text, &options).unwrap(), expected_rack());
}

#[test]
fn counts_and_millimetres_become_angles() {
    // 300 counts of 4.88 µs, and of 4.08 µs at 60 Hz.
    assert_eq!(import("5,300,300,300").unwrap()[0].1, [89.2; 3]);
    assert_eq!(import("int cell5[] = {300, 300, 300}; void setup() { pwm.setPWMFreq(60); }").unwrap()[0].1, [66.0; 3]);
    assert_eq!(import("cell5 = [300, 300, 300]\npwm.set_pwm_freq(60)").unwrap()[0].1, [66.0; 3]);
    let in_mm = ImportOptions { unit: Some(TableUnit::Millimetres), ..ImportOptions::default() };
    let drawn = Setup::built_in("tictactoe", &[]);
    let centre = drawn.calibration.table(&drawn.scene)[4].1.clone();
    for text in ["slot,x,y,z\n5,265,0,2", "slot,y,x\n5,0,265"] {
        let read = import_with(text, &in_mm).unwrap()[0].1;
        assert!(read.iter().zip(&centre).all(|(a, b)| (a - b).abs() < 0.06), "{read:?}");
    }
    assert!(import_with("5,900,0,2", &in_mm).unwrap_err().to_string().contains("cannot reach"));
}

#[test]
fn what_is_unclear_names_its_line_and_cause() {
    for (text, words) in [
        ("slot,base,shoulder,elbow\n5,90,66,5,77", "t:2: this row has more values"),
        ("slot,base,shoulder,elbow\n5,90,,77", "t:2: the shoulder value is missing"),
        ("slot,base,shoulder,elbow\nY1,90,66,77", "t:2: `Y1` is not a slot"),
        ("5,90,66,77\n5,91,66,77", "t:2: slot 5 was given other values on line 1"),
        ("5,90,66,77\n6,90,660,77", "t:2: 660 is not a servo value"),
        ("5;1.472;1.230;1.338", "t:1: `1.472` could be degrees"),
        ("90,66,77\n91,66,77", "t:1: `table` has 2 rows"),
        ("Base: 90\nSpalla: 66\nBase: 91", "t:3: base comes again before elbow"),
        ("slot,base,forearm,upper arm\n5,90,77,66", "t:1: this header does not name the columns"),
        (
            "slot,base,shoulder,elbow,slot,base,shoulder,elbow\n5,90,66,77,X1,116,83,90",
            "t:1: this header names a column twice",
        ),
        ("Croce 1,90,66,77", "t:1: `Croce 1` is not a slot"),
        ("hello", "no positions were found"),
    ] {
        let message = import(text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn both_exports_import_again() {
    for (name, format) in [
        ("tictactoe", Export::Csv),
        ("tictactoe", Export::Arduino),
        ("chess", Export::Csv),
        ("chess", Export::Arduino),
        ("tictactoe-braccio", Export::Csv),
        ("tictactoe-braccio", Export::Arduino),
    ] {
        let Setup { scene, calibration, .. } = Setup::built_in(name, &[]);
        let text = calibration.export(&scene, format).unwrap();
        let mut again = attempt_on(name, "t", &text, &ImportOptions::default()).unwrap().outcome.unwrap().calibration;
        assert!(again.fit(&scene).unwrap().rms() < Mm(0.3));
        for (before, after) in calibration.table(&scene).into_iter().zip(again.table(&scene)) {
            assert!(before.0 == after.0 && before.1.iter().zip(after.1).all(|(a, b)| (a - b).abs() < 0.06));
        }
    }
}
