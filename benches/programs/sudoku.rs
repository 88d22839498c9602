//! Solves a Sudoku by search, and floods a maze.
use std::collections::VecDeque;
use std::hint::black_box;

type Grid = [[u8; 9]; 9];

fn choices(grid: &Grid, row: usize, column: usize) -> u16 {
    let (top, left) = (row / 3 * 3, column / 3 * 3);
    let square = grid[top..top + 3].iter().flat_map(|it| &it[left..left + 3]);
    let seen = grid[row].iter().chain(grid.iter().map(|it| &it[column])).chain(square);
    !seen.fold(0, |mask, &digit| mask | 1 << digit) & 0x3fe
}

fn solve(grid: &mut Grid, steps: &mut u32) -> bool {
    *steps += 1;
    let open = (0..81).map(|at| (at / 9, at % 9)).filter(|&(row, column)| grid[row][column] == 0);
    let Some((row, column)) =
        open.min_by_key(|&(row, column)| choices(grid, row, column).count_ones())
    else {
        return true;
    };
    let mask = choices(grid, row, column);
    for digit in (1..=9).filter(|digit| mask >> digit & 1 == 1) {
        grid[row][column] = digit;
        if *steps < 1500 && solve(grid, steps) {
            return true;
        }
    }
    grid[row][column] = 0;
    false
}

fn flood(size: usize) -> Option<u32> {
    let is_wall = |x: usize, y: usize| (x * 31 + y * 17 + x * y) % 7 == 3;
    let (mut far, mut queue) = (vec![vec![None; size]; size], VecDeque::from([(0usize, 0usize)]));
    far[0][0] = Some(0u32);
    while let Some((x, y)) = queue.pop_front() {
        for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            let (Some(nx), Some(ny)) = (x.checked_add_signed(dx), y.checked_add_signed(dy)) else {
                continue;
            };
            if nx < size && ny < size && !is_wall(nx, ny) && far[ny][nx].is_none() {
                far[ny][nx] = far[y][x].map(|it| it + 1);
                queue.push_back((nx, ny));
            }
        }
    }
    far.into_iter().flatten().flatten().max()
}

fn main() {
    let text = black_box(
        "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..",
    );
    let (mut grid, mut steps) = (Grid::default(), 0);
    for (cell, letter) in grid.iter_mut().flatten().zip(text.chars()) {
        *cell = letter.to_digit(10).unwrap_or(0) as u8;
    }
    println!("{} {steps} {:?}", solve(&mut grid, &mut steps), flood(black_box(300)));
}
