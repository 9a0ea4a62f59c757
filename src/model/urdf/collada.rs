//! Reads the triangles of a DAE file.
//!
//! `mesh-loader` has a reader too, but it nests the nodes' transforms the wrong way round, and panics on a bad index.

use std::collections::BTreeMap;

use glam::{DMat4, DVec3};
use roxmltree::Node;

use super::{
    triangles::{MOST_TRIANGLES, Triangles, too_many_triangles},
    xml::{XmlFile, child, children},
};
use crate::base::document::InputError;

/// Nodes can place each other, so a small file could ask for any number of them.
const MOST_NODES: usize = 20_000;
const EXPORT_AGAIN: &str = "export it again";

struct ColladaReader<'n, 'i> {
    file: XmlFile<'i>,
    by_id: BTreeMap<&'n str, Node<'n, 'i>>,
    parts: Vec<Triangles>,
    triangles: usize,
}

/// The triangles in metres. As in ROS, the file's `up_axis` is ignored.
pub(super) fn read(file: XmlFile) -> Result<Vec<Triangles>, InputError> {
    let document = file.parse()?;
    let root = document.root_element();
    let by_id = root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let mut reader = ColladaReader { file, by_id, parts: Vec::new(), triangles: 0 };
    let unit = child(root, "asset").and_then(|asset| child(asset, "unit"));
    let metres = unit.map(|unit| file.number(unit, "meter")).transpose()?.flatten().unwrap_or(1.0);
    let scene = root.descendants().find(|node| node.has_tag_name("visual_scene"));
    let scene = scene.ok_or_else(|| file.error(root, "this mesh has no `visual_scene`", EXPORT_AGAIN))?;
    let mut waiting = vec![(scene, DMat4::from_scale(DVec3::splat(metres)))];
    for _ in 0..MOST_NODES {
        let Some((node, outer)) = waiting.pop() else { return Ok(reader.parts) };
        let transform =
            node.children().try_fold(outer, |so_far, inner| Ok::<_, InputError>(so_far * reader.transform(inner)?))?;
        waiting.extend(children(node, "node").map(|inner| (inner, transform)));
        waiting.extend(
            children(node, "instance_node").filter_map(|inner| Some((reader.target(inner, "url")?, transform))),
        );
        children(node, "instance_geometry").try_for_each(|instance| reader.place(instance, transform))?;
    }
    Err(file.error(scene, format!("this mesh has more nodes than the limit of {MOST_NODES}"), "join its parts"))
}

impl<'n, 'i> ColladaReader<'n, 'i> {
    /// The element that an attribute points to.
    fn target(&self, node: Node, key: &str) -> Option<Node<'n, 'i>> {
        self.by_id.get(node.attribute(key)?.trim_start_matches('#')).copied()
    }

    fn numbers<Number: std::str::FromStr>(&self, node: Node) -> Result<Vec<Number>, InputError> {
        let numbers = node.text().unwrap_or_default().split_whitespace().map(|word| word.parse().ok());
        numbers
            .collect::<Option<_>>()
            .ok_or_else(|| self.file.error(node, "this list has a word that is no number", EXPORT_AGAIN))
    }

    /// What one element of a node does to all that is in the node.
    fn transform(&self, node: Node) -> Result<DMat4, InputError> {
        let tag = node.tag_name().name();
        if !["matrix", "translate", "rotate", "scale"].contains(&tag) {
            return Ok(DMat4::IDENTITY);
        }
        Ok(match (tag, &self.numbers(node)?[..]) {
            ("matrix", rows) if rows.len() == 16 => DMat4::from_cols_slice(rows).transpose(),
            ("translate", &[x, y, z]) => DMat4::from_translation(DVec3::new(x, y, z)),
            ("scale", &[x, y, z]) => DMat4::from_scale(DVec3::new(x, y, z)),
            ("rotate", &[x, y, z, degrees]) => {
                DMat4::from_axis_angle(DVec3::new(x, y, z).normalize_or(DVec3::Z), degrees.to_radians())
            }
            _ => {
                return Err(self.file.error(
                    node,
                    format!("this `{tag}` has the wrong number of values"),
                    EXPORT_AGAIN,
                ));
            }
        })
    }

    fn place(&mut self, instance: Node, transform: DMat4) -> Result<(), InputError> {
        let Some(mesh) = self.target(instance, "url").and_then(|geometry| child(geometry, "mesh")) else {
            return Ok(());
        };
        let is_position = |input: &Node| input.attribute("semantic") == Some("POSITION");
        let source = child(mesh, "vertices").and_then(|vertices| children(vertices, "input").find(is_position));
        let Some(array) = source.and_then(|input| child(self.target(input, "source")?, "float_array")) else {
            return Ok(());
        };
        let places: Vec<DVec3> = self
            .numbers(array)?
            .chunks_exact(3)
            .map(|xyz| transform.transform_point3(DVec3::from_slice(xyz)))
            .collect();
        for faces in
            mesh.children().filter(|node| ["triangles", "polylist", "polygons"].contains(&node.tag_name().name()))
        {
            let mut corners = self.corners(faces, &places)?;
            if transform.determinant() < 0.0 {
                corners.iter_mut().for_each(|triangle| triangle.reverse());
            }
            self.triangles += corners.len();
            if self.triangles > MOST_TRIANGLES {
                return Err(too_many_triangles().at(self.file.name));
            }
            self.parts.push(Triangles { corners, colour: self.colour(instance, faces) });
        }
        Ok(())
    }

    /// Each corner has an index for every input, of which that of its place is one. A polygon is cut into a fan.
    fn corners(&self, faces: Node, places: &[DVec3]) -> Result<Vec<[DVec3; 3]>, InputError> {
        let offset_of =
            |input: Node| input.attribute("offset").and_then(|text| text.parse::<u8>().ok()).map_or(0, usize::from);
        let stride = children(faces, "input").map(offset_of).max().unwrap_or(0) + 1;
        let offset =
            children(faces, "input").find(|input| input.attribute("semantic") == Some("VERTEX")).map_or(0, offset_of);
        let mut triangles = Vec::new();
        for list in children(faces, "p") {
            let indices: Vec<usize> = self.numbers(list)?;
            let all: Option<Vec<DVec3>> =
                indices.chunks_exact(stride).map(|corner| places.get(corner[offset]).copied()).collect();
            let all =
                all.ok_or_else(|| self.file.error(list, "a face has a corner that the mesh lacks", EXPORT_AGAIN))?;
            let sizes = match child(faces, "vcount") {
                Some(counts) => self.numbers(counts)?,
                None if faces.has_tag_name("triangles") => vec![3; all.len() / 3],
                None => vec![all.len()],
            };
            let mut rest = &all[..];
            for size in sizes {
                if let Some([first, others @ ..]) = rest.split_off(..size) {
                    triangles.extend(others.array_windows().map(|&[second, third]| [*first, second, third]));
                }
            }
        }
        Ok(triangles)
    }

    fn colour(&self, instance: Node, faces: Node) -> Option<[f32; 3]> {
        let is_its_binding = |node: &Node| {
            node.has_tag_name("instance_material") && node.attribute("symbol") == faces.attribute("material")
        };
        let material = self.target(instance.descendants().find(is_its_binding)?, "target")?;
        let effect = self.target(child(material, "instance_effect")?, "url")?;
        let diffuse = effect.descendants().find(|node| node.has_tag_name("diffuse"))?;
        self.numbers(child(diffuse, "color")?).ok()?.first_chunk().copied()
    }
}
