// Long arithmetic, a sieve, and an edit distance, in plain loops over slices.
use std::hint::black_box;

fn multiply(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut product = vec![0; a.len() + b.len()];
    for (i, &x) in a.iter().enumerate() {
        let mut carry = 0;
        for j in 0..b.len() {
            let sum = u64::from(x) * u64::from(b[j]) + u64::from(product[i + j]) + carry;
            (product[i + j], carry) = (sum as u32, sum >> 32);
        }
        product[i + b.len()] = carry as u32;
    }
    while product.last() == Some(&0) {
        product.pop();
    }
    product
}

fn primes(limit: usize) -> Vec<u32> {
    let mut is_prime = vec![true; limit];
    for n in (2..limit).take_while(|n| n * n < limit) {
        if is_prime[n] {
            (n * n..limit).step_by(n).for_each(|multiple| is_prime[multiple] = false);
        }
    }
    (2..limit).filter(|&n| is_prime[n]).map(|n| n as u32).collect()
}

fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for i in 1..=a.len() {
        let mut diagonal = std::mem::replace(&mut row[0], i);
        for j in 1..=b.len() {
            let best =
                (diagonal + usize::from(a[i - 1] != b[j - 1])).min(row[j] + 1).min(row[j - 1] + 1);
            diagonal = std::mem::replace(&mut row[j], best);
        }
    }
    row[b.len()]
}

fn main() {
    let primes = primes(black_box(100_000));
    let product =
        primes[..900].iter().fold(vec![1], |product, &prime| multiply(&[prime], &product));
    let bytes: Vec<u8> =
        multiply(&product, &product).iter().flat_map(|it| it.to_le_bytes()).collect();
    println!("{} {}", bytes.len(), distance(&bytes[..400], &bytes[400..800]));
}
