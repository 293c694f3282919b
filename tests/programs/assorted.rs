//! Hashes, sorts, formats and parses for ever, for the oracle to step through.
use std::collections::{BTreeSet, HashMap};

fn main() {
    let mut seed: u64 = 88172645463325252;
    loop {
        let mut counts: HashMap<String, u128> = HashMap::new();
        for _ in 0..50 {
            seed = seed.rotate_left(13).wrapping_mul(0x9e3779b97f4a7c15) ^ (seed >> 7);
            let text = format!("{:.3}", (seed % 9973) as f64 / 7.0);
            let value = text.parse::<f64>().unwrap().sqrt() as u128;
            *counts.entry(text).or_default() += (value * u128::from(seed)) / 1009;
        }
        let mut words: Vec<_> = counts.iter().map(|(text, sum)| text.replace('.', "") + &sum.to_string()).collect();
        words.sort_unstable();
        seed += words.iter().map(|word| word.len() as u64).collect::<BTreeSet<_>>().len() as u64;
    }
}
