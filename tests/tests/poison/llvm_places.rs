//! What holds only at a place in LLVM IR, and the places that change an instruction's meaning.

use meetpoint::poison::{
    Dependence, Hazard, Model, Motion, MotionOf, PoisonInfo, Refusal, Semantics,
};
use meetpoint_llvm::{Function, Module};
use meetpoint_tests::tools;

use crate::llvm::{assert_named_verdicts, block, inst};

/// Rules out the releases before LLVM 21.
const RECENT: &str = "\ndeclare void @recent(ptr captures(none))";

/// Checks the function named `f`, or else the first.
fn with_motion(text: &str, check: impl for<'m> FnOnce(&Function<'m>, MotionOf<Function<'m>>)) {
    let module = Module::parse(text).unwrap();
    let named = module.functions().find(|function| function.name() == "f");
    let function = named.or(module.functions().next()).unwrap().parse().unwrap();
    check(&function, Motion::new(&function, Model::Deferred));
}

#[test]
fn a_load_is_not_speculated_after_a_possible_free() {
    with_motion(include_str!("../../cases/load_after_possible_free.ll"), |f, motion| {
        let hoisted = motion.may_hoist(inst(f, "%v"), block(f, "join"));
        assert_eq!(hoisted, Err(Refusal::NotCertain(Hazard::UseAfterFree)));
    });
    for (parameter, function, between, verdict) in [
        ("", "", "call void @g()", "pu"),
        ("", "", "call void @g() nofree", "pu"),
        ("", "", "call void @g() memory(write)", "pu"),
        ("", "", "fence release", "pu"),
        ("", "", "store atomic i8 0, ptr null release, align 1", "pu"),
        ("nofree", "", "call void @g()", "pu"),
        ("noalias readonly", "", "call i8 @llvm.coro.suspend(token none, i1 false)", "pu"),
        ("", "", "store i8 0, ptr null", "pus"),
        ("", "", "call void @g() nofree nosync", "pus"),
        ("", "", "call void @g() memory(read)", "pus"),
        ("", "nofree nosync", "call void @g()", "pus"),
        ("noalias nofree", "", "call void @g()", "pus"),
        ("noalias readonly", "", "call void @g()", "pus"),
        ("byval(i8)", "", "call void @g()", "pus"),
    ] {
        assert_named_verdicts(&format!(
            "declare void @g()
             define void @f(ptr {parameter} dereferenceable(1) %p) {function} {{
               {}
               %{verdict} = load i8, ptr %p
               ret void
             }}",
            between.replace("call i8", "%pu.how = call i8")
        ));
    }
}

#[test]
fn only_a_fixed_slot_outlasts_a_restored_stack() {
    assert_named_verdicts(
        "define void @f(ptr %mark) {
           %w.fixed = alloca i8
           br label %next
         next:
           %w.dynamic = alloca i8
           call void @llvm.stackrestore.p0(ptr %mark)
           %pus.fixed = load i8, ptr %w.fixed
           %pu.dynamic = load i8, ptr %w.dynamic
           ret void
         }",
    );
}

#[test]
fn a_free_stays_behind_whatever_says_dereferenceable() {
    for (claim, is_claim) in [
        ("call void @pure(ptr dereferenceable(4) %p)", true),
        ("call void @needs(ptr %p)", true),
        ("%q = call dereferenceable_or_null(4) ptr @gives()", true),
        ("%q = inttoptr i64 8 to ptr, !dereferenceable !{i64 4}", true),
        (r#"call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 4)]"#, true),
        ("call void @pure(ptr noundef %p)", false),
    ] {
        let text = format!(
            "declare void @free(ptr) nounwind willreturn
             declare void @pure(ptr) #0
             declare void @needs(ptr dereferenceable(4)) #0
             declare ptr @gives() #0
             attributes #0 = {{ nounwind willreturn memory(none) }}
             define void @f(ptr %p) {{
             top:
               br label %next
             next:
               {claim}
               call void @free(ptr %p)
               ret void
             }}"
        );
        with_motion(&text, |f, motion| {
            let conflict =
                Refusal::Conflict { with: inst(f, claim), dependence: Dependence::Memory };
            let hoisted = motion.may_hoist(inst(f, "call void @free"), block(f, "top"));
            assert_eq!(hoisted.err(), is_claim.then_some(conflict), "{claim}");
        });
    }
}

#[test]
fn metadata_that_implies_undefined_behavior_must_be_dropped() {
    let text = include_str!("../../cases/invariant_load_speculated.ll")
        .replace("@bump() noinline", "@bump() nofree nosync")
        + RECENT;
    for (attached, dropped) in [
        ("!invariant.load !0", &["!invariant.load"][..]),
        ("!tbaa !0, !range !0, !noalias !0, !novel !0", &["!tbaa", "!noalias", "!novel"]),
        ("!range !0, !dbg !0", &[]),
    ] {
        with_motion(&text.replace("!invariant.load !0", attached), |f, motion| {
            let load = inst(f, "%a");
            let refusal = (!dropped.is_empty()).then_some(Refusal::MustDrop { inst: load });
            assert_eq!(motion.may_hoist(load, block(f, "entry")).err(), refusal);
            assert_eq!(motion.may_speculate(load).err(), refusal);
            assert_eq!(f.local_promises(load), dropped);
        });
    }
}

#[test]
fn a_call_stays_out_of_a_funclet() {
    let text = include_str!("../../cases/call_sunk_into_funclet.ll");
    with_motion(text, |f, motion| {
        let conflict =
            Refusal::Conflict { with: inst(f, "%token"), dependence: Dependence::Context };
        assert_eq!(motion.may_sink(inst(f, "%r"), block(f, "inside")), Err(conflict));
    });
    with_motion(&text.replace("call i32 @square", "call i32 @llvm.ctpop.i32"), |f, motion| {
        assert_eq!(motion.may_sink(inst(f, "%r"), block(f, "inside")), Ok(()));
    });
}

#[test]
fn what_depends_on_the_thread_stays_on_its_side_of_a_suspend() {
    let text = include_str!("../../cases/thread_identity_across_suspend.ll").replace(
        "  store i32 1",
        "  %field = getelementptr i8, ptr @hits, i64 1
           %shared = getelementptr i8, ptr @report, i64 1
           store i32 1",
    );
    with_motion(&text, |f, motion| {
        let hoist = |name| motion.may_hoist(inst(f, name), block(f, "entry"));
        let conflict = Refusal::Conflict { with: inst(f, "%how"), dependence: Dependence::Context };
        assert_eq!([hoist("%self"), hoist("%field")], [Err(conflict); 2]);
        assert_eq!(hoist("%mine"), Err(Refusal::Pinned { inst: inst(f, "%mine") }));
        assert_eq!(motion.invariants(block(f, "turn")), [inst(f, "%shared")]);
    });
}

#[test]
fn nothing_passes_a_call_that_returns_twice() {
    for call in ["@setjmp(ptr null)", "@setjmp()", "@llvm.eh.sjlj.setjmp(ptr null)"] {
        let text = format!(
            "declare i32 @setjmp(ptr) returns_twice
             define i32 @f(i32 %x) {{
               %once = freeze i32 %x
               %again = call i32 {call}
               br label %next
             next:
               ret i32 %once
             }}"
        );
        with_motion(&text, |f, motion| {
            let conflict =
                Refusal::Conflict { with: inst(f, "%again"), dependence: Dependence::Barrier };
            assert_eq!(motion.may_sink(inst(f, "%once"), block(f, "next")), Err(conflict));
        });
    }
}

#[test]
fn a_mistyped_call_has_none_of_its_callees_promises() {
    assert_named_verdicts(
        "declare noundef i32 @strict(i32)
         declare noundef i32 @open(i32, ...)
         declare fastcc i32 @total(i32) speculatable nounwind willreturn memory(none)
         define void @f() {
           %w.same = call i32 @strict(i32 0)
           %w.spelled = call i32 (i32) @strict(i32 0)
           %pu.result = call i64 @strict(i32 0)
           %pu.count = call i32 @strict(i32 0, i32 0)
           %pu.variadic = call i32 (i32, ...) @strict(i32 0)
           %w.open = call i32 (i32, ...) @open(i32 0, i8 1)
           %pu.closed = call i32 @open(i32 0)
           %pus.total = call fastcc i32 @total(i32 0)
           %pu.convention = call i32 @total(i32 0)
           ret void
         }",
    );
}

#[test]
fn a_range_on_a_call_makes_poison() {
    with_motion(include_str!("../../cases/range_metadata_on_call.ll"), |f, motion| {
        let info = motion.poison_info();
        assert!(!info.is_well_defined(f.instruction(inst(f, "%n")).result().unwrap()));
        assert_eq!(info.redundant_freezes().count(), 0);
    });
}

#[test]
fn a_constant_that_divides_may_trap() {
    let division = "sdiv (i64 2, i64 ptrtoint (i8* @w to i64))";
    let deep = (0..8).fold(division.to_owned(), |inner, _| format!("add (i64 {inner}, i64 1)"));
    assert_named_verdicts(&format!(
        "@w = extern_weak global i8
         define void @f() {{
           %pu.sum = add i64 1, {division}
           %pu.deep = add i64 1, {deep}
           %pu.lane = add <1 x i64> zeroinitializer, <i64 {division}>
           %pu.arm = select i1 true, i64 0, i64 urem (i64 2, i64 ptrtoint (i8* @w to i64))
           %ws.address = add i64 1, ptrtoint (i8* @w to i64)
           ret void
         }}"
    ));
}

#[test]
fn a_triple_stands_for_its_layout_or_for_none() {
    let text = include_str!("../../cases/triple_without_layout.ll");
    for (triple, size, is_safe) in [
        ("x86_64-unknown-linux-gnu", "12", false),
        ("x86_64-unknown-linux-gnu", "16", true),
        ("sparc", "16", false),
        ("", "12", true),
    ] {
        let text = text.replace("x86_64-unknown-linux-gnu", triple).replace("12", size) + RECENT;
        with_motion(&text, |f, motion| {
            assert_eq!(motion.may_speculate(inst(f, "%v")).is_ok(), is_safe, "{triple} {size}");
        });
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_layouts_that_triples_stand_for_are_llvms() {
    let types = ["i16", "i64", "i128", "double", "fp128", "x86_fp80", "ptr", "ptr addrspace(270)"];
    let (mut globals, mut loads) = (String::new(), String::new());
    for size in 1..=32 {
        globals += &format!("@g{size} = global [{size} x i8] zeroinitializer\n");
        for (index, ty) in types.iter().enumerate() {
            let name = format!("{size}.{index}");
            loads +=
                &format!("%p{name} = getelementptr {{i8, {ty}}}, ptr @g{size}, i64 0, i32 1\n");
            loads += &format!("%v{name} = load {ty}, ptr %p{name}, align 1\n");
        }
    }
    let safe = |text: &str| {
        let module = Module::parse(text).unwrap();
        let function = module.functions().next().unwrap().parse().unwrap();
        Vec::from_iter(PoisonInfo::new(&function, Model::Deferred).speculatable_results())
    };
    for triple in ["x86_64-pc-windows-msvc", "x86_64", "aarch64", "arm64-apple-ios", "riscv64"] {
        let text = format!(
            "target triple = \"{triple}\"\n{globals}define void @f() {{\n{loads}ret void\n}}{RECENT}"
        );
        let completed = tools::run("opt-22", &["-S"], &text);
        assert!(completed.contains("target datalayout"));
        assert_eq!(safe(&text), safe(&completed), "{triple}");
    }
}
