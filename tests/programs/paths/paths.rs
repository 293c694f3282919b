// Usage: paths DEPTH ROUNDS. This is paths.c in Rust.
use std::sync::atomic::{AtomicU32, Ordering};

static KEPT: AtomicU32 = AtomicU32::new(0);

macro_rules! functions {
    ($($leaf:ident $step:ident $number:expr),*) => {$(
        #[inline(never)]
        fn $leaf(seed: u32) {
            let mut numbers: Vec<String> = (0..200).map(|n| (seed.wrapping_mul(n) % 1000).to_string()).collect();
            numbers.sort();
            KEPT.fetch_add(numbers[0].len() as u32 + $number, Ordering::Relaxed);
        }

        #[inline(never)]
        fn $step(left: u32, seed: u32, sum: u32) {
            go_on(left, seed, sum * 2 + $number);
            KEPT.fetch_add(1, Ordering::Relaxed);
        }
    )*};
}
functions!(leaf_0 step_0 0, leaf_1 step_1 1, leaf_2 step_2 2, leaf_3 step_3 3, leaf_4 step_4 4);

#[inline(always)]
fn go_on(left: u32, seed: u32, sum: u32) {
    let seed = seed.wrapping_mul(1103515245).wrapping_add(12345);
    if left == 0 {
        [leaf_0, leaf_1, leaf_2, leaf_3, leaf_4][sum as usize % 5](seed)
    } else {
        [step_0, step_1, step_2, step_3, step_4][(seed >> 16) as usize % 5](left - 1, seed, sum % 5)
    }
}

fn main() {
    let numbers: Vec<u32> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    std::thread::spawn(move || (0..numbers[1]).for_each(|round| go_on(numbers[0], round, 0))).join().unwrap();
}
