//! Checksums and encodings of a buffer: ChaCha's rounds, CRC-32, Adler-32, Base64 and run lengths.
use std::hint::black_box;

fn quarter(state: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    for (turn, shift) in [16, 12, 8, 7].into_iter().enumerate() {
        let (sum, added, mixed) = if turn % 2 == 0 { (a, b, d) } else { (c, d, b) };
        state[sum] = state[sum].wrapping_add(state[added]);
        state[mixed] = (state[mixed] ^ state[sum]).rotate_left(shift);
    }
}

fn stream(bytes: &mut [u8]) {
    for (count, chunk) in bytes.chunks_mut(64).enumerate() {
        let mut state: [u32; 16] = std::array::from_fn(|at| (at * count + 1) as u32);
        for _ in 0..4 {
            (0..4).for_each(|at| quarter(&mut state, [at, at + 4, at + 8, at + 12]));
        }
        for (byte, key) in chunk.iter_mut().zip(state.iter().flat_map(|it| it.to_le_bytes())) {
            *byte ^= key & 3;
        }
    }
}

fn crc(bytes: &[u8]) -> u32 {
    let step = |it: u32, _| if it & 1 == 1 { 0xedb8_8320 ^ (it >> 1) } else { it >> 1 };
    let table: Vec<u32> = (0..256).map(|byte| (0..8).fold(byte, step)).collect();
    !bytes.iter().fold(!0, |sum: u32, &byte| table[usize::from(sum as u8 ^ byte)] ^ (sum >> 8))
}

fn adler(bytes: &[u8]) -> u32 {
    let (mut low, mut high) = (1u32, 0u32);
    for chunk in bytes.chunks(5000) {
        for &byte in chunk {
            low += u32::from(byte);
            high += low;
        }
        (low, high) = (low % 65521, high % 65521);
    }
    high << 16 | low
}

fn base64(bytes: &[u8]) -> String {
    const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for three in bytes.chunks_exact(3) {
        let bits = u32::from_be_bytes([0, three[0], three[1], three[2]]);
        text.extend((0..4).rev().map(|at| char::from(LETTERS[(bits >> (6 * at)) as usize & 63])));
    }
    text
}

fn main() {
    let mut bytes = vec![0; black_box(200_000)];
    stream(&mut bytes);
    let runs: Vec<(u8, usize)> =
        bytes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    let rises = bytes.windows(2).filter(|pair| pair[0] < pair[1]).count();
    println!(
        "{} {} {} {} {rises}",
        crc(&bytes),
        adler(&bytes),
        crc(base64(&bytes).as_bytes()),
        runs.len()
    );
}
