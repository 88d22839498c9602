//! Keeps words in a trie of boxes, in shared lists and in a sorted vector, and wraps them into lines.
use std::hint::black_box;
use std::rc::Rc;

#[derive(Default)]
struct Trie {
    children: [Option<Box<Trie>>; 8],
    count: u32,
}

impl Trie {
    fn add(&mut self, word: &str) {
        let mut at = self;
        for letter in word.bytes() {
            at = at.children[usize::from(letter - b'a')].get_or_insert_default();
        }
        at.count += 1;
    }

    fn most(&self) -> u32 {
        self.children.iter().flatten().map(|it| it.most()).fold(self.count, u32::max)
    }
}

struct Link(usize, Option<Rc<Link>>);

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => {
                line.extend([" ", &word.to_ascii_uppercase()])
            }
            _ => lines.push(word.chars().rev().collect()),
        }
    }
    lines
}

fn main() {
    let word = |at: u32| {
        let bits = at.wrapping_mul(2_654_435_761);
        String::from_iter(
            (0..2 + bits % 4).map(|place| char::from(b'a' + (bits >> (8 + 3 * place) & 7) as u8)),
        )
    };
    let text = Vec::from_iter((0..black_box(4000)).map(word)).join(" ");
    let (mut trie, mut sorted, mut heads) =
        (Trie::default(), Vec::new(), vec![None::<Rc<Link>>; 64]);
    for (at, word) in text.split_whitespace().enumerate() {
        trie.add(word);
        if let Err(place) = sorted.binary_search(&word) {
            sorted.insert(place, word);
        }
        heads[at % 64] = Some(Rc::new(Link(word.len(), heads[at * 5 % 61].clone())));
    }
    let length = |head: &Option<Rc<Link>>| {
        std::iter::successors(head.as_deref(), |it| it.1.as_deref()).map(|it| it.0).sum::<usize>()
    };
    println!(
        "{} {} {} {}",
        trie.most(),
        sorted.len(),
        heads.iter().map(length).sum::<usize>(),
        wrapped(&text, 60).len()
    );
}
