//! The working copy that passes leave is what its printed text gives when that is read afresh.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Flags, Op};
use meetpoint_llvm::Module;

use crate::{all_passes, each_pass, is_fair, pipeline, samples};

/// What each block holds, in a form that has no names or ids.
fn describe(editor: &Editor) -> Vec<String> {
    // Each module numbers the other types for itself.
    let ty = |&value: &Value| editor.ty(value).width();
    let instruction = |inst| {
        let types = Vec::from_iter(editor.results(inst).iter().map(ty));
        let numbers = Vec::from_iter(editor.operands_of(inst).map(|it| editor.int(it)));
        let promises = editor.flags(inst).without(editor.flags(inst).without(Flags::PROMISES));
        match editor.op(inst) {
            // A switch on one bit may be written as a branch.
            Op::Branch | Op::Switch => "branch".to_owned(),
            op => format!("{op:?} {promises:?} {types:?} {numbers:?}"),
        }
    };
    let block = |block| {
        let joins = Vec::from_iter(editor.joins(block).iter().map(ty));
        let insts = Vec::from_iter(editor.instructions_of(block).map(instruction));
        format!("{} {joins:?} {insts:?} {}", editor.in_degree(block), editor.out_degree(block))
    };
    editor.layout().map(block).collect()
}

#[test]
fn each_pass_leaves_the_function_that_it_prints() {
    let (mut changed, mut editor) = (0, Editor::default());
    for (name, text) in samples() {
        let module = Module::parse(&text).unwrap();
        for list in [each_pass(), all_passes()].concat() {
            let pipeline = pipeline(&list);
            for (index, definition) in module.functions().enumerate() {
                let mut function = definition.parse().unwrap();
                let rewrite = match function.rewrite(&mut editor, |it| pipeline.run(it)) {
                    Ok(rewrite) if rewrite.is_unchanged() => continue,
                    Err(refusal) if is_fair(&list, &refusal) => continue,
                    result => result.unwrap_or_else(|refusal| panic!("{name}: {list}: {refusal}")),
                };
                let (edited, printed) = (describe(&editor), module.write([rewrite]));
                let again = Module::parse(&printed).unwrap();
                editor.read(&again.functions().nth(index).unwrap().parse().unwrap()).unwrap();
                assert_eq!(edited, describe(&editor), "{name}: {list}");

                assert_eq!(pipeline.run(&mut function), Ok(true), "{name}: {list}");
                let written_back = module.write([function.into_rewrite().unwrap()]);
                assert!(written_back == printed, "{name}: {list}");
                changed += 1;
            }
        }
    }
    assert!(changed > 100, "{changed}");
}
