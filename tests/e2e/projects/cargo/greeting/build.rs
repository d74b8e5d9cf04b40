use std::{env, fs, path::Path, process::Command};

fn main() {
    let system = Command::new("uname").output().unwrap().stdout;
    let folder = env::var("OUT_DIR").unwrap();
    fs::write(Path::new(&folder).join("system.txt"), system).unwrap();
}
