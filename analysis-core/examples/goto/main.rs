//! Compiles a tiny language with `goto` into SSA form, takes it out again, and runs it. Or
//! compiles it to WebAssembly, or to a shader in WGSL.
//!
//! ```text
//! cargo run -p meetpoint --example goto -- [--wasm OUT | --wgsl OUT] [FILE]
//! ```
//!
//! A line is one of `x = a`, `x = a OP b` (with `+`, `-`, `*`, `%` or `<`), `print a`, `label:`,
//! `goto label` and `if a goto label`, where `a` and `b` are variables or integers.

mod back_end;
#[cfg(test)]
mod emitter_tests;
mod front_end;
mod ir;
mod wasm;
mod wgsl;

use std::error::Error;
use std::process::ExitCode;

/// Euclid's algorithm. Its loop rotates variables, and has two entries.
const SAMPLE: &str = "
    a = 462
    b = 1071
    small = a < b
    if small goto swap
reduce:
    a = a % b
swap:
    t = a
    a = b
    b = t
    if b goto reduce
    print a
";

fn main() -> ExitCode {
    let Err(error) = compile_and_run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn compile_and_run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let output =
        arguments.next_if(|it| it == "--wasm" || it == "--wgsl").map(|it| (it, arguments.next()));
    let source = arguments.next().map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    let mut function = front_end::compile(&source)?;
    if let Some((form, output)) = output {
        let output = output.ok_or("name a file to write")?;
        let bytes = if form == "--wasm" {
            wasm::compile(&function)?
        } else {
            wgsl::compile(&function)?.into()
        };
        return Ok(std::fs::write(output, bytes)?);
    }
    println!("In SSA form:\n{function}");
    back_end::leave_ssa(&mut function)?;
    println!("Out of SSA form:\n{function}\nOutput:");
    back_end::run(&function, |number| println!("{number}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(source: &str) -> Result<Vec<i64>, String> {
        let (mut function, mut printed) = (front_end::compile(source)?, Vec::new());
        back_end::leave_ssa(&mut function).unwrap();
        back_end::run(&function, |number| printed.push(number)).map_err(|e| e.to_string())?;
        Ok(printed)
    }

    #[test]
    fn the_sample_finds_the_greatest_common_divisor() {
        assert_eq!(output(SAMPLE), Ok(vec![21]));
    }

    #[test]
    fn a_swap_and_a_value_from_the_last_turn_survive() {
        let source = "a = 1 \n b = 2 \n n = 3
            again: \n t = a \n a = b \n b = t \n last = n \n n = n - 1 \n if n goto again
            print a \n print b \n print last";
        assert_eq!(output(source), Ok(vec![2, 1, 1]));
    }

    #[test]
    fn dead_loops_are_harmless() {
        let source = "x = 4 \n goto end \n spin: \n x = x + 1 \n if x goto spin \n end: \n print x";
        assert_eq!(output(source), Ok(vec![4]));
    }

    #[test]
    fn mistakes_are_reported() {
        let unset = output("if 1 goto end \n x = 1 \n end: \n print x");
        assert_eq!(unset, Err("a variable was read before it was written".into()));
        assert_eq!(output("goto nowhere"), Err("there is no label `nowhere`".into()));
        assert_eq!(output("a:\na:"), Err("line 2: this label is already in use".into()));
        assert_eq!(output("\nx = 1 +"), Err("line 2: this is not a statement".into()));
    }
}
