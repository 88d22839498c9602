//! `--format dot` and `--format svg`.

use std::io::{self, Seek, Write};
use std::process::Command;

use meetpoint::dot::{Drawing, Figure, Picture};

use crate::arguments::{Analyze, Format, Show};
use crate::failure::{Failure, Stop};
use crate::limits::{SVG_EDGES, SVG_NODES};
use crate::output::Output;
use crate::{Status, batch, names};

pub fn run(options: &Analyze, output: &mut Output) -> Result<Status, Stop> {
    let shown = if options.show.is_empty() { &[Show::Cycles] } else { options.show.as_slice() };
    let pictures = shown.iter().map(|&show| picture(show)).collect::<Result<Vec<_>, _>>()?;
    let (mut drawing, mut function_count) = (Drawing::new(), 0);
    let status = batch::run(
        &options.files,
        |_, function| {
            let outline = function.outline()?;
            let centre =
                options.around.as_deref().map(|typed| outline.find_block(typed)).transpose();
            let centre =
                centre.map_err(|failure| failure.about(format!("function `{}`", outline.name)))?;
            Ok((outline.into_owned(), centre))
        },
        |_, functions| {
            function_count += functions.len();
            for (outline, centre) in functions {
                let name = names::demangled(&outline.name)
                    .into_iter()
                    .next()
                    .unwrap_or(outline.name.to_string());
                for &(picture, caption) in &pictures {
                    let figure = Figure::new(picture)
                        .title(format!("{name}: {caption}"))
                        .policy(options.infinite_loops.into());
                    let figure = centre
                        .into_iter()
                        .fold(figure, |figure, centre| figure.around(centre, options.radius));
                    drawing.add(&outline, &figure, |block| &outline.block_names[block as usize]);
                }
            }
            Ok(())
        },
    )?;
    match options.format {
        _ if function_count == 0 && status != Status::Success => {}
        Format::Svg => output.write_all(&to_svg(&drawing, function_count)?)?,
        _ => write!(output, "{drawing}")?,
    }
    Ok(status)
}

fn picture(show: Show) -> Result<(Picture, &'static str), Failure> {
    match show {
        Show::Cycles => Ok((Picture::Cycles, "cycles")),
        Show::Loops => Ok((Picture::NaturalLoops, "natural loops")),
        Show::Regions => Ok((Picture::Regions, "regions")),
        Show::Dom => Ok((Picture::DominatorTree, "dominator tree")),
        Show::Postdom => Ok((Picture::PostDominatorTree, "post-dominator tree")),
        _ => Err(Failure::new(
            "a picture can show only `cycles`, `loops`, `regions`, `dom` and `postdom`",
        )),
    }
}

fn to_svg(drawing: &Drawing, function_count: usize) -> Result<Vec<u8>, Failure> {
    let (nodes, edges) = (drawing.node_count(), drawing.edge_count());
    if nodes > SVG_NODES || edges > SVG_EDGES {
        let narrowing = match function_count {
            1 => "draw a part with `--around BLOCK` and a small `--radius`",
            _ => "pick one function with `--function NAME`",
        };
        return Err(Failure::new(format!(
            "too large to draw: {nodes} nodes and {edges} edges, and the limit for SVG is {SVG_NODES} nodes and {SVG_EDGES} edges"
        ))
        .help(format!("{narrowing}, or use `--format dot`, which has no limit")));
    }
    let run = || {
        // A file rather than a pipe, which could fill up while Graphviz waits to print.
        let mut input = tempfile::tempfile()?;
        input.write_all(drawing.to_string().as_bytes())?;
        input.rewind()?;
        Command::new("dot").arg("-Tsvg").stdin(input).output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => {
            Err(Failure::new(String::from_utf8_lossy(&output.stderr).trim())
                .about("Graphviz failed"))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(Failure::new("SVG needs Graphviz, and `dot` is not on the PATH")
                .help("install Graphviz, or use `--format dot`"))
        }
        Err(error) => Err(Failure::new(error).about("cannot run Graphviz")),
    }
}
