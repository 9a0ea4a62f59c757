//! Finds the files that a description names. No ROS is needed, since a package is looked for around the description.

use std::path::{Path, PathBuf};

use crate::base::document::files;

const MANIFEST_LIMIT: u64 = 1 << 20;

/// The folder of the ROS package with this name: one that holds `description`, or one beside such a folder.
pub(super) fn package_folder(name: &str, description: &Path) -> Option<PathBuf> {
    let is_the_package = |folder: &Path| {
        let manifest = files::read_text(&folder.join("package.xml"), MANIFEST_LIMIT).unwrap_or_default();
        folder.ends_with(name) || manifest.contains(&format!("<name>{name}</name>"))
    };
    let around = || description.ancestors().skip(1);
    let beside = || around().map(|folder| folder.join(name)).find(|folder| folder.is_dir());
    around().find(|folder| is_the_package(folder)).map(Path::to_owned).or_else(beside)
}

/// The file that a mesh's `filename` stands for, if there is one.
pub(super) fn mesh_file(filename: &str, description: &Path) -> Option<PathBuf> {
    let filename = filename.replace('\\', "/");
    let mut candidates = Vec::new();
    match filename.strip_prefix("package://").and_then(|rest| rest.split_once('/')) {
        Some((package, inside)) => {
            candidates.extend(package_folder(package, description).map(|folder| folder.join(inside)));
            // A package that was downloaded as an archive has a folder of another name.
            candidates.extend(description.ancestors().skip(1).take(3).map(|folder| folder.join(inside)));
        }
        None => candidates.push(description.with_file_name("").join(filename.trim_start_matches("file://"))),
    }
    candidates.into_iter().find(|path| path.is_file())
}
