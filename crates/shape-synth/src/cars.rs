//! Cars as triangle meshes, with their silhouettes.
//!
//! Coordinates are metres: x forwards from the middle of the car, y up from the road, and z across. A mesh is
//! a closed body and four closed wheels that cut into it.

use std::f64::consts::TAU;

use ndarray::Array2;

use crate::canvas::{Canvas, Point};
use crate::random::Random;

/// Cross-sections along the body, and corners around a wheel.
const SECTIONS: usize = 48;
const WHEEL_CORNERS: usize = 20;

/// The width that a silhouette shows, in metres. Its height is half of that.
const FIELD: f64 = 6.0;

/// A kind of body. The first three are alike from behind, and in the front half of their sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Body {
    /// With a boot behind the cabin.
    Sedan,
    /// Short, with a sloping tail.
    Hatchback,
    /// With the roof carried to the tail.
    Estate,
    /// Tall, on large wheels.
    Suv,
    /// Tall, with an open bed behind the cabin.
    Pickup,
}

/// Where a car is seen from, by a distant camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// With the front to the picture's right.
    Side,
    /// From straight behind.
    Back,
}

/// One car.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Car {
    /// Its kind of body.
    pub body: Body,
    /// Points as `[x, y, z]`.
    pub vertices: Vec<[f64; 3]>,
    /// Indices into `vertices`, anticlockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// Cars that take each [`Body`] in turn, with random measures around those usual for it.
pub fn cars(count: usize, seed: u64) -> Vec<Car> {
    let mut random = Random::new(seed);
    let bodies = [Body::Sedan, Body::Hatchback, Body::Estate, Body::Suv, Body::Pickup];
    bodies
        .into_iter()
        .cycle()
        .take(count)
        .map(|body| Car::new(body, &Measures::random(body, &mut random)))
        .collect()
}

struct Measures {
    length: f64,
    width: f64,
    wheel_radius: f64,
    /// The heights of the floor and of the windows' lower edge.
    floor: f64,
    waist: f64,
    /// The top of the body from tail to nose, as x and height.
    profile: [Point; 8],
}

impl Measures {
    fn random(body: Body, random: &mut Random) -> Self {
        // Length, height, width and wheel radius; then, from the tail, the rear window's foot and top.
        let (sizes, rear_window) = match body {
            Body::Sedan => ([4.65, 1.46, 1.8, 0.32], [0.7, 1.4]),
            Body::Hatchback => ([4.05, 1.47, 1.78, 0.31], [0.12, 0.65]),
            Body::Estate => ([4.65, 1.48, 1.8, 0.32], [0.1, 0.42]),
            Body::Suv => ([4.6, 1.74, 1.89, 0.37], [0.1, 0.36]),
            Body::Pickup => ([5.15, 1.78, 1.89, 0.38], [1.7, 1.85]),
        };
        let size = random.around(1.0, 0.015);
        let [length, height, width, wheel_radius] =
            sizes.map(|usual| usual * size * random.around(1.0, 0.02));
        let (tail, nose) = (-length / 2.0, length / 2.0);
        let waist = height * random.around(0.65, 0.02);
        let [foot, top] = rear_window.map(|usual| tail + usual * random.around(1.0, 0.08));
        let bonnet = random.around(1.15, 0.08);
        let windscreen = random.around(0.72, 0.07);
        let profile = [
            [tail, 0.75 * waist],
            [tail + 0.07, 0.98 * waist],
            [foot, 1.03 * waist],
            [top.max(foot + 0.1), height * random.around(0.975, 0.008)],
            [nose - bonnet - windscreen, height],
            [nose - bonnet, waist],
            [nose - 0.2, waist * random.around(0.83, 0.03)],
            [nose, 0.6 * waist],
        ];
        Self {
            length,
            width,
            wheel_radius,
            floor: wheel_radius * random.around(0.65, 0.05),
            waist,
            profile,
        }
    }

    /// The ring of points around the body at `x`.
    fn section(&self, x: f64) -> Vec<[f64; 3]> {
        let segment =
            self.profile.windows(2).find(|ends| x <= ends[1][0]).unwrap_or(&self.profile[6..]);
        let ([x0, y0], [x1, y1]) = (segment[0], segment[1]);
        let top = y0 + (y1 - y0) * (x - x0) / (x1 - x0);
        let near_end = (2.0 * x / self.length).powi(8);
        let (half, floor) =
            (self.width / 2.0 * (1.0 - 0.2 * near_end), self.floor + 0.12 * near_end);
        let shoulder = self.waist.min(top - 0.08);
        // The windows lean inwards.
        let roof = half - 0.04 - 0.38 * (top - shoulder);
        let side = [
            [floor, half - 0.07],
            [floor + 0.08, half],
            [shoulder, half - 0.02],
            [top - 0.04, roof],
            [top, 0.6 * roof],
        ];
        let (left, right) =
            (side.iter().map(|&[y, z]| [x, y, -z]), side.iter().rev().map(|&[y, z]| [x, y, z]));
        left.chain(right).collect()
    }
}

impl Car {
    fn new(body: Body, measures: &Measures) -> Self {
        let mut car = Self { body, vertices: Vec::new(), triangles: Vec::new() };
        let x_of = |section: usize| measures.length * (section as f64 / SECTIONS as f64 - 0.5);
        car.add_tube((0..=SECTIONS).map(|section| measures.section(x_of(section))).collect());
        let (radius, half) = (measures.wheel_radius, measures.width / 2.0);
        for axle in [-0.29 * measures.length, 0.31 * measures.length] {
            for faces in [[-half, 0.24 - half], [half - 0.24, half]] {
                let rim = (0..WHEEL_CORNERS)
                    .map(|corner| (TAU * corner as f64 / WHEEL_CORNERS as f64).sin_cos());
                car.add_tube(
                    faces
                        .map(|z| {
                            rim.clone()
                                .map(|(sin, cos)| [axle + radius * cos, radius * (1.0 + sin), z])
                                .collect()
                        })
                        .into(),
                );
            }
        }
        car
    }

    /// Joins equal rings, each anticlockwise about the direction to the next, and caps both ends.
    fn add_tube(&mut self, rings: Vec<Vec<[f64; 3]>>) {
        let (first, corners) = (self.vertices.len() as u32, rings[0].len() as u32);
        let last = first + corners * (rings.len() as u32 - 1);
        for ring in (first..last).step_by(corners as usize) {
            for corner in 0..corners {
                let (a, b) = (ring + corner, ring + (corner + 1) % corners);
                self.triangles.extend([[a, b, b + corners], [a, b + corners, a + corners]]);
            }
        }
        for corner in 1..corners - 1 {
            self.triangles.extend([
                [first, first + corner + 1, first + corner],
                [last, last + corner, last + corner + 1],
            ]);
        }
        self.vertices.extend(rings.into_iter().flatten());
    }

    /// The outline from `view`, in a mask `width` pixels wide that shows 6 by 3 metres.
    pub fn silhouette(&self, view: View, width: usize) -> Array2<bool> {
        let mut canvas = Canvas::new((width.div_ceil(2), width), [0.0, 0.85], width as f64 / FIELD);
        let across = if view == View::Side { 0 } else { 2 };
        for triangle in &self.triangles {
            canvas.triangle(
                triangle
                    .map(|index| self.vertices[index as usize])
                    .map(|point| [point[across], point[1]]),
            );
        }
        canvas.mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn meshes_are_closed_and_face_outwards() {
        for car in cars(20, 1) {
            let edges: HashSet<_> =
                car.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            assert_eq!(edges.len(), 3 * car.triangles.len());
            assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
            let prism = |triangle: &[u32; 3]| {
                let [a, b, c] = triangle.map(|index| car.vertices[index as usize]);
                (a[2] + b[2] + c[2])
                    * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
                    / 6.0
            };
            let volume: f64 = car.triangles.iter().map(prism).sum();
            assert!((5.0..13.0).contains(&volume), "{:?}: {volume}", car.body);
        }
    }

    #[test]
    fn silhouettes_have_the_cars_length_and_width() {
        let car = &cars(1, 2)[0];
        for (view, axis) in [(View::Side, 0), (View::Back, 2)] {
            let columns = car
                .silhouette(view, 600)
                .columns()
                .into_iter()
                .filter(|column| column.iter().any(|&set| set))
                .count();
            let extent = 2.0 * car.vertices.iter().map(|point| point[axis]).fold(0.0, f64::max);
            assert!((columns as f64 / 100.0 - extent).abs() < 0.02);
        }
    }
}
