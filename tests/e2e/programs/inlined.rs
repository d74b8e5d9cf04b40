// A method, inlined into a function in a module.
mod shapes {
    pub struct Square(pub usize);

    impl Square {
        #[inline(always)]
        fn area(&self) -> usize {
            std::hint::black_box(self.0) * self.0
        }
    }

    #[inline(never)]
    pub fn measure(side: usize) -> usize {
        Square(side).area() + 1
    }
}

fn main() {
    std::hint::black_box(shapes::measure(std::env::args().count()));
}
