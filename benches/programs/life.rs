// Runs the game of life on a grid, and floods its empty regions with a queue.
use std::collections::VecDeque;
use std::hint::black_box;

const SIDE: usize = 48;
const AROUND: [(isize, isize); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

type Grid = [[bool; SIDE]; SIDE];

fn neighbours(y: usize, x: usize) -> impl Iterator<Item = (usize, usize)> {
    let moved = move |&(dy, dx)| Some((y.checked_add_signed(dy)?, x.checked_add_signed(dx)?));
    AROUND.iter().filter_map(moved).filter(|&(y, x)| y < SIDE && x < SIDE)
}

fn step(grid: &Grid) -> Grid {
    let mut next = [[false; SIDE]; SIDE];
    for (y, row) in next.iter_mut().enumerate() {
        for (x, cell) in row.iter_mut().enumerate() {
            let count = neighbours(y, x).filter(|&(y, x)| grid[y][x]).count();
            *cell = matches!((grid[y][x], count), (true, 2) | (_, 3));
        }
    }
    next
}

fn regions(mut seen: Grid) -> usize {
    let (mut count, mut queue) = (0, VecDeque::new());
    for start in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (y, x))) {
        if !std::mem::replace(&mut seen[start.0][start.1], true) {
            count += 1;
            queue.push_back(start);
        }
        while let Some((y, x)) = queue.pop_front() {
            queue.extend(
                neighbours(y, x).filter(|&(y, x)| !std::mem::replace(&mut seen[y][x], true)),
            );
        }
    }
    count
}

fn main() {
    let seed = black_box(37);
    let mut grid: Grid =
        std::array::from_fn(|y| std::array::from_fn(|x| (x * x + y * seed + x * y) % 7 < 3));
    let mut total = 0;
    for _ in 0..black_box(20) {
        grid = step(&grid);
        total += regions(grid);
    }
    println!("{total}");
}
