//! The shapes and the masses of a description's links.

use std::path::Path;

use glam::DVec3;
use roxmltree::Node;

use super::{
    mesh, packages,
    solid::{Geometry, Solid},
    surface::Surface,
    tree::{LONGEST_LINK, USE_METRES, UrdfJoint, label_of},
    xml::{MM_PER_METRE, XmlFile, child, children, printable},
};
use crate::base::{
    document::InputError,
    units::{Grams, Mm},
};

/// What a link with no `inertial` is taken to weigh for each millimetre of its length. A guess, for printed plastic
/// with a servo in it.
const GRAMS_PER_MM: f64 = 0.4;
/// This many triangles are read for all the links together.
const MOST_TRIANGLES: usize = 4_000_000;

#[derive(Clone, Debug)]
pub struct UrdfLink {
    pub name: String,
    pub label: &'static str,
    pub joint: UrdfJoint,
    pub mass: Grams,
    pub centre_of_mass: DVec3,
    /// What a picture shows.
    pub solids: Vec<Solid>,
    /// What collides.
    pub surface: Surface,
    /// Its mesh is missing, so plain rods stand in for it.
    pub is_stand_in: bool,
}

pub(super) struct LinkReader<'a> {
    pub file: XmlFile<'a>,
    pub path: &'a Path,
    pub triangles: usize,
    pub missing_meshes: Vec<String>,
    pub guessed_masses: Vec<&'static str>,
}

impl LinkReader<'_> {
    /// `carried` has the places of the joints that stand on this link.
    pub fn read(&mut self, node: Node, joint: UrdfJoint, carried: &[DVec3]) -> Result<UrdfLink, InputError> {
        let name = self.file.attribute(node, "name")?;
        let visible = self.solids(node, "visual")?;
        let hard = self.solids(node, "collision")?;
        let has_shapes = child(node, "visual").or(child(node, "collision")).is_some();
        let is_stand_in = has_shapes && visible.is_empty() && hard.is_empty();
        let solids = if is_stand_in {
            carried.iter().copied().map(Solid::rod_to).collect()
        } else if visible.is_empty() {
            hard.clone()
        } else {
            visible
        };
        let surface = self.surface(node, if hard.is_empty() { &solids } else { &hard })?;
        let label = label_of(name);
        let (mass, centre_of_mass) = self.mass(node)?.unwrap_or_else(|| {
            self.guessed_masses.extend((!surface.is_empty()).then_some(label));
            (Grams(2.0 * surface.radius * GRAMS_PER_MM), surface.centre)
        });
        Ok(UrdfLink { name: name.to_owned(), label, joint, mass, centre_of_mass, solids, surface, is_stand_in })
    }

    fn mass(&self, link: Node) -> Result<Option<(Grams, DVec3)>, InputError> {
        let Some(inertial) = child(link, "inertial") else { return Ok(None) };
        let Some(node) = child(inertial, "mass") else { return Ok(None) };
        let kilograms = self.file.number(node, "value")?.unwrap_or(0.0);
        if kilograms < 0.0 {
            return Err(self.file.error(node, "a mass cannot be negative", "write it in kilograms"));
        }
        Ok(Some((Grams(kilograms * 1000.0), self.file.origin(inertial)?.origin)))
    }

    fn surface(&mut self, link: Node, solids: &[Solid]) -> Result<Surface, InputError> {
        let mut triangles = Vec::new();
        for solid in solids {
            solid.triangles()?.into_iter().for_each(|part| triangles.extend(part.corners));
            if self.triangles + triangles.len() > MOST_TRIANGLES {
                let problem = format!("the links have more triangles than the limit of {MOST_TRIANGLES}");
                return Err(self.file.error(link, problem, "give them simpler `collision` shapes"));
            }
        }
        self.triangles += triangles.len();
        // A box with no size is how descriptions say that a link has no shape.
        triangles.retain(|[a, b, c]| a != b || b != c);
        if triangles.iter().flatten().any(|corner| corner.length() > LONGEST_LINK.0) {
            let problem = format!("this link's shape is larger than the limit of {LONGEST_LINK:.0}");
            return Err(self.file.error(link, problem, USE_METRES));
        }
        Ok(Surface::of_triangles(&triangles))
    }

    fn solids(&mut self, link: Node, tag: &str) -> Result<Vec<Solid>, InputError> {
        let mut solids = Vec::new();
        for node in children(link, tag) {
            let Some(shape) = child(node, "geometry").and_then(|geometry| geometry.first_element_child()) else {
                continue;
            };
            if let Some(geometry) = self.geometry(shape)? {
                solids.push(Solid { geometry, placement: self.file.origin(node)?, colour: self.colour(node) });
            }
        }
        Ok(solids)
    }

    /// None for a mesh that is missing.
    fn geometry(&mut self, shape: Node) -> Result<Option<Geometry>, InputError> {
        let file = self.file;
        let length = |key| {
            file.attribute(shape, key)?;
            let metres = file.number(shape, key)?.unwrap_or_default();
            if metres < 0.0 {
                return Err(file.error(shape, format!("a `{key}` cannot be negative"), USE_METRES));
            }
            Ok(Mm(metres * MM_PER_METRE))
        };
        Ok(Some(match shape.tag_name().name() {
            "box" => Geometry::Box(DVec3::from(file.numbers(shape, "size")?.unwrap_or_default()) * MM_PER_METRE),
            "cylinder" | "capsule" => Geometry::Cylinder { radius: length("radius")?, length: length("length")? },
            "sphere" => Geometry::Sphere(length("radius")?),
            "mesh" => {
                let filename = file.attribute(shape, "filename")?;
                let to_mm = DVec3::from(file.numbers(shape, "scale")?.unwrap_or([1.0; 3])) * MM_PER_METRE;
                let Some(file) = packages::mesh_file(filename, self.path).filter(|path| mesh::can_read(path)) else {
                    self.missing_meshes.push(printable(filename));
                    return Ok(None);
                };
                Geometry::Mesh { file, to_mm }
            }
            other => {
                return Err(file.error(
                    shape,
                    format!("there is no shape `{other}`"),
                    "use box, cylinder, sphere or mesh",
                ));
            }
        }))
    }

    /// A material has its colour in itself, or in another one of the same name.
    fn colour(&self, visual: Node) -> Option<[f32; 3]> {
        let material = child(visual, "material")?;
        let is_namesake =
            |other: &Node| other.has_tag_name("material") && other.attribute("name") == material.attribute("name");
        let namesakes = visual.document().descendants().filter(is_namesake);
        let colour = [material].into_iter().chain(namesakes).find_map(|material| child(material, "color"))?;
        let [red, green, blue, _] = self.file.numbers(colour, "rgba").ok()??;
        Some([red, green, blue].map(|level| level.clamp(0.0, 1.0) as f32))
    }
}
