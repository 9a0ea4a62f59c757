//! Holds the modules to the layers of `docs/architecture.md`.

use std::{fs, path::Path};

use crate::program::repository;

/// From the bottom up. A module may use only those before it.
const LAYERS: &[&str] = &[
    "units",
    "rate",
    "document",
    "command",
    "kinematics",
    "games",
    "scene",
    "calibration",
    "players",
    "motion",
    "protocol",
    "plant",
    "device",
    "referee",
    "arena",
    "firmware",
    "recording",
    "check",
    "export",
    "report",
    "teach",
    "window",
    "cli",
];
/// This and all below it are plain Rust.
const LAST_PLAIN: &str = "protocol";
const NOT_PLAIN: &[&str] = &["bevy", "serialport", "Instant", "SystemTime", "SysRng", "thread", "process"];
/// Only these may know how the machine differs from its drawing.
const KNOW_FLAWS: &[&str] = &["scene", "plant"];

fn breaches(module: &str, source: &str) -> Vec<String> {
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let Some(own_rank) = rank(module) else { return vec![format!("{module} has no layer")] };
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = product.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect();
    let mut found: Vec<String> = modules_used(&code).into_iter().filter(|used| rank(used) > Some(own_rank)).collect();
    if Some(own_rank) <= rank(LAST_PLAIN) {
        let words = || code.split(|c: char| !c.is_alphanumeric());
        found.extend(
            NOT_PLAIN.iter().filter(|banned| words().any(|word| word == **banned)).map(|word| (*word).to_owned()),
        );
    }
    if code.contains(".flaws") && !KNOW_FLAWS.contains(&module) {
        found.push("flaws".to_owned());
    }
    found
}

/// The first segment of every path that starts at `crate::`.
fn modules_used(code: &str) -> Vec<String> {
    let mut used = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut expects_module) = (0, true);
        for token in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = token.trim_end_matches(|c: char| !c.is_alphanumeric());
            if expects_module && !word.is_empty() {
                used.push(word.to_owned());
                expects_module = false;
            }
            depth += i32::from(token.ends_with('{')) - i32::from(token.ends_with('}'));
            expects_module |= depth == 1 && token.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    used
}

fn visit(path: &Path, module: &str, found: &mut Vec<String>) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| visit(&entry.unwrap().path(), module, found));
    } else if !path.ends_with("tests.rs") {
        let source = fs::read_to_string(path).unwrap().replace('\r', "");
        found.extend(breaches(module, &source).into_iter().map(|what| format!("{} uses {what}", path.display())));
    }
}

#[test]
fn every_module_keeps_to_its_layer() {
    let mut found = Vec::new();
    for path in fs::read_dir(repository("src")).unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if !["main", "testing"].contains(&module) {
            visit(&path, module, &mut found);
        }
    }
    assert_eq!(found, Vec::<String>::new());
}

#[test]
fn the_layer_rule_catches_each_kind_of_breach() {
    assert_eq!(breaches("games", "use crate::{units::{Mm, Deg}, plant::Plant};"), ["plant"]);
    assert_eq!(breaches("device", "crate::referee::run()"), ["referee"]);
    assert_eq!(breaches("players", "use std::time::Instant; use bevy_rapier3d::prelude::*;"), ["bevy", "Instant"]);
    assert_eq!(breaches("motion", "scene.flaws.backlash"), ["flaws"]);
    assert_eq!(breaches("widgets", "").len(), 1);
}
