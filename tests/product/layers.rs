//! Holds the source to the rows of `docs/architecture.md`, and keeps each folder free of import cycles.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::visit::{self, Visit};

use crate::program::repository;

/// From the bottom up. A folder may use only those before it.
const ROWS: &[&str] =
    &["base", "games", "model", "control", "sim", "device", "run", "session", "tasks", "window", "cli"];
/// This and all below it are plain Rust.
const LAST_PLAIN: &str = "control";
const NOT_PLAIN: &[&str] = &["bevy", "serialport", "Instant", "SystemTime", "SysRng", "thread", "process"];
/// Only these may know how the machine differs from its drawing.
const KNOW_FLAWS: &[&str] = &["model/scene", "sim/plant"];

/// The names from the crate's root down to a module or an item.
type Address = Vec<String>;

/// What one file's product code names.
#[derive(Default)]
struct Mentions {
    paths: Vec<Address>,
    words: BTreeSet<String>,
    reads_flaws: bool,
}

impl Mentions {
    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_use(&with(&path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_use(prefix, item)),
            syn::UseTree::Name(name) => self.paths.push(with(&name.ident)),
            syn::UseTree::Rename(rename) => self.paths.push(with(&rename.ident)),
            syn::UseTree::Glob(_) => self.paths.push(prefix.to_vec()),
        }
    }

    /// A macro's arguments are not parsed, so they are searched as text.
    fn add_tokens(&mut self, text: &str) {
        let text = text.split('"').step_by(2).collect::<String>().replace(" :: ", "::");
        self.reads_flaws |= text.replace(' ', "").contains(".flaws");
        for path in text.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)) {
            let path: Address = path.split("::").map(str::to_owned).collect();
            self.words.extend(path.clone());
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
        visit::visit_item_use(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(&call.tokens.to_string());
    }

    fn visit_expr_field(&mut self, field: &syn::ExprField) {
        self.reads_flaws |= matches!(&field.member, syn::Member::Named(name) if name == "flaws");
        visit::visit_expr_field(self, field);
    }

    fn visit_ident(&mut self, name: &syn::Ident) {
        self.words.extend(name.to_string().split('_').map(str::to_owned));
    }
}

#[derive(Default)]
struct Modules(BTreeMap<Address, Mentions>);

impl Modules {
    fn add(&mut self, module: &str, source: &str) {
        let mut mentions = Mentions::default();
        mentions.visit_file(&syn::parse_file(source).unwrap());
        self.0.insert(module.split('/').map(str::to_owned).collect(), mentions);
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.file_stem().unwrap().to_str().unwrap() {
                "main" | "testing" | "tests" | "conformance" | "gantries" => {}
                name if path.is_dir() => self.add_folder(&path, &format!("{prefix}{name}/")),
                "mod" => self.add(prefix.trim_end_matches('/'), &fs::read_to_string(&path).unwrap()),
                name => self.add(&format!("{prefix}{name}"), &fs::read_to_string(&path).unwrap()),
            }
        }
    }

    /// The paths of `module` that lead into this crate, from its root.
    fn paths_of(&self, module: &Address) -> Vec<Address> {
        let from_root = |path: &Address| {
            let supers = path.iter().take_while(|name| *name == "super").count();
            let address = [&module[..module.len().saturating_sub(supers)], &path[supers..]].concat();
            let is_child = path.len() > 1 && self.0.contains_key(&address[..(module.len() + 1).min(address.len())]);
            if path[0] == "crate" { Some(path[1..].to_vec()) } else { (supers > 0 || is_child).then_some(address) }
        };
        self.0[module].paths.iter().filter_map(from_root).collect()
    }

    /// The module that defines what `path` names, however often it is re-exported.
    fn home_of(&self, path: &Address) -> Address {
        let Some(length) = (1..=path.len()).rfind(|&length| self.0.contains_key(&path[..length])) else {
            return path.clone();
        };
        let (module, item) = (path[..length].to_vec(), path.get(length));
        let is_source =
            |other: &Address| other.last() == item && other.starts_with(&module) && other.len() > length + 1;
        self.paths_of(&module).into_iter().find(is_source).map_or(module, |source| self.home_of(&source))
    }

    fn breaches(&self) -> Vec<String> {
        let row = |name: &str| ROWS.iter().position(|row| *row == name);
        let mut found = Vec::new();
        for (module, mentions) in &self.0 {
            let (name, own_row) = (module.join("/"), row(&module[0]));
            if own_row.is_none() {
                found.push(format!("{name} has no row"));
            }
            let folders: BTreeSet<String> =
                self.paths_of(module).iter().filter_map(|path| path.first()).cloned().collect();
            let mut misused: Vec<&str> =
                folders.iter().map(String::as_str).filter(|used| row(used) > own_row).collect();
            if own_row <= row(LAST_PLAIN) {
                misused.extend(NOT_PLAIN.iter().filter(|word| mentions.words.contains(**word)));
            }
            if mentions.reads_flaws && !KNOW_FLAWS.iter().any(|folder| name.starts_with(folder)) {
                misused.push("flaws");
            }
            found.extend(misused.iter().map(|what| format!("{name} uses {what}")));
        }
        found
    }

    /// The files and folders that use themselves by way of their neighbours. What a `mod.rs` defines is common ground.
    fn in_cycles(&self) -> Vec<String> {
        let mut uses = BTreeSet::new();
        for module in self.0.keys() {
            for home in self.paths_of(module).iter().map(|path| self.home_of(path)) {
                if let Some(fork) = module.iter().zip(&home).position(|(own, other)| own != other) {
                    uses.insert((module[..=fork].join("/"), home[..=fork].join("/")));
                }
            }
        }
        let leads_back = |start: &&String| {
            let (mut reached, mut to_visit) = (BTreeSet::new(), vec![*start]);
            while let Some(here) = to_visit.pop() {
                to_visit.extend(uses.iter().filter(|(from, to)| from == here && reached.insert(to)).map(|(_, to)| to));
            }
            reached.contains(start)
        };
        let users: BTreeSet<&String> = uses.iter().map(|(from, _)| from).collect();
        users.into_iter().filter(leads_back).cloned().collect()
    }
}

fn modules(files: &[(&str, &str)]) -> Modules {
    let mut modules = Modules::default();
    files.iter().for_each(|(module, source)| modules.add(module, source));
    modules
}

#[test]
fn every_module_keeps_to_its_layer() {
    let mut modules = Modules::default();
    modules.add_folder(&repository("src"), "");
    assert!(ROWS.iter().all(|row| modules.0.contains_key(&[(*row).to_owned()][..])));
    assert_eq!(modules.breaches(), Vec::<String>::new());
    assert_eq!(modules.in_cycles(), Vec::<String>::new());
}

#[test]
fn the_layer_rule_catches_each_kind_of_breach() {
    let breaches = |module, source| modules(&[(module, source)]).breaches();
    assert_eq!(breaches("games", "use crate::{base::units::{Mm, Deg}, sim::Plant};"), ["games uses sim"]);
    assert_eq!(breaches("device", "fn go() { crate::run::go() }"), ["device uses run"]);
    assert_eq!(breaches("device", "fn go() { dbg!(crate::run::go()); }"), ["device uses run"]);
    assert_eq!(
        breaches("games/chess", "use std::time::Instant; use bevy_rapier3d::prelude::*;"),
        ["games/chess uses bevy", "games/chess uses Instant"]
    );
    assert_eq!(breaches("control/motion", "fn play() -> Mm { scene.flaws.backlash }"), ["control/motion uses flaws"]);
    assert_eq!(breaches("widgets", "").len(), 1);
}

#[test]
fn a_cycle_inside_a_folder_is_caught_through_a_re_export() {
    let with_judge = |judge| {
        let folder = ("run", "pub use executor::Executor; pub struct Shared;");
        modules(&[folder, ("run/executor", "use super::judge::Judge;"), ("run/judge", judge)]).in_cycles()
    };
    assert_eq!(with_judge("use crate::run::Executor;"), ["run/executor", "run/judge"]);
    assert_eq!(with_judge("use super::Shared;"), Vec::<String>::new());
}
