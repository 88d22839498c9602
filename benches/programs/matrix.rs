// Multiplies, transposes and factorises matrices that are indexed through an operator.
use std::hint::black_box;
use std::ops::{Index, IndexMut};

#[derive(Clone)]
struct Matrix {
    side: usize,
    cells: Vec<f64>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.side + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.side + column]
    }
}

impl Matrix {
    fn new(side: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        Self { side, cells: (0..side * side).map(|at| cell(at / side, at % side)).collect() }
    }

    fn times(&self, other: &Self) -> Self {
        Self::new(self.side, |i, j| (0..self.side).map(|k| self[(i, k)] * other[(k, j)]).sum())
    }

    fn determinant(mut self) -> f64 {
        for pivot in 0..self.side {
            for row in pivot + 1..self.side {
                let factor = self[(row, pivot)] / self[(pivot, pivot)];
                for column in pivot..self.side {
                    self[(row, column)] -= factor * self[(pivot, column)];
                }
            }
        }
        (0..self.side).map(|at| self[(at, at)]).product()
    }
}

fn main() {
    let a =
        Matrix::new(black_box(60), |i, j| if i == j { 1.0 } else { 0.1 / (1 + i + 2 * j) as f64 });
    let transposed = Matrix::new(a.side, |i, j| a[(j, i)]);
    let square = a.times(&transposed);
    println!("{:.6} {:.6}", square.times(&a).determinant(), square.determinant());
}
