//! Why a value has its range, and a loop its count.

use meetpoint::code::{Analyses, Point};
use meetpoint::meaning::Semantics;
use meetpoint::ranges::Evidence;

use super::lookup::Lookup;
use crate::analyze::{induction, ranges::in_words, require_ssa_form};
use crate::failure::Failure;
use crate::input::Listing;

pub fn range<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    typed: &str,
    place: Option<&str>,
) -> Result<String, Failure> {
    let (code, (value, inst)) = (lookup.listing.code(), lookup.definition(typed)?);
    let (analyses, name) = (Analyses::new(&code), |value| lookup.listing.name_of_value(value));
    require_ssa_form(&analyses, "ranges")?;
    let mut blocks = analyses.blocks().iter().copied();
    let home = match inst {
        Some(inst) => analyses.block_of(inst),
        None => blocks.find(|&block| analyses.parameters(block).any(|it| it == value)),
    };
    let home = home.ok_or_else(|| Failure::new(format!("nothing defines `{typed}`")))?;
    let point = place.map(|place| lookup.point(place, false)).transpose()?;
    let dominates = |block| analyses.dominators().dominates(home, block);
    let (words, is_defined) = match point {
        Some(Point::Before(at)) => {
            let mut from_here = analyses.instructions(home).iter().skip_while(|&&it| it != at);
            let is_early = from_here.any(|&it| Some(it) == inst);
            let is_defined = !is_early && analyses.block_of(at).is_some_and(dominates);
            (format!(" before {}", lookup.quote(at)), is_defined)
        }
        Some(Point::Start(block)) => {
            let is_early =
                block == home && inst.is_some() && analyses.joins(home).all(|it| it != value);
            (format!(" at the top of {}", lookup.block_name(block)), !is_early && dominates(block))
        }
        _ => (String::new(), true),
    };
    if !is_defined {
        return Err(Failure::new(format!("{} may have no value{words}", name(value))));
    }
    let point = point.unwrap_or(inst.map_or(Point::Start(home), Point::After));
    let ranges = analyses.ranges();
    let range = ranges.at(value.into(), point);
    let range = range.ok_or_else(|| Failure::new(format!("{} is not an integer", name(value))))?;
    let claim = match range.constant() {
        _ if range.is_full() => return Ok(format!("Nothing is known of {}{words}.", name(value))),
        Some(_) => format!("is always {}", in_words(&range)),
        None => format!("lies in {}", in_words(&range)),
    };
    let mut answer = format!("{} {claim}{words}, unless it is poison. That rests on:", name(value));
    for evidence in ranges.evidence(value, point) {
        let line = match evidence {
            Evidence::Definition(it) => {
                let known = ranges.of(it).filter(|range| it != value && !range.is_full());
                let known = known.map(|it| format!(", which gives {}", in_words(&it)));
                let defined = lookup.definer(it).map_or_else(|| name(it), |it| lookup.quote(it));
                format!("the definition {defined}{}", known.unwrap_or_default())
            }
            Evidence::Edge(edge) => {
                let branch = analyses.instructions(edge.from).last().map(|&it| lookup.quote(it));
                let (edge, branch) = (lookup.edge_name(edge), branch.unwrap_or_default());
                format!("the edge {edge}, which every path takes, of {branch}")
            }
            Evidence::Check(inst) => {
                format!("the check {}, which every path passes", lookup.quote(inst))
            }
            Evidence::Loop(header) => {
                format!("how a counter moves in the loop of {}", lookup.block_name(header))
            }
            _ => continue,
        };
        answer += &format!("\n  {line}");
    }
    Ok(answer)
}

pub fn count<'a, L: Listing<View<'a>: Semantics>>(
    lookup: &Lookup<'a, L>,
    header: &str,
) -> Result<String, Failure> {
    let (code, header) = (lookup.listing.code(), lookup.block(header)?);
    let (analyses, name) = (Analyses::new(&code), lookup.block_name(header));
    require_ssa_form(&analyses, "counts")?;
    let loops = analyses.induction();
    let Some(found) = loops.iter().find(|it| it.header == header) else {
        let headers = loops.iter().take(5).map(|it| format!("`{}`", lookup.block_name(it.header)));
        let failure = Failure::new(format!("{name} is not the header of a natural loop"));
        return Err(match Vec::from_iter(headers).join(" or ") {
            none if none.is_empty() => failure,
            headers => failure.help(format!("did you mean {headers}?")),
        });
    };
    let told = &induction::gather(lookup.listing, std::slice::from_ref(found))[0];
    let mut answer = format!("The loop of {name} has {}.", told.counts.in_words());
    if found.exits.is_empty() {
        answer += " No edge leaves it.";
    }
    for (exit, told_exit) in found.exits.iter().zip(&told.exits) {
        answer +=
            &format!("\n  At the exit {} it {}", lookup.edge_name(exit.edge), told_exit.in_words);
        if let Ok(test) = exit.test {
            let name = |value| lookup.listing.name_of_value(value);
            let (counter, start) = (name(test.counter), test.start.map(name));
            answer += &format!("\n    {counter} starts at {start}, and steps by {}", test.step);
        }
    }
    Ok(answer)
}
