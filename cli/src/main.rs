//! The `meetpoint` command.

fn main() {}
