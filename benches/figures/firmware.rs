//! The speed of firmware in the loop.

use crate::measure;

pub fn lockstep() {
    let folder = tempfile::tempdir().unwrap();
    let hex = folder.path().join("sketch.hex").display().to_string();
    for (sketch, run) in [
        ("tictactoe", "play tictactoe --opponent random --seed 1"),
        ("chess", "play chess --pgn assets/hard-cases.pgn --games 1"),
        ("tictactoe --example elbow_last", "check tictactoe --keys 5,9"),
    ] {
        assert!(measure::run(&format!("firmware build {sketch} -o {hex}")).0.is_object(), "{sketch} did not build");
        measure::speed(&format!("{run} --firmware {hex}"));
    }
}
