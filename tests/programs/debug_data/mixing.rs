use std::hint::black_box;

struct Grid<const N: usize, T>([T; N]);

trait Spin {
    fn spin(&mut self, n: u64) -> u64;
}

impl<const N: usize> Spin for Grid<N, (u64, &'static str)> {
    #[inline(never)]
    fn spin(&mut self, n: u64) -> u64 {
        (0..n).fold(self.0[0].0, |x, i| größe(x.wrapping_add(i)))
    }
}

#[inline(always)]
fn größe(x: u64) -> u64 {
    (x ^ (x >> 13)).wrapping_mul(0x7f4a7c15)
}

fn main() {
    let mut grid = Grid([(1u64, "a"); 3]);
    let spinner: &mut dyn Spin = black_box(&mut grid);
    black_box(spinner.spin(black_box(40_000_000)));
}
