use shape_io::{Mesh, read_mesh, write_obj};

use crate::{Scratch, assert_fails};

pub(crate) const OBJ: &str = "# a square\r\nmtllib absent.mtl\r\no a\r\nv 0 0 0\r\nv 2 0 0\r\nv 2 3 0\r\n\
    v 0 3 0\r\nvn 0 0 1\r\nusemtl red\r\nf 1//1 2//1 3//1 -1//1\r\nl 1 2";
pub(crate) const STL: &str = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 4 0 0\n\
    vertex 0 3 0\nendloop\nendfacet\nendsolid\n";

/// The triangle of [`STL`], under a header that starts as a text file does.
pub(crate) fn binary_stl() -> Vec<u8> {
    let numbers = [0., 0., 1., 0., 0., 0., 4., 0., 0., 0., 3., 0.].map(f32::to_le_bytes);
    [format!("{:80}", "solid part").as_bytes(), &[1, 0, 0, 0], numbers.as_flattened(), &[0, 0]]
        .concat()
}

fn area(mesh: &Mesh) -> f64 {
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|i| mesh.vertices[i as usize]));
    corners
        .map(|[a, b, c]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0)
        .sum()
}

#[test]
fn obj_and_both_kinds_of_stl_read() {
    let scratch = Scratch::new();
    for (name, bytes) in
        [("a.obj", OBJ.as_bytes()), ("a.STL", STL.as_bytes()), ("b.stl", &binary_stl())]
    {
        let mesh = read_mesh(scratch.write(name, bytes)).unwrap();
        assert_eq!(area(&mesh), 6.0, "{name}");
        write_obj(scratch.path("out.obj"), &mesh.vertices, &mesh.triangles).unwrap();
        assert_eq!(read_mesh(scratch.path("out.obj")).unwrap(), mesh);
    }
}

#[test]
fn broken_meshes_are_refused() {
    let scratch = Scratch::new();
    let read = |text| read_mesh(scratch.write("a.obj", text));
    assert_fails(read("v 0 0 0\n"), "no faces");
    assert_fails(read("v 0 0 0\nf 1 2 3\n"), "not a readable OBJ");
    assert_fails(read("v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "not finite");
    assert_fails(read_mesh(scratch.write("a.stl", &binary_stl()[..100])), "not a readable STL");
}
