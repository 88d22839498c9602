//! Moves circles in a box, finds those that touch with a grid, and clusters them.
use std::hint::black_box;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default, PartialEq)]
struct Point([f32; 2]);

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|it| it * factor))
    }
}

impl Point {
    fn square(self) -> f32 {
        self.0.iter().map(|it| it * it).sum()
    }
}

struct Circle {
    centre: Point,
    speed: Point,
}

const CELLS: usize = 16;

fn step(circles: &mut [Circle], grid: &mut [Vec<usize>]) -> usize {
    grid.iter_mut().for_each(Vec::clear);
    for (index, Circle { centre, speed }) in circles.iter_mut().enumerate() {
        *centre = *centre + *speed * 0.05;
        for (place, pace) in centre.0.iter().zip(&mut speed.0) {
            if !(0.0..CELLS as f32).contains(place) {
                *pace = -pace.abs().copysign(*place);
            }
        }
        let [x, y] = centre.0.map(|it| (it as usize).min(CELLS - 1));
        grid[y * CELLS + x].push(index);
    }
    let pairs = grid.iter().flat_map(|cell| {
        (0..cell.len()).flat_map(move |a| cell[..a].iter().map(move |&b| (cell[a], b)))
    });
    pairs.filter(|&(a, b)| (circles[a].centre - circles[b].centre).square() < 0.1).count()
}

fn cluster(circles: &[Circle], means: &mut [Point; 5]) {
    let mut sums = [(Point::default(), 0); 5];
    for circle in circles {
        let distances = means.iter().map(|&mean| (mean - circle.centre).square()).enumerate();
        if let Some((nearest, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            sums[nearest] = (sums[nearest].0 + circle.centre, sums[nearest].1 + 1);
        }
    }
    *means = sums.map(|(sum, count)| sum * (1.0 / count.max(1) as f32));
}

fn main() {
    let point = |at: u32| Point([at * 7 % 61, at * 13 % 59].map(|it| it as f32 / 4.0));
    let circle = |at| Circle { centre: point(at), speed: point(at * 3) - Point([7.0; 2]) };
    let mut circles = Vec::from_iter((0..black_box(600)).map(circle));
    let (mut grid, mut means, mut touches) =
        (vec![Vec::new(); CELLS * CELLS], [1, 2, 3, 4, 5].map(point), 0);
    for _ in 0..50 {
        touches += step(&mut circles, &mut grid);
        cluster(&circles, &mut means);
    }
    println!("{touches} {:.1}", means[0].square());
}
