pub const SYSTEM: &str = include_str!(concat!(env!("OUT_DIR"), "/system.txt"));
