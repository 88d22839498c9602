//! Whether a value is the same in all threads.

use meetpoint::code::Analyses;
use meetpoint::uniformity::{Divergence, Step, UniformityOf};
use meetpoint::{Cfg, Edge, Sink};

use super::lookup::Lookup;
use crate::failure::Failure;
use crate::input::Listing;

/// The analysis, with the values that `--divergent` names as further sources.
pub fn uniformity_of<'a, L: Listing<View<'a>: Divergence>>(
    lookup: &Lookup<'a, L>,
    analyses: &Analyses<'_, L::View<'a>>,
    sources: &[String],
) -> Result<UniformityOf<L::View<'a>>, Failure> {
    let sources = sources.iter().map(|typed| lookup.value(typed)).collect::<Result<Vec<_>, _>>()?;
    Ok(analyses.uniformity_with(&sources))
}

pub fn explain<'a, L: Listing<View<'a>: Divergence>>(
    lookup: &Lookup<'a, L>,
    value: &str,
    sources: &[String],
) -> Result<String, Failure> {
    let (value, code) = (lookup.value(value)?, lookup.listing.code());
    let found = uniformity_of(lookup, &Analyses::new(&code), sources)?;
    let name = lookup.listing.name_of_value(value);
    if let Some(chain) = found.chain_to_value(value) {
        return Ok(format!("{name} may differ between threads:{}", describe(lookup, &chain)));
    }
    let analyses = Analyses::new(&code);
    let mut reads = lookup.insts.iter().flat_map(|&(_, inst)| analyses.operands(inst));
    let late = reads.find_map(|(read, it)| (it == value).then(|| found.chain_to_use(read))?);
    Ok(match late {
        Some(chain) => format!(
            "{name} is uniform where it is defined, but not in every use:{}",
            describe(lookup, &chain)
        ),
        None => format!("{name} is uniform: no source of divergence affects it."),
    })
}

/// A line for each step, each after a line break.
fn describe<L: Listing>(lookup: &Lookup<'_, L>, chain: &[Step<L::Block, L::Value>]) -> String {
    let (value, block) = (|it| lookup.listing.name_of_value(it), |it| lookup.block_name(it));
    let ways = |paths: &[Vec<Edge<L::Block>>; 2]| match paths[0].is_empty() {
        true => String::new(),
        false => paths.iter().map(|edges| format!("\n    {}", path(lookup, edges))).collect(),
    };
    let mut text = String::new();
    for (index, step) in chain.iter().enumerate() {
        let line = match (chain[..index].last(), step) {
            (None, &Step::Value(it)) => format!("{} is a source of divergence", value(it)),
            (None, &Step::Branch(it)) => format!("the branch of {} is a source", block(it)),
            (Some(before), &Step::Value(it)) => match before {
                Step::Join { .. } => format!("{} depends on which way they came", value(it)),
                Step::Unconverged(_) => format!("{} is defined in that cycle", value(it)),
                Step::Branch(_) => format!("{} has several definitions", value(it)),
                _ => format!("{} depends on it", value(it)),
            },
            (_, &Step::Branch(it)) => format!("the branch of {} depends on it", block(it)),
            (_, Step::Join { block: it, paths }) if paths[0].is_empty() => {
                format!("threads may meet at {}, in a graph too tangled to be sure", block(*it))
            }
            (_, Step::Join { block: it, paths }) => {
                format!("threads that part there meet at {}{}", block(*it), ways(paths))
            }
            (_, Step::Exit { header, paths }) => format!(
                "threads may leave the cycle of {} on different iterations{}",
                block(*header),
                ways(paths)
            ),
            (_, &Step::Unconverged(header)) => format!(
                "in the cycle of {}, which threads are converged depends on the choice of headers",
                block(header)
            ),
            (_, &Step::LateUse { value: it, block: user }) => {
                format!("{} reads {} from different iterations", block(user), value(it))
            }
            _ => "and so on".into(),
        };
        text += &format!("\n  {line}");
    }
    text
}

/// The blocks along `edges`, with `...` for the way through a cycle.
fn path<L: Listing>(lookup: &Lookup<'_, L>, edges: &[Edge<L::Block>]) -> String {
    let (code, mut sink) = (lookup.listing.code(), Sink::new());
    let (mut names, mut last) = (Vec::new(), None);
    for edge in edges {
        if last != Some(edge.from) {
            names.extend(last.map(|_| "...".to_owned()));
            names.push(lookup.block_name(edge.from));
        }
        last = sink.collect(|out| code.successors(edge.from, out)).nth(edge.slot);
        names.extend(last.map(|target| lookup.block_name(target)));
    }
    super::path(names)
}
