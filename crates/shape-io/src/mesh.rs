//! Triangle meshes in OBJ and STL files.

use std::fmt::Write;
use std::io::Cursor;
use std::path::Path;

use crate::disk::read_bytes;
use crate::error::with_path;
use crate::{Error, NamedFile, Result, limits, write_file};

/// The extensions of the mesh files that can be read.
pub const MESH_EXTENSIONS: &[&str] = &["obj", "stl"];

/// A surface as a file holds it. It need not be closed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Points as `x, y, z`.
    pub vertices: Vec<[f64; 3]>,
    /// The three vertices of each triangle, counted from 0.
    pub triangles: Vec<[u32; 3]>,
}

/// Reads an OBJ file, or an STL file in text or binary.
///
/// All objects in the file make one mesh, and polygons become triangles. Materials, normals, lines
/// and points are left.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    let path = path.as_ref();
    with_path(path, || {
        let bytes = read_bytes(path)?;
        let is_stl = NamedFile::new(path).has_extension(&["stl"]);
        let mesh = if is_stl { parse_stl(bytes)? } else { parse_obj(&bytes)? };
        if mesh.triangles.is_empty() {
            return Err(Error::invalid("the mesh has no faces"));
        }
        match mesh.vertices.iter().find(|vertex| !vertex.iter().all(|value| value.is_finite())) {
            Some(vertex) => Err(Error::invalid(format!("the vertex {vertex:?} is not finite"))),
            None => Ok(mesh),
        }
    })
}

fn parse_obj(bytes: &[u8]) -> Result<Mesh> {
    // Only comments and names can hold more than ASCII, so a wrong letter there does no harm.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let corners = |kind| {
        text.lines()
            .filter_map(move |line| line.trim_start().strip_prefix(kind))
            .map(|rest| rest.split_whitespace().count())
    };
    limits::check(
        corners("f").map(|count| count.saturating_sub(2).max(1)).sum(),
        limits::TRIANGLES,
        "triangles",
    )?;
    limits::check(corners("v ").count(), 3 * limits::TRIANGLES, "vertices")?;
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        single_index: false,
    };
    let (objects, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))
            .map_err(|error| Error::invalid(format!("not a readable OBJ file: {error}")))?;
    let mut mesh = Mesh::default();
    for object in objects {
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend(object.mesh.positions.as_chunks().0);
        let triangles = object.mesh.indices.as_chunks().0.iter();
        mesh.triangles
            .extend(triangles.map(|triangle: &[u32; 3]| triangle.map(|index| first + index)));
    }
    Ok(mesh)
}

fn parse_stl(mut bytes: Vec<u8>) -> Result<Mesh> {
    const HEADER: usize = 84;
    const BYTES_PER_TRIANGLE: u64 = 50;
    // Some CAD programs start a binary file with `solid`, the mark of a text file. Its length tells.
    if let Some((&header, body)) = bytes.split_first_chunk::<HEADER>() {
        let count = u32::from_le_bytes([header[80], header[81], header[82], header[83]]);
        if body.len() as u64 == u64::from(count) * BYTES_PER_TRIANGLE {
            limits::check(count as usize, limits::TRIANGLES, "triangles")?;
            bytes[0] = 0;
        }
    }
    // The parser wants a name after `solid`, which many programs leave out.
    if bytes.starts_with(b"solid\n") || bytes.starts_with(b"solid\r") {
        bytes.insert(b"solid".len(), b' ');
    }
    let stl = stl_io::read_stl(&mut Cursor::new(bytes))
        .map_err(|error| Error::invalid(format!("not a readable STL file: {error}")))?;
    limits::check(stl.faces.len(), limits::TRIANGLES, "triangles")?;
    Ok(Mesh {
        vertices: stl.vertices.iter().map(|vertex| vertex.0.map(f64::from)).collect(),
        triangles: stl.faces.iter().map(|face| face.vertices.map(|index| index as u32)).collect(),
    })
}

/// Writes an OBJ file, atomically.
pub fn write_obj(
    path: impl AsRef<Path>,
    vertices: &[[f64; 3]],
    triangles: &[[u32; 3]],
) -> Result<()> {
    let mut text = String::new();
    for [x, y, z] in vertices.iter().map(|vertex| vertex.map(|value| value as f32)) {
        _ = writeln!(text, "v {x} {y} {z}");
    }
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|index| u64::from(index) + 1)) {
        _ = writeln!(text, "f {a} {b} {c}");
    }
    write_file(path, text)
}
