// Builds a Huffman code with a heap and boxed trees, and packs and unpacks a text with it.
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tree {
    Leaf(u8),
    Fork(Box<Tree>, Box<Tree>),
}

fn build(text: &[u8]) -> Option<Tree> {
    let mut counts = [0u32; 256];
    text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let leaves = (0..=255).zip(counts).filter(|&(_, count)| count > 0);
    let mut heap: BinaryHeap<_> =
        leaves.map(|(byte, count)| Reverse((count, Tree::Leaf(byte)))).collect();
    loop {
        let Reverse((first, a)) = heap.pop()?;
        let Some(Reverse((second, b))) = heap.pop() else { return Some(a) };
        heap.push(Reverse((first + second, Tree::Fork(Box::new(a), Box::new(b)))));
    }
}

fn assign(tree: &Tree, code: (u32, u32), codes: &mut [(u32, u32); 256]) {
    match tree {
        Tree::Leaf(byte) => codes[usize::from(*byte)] = code,
        Tree::Fork(a, b) => {
            assign(a, (code.0, code.1 + 1), codes);
            assign(b, (code.0 | 1 << code.1, code.1 + 1), codes);
        }
    }
}

fn pack(text: &[u8], codes: &[(u32, u32); 256]) -> Vec<u8> {
    let (mut out, mut bits, mut count) = (Vec::new(), 0u64, 0);
    for &(code, length) in text.iter().map(|&byte| &codes[usize::from(byte)]) {
        (bits, count) = (bits | u64::from(code) << count, count + length);
        while count >= 8 {
            out.push(bits as u8);
            (bits, count) = (bits >> 8, count - 8);
        }
    }
    out.push(bits as u8);
    out
}

fn unpack(packed: &[u8], root: &Tree, length: usize) -> Vec<u8> {
    let mut bits = packed.iter().flat_map(|&byte| (0..8).map(move |at| byte >> at & 1 == 1));
    let next = || {
        let mut tree = root;
        loop {
            match tree {
                Tree::Leaf(byte) => return Some(*byte),
                Tree::Fork(a, b) => tree = if bits.next()? { b } else { a },
            }
        }
    };
    std::iter::from_fn(next).take(length).collect()
}

fn main() {
    let seeds = std::iter::successors(Some(black_box(7u32)), |it| Some(it.wrapping_mul(69069) ^ 1));
    let text: Vec<u8> =
        seeds.map(|it| b'a' + ((it >> 8) % 26 * (it >> 27) / 32) as u8).take(60_000).collect();
    let (tree, mut codes) = (build(&text).unwrap(), [(0, 0); 256]);
    assign(&tree, (0, 0), &mut codes);
    let packed = pack(&text, &codes);
    println!("{} {}", packed.len(), unpack(&packed, &tree, text.len()) == text);
}
