fn main() {
    print!("hello, {}", greeting::SYSTEM);
}
