//! Seeded damage to texts, for testing that readers neither panic nor hang.

use std::panic::{RefUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Gives `check` damaged copies of `samples`: `rounds` of them, and then more until the seconds in
/// `MEETPOINT_FUZZ_SECONDS` have passed. `words` are spliced in besides the samples' own.
///
/// `check` returns whether the text was accepted.
///
/// # Panics
///
/// If `check` does, showing the text. Also if it accepts all or none, which would mean that the
/// damage misses the reader's error paths or everything behind them.
pub fn fuzz(
    samples: &[&str],
    words: &[&str],
    rounds: usize,
    check: impl Fn(&str) -> bool + RefUnwindSafe,
) {
    let seconds = std::env::var("MEETPOINT_FUZZ_SECONDS")
        .map_or(0, |seconds| seconds.parse().expect("a whole number of seconds"));
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut mutator = Mutator { rng, samples, words };
    let (mut tried, mut accepted) = (0, 0);
    while tried < rounds || Instant::now() < deadline {
        let text = mutator.damaged_sample();
        let verdict = catch_unwind(|| check(&text));
        accepted += usize::from(verdict.unwrap_or_else(|_| panic!("round {tried} read:\n{text}")));
        tried += 1;
    }
    println!("{accepted} of {tried} damaged texts were accepted");
    assert!(0 < accepted && accepted < tried);
}

struct Mutator<'a> {
    rng: TestRng,
    samples: &'a [&'a str],
    words: &'a [&'a str],
}

/// What tends to upset any reader.
const AWKWARD: &[&str] = &[
    "\n",
    "\r\n",
    "\t",
    " ",
    "\0",
    "\"",
    "'",
    "\\",
    "(",
    ")",
    "{",
    "}",
    "<",
    ">",
    ",",
    ":",
    ";",
    "#",
    "%",
    "-",
    ".",
    "é",
    "\u{feff}",
    "\u{1f980}",
    "0",
    "4000000000",
    "99999999999999999999999",
];

impl<'a> Mutator<'a> {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick(&mut self, from: &[&'a str]) -> &'a str {
        from[self.below(from.len())]
    }

    fn damaged_sample(&mut self) -> String {
        let mut text = self.pick(self.samples).as_bytes().to_vec();
        for _ in 0..=self.below(4) {
            self.damage(&mut text);
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    fn damage(&mut self, text: &mut Vec<u8>) {
        let at = self.below(text.len() + 1);
        let donor = self.pick(self.samples).as_bytes();
        let from = self.below(donor.len() + 1);
        let (in_word, in_line) = (|byte: u8| byte.is_ascii_alphanumeric(), |byte| byte != b'\n');
        let (range, new) = match self.below(10) {
            0 => (at..text.len(), Vec::new()),
            1 => (at..text.len().min(at + self.below(40)), Vec::new()),
            2 => (at..text.len().min(at + 1), vec![self.below(256) as u8]),
            3 => (at..at, self.pick(AWKWARD).into()),
            4 => (at..at, donor[from..donor.len().min(from + self.below(200))].to_vec()),
            5 => (run_around(text, at, in_word), self.pick(self.words).into()),
            6 => (run_around(text, at, in_word), donor[run_around(donor, from, in_word)].to_vec()),
            7 => (run_around(text, at, in_line), donor[run_around(donor, from, in_line)].to_vec()),
            8 => (run_around(text, at, in_line), Vec::new()),
            // Another small number rewires a register or an edge, and keeps the syntax whole.
            _ => {
                let digit = text[at..].iter().position(u8::is_ascii_digit).map_or(at, |n| at + n);
                (digit..text.len().min(digit + 1), self.below(10).to_string().into())
            }
        };
        text.splice(range, new);
    }
}

/// The longest run of accepted bytes that touches `at`.
fn run_around(text: &[u8], at: usize, accept: impl Fn(u8) -> bool) -> std::ops::Range<usize> {
    let before = text[..at].iter().rev().take_while(|&&byte| accept(byte)).count();
    let after = text[at..].iter().take_while(|&&byte| accept(byte)).count();
    at - before..at + after
}

/// The same text in other forms that people's files take, each with a name.
pub fn variants(text: &str) -> Vec<(&'static str, String)> {
    let each_line = |change: fn(&str) -> String| text.lines().map(change).collect::<String>();
    vec![
        ("CRLF", text.replace('\n', "\r\n")),
        ("a byte-order mark", format!("\u{feff}{text}")),
        ("trailing blanks", each_line(|line| format!("{line} \t\n"))),
        ("no last newline", text.trim_end().to_owned()),
        ("blank lines", each_line(|line| format!("\n{line}\n"))),
        ("tabs for spaces", text.replace("  ", "\t").replace(", ", ",\t")),
        ("spaces for tabs", text.replace('\t', "    ")),
    ]
}
