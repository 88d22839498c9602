//! LLVM IR's oracle and keys, on files whose names and comments hold the right answers.

use std::collections::BTreeSet;

use meetpoint::code::Analyses;
use meetpoint::memory::MemoryState;
use meetpoint::poison::{Model, Preheaders};
use meetpoint_llvm::{Function, FunctionText, Module};
use meetpoint_passes::{gvn, licm};
use meetpoint_tests::tools::in_repository;

use crate::each_function;

fn case(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/cases").join(name)).unwrap()
}

fn named(function: &Function<'_>, prefix: &str) -> BTreeSet<String> {
    let names = function.values().map(|value| function.value_name(value));
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[test]
fn exactly_the_values_named_so_are_redundant() {
    each_function(&case("gvn_verdicts.ll"), |function| {
        let found = Analyses::new(function).redundancies();
        let found = BTreeSet::from_iter(found.iter().map(|it| function.value_name(it.value)));
        assert_eq!(found, named(function, "%gone"), "in @{}", function.name());
    });
}

#[test]
fn exactly_the_values_named_so_are_hoisted() {
    each_function(&case("licm_verdicts.ll"), |function| {
        let plan = Analyses::new(function).hoist_plan(Model::Deferred, Preheaders::AsNeeded);
        let name = |inst| function.value_name(function.instruction(inst).result().unwrap());
        let found = BTreeSet::from_iter(plan.hoists().map(|hoist| name(hoist.inst)));
        assert_eq!(found, named(function, "%out"), "in @{}", function.name());
        let dropping = plan.hoists().filter(|hoist| hoist.must_drop).map(|hoist| name(hoist.inst));
        assert_eq!(BTreeSet::from_iter(dropping), named(function, "%out.bare"));
    });
}

#[test]
fn a_call_reads_what_the_last_trip_stored() {
    let mut calls = 0;
    each_function(&case("passes/memssa_call_reads_last_trip.ll"), |function| {
        for call in function.all_instructions().filter(|it| it.text().starts_with("%seen")) {
            let clobber = Analyses::new(function).clobber_search().clobber(call.id());
            assert_eq!(clobber, Some(MemoryState::Phi(call.block())));
            calls += 1;
        }
    });
    assert_eq!(calls, 1);
}

/// Within an iteration, the store lies one past the load. It is what the next iteration loads.
#[test]
fn offsets_from_a_phi_prove_nothing_across_its_back_edge() {
    let text = "define i8 @f(ptr %start, i1 %c) {
      top: br label %lap
      lap: %p = phi ptr [ %start, %top ], [ %next, %back ]
        %first = load i8, ptr %p
        br i1 %c, label %end, label %back
      back: %next = getelementptr i8, ptr %p, i64 1
        store i8 1, ptr %next
        %second = load i8, ptr %p
        br label %lap
      end: ret i8 %first }";
    each_function(text, |function| {
        let find = |start| function.all_instructions().find(|it| it.text().starts_with(start));
        let [first, store, second] = ["%first", "store", "%second"].map(|it| find(it).unwrap());
        let mut search = Analyses::new(function).clobber_search();
        assert_eq!(search.clobber(first.id()), Some(MemoryState::Phi(first.block())));
        assert_eq!(search.writer_behind(first.block(), first.id()), Some(store.id()));
        assert_eq!(search.clobber(second.id()), search.clobber(first.id()));
    });
}

#[test]
fn with_aliasing_a_store_passes_only_what_it_cannot_touch() {
    let text = "define void @f(ptr noalias %p, ptr %q) {
      store i8 0, ptr %p
      store i8 0, ptr %q
      %a = load i8, ptr %q
      %b = load volatile i8, ptr %p
      %c = load atomic i8, ptr %q acquire, align 1
      %d = load i8, ptr %q
      ret void
    }";
    each_function(text, |function| {
        let insts: Vec<_> = function.all_instructions().map(|inst| inst.id()).collect();
        let motion = Analyses::new(function).motion_with_aliasing(Model::Deferred);
        let swaps = insts[..6].windows(2).map(|pair| motion.may_swap(pair[0], pair[1]).is_ok());
        assert_eq!(Vec::from_iter(swaps), [true, false, false, false, false]);
    });
}

/// `text` after `pass` has been at each of its functions.
fn after(text: &str, pass: fn(&mut Function<'_>) -> bool) -> String {
    let module = Module::parse(text).unwrap();
    let rewrite = |definition: FunctionText<'_>| {
        let mut function = definition.parse().unwrap();
        pass(&mut function);
        function.into_rewrite().unwrap()
    };
    module.write(Vec::from_iter(module.functions().map(rewrite)))
}

#[test]
fn a_leader_keeps_only_what_both_promise() {
    let text = after(&case("passes/gvn_leader_has_flags.ll"), |function| gvn(function));
    assert!(
        text.contains("%wide = mul i32 %x, 256") && text.contains("udiv i32 %wide, 256"),
        "{text}"
    );

    let text = "define i8 @f(ptr %p) {
      %a = load i8, ptr %p, !range !0, !tbaa !1
      %b = load i8, ptr %p
      %c = add nuw nsw i8 %a, 1
      %d = add nsw i8 1, %b
      store i8 7, ptr %p
      %e = load i8, ptr %p
      %f = xor i8 %d, %e
      ret i8 %f
    }";
    let expected = "define i8 @f(ptr %p) {
      %a = load i8, ptr %p
      %c = add nsw i8 %a, 1
      store i8 7, ptr %p
      %f = xor i8 %c, 7
      ret i8 %f
    }";
    assert_eq!(after(text, |function| gvn(function)), expected);
}

#[test]
fn only_a_speculated_load_drops_its_metadata() {
    let text = after(&case("licm_verdicts.ll"), |function| licm(function));
    let entry = text.split("loop:").next().unwrap();
    assert!(entry.contains("%out.kept = load i32, ptr @a, !invariant.load !0\n"), "{entry}");
    assert!(entry.contains("%out.bare = load i32, ptr @a\n"), "{entry}");
}

#[test]
fn a_loop_that_can_have_no_preheader_loses_only_what_computes() {
    let text = "define void @f(ptr %to, i32 %x, i32 %y, i1 %c) {
    entry:
      indirectbr ptr %to, [label %loop, label %done]
    loop:
      %risky = udiv i32 %x, %y
      %after = add i32 %risky, 1
      %sum = add i32 %x, 1
      br i1 %c, label %loop, label %done
    done:
      ret void
    }";
    let text = after(text, |function| licm(function));
    let (entry, rest) = text.split_once("indirectbr").unwrap();
    assert!(
        entry.contains("%sum") && rest.contains("%risky =") && rest.contains("%after"),
        "{text}"
    );
}
