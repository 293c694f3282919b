// Works in a thread. With an argument it then overflows its stack, which Rust reports from an alternate stack.
#[inline(never)]
#[no_mangle]
fn work() -> u64 {
    (0..60_000_000u64).fold(1, |x, i| x.wrapping_mul(31).wrapping_add(x >> 7) ^ i)
}

fn descend(depth: u64) -> u64 {
    let frame = [depth; 64];
    if depth == u64::MAX {
        return 0;
    }
    descend(depth + 1) + unsafe { std::ptr::read_volatile(&frame) }[7]
}

fn main() {
    println!("{}", std::thread::spawn(work).join().unwrap());
    if std::env::args().len() > 1 {
        println!("{}", descend(0));
    }
}
