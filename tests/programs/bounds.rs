// Indexes a slice in a way that the compiler cannot prove safe.
#[inline(never)]
fn gather(values: &[u32], places: &[usize]) -> u32 {
    places.iter().fold(0u32, |sum, &place| sum.wrapping_add(values[place]))
}

fn main() {
    let count = 999 + std::env::args().count();
    let mut values = vec![1u32; count];
    let places: Vec<usize> = (0..count).map(|i| i * 7 % count).collect();
    for round in 0..300_000 {
        values[round % count] = gather(&values, &places);
    }
    std::process::exit((values[0] == 7) as i32);
}
