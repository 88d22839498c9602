// Formats, parses, sorts and groups comma-separated records, with errors as values.
use std::fmt::Write;
use std::hint::black_box;
use std::num::ParseIntError;
use std::str::FromStr;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    city: String,
    year: u16,
    amount: i64,
}

enum Error {
    Missing,
    Number(ParseIntError),
}

impl FromStr for Record {
    type Err = Error;
    fn from_str(line: &str) -> Result<Self, Error> {
        let mut fields = line.split(',').map(str::trim);
        let mut next = || fields.next().ok_or(Error::Missing);
        let city = next()?.to_ascii_uppercase();
        Ok(Self {
            city,
            year: next()?.parse().map_err(Error::Number)?,
            amount: next()?.parse().map_err(Error::Number)?,
        })
    }
}

fn main() {
    let (mut text, mut seed) = (String::new(), black_box(5u64));
    for _ in 0..4000 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let city = ["oslo", "lima", "quito", "accra", "hanoi"][(seed >> 40) as usize % 5];
        let separator = if seed >> 58 == 0 { ";" } else { ", " };
        writeln!(
            text,
            "{city}, {}{separator}{}",
            1990 + (seed >> 20) % 30,
            (seed >> 45) as i64 - 9000
        )
        .unwrap();
    }
    let (mut records, mut faults) = (Vec::<Record>::new(), 0);
    for line in text.lines() {
        match line.parse() {
            Ok(record) => records.push(record),
            Err(Error::Missing) => faults += 1,
            Err(Error::Number(error)) => faults += error.to_string().len(),
        }
    }
    records.sort();
    let groups = records.chunk_by(|a, b| (&a.city, a.year) == (&b.city, b.year));
    let best =
        groups.map(|group| (group.iter().map(|it| it.amount).sum::<i64>(), group[0].year)).max();
    println!("{faults} {best:?}");
}
