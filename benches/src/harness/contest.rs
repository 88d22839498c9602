//! Interleaved timing. Every round runs each contestant once, so that a slow moment of the machine
//! hits all of them, and ratios are taken within a round.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// How long `work` takes, dropping its result included.
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    drop(black_box(work()));
    start.elapsed()
}

type Run<'a> = Box<dyn FnMut() -> Duration + 'a>;

#[derive(Default)]
pub struct Contest<'a> {
    contestants: Vec<(String, Run<'a>)>,
}

impl<'a> Contest<'a> {
    pub fn add<T>(&mut self, name: &str, mut work: impl FnMut() -> T + 'a) {
        self.add_self_timed(name, move || timed(&mut work));
    }

    /// Adds a contestant that reports its own time, such as another process.
    pub fn add_self_timed(&mut self, name: &str, run: impl FnMut() -> Duration + 'a) {
        self.contestants.push((name.to_owned(), Box::new(run)));
    }

    /// Runs one round to warm up, then `rounds` more, each starting with another contestant.
    pub fn run(mut self, rounds: usize) -> Results {
        let count = self.contestants.len();
        let mut seconds = vec![Vec::new(); count];
        for round in 0..=rounds {
            for index in (0..count).map(|turn| (round + turn) % count) {
                let time = self.contestants[index].1();
                seconds[index].extend((round > 0).then_some(time.as_secs_f64()));
            }
        }
        Results(self.contestants.into_iter().map(|(name, _)| name).zip(seconds).collect())
    }
}

pub struct Results(Vec<(String, Vec<f64>)>);

impl Results {
    fn samples(&self, name: &str) -> &[f64] {
        let found = self.0.iter().find(|(found, _)| found == name);
        &found.unwrap_or_else(|| panic!("no contestant is called {name}")).1
    }

    /// The median time.
    pub fn seconds(&self, name: &str) -> f64 {
        Ratio::of(self.samples(name).to_vec()).median
    }

    /// The median time for each of `items` things.
    pub fn nanoseconds_per(&self, name: &str, items: usize) -> f64 {
        self.seconds(name) * 1e9 / items as f64
    }

    /// The time of `above` over that of `below`.
    pub fn ratio(&self, above: &str, below: &str) -> Ratio {
        Ratio::of(self.samples(above).iter().zip(self.samples(below)).map(|(a, b)| a / b).collect())
    }
}

/// A median over the rounds, with its lower and upper quartile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

impl Ratio {
    fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let (last, quarter) = (samples.len() - 1, (samples.len() - 1) / 4);
        Self {
            median: samples[samples.len() / 2],
            low: samples[quarter],
            high: samples[last - quarter],
        }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.median < 10.0 { 2 } else { 1 };
        write!(f, "{:.digits$}× ({:.digits$}–{:.digits$})", self.median, self.low, self.high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_pair_up_the_rounds_and_skip_the_warm_up() {
        let scripted = |times: [u64; 6]| {
            let mut times = times.into_iter();
            move || Duration::from_secs(times.next().unwrap())
        };
        let mut contest = Contest::default();
        contest.add_self_timed("slow", scripted([999, 10, 40, 3, 8, 50]));
        contest.add_self_timed("fast", scripted([1, 10, 20, 1, 2, 10]));
        assert_eq!(
            contest.run(5).ratio("slow", "fast"),
            Ratio { median: 3.0, low: 2.0, high: 4.0 }
        );
    }
}
