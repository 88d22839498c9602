//! Panics that unwind through destructors, iterators and closures, and are caught.

use std::panic;

struct Guard(&'static str, u32);

impl Drop for Guard {
    fn drop(&mut self) {
        println!("dropped {} {}", self.0, self.1);
    }
}

fn inner(n: u32) -> u32 {
    let _guard = Guard("inner", n);
    [10, 20, 30][n as usize]
}

fn middle(n: u32) -> u32 {
    let guards: Vec<_> = (0..2).map(|index| Guard("middle", index)).collect();
    guards.iter().map(|guard| guard.1 + inner(n)).sum()
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    for n in 0..5 {
        match panic::catch_unwind(|| middle(n)) {
            Ok(sum) => println!("{n} gave {sum}"),
            Err(_) => println!("{n} panicked"),
        }
    }
}
