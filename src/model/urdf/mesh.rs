//! Reads STL, OBJ and DAE files.

use std::{io, path::Path};

use glam::{DVec3, Vec3};

use super::{
    collada,
    triangles::{MOST_TRIANGLES, SIMPLIFY, Triangles, too_many_triangles},
    xml::{XmlFile, printable},
};
use crate::base::document::{InputError, files};

const MAX_BYTES: u64 = 64 << 20;

pub(super) fn can_read(path: &Path) -> bool {
    // A repository that was fetched without Git LFS has a few lines of text in place of each mesh.
    let is_a_stub = files::read_bytes(path, 1024)
        .is_ok_and(|bytes| bytes.is_empty() || bytes.starts_with(b"version https://git-lfs"));
    ["stl", "obj", "dae"].contains(&extension(path).as_str()) && !is_a_stub
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The triangles in the file's own units.
pub(super) fn read(path: &Path) -> Result<Vec<Triangles>, InputError> {
    let name = printable(&path.display().to_string());
    let bytes = files::read_bytes(path, MAX_BYTES).map_err(|error| error.also(format!("If it is, {SIMPLIFY}")))?;
    let mut parts = match extension(path).as_str() {
        "dae" => collada::read(XmlFile { name: &name, text: &files::decode(&bytes) })?,
        "stl" => parts_of(mesh_loader::stl::from_slice(&bytes)).map_err(|error| error.at(name))?,
        _ => {
            // An OBJ's materials are in a file of their own, and the description's colour stands in for them.
            let no_materials = |_: &Path| Err::<Vec<u8>, _>(io::ErrorKind::NotFound.into());
            parts_of(mesh_loader::obj::from_slice(&bytes, None, no_materials)).map_err(|error| error.at(name))?
        }
    };
    parts.iter_mut().for_each(|part| part.corners.retain(|corners| corners.iter().all(|corner| corner.is_finite())));
    Ok(parts)
}

fn parts_of(loaded: io::Result<mesh_loader::Scene>) -> Result<Vec<Triangles>, InputError> {
    let broken =
        |error: io::Error| InputError::new(printable(&format!("this mesh is broken: {error}")), "export it again");
    let meshes = loaded.map_err(broken)?.meshes;
    if meshes.iter().map(|mesh| mesh.faces.len()).sum::<usize>() > MOST_TRIANGLES {
        return Err(too_many_triangles());
    }
    let part = |mesh: &mesh_loader::Mesh| {
        let corner = |number: u32| Some(Vec3::from(*mesh.vertices.get(number as usize)?).as_dvec3());
        let triangle = |&[a, b, c]: &[u32; 3]| -> Option<[DVec3; 3]> { Some([corner(a)?, corner(b)?, corner(c)?]) };
        Triangles { corners: mesh.faces.iter().filter_map(triangle).collect(), colour: None }
    };
    Ok(meshes.iter().map(part).collect())
}
