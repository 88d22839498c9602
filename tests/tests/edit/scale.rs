//! Huge functions on a small stack. Anything quadratic would not finish.

use meetpoint::CycleInfo;
use meetpoint::code::verify;
use meetpoint_passes::{Pass, Pipeline, from_ssa, make_reducible};
use meetpoint_reference::Shape;
use meetpoint_reference::ssa::{Atom, EditableProgram, Joins, Opcode, Program};

use crate::with_free_edges;

fn run_all_passes(shape: Shape, blocks: usize, joins: Joins) {
    // A branch that reads something can be folded, where one that draws from the seed cannot.
    let before = Program::with_slots(&shape.graph(blocks), 2).edited(|blocks| {
        let branches = blocks.iter_mut().filter_map(|block| block.insts.last_mut());
        branches
            .filter(|last| last.opcode == Opcode::Branch)
            .for_each(|b| b.inputs.push(Atom::Slot(9)));
    });
    let mut code = EditableProgram::new(before.clone(), joins);
    let names = "to-ssa sccp loop-simplify gvn licm split-critical-edges lcssa dce simplify-cfg";
    let pipeline = Pipeline::from_iter(names.split(' ').map(|it| Pass::named(it).unwrap()));
    pipeline.run(&mut code).unwrap();
    // A cycle that is entered by a fixed edge is refused, so this pass gets a copy without any.
    let mut free = EditableProgram::new(with_free_edges(&code.to_program()), joins);
    make_reducible(&mut free).unwrap();
    assert!(!CycleInfo::new(&free).has_irreducible_cycle(), "{}", shape.name());
    assert_eq!(verify(&code), [], "{}", shape.name());
    from_ssa(&mut code).unwrap();
    let (old, new) = (before.run(1, 300), code.to_program().run(1, 3000));
    let certain = old.printed.iter().take(old.defined_until.unwrap_or(usize::MAX));
    assert!(
        certain.zip(0..).all(|(old, at)| old.is_none() || *old == new.printed[at]),
        "{}",
        shape.name()
    );
}

fn on_every_hard_shape(blocks: usize) {
    let forms = [Joins::Phis, Joins::Parameters].into_iter().cycle();
    let test = move || {
        Shape::ALL.iter().zip(forms).for_each(|(&s, joins)| run_all_passes(s, blocks, joins))
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn every_hard_shape_goes_through_every_pass() {
    on_every_hard_shape(2000);
}

#[test]
#[ignore = "takes minutes"]
fn slow_every_hard_shape_goes_through_every_pass_at_a_million_blocks() {
    on_every_hard_shape(1_000_000);
}
