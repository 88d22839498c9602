//! `meetpoint analyze`.

mod calls;
mod code;
mod constants;
mod facts;
#[cfg(test)]
mod fuzz;
mod gather;
mod graphviz;
pub mod induction;
mod memory;
mod picture;
mod pseudo_code;
pub mod ranges;
mod statements;
mod text;
mod uniformity;

use std::io::{self, Write};

use crate::arguments::{Analyze, Format, Show};
use crate::failure::{Failure, Stop};
use crate::input::{Calls, FunctionText, JSON_VERSION, Source};
use crate::limits::FUNCTION_OUTPUT_BYTES;
use crate::output::Output;
use crate::{Status, batch};
pub use code::require_ssa_form;

const SHOWN_BY_DEFAULT: [Show; 4] = [Show::Stats, Show::Dom, Show::Postdom, Show::Cycles];

pub fn run(options: &Analyze) -> Result<Status, Stop> {
    refuse_to_overwrite_input(options)?;
    if !options.divergent.is_empty() && !options.show.contains(&Show::Uniformity) {
        let failure = Failure::new("`--divergent` names a source for uniformity");
        return Err(failure.help("add `--show uniformity`").into());
    }
    if options.style.is_some() && !options.show.contains(&Show::Statements) {
        let failure = Failure::new("`--style` is that of statements");
        return Err(failure.help("add `--show statements`").into());
    }
    let mut output = Output::open(options.output.as_deref())?;
    let status = match options.format {
        Format::Dot | Format::Svg => picture::run(options, &mut output)?,
        _ if options.around.is_some() => {
            return Err(Failure::new("`--around` narrows a picture")
                .help("add `--format svg` or `dot`")
                .into());
        }
        _ if options.instructions => {
            return Err(Failure::new("`--instructions` adds to a picture")
                .help("add `--format svg` or `dot`")
                .into());
        }
        Format::Text => print_functions(options, &mut output, "\n")?,
        Format::Json => {
            write!(output, "{{\"version\":{JSON_VERSION},\"functions\":[")?;
            let status = print_functions(options, &mut output, ",\n")?;
            writeln!(output, "]}}")?;
            status
        }
    };
    if status == Status::Success {
        output.commit()?
    } else {
        output.flush()?
    }
    Ok(status)
}

fn refuse_to_overwrite_input(options: &Analyze) -> Result<(), Failure> {
    let Some(output) = options.output.as_ref().and_then(|path| path.canonicalize().ok()) else {
        return Ok(());
    };
    match options
        .files
        .files
        .iter()
        .find(|file| file.is_file() && file.canonicalize().is_ok_and(|path| path == output))
    {
        Some(file) => {
            Err(Failure::new("the output would replace this input").about(file.display()))
        }
        None => Ok(()),
    }
}

fn print_functions(
    options: &Analyze,
    output: &mut Output,
    separator: &str,
) -> Result<Status, Stop> {
    let mut is_first = true;
    batch::run_prepared(
        &options.files,
        |module| options.show.contains(&Show::Calls).then(|| Calls::new(module)).transpose(),
        |calls, source, function| render(options, calls.as_ref(), source, function),
        |parts| {
            if let [(source, functions)] = &parts[..]
                && functions.is_empty()
                && options.format == Format::Text
                && options.files.function.is_none()
            {
                writeln!(output, "{source} defines no functions")?;
            }
            for printed in parts.into_iter().flat_map(|(_, functions)| functions) {
                if !std::mem::take(&mut is_first) {
                    output.write_all(separator.as_bytes())?;
                }
                output.write_all(&printed)?;
            }
            Ok(output.flush()?)
        },
    )
}

fn render(
    options: &Analyze,
    calls: Option<&Calls>,
    source: &Source,
    function: FunctionText<'_>,
) -> Result<Vec<u8>, Failure> {
    let shown = if options.show.is_empty() { &SHOWN_BY_DEFAULT } else { options.show.as_slice() };
    let outline = function.outline()?;
    let in_function = |failure: Failure| failure.about(format!("function `{}`", outline.name));
    let facts =
        gather::gather(options, shown, calls, source, function, &outline).map_err(in_function)?;
    let mut buffer = Bounded(Vec::new());
    match options.format {
        Format::Json => serde_json::to_writer(&mut buffer, &facts).map_err(io::Error::from),
        _ => text::print(&mut buffer, &function.shown_name(), source, &facts),
    }
    .map_err(|error| in_function(Failure::new(error)))?;
    Ok(buffer.0)
}

/// Long names repeated through a large answer could otherwise fill the memory.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.0.len() + bytes.len() > FUNCTION_OUTPUT_BYTES {
            let limit = FUNCTION_OUTPUT_BYTES >> 30;
            return Err(io::Error::other(format!(
                "the output exceeds the limit of {limit} GiB for one function"
            )));
        }
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
