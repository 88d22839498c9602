//! Matches orders in a book, with queues, heaps, hash maps and trait objects.
use std::cmp::Reverse;
use std::collections::hash_map::DefaultHasher;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::hash::BuildHasherDefault;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    price: u32,
    trader: u16,
    amount: u32,
}

trait Trader {
    fn offer(&mut self, last: u32) -> Option<(bool, u32, u32)>;
}

struct Noise(u64);

impl Trader for Noise {
    fn offer(&mut self, last: u32) -> Option<(bool, u32, u32)> {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        let price = last.checked_add_signed((self.0 % 21) as i32 - 10)?;
        Some((self.0 & 64 == 0, price.clamp(10, 5000), 1 + (self.0 >> 32) as u32 % 9))
    }
}

struct Follower(VecDeque<u32>);

impl Trader for Follower {
    fn offer(&mut self, last: u32) -> Option<(bool, u32, u32)> {
        self.0.push_back(last);
        if self.0.len() > 12 {
            self.0.pop_front();
        }
        let mean = self.0.iter().sum::<u32>() / self.0.len() as u32;
        (mean.abs_diff(last) > 2).then_some((last > mean, last, 3))
    }
}

fn main() {
    let mut traders = Vec::from_iter((1..=12).map(|it| -> Box<dyn Trader> {
        if it % 4 == 0 {
            Box::new(Follower(VecDeque::new()))
        } else {
            Box::new(Noise(it * 7919))
        }
    }));
    let (mut bids, mut asks, mut last) = (BinaryHeap::new(), BinaryHeap::new(), 1000);
    let mut volumes = HashMap::<(u16, u16), u64, BuildHasherDefault<DefaultHasher>>::default();
    for _ in 0..2500 {
        for (trader, it) in (0..).zip(&mut traders) {
            match it.offer(last) {
                Some((true, price, amount)) => bids.push(Order { price, trader, amount }),
                Some((false, price, amount)) => asks.push(Reverse(Order { price, trader, amount })),
                None => {}
            }
        }
        while let Some((&bid, &Reverse(ask))) =
            bids.peek().zip(asks.peek()).filter(|(a, b)| a.price >= b.0.price)
        {
            let amount = bid.amount.min(ask.amount);
            _ = (bids.pop(), asks.pop());
            bids.extend(
                (bid.amount > amount).then_some(Order { amount: bid.amount - amount, ..bid }),
            );
            asks.extend(
                (ask.amount > amount)
                    .then_some(Reverse(Order { amount: ask.amount - amount, ..ask })),
            );
            *volumes.entry((bid.trader, ask.trader)).or_default() += u64::from(amount);
            last = (bid.price + ask.price) / 2;
        }
    }
    let mut pairs = Vec::from_iter(volumes);
    pairs.sort_by_key(|&(pair, volume)| (Reverse(volume), pair));
    println!("{last} {} {:?}", pairs.len(), &pairs[..3]);
}
