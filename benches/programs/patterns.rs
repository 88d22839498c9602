//! Compiles a regular expression to a program, runs that over lines of text, and compares two lists of lines.
use std::hint::black_box;

enum Step {
    Byte(u8),
    Within(u8, u8),
    Fork(usize, usize),
    Accept,
}

fn compile(pattern: &str) -> Vec<Step> {
    let (mut steps, mut bytes) = (Vec::new(), pattern.bytes().peekable());
    while let Some(byte) = bytes.next() {
        let step = match byte {
            b'.' => Step::Within(0, 255),
            b'#' => Step::Within(b'0', b'9'),
            b'@' => Step::Within(b'a', b'z'),
            byte => Step::Byte(byte),
        };
        let at = steps.len();
        match bytes.next_if(|it| b"*+".contains(it)) {
            Some(b'*') => {
                steps.extend([Step::Fork(at + 1, at + 3), step, Step::Fork(at + 1, at + 3)])
            }
            Some(_) => steps.extend([step, Step::Fork(at, at + 2)]),
            None => steps.push(step),
        }
    }
    steps.push(Step::Accept);
    steps
}

fn matches(steps: &[Step], line: &str) -> bool {
    let (mut now, mut next, mut seen) = (vec![0], Vec::new(), vec![usize::MAX; steps.len()]);
    for (place, byte) in line.bytes().map(Some).chain([None]).enumerate() {
        while let Some(at) = now.pop() {
            if std::mem::replace(&mut seen[at], place) == place {
                continue;
            }
            match steps[at] {
                Step::Byte(wanted) if byte == Some(wanted) => next.push(at + 1),
                Step::Within(low, high) if byte.is_some_and(|it| (low..=high).contains(&it)) => {
                    next.push(at + 1)
                }
                Step::Fork(first, second) => now.extend([first, second]),
                Step::Accept if byte.is_none() => return true,
                _ => {}
            }
        }
        std::mem::swap(&mut now, &mut next);
    }
    false
}

fn shared(old: &[&str], new: &[&str]) -> u32 {
    let mut row = vec![0; new.len() + 1];
    for line in old {
        let mut corner = 0;
        for (at, other) in new.iter().enumerate() {
            let best = if line == other { corner + 1 } else { row[at].max(row[at + 1]) };
            corner = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[new.len()]
}

fn main() {
    let line = |at: u32| {
        format!(
            "{} {}={}\n",
            ["let", "const", "static"][at as usize % 3],
            "name".repeat(at as usize % 4),
            at * 37 % 101
        )
    };
    let text = String::from_iter((0..black_box(600)).map(line));
    let lines = Vec::from_iter(text.lines());
    let count = |pattern| {
        let steps = compile(pattern);
        lines.iter().filter(|line| matches(&steps, line)).count()
    };
    let counts = ["@+ @+=#+", ".*na.*=1#*", "c.*t.*"].map(count);
    println!("{counts:?} {}", shared(&lines[..300], &lines[200..]));
}
