//! A whole description, read and checked.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use super::{
    links::{LinkReader, UrdfLink},
    placement::Placement,
    source::{self, UrdfText},
    tree::{self, JointMotion},
    xml::XmlFile,
};
use crate::base::document::InputError;

#[derive(Debug)]
pub struct Description {
    pub path: PathBuf,
    /// The plain URDF, with any xacro expanded.
    pub text: String,
    /// The root comes first, and every link after its parent.
    pub links: Vec<UrdfLink>,
    /// What had to be guessed, each as a sentence.
    pub warnings: Vec<String>,
}

impl Description {
    pub fn read(path: &Path) -> Result<Arc<Self>, InputError> {
        Self::parse(path, source::read(path)?)
    }

    pub fn is_named_like_one(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("urdf") || ending.eq_ignore_ascii_case("xacro"))
    }

    /// For a description that is already at hand. Its meshes are looked for around `path`.
    pub fn from_text(path: &Path, text: String) -> Result<Arc<Self>, InputError> {
        Self::parse(path, UrdfText { name: path.display().to_string(), text })
    }

    /// Tuning and the form read one scene many times over, so the last description is kept with its meshes' surfaces.
    fn parse(path: &Path, urdf: UrdfText) -> Result<Arc<Self>, InputError> {
        static LAST: Mutex<Option<Arc<Description>>> = Mutex::new(None);
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = last.as_ref().filter(|known| known.path == path && known.text == urdf.text) {
            return Ok(known.clone());
        }
        let (links, warnings) = read_links(XmlFile { name: &urdf.name, text: &urdf.text }, &path)?;
        Ok(last.insert(Arc::new(Self { path, text: urdf.text, links, warnings })).clone())
    }

    /// Where each link lies in the root's frame. `value_of` gives the value of the joint of a link that is a driver.
    pub fn placements(&self, value_of: impl Fn(usize) -> f64) -> Vec<Placement> {
        let mut placements: Vec<Placement> = Vec::with_capacity(self.links.len());
        for UrdfLink { joint, .. } in &self.links {
            let parent = joint.parent.map(|parent| placements[parent]).unwrap_or_default();
            placements.push(parent.then(&joint.placement(value_of(joint.driver))));
        }
        placements
    }

    /// A link and all that it hangs from, down to the root.
    pub fn ancestry(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| self.links[link].joint.parent)
    }

    pub fn hangs_from(&self, link: usize, ancestor: usize) -> bool {
        self.ancestry(link).any(|known| known == ancestor)
    }

    pub fn is_moving(&self, link: usize) -> bool {
        self.links[link].joint.motion != JointMotion::Fixed
    }

    /// The links whose joints move and mimic no other.
    pub fn drivers(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&link| self.is_moving(link) && self.links[link].joint.driver == link)
    }

    /// The first link of the rigid body that this one is fixed to.
    pub fn body_of(&self, link: usize) -> usize {
        self.ancestry(link).find(|&link| self.is_moving(link)).unwrap_or(0)
    }
}

fn read_links(file: XmlFile, path: &Path) -> Result<(Vec<UrdfLink>, Vec<String>), InputError> {
    let document = file.parse()?;
    let robot = document.root_element();
    if !robot.has_tag_name("robot") {
        return Err(file.error(
            robot,
            "this is not URDF, which starts with `<robot>`",
            "give the robot's .urdf or .xacro",
        ));
    }
    let tree = tree::read(file, robot)?;
    if tree.iter().all(|(_, joint)| joint.motion == JointMotion::Fixed) {
        let remedy = "give the file of the whole arm; a xacro that only defines a macro needs the file that calls it";
        return Err(file.error(robot, "this robot has no joint that moves", remedy));
    }
    let mut reader = LinkReader { file, path, triangles: 0, missing_meshes: Vec::new(), guessed_masses: Vec::new() };
    let mut links = Vec::new();
    for (index, (node, joint)) in tree.iter().enumerate() {
        let carried = tree.iter().filter(|(_, joint)| joint.parent == Some(index));
        let carried: Vec<_> = carried.map(|(_, joint)| joint.origin.origin).collect();
        links.push(reader.read(*node, joint.clone(), &carried)?);
    }
    let LinkReader { mut missing_meshes, guessed_masses, .. } = reader;
    missing_meshes.sort();
    missing_meshes.dedup();
    let mut warnings = Vec::new();
    if let [first, others @ ..] = &missing_meshes[..] {
        let more = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
        warnings.push(format!(
            "The mesh {first} is missing, is empty, or is not STL, OBJ or DAE{more}. A plain rod stands in for a link with no shape."
        ));
    }
    if !guessed_masses.is_empty() {
        warnings.push(format!(
            "These links have no mass, so it is guessed from their size: {}.",
            guessed_masses.join(", ")
        ));
    }
    Ok((links, warnings))
}
