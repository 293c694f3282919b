// Wraps positions with a remainder, or with a mask. The remainder is a call of the standard library's, inlined.
use std::time::Instant;

#[inline(never)]
fn slow(steps: &[u64], size: &u64) -> u64 {
    steps.iter().fold(0, |position, step| &(position + step) % size) // finding: division
}

#[inline(never)]
fn mended(steps: &[u64], size: &u64) -> u64 {
    steps.iter().fold(0, |position, step| (position + step) & (size - 1))
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let operation = if arguments[1] == "mended" { mended } else { slow };
    let mut steps: Vec<u64> = (0..100_000).map(|number| number << 30).collect();
    let (size, seconds) = (1 << (37 + arguments.len()), arguments[2].parse().unwrap());
    let (start, mut count) = (Instant::now(), 0.0);
    while start.elapsed().as_secs_f64() < seconds {
        steps[0] = operation(&steps, &size);
        count += 1.0;
    }
    println!("rate {}", count / seconds);
}
