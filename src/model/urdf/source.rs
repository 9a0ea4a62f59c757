//! A description's text: built in, in a file, or expanded from xacro.

use std::{
    any::Any,
    error::Error,
    path::{Path, PathBuf},
};

use xacro_rs::{
    XacroProcessor,
    extensions::{EnvExtension, ExtensionHandler, OptEnvExtension},
};

use super::{
    packages::package_folder,
    xml::{XmlFile, printable},
};
use crate::base::document::{InputError, files};

/// What a scene writes in place of a file, to get the SO-101 that is drawn with shapes of our own.
pub const BUILT_IN_SO101: &str = "so101";
const SO101: &str = include_str!("../../../assets/so101.urdf");
const MAX_BYTES: u64 = 2 << 20;
/// Real descriptions nest a few macros. One that calls itself twice would double its work with each further level.
const MOST_NESTED_MACROS: usize = 12;

/// Plain URDF, with the name that errors give it.
pub(super) struct UrdfText {
    pub name: String,
    pub text: String,
}

pub(super) fn read(path: &Path) -> Result<UrdfText, InputError> {
    let name = path.display().to_string();
    if name == BUILT_IN_SO101 {
        return Ok(UrdfText { name, text: SO101.to_owned() });
    }
    // XML allows nothing before its declaration, but ROS reads files that have blank lines there.
    let text = files::read_text(path, MAX_BYTES)?;
    let text = match text.split_once("<?xml").and_then(|(before, rest)| Some((before, rest.split_once("?>")?.1))) {
        Some((before, after)) => before.to_owned() + after,
        None => text,
    };
    let text = with_prefixes_declared(text);
    let is_xacro = |node: roxmltree::Node| node.tag_name().namespace().is_some_and(|space| space.contains("xacro"));
    if !(XmlFile { name: &name, text: &text }).parse()?.descendants().any(is_xacro) {
        return Ok(UrdfText { name, text });
    }
    Ok(UrdfText { text: expand(path)?, name: format!("{name}, as xacro expands it") })
}

/// ROS reads tags such as Gazebo's `<sensor:camera>` though nothing declares their prefix, and so they are common.
fn with_prefixes_declared(text: String) -> String {
    let is_undeclared =
        |prefix: &&str| text.contains(&format!("<{prefix}:")) && !text.contains(&format!("xmlns:{prefix}"));
    let prefixes = ["xacro", "sensor", "controller", "interface"].into_iter().filter(is_undeclared);
    let declarations: String = prefixes.map(|prefix| format!(" xmlns:{prefix}=\"{prefix}\"")).collect();
    text.replacen("<robot", &format!("<robot{declarations}"), 1)
}

fn expand(path: &Path) -> Result<String, InputError> {
    let whole_path = std::path::absolute(path).map_err(|error| files::unreadable(path, &error))?;

    let refusal = |why: String| {
        let remedy = "expand it yourself with `xacro FILE -o robot.urdf`, and give that file";
        InputError::new(format!("this xacro cannot be expanded: {}", printable(&why)), remedy)
            .at(path.display().to_string())
    };
    let processor = XacroProcessor::builder()
        .clear_extensions()
        .with_extension(Box::new(FindPackage(whole_path.clone())))
        .with_extension(Box::new(EnvExtension))
        .with_extension(Box::new(OptEnvExtension))
        .with_max_depth(MOST_NESTED_MACROS)
        .with_compat_all()
        .build();
    let text = processor.run(&whole_path).map_err(|error| refusal(error.to_string()))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(refusal(format!("it grows past the limit of {} KiB", MAX_BYTES / 1024)));
    }
    Ok(text)
}

/// Answers `$(find PACKAGE)` for the description at this path.
struct FindPackage(PathBuf);

impl ExtensionHandler for FindPackage {
    fn resolve(&self, command: &str, package: &str) -> Result<Option<String>, Box<dyn Error>> {
        if command != "find" {
            return Ok(None);
        }
        // A missing package matters only if a file is included from it, and that error then names it.
        let folder = package_folder(package.trim(), &self.0).unwrap_or_else(|| package.trim().into());
        Ok(Some(folder.display().to_string()))
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
