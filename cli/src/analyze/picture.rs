//! `--format dot` and `--format svg`.

use std::io::Write;
use std::iter;

use meetpoint::Sink;
use meetpoint::code::Code;
use meetpoint::dot::{Drawing, Figure, Picture};

use super::graphviz::to_svg;
use crate::arguments::{Analyze, Format, Show};
use crate::failure::{Failure, Stop};
use crate::input::{Listing, Source, with_code};
use crate::output::Output;
use crate::{Status, batch};

pub fn run(options: &Analyze, output: &mut Output) -> Result<Status, Stop> {
    let mut drawing = Drawing::new();
    let (status, narrowing) = if options.show.contains(&Show::Calls) {
        let narrowing = "draw a part with `--around FUNCTION` and a small `--radius`";
        (super::calls::draw(options, &mut drawing)?, narrowing)
    } else {
        draw_functions(options, &mut drawing)?
    };
    match options.format {
        _ if drawing.node_count() == 0 && status != Status::Success => {}
        Format::Svg => output.write_all(&to_svg(&drawing, narrowing)?)?,
        _ => write!(output, "{drawing}")?,
    }
    Ok(status)
}

/// Also says how to ask for a smaller picture.
fn draw_functions(
    options: &Analyze,
    drawing: &mut Drawing,
) -> Result<(Status, &'static str), Stop> {
    let shown = if options.show.is_empty() { &[Show::Cycles] } else { options.show.as_slice() };
    let pictures = shown.iter().map(|&show| picture(show)).collect::<Result<Vec<_>, _>>()?;
    let mut function_count = 0;
    let status = batch::run(
        &options.files,
        |source, function| {
            let outline = function.outline()?;
            let centre =
                options.around.as_deref().map(|typed| outline.find_block(typed)).transpose();
            let in_function = |it: Failure| it.about(format!("function `{}`", outline.name));
            let centre = centre.map_err(in_function)?;
            let facts = super::code::gather(options, shown, source, function, &outline);
            let marks = facts.map_err(in_function)?.uniformity;
            let marks = marks.map(|it| (it.divergent_branches, it.joins));
            let dump = source.dump.as_ref().map(|dump| format!(", {dump}")).unwrap_or_default();
            let code = match options.instructions {
                true => with_code!(&function.body()?, |listing| lines(listing, source)),
                false => Vec::new(),
            };
            let name = function.typeable_name() + &dump;
            Ok((name, outline.into_owned(), centre, marks.unwrap_or_default(), code))
        },
        |parts| {
            for (name, outline, centre, marks, code) in parts.into_iter().flat_map(|(_, all)| all) {
                function_count += 1;
                for &(picture, caption) in &pictures {
                    let figure = Figure::new(picture)
                        .title(format!("{name}: {caption}"))
                        .divergence(marks.0.iter().copied(), marks.1.iter().copied())
                        .policy(options.infinite_loops.into());
                    let figure = centre
                        .into_iter()
                        .fold(figure, |figure, centre| figure.around(centre, options.radius));
                    // A line break in a name must not pass for the start of an instruction.
                    let label = |block| outline.shown(block).label().replace('\n', r"\u{a}");
                    let notes = |block: u32| code.get(block as usize).into_iter().flatten();
                    drawing.add_with_notes(&outline, &figure, label, notes);
                }
            }
            Ok(())
        },
    )?;
    let narrowing = match function_count {
        1 => "draw a part with `--around BLOCK` and a small `--radius`",
        _ => "pick one function with `--function NAME`, and of several dumps one with `--pass`",
    };
    Ok((status, narrowing))
}

/// By block of the outline: its parameters if it has any, and its instructions as the file has them.
fn lines<L: Listing>(listing: &L, source: &Source) -> Vec<Vec<String>> {
    let (code, mut insts, mut parameters) = (listing.code(), Sink::new(), Sink::new());
    let of_block = |block| {
        let names = parameters.collect(|out| code.parameters(block, out));
        let names: Vec<_> = names.map(|value| listing.name_of_value(value)).collect();
        let mut lines =
            Vec::from_iter((!names.is_empty()).then(|| format!("({})", names.join(", "))));
        for inst in insts.collect(|out| code.instructions(block, out)) {
            let text = source.text[listing.span_of_inst(inst).range()].trim().lines();
            let indents = iter::once("").chain(iter::repeat("  "));
            let indented =
                |(indent, line): (_, &str)| format!("{indent}{}", line.trim().replace('\t', " "));
            lines.extend(indents.zip(text).map(indented));
        }
        lines
    };
    listing.block_list().into_iter().map(of_block).collect()
}

fn picture(show: Show) -> Result<(Picture, &'static str), Failure> {
    match show {
        Show::Cycles => Ok((Picture::Cycles, "cycles")),
        Show::Uniformity => Ok((Picture::Cycles, "divergent branches and their joins")),
        Show::Loops => Ok((Picture::NaturalLoops, "natural loops")),
        Show::Regions => Ok((Picture::Regions, "regions")),
        Show::Dom => Ok((Picture::DominatorTree, "dominator tree")),
        Show::Postdom => Ok((Picture::PostDominatorTree, "post-dominator tree")),
        _ => Err(Failure::new(
            "a picture can show only `cycles`, `loops`, `regions`, `dom`, `postdom`, `uniformity` and `calls`",
        )),
    }
}
